#include "file/parquet/convert.h"

#include "base/calendar.h"
#include "file/spark.h"
#include "simd/kernels.h"

bool ls_parquet_converts_as_is(const ls_parquet_leaf *leaf) {
    const bool big_endian =
        ls_type_is_decimal(leaf->type) && leaf->physical >= LS_PHYSICAL_BYTE_ARRAY;
    return !big_endian && !leaf->rebase && leaf->width == ls_parquet_converted_width(leaf);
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

/* Reads 8 bytes, then shifts out those that belong to later values. */
static inline int64_t big_endian_at(const uint8_t *values, size_t width, size_t index) {
    uint64_t bytes;
    memcpy(&bytes, values + index * width, sizeof bytes);
    return (int64_t)__builtin_bswap64(bytes) >> (64 - 8 * width);
}

static void convert_narrow_decimals(const ls_parquet_leaf *leaf, const uint8_t *values,
                                    size_t count, void *restrict out) {
    const size_t width = leaf->width;
    if (leaf->physical == LS_PHYSICAL_INT32) {
        for (size_t i = 0; i < count; i++) {
            ((int64_t *)out)[i] = int32_at(values, i);
        }
    } else if (leaf->type.kind == LS_DECIMAL64) {
        for (size_t i = 0; i < count; i++) {
            ((int64_t *)out)[i] = big_endian_at(values, width, i);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            ((int32_t *)out)[i] = (int32_t)big_endian_at(values, width, i);
        }
    }
}

/* The format leaves values out of range to the reader. Writers mix up sign and zero extension, so
 * the low bits are what they meant. */
static void narrow_integers(size_t width, const uint8_t *values, size_t count, void *out) {
    for (size_t i = 0; width == sizeof(uint8_t) && i < count; i++) {
        ((uint8_t *)out)[i] = (uint8_t)int32_at(values, i);
    }
    for (size_t i = 0; width == sizeof(uint16_t) && i < count; i++) {
        ((uint16_t *)out)[i] = (uint16_t)int32_at(values, i);
    }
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
    if (ls_type_is_narrow_decimal(leaf->type) && !ls_parquet_converts_as_is(leaf)) {
        convert_narrow_decimals(leaf, values, count, out);
    } else if (leaf->width == width) {
        memcpy(out, values, count * width);
    } else if (leaf->physical == LS_PHYSICAL_INT96) {
        convert_int96(values, count, out);
    } else if (ls_parquet_narrows(leaf)) {
        narrow_integers(width, values, count, out);
    } else {
        convert_milliseconds(values, count, out);
    }
    return leaf->rebase
               ? ls_spark_rebase(leaf->type, leaf->zone, leaf->zone_unknown, out, count, error)
               : LAKESCAN_OK;
}
