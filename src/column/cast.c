#include "column/cast.h"

#include "base/calendar.h"
#include "column/builder.h"
#include "column/decoded.h"
#include "column/value_text.h"

bool ls_cast_exists(ls_type from, ls_type to) {
    if (ls_type_equal(from, to)) {
        return true;
    }
    if (ls_type_is_integer(from)) {
        /* Writers store integers in wider ones too, such as a uint32 in an int64. */
        return ls_type_is_integer(to) || to.kind == LS_DECIMAL ||
               (to.kind == LS_DOUBLE && ls_type_width(from) <= 4);
    }
    switch (from.kind) {
    case LS_FLOAT16: return to.kind == LS_FLOAT || to.kind == LS_DOUBLE;
    case LS_FLOAT: return to.kind == LS_DOUBLE;
    case LS_DECIMAL: return to.kind == LS_DECIMAL && to.scale >= from.scale;
    case LS_DATE: return to.kind == LS_TIMESTAMP;
    case LS_TIME: return to.kind == LS_TIME;
    case LS_TIMESTAMP:
    case LS_TIMESTAMP_TZ: return ls_type_is_timestamp(to);
    case LS_STRING:
    case LS_BINARY: return ls_type_is_variable(to);
    case LS_FIXED: return to.kind == LS_BINARY;
    default: return false;
    }
}

bool ls_cast_keeps_values(ls_type from, ls_type to) {
    return ls_type_domain(from) == ls_type_domain(to) && from.scale == to.scale;
}

/* A cast inside the integer domain. */
typedef struct scaling {
    ls_int128 multiplier;
    ls_int128 divisor;
    ls_int128 least; /* the range of the type cast to */
    ls_int128 greatest;
} scaling;

static scaling scaling_between(ls_type from, ls_type to) {
    scaling by = {.multiplier = ls_power_of_ten(LS_MAX(to.scale - from.scale, 0)),
                  .divisor = ls_power_of_ten(LS_MAX(from.scale - to.scale, 0))};
    if (from.kind == LS_DATE && to.kind != LS_DATE) {
        by.multiplier *= LS_SECONDS_PER_DAY;
    }
    ls_type_range(to, &by.least, &by.greatest);
    return by;
}

static bool scale(const scaling *by, ls_int128 *value) {
    if (by->divisor > 1) {
        *value = ls_floor_divide(*value, by->divisor);
    }
    return !__builtin_mul_overflow(*value, by->multiplier, value) && *value >= by->least &&
           *value <= by->greatest;
}

bool ls_value_cast(ls_type from, ls_type to, ls_value *value) {
    if (ls_type_domain(from) != LS_DOMAIN_INTEGER || ls_type_equal(from, to)) {
        return true;
    }
    if (to.kind == LS_DOUBLE) {
        value->real = (double)value->integer;
        return true;
    }
    const scaling by = scaling_between(from, to);
    return scale(&by, &value->integer);
}

static ls_status fail_to_fit(const ls_array *array, size_t row, ls_type to, ls_error *error) {
    ls_text text = {0};
    ls_value_format(array->type, ls_array_value(array, row), &text);
    ls_error_set(error, LAKESCAN_CORRUPT, "the value %s does not fit the type %s",
                 ls_text_string(&text), ls_type_to_name(to).text);
    ls_text_free(&text);
    return LAKESCAN_CORRUPT;
}

#define WIDEN(from_type, to_type)                                                                  \
    for (size_t i = 0; i < array->length; i++) {                                                   \
        ((to_type *)slots)[i] = LS_BUFFER_AS(array->values, const from_type)[i];                   \
    }

#define DEFINE_NARROW(name, from_type, to_type)                                                    \
    static bool name(const from_type values[], size_t count, to_type out[restrict]) {              \
        from_type lost = 0;                                                                        \
        for (size_t i = 0; i < count; i++) {                                                       \
            out[i] = (to_type)values[i];                                                           \
            lost |= out[i] ^ values[i];                                                            \
        }                                                                                          \
        return lost == 0;                                                                          \
    }

DEFINE_NARROW(narrow_128_to_64, ls_int128, int64_t)
DEFINE_NARROW(narrow_128_to_32, ls_int128, int32_t)
DEFINE_NARROW(narrow_64_to_32, int64_t, int32_t)

/* False if the cast is of another kind, or a value does not fit. */
static bool narrow_decimals(const ls_array *array, ls_type to, void *slots) {
    const void *values = array->values->data;
    if (array->type.kind == LS_DECIMAL && to.kind == LS_DECIMAL64) {
        return narrow_128_to_64(values, array->length, slots);
    }
    if (array->type.kind == LS_DECIMAL && to.kind == LS_DECIMAL32) {
        return narrow_128_to_32(values, array->length, slots);
    }
    return array->type.kind == LS_DECIMAL64 && to.kind == LS_DECIMAL32 &&
           narrow_64_to_32(values, array->length, slots);
}

/* Null slots hold zero, which every cast keeps. */
static ls_status cast_slots(const ls_array *array, ls_type to, void *slots, ls_error *error) {
    const ls_type from = array->type;
    const size_t width = ls_type_width(to);
    if (from.kind == LS_INT32 && to.kind == LS_INT64) {
        WIDEN(int32_t, int64_t)
    } else if (from.kind == LS_FLOAT && to.kind == LS_DOUBLE) {
        WIDEN(float, double)
    } else if (from.kind == LS_DECIMAL32 && to.kind == LS_DECIMAL) {
        WIDEN(int32_t, ls_int128)
    } else if (from.kind == LS_DECIMAL64 && to.kind == LS_DECIMAL) {
        WIDEN(int64_t, ls_int128)
    } else if (narrow_decimals(array, to, slots)) {
        assert(from.scale == to.scale);
    } else if (ls_type_domain(to) == LS_DOMAIN_INTEGER) {
        const scaling by = scaling_between(from, to);
        const size_t from_width = ls_type_width(from);
        for (size_t i = 0; i < array->length; i++) {
            ls_value value = ls_value_load(from, array->values->data + i * from_width);
            if (!scale(&by, &value.integer)) {
                return fail_to_fit(array, i, to, error);
            }
            /* The padding takes what is past the last slot. */
            memcpy((char *)slots + i * width, &value.integer, sizeof value.integer);
        }
    } else {
        for (size_t i = 0; i < array->length; i++) {
            ls_value value = ls_array_value(array, i);
            ls_value_cast(from, to, &value);
            ls_value_store(to, value, (char *)slots + i * width);
        }
    }
    memset((char *)slots + array->length * width, 0, width);
    return LAKESCAN_OK;
}

static ls_status fixed_to_binary(const ls_runtime *runtime, const ls_array *array, ls_array **out,
                                 ls_error *error) {
    ls_builder builder = {.runtime = runtime, .type = {.kind = LS_BINARY}};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < array->length; i++) {
        const ls_value value = ls_array_value(array, i);
        status = ls_builder_append(&builder, ls_array_is_null(array, i) ? NULL : &value, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_builder_finish(&builder, out, error);
    }
    ls_builder_free(&builder);
    return status;
}

static bool same_bytes(ls_type from, ls_type to) {
    return ls_type_is_variable(from) || ls_type_equal(from, to) ||
           (from.scale == to.scale &&
            (ls_type_is_timestamp(from) ||
             (from.kind == LS_DECIMAL && to.kind == LS_DECIMAL && to.size >= from.size)));
}

ls_status ls_array_cast(const ls_runtime *runtime, const ls_array *array, ls_type to,
                        ls_array **out, ls_error *error) {
    if (array->type.kind == LS_FIXED && to.kind == LS_BINARY) {
        return fixed_to_binary(runtime, array, out, error);
    }
    if (array->type.kind == LS_BINARY && to.kind == LS_STRING) {
        LS_TRY(ls_array_check_utf8(runtime, array, error));
    }
    ls_array *made = NULL;
    LS_TRY(ls_array_share(array, 0, &made, error));
    made->type = to;
    ls_status status = LAKESCAN_OK;
    if (!same_bytes(array->type, to)) {
        ls_buffer_drop(&made->values);
        status = ls_buffer_create(runtime->account, (array->length + 1) * ls_type_width(to),
                                  &made->values, error);
        if (status == LAKESCAN_OK) {
            status = cast_slots(array, to, made->values->data, error);
        }
    }
    return ls_array_deliver(status, made, out);
}
