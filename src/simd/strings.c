/* Plain C kernels that gather, split and validate strings. */
#include "simd/install.h"
#include "simd/string_loops.h"

#define HIGH_BITS 0x8080808080808080ULL

static int64_t gather_offsets(const int32_t *offsets, size_t value_count, size_t longest,
                              const uint32_t *indices, size_t count, int32_t *out) {
    return ls_same_lengths(offsets, value_count, longest)
               ? ls_space_offsets(longest, count, out)
               : ls_gather_offsets_each(offsets, indices, count, out);
}

static void gather_bytes(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                         size_t longest, const uint32_t *indices, size_t count,
                         const int32_t *out_offsets, uint8_t *out) {
    (void)value_count;
    ls_gather_bytes_with(ls_copy32, ls_copy64, offsets, bytes, longest, indices, count, out_offsets,
                         out);
}

static size_t split_prefixed(const uint8_t **input, const uint8_t *end, size_t count,
                             int32_t *out_offsets, uint8_t *out, size_t room) {
    return ls_split_prefixed_with(ls_copy64, input, end, count, out_offsets, out, room);
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
    uint8_t seen = 0;
    for (size_t i = 0; i < length; i++) {
        seen |= bytes[i];
    }
    return seen < 0x80;
}

/* The length of the well-formed sequence of two or more bytes that starts here, or 0. */
static size_t sequence_length(const uint8_t *bytes, size_t left) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = bytes[0];
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || length > left) {
        return 0;
    }
    uint32_t point = lead & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3F);
    }
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < smallest[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

static bool is_utf8(const uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        const uint64_t high = ls_load64(bytes + at) & HIGH_BITS;
        const size_t ascii = high ? __builtin_ctzll(high) / 8 : 8;
        const size_t step = ascii ? ascii : sequence_length(bytes + at, length - at);
        if (step == 0) {
            return false;
        }
        at += step;
    }
    return true;
}

void ls_install_strings(ls_kernels *kernels) {
    kernels->gather_offsets = gather_offsets;
    kernels->gather_bytes = gather_bytes;
    kernels->split_prefixed = split_prefixed;
    kernels->find = ls_find_plainly;
    kernels->is_ascii = is_ascii;
    kernels->is_utf8 = is_utf8;
}
