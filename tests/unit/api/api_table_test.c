/* The parts of the API that need a table with versions and partitions. */
#include <stdlib.h>

#include "callbacks.h"

enum { TABLE_ROWS = TABLE_FILES * FILE_ROWS };

/* The first `files` files gave their rows, in any order. */
static void assert_files(tally result, int64_t files) {
    const int64_t rows = files * FILE_ROWS;
    assert_string_equal(result.error.message, "");
    assert_int_equal(result.rows, rows);
    assert_int_equal(result.sum, rows * (rows - 1) / 2);
}

static void a_scan_can_name_another_version(void **state) {
    (void)state;
    lakescan_context *context = make_context(NULL);
    lakescan_table *table = make_table(context, "table", WITH("at", "4"));
    assert_string_equal(lakescan_table_format(table), "delta");
    assert_files(finish_scan(make_scan(table, WITH("at", "1"))), 2);
    assert_files(finish_scan(make_scan(table, WITH("at", "6"))), 7);
    assert_files(finish_scan(make_scan(table, WITH("as_of", "2999-01-01"))), TABLE_FILES);
    assert_files(finish_scan(make_scan(table, NULL)), 5);
    assert_int_equal(lakescan_table_version(table), 4);

    lakescan_options *options = make_options(WITH("at", "99"));
    lakescan_scan *scan = NULL;
    assert_fails(lakescan_scan_create(table, options, &scan, &last_error), NO_SUCH_VERSION, OPEN,
                 "99");
    lakescan_options_release(options);
    lakescan_table_release(table);
    lakescan_context_release(context);
}

static void a_scan_can_name_a_range(void **state) {
    (void)state;
    lakescan_table *table = table_of("table", NULL);
    assert_sequence(finish_scan(make_scan(table, WITH("after", "2", "to", "3"))), 3 * FILE_ROWS,
                    FILE_ROWS);
    lakescan_table_release(table);
}

static void planned_splits_carry_their_partition(void **state) {
    (void)state;
    lakescan_scan *scan = scan_of("table", WITH("columns", "id", "where", "part >= 3"));
    lakescan_plan *plan = NULL;
    unsigned parts = 0;
    assert_ok(lakescan_scan_narrow(scan, "part <> 4", &last_error));
    assert_ok(lakescan_scan_plan(scan, &plan, &last_error));
    lakescan_scan_release(scan);
    for (;;) {
        lakescan_split *split = NULL;
        char *json = NULL;
        assert_ok(lakescan_plan_next(plan, &split, &last_error));
        if (!split) {
            break;
        }
        assert_string_equal(lakescan_split_value_name(split, 0), "part");
        const long part = strtol(lakescan_split_value(split, 0), NULL, 10);
        parts += 1U << part;
        assert_ok(lakescan_split_serialize(split, &json, &last_error));
        assert_ok(try_splits((const char *[]){json}, 1, NULL, &scan));
        assert_sequence(finish_scan(scan), part * FILE_ROWS, FILE_ROWS);
        lakescan_free(json);
        lakescan_split_release(split);
    }
    assert_int_equal(parts, 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7);
    lakescan_plan_release(plan);
}

static int64_t rows_of_listing(struct ArrowArrayStream *stream) {
    struct ArrowArray batch;
    int64_t rows = 0;
    int code;
    while ((code = stream->get_next(stream, &batch)) == 0 && batch.release) {
        rows += batch.length;
        batch.release(&batch);
    }
    assert_int_equal(code, 0);
    stream->release(stream);
    return rows;
}

static void listings_outlive_their_handles(void **state) {
    (void)state;
    lakescan_table *table = table_of("table", NULL);
    lakescan_scan *scan = make_scan(table, WITH("where", "part < 2"));
    struct ArrowArrayStream columns, info, history, files, explanation;
    assert_ok(lakescan_table_columns(table, &columns, &last_error));
    assert_ok(lakescan_table_info(table, &info, &last_error));
    assert_ok(lakescan_table_history(table, &history, &last_error));
    assert_ok(lakescan_scan_files(scan, &files, &last_error));
    assert_ok(lakescan_scan_explain(scan, &explanation, &last_error));
    lakescan_scan_release(scan);
    lakescan_table_release(table);
    assert_int_equal(rows_of_listing(&columns), 3);
    assert_int_equal(rows_of_listing(&history), TABLE_FILES);
    assert_int_equal(rows_of_listing(&files), 2);
    assert_true(rows_of_listing(&info) > 0);
    assert_true(rows_of_listing(&explanation) > 0);
}

static void plain_files_are_listed_only_without_a_filter(void **state) {
    (void)state;
    lakescan_table *table = table_of("table", NULL);
    lakescan_scan *whole = make_scan(table, NULL);
    lakescan_scan *filtered = make_scan(table, WITH("where", "part < 2"));
    struct ArrowArrayStream files;
    assert_int_equal(lakescan_scan_plain_files(filtered, &files, NULL), LAKESCAN_UNSUPPORTED);
    assert_ok(lakescan_scan_plain_files(whole, &files, &last_error));
    lakescan_scan_release(filtered);
    lakescan_scan_release(whole);
    lakescan_table_release(table);
    assert_int_equal(rows_of_listing(&files), TABLE_FILES);
}

static void each_call_of_the_callers_file_access_can_fail(void **state) {
    (void)state;
    fail_each_call(CALLBACK_ROOT "table", TABLE_ROWS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_can_name_another_version),
        cmocka_unit_test(a_scan_can_name_a_range),
        cmocka_unit_test(planned_splits_carry_their_partition),
        cmocka_unit_test(listings_outlive_their_handles),
        cmocka_unit_test(plain_files_are_listed_only_without_a_filter),
        cmocka_unit_test(each_call_of_the_callers_file_access_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
