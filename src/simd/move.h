/* The plain loops that move fixed-width values. Twins fall back on them where vectors lose. */
#ifndef LS_SIMD_MOVE_H
#define LS_SIMD_MOVE_H

#include "simd/inline.h"

LS_SPECIALISED void ls_gather_each(size_t width, const uint8_t *values, const uint32_t *indices,
                                   size_t count, uint8_t *out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * width, values + ls_load32(indices + i) * width, width);
    }
}

/* Keeps those of 64 values whose bit is set, and returns where the next one goes. */
LS_SPECIALISED uint8_t *ls_compact_word(size_t width, const uint8_t *values, uint64_t word,
                                        uint8_t *out) {
    if (word == ~0ULL) {
        memcpy(out, values, 64 * width);
        return out + 64 * width;
    }
    for (; word; word &= word - 1, out += width) {
        memcpy(out, values + __builtin_ctzll(word) * width, width);
    }
    return out;
}

/* These define `compact_N` and `expand_N` from a file's own `compact` and `expand`. */
#define LS_DEFINE_COMPACT(width)                                                                   \
    static size_t compact_##width(const void *values, const uint64_t *mask, size_t count,          \
                                  void *out) {                                                     \
        return compact(width, values, mask, count, out);                                           \
    }

#define LS_DEFINE_EXPAND(width)                                                                    \
    static void expand_##width(const void *values, const uint64_t *mask, size_t count,             \
                               const void *filler, void *out) {                                    \
        expand(width, values, mask, count, filler, out);                                           \
    }

#define LS_INSTALL_MOVES(kernels, width)                                                           \
    (kernels)->gather[ls_width_index(width)] = gather_##width;                                     \
    (kernels)->compact[ls_width_index(width)] = compact_##width;                                   \
    (kernels)->expand[ls_width_index(width)] = expand_##width

#endif
