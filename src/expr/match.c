/* Fast paths for fixed-width values. A range is one call of a closed-range kernel, a short list a
 * few, and a long list is looked up in its set. */
#include "expr/match.h"

#include "simd/kernels.h"

/* Up to here, a pass for each value beats hashing. */
enum { MOST_PASSES = 12 };

static void match_integers(const ls_kernels *kernels, const ls_range *range, const ls_array *array,
                           size_t rows, uint64_t *out) {
    ls_int128 low = LS_INT128_MIN;
    ls_int128 high = LS_INT128_MAX;
    if (array->type.kind != LS_DECIMAL) {
        ls_type_range(array->type, &low, &high);
    }
    const ls_int128 least = low;
    const ls_int128 greatest = high;
    const bool overflow =
        (range->low.present &&
         __builtin_add_overflow(range->low.value.integer, (int)range->low.strict, &low)) ||
        (range->high.present &&
         __builtin_sub_overflow(range->high.value.integer, (int)range->high.strict, &high));
    /* A narrow decimal's literals are of the wide type. */
    low = LS_MAX(low, least);
    high = LS_MIN(high, greatest);
    if (overflow || low > high) {
        ls_bits_fill(out, rows, false);
        return;
    }
    kernels->in_range[ls_width_index(ls_type_width(array->type))](
        array->values->data, rows, (ls_uint128)low, (ls_uint128)high - (ls_uint128)low, out);
}

/* The least float that is not below `value`. */
static float round_up(double value) {
    const float nearest = (float)value;
    return nearest < value ? nextafterf(nearest, INFINITY) : nearest;
}

/* A range that holds no NaN, so that IEEE comparisons give the filter's order. */
static void match_numbers(const ls_kernels *kernels, const ls_range *range, const ls_array *array,
                          size_t rows, uint64_t *out) {
    double low = range->low.present ? range->low.value.real : -INFINITY;
    double high = range->high.value.real;
    if (isnan(high)) {
        high = INFINITY;
    } else if (range->high.strict) {
        high = high == -INFINITY ? NAN : nextafter(high, -INFINITY);
    }
    if (range->low.present && range->low.strict) {
        low = low == INFINITY ? NAN : nextafter(low, INFINITY);
    }
    if (!(low <= high)) {
        ls_bits_fill(out, rows, false);
    } else if (array->type.kind == LS_FLOAT) {
        kernels->float_in_range(LS_BUFFER_AS(array->values, const float), rows, round_up(low),
                                -round_up(-high), out);
    } else {
        kernels->double_in_range(LS_BUFFER_AS(array->values, const double), rows, low, high, out);
    }
}

static void match_range(const ls_kernels *kernels, const ls_range *range, const ls_array *array,
                        size_t rows, uint64_t *out) {
    const ls_value nan = {.real = NAN};
    if (ls_type_domain(array->type) == LS_DOMAIN_INTEGER) {
        match_integers(kernels, range, array, rows, out);
    } else if (!ls_limit_admits_below(&range->high, LS_DOMAIN_REAL, nan)) {
        match_numbers(kernels, range, array, rows, out);
    } else if (!range->low.present || !ls_limit_admits_above(&range->low, LS_DOMAIN_REAL, nan)) {
        ls_bits_fill(out, rows, !range->low.present);
    } else {
        /* NaN is highest, so a range that holds it is everything but the numbers below. */
        const ls_range below = {.high = {range->low.value, true, !range->low.strict}};
        match_numbers(kernels, &below, array, rows, out);
        ls_bits_not(out, rows);
    }
}

static void match_between(const ls_kernels *kernels, ls_value low, ls_value high,
                          const ls_array *array, size_t rows, uint64_t *out) {
    const ls_range range = {{low, true, false}, {high, true, false}};
    match_range(kernels, &range, array, rows, out);
}

static bool is_consecutive(const ls_set *set) {
    const ls_value *last = &set->values[set->count - 1];
    return set->count == 1 ||
           (set->domain == LS_DOMAIN_INTEGER &&
            (ls_uint128)last->integer - (ls_uint128)set->values[0].integer == set->count - 1);
}

static ls_status match_set(const ls_runtime *runtime, const ls_set *set, const ls_array *array,
                           size_t rows, uint64_t *out, ls_error *error) {
    const ls_kernels *kernels = runtime->kernels;
    const ls_value *values = set->values;
    if (is_consecutive(set)) {
        match_between(kernels, values[0], values[set->count - 1], array, rows, out);
        return LAKESCAN_OK;
    }
    if (set->count > MOST_PASSES) {
        ls_set_match(set, array, rows, out);
        return LAKESCAN_OK;
    }
    ls_buffer *scratch;
    LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(rows), &scratch, error));
    match_between(kernels, values[0], values[0], array, rows, out);
    for (size_t i = 1; i < set->count; i++) {
        match_between(kernels, values[i], values[i], array, rows, LS_BUFFER_AS(scratch, uint64_t));
        ls_bits_or(out, LS_BUFFER_AS(scratch, uint64_t), rows);
    }
    ls_buffer_release(scratch);
    return LAKESCAN_OK;
}

static void match_booleans(const ls_expr *expr, const ls_array *array, size_t rows, uint64_t *out) {
    const uint64_t if_false = ls_expr_test(expr, (ls_value){.integer = 0}) ? ~0ULL : 0;
    const uint64_t if_true = ls_expr_test(expr, (ls_value){.integer = 1}) ? ~0ULL : 0;
    const uint64_t *values = LS_BUFFER_AS(array->values, const uint64_t);
    for (size_t i = 0; i < ls_bits_words(rows); i++) {
        out[i] = (values[i] & if_true) | (~values[i] & if_false);
    }
    ls_bits_trim(out, rows);
}

ls_status ls_match(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                   size_t rows, uint64_t *out, ls_error *error) {
    const ls_kind kind = array->type.kind;
    if (kind == LS_BOOLEAN) {
        match_booleans(expr, array, rows, out);
    } else if (ls_type_is_variable(array->type)) {
        ls_match_strings(runtime, expr, array, rows, out);
    } else if (kind == LS_FIXED && expr->kind == LS_EXPR_IN && expr->set.count > 1) {
        ls_set_match(&expr->set, array, rows, out);
    } else if (kind == LS_FIXED || kind == LS_FLOAT16) {
        LS_FILL_BITS(out, rows, ls_expr_test(expr, ls_array_value(array, row)))
    } else if (expr->kind == LS_EXPR_RANGE) {
        match_range(runtime->kernels, &expr->range, array, rows, out);
    } else {
        return match_set(runtime, &expr->set, array, rows, out, error);
    }
    return LAKESCAN_OK;
}
