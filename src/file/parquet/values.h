/* Decodes the values of one page, in any encoding, to their physical type. Nulls have no place
 * here. A boolean is a byte. At most LS_BLOCK values are read in one call. */
#ifndef LS_FILE_PARQUET_VALUES_H
#define LS_FILE_PARQUET_VALUES_H

#include "base/bits.h"
#include "file/parquet/binary_packed.h"
#include "file/parquet/chunk.h"

/* Pages are decoded in blocks of this many levels, so that scratch stays in the cache. */
enum { LS_BLOCK = 4096 };

/* Scratch for one block, with the padding that kernels need. */
#define LS_BLOCK_OF(type, name) type name[LS_BLOCK + LS_PADDING / sizeof(type)]
#define LS_BLOCK_BITS(name) uint64_t name[(LS_BLOCK / 8 + LS_PADDING) / sizeof(uint64_t)]

/* Byte arrays as they are collected. */
typedef struct ls_strings {
    ls_buffer *offsets; /* count + 1 int32 */
    ls_buffer *bytes;
    size_t count;
    size_t most_bytes; /* passing it is LAKESCAN_LIMIT_EXCEEDED; at most INT32_MAX */
} ls_strings;

static inline int32_t *ls_strings_end(const ls_strings *strings) {
    return LS_BUFFER_AS(strings->offsets, int32_t) + strings->count;
}

/* Make room for more values, and for more bytes. The first must come first. */
ls_status ls_strings_reserve(const ls_runtime *runtime, ls_strings *strings, size_t count,
                             ls_error *error);
ls_status ls_strings_reserve_bytes(const ls_runtime *runtime, ls_strings *strings, size_t bytes,
                                   ls_error *error);
void ls_strings_free(ls_strings *strings);

/* Start from {.runtime = ..., .leaf = ...}; it serves page after page. */
typedef struct ls_values {
    const ls_runtime *runtime;
    const ls_parquet_leaf *leaf;
    int32_t encoding;          /* of the current page */
    ls_cursor data;            /* its plain values, byte streams, or the bytes of its arrays */
    size_t position;           /* plain booleans or split values already read */
    ls_hybrid hybrid;          /* dictionary codes, or RLE booleans */
    ls_binary_packed integers; /* the values, or the lengths of byte arrays or their suffixes */
    ls_binary_packed prefixes; /* of DELTA_BYTE_ARRAY: the lengths of the shared prefixes */
    ls_buffer *previous;       /* of DELTA_BYTE_ARRAY: the last value */
    size_t previous_length;
} ls_values;

/* `data` is followed by LS_PADDING bytes, and lasts as long as the page is read. */
ls_status ls_values_start(ls_values *values, int32_t encoding, ls_cursor data, ls_error *error);
void ls_values_free(ls_values *values);

/* Any number of values, in any encoding. */
ls_status ls_values_skip(ls_values *values, size_t count, ls_error *error);

/* The codes of a dictionary-encoded page, each checked against the dictionary's size. */
ls_status ls_values_read_codes(ls_values *values, size_t count, size_t dictionary_size,
                               uint32_t *out, ls_error *error);

/* Fixed-width values. `*result` is `out`, or points into the page where they stand as they are. */
ls_status ls_values_read_fixed(ls_values *values, size_t count, uint8_t *out,
                               const uint8_t **result, ls_error *error);

/* Reads `count` byte arrays and appends those whose `keep` bit is set; all if it is NULL. */
ls_status ls_values_read_strings(ls_values *values, size_t count, const uint64_t *keep,
                                 ls_strings *out, ls_error *error);

#endif
