#include "file/parquet/convert.h"

#include "base/calendar.h"
#include "file/spark.h"
#include "simd/kernels.h"

bool ls_parquet_converts_as_is(const ls_parquet_leaf *leaf) {
    return leaf->type.kind != LS_DECIMAL && !leaf->rebase &&
           leaf->width == ls_parquet_converted_width(leaf);
}

static ls_status convert_decimals(const ls_kernels *kernels, const ls_parquet_leaf *leaf,
                                  const uint8_t *values, size_t count, ls_int128 *out,
                                  ls_error *error) {
    if (leaf->physical == LS_PHYSICAL_INT32) {
        kernels->widen32(values, count, out);
    } else if (leaf->physical == LS_PHYSICAL_INT64) {
        kernels->widen64(values, count, out);
    } else if (leaf->width <= sizeof *out) {
        kernels->widen_big_endian(values, leaf->width, count, out);
    } else {
        for (size_t i = 0; i < count; i++) {
            const ls_slice bytes = {(const char *)values + i * leaf->width, leaf->width};
            if (!ls_decimal_from_bytes(bytes, &out[i])) {
                return LS_DECIMAL_TOO_WIDE(error);
            }
        }
    }
    return LAKESCAN_OK;
}

/* Straight to microseconds, since 64 bits of nanoseconds span only 584 years. The arithmetic wraps
 * as Spark's does, which undoes the overflow in values that it wrote. */
static void convert_int96(const uint8_t *values, size_t count, uint64_t *out) {
    enum { JULIAN_DAY_OF_1970 = 2440588 };
    for (size_t i = 0; i < count; i++) {
        int64_t nanoseconds;
        int32_t day;
        memcpy(&nanoseconds, values + i * 12, sizeof nanoseconds);
        memcpy(&day, values + i * 12 + sizeof nanoseconds, sizeof day);
        out[i] = (uint64_t)((int64_t)day - JULIAN_DAY_OF_1970) * LS_SECONDS_PER_DAY * 1000000 +
                 (uint64_t)(nanoseconds / 1000);
    }
}

static inline int32_t int32_at(const uint8_t *values, size_t index) {
    int32_t value;
    memcpy(&value, values + index * sizeof value, sizeof value);
    return value;
}

/* Cutting off a value that does not fit would give a plausible wrong one. */
static ls_status narrow_integers(ls_type type, const uint8_t *values, size_t count, void *out,
                                 ls_error *error) {
    const size_t bits = 8 * ls_type_width(type);
    const uint32_t bias = type.kind == LS_INT8 || type.kind == LS_INT16 ? 1U << (bits - 1) : 0;
    uint32_t seen = 0;
    for (size_t i = 0; bits == 8 && i < count; i++) {
        seen |= (uint32_t)int32_at(values, i) + bias;
        ((uint8_t *)out)[i] = (uint8_t)int32_at(values, i);
    }
    for (size_t i = 0; bits == 16 && i < count; i++) {
        seen |= (uint32_t)int32_at(values, i) + bias;
        ((uint16_t *)out)[i] = (uint16_t)int32_at(values, i);
    }
    return seen >> bits
               ? LS_CORRUPT(error, "a value does not fit in %s", ls_type_to_name(type).text)
               : LAKESCAN_OK;
}

static void convert_milliseconds(const uint8_t *values, size_t count, int64_t *out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (int64_t)int32_at(values, i) * 1000;
    }
}

ls_status ls_parquet_convert(const ls_runtime *runtime, const ls_parquet_leaf *leaf,
                             const uint8_t *values, size_t count, void *out, ls_error *error) {
    const size_t width = ls_parquet_converted_width(leaf);
    if (leaf->type.kind == LS_DECIMAL) {
        return convert_decimals(runtime->kernels, leaf, values, count, out, error);
    }
    if (leaf->width == width) {
        memcpy(out, values, count * width);
    } else if (leaf->physical == LS_PHYSICAL_INT96) {
        convert_int96(values, count, out);
    } else if (width < sizeof(int32_t)) {
        return narrow_integers(leaf->type, values, count, out, error);
    } else {
        convert_milliseconds(values, count, out);
    }
    return leaf->rebase
               ? ls_spark_rebase(leaf->type, leaf->zone, leaf->zone_unknown, out, count, error)
               : LAKESCAN_OK;
}
