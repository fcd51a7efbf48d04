/* From a leaf's physical values to those of its Arrow type. A boolean stays a byte. */
#ifndef LS_FILE_PARQUET_CONVERT_H
#define LS_FILE_PARQUET_CONVERT_H

#include "column/value.h"
#include "file/parquet/schema.h"

/* Bytes in a converted value; 0 for strings and binaries. */
static inline size_t ls_parquet_converted_width(const ls_parquet_leaf *leaf) {
    return leaf->type.kind == LS_BOOLEAN ? 1 : ls_type_width(leaf->type);
}

/* Whether it is an integer of 8 or 16 bits, which is the low bits of an INT32. */
static inline bool ls_parquet_narrows(const ls_parquet_leaf *leaf) {
    return leaf->physical == LS_PHYSICAL_INT32 && ls_type_width(leaf->type) < sizeof(int32_t);
}

/* Whether the physical bytes are the converted ones. */
bool ls_parquet_converts_as_is(const ls_parquet_leaf *leaf);

/* Converts fixed-width values. Both sides are followed by LS_PADDING bytes; `out` is aligned. */
ls_status ls_parquet_convert(const ls_runtime *runtime, const ls_parquet_leaf *leaf,
                             const uint8_t *values, size_t count, void *out, ls_error *error);

#define LS_DECIMAL_TOO_WIDE(error) LS_CORRUPT(error, "a decimal does not fit in 128 bits")

#endif
