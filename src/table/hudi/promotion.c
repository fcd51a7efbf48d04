/* Most promotions go through the text that Java gives the value. */
#include "table/hudi/promotion.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/format.h"
#include "column/builder.h"
#include "column/value_text.h"

enum { UUID_BYTES = 16 };

static bool is_real(ls_type type) {
    return type.kind == LS_FLOAT || type.kind == LS_DOUBLE;
}

bool ls_hudi_promotes(ls_type from, ls_type to) {
    switch (to.kind) {
    case LS_STRING:
        /* Beyond Hudi's promotions, this formats keys and delete markers of any type. */
        return ls_type_domain(from) == LS_DOMAIN_INTEGER || is_real(from) ||
               (from.kind == LS_FIXED && from.size == UUID_BYTES);
    case LS_DATE: return from.kind == LS_STRING;
    case LS_DECIMAL:
        return from.kind == LS_STRING || is_real(from) ||
               (from.kind == LS_DECIMAL && from.scale > to.scale);
    case LS_FLOAT: return ls_type_is_integer(from);
    case LS_DOUBLE: return from.kind == LS_FLOAT || from.kind == LS_INT64;
    default: return false;
    }
}

/* The shortest digits that tell the value from its neighbours; but up to Java 18, a whole number
 * loses only those that are below a quarter of the distance to them. */
static void find_digits(ls_type type, double value, ls_text *out) {
    if (value != trunc(value) || value == 0 || fabs(value) >= 0x1p63) {
        ls_value_format(type, (ls_value){.real = value}, out);
        return;
    }
    const int spare_bits = ilogb(value) - (type.kind == LS_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    uint64_t unit = 1;
    while (spare_bits > 0 && unit * 10 <= 1ULL << spare_bits) {
        unit *= 10;
    }
    ls_text_format(out, "%s%" PRIu64, value < 0 ? "-" : "",
                   ((uint64_t)fabs(value) + unit / 2) / unit * unit);
}

/* Double.toString: a digit at least after the point, and an exponent outside [0.001, 10000000). */
static void format_real(ls_type type, double value, ls_text *out) {
    const size_t start = out->length + (signbit(value) && !isnan(value));
    find_digits(type, value, out);
    if (!isfinite(value) || out->failed) {
        return;
    }
    char digits[32] = "0";
    size_t count = 0;
    const char *at = out->data + start;
    long exponent = (long)strcspn(at, ".e") - 1;
    for (; *at && *at != 'e'; at++) {
        exponent -= *at == '0' && count == 0 && value != 0;
        if (*at != '.' && (*at != '0' || count > 0) && count < sizeof digits - 1) {
            digits[count++] = *at;
        }
    }
    exponent += *at ? strtol(at + 1, NULL, 10) : 0;
    while (count > 1 && digits[count - 1] == '0') {
        count--;
    }
    const bool scientific = exponent < -3 || exponent >= 7;
    const long point = scientific ? 1 : exponent + 1;
    out->length = start;
    for (long place = LS_MIN(point - 1, 0); place <= point || place < (long)count; place++) {
        ls_text_add(out, place == point ? "." : "");
        ls_text_append(out, place >= 0 && place < (long)count ? &digits[place] : "0", 1);
    }
    if (scientific) {
        ls_text_format(out, "E%ld", exponent);
    }
}

static void format_value(ls_type type, ls_value value, ls_text *out) {
    if (is_real(type)) {
        format_real(type, value.real, out);
    } else if (type.kind == LS_FIXED) {
        ls_text_add_uuid(out, value.bytes.data);
    } else if (type.kind == LS_TIME || ls_type_is_timestamp(type)) {
        ls_text_format(out, "%" PRId64, (int64_t)value.integer);
    } else {
        ls_value_format(type, value, out);
    }
}

/* Rounds half away from zero. */
static bool parse_decimal(ls_type type, ls_slice text, ls_value *value) {
    ls_int128 least = 0;
    ls_int128 greatest = 0;
    ls_int128 tenfold = 0;
    const bool negative = ls_slice_starts_with(text, "-");
    const ls_slice size = {text.data + negative, text.length - negative};
    if (ls_decimal_parse(size, type.scale, &value->integer) > LS_PARSED_ROUNDED ||
        ls_slice_starts_with(size, "-")) {
        return false;
    }
    if (ls_decimal_parse(size, type.scale + 1, &tenfold) <= LS_PARSED_ROUNDED) {
        value->integer += tenfold % 10 >= 5;
    }
    value->integer *= negative ? -1 : 1;
    ls_type_range(type, &least, &greatest);
    return value->integer >= least && value->integer <= greatest;
}

static ls_status promote_value(ls_type from, ls_type to, ls_value *value, ls_text *text,
                               ls_error *error) {
    if (is_real(to) && ls_type_is_integer(from)) {
        const int64_t whole = (int64_t)value->integer;
        value->real = to.kind == LS_FLOAT ? (double)(float)whole : (double)whole;
        return LAKESCAN_OK;
    }
    ls_text_clear(text);
    format_value(from, *value, text);
    LS_TRY(ls_text_check(text, error));
    const ls_slice formatted = ls_text_slice(text);
    if (to.kind == LS_DECIMAL ? parse_decimal(to, formatted, value)
                              : ls_value_parse(to, formatted, NULL, value) == LS_PARSED_EXACT) {
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(error, "the value '%.*s' does not fit the type %s", LS_SLICE_SHOWN(formatted),
                      ls_type_to_name(to).text);
}

ls_status ls_hudi_promote(const ls_runtime *runtime, const ls_array *array, ls_type to,
                          ls_array **out, ls_error *error) {
    ls_builder builder = {.runtime = runtime, .type = to};
    ls_text text = {0};
    ls_status status = LAKESCAN_OK;
    for (size_t row = 0; status == LAKESCAN_OK && row < array->length; row++) {
        const bool null = ls_array_is_null(array, row);
        ls_value value = ls_array_value(array, row);
        status = null ? LAKESCAN_OK : promote_value(array->type, to, &value, &text, error);
        if (status == LAKESCAN_OK) {
            status = ls_builder_append(&builder, null ? NULL : &value, error);
        }
    }
    if (status == LAKESCAN_OK) {
        status = ls_builder_finish(&builder, out, error);
    }
    ls_text_free(&text);
    ls_builder_free(&builder);
    return status;
}
