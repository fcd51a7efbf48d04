/* Verdicts that bounds must give. That none is ever wrong is checked in random_filter_test.c. */
#include "fixture.h"

static ls_bounds between(ls_value min, ls_value max) {
    return (ls_bounds){
        .min = min, .max = max, .has_min = true, .has_max = true, .maybe_value = true};
}

static ls_bounds integers(int min, int max) {
    return between((ls_value){.integer = min}, (ls_value){.integer = max});
}

static ls_bounds strings(const char *min, const char *max) {
    return between((ls_value){.bytes = ls_slice_of(min)}, (ls_value){.bytes = ls_slice_of(max)});
}

static ls_verdict verdict_of(fixture *table, const char *text, ls_bounds bounds) {
    const ls_filter filter = bind_filter(table, text);
    return ls_filter_evaluate_bounds(&filter, &bounds);
}

static void ranges_and_lists(void **state) {
    fixture *table = *state;
    add_column(table, "i", "int32", "1");
    add_column(table, "j", "int64", "1");
    assert_int_equal(verdict_of(table, "i > 9", integers(5, 9)), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "i >= 9", integers(5, 9)), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "i > 4.5", integers(5, 9)), LS_EVERY_ROW);
    assert_int_equal(verdict_of(table, "i IN (4, 10)", integers(5, 9)), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "i NOT IN (4, 10)", integers(5, 9)), LS_EVERY_ROW);
    assert_int_equal(verdict_of(table, "i IN (5, 6)", integers(5, 6)), LS_EVERY_ROW);
    assert_int_equal(verdict_of(table, "i > 7", integers(9, 5)), LS_SOME_ROWS);
    const ls_filter filter = bind_filter(table, "i < j");
    const ls_bounds bounds[] = {integers(1, 4), integers(5, 9), integers(1, 5)};
    assert_int_equal(ls_filter_evaluate_bounds(&filter, bounds), LS_EVERY_ROW);
    assert_int_equal(ls_filter_evaluate_bounds(&filter, bounds + 1), LS_NO_ROW);
}

static void null_counts(void **state) {
    fixture *table = *state;
    add_column(table, "i", "int32", "1");
    ls_bounds bounds = ls_bounds_unknown();
    ls_bounds_count_nulls(&bounds, -1, -1);
    assert_int_equal(verdict_of(table, "i IS NULL", bounds), LS_SOME_ROWS);
    ls_bounds_count_nulls(&bounds, -1, 0);
    assert_int_equal(verdict_of(table, "i IS NULL", bounds), LS_NO_ROW);
    bounds = ls_bounds_unknown();
    ls_bounds_count_nulls(&bounds, 7, 7);
    assert_int_equal(verdict_of(table, "i IS NULL", bounds), LS_EVERY_ROW);
    assert_int_equal(verdict_of(table, "i <> 1", bounds), LS_NO_ROW);
}

static bool holds_negative_zero(const void *state, ls_value value) {
    (void)state;
    assert_false(isnan(value.real));
    return value.real == 0 && signbit(value.real);
}

static void nan_zeros_and_probes(void **state) {
    fixture *table = *state;
    add_column(table, "d", "double", "1");
    ls_bounds bounds = between((ls_value){.real = 1}, (ls_value){.real = 1});
    assert_int_equal(verdict_of(table, "d > 5 OR d <> 1", bounds), LS_NO_ROW);
    bounds.maybe_nan = true;
    assert_int_equal(verdict_of(table, "d > 5", bounds), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "d <> 1", bounds), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "d < 1", bounds), LS_NO_ROW);
    bounds = ls_bounds_unknown();
    bounds.may_contain = holds_negative_zero;
    assert_int_equal(verdict_of(table, "d = 0", bounds), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "d IN (1, 2)", bounds), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "d IN (1, 'NaN')", bounds), LS_SOME_ROWS);
}

static void prefixes_and_dictionaries(void **state) {
    fixture *table = *state;
    add_column(table, "s", "string", "ax|cx|zz");
    add_column(table, "f", "fixed(3)", "abc|abc|abc");
    assert_int_equal(verdict_of(table, "s LIKE 'b%'", strings("b", "b\xff")), LS_EVERY_ROW);
    assert_int_equal(verdict_of(table, "s LIKE 'b_'", strings("b", "bz")), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "s LIKE 'b%x'", strings("c", "d")), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "s LIKE 'bb%'", strings("a", "b")), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "s LIKE 'é%'", strings("\xc3", "\xc4")), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "f = 'abc'", strings("ab", "ac")), LS_SOME_ROWS);
    assert_int_equal(verdict_of(table, "f = 'abc'", strings("ab", "ab")), LS_SOME_ROWS);
    ls_bounds bounds = strings("a", "d");
    bounds.dictionary = table->plain[0];
    assert_int_equal(verdict_of(table, "s = 'b'", bounds), LS_NO_ROW);
    assert_int_equal(verdict_of(table, "s LIKE '%x'", bounds), LS_EVERY_ROW);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(ranges_and_lists),
        FIXTURE_TEST(null_counts),
        FIXTURE_TEST(nan_zeros_and_probes),
        FIXTURE_TEST(prefixes_and_dictionaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
