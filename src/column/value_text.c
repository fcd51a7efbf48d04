/* Values to and from text. Numbers are taken apart here; the C library rounds floats, but only
 * ever sees digits and an exponent, so the locale's decimal point plays no part. */
#include "column/value_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/calendar.h"
#include "base/format.h"

enum {
    /* No halfway point between two doubles has more significant digits. */
    MOST_REAL_DIGITS = 768,
    /* Integers up to here, and these powers of ten, are exact as doubles. */
    EXACT_BITS = 53,
    EXACT_POWERS = 22
};

/* A larger exponent is taken as this one, which no count of digits can make up for. */
static const int64_t MOST_EXPONENT = INT64_C(100000000000000000);

/* A number as 0.ddd times a power of ten. */
typedef struct numeral {
    bool negative;    /* it has a minus sign */
    const char *next; /* the next digit, at first a non-zero one; `end` if the number is zero */
    const char *end;  /* one past the last non-zero digit; a point may stand in between */
    int64_t exponent; /* the power of ten */
} numeral;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_digit(*at)) {
        at++;
    }
    return at;
}

static const char *skip_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at + (at < end && (*at == '-' || *at == '+'));
}

static bool scan_exponent(const char *at, const char *end, int64_t *exponent) {
    *exponent = 0;
    if (at == end) {
        return true;
    }
    bool negative;
    const char *digits = skip_sign(at + 1, end, &negative);
    if ((*at | 0x20) != 'e' || digits == end || skip_digits(digits, end) != end) {
        return false;
    }
    for (; digits < end; digits++) {
        *exponent = LS_MIN(*exponent * 10 + (*digits - '0'), MOST_EXPONENT);
    }
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

static bool scan_numeral(ls_slice text, numeral *number) {
    if (text.length == 0) {
        return false;
    }
    const char *end = text.data + text.length;
    const char *first = skip_sign(text.data, end, &number->negative);
    const char *point = skip_digits(first, end);
    const bool has_point = point < end && *point == '.';
    const char *last = has_point ? skip_digits(point + 1, end) : point;
    if (last - first == has_point || !scan_exponent(last, end, &number->exponent)) {
        return false;
    }
    while (first < last && (*first == '0' || *first == '.')) {
        first++;
    }
    while (first < last && (last[-1] == '0' || last[-1] == '.')) {
        last--;
    }
    number->next = first;
    number->end = last;
    number->exponent += point - first + (first > point);
    return true;
}

static bool has_digits(const numeral *number) {
    return number->next < number->end;
}

/* Gives zeros after the last. */
static int next_digit(numeral *number) {
    if (!has_digits(number)) {
        return 0;
    }
    number->next += *number->next == '.';
    return *number->next++ - '0';
}

static int sign_of(const numeral *number) {
    return !has_digits(number) ? 0 : number->negative ? -1 : 1;
}

bool ls_number_compare(ls_slice a, ls_slice b, int *order) {
    numeral left;
    numeral right;
    if (!scan_numeral(a, &left) || !scan_numeral(b, &right)) {
        return false;
    }
    const int sign = sign_of(&left);
    if (sign != sign_of(&right)) {
        *order = sign - sign_of(&right);
        return true;
    }
    int larger = (left.exponent > right.exponent) - (left.exponent < right.exponent);
    while (larger == 0 && (has_digits(&left) || has_digits(&right))) {
        larger = next_digit(&left) - next_digit(&right);
    }
    *order = sign * larger;
    return true;
}

ls_parsed ls_decimal_parse(ls_slice text, int32_t scale, ls_int128 *value) {
    numeral number;
    if (!scan_numeral(text, &number)) {
        return LS_PARSED_INVALID;
    }
    const int sign = sign_of(&number);
    bool overflow = false;
    *value = 0;
    for (int64_t left = sign ? number.exponent + scale : 0; left > 0 && !overflow; left--) {
        overflow = __builtin_mul_overflow(*value, 10, value) ||
                   __builtin_add_overflow(*value, sign * next_digit(&number), value);
    }
    const bool rounded = has_digits(&number);
    if (overflow || __builtin_sub_overflow(*value, rounded && sign < 0, value)) {
        *value = sign < 0 ? LS_INT128_MIN : LS_INT128_MAX;
        return sign < 0 ? LS_PARSED_TOO_SMALL : LS_PARSED_TOO_LARGE;
    }
    return rounded ? LS_PARSED_ROUNDED : LS_PARSED_EXACT;
}

/* Rounds `digits`, which has no point, to a float type. */
static double round_to(ls_type type, const char *digits) {
    if (type.kind == LS_FLOAT) {
        return strtof(digits, NULL);
    }
    const ls_value wide = {.real = strtod(digits, NULL)};
    uint64_t slot;
    ls_value_store(type, wide, &slot);
    return ls_value_load(type, &slot).real;
}

static double numeral_to_real(ls_type type, numeral number) {
    char digits[MOST_REAL_DIGITS + 32] = "0";
    int count = 0;
    while (has_digits(&number) && count < MOST_REAL_DIGITS) {
        digits[1 + count++] = (char)('0' + next_digit(&number));
    }
    if (has_digits(&number)) {
        digits[1 + count++] = '1'; /* only tips a tie */
    }
    snprintf(digits + 1 + count, 30, "e%" PRId64, number.exponent - count);
    const double magnitude = round_to(type, digits);
    return number.negative ? -magnitude : magnitude;
}

static bool is_word(ls_slice text, const char *word) {
    return ls_slice_equal_ignoring_case(text, ls_slice_of(word));
}

static ls_parsed parse_real(ls_type type, ls_slice text, double *value) {
    numeral number;
    if (scan_numeral(text, &number)) {
        *value = numeral_to_real(type, number);
        return LS_PARSED_EXACT;
    }
    const bool negative = ls_slice_starts_with(text, "-");
    if (negative || ls_slice_starts_with(text, "+")) {
        text = (ls_slice){text.data + 1, text.length - 1};
    }
    if (is_word(text, "nan")) {
        *value = NAN;
    } else if (is_word(text, "inf") || is_word(text, "infinity")) {
        *value = negative ? -INFINITY : INFINITY;
    } else {
        return LS_PARSED_INVALID;
    }
    return LS_PARSED_EXACT;
}

int64_t ls_type_nanoseconds(ls_type type) {
    return type.kind == LS_DATE ? (int64_t)LS_SECONDS_PER_DAY * LS_NANOSECONDS_PER_SECOND
                                : (int64_t)ls_power_of_ten(9 - type.scale);
}

static ls_parsed parse_temporal(ls_type type, ls_slice text, const ls_zone *zone,
                                ls_int128 *value) {
    ls_moment moment = {0};
    if (type.kind == LS_TIME ? !ls_time_parse(text, &moment.nanoseconds)
                             : !ls_moment_parse(text, &moment)) {
        return LS_PARSED_INVALID;
    }
    if (type.kind == LS_TIMESTAMP_TZ && !moment.has_offset) {
        moment.offset =
            ls_zone_offset_of_local(zone, moment.days * LS_SECONDS_PER_DAY +
                                              moment.nanoseconds / LS_NANOSECONDS_PER_SECOND);
    }
    const ls_int128 nanoseconds = ls_moment_nanoseconds(moment);
    const int64_t unit = ls_type_nanoseconds(type);
    *value = ls_floor_divide(nanoseconds, unit);
    return *value * unit == nanoseconds ? LS_PARSED_EXACT : LS_PARSED_ROUNDED;
}

static ls_parsed cut_to_range(ls_type type, ls_parsed parsed, ls_int128 *value) {
    if (parsed == LS_PARSED_INVALID) {
        return parsed;
    }
    ls_int128 least;
    ls_int128 greatest;
    ls_type_range(type, &least, &greatest);
    if (*value < least) {
        *value = least;
        return LS_PARSED_TOO_SMALL;
    }
    if (*value > greatest || (*value == greatest && parsed == LS_PARSED_ROUNDED)) {
        *value = greatest;
        return LS_PARSED_TOO_LARGE;
    }
    return parsed;
}

ls_parsed ls_value_parse(ls_type type, ls_slice text, const ls_zone *zone, ls_value *value) {
    ls_int128 *integer = &value->integer;
    int64_t plain;
    if (ls_type_is_integer(type) && ls_slice_to_int64(text, &plain)) {
        *integer = plain;
        return type.kind == LS_INT64 ? LS_PARSED_EXACT
                                     : cut_to_range(type, LS_PARSED_EXACT, integer);
    }
    if (ls_type_is_integer(type) || type.kind == LS_DECIMAL) {
        return cut_to_range(type, ls_decimal_parse(text, type.scale, integer), integer);
    }
    if (type.kind == LS_BOOLEAN) {
        *integer = is_word(text, "true");
        return *integer || is_word(text, "false") ? LS_PARSED_EXACT : LS_PARSED_INVALID;
    }
    switch (ls_type_domain(type)) {
    case LS_DOMAIN_INTEGER:
        return cut_to_range(type, parse_temporal(type, text, zone, integer), integer);
    case LS_DOMAIN_REAL: return parse_real(type, text, &value->real);
    case LS_DOMAIN_BYTES:
        value->bytes = text;
        return type.kind != LS_FIXED || text.length == (size_t)type.size ? LS_PARSED_EXACT
                                                                         : LS_PARSED_INVALID;
    default: return LS_PARSED_INVALID;
    }
}

double ls_decimal_to_double(ls_int128 unscaled, int32_t scale) {
    const ls_int128 exact = (ls_int128)1 << EXACT_BITS;
    if (scale == 0 || (scale <= EXACT_POWERS && unscaled >= -exact && unscaled <= exact)) {
        return (double)unscaled / (double)ls_power_of_ten(scale);
    }
    char digits[LS_FORMAT_BYTES];
    snprintf(ls_format_decimal(digits, unscaled, 0), 16, "e%d", -scale);
    return strtod(digits, NULL);
}

static void format_decimal(ls_int128 unscaled, int32_t scale, ls_text *out) {
    if (ls_text_reserve(out, LS_FORMAT_BYTES)) {
        ls_text_commit(out, ls_format_decimal(ls_text_end(out), unscaled, scale));
    }
}

/* The same digits as an export has, but with no ".0" and the shortest exponent. */
static void format_real(ls_type type, double value, ls_text *out) {
    ls_text_add(out, signbit(value) && !isnan(value) ? "-" : "");
    if (!isfinite(value) || value == 0) {
        ls_text_add(out, isnan(value) ? "NaN" : value == 0 ? "0" : "Infinity");
        return;
    }
    char text[LS_FORMAT_BYTES];
    const char *end = ls_format_float(text, fabs(value), ls_type_width(type));
    numeral number;
    if (!scan_numeral((ls_slice){text, (size_t)(end - text)}, &number)) {
        out->failed = true;
        return;
    }
    const bool scientific = number.exponent < -3 || number.exponent > 16;
    const int64_t point = scientific ? 1 : number.exponent;
    for (int64_t place = LS_MIN(point - 1, 0); place < point || has_digits(&number); place++) {
        const char digit = (char)('0' + (place < 0 ? 0 : next_digit(&number)));
        ls_text_add(out, place == point ? "." : "");
        ls_text_append(out, &digit, 1);
    }
    if (scientific) {
        ls_text_format(out, "e%" PRId64, number.exponent - 1);
    }
}

void ls_value_format(ls_type type, ls_value value, ls_text *out) {
    if (type.kind == LS_BOOLEAN) {
        ls_text_add(out, value.integer ? "true" : "false");
    } else if (type.kind == LS_DATE) {
        ls_date_format((int64_t)value.integer, out);
    } else if (type.kind == LS_TIME) {
        ls_time_format((int64_t)(value.integer * ls_type_nanoseconds(type)), out);
    } else if (ls_type_is_timestamp(type)) {
        ls_timestamp_format(value.integer * ls_type_nanoseconds(type), type.kind == LS_TIMESTAMP_TZ,
                            out);
    } else if (ls_type_domain(type) == LS_DOMAIN_INTEGER) {
        format_decimal(value.integer, type.scale, out);
    } else if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        format_real(type, value.real, out);
    } else if (ls_type_domain(type) == LS_DOMAIN_BYTES) {
        ls_text_append(out, value.bytes.data, value.bytes.length);
    }
}
