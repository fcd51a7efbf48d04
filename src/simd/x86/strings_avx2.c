/* String kernels for AVX2. */
#include "simd/string_loops.h"
#include "simd/x86/avx2.h"

static inline void copy_64(uint8_t *to, const uint8_t *from) {
    ls_copy256(to, from);
    ls_copy256(to + 32, from + 32);
}

static int64_t gather_offsets(const int32_t *offsets, size_t value_count, size_t longest,
                              const uint32_t *indices, size_t count, int32_t *out) {
    if (ls_same_lengths(offsets, value_count, longest)) {
        return ls_space_offsets(longest, count, out);
    }
    size_t i = 0;
    const uint32_t first = ls_load32(out);
    if (value_count <= 8 && ls_total_fits_lane(longest, count)) {
        const __m256i lengths = _mm256_sub_epi32(ls_load256(offsets + 1), ls_load256(offsets));
        __m256i total = _mm256_set1_epi32((int)first);
        for (; i + 8 <= count; i += 8) {
            const __m256i sums =
                ls_prefix_sums256(_mm256_permutevar8x32_epi32(lengths, ls_load256(indices + i)));
            ls_store256(out + i + 1, _mm256_add_epi32(sums, total));
            total =
                _mm256_add_epi32(total, _mm256_permutevar8x32_epi32(sums, _mm256_set1_epi32(7)));
        }
    }
    const uint32_t so_far = ls_load32(out + i) - first;
    return so_far + ls_gather_offsets_each(offsets, indices + i, count - i, out + i);
}

/* Gathers from at most 16 values of one byte each. */
static void gather_flags(const uint8_t *flags, const uint32_t *indices, size_t count,
                         uint8_t *out) {
    const __m256i table = _mm256_broadcastsi128_si256(ls_load128(flags));
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (size_t i = 0; i < count; i += 32) {
        const __m256i picks = _mm256_packus_epi16(
            _mm256_packus_epi32(ls_load256(indices + i), ls_load256(indices + i + 8)),
            _mm256_packus_epi32(ls_load256(indices + i + 16), ls_load256(indices + i + 24)));
        ls_store256(out + i,
                    _mm256_shuffle_epi8(table, _mm256_permutevar8x32_epi32(picks, in_order)));
    }
}

void ls_gather_bytes_avx2(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                          size_t longest, const uint32_t *indices, size_t count,
                          const int32_t *out_offsets, uint8_t *out) {
    if (longest == 1 && value_count <= 16 && ls_same_lengths(offsets, value_count, longest)) {
        gather_flags(bytes + ls_load32(offsets), indices, count, out + ls_load32(out_offsets));
    } else {
        ls_gather_bytes_with(ls_copy256, copy_64, offsets, bytes, longest, indices, count,
                             out_offsets, out);
    }
}

size_t ls_split_prefixed_avx2(const uint8_t **input, const uint8_t *end, size_t count,
                              int32_t *out_offsets, uint8_t *out, size_t room) {
    return ls_split_prefixed_with(copy_64, input, end, count, out_offsets, out, room);
}

static inline __m256i each(int byte) {
    return _mm256_set1_epi8((char)byte);
}

static inline uint64_t mark_equal(const uint8_t *bytes, uint8_t wanted) {
    const uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(ls_load256(bytes), each(wanted)));
    const uint32_t high =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(ls_load256(bytes + 32), each(wanted)));
    return (uint64_t)high << 32 | low;
}

static size_t find(const uint8_t *bytes, size_t length, const uint8_t *part, size_t part_length) {
    return ls_find_with(mark_equal, bytes, length, part, part_length);
}

/* Up to 32 bytes, then zeros. */
static inline __m256i load_tail(const uint8_t *bytes, size_t length) {
    const __m256i numbers = _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908,
                                               0x1716151413121110, 0x1F1E1D1C1B1A1918);
    return _mm256_and_si256(ls_load256(bytes), _mm256_cmpgt_epi8(each((int)length), numbers));
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
    __m256i seen = _mm256_setzero_si256();
    size_t at = 0;
    for (; at + 128 <= length; at += 128) {
        const __m256i low = _mm256_or_si256(ls_load256(bytes + at), ls_load256(bytes + at + 32));
        const __m256i high =
            _mm256_or_si256(ls_load256(bytes + at + 64), ls_load256(bytes + at + 96));
        seen = _mm256_or_si256(seen, _mm256_or_si256(low, high));
    }
    for (; at < length; at += 32) {
        seen = _mm256_or_si256(seen, load_tail(bytes + at, length - at));
    }
    return _mm256_movemask_epi8(seen) == 0;
}

/* Not zero where a byte is above the limit. */
static inline __m256i above(__m256i bytes, int limit) {
    return _mm256_subs_epu8(bytes, each(limit));
}

/* Not zero where a byte of `block` cannot follow the three before it. */
static inline __m256i utf8_errors(__m256i previous, __m256i block) {
    const __m256i across = _mm256_permute2x128_si256(previous, block, 0x21);
    const __m256i back_1 = _mm256_alignr_epi8(block, across, 15);
    const __m256i back_2 = _mm256_alignr_epi8(block, across, 14);
    const __m256i back_3 = _mm256_alignr_epi8(block, across, 13);
    const __m256i expected = above(back_1, 0xBF) | above(back_2, 0xDF) | above(back_3, 0xEF);
    const __m256i continuation = _mm256_cmpgt_epi8(each(0xC0), block);
    const __m256i misplaced =
        _mm256_cmpeq_epi8(_mm256_cmpeq_epi8(expected, _mm256_setzero_si256()), continuation);
    const __m256i forbidden =
        above(block, 0xF4) | _mm256_cmpeq_epi8(block & each(0xFE), each(0xC0));
    /* Four leads narrow their second byte: against overlong forms, surrogates and excess. */
    const __m256i from_a0 = _mm256_cmpgt_epi8(block, each(0x9F));
    const __m256i from_90 = _mm256_cmpgt_epi8(block, each(0x8F));
    return misplaced | forbidden |
           _mm256_cmpeq_epi8(back_1, each(0xE0) | (from_a0 & each(0xED - 0xE0))) |
           _mm256_cmpeq_epi8(back_1, each(0xF0) | (from_90 & each(0xF4 - 0xF0)));
}

static bool is_utf8(const uint8_t *bytes, size_t length) {
    __m256i previous = _mm256_setzero_si256();
    __m256i errors = previous;
    size_t at = 0;
    for (; at + 32 <= length; at += 32) {
        const __m256i block = ls_load256(bytes + at);
        if (_mm256_movemask_epi8(previous | block)) {
            errors |= utf8_errors(previous, block);
        }
        previous = block;
    }
    /* The tail ends with at least one zero, which exposes an unfinished sequence. */
    errors |= utf8_errors(previous, load_tail(bytes + at, length - at));
    return _mm256_testz_si256(errors, errors);
}

void ls_install_strings_avx2(ls_kernels *kernels) {
    kernels->gather_offsets = gather_offsets;
    kernels->gather_bytes = ls_gather_bytes_avx2;
    kernels->split_prefixed = ls_split_prefixed_avx2;
    kernels->find = find;
    kernels->is_ascii = is_ascii;
    kernels->is_utf8 = is_utf8;
}
