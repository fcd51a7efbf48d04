/* String kernels for NEON. The plain loops already copy their blocks in vectors. */
#include "simd/arm/neon.h"
#include "simd/string_loops.h"

/* For at most LS_TABLE_BYTES values whose lengths each fit a byte, and whole sixteens of indices.
 */
static int64_t gather_held_offsets(const int32_t *offsets, size_t value_count,
                                   const uint32_t *indices, size_t count, int32_t *out) {
    uint8_t each_length[LS_TABLE_BYTES] = {0};
    for (size_t value = 0; value < value_count; value++) {
        each_length[value] = ls_load32(offsets + value + 1) - ls_load32(offsets + value);
    }
    const uint8x16x4_t table = ls_load_table(each_length);
    uint32x4_t end = vdupq_n_u32(ls_load32(out));
    int64_t total = 0;
    for (size_t i = 0; i < count; i += 16) {
        const uint8x16_t lengths = vqtbl4q_u8(table, ls_load_16_indices(indices + i));
        const uint16x8_t first = vmovl_u8(vget_low_u8(lengths));
        const uint16x8_t second = vmovl_high_u8(lengths);
        end = ls_store_sums(out + i + 1, vmovl_u16(vget_low_u16(first)), end);
        end = ls_store_sums(out + i + 5, vmovl_high_u16(first), end);
        end = ls_store_sums(out + i + 9, vmovl_u16(vget_low_u16(second)), end);
        end = ls_store_sums(out + i + 13, vmovl_high_u16(second), end);
        total += vaddlvq_u8(lengths);
    }
    return total;
}

static int64_t gather_offsets(const int32_t *offsets, size_t value_count, size_t longest,
                              const uint32_t *indices, size_t count, int32_t *out) {
    if (ls_same_lengths(offsets, value_count, longest)) {
        return ls_space_offsets(longest, count, out);
    }
    if (value_count > LS_TABLE_BYTES || longest > UINT8_MAX || count < value_count) {
        return ls_gather_offsets_each(offsets, indices, count, out);
    }
    const size_t whole = count - count % 16;
    const int64_t so_far = gather_held_offsets(offsets, value_count, indices, whole, out);
    return so_far + ls_gather_offsets_each(offsets, indices + whole, count - whole, out + whole);
}

static void gather_bytes(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                         size_t longest, const uint32_t *indices, size_t count,
                         const int32_t *out_offsets, uint8_t *out) {
    if (longest == 1 && value_count <= LS_TABLE_BYTES &&
        ls_same_lengths(offsets, value_count, longest)) {
        ls_gather_held(1, bytes + ls_load32(offsets), indices, count, out + ls_load32(out_offsets));
    } else {
        ls_gather_bytes_with(ls_copy32, ls_copy64, offsets, bytes, longest, indices, count,
                             out_offsets, out);
    }
}

static inline uint8x16_t each(uint8_t byte) {
    return vdupq_n_u8(byte);
}

/* Fewer than 16 bytes, then zeros. */
static inline uint8x16_t load_tail(const uint8_t *bytes, size_t length) {
    return ls_load8x16(bytes) & vcltq_u8(ls_byte_numbers(), each(length));
}

static inline uint64_t mark_equal(const uint8_t *bytes, uint8_t wanted) {
    uint8x16_t answers[4];
    for (size_t i = 0; i < 4; i++) {
        answers[i] = vceqq_u8(ls_load8x16(bytes + 16 * i), each(wanted));
    }
    return ls_bits_of(answers);
}

static size_t find(const uint8_t *bytes, size_t length, const uint8_t *part, size_t part_length) {
    return ls_find_with(mark_equal, bytes, length, part, part_length);
}

/* The bits that are set in any of four vectors. */
static inline uint8x16_t merge_64(const uint8_t *bytes) {
    return (ls_load8x16(bytes) | ls_load8x16(bytes + 16)) |
           (ls_load8x16(bytes + 32) | ls_load8x16(bytes + 48));
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
    uint8x16_t seen = each(0);
    size_t at = 0;
    for (; at + 64 <= length; at += 64) {
        seen |= merge_64(bytes + at);
    }
    for (; at + 16 <= length; at += 16) {
        seen |= ls_load8x16(bytes + at);
    }
    return vmaxvq_u8(seen | load_tail(bytes + at, length - at)) < 0x80;
}

/* Not zero where a byte of `block` cannot follow the three before it. */
static inline uint8x16_t utf8_errors(uint8x16_t previous, uint8x16_t block) {
    const uint8x16_t back_1 = vextq_u8(previous, block, 15);
    const uint8x16_t expected = vcgeq_u8(back_1, each(0xC0)) |
                                vcgeq_u8(vextq_u8(previous, block, 14), each(0xE0)) |
                                vcgeq_u8(vextq_u8(previous, block, 13), each(0xF0));
    const uint8x16_t continuation = vceqq_u8(block & each(0xC0), each(0x80));
    const uint8x16_t forbidden =
        vcgtq_u8(block, each(0xF4)) | vceqq_u8(block & each(0xFE), each(0xC0));
    /* Four leads narrow their second byte: against overlong forms, surrogates and excess. */
    const uint8x16_t barred_3 = vbslq_u8(vcgeq_u8(block, each(0xA0)), each(0xED), each(0xE0));
    const uint8x16_t barred_4 = vbslq_u8(vcgeq_u8(block, each(0x90)), each(0xF4), each(0xF0));
    return (expected ^ continuation) | forbidden | vceqq_u8(back_1, barred_3) |
           vceqq_u8(back_1, barred_4);
}

static bool is_utf8(const uint8_t *bytes, size_t length) {
    uint8x16_t previous = each(0);
    uint8x16_t errors = previous;
    size_t at = 0;
    while (at + 16 <= length) {
        const size_t end = length - at < 64 ? length - length % 16 : at + 64;
        /* ASCII after ASCII needs no check, and leaves `previous` as good as it was. */
        if (end == at + 64 && vmaxvq_u8(previous | merge_64(bytes + at)) < 0x80) {
            at = end;
        }
        for (; at < end; at += 16) {
            const uint8x16_t block = ls_load8x16(bytes + at);
            errors |= utf8_errors(previous, block);
            previous = block;
        }
    }
    /* The tail ends with at least one zero, which exposes an unfinished sequence. */
    return vmaxvq_u8(errors | utf8_errors(previous, load_tail(bytes + at, length - at))) == 0;
}

void ls_install_strings_neon(ls_kernels *kernels) {
    kernels->gather_offsets = gather_offsets;
    kernels->gather_bytes = gather_bytes;
    kernels->find = find;
    kernels->is_ascii = is_ascii;
    kernels->is_utf8 = is_utf8;
}
