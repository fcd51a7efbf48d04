/* Bare Avro datums, which no file read by the command reaches. */
#include <stdlib.h>

#include "file/avro/avro.h"
#include "simd/kernels.h"
#include "testing.h"

static const char SCHEMA[] = "{\"type\": \"record\", \"name\": \"row\", \"fields\": ["
                             "{\"name\": \"key\", \"type\": \"string\"},"
                             "{\"name\": \"order\", \"type\": [\"null\", \"long\"]}]}";

typedef struct fixture {
    ls_kernels kernels;
    ls_account account;
    ls_runtime runtime;
    ls_error error;
} fixture;

static int set_up(void **state) {
    fixture *made = calloc(1, sizeof *made);
    if (!made) {
        return 1;
    }
    ls_kernels_select(LS_SIMD_AVX512, &made->kernels);
    made->account.pool = ls_pool_create(INT64_MAX, 0);
    made->runtime = (ls_runtime){.account = &made->account, .kernels = &made->kernels};
    *state = made;
    return !made->account.pool;
}

static int tear_down(void **state) {
    ls_pool_release(((fixture *)*state)->account.pool);
    free(*state);
    return 0;
}

/* Frames the datums, a run each. */
static ls_status open_datums(fixture *test, const ls_slice *datums, size_t count, ls_file **file) {
    enum { MOST_DATUMS = 40000, MOST_FRAME_BYTES = 8 };
    static ls_avro_run runs[MOST_DATUMS];
    ls_source_range byte_range = {0};
    LS_TRY(ls_buffer_create(&test->account, count * MOST_FRAME_BYTES, &byte_range.content,
                            &test->error));
    for (size_t i = 0; i < count; byte_range.length += runs[i++].length) {
        const uint32_t length = __builtin_bswap32((uint32_t)datums[i].length);
        runs[i] = (ls_avro_run){byte_range.length, (int64_t)(sizeof length + datums[i].length), 1};
        memcpy(byte_range.content->data + byte_range.length, &length, sizeof length);
        memcpy(byte_range.content->data + byte_range.length + sizeof length, datums[i].data,
               datums[i].length);
    }
    const ls_status status = ls_avro_open_datums(
        &test->runtime, "datums", &(ls_file_options){.byte_range = &byte_range},
        &(ls_avro_datums){ls_slice_of(SCHEMA), runs, count}, file, &test->error);
    ls_buffer_release(byte_range.content);
    return status;
}

/* Reads one row range of the column "order" of the last row group. */
static ls_status read_order(fixture *test, const ls_slice *datums, size_t count,
                            ls_batch_range range, ls_array **values) {
    ls_error *error = &test->error;
    ls_file *file = NULL;
    LS_TRY(open_datums(test, datums, count, &file));
    assert_int_equal(file->rows, count);
    const ls_file_format *format = file->format;
    const size_t group = file->group_count - 1;
    const ls_field *field = ls_field_child(&file->schema, "order");
    const ls_leaf leaf = {.path = &field, .depth = 1};
    const ls_leaf *leaves[] = {&leaf};
    void *shared = NULL;
    ls_column *column = NULL;
    assert_int_equal(format->open_group(file, group, leaves, 1, &shared, error), LAKESCAN_OK);
    assert_int_equal(format->open_column(file, group, shared, &leaf, &column, error), LAKESCAN_OK);
    range.most_bytes = INT32_MAX;
    ls_status status = format->read_group(shared, &range, error);
    if (status == LAKESCAN_OK) {
        status = format->read(column, &range, values, error);
    }
    format->close_column(column, true);
    format->close_group(shared);
    format->close(file);
    return status;
}

static void selected_datums_are_rows(void **state) {
    const ls_slice datums[] = {{"\2a\2\2", 4}, {"\0\2\5", 3}, {"\0\2\6", 3}, {"\4bc\0", 4}};
    const uint64_t selection[2 + LS_PADDING / sizeof(uint64_t)] = {5};
    const ls_batch_range range = {.start = 1, .rows = 3, .selection = selection, .selected = 2};
    ls_array *values = NULL;
    assert_int_equal(read_order(*state, datums, LS_COUNT(datums), range, &values), LAKESCAN_OK);
    assert_true(values && values->length == 2 && ls_array_value(values, 0).integer == -3 &&
                ls_array_is_null(values, 1));
    ls_array_release(values);
}

static void many_datums_make_several_row_groups(void **state) {
    enum { GROUP_ROWS = 32768 };
    static ls_slice datums[GROUP_ROWS + 1];
    for (size_t i = 0; i < LS_COUNT(datums); i++) {
        datums[i] = (ls_slice){i < GROUP_ROWS ? "\0\2\2" : "\0\2\4", 3};
    }
    const ls_batch_range range = {.rows = 1, .selected = 1};
    ls_array *values = NULL;
    assert_int_equal(read_order(*state, datums, LS_COUNT(datums), range, &values), LAKESCAN_OK);
    assert_true(values && ls_array_value(values, 0).integer == 2);
    ls_array_release(values);
}

static void a_datum_must_fill_its_frame(void **state) {
    const ls_batch_range range = {.rows = 1, .selected = 1};
    const ls_slice wrong[] = {{"", 0}, {"\2a\2", 3}, {"\2a\0\0", 4}};
    for (size_t i = 0; i < LS_COUNT(wrong); i++) {
        ls_array *values = NULL;
        assert_int_equal(read_order(*state, &wrong[i], 1, range, &values), LAKESCAN_CORRUPT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selected_datums_are_rows),
        cmocka_unit_test(many_datums_make_several_row_groups),
        cmocka_unit_test(a_datum_must_fill_its_frame),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
