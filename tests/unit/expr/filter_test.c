/* Binding: names, slots, errors and limits. */
#include "fixture.h"

static void expect_invalid(fixture *table, const char *text, const char *part) {
    expect_failure(table, text, LAKESCAN_INVALID_ARGUMENT, part);
}

static void expect_described(fixture *table, const char *text, const char *expected) {
    const ls_filter filter = bind_filter(table, text);
    assert_string_equal(describe_filter(table, &filter), expected);
}

static void names_match_exactly_then_ignoring_case(void **state) {
    fixture *table = *state;
    add_column(table, "ab", "int32", "1");
    add_column(table, "AB", "int32", "2");
    add_column(table, "Größe", "int32", "3");
    add_column(table, "a.\"b`", "int32", "4");
    add_column(table, "_pos", "int64", "5")->hidden = true;
    add_column(table, "null", "int32", "6");
    expect_rows(table, "ab = 1 AND AB = 2 AND grÖße = 3 AND _pos = 5 AND \"null\" = 6", "1");
    expect_rows(table, "\"a.\"\"b`\" = 4 AND `a.\"b``` = 4", "1");
    expect_invalid(table, "Ab = 1", "ambiguous column \"Ab\"; it matches \"ab\", \"AB\"");
    expect_invalid(table, "FALSE AND Gröse = 1", "did you mean \"Größe\"?");
    expect_invalid(table, "zzzzzzzz = 1", "the columns are: \"ab\", \"AB\"");
}

static void paths_go_through_structs_only(void **state) {
    fixture *table = *state;
    ls_field parts[] = {field_of(table, "x", "int32", NULL, 0),
                        field_of(table, "odd", "binary", NULL, 0)};
    table->fields[0] = field_of(table, "list", "list", parts, 1);
    table->fields[1] = field_of(table, "v", "struct", parts, 2);
    table->fields[1].extension = LS_EXTENSION_VARIANT;
    table->fields[2] = field_of(table, "refused", "struct", parts, 1);
    table->fields[2].refusal = "it is encrypted";
    parts[1].refusal = "its type is unknown";
    table->fields[3] = field_of(table, "s", "struct", parts, 2);
    table->schema.child_count = 4;
    const ls_filter filter = bind_filter(table, "S . \"x\" = 1 AND list IS NULL AND v IS NULL");
    assert_int_equal(filter.columns[0].depth, 2);
    assert_ptr_equal(filter.columns[0].path[0], &table->fields[3]);
    assert_ptr_equal(filter.columns[0].field, &table->fields[3].children[0]);
    expect_invalid(table, "list.x = 1", "inside \"list\", which is list<int32>, not a struct");
    expect_invalid(table, "v.x = 1", "which is variant");
    expect_invalid(table, "s.x.y = 1", "inside \"s.x\", which is int32");
    expect_invalid(table, "s.od = 1", "unknown field \"od\" in \"s\"; did you mean \"odd\"?");
    expect_invalid(table, "list = 1", "only IS NULL");
    expect_failure(table, "s.odd IS NULL", LAKESCAN_UNSUPPORTED, "\"s.odd\" cannot be read: its");
    expect_failure(table, "refused.x = 1", LAKESCAN_UNSUPPORTED, "it is encrypted");
}

static void texts_become_conjuncts_and_slots(void **state) {
    fixture *table = *state;
    add_column(table, "a", "int8", "1");
    add_column(table, "b", "int8", "1");
    add_column(table, "c", "int8", "1");
    const char *texts[] = {"c < 1000 IS TRUE OR TRUE", NULL, "b = 1 OR a > 1 OR b = 3",
                           "NOT (a = 1 OR a = b)"};
    ls_filter filter;
    assert_int_equal(bind_texts(table, texts, 4, &filter), LAKESCAN_OK);
    assert_string_equal(describe_filter(table, &filter),
                        "(b = 1 OR a > 1 OR b = 3) AND a <> 1 AND a <> b");
    assert_int_equal(filter.column_count, 2);
    assert_int_equal(filter.conjunct_count, 3);
    assert_int_equal(filter.conjuncts[0].slot_count, 2);
    assert_int_equal(filter.conjuncts[1].slot_count, 1);
    assert_true(filter.columns[0].wants_probe);
    assert_false(filter.columns[1].wants_probe);
    assert_int_equal(bind_filter(table, "1 = 1").conjunct_count, 0);
    assert_int_equal(bind_filter(table, "a = 1 AND 1 = 2").conjuncts[0].slot_count, 0);
    expect_described(table, "a >= 1 AND a <= 5 AND a >= 2", "a BETWEEN 2 AND 5");
    expect_described(table, "a < 1 OR a > 5", "a NOT BETWEEN 1 AND 5");
}

/* RFC 3629 rules out a surrogate, an overlong form and U+110000. */
static void only_utf8_is_described_as_text(void **state) {
    fixture *table = *state;
    add_column(table, "s", "string", "a");
    expect_described(table, "s = X'c3a9'", "s = 'é'");
    expect_described(table, "s = X'eda080'", "s = X'eda080'");
    expect_described(table, "s = X'c080'", "s = X'c080'");
    expect_described(table, "s = X'f4908080'", "s = X'f4908080'");
}

static void literals_must_convert(void **state) {
    fixture *table = *state;
    add_column(table, "i", "int32", "1");
    add_column(table, "s", "string", "a");
    add_column(table, "u", "fixed(16)", "NULL")->extension = LS_EXTENSION_UUID;
    expect_invalid(table, "i = 'one'", "column \"i\" of type int32 with 'one'");
    expect_invalid(table, "i NOT IN (NULL, TRUE)", "with TRUE");
    expect_invalid(table, "i > DATE '2024-01-01'", "with DATE '2024-01-01'");
    expect_invalid(table, "s = 1", "column \"s\" of type string with 1");
    expect_invalid(table, "u = '0123456789abcdef'", "of type uuid");
    expect_invalid(table, "u = s", "with column \"s\"");
    expect_invalid(table, "i = s", "with column \"s\"");
    expect_invalid(table, "1 = 'a'", "cannot compare 1 with 'a'");
    expect_invalid(table, "i LIKE '1%'", "column \"i\" is int32");
    expect_invalid(table, "s LIKE 'a!' ESCAPE '!'", "the escape character");
    expect_invalid(table, "i", "not a condition");
}

static void syntax_errors_point_at_the_spot(void **state) {
    fixture *table = *state;
    expect_invalid(table, "", "expected a column or a literal\n  \n  ^");
    expect_invalid(table, " \t", "expected a column or a literal\n    \n    ^");
    expect_invalid(table, "é = '\x1b' x", "the end of the filter\n  é = '?' x\n          ^");
    expect_invalid(table, "a = 'b", "a closing quote for this one\n  a = 'b\n      ^");
    expect_invalid(table, "(a = 1", "AND, OR or ')'");
    expect_invalid(table, "a ~ 1", "a comparison");
    expect_invalid(table, "a = 1 = 2", "the end of the filter");
    expect_invalid(table, "a = 1x", "the end of a number");
    expect_invalid(table, "a = --1", "a number");
    expect_invalid(table, "a IN ()", "a column or a literal");
    expect_invalid(table, "a NOT NULL", "IN, BETWEEN or LIKE");
    expect_invalid(table, "a BETWEEN 1 OR 2", "expected AND");
    expect_invalid(table, "a IS 1", "NULL, TRUE or FALSE");
    expect_invalid(table, "a LIKE b", "a pattern");
    expect_invalid(table, "a LIKE 'b' ESCAPE 'cd'", "one character");
    expect_invalid(table, "a = DATE '2023-02-29'", "a valid date");
    expect_invalid(table, "a = X'abc'", "hexadecimal");
}

/* `item` is a format that takes its own number, from 0. */
static const char *repeat(fixture *table, const char *head, const char *item, int count,
                          const char *tail) {
    ls_text text = {0};
    ls_text_add(&text, head);
    for (int i = 0; i < count; i++) {
        ls_text_format(&text, item, i);
    }
    ls_text_add(&text, tail);
    return ls_arena_adopt(&table->arena, &text);
}

static void long_filters_bind_and_deep_ones_are_refused(void **state) {
    fixture *table = *state;
    add_column(table, "i", "int32", "-1|0|5|999990|1000000");
    const char *texts[] = {repeat(table, "i IN (", "%d0, ", 100000, "5)"),
                           repeat(table, "", "i = %d OR ", 20000, "i = 5"),
                           repeat(table, "", "NOT ", 100001, "i > 0")};
    const ls_verdict at_999990[] = {LS_EVERY_ROW, LS_NO_ROW, LS_NO_ROW};
    const uint64_t rows[] = {14, 6, 3};
    for (size_t i = 0; i < LS_COUNT(texts); i++) {
        const ls_filter filter = bind_filter(table, texts[i]);
        const ls_bounds bounds =
            ls_bounds_of_constant(table->fields[0].type, &(ls_value){.integer = 999990});
        assert_int_equal(ls_filter_evaluate_bounds(&filter, &bounds), at_999990[i]);
        uint64_t bits[1 + LS_PADDING / sizeof(uint64_t)];
        ls_evaluator *evaluator = ls_evaluator_create(&table->runtime);
        assert_int_equal(
            ls_evaluate(evaluator, filter.conjuncts, table->plain, 5, bits, &table->error),
            LAKESCAN_OK);
        assert_int_equal(bits[0], rows[i]);
        ls_evaluator_free(evaluator);
    }
    const char *closing = repeat(table, "i = 5", ")", 200, "");
    expect_rows(table, repeat(table, "", "i = 0 OR i <> -1 AND (", 200, closing), "01100");
    expect_failure(table, repeat(table, "", "(", 100000, ""), LAKESCAN_LIMIT_EXCEEDED, "200");
    const char *long_subject = repeat(table, "", "0", 100000, " IN (");
    expect_failure(table, repeat(table, long_subject, "i, ", 1000, "i)"), LAKESCAN_LIMIT_EXCEEDED,
                   "16 MiB");
    expect_invalid(table, repeat(table, "", "i = 1 OR ", 1000, "OR"), "literal\n  ...");
    assert_in_range(strlen(table->error.message), 100, 300);
}

static void any_text_binds_or_fails_cleanly(void **state) {
    static const char *const WORDS[] = {
        "i",    "s",    "(",    ")",  ",",    ".",    "=",    "<",       "-",     "1",
        "1e",   "'",    "'%'",  "\"", "NOT",  "AND",  "OR",   "IS",      "IN",    "X",
        "DATE", "\xff", "\x80", "!",  "NULL", "TRUE", "LIKE", "BETWEEN", "ESCAPE"};
    fixture *table = *state;
    add_column(table, "i", "int32", "1");
    add_column(table, "s", "string", "a");
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        ls_text text = {0};
        for (uint64_t words = 1 + random_below(&seed, 7); words > 0; words--) {
            ls_text_add(&text, WORDS[random_below(&seed, LS_COUNT(WORDS))]);
            ls_text_add(&text, random_below(&seed, 4) ? " " : "");
        }
        const char *source = ls_text_string(&text);
        ls_filter filter;
        assert_in_range(bind_texts(table, &source, 1, &filter), LAKESCAN_OK,
                        LAKESCAN_INVALID_ARGUMENT);
        ls_text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_match_exactly_then_ignoring_case),
        FIXTURE_TEST(paths_go_through_structs_only),
        FIXTURE_TEST(texts_become_conjuncts_and_slots),
        FIXTURE_TEST(only_utf8_is_described_as_text),
        FIXTURE_TEST(literals_must_convert),
        FIXTURE_TEST(syntax_errors_point_at_the_spot),
        FIXTURE_TEST(long_filters_bind_and_deep_ones_are_refused),
        FIXTURE_TEST(any_text_binds_or_fails_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
