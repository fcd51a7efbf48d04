/* Plans, and splits that are serialized, or written from outside facts. */
#include <stdio.h>
#include <sys/stat.h>

#include "fixture.h"

/* Writes JSON without escaping its quotes. */
#define JSON(...) #__VA_ARGS__

static lakescan_scan *scan_of_split(const char *json, settings pairs) {
    lakescan_scan *scan = NULL;
    assert_ok(try_splits(&json, 1, pairs, &scan));
    return scan;
}

/* Serializes the plan's splits, checking that each text survives another round. */
static size_t serialize_plan(lakescan_plan *plan, char **texts, size_t room, int64_t *loads) {
    size_t count = 0;
    for (size_t partition = 0;; count++) {
        lakescan_split *split = NULL;
        char *again = NULL;
        assert_ok(lakescan_plan_next(plan, &split, &last_error));
        if (!split) {
            return count;
        }
        assert_in_range(count, 0, room - 1);
        assert_in_range(lakescan_split_partition(split), partition, room - 1);
        partition = lakescan_split_partition(split);
        loads[partition] += lakescan_split_size(split);
        assert_ok(lakescan_split_serialize(split, &texts[count], &last_error));
        lakescan_split *parsed = make_split(texts[count]);
        assert_ok(lakescan_split_serialize(parsed, &again, &last_error));
        assert_string_equal(again, texts[count]);
        assert_string_equal(lakescan_split_path(parsed), lakescan_split_path(split));
        lakescan_free(again);
        lakescan_split_release(parsed);
        lakescan_split_release(split);
    }
}

static void balanced_splits_give_the_rows_of_the_scan(void **state) {
    (void)state;
    struct stat file;
    assert_int_equal(stat("large.parquet", &file), 0);
    for (size_t partitions = 1; partitions <= 4; partitions++) {
        lakescan_scan *scan =
            scan_of("large.parquet", WITH("columns", "_pos", "where", "id >= 123", "limit", "5"));
        lakescan_plan *plan = NULL;
        char *texts[8];
        int64_t loads[COUNT(texts)] = {0};
        assert_ok(lakescan_scan_plan(scan, &plan, &last_error));
        lakescan_scan_release(scan);
        assert_ok(lakescan_plan_balance(plan, partitions, &last_error));
        const size_t count = serialize_plan(plan, texts, COUNT(texts), loads);
        lakescan_plan_release(plan);
        for (size_t i = 0; i < partitions; i++) {
            assert_in_range(loads[i] * partitions, file.st_size * 9 / 10, file.st_size * 11 / 10);
        }
        int64_t rows = 0;
        int64_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            const tally result = finish_scan(scan_of_split(texts[i], NULL));
            assert_sequence(result, result.first, result.rows);
            rows += result.rows;
            sum += result.sum;
            lakescan_free(texts[i]);
        }
        assert_int_equal(rows, LARGE_ROWS - 123);
        assert_int_equal(sum, (int64_t)(123 + LARGE_ROWS - 1) * rows / 2);
    }
}

static lakescan_scan *scan_of_range(int64_t start, int64_t length) {
    char json[128];
    snprintf(
        json, sizeof json,
        "{\"version\":1,\"path\":\"large.parquet\",\"rows\":%d,\"start\":%lld,\"length\":%lld}",
        LARGE_ROWS, (long long)start, (long long)length);
    return scan_of_split(json, WITH("columns", "_pos"));
}

static void ranges_take_row_groups_by_midpoint(void **state) {
    (void)state;
    const int64_t tenth = GROUP_BYTES / 10;
    assert_sequence(finish_scan(scan_of_range(0, 4 * tenth)), 0, 0);
    assert_sequence(finish_scan(scan_of_range(4 * tenth, 2 * tenth)), 0, GROUP_ROWS);
    assert_sequence(finish_scan(scan_of_range(6 * tenth, 20 * tenth)), GROUP_ROWS, 2 * GROUP_ROWS);
    assert_sequence(finish_scan(scan_of_range(6 * tenth, INT64_MAX)), GROUP_ROWS,
                    LARGE_ROWS - GROUP_ROWS);
    assert_sequence(finish_scan(scan_of_range(INT64_MAX, INT64_MAX)), 0, 0);

    lakescan_scan *scan = scan_of_range(0, GROUP_BYTES);
    int64_t rows = 0;
    assert_ok(lakescan_scan_count(scan, &rows, &last_error));
    assert_int_equal(rows, GROUP_ROWS);
    lakescan_scan_release(scan);
}

static void an_endless_range_can_be_balanced(void **state) {
    (void)state;
    static const char *const SPLITS[] = {
        "{\"version\":1,\"path\":\"small.parquet\",\"length\":9223372036854775807}",
        "{\"version\":1,\"path\":\"small.parquet\",\"start\":9223372036854775806,"
        "\"length\":9223372036854775807}"};
    lakescan_scan *scan = NULL;
    lakescan_plan *plan = NULL;
    char *texts[16];
    int64_t rows = 0;
    assert_ok(try_splits(SPLITS, COUNT(SPLITS), NULL, &scan));
    assert_sequence(read_scan(scan), 0, SMALL_ROWS);
    assert_ok(lakescan_scan_plan(scan, &plan, &last_error));
    assert_ok(lakescan_plan_balance(plan, 8, &last_error));
    const size_t count = serialize_plan(plan, texts, COUNT(texts), (int64_t[COUNT(texts)]){0});
    for (size_t i = 0; i < count; i++) {
        rows += finish_scan(scan_of_split(texts[i], NULL)).rows;
        lakescan_free(texts[i]);
    }
    assert_int_equal(rows, SMALL_ROWS);
    lakescan_plan_release(plan);
    lakescan_scan_release(scan);
}

/* clang-format off */
static const char OUTSIDE_FACTS[] = JSON({
    "version": 1, "path": "small.parquet", "match": "id", "where": "key >= 10",
    "schema": [{"name": "key", "id": 1, "type": "int64"},
               {"name": "id", "id": 7, "type": "int64"},
               {"name": "part", "type": "int64", "partition": true},
               {"name": "blob", "type": "binary", "partition": true},
               {"name": "day", "type": "date", "partition": true}],
    "values": {"part": "-42", "blob": "00ff", "day": null}});

static const char NAMESAKES[] = JSON({
    "version": 1, "path": "small.parquet", "values": {"part": "1"},
    "schema": [{"name": "part", "type": "int32"}, {"name": "part", "type": "string"}]});

static const char REFUSED_PART[] = JSON({
    "version": 1, "path": "small.parquet", "values": {"part": "1"},
    "schema": [{"name": "id", "type": "int64"},
               {"name": "part", "type": "null", "refusal": "it is odd"}]});

static const char *const BAD_SPLITS[][2] = {
    {"", "cannot use the split"},
    {"{\"version\":1,", "cannot use the split"},
    {JSON([1]), "object"},
    {JSON({"path": "a"}), "version"},
    {JSON({"version": 1}), "path"},
    {JSON({"version": 1, "path": "a\u0000b"}), "zero byte"},
    {JSON({"version": 1, "path": "a", "strat": 5}), "strat"},
    {JSON({"version": 1, "path": "a", "start": "5"}), "start"},
    {JSON({"version": 1, "path": "a", "start": 1e30}), "start"},
    {JSON({"version": 1, "path": "a", "start": -1}), "negative"},
    {JSON({"version": 1, "path": "a", "match": "position"}), "match"},
    {JSON({"version": 1, "path": "a", "values": {"x": "1"}}), "not in 'schema'"},
    {JSON({"version": 1, "path": "a", "schema": [7]}), "malformed"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "int7"}]}), "int7"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "list"}]}), "list"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "fixed(0)"}]}), "fixed"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "decimal(39,0)"}]}), "39"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "int8"}],
           "values": {"x": "300"}}), "300"},
    {JSON({"version": 1, "path": "a", "schema": [{"name": "x", "type": "binary"}],
           "values": {"x": "abc"}}), "abc"},
};
/* clang-format on */

static void a_split_from_outside_facts(void **state) {
    (void)state;
    lakescan_split *split = make_split(OUTSIDE_FACTS);
    assert_true(lakescan_split_size(split) == -1);
    assert_int_equal(lakescan_split_value_count(split), 3);
    assert_string_equal(lakescan_split_value_name(split, 0), "part");
    assert_string_equal(lakescan_split_value(split, 0), "-42");
    assert_string_equal(lakescan_split_value(split, 1), "00ff");
    assert_null(lakescan_split_value(split, 2));
    assert_null(lakescan_split_value_name(split, 3));
    lakescan_split_release(split);

    lakescan_scan *scan = scan_of_split(OUTSIDE_FACTS, NULL);
    struct ArrowArrayStream stream = make_stream(scan);
    struct ArrowArray batch = next_batch(&stream);
    assert_int_equal(int64_at(&batch, 0, 0), 10);
    assert_int_equal(batch.children[1]->null_count, batch.length);
    assert_true(int64_at(&batch, 2, batch.length - 1) == -42);
    assert_memory_equal(batch.children[3]->buffers[2], "\0\xff\0\xff", 4);
    assert_int_equal(batch.children[4]->null_count, batch.length);
    batch.release(&batch);
    stream.release(&stream);
    lakescan_scan_release(scan);

    settings more = WITH("columns", "_pos", "where", "key < 15 AND part = -42");
    assert_sequence(finish_scan(scan_of_split(OUTSIDE_FACTS, more)), 10, 5);
    assert_sequence(finish_scan(scan_of_split(OUTSIDE_FACTS, WITH("where", "part = 1"))), 0, 0);
}

static void a_value_is_not_given_to_a_namesake_of_another_type(void **state) {
    (void)state;
    last_error = finish_scan(scan_of_split(NAMESAKES, NULL)).error;
    assert_fails(last_error.code, CORRUPT, READ, "two columns, of types int32 and string");
}

static void a_refused_column_with_a_value_fails_only_its_own_scans(void **state) {
    (void)state;
    const char *json = REFUSED_PART;
    lakescan_scan *scan = NULL;
    assert_sequence(finish_scan(scan_of_split(json, WITH("columns", "id", "limit", "5"))), 0, 5);
    assert_fails(try_splits(&json, 1, NULL, &scan), UNSUPPORTED, BIND, "it is odd");
}

static void bad_json_is_refused(void **state) {
    (void)state;
    lakescan_split *split = NULL;
    for (size_t i = 0; i < COUNT(BAD_SPLITS); i++) {
        const char *json = BAD_SPLITS[i][0];
        assert_fails(lakescan_split_parse(json, strlen(json), &split, &last_error),
                     INVALID_ARGUMENT, CONFIGURE, BAD_SPLITS[i][1]);
        assert_null(split);
    }
    for (size_t length = 0; length < strlen(OUTSIDE_FACTS); length++) {
        assert_int_equal(lakescan_split_parse(OUTSIDE_FACTS, length, &split, NULL),
                         LAKESCAN_INVALID_ARGUMENT);
    }
    const char *newer = "{\"version\":2,\"novelty\":true}";
    assert_fails(lakescan_split_parse(newer, strlen(newer), &split, &last_error), UNSUPPORTED,
                 CONFIGURE, "newer");
}

static void what_splits_cannot_honour_is_refused(void **state) {
    (void)state;
    static const char *const TEXTS[] = {
        OUTSIDE_FACTS, "{\"version\":1,\"path\":\"small.parquet\"}",
        "{\"version\":1,\"path\":\"small.parquet\",\"payload\":{\"deletes\":1}}"};
    lakescan_scan *scan = NULL;
    assert_fails(try_splits(TEXTS, 2, NULL, &scan), INVALID_ARGUMENT, BIND, "differs");
    assert_fails(try_splits(TEXTS, 1, WITH("at", "3"), &scan), INVALID_ARGUMENT, BIND, "'at'");
    assert_fails(try_splits(TEXTS, 1, WITH("from", "3"), &scan), INVALID_ARGUMENT, BIND, "'from'");
    assert_null(scan);
    last_error = finish_scan(scan_of_split(TEXTS[2], NULL)).error;
    assert_fails(last_error.code, INVALID_ARGUMENT, READ, "payload");
}

/* Copies of the small file, each with its number in the column `part`. */
enum { PARTS = 50 };

static lakescan_scan *scan_of_parts(settings pairs) {
    char texts[PARTS][200];
    const char *pointers[PARTS];
    lakescan_scan *scan = NULL;
    for (int i = 0; i < PARTS; i++) {
        snprintf(
            texts[i], sizeof texts[i],
            "{\"version\":1,\"path\":\"small.parquet\",\"values\":{\"part\":\"%d\"},\"schema\":"
            "[{\"name\":\"part\",\"type\":\"int64\"},{\"name\":\"id\",\"type\":\"int64\"}]}",
            i);
        pointers[i] = texts[i];
    }
    assert_ok(try_splits(pointers, PARTS, pairs, &scan));
    return scan;
}

static void splits_are_read_in_the_given_order(void **state) {
    (void)state;
    assert_sequence(finish_scan(scan_of_parts(WITH("where", "id = 7777"))), 0, PARTS);
}

static void a_limit_opens_one_file(void **state) {
    (void)state;
    lakescan_scan *scan = scan_of_parts(WITH("limit", "10"));
    assert_int_equal(read_scan(scan).rows, 10);
    assert_int_equal(lakescan_scan_metric(scan, "files_opened"), 1);
    lakescan_scan_release(scan);
}

static void narrowing_skips_files_that_have_not_started(void **state) {
    (void)state;
    lakescan_scan *scan = scan_of_parts(WITH("engine", "reference"));
    struct ArrowArrayStream stream = make_stream(scan);
    struct ArrowArray batch = next_batch(&stream);
    assert_fails(lakescan_scan_narrow(scan, "prat = 1", &last_error), INVALID_ARGUMENT, BIND,
                 "prat");
    assert_ok(lakescan_scan_narrow(scan, "part IN (7, 9) AND id = 1", &last_error));
    assert_ok(lakescan_scan_narrow(scan, "part > 8", &last_error));
    const tally rest = drain(&stream);
    assert_int_equal(batch.length + rest.rows, 2 * SMALL_ROWS);
    assert_int_equal(rest.sum, 9 * SMALL_ROWS);
    assert_int_equal(lakescan_scan_metric(scan, "files_kept"), 2);
    assert_int_equal(lakescan_scan_metric(scan, "files_pruned"), PARTS - 2);
    batch.release(&batch);
    lakescan_scan_release(scan);
}

static void file_metadata_tells_empty_from_absent(void **state) {
    (void)state;
    static const struct {
        const char *key;
        const char *value;
        size_t length;
    } CASES[] = {{"author", "a\0b", 3}, {"empty", "", 0}, {"bare", "", 0}, {"absent", NULL, 0}};
    lakescan_context *context = make_context(NULL);
    lakescan_split *split = make_split(OUTSIDE_FACTS);
    for (size_t i = 0; i < COUNT(CASES); i++) {
        char *value = NULL;
        size_t length = 99;
        assert_ok(lakescan_split_file_metadata(context, split, NULL, CASES[i].key, &value, &length,
                                               &last_error));
        assert_int_equal(length, CASES[i].length);
        assert_int_equal(value != NULL, CASES[i].value != NULL);
        if (value) {
            assert_memory_equal(value, CASES[i].value, length + 1);
        }
        lakescan_free(value);
    }
    lakescan_split_release(split);
    lakescan_context_release(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balanced_splits_give_the_rows_of_the_scan),
        cmocka_unit_test(ranges_take_row_groups_by_midpoint),
        cmocka_unit_test(a_split_from_outside_facts),
        cmocka_unit_test(a_value_is_not_given_to_a_namesake_of_another_type),
        cmocka_unit_test(a_refused_column_with_a_value_fails_only_its_own_scans),
        cmocka_unit_test(bad_json_is_refused),
        cmocka_unit_test(what_splits_cannot_honour_is_refused),
        cmocka_unit_test(splits_are_read_in_the_given_order),
        cmocka_unit_test(a_limit_opens_one_file),
        cmocka_unit_test(narrowing_skips_files_that_have_not_started),
        cmocka_unit_test(file_metadata_tells_empty_from_absent),
        cmocka_unit_test(an_endless_range_can_be_balanced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
