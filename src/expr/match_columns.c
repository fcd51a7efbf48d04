/* One column against another. A chunk at a time, both are brought to the narrowest C type that
 * holds them in one unit, unless they have it already. The loops give a byte for each row, which
 * compilers vectorize well, and a kernel packs those into bits. */
#include "expr/match.h"

#include "column/select.h"
#include "column/value_text.h"
#include "simd/kernels.h"

enum { CHUNK = 512, ROOM = CHUNK + LS_PADDING / sizeof(ls_int128) };

typedef enum lane { LANE_INT32, LANE_INT64, LANE_INT128, LANE_DOUBLE } lane;

typedef struct side {
    const ls_array *array;
    ls_int128 factor;         /* multiplies its integers */
    ls_int128 gathered[ROOM]; /* a chunk of a dictionary array, in its own type */
    ls_int128 widened[CHUNK]; /* a chunk in the lanes' type */
} side;

static lane lane_of_integers(ls_type type, ls_int128 factor) {
    if (type.kind == LS_DECIMAL || factor > INT64_MAX) {
        return LANE_INT128;
    }
    ls_int128 least;
    ls_int128 greatest;
    ls_type_range(type, &least, &greatest);
    const ls_int128 reach = (greatest + 1) * factor;
    return reach <= (ls_int128)1 << 31   ? LANE_INT32
           : reach <= (ls_int128)1 << 63 ? LANE_INT64
                                         : LANE_INT128;
}

static bool fits_as_it_is(const side *from, lane kind) {
    static const size_t WIDTHS[] = {[LANE_INT32] = 4, [LANE_INT64] = 8, [LANE_INT128] = 16};
    return kind == LANE_DOUBLE
               ? from->array->type.kind == LS_DOUBLE
               : from->factor == 1 && ls_type_width(from->array->type) == WIDTHS[kind];
}

/* Runs `statement` for each `i` below `count`, with `value` in the C type of an integer column. */
#define EACH_AS(type, statement)                                                                   \
    for (size_t i = 0; i < count; i++) {                                                           \
        const type value = ((const type *)values)[i];                                              \
        statement;                                                                                 \
    }                                                                                              \
    break
#define EACH_INTEGER(kind, statement)                                                              \
    switch (kind) {                                                                                \
    case LS_INT8: EACH_AS(int8_t, statement);                                                      \
    case LS_INT16: EACH_AS(int16_t, statement);                                                    \
    case LS_INT32:                                                                                 \
    case LS_DECIMAL32:                                                                             \
    case LS_DATE: EACH_AS(int32_t, statement);                                                     \
    case LS_UINT8: EACH_AS(uint8_t, statement);                                                    \
    case LS_UINT16: EACH_AS(uint16_t, statement);                                                  \
    case LS_UINT32: EACH_AS(uint32_t, statement);                                                  \
    case LS_UINT64: EACH_AS(uint64_t, statement);                                                  \
    case LS_DECIMAL: EACH_AS(ls_int128, statement);                                                \
    default: EACH_AS(int64_t, statement);                                                          \
    }

static void widen_to_double(ls_type type, const void *values, size_t count, double *restrict out) {
    if (type.kind == LS_FLOAT) {
        for (size_t i = 0; i < count; i++) {
            out[i] = ((const float *)values)[i];
        }
    } else if (type.kind == LS_FLOAT16) {
        for (size_t i = 0; i < count; i++) {
            out[i] = ls_value_load(type, (const uint16_t *)values + i).real;
        }
    } else if (ls_type_is_decimal(type)) {
        /* Dividing two exact doubles rounds as ls_decimal_to_double does. */
        const double unit = (double)ls_power_of_ten(type.scale);
        const ls_int128 exact = type.scale <= 22 ? (ls_int128)1 << 53 : 0;
        EACH_INTEGER(type.kind, out[i] = (ls_int128)value >= -exact && (ls_int128)value <= exact
                                             ? (double)(int64_t)value / unit
                                             : ls_decimal_to_double(value, type.scale))
    } else {
        EACH_INTEGER(type.kind, out[i] = (double)value)
    }
}

/* False if a product passes 128 bits. */
static bool widen(side *from, lane kind, const void *restrict values, size_t count) {
    const ls_type type = from->array->type;
    const ls_int128 factor = from->factor;
    void *restrict out = from->widened;
    bool overflow = false;
    if (kind == LANE_DOUBLE) {
        widen_to_double(type, values, count, out);
    } else if (kind == LANE_INT32) {
        EACH_INTEGER(type.kind, ((int32_t *)out)[i] = (int32_t)value * (int32_t)factor)
    } else if (kind == LANE_INT64) {
        EACH_INTEGER(type.kind, ((int64_t *)out)[i] = (int64_t)value * (int64_t)factor)
    } else {
        EACH_INTEGER(type.kind, overflow |= __builtin_mul_overflow((ls_int128)value, factor,
                                                                   (ls_int128 *)out + i))
    }
    return !overflow;
}

/* NULL if the values do not fit the lanes. */
static const void *load(const ls_runtime *runtime, side *from, lane kind, size_t first,
                        size_t count) {
    const ls_array *array = from->array;
    const size_t width = ls_type_width(array->type);
    const void *values = from->gathered;
    if (array->dictionary) {
        ls_values_gather(runtime, array->dictionary->values->data, array->dictionary->length + 1,
                         width, ls_array_codes(array) + first, count, from->gathered);
    } else {
        values = array->values->data + first * width;
    }
    if (fits_as_it_is(from, kind)) {
        return values;
    }
    return widen(from, kind, values, count) ? from->widened : NULL;
}

/* Sets each of `answers` to `test`, an expression of `a` and `b`. */
#define EACH_PAIR(type, test)                                                                      \
    for (size_t i = 0; i < count; i++) {                                                           \
        const type a = ((const type *)left)[i];                                                    \
        const type b = ((const type *)right)[i];                                                   \
        answers[i] = (test);                                                                       \
    }                                                                                              \
    break

static void find_less(lane kind, const void *left, const void *right, size_t count,
                      uint8_t *restrict answers) {
    switch (kind) {
    case LANE_INT32: EACH_PAIR(int32_t, a < b);
    case LANE_INT64: EACH_PAIR(int64_t, a < b);
    case LANE_INT128: EACH_PAIR(ls_int128, a < b);
    case LANE_DOUBLE: EACH_PAIR(double, !(a >= b) & !isnan(a));
    }
}

static void find_equal(lane kind, const void *left, const void *right, size_t count,
                       uint8_t *restrict answers) {
    switch (kind) {
    case LANE_INT32: EACH_PAIR(int32_t, a == b);
    case LANE_INT64: EACH_PAIR(int64_t, a == b);
    case LANE_INT128: EACH_PAIR(ls_int128, a == b);
    case LANE_DOUBLE: EACH_PAIR(double, (a == b) | (!!isnan(a) & !!isnan(b)));
    }
}

static void match_rows(const ls_expr *expr, ls_order order, const ls_array *left,
                       const ls_array *right, size_t first, size_t count, uint64_t *out) {
    LS_FILL_BITS(out, count,
                 ls_order_of(ls_expr_compare(expr, ls_array_value(left, first + row),
                                             ls_array_value(right, first + row))) == order)
}

static void match_numbers(const ls_runtime *runtime, const ls_expr *expr, ls_order order,
                          const ls_array *left, const ls_array *right, size_t rows, uint64_t *out) {
    const ls_pairing *pairing = &expr->pairing;
    const ls_int128 shared = LS_MIN(pairing->left_factor, pairing->right_factor);
    side sides[2];
    sides[0].array = left;
    sides[0].factor = pairing->left_factor / shared;
    sides[1].array = right;
    sides[1].factor = pairing->right_factor / shared;
    const lane kind = pairing->domain == LS_DOMAIN_REAL
                          ? LANE_DOUBLE
                          : LS_MAX(lane_of_integers(left->type, sides[0].factor),
                                   lane_of_integers(right->type, sides[1].factor));
    uint8_t answers[CHUNK + LS_PADDING] = {0};
    for (size_t first = 0; first < rows; first += CHUNK) {
        const size_t count = LS_MIN(rows - first, CHUNK);
        const void *a = load(runtime, &sides[order == LS_GREATER], kind, first, count);
        const void *b = load(runtime, &sides[order != LS_GREATER], kind, first, count);
        if (a && b) {
            (order == LS_EQUAL ? find_equal : find_less)(kind, a, b, count, answers);
            runtime->kernels->bytes_at_least(answers, count, 1, out + first / 64);
        } else {
            match_rows(expr, order, left, right, first, count, out + first / 64);
        }
    }
}

static void match_booleans(ls_order order, const ls_array *left, const ls_array *right, size_t rows,
                           uint64_t *out) {
    const uint64_t *a = LS_BUFFER_AS(left->values, const uint64_t);
    const uint64_t *b = LS_BUFFER_AS(right->values, const uint64_t);
    for (size_t i = 0; i < ls_bits_words(rows); i++) {
        out[i] = order == LS_EQUAL ? ~(a[i] ^ b[i]) : (a[i] ^ b[i]) & (order == LS_LESS ? b : a)[i];
    }
    ls_bits_trim(out, rows);
}

/* Two dictionaries may have fewer pairs of entries than there are rows. Then each pair is compared
 * once. Their entry for nulls counts too. */
static bool match_pairs_of_codes(const ls_runtime *runtime, const ls_expr *expr, ls_order order,
                                 const ls_array *left, const ls_array *right, size_t rows,
                                 uint64_t *out) {
    enum { MOST_PAIRS = 4096, ROWS_PER_PAIR = 8 };
    if (!left->dictionary || !right->dictionary) {
        return false;
    }
    const size_t width = right->dictionary->length + 1;
    const size_t pairs = (left->dictionary->length + 1) * width;
    if (pairs > LS_MIN(MOST_PAIRS, rows / ROWS_PER_PAIR)) {
        return false;
    }
    uint64_t table[MOST_PAIRS / 64 + LS_PADDING / sizeof(uint64_t)] = {0};
    LS_FILL_BITS(table, pairs,
                 ls_order_of(ls_expr_compare(expr, ls_array_value(left->dictionary, row / width),
                                             ls_array_value(right->dictionary, row % width))) ==
                     order)
    uint32_t codes[CHUNK + LS_PADDING / sizeof(uint32_t)] = {0};
    for (size_t first = 0; first < rows; first += CHUNK) {
        const size_t count = LS_MIN(rows - first, CHUNK);
        const uint32_t *a = ls_array_codes(left) + first;
        const uint32_t *b = ls_array_codes(right) + first;
        for (size_t i = 0; i < count; i++) {
            codes[i] = a[i] * (uint32_t)width + b[i];
        }
        runtime->kernels->look_up_bits(table, pairs, codes, count, out + first / 64);
    }
    return true;
}

static void match_order(const ls_runtime *runtime, const ls_expr *expr, ls_order order,
                        const ls_array *left, const ls_array *right, size_t rows, uint64_t *out) {
    const bool boolean = left->type.kind == LS_BOOLEAN;
    if (match_pairs_of_codes(runtime, expr, order, left, right, rows, out)) {
        return;
    }
    if (expr->pairing.padded || (boolean && (left->dictionary || right->dictionary))) {
        match_rows(expr, order, left, right, 0, rows, out);
    } else if (boolean) {
        match_booleans(order, left, right, rows, out);
    } else if (expr->pairing.domain == LS_DOMAIN_BYTES) {
        ls_match_string_columns(order, left, right, rows, out);
    } else {
        match_numbers(runtime, expr, order, left, right, rows, out);
    }
}

void ls_match_columns(const ls_runtime *runtime, const ls_expr *expr, const ls_array *left,
                      const ls_array *right, size_t rows, uint64_t *out) {
    /* Two orders are the opposite of the third. */
    const unsigned orders = expr->pairing.orders;
    const bool opposite = (orders & (orders - 1)) != 0;
    const ls_order order = opposite ? orders ^ LS_ANY_ORDER : orders;
    match_order(runtime, expr, order, left, right, rows, out);
    if (opposite) {
        ls_bits_not(out, rows);
    }
}
