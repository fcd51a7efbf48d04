/* The JSON tree: what it keeps, and what it refuses. */
#include "testing.h"

#include "base/json.h"

static int set_up(void **state) {
    *state = ls_json_parser_create();
    return *state == NULL;
}

static int tear_down(void **state) {
    ls_json_parser_free(*state);
    return 0;
}

static void keeps_numbers_and_escapes_exactly(void **state) {
    const char *text =
        " { \"big\" : 12345678901234567890.123456789 , \"id\":-9223372036854775808,"
        "\"k\\u0065y\":\"\\ud83d\\ude00\\n\\\"\", \"list\":[true ,null,{}], \"no\":null}\r";
    const ls_json *root = NULL;
    ls_error error;
    assert_int_equal(ls_json_parse(*state, ls_slice_of(text), &root, &error), LAKESCAN_OK);
    assert_true(ls_json_integer(ls_json_get(root, "id"), 0) == INT64_MIN);
    assert_int_equal(ls_json_integer(ls_json_get(root, "big"), 7), 7);
    assert_null(ls_json_get(root, "no"));
    assert_null(ls_json_get(ls_json_get(root, "absent"), "deeper"));
    ls_text written = {0};
    ls_json_write(root, &written);
    assert_string_equal(written.data,
                        "{\"big\":12345678901234567890.123456789,\"id\":-9223372036854775808,"
                        "\"key\":\"\xF0\x9F\x98\x80\\n\\\"\",\"list\":[true,null,{}],\"no\":null}");
    ls_text_free(&written);
}

static void leaves_out_only_what_no_name_can_match(void **state) {
    const char *text = "{\"n\":1,\"min\":{\"i\":1,\"ID\":2,\"idle\":{\"id\":[3]},\"\\u0069d\":4,"
                       "\"\":5,\"\xE2\x84\xAA\":6,\"k\":{\"x\":7}},\"list\":[{\"x\":8}]}";
    const ls_json *root = NULL;
    ls_error error;
    ls_text written = {0};
    assert_int_equal(ls_json_parse_some(*state, ls_slice_of(text),
                                        (const char *[]){"id", "k", NULL}, &root, &error),
                     LAKESCAN_OK);
    ls_json_write(root, &written);
    assert_string_equal(written.data, "{\"n\":1,\"min\":{\"ID\":2,\"id\":4,\"\xE2\x84\xAA\":6,"
                                      "\"k\":{\"x\":7}},\"list\":[{\"x\":8}]}");
    ls_text_free(&written);
}

static void refuses_all_but_one_whole_object(void **state) {
    static const char *const BAD[] = {"",
                                      "[]",
                                      "{",
                                      "{\"a\":1}{\"b\":2}",
                                      "{\"a\":}",
                                      "{\"a\":tru}",
                                      "{\"a\":1,}",
                                      "{\"a\":{\"b\":1}",
                                      "{\"a\" 1}",
                                      "{\"a\":[1 2]}",
                                      "{\"a\":NaN}",
                                      "{\"a\":\"\xFF\"}"};
    for (size_t i = 0; i < LS_COUNT(BAD); i++) {
        const ls_json *root = NULL;
        ls_error error;
        assert_int_equal(ls_json_parse(*state, ls_slice_of(BAD[i]), &root, &error),
                         LAKESCAN_CORRUPT);
    }
}

static void refuses_endless_nesting(void **state) {
    enum { DEPTH = 100000 };
    ls_text text = {0};
    for (int i = 0; i < 2 * DEPTH; i++) {
        ls_text_add(&text, i < DEPTH ? "{\"a\":" : i == DEPTH ? "1}" : "}");
    }
    const ls_json *root = NULL;
    ls_error error;
    assert_int_equal(ls_json_parse(*state, ls_text_slice(&text), &root, &error),
                     LAKESCAN_LIMIT_EXCEEDED);
    ls_text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_numbers_and_escapes_exactly),
                                       cmocka_unit_test(leaves_out_only_what_no_name_can_match),
                                       cmocka_unit_test(refuses_all_but_one_whole_object),
                                       cmocka_unit_test(refuses_endless_nesting)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
