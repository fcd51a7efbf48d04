/* The examples of RFC 4648, section 10. */
#include "testing.h"

#include "base/base64.h"

static void expect_encoded(ls_slice data, bool for_urls, const char *expected) {
    ls_text text = {0};
    ls_base64_encode(data, for_urls, &text);
    assert_string_equal(ls_text_string(&text), expected);
    ls_text_free(&text);
}

static void every_length_of_the_last_group(void **state) {
    (void)state;
    static const char *const TEXTS[] = {"",         "Zg==",     "Zm8=",    "Zm9v",
                                        "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t length = 0; length < LS_COUNT(TEXTS); length++) {
        const ls_slice data = {"foobar", length};
        expect_encoded(data, false, TEXTS[length]);
        ls_text decoded = {0};
        assert_true(ls_base64_decode(ls_slice_of(TEXTS[length]), &decoded));
        assert_true(ls_slice_equal(ls_text_slice(&decoded), data));
        ls_text_free(&decoded);
    }
}

static void the_two_alphabets(void **state) {
    (void)state;
    expect_encoded(ls_slice_of("\xfb\xff"), false, "+/8=");
    expect_encoded(ls_slice_of("\xfb\xff"), true, "-_8");
}

static void other_text_is_refused(void **state) {
    (void)state;
    static const char *const TEXTS[] = {"=", "Zg", "Z===", "Zg==Zg==", "Zm 9", "-_8="};
    for (size_t i = 0; i < LS_COUNT(TEXTS); i++) {
        ls_text decoded = {0};
        assert_false(ls_base64_decode(ls_slice_of(TEXTS[i]), &decoded));
        ls_text_free(&decoded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_the_last_group),
        cmocka_unit_test(the_two_alphabets),
        cmocka_unit_test(other_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
