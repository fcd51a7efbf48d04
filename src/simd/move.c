/* Plain C kernels that gather, compact, expand and widen fixed-width values. */
#include "simd/move.h"

#include "base/bits.h"
#include "simd/install.h"

LS_SPECIALISED size_t compact(size_t width, const uint8_t *values, const uint64_t *mask,
                              size_t count, uint8_t *out) {
    uint8_t *next = out;
    for (size_t word = 0; word < ls_bits_words(count); word++) {
        next = ls_compact_word(width, values + word * 64 * width, mask[word], next);
    }
    return (size_t)(next - out) / width;
}

LS_SPECIALISED void expand(size_t width, const uint8_t *values, const uint64_t *mask, size_t count,
                           const void *filler, uint8_t *out) {
    uint8_t fill[16];
    memcpy(fill, filler, width);
    for (size_t start = 0; start < count; start += 64) {
        uint8_t *slots = out + start * width;
        uint64_t word = mask[start / 64];
        if (word == ~0ULL) {
            memcpy(slots, values, 64 * width);
            values += 64 * width;
            continue;
        }
        /* Filling every slot first costs less than a branch for each. */
        const size_t slot_count = count - start < 64 ? count - start : 64;
        for (size_t slot = 0; slot < slot_count; slot++) {
            memcpy(slots + slot * width, fill, width);
        }
        for (; word; word &= word - 1, values += width) {
            memcpy(slots + __builtin_ctzll(word) * width, values, width);
        }
    }
}

#define DEFINE_WIDTH(width)                                                                        \
    static void gather_##width(const void *values, size_t value_count, const uint32_t *indices,    \
                               size_t count, void *out) {                                          \
        (void)value_count;                                                                         \
        ls_gather_each(width, values, indices, count, out);                                        \
    }                                                                                              \
    LS_DEFINE_COMPACT(width)                                                                       \
    LS_DEFINE_EXPAND(width)

DEFINE_WIDTH(1)
DEFINE_WIDTH(2)
DEFINE_WIDTH(4)
DEFINE_WIDTH(8)
DEFINE_WIDTH(16)

static void store_wide(void *out, size_t index, ls_int128 value) {
    uint8_t *slot = (uint8_t *)out + index * sizeof value;
    ls_store64(slot, (uint64_t)value);
    ls_store64(slot + 8, (uint64_t)(value >> 64));
}

static void widen32(const void *values, size_t count, void *out) {
    for (size_t i = 0; i < count; i++) {
        store_wide(out, i, (int32_t)ls_load32((const uint8_t *)values + i * 4));
    }
}

static void widen64(const void *values, size_t count, void *out) {
    for (size_t i = 0; i < count; i++) {
        store_wide(out, i, (int64_t)ls_load64((const uint8_t *)values + i * 8));
    }
}

/* Reads 16 bytes, then shifts out those that belong to later values. */
static void widen_big_endian(const uint8_t *values, size_t width, size_t count, void *out) {
    for (size_t i = 0; i < count; i++, values += width) {
        const ls_uint128 high = __builtin_bswap64(ls_load64(values));
        const ls_uint128 whole = high << 64 | __builtin_bswap64(ls_load64(values + 8));
        store_wide(out, i, (ls_int128)whole >> (128 - 8 * width));
    }
}

void ls_install_move(ls_kernels *kernels) {
    LS_INSTALL_MOVES(kernels, 1);
    LS_INSTALL_MOVES(kernels, 2);
    LS_INSTALL_MOVES(kernels, 4);
    LS_INSTALL_MOVES(kernels, 8);
    LS_INSTALL_MOVES(kernels, 16);
    kernels->widen32 = widen32;
    kernels->widen64 = widen64;
    kernels->widen_big_endian = widen_big_endian;
}
