/* Evaluates a filter on bounds. For each predicate it collects the outcomes that cannot be ruled
 * out, for null rows, NaN rows and all other rows in turn; a verdict is a single outcome. */
#include "expr/prune.h"

#include "column/padding.h"
#include "expr/expr.h"

/* Sets of these are what may happen to a row. */
enum { PASSES = 1, FAILS = 2, EITHER = PASSES | FAILS };

static const ls_value NOT_A_NUMBER = {.real = NAN};

ls_bounds ls_bounds_of_constant(ls_type type, const ls_value *value) {
    if (!value || type.kind == LS_NULL) {
        return (ls_bounds){.maybe_null = true};
    }
    if (ls_type_domain(type) == LS_DOMAIN_REAL && isnan(value->real)) {
        return (ls_bounds){.maybe_nan = true};
    }
    return (ls_bounds){
        .min = *value, .max = *value, .has_min = true, .has_max = true, .maybe_value = true};
}

void ls_bounds_count_nulls(ls_bounds *bounds, int64_t rows, int64_t nulls) {
    bounds->nulls = nulls <= rows ? nulls : 0;
    if (nulls == 0) {
        bounds->maybe_null = false;
    }
    if (nulls >= 0 && nulls == rows) {
        bounds->maybe_value = false;
        bounds->maybe_nan = false;
    }
}

void ls_bounds_tighten(ls_bounds *bounds, ls_domain domain, const ls_bounds *other) {
    if (other->has_min &&
        (!bounds->has_min || ls_value_compare(domain, other->min, bounds->min) > 0)) {
        bounds->min = other->min;
        bounds->has_min = true;
    }
    if (other->has_max &&
        (!bounds->has_max || ls_value_compare(domain, other->max, bounds->max) < 0)) {
        bounds->max = other->max;
        bounds->has_max = true;
    }
    bounds->maybe_null &= other->maybe_null;
    bounds->maybe_nan &= other->maybe_nan;
    bounds->maybe_value &= other->maybe_value;
}

bool ls_bound_above_prefix(ls_slice prefix, ls_arena *arena, ls_value *bound) {
    char *copy = ls_arena_copy(arena, prefix);
    if (copy) {
        copy[prefix.length] = (char)0xFF; /* no UTF-8 text holds this byte */
        bound->bytes = (ls_slice){copy, prefix.length + 1};
    }
    return copy != NULL;
}

void ls_bounds_allow_padding(ls_bounds *bounds, const ls_field *field, ls_arena *arena) {
    if (!field->char_length || !bounds->has_max) {
        return;
    }
    /* Padding lifts a prefix of the maximum above it, if that goes on with less than a space. */
    const ls_slice max = bounds->max.bytes;
    ls_slice head = {max.data, 0};
    while (head.length < max.length && (uint8_t)max.data[head.length] >= ' ') {
        head.length++;
    }
    if (ls_char_shortfall(head, field->char_length) > 0) {
        bounds->has_max = ls_bound_above_prefix(head, arena, &bounds->max);
    }
}

ls_bounds ls_bounds_trusted(const ls_bounds *given, ls_type type) {
    const ls_domain domain = ls_type_domain(type);
    ls_bounds bounds = *given;
    if (domain == LS_DOMAIN_REAL) {
        bounds.has_min = bounds.has_min && !isnan(bounds.min.real);
        bounds.has_max = bounds.has_max && !isnan(bounds.max.real);
    } else {
        bounds.maybe_nan = false;
    }
    const int order =
        bounds.has_min && bounds.has_max ? ls_value_compare(domain, bounds.min, bounds.max) : -1;
    if (order > 0 ||
        (order == 0 && type.kind == LS_FIXED && bounds.min.bytes.length != (size_t)type.size)) {
        bounds.has_min = false;
        bounds.has_max = false;
    }
    return bounds;
}

static unsigned outcome_of(const ls_expr *expr, ls_value value) {
    const bool passes =
        expr->kind == LS_EXPR_IN ? ls_set_contains(&expr->set, value) : ls_expr_test(expr, value);
    return passes ? PASSES : FAILS;
}

static unsigned outcomes_where(bool may_pass, bool may_fail) {
    return (may_pass ? PASSES : 0) | (may_fail ? FAILS : 0);
}

static bool is_nan(ls_domain domain, ls_value value) {
    return domain == LS_DOMAIN_REAL && isnan(value.real);
}

/* ---- Values that are neither null nor NaN ---- */

static unsigned range_outcomes(const ls_range *range, ls_domain domain, const ls_bounds *bounds) {
    const bool all_below =
        bounds->has_max && !ls_limit_admits_above(&range->low, domain, bounds->max);
    const bool all_above =
        bounds->has_min && !ls_limit_admits_below(&range->high, domain, bounds->min);
    const bool none_below = bounds->has_min
                                ? ls_limit_admits_above(&range->low, domain, bounds->min)
                                : !range->low.present;
    const bool none_above = bounds->has_max
                                ? ls_limit_admits_below(&range->high, domain, bounds->max)
                                : !range->high.present;
    return outcomes_where(!all_below && !all_above, !none_below || !none_above);
}

static bool may_hold(const ls_bounds *bounds, ls_domain domain, ls_value value) {
    if (!bounds->may_contain || bounds->may_contain(bounds->state, value)) {
        return true;
    }
    return domain == LS_DOMAIN_REAL && value.real == 0 &&
           bounds->may_contain(bounds->state, (ls_value){.real = -value.real});
}

static unsigned set_outcomes(const ls_set *set, const ls_bounds *bounds) {
    const size_t first = bounds->has_min ? ls_set_rank(set, bounds->min) : 0;
    size_t end = set->count - is_nan(set->domain, set->values[set->count - 1]);
    if (bounds->has_max) {
        end = ls_set_rank(set, bounds->max);
        end +=
            end < set->count && ls_value_compare(set->domain, set->values[end], bounds->max) == 0;
    }
    if (set->domain == LS_DOMAIN_INTEGER && bounds->has_min && bounds->has_max && first < end &&
        (ls_uint128)bounds->max.integer - (ls_uint128)bounds->min.integer == end - first - 1) {
        return PASSES;
    }
    for (size_t i = first; i < end; i++) {
        if (i - first == LS_MOST_PROBED_VALUES || may_hold(bounds, set->domain, set->values[i])) {
            return EITHER;
        }
    }
    return FAILS;
}

/* Zero if `bound` starts with `prefix`, else its side of all that do. */
static int compare_to_prefix(ls_slice bound, ls_slice prefix) {
    return ls_slice_compare((ls_slice){bound.data, LS_MIN(bound.length, prefix.length)}, prefix);
}

static unsigned like_outcomes(const ls_like *like, const ls_bounds *bounds) {
    const ls_slice prefix = ls_like_prefix(like);
    const int lowest = bounds->has_min ? compare_to_prefix(bounds->min.bytes, prefix) : -1;
    const int highest = bounds->has_max ? compare_to_prefix(bounds->max.bytes, prefix) : 1;
    if (lowest > 0 || highest < 0) {
        return FAILS;
    }
    return like->shape == LS_LIKE_PREFIX && lowest == 0 && highest == 0 ? PASSES : EITHER;
}

static bool is_single_value(ls_domain domain, const ls_bounds *bounds) {
    return bounds->has_min && bounds->has_max &&
           ls_value_compare(domain, bounds->min, bounds->max) == 0;
}

static unsigned value_outcomes(const ls_expr *expr, ls_domain domain, const ls_bounds *bounds) {
    if (is_single_value(domain, bounds)) {
        return outcome_of(expr, bounds->min);
    }
    switch (expr->kind) {
    case LS_EXPR_RANGE: return range_outcomes(&expr->range, domain, bounds);
    case LS_EXPR_IN: return set_outcomes(&expr->set, bounds);
    default: return like_outcomes(&expr->like, bounds);
    }
}

/* ---- Predicates: the outcomes of their test, for rows that are not null ---- */

/* A dictionary may serve more rows than the bounds describe, so entries outside them are skipped.
 */
static unsigned dictionary_outcomes(const ls_expr *expr, ls_domain domain,
                                    const ls_bounds *bounds) {
    const ls_limit low = {.value = bounds->min, .present = bounds->has_min};
    const ls_limit high = {.value = bounds->max, .present = bounds->has_max};
    unsigned outcomes = 0;
    for (size_t i = 0; i < bounds->dictionary->length && outcomes != EITHER; i++) {
        const ls_value value = ls_array_value(bounds->dictionary, i);
        const bool possible = is_nan(domain, value)
                                  ? bounds->maybe_nan
                                  : ls_limit_admits_above(&low, domain, value) &&
                                        ls_limit_admits_below(&high, domain, value);
        outcomes |= possible ? outcome_of(expr, value) : 0;
    }
    return outcomes;
}

static unsigned test_outcomes(const ls_expr *expr, const ls_bounds *given) {
    const ls_domain domain = ls_type_domain(expr->type);
    const ls_bounds bounds = ls_bounds_trusted(given, expr->type);
    const unsigned outcomes = (bounds.maybe_nan ? outcome_of(expr, NOT_A_NUMBER) : 0) |
                              (bounds.maybe_value ? value_outcomes(expr, domain, &bounds) : 0);
    return outcomes == EITHER && bounds.dictionary ? dictionary_outcomes(expr, domain, &bounds)
                                                   : outcomes;
}

/* Takes NaN into the bounds as the highest value. False if every row is null. */
static bool span_of(const ls_bounds *given, ls_type type, ls_bounds *span) {
    *span = ls_bounds_trusted(given, type);
    if (span->maybe_nan) {
        span->max = NOT_A_NUMBER;
        span->has_max = true;
    }
    if (span->maybe_nan && !span->maybe_value) {
        span->min = NOT_A_NUMBER;
        span->has_min = true;
    }
    return span->maybe_nan || span->maybe_value;
}

static unsigned column_outcomes(const ls_expr *expr, const ls_bounds *bounds) {
    ls_bounds left;
    ls_bounds right;
    if (!span_of(&bounds[expr->slot], expr->type, &left) ||
        !span_of(&bounds[expr->pairing.slot], expr->pairing.type, &right)) {
        return 0;
    }
    if (expr->pairing.padded &&
        !(is_single_value(LS_DOMAIN_BYTES, &left) && is_single_value(LS_DOMAIN_BYTES, &right))) {
        return EITHER; /* bounds are in the order of bytes */
    }
    const int lowest =
        left.has_min && right.has_max ? ls_expr_compare(expr, left.min, right.max) : -1;
    const int highest =
        left.has_max && right.has_min ? ls_expr_compare(expr, left.max, right.min) : 1;
    const unsigned orders = (lowest < 0 ? LS_LESS : 0) | (highest > 0 ? LS_GREATER : 0) |
                            (lowest <= 0 && highest >= 0 ? LS_EQUAL : 0);
    return outcomes_where(orders & expr->pairing.orders, orders & ~expr->pairing.orders);
}

static ls_verdict evaluate_predicate(const ls_expr *expr, const ls_bounds *bounds) {
    if (expr->kind == LS_EXPR_PROBE) {
        return LS_SOME_ROWS;
    }
    const ls_bounds *column = &bounds[expr->slot];
    bool null_fails = column->maybe_null;
    unsigned outcomes;
    if (expr->kind == LS_EXPR_IS_NULL) {
        const bool maybe_nan = column->maybe_nan && ls_type_domain(expr->type) == LS_DOMAIN_REAL;
        outcomes = outcomes_where(column->maybe_null, column->maybe_value || maybe_nan);
        null_fails = false;
    } else if (expr->kind == LS_EXPR_COLUMNS) {
        outcomes = column_outcomes(expr, bounds);
        null_fails |= bounds[expr->pairing.slot].maybe_null;
    } else {
        outcomes = test_outcomes(expr, column);
    }
    const unsigned wanted = expr->negated ? FAILS : PASSES;
    if (!(outcomes & wanted)) {
        return LS_NO_ROW;
    }
    return outcomes == wanted && !null_fails ? LS_EVERY_ROW : LS_SOME_ROWS;
}

/* ---- Logic: verdicts are ordered, so an AND takes the least and an OR the greatest ---- */

static ls_verdict evaluate(const ls_expr *expr, const ls_bounds *bounds) {
    if (!ls_expr_is_junction(expr)) {
        return evaluate_predicate(expr, bounds);
    }
    const bool all = expr->kind == LS_EXPR_AND;
    const ls_verdict decisive = all ? LS_NO_ROW : LS_EVERY_ROW;
    ls_verdict verdict = all ? LS_EVERY_ROW : LS_NO_ROW;
    for (size_t i = 0; i < expr->count && verdict != decisive; i++) {
        const ls_verdict next = evaluate(expr->operands[i], bounds);
        verdict = all ? LS_MIN(verdict, next) : LS_MAX(verdict, next);
    }
    return verdict;
}

ls_verdict ls_conjunct_evaluate_bounds(const ls_conjunct *conjunct, const ls_bounds *bounds) {
    return evaluate(conjunct->expr, bounds);
}

ls_verdict ls_filter_evaluate_bounds(const ls_filter *filter, const ls_bounds *bounds) {
    ls_verdict verdict = LS_EVERY_ROW;
    for (size_t i = 0; i < filter->conjunct_count && verdict != LS_NO_ROW; i++) {
        const ls_verdict next = ls_conjunct_evaluate_bounds(&filter->conjuncts[i], bounds);
        verdict = LS_MIN(verdict, next);
    }
    return verdict;
}
