/* What a tightening publishes, and how a probe is run. */
#include "fixture.h"

#include <malloc.h>
#include <stdio.h>

#include "expr/expr.h"
#include "expr/tightening.h"

typedef struct subject {
    fixture *table;
    ls_filter base;
    ls_tightening tightening;
} subject;

static void start(subject *self, fixture *table, const char *base, bool forgetful) {
    add_column(table, "a", "int64", "1|2|NULL|2|5");
    add_column(table, "b", "string", "x|y|y|NULL|z");
    self->table = table;
    self->base = bind_filter(table, base);
    ls_tightening_start(&self->tightening, forgetful);
}

static ls_status try_to_add(subject *self, const char *text) {
    ls_arena scratch = {0};
    const ls_syntax *condition;
    assert_int_equal(ls_syntax_parse(text, &scratch, &condition, &self->table->error), LAKESCAN_OK);
    const ls_status status = ls_tightening_add(&self->tightening, &self->base, &self->table->schema,
                                               condition, &self->table->error);
    ls_arena_free(&scratch);
    return status;
}

static const ls_filter *add(subject *self, const char *text) {
    assert_int_equal(try_to_add(self, text), LAKESCAN_OK);
    return self->tightening.latest;
}

static void expect_filter(subject *self, const ls_filter *filter, const char *text) {
    assert_string_equal(describe_filter(self->table, filter), text);
}

static void versions_start_with_the_base_and_never_change(void **state) {
    subject self;
    start(&self, *state, "b > 'a'", true);
    assert_null(add(&self, "TRUE"));
    const ls_filter *first = add(&self, "a < 9 AND b < 'q'");
    const ls_filter *second = add(&self, "b IN ('c', 'd')");
    const ls_filter *third = add(&self, "a < 7 AND b = 'c' AND a >= 2");
    assert_int_equal(try_to_add(&self, "a < 3 AND c = 1"), LAKESCAN_INVALID_ARGUMENT);
    assert_ptr_equal(self.tightening.latest, third);
    expect_filter(&self, first, "b > 'a' AND a < 9 AND b < 'q'");
    expect_filter(&self, second, "b > 'a' AND a < 9 AND b < 'q' AND b IN ('c', 'd')");
    expect_filter(&self, add(&self, "a < 8"),
                  "b > 'a' AND a >= 2 AND a < 7 AND b < 'q' AND b IN ('c', 'd') AND b = 'c'");
    assert_int_equal(third->column_count, 2);
    assert_ptr_equal(third->columns[0].field, self.base.columns[0].field);
    assert_true(!first->columns[0].wants_probe && second->columns[0].wants_probe);
    for (size_t i = 0; i < third->conjunct_count; i++) {
        assert_int_equal(third->conjuncts[i].expr->number, i);
    }
    ls_tightening_free(&self.tightening);
}

static void a_top_n_costs_little_for_each_call(void **state) {
    enum { CALLS = 5000, MOST_BYTES_PER_CALL = 2048 };
    subject self;
    start(&self, *state, "TRUE", true);
    const struct mallinfo2 before = mallinfo2();
    for (int bound = CALLS; bound > 0; bound--) {
        char text[100];
        snprintf(text, sizeof text, "a <= %d AND (a < %d OR a = %d AND b < 'k')", bound, bound,
                 bound);
        add(&self, text);
    }
    const struct mallinfo2 after = mallinfo2();
    assert_true(after.uordblks + after.hblkhd <=
                before.uordblks + before.hblkhd + CALLS * MOST_BYTES_PER_CALL);
    const ls_filter *last = self.tightening.latest;
    expect_filter(&self, last, "a <= 1 AND (a < 1 OR a = 1 AND b < 'k')");
    assert_int_equal(last->conjuncts[1].expr->number, 1);
    ls_tightening_free(&self.tightening);
}

static void narrowing_forgets_nothing(void **state) {
    subject self;
    start(&self, *state, "TRUE", false);
    add(&self, "a < 1 OR b IS NULL");
    expect_filter(&self, add(&self, "a < 9 OR b IS NULL"),
                  "(a < 1 OR b IS NULL) AND (a < 9 OR b IS NULL)");
    ls_tightening_free(&self.tightening);
}

typedef struct counts {
    int calls;
    int releases;
    bool failing;
} counts;

static lakescan_status keep_twos(void *state, const struct ArrowSchema *type,
                                 const struct ArrowArray *values, uint8_t *keep,
                                 lakescan_error *error) {
    counts *seen = state;
    seen->calls++;
    assert_string_equal(type->format, "l");
    for (int64_t row = 0; row < values->length; row++) {
        keep[row / 8] &= ~((((const int64_t *)values->buffers[1])[row] != 2) << row % 8);
    }
    snprintf(error->message, sizeof error->message, "it is out of order");
    return seen->failing ? LAKESCAN_IO : LAKESCAN_OK;
}

static void count_release(void *state) {
    ((counts *)state)->releases++;
}

static void a_probe_keeps_nulls_and_sees_a_dictionary_once(void **state) {
    fixture *table = *state;
    subject self;
    counts seen = {0};
    const lakescan_probe probe = {sizeof probe, &seen, keep_twos, count_release};
    const ls_syntax *column;
    start(&self, table, "TRUE", true);
    assert_int_equal(ls_syntax_parse("a", &table->arena, &column, &table->error), LAKESCAN_OK);
    assert_int_equal(ls_tightening_add_probe(&self.tightening, &self.base, &table->schema, column,
                                             &probe, &table->error),
                     LAKESCAN_OK);
    const ls_filter *filter = self.tightening.latest;
    assert_int_equal(ls_filter_evaluate_bounds(filter, &(ls_bounds){.maybe_null = true}),
                     LS_SOME_ROWS);
    ls_evaluator *evaluator = ls_evaluator_create(&table->runtime);
    uint64_t bits[1 + LS_PADDING / 8];
    for (int turn = 0; turn < 4; turn++) {
        assert_int_equal(ls_evaluate(evaluator, filter->conjuncts,
                                     turn == 0 ? table->plain : table->encoded, table->rows, bits,
                                     &table->error),
                         LAKESCAN_OK);
        assert_int_equal(bits[0], 0x0E);
    }
    assert_int_equal(seen.calls, 2);
    seen.failing = true;
    assert_int_equal(
        ls_evaluate(evaluator, filter->conjuncts, table->plain, table->rows, bits, &table->error),
        LAKESCAN_IO);
    assert_string_equal(table->error.message, "the probe of \"a\" failed: it is out of order");
    ls_evaluator_free(evaluator);
    assert_int_equal(seen.releases, 0);
    ls_tightening_free(&self.tightening);
    assert_int_equal(seen.releases, 1);
}

static bool count_and_deny(const void *state, ls_value value) {
    (void)value;
    ++*(size_t *)state;
    return false;
}

static void a_large_set_asks_a_bloom_filter_little(void **state) {
    fixture *table = *state;
    add_column(table, "a", "int64", "1");
    ls_text text = {0};
    ls_text_add(&text, "a IN (0");
    for (int key = 1; key < 5 * LS_MOST_PROBED_VALUES; key++) {
        ls_text_format(&text, ",%d", key * 1000);
    }
    ls_text_add(&text, ")");
    const ls_filter filter = bind_filter(table, ls_arena_adopt(&table->arena, &text));
    size_t asked = 0;
    const ls_bounds bounds = {.maybe_value = true, .may_contain = count_and_deny, .state = &asked};
    assert_false(filter.columns[0].wants_probe);
    assert_int_equal(ls_filter_evaluate_bounds(&filter, &bounds), LS_SOME_ROWS);
    assert_int_equal(asked, LS_MOST_PROBED_VALUES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(versions_start_with_the_base_and_never_change),
        FIXTURE_TEST(a_top_n_costs_little_for_each_call),
        FIXTURE_TEST(narrowing_forgets_nothing),
        FIXTURE_TEST(a_probe_keeps_nulls_and_sees_a_dictionary_once),
        FIXTURE_TEST(a_large_set_asks_a_bloom_filter_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
