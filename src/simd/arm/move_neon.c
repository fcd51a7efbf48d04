/* Moving fixed-width values with NEON's table look-ups. Values of 8 bytes and more are left to
 * plain C: a look-up would move at most two, for more instructions than two plain moves. */
#include "simd/arm/neon.h"
#include "simd/move.h"

/* Writes eight slots. Each byte of `choices` names one of eight values, or is 0xFF for `fill`. */
LS_SPECIALISED void shuffle_eight(size_t width, const uint8_t *values, uint64_t choices,
                                  uint8x16_t fill, uint8_t *out) {
    const uint8x16x2_t table = {{ls_load8x16(values), ls_load8x16(values + 16)}};
    const uint8x16_t all = vreinterpretq_u8_u64(vdupq_n_u64(choices));
    for (size_t at = 0; at < 8 * width; at += 16) {
        const uint8x16_t slots = ls_lane_numbers(width) + vdupq_n_u8(at / width);
        const uint8x16_t chosen = width == 1 ? all : vqtbl1q_u8(all, slots);
        const uint8x16_t picks = chosen << ls_width_index(width) | ls_places_in_lanes(width);
        const uint8x16_t picked =
            width == 4 ? vqtbl2q_u8(table, picks) : vqtbl1q_u8(table.val[0], picks);
        ls_store8x16(out + at, picked | (vcltzq_s8(vreinterpretq_s8_u8(chosen)) & fill));
    }
}

LS_SPECIALISED size_t compact(size_t width, const uint8_t *values, const uint64_t *mask,
                              size_t count, uint8_t *out) {
    uint8_t *next = out;
    for (size_t start = 0; start < count; start += 64) {
        uint64_t word = mask[start / 64];
        if (word == ~0ULL || ls_has_few_values(word, width) || count - start < 64) {
            next = ls_compact_word(width, values + start * width, word, next);
            continue;
        }
        uint64_t counts = ls_count_by_byte(word);
        for (size_t i = start; i < start + 64; i += 8, word >>= 8, counts >>= 8) {
            shuffle_eight(width, values + i * width, ls_set_positions[word & 0xFF], vdupq_n_u8(0),
                          next);
            next += (counts & 0xFF) * width;
        }
    }
    return (size_t)(next - out) / width;
}

LS_SPECIALISED void expand(size_t width, const uint8_t *values, const uint64_t *mask, size_t count,
                           const void *filler, uint8_t *out) {
    uint64_t one = 0;
    memcpy(&one, filler, width);
    const uint8x16_t fill =
        vqtbl1q_u8(vreinterpretq_u8_u64(vdupq_n_u64(one)), ls_places_in_lanes(width));
    for (size_t start = 0; start < count; start += 64) {
        uint64_t word = mask[start / 64];
        if (word == ~0ULL) {
            memcpy(out + start * width, values, 64 * width);
            values += 64 * width;
            continue;
        }
        uint64_t counts = ls_count_by_byte(word);
        const size_t end = count - start < 64 ? count : start + 64;
        for (size_t i = start; i < end; i += 8, word >>= 8, counts >>= 8) {
            shuffle_eight(width, values, ls_set_ranks[word & 0xFF], fill, out + i * width);
            values += (counts & 0xFF) * width;
        }
    }
}

#define DEFINE_WIDTH(width)                                                                        \
    static void gather_##width(const void *values, size_t value_count, const uint32_t *indices,    \
                               size_t count, void *out) {                                          \
        if (value_count <= LS_TABLE_BYTES / (width)) {                                             \
            ls_gather_held(width, values, indices, count, out);                                    \
        } else {                                                                                   \
            ls_gather_each(width, values, indices, count, out);                                    \
        }                                                                                          \
    }                                                                                              \
    LS_DEFINE_COMPACT(width)                                                                       \
    LS_DEFINE_EXPAND(width)

DEFINE_WIDTH(1)
DEFINE_WIDTH(2)
DEFINE_WIDTH(4)

static void widen_big_endian(const uint8_t *values, size_t width, size_t count, void *out) {
    /* Past the value's width, a pick wraps out of the table, so the sign stays there. */
    const uint8x16_t picks = vdupq_n_u8(width - 1) - ls_byte_numbers();
    for (size_t i = 0; i < count; i++, values += width) {
        const uint8x16_t bytes = ls_load8x16(values);
        const uint8x16_t signs = vcltzq_s8(vreinterpretq_s8_u8(vdupq_laneq_u8(bytes, 0)));
        ls_store8x16((uint8_t *)out + i * 16, vqtbx1q_u8(signs, bytes, picks));
    }
}

void ls_install_move_neon(ls_kernels *kernels) {
    LS_INSTALL_MOVES(kernels, 1);
    LS_INSTALL_MOVES(kernels, 2);
    LS_INSTALL_MOVES(kernels, 4);
    kernels->widen_big_endian = widen_big_endian;
}
