/* Which listings are followed, and which are taken to have no end. */
#include "testing.h"

#include "store/paging.h"

#include <string.h>

enum { MOST_EMPTY_PAGES = 10000 };

static ls_status follow(ls_paging *paging, size_t page, bool empty, ls_error *error) {
    ls_text token = {0};
    ls_text_format(&token, "page-%zu", page);
    const ls_status status = ls_paging_follow(paging, ls_text_slice(&token), empty, error);
    ls_text_free(&token);
    return status;
}

static void notices_a_cycle_of_any_length_and_start(void **state) {
    (void)state;
    for (size_t lead = 0; lead < 20; lead++) {
        for (size_t length = 1; length < 20; length++) {
            ls_paging paging = {0};
            ls_error error;
            ls_status status = LAKESCAN_OK;
            size_t step = 0;
            for (; status == LAKESCAN_OK && step < 4 * (lead + length); step++) {
                const size_t page = step < lead ? step : lead + (step - lead) % length;
                status = follow(&paging, page, false, &error);
            }
            assert_int_equal(status, LAKESCAN_IO);
            assert_non_null(strstr(error.message, "repeats a page"));
            assert_true(step > lead + length);
        }
    }
}

static void refuses_only_an_unbroken_run_of_empty_pages(void **state) {
    (void)state;
    ls_paging paging = {0};
    ls_error error;
    size_t page = 0;
    for (int run = 0; run < 2; run++) {
        assert_int_equal(follow(&paging, page++, false, &error), LAKESCAN_OK);
        for (int i = 0; i < MOST_EMPTY_PAGES; i++) {
            assert_int_equal(follow(&paging, page++, true, &error), LAKESCAN_OK);
        }
    }
    assert_int_equal(follow(&paging, page, true, &error), LAKESCAN_LIMIT_EXCEEDED);
    assert_non_null(strstr(error.message, "10000 empty pages in a row"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notices_a_cycle_of_any_length_and_start),
        cmocka_unit_test(refuses_only_an_unbroken_run_of_empty_pages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
