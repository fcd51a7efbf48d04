/* The hot loops. Each has a plain C version that defines its result, and vector twins where they
 * measure faster; one table per instruction set is picked at run time.
 *
 * Unless a kernel says otherwise:
 * - It may read up to LS_PADDING bytes past the end of any input and overwrite up to LS_PADDING
 *   bytes past the end of its output. The result never depends on what it reads there.
 * - Pointers to values need no alignment, `count` may be 0, and input and output do not overlap.
 * - Bitmaps are finished (base/bits.h), on the way in and on the way out. */
#ifndef LS_SIMD_KERNELS_H
#define LS_SIMD_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/int128.h"

/* Kernels for values of 1, 2, 4, 8 and 16 bytes stand in arrays, indexed by ls_width_index. */
enum { LS_WIDTHS = 5 };

static inline bool ls_width_has_kernels(size_t width) {
    return width > 0 && width <= 16 && (width & (width - 1)) == 0;
}

static inline int ls_width_index(size_t width) {
    return __builtin_ctzll(width);
}

typedef struct ls_kernels {
    const char *name; /* "none", "neon", "avx2" or "avx512" */

    /* ---- Bitmaps ---- */

    size_t (*count_bits)(const uint64_t *bits, size_t count);
    /* Keeps the bits whose `mask` bit is set and returns how many those are. */
    size_t (*compact_bits)(const uint64_t *bits, const uint64_t *mask, size_t count, uint64_t *out);
    /* The reverse, in place: the n-th set bit of `mask` stays set if the n-th of `bits` is. */
    void (*narrow_bits)(uint64_t *mask, size_t count, const uint64_t *bits);
    /* Lists the positions of the set bits and returns how many those are. */
    size_t (*list_bits)(const uint64_t *bits, size_t count, uint32_t *out);
    /* For each set bit of `marks`, the number of set bits of `bits` at lower positions. */
    void (*rank_bits)(const uint64_t *bits, const uint64_t *marks, size_t count, int32_t *out);
    /* A set bit for each byte that is at least `threshold`. */
    void (*bytes_at_least)(const uint8_t *bytes, size_t count, uint8_t threshold, uint64_t *out);

    /* ---- Unpacking integers of `bit_width` bits, lowest bit first; the width may be 0 ---- */

    void (*unpack8)(const uint8_t *packed, int bit_width, size_t count, uint8_t *out);
    void (*unpack32)(const uint8_t *packed, int bit_width, size_t count, uint32_t *out);
    void (*unpack64)(const uint8_t *packed, int bit_width, size_t count, uint64_t *out);
    /* In place and wrapping: values[i] = (i ? values[i - 1] : previous) + values[i] + step. */
    void (*running_sum32)(uint32_t *values, size_t count, uint32_t previous, uint32_t step);
    void (*running_sum64)(uint64_t *values, size_t count, uint64_t previous, uint64_t step);
    /* The largest value, or 0 if there is none. */
    uint32_t (*largest32)(const uint32_t *values, size_t count);
    /* Byte b of value i is streams[b * stride + i]. Any width from 1. */
    void (*interleave)(const uint8_t *streams, size_t stride, size_t width, size_t count,
                       uint8_t *out);

    /* ---- Moving fixed-width values ---- */

    /* out[i] = values[indices[i]]. Every index is below `value_count`, which is below 2^31. */
    void (*gather[LS_WIDTHS])(const void *values, size_t value_count, const uint32_t *indices,
                              size_t count, void *out);
    /* Keeps the values whose `mask` bit is set and returns how many those are. */
    size_t (*compact[LS_WIDTHS])(const void *values, const uint64_t *mask, size_t count, void *out);
    /* The reverse: `count` slots, each the next value where `mask` is set, else `*filler`. */
    void (*expand[LS_WIDTHS])(const void *values, const uint64_t *mask, size_t count,
                              const void *filler, void *out);
    /* Sign-extends to 16 bytes: from int32, from int64, from big-endian of 1 to 16 bytes. */
    void (*widen32)(const void *values, size_t count, void *out);
    void (*widen64)(const void *values, size_t count, void *out);
    void (*widen_big_endian)(const uint8_t *values, size_t width, size_t count, void *out);

    /* ---- Strings: `count + 1` int32 offsets into a run of bytes ---- */

    /* The first half of a gather: writes out[1..count], going on from out[0], and returns the total
     * length. If out[0] plus that total is above INT32_MAX, the offsets mean nothing. Every index
     * is below `value_count`, and no value is longer than `longest`. */
    int64_t (*gather_offsets)(const int32_t *offsets, size_t value_count, size_t longest,
                              const uint32_t *indices, size_t count, int32_t *out);
    /* The second half: copies value indices[i] to out + out_offsets[i]. */
    void (*gather_bytes)(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                         size_t longest, const uint32_t *indices, size_t count,
                         const int32_t *out_offsets, uint8_t *out);
    /* Reads values that each follow a 4-byte length, from untrusted input. Appends them at
     * out + out_offsets[0], which has `room` bytes, and writes out_offsets[1..]. Stops after
     * `count`, or before a value that runs past `end` or past the room. Advances `*input` and
     * returns the number of values read. */
    size_t (*split_prefixed)(const uint8_t **input, const uint8_t *end, size_t count,
                             int32_t *out_offsets, uint8_t *out, size_t room);
    /* Where `part`, which is not empty and needs no padding, first stands in the bytes; else
     * `length`. */
    size_t (*find)(const uint8_t *bytes, size_t length, const uint8_t *part, size_t part_length);
    bool (*is_ascii)(const uint8_t *bytes, size_t length);
    /* Strict: no overlong form, no surrogate, nothing above U+10FFFF. */
    bool (*is_utf8)(const uint8_t *bytes, size_t length);

    /* ---- Comparing: a bit for each value ---- */

    /* Set where (value - low) <= span in wrapping unsigned arithmetic of the value's width, which
     * tests a closed range of signed and of unsigned values alike. */
    void (*in_range[LS_WIDTHS])(const void *values, size_t count, ls_uint128 low, ls_uint128 span,
                                uint64_t *out);
    /* Set where low <= value <= high in IEEE arithmetic, so never for NaN. */
    void (*float_in_range)(const float *values, size_t count, float low, float high, uint64_t *out);
    void (*double_in_range)(const double *values, size_t count, double low, double high,
                            uint64_t *out);
    /* Bit i is bit codes[i] of `table`. Every code is below `table_count`. */
    void (*look_up_bits)(const uint64_t *table, size_t table_count, const uint32_t *codes,
                         size_t count, uint64_t *out);

    /* ---- Decompressing ---- */

    /* Decodes the elements of an untrusted Snappy block, those after its length. False unless they
     * are well formed and give exactly `out_length` bytes. */
    bool (*snappy_decode)(const uint8_t *input, size_t length, uint8_t *out, size_t out_length);
} ls_kernels;

/* By the width of their vectors. */
typedef enum ls_simd { LS_SIMD_NONE, LS_SIMD_NEON, LS_SIMD_AVX2, LS_SIMD_AVX512 } ls_simd;

/* Fills the table with the best kernels up to `widest` that this processor runs. */
void ls_kernels_select(ls_simd widest, ls_kernels *kernels);

#endif
