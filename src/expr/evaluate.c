/* Walks a bound tree over a batch, combining bitmaps. The largest subtree that reads only one
 * dictionary column runs on the dictionary instead, and its answers are looked up by code. */
#include "expr/evaluate.h"

#include <stdlib.h>

#include "column/cast.h"
#include "expr/match.h"
#include "expr/probe.h"
#include "simd/kernels.h"

/* A subtree's answers for one dictionary. */
typedef struct answers {
    const ls_expr *expr;  /* the subtree; NULL while `bits` is not filled */
    ls_array *dictionary; /* retained, so that no other can take its address */
    ls_buffer *bits;      /* one for each entry, and a clear one for the code of null rows */
    bool matches_null;    /* the answer for null rows */
} answers;

struct ls_evaluator {
    const ls_runtime *runtime; /* its kernels and memory */
    answers *remembered;       /* indexed by a node's number */
    size_t capacity;           /* entries in `remembered` */
};

/* The rows that a subtree runs on. */
typedef struct source {
    ls_array *const *inputs; /* indexed by slot */
    ls_array *only;          /* if not NULL, a dictionary that stands for every slot */
    size_t rows;             /* how many */
} source;

ls_evaluator *ls_evaluator_create(const ls_runtime *runtime) {
    ls_evaluator *evaluator = calloc(1, sizeof *evaluator);
    if (evaluator) {
        evaluator->runtime = runtime;
    }
    return evaluator;
}

void ls_evaluator_free(ls_evaluator *evaluator) {
    if (!evaluator) {
        return;
    }
    for (size_t i = 0; i < evaluator->capacity; i++) {
        ls_array_release(evaluator->remembered[i].dictionary);
        ls_buffer_release(evaluator->remembered[i].bits);
    }
    free(evaluator->remembered);
    free(evaluator);
}

/* ---- A row at a time ---- */

static bool columns_match(const ls_expr *expr, ls_array *const *inputs, size_t row) {
    const ls_array *left = inputs[expr->slot];
    const ls_array *right = inputs[expr->pairing.slot];
    if (ls_array_is_null(left, row) || ls_array_is_null(right, row)) {
        return false;
    }
    const int order = ls_expr_compare(expr, ls_array_value(left, row), ls_array_value(right, row));
    return ((expr->pairing.orders & ls_order_of(order)) != 0) != expr->negated;
}

/* Without `inputs`, every column is null. */
static bool row_matches(const ls_expr *expr, ls_array *const *inputs, size_t row) {
    if (ls_expr_is_junction(expr)) {
        const bool decisive = expr->kind == LS_EXPR_OR;
        for (size_t i = 0; i < expr->count; i++) {
            if (row_matches(expr->operands[i], inputs, row) == decisive) {
                return decisive;
            }
        }
        return !decisive;
    }
    if (expr->kind == LS_EXPR_PROBE) {
        return true;
    }
    const bool null = !inputs || ls_array_is_null(inputs[expr->slot], row);
    if (expr->kind == LS_EXPR_IS_NULL) {
        return null != expr->negated;
    }
    if (null) {
        return false;
    }
    return expr->kind == LS_EXPR_COLUMNS
               ? columns_match(expr, inputs, row)
               : ls_expr_test(expr, ls_array_value(inputs[expr->slot], row)) != expr->negated;
}

/* ---- A batch at a time ---- */

static ls_status evaluate(ls_evaluator *evaluator, const ls_expr *expr, const source *from,
                          uint64_t *out, ls_error *error);

/* Gives every null row the answer `matches`. */
static void settle_nulls(const ls_array *array, bool matches, size_t rows, uint64_t *out) {
    const uint64_t *validity = ls_array_validity(array);
    if (validity && matches) {
        for (size_t i = 0; i < ls_bits_words(rows); i++) {
            out[i] |= ~validity[i];
        }
        ls_bits_trim(out, rows);
    } else if (validity) {
        ls_bits_and(out, validity, rows);
    }
}

static ls_status make_room(ls_evaluator *evaluator, size_t number, ls_error *error) {
    if (number >= evaluator->capacity) {
        const size_t capacity = number * 2 + 4;
        answers *larger = realloc(evaluator->remembered, capacity * sizeof *larger);
        LS_TRY_ALLOCATE(larger, error);
        memset(larger + evaluator->capacity, 0, (capacity - evaluator->capacity) * sizeof *larger);
        evaluator->remembered = larger;
        evaluator->capacity = capacity;
    }
    return LAKESCAN_OK;
}

/* A dictionary is plain, so this never comes back to move `known`. */
static ls_status learn(ls_evaluator *evaluator, const ls_expr *expr, ls_array *dictionary,
                       answers *known, ls_error *error) {
    const size_t entries = dictionary->length;
    known->expr = NULL;
    ls_array_replace(&known->dictionary, ls_array_retain(dictionary));
    LS_TRY(ls_buffer_reserve(evaluator->runtime->account, &known->bits, ls_bits_bytes(entries + 1),
                             0, error));
    uint64_t *bits = LS_BUFFER_AS(known->bits, uint64_t);
    if (entries > 0) {
        const source from = {.only = dictionary, .rows = entries};
        LS_TRY(evaluate(evaluator, expr, &from, bits, error));
    }
    ls_bits_append_run(bits, entries, false, 1);
    known->matches_null = row_matches(expr, NULL, 0);
    known->expr = expr;
    return LAKESCAN_OK;
}

static ls_status evaluate_codes(ls_evaluator *evaluator, const ls_expr *expr, const ls_array *array,
                                size_t rows, uint64_t *out, ls_error *error) {
    LS_TRY(make_room(evaluator, expr->number, error));
    answers *known = &evaluator->remembered[expr->number];
    if (known->expr != expr || known->dictionary != array->dictionary) {
        LS_TRY(learn(evaluator, expr, array->dictionary, known, error));
    }
    evaluator->runtime->kernels->look_up_bits(LS_BUFFER_AS(known->bits, const uint64_t),
                                              array->dictionary->length + 1, ls_array_codes(array),
                                              rows, out);
    settle_nulls(array, known->matches_null, rows, out);
    return LAKESCAN_OK;
}

static ls_status evaluate_junction(ls_evaluator *evaluator, const ls_expr *expr, const source *from,
                                   uint64_t *out, ls_error *error) {
    const bool all = expr->kind == LS_EXPR_AND;
    const size_t rows = from->rows;
    ls_buffer *scratch;
    LS_TRY(ls_buffer_create(evaluator->runtime->account, ls_bits_bytes(rows), &scratch, error));
    uint64_t *bits = LS_BUFFER_AS(scratch, uint64_t);
    ls_status status = LAKESCAN_OK;
    ls_bits_fill(out, rows, all);
    for (size_t i = 0; i < expr->count && ls_bits_find(out, 0, rows, all) < rows; i++) {
        status = evaluate(evaluator, expr->operands[i], from, bits, error);
        if (status != LAKESCAN_OK) {
            break;
        }
        (all ? ls_bits_and : ls_bits_or)(out, bits, rows);
    }
    ls_buffer_release(scratch);
    return status;
}

/* A probe is promised decimals of 128 bits. */
static ls_status run_probe(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                           size_t rows, uint64_t *out, ls_error *error) {
    ls_array *wide = NULL;
    if (ls_type_is_narrow_decimal(array->type)) {
        const ls_type type = {LS_DECIMAL, array->type.size, array->type.scale};
        LS_TRY(ls_array_cast(runtime, array, type, &wide, error));
    }
    const ls_status status = ls_row_probe_run(expr->probe, wide ? wide : array, rows, out, error);
    ls_array_release(wide);
    return status;
}

static ls_status evaluate(ls_evaluator *evaluator, const ls_expr *expr, const source *from,
                          uint64_t *out, ls_error *error) {
    const size_t rows = from->rows;
    LS_TRY(ls_runtime_check(evaluator->runtime, error));
    if (expr->kind == LS_EXPR_COLUMNS) {
        const ls_array *left = from->inputs[expr->slot];
        const ls_array *right = from->inputs[expr->pairing.slot];
        ls_match_columns(evaluator->runtime, expr, left, right, rows, out);
        if (expr->negated) {
            ls_bits_not(out, rows);
        }
        settle_nulls(left, false, rows, out);
        settle_nulls(right, false, rows, out);
        return LAKESCAN_OK;
    }
    if (expr->slot == LS_NO_SLOT) {
        return evaluate_junction(evaluator, expr, from, out, error);
    }
    const ls_array *array = from->only ? from->only : from->inputs[expr->slot];
    if (expr->kind == LS_EXPR_IS_NULL) {
        ls_bits_fill(out, rows, expr->negated);
        settle_nulls(array, !expr->negated, rows, out);
        return LAKESCAN_OK;
    }
    if (array->layout == LS_LAYOUT_DICTIONARY) {
        return evaluate_codes(evaluator, expr, array, rows, out, error);
    }
    if (ls_expr_is_junction(expr)) {
        return evaluate_junction(evaluator, expr, from, out, error);
    }
    if (expr->kind == LS_EXPR_PROBE) {
        LS_TRY(run_probe(evaluator->runtime, expr, array, rows, out, error));
        settle_nulls(array, true, rows, out);
        return LAKESCAN_OK;
    }
    LS_TRY(ls_match(evaluator->runtime, expr, array, rows, out, error));
    if (expr->negated) {
        ls_bits_not(out, rows);
    }
    settle_nulls(array, false, rows, out);
    return LAKESCAN_OK;
}

ls_status ls_evaluate(ls_evaluator *evaluator, const ls_conjunct *conjunct, ls_array *const *inputs,
                      size_t rows, uint64_t *out, ls_error *error) {
    if (rows == 0 || evaluator->runtime->reference) {
        LS_FILL_BITS(out, rows, row_matches(conjunct->expr, inputs, row))
        return LAKESCAN_OK;
    }
    const source from = {.inputs = inputs, .rows = rows};
    return evaluate(evaluator, conjunct->expr, &from, out, error);
}
