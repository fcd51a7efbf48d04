/* String kernels for AVX-512, which can squeeze the gaps out of a vector of bytes. */
#include "simd/string_loops.h"
#include "simd/x86/avx512.h"

static int64_t gather_offsets(const int32_t *offsets, size_t value_count, size_t longest,
                              const uint32_t *indices, size_t count, int32_t *out) {
    if (ls_same_lengths(offsets, value_count, longest)) {
        return ls_space_offsets(longest, count, out);
    }
    if (value_count > 32 || !ls_total_fits_lane(longest, count)) {
        return ls_gather_offsets_each(offsets, indices, count, out);
    }
    const __m512i low =
        _mm512_sub_epi32(_mm512_loadu_si512(offsets + 1), _mm512_loadu_si512(offsets));
    const __m512i high =
        _mm512_sub_epi32(_mm512_loadu_si512(offsets + 17), _mm512_loadu_si512(offsets + 16));
    const uint32_t first = ls_load32(out);
    __m512i total = _mm512_set1_epi32((int)first);
    /* Storing starts rather than ends keeps the stores aligned, and takes one more lane. */
    for (size_t i = 0; i <= count; i += 16) {
        const __m512i lengths =
            _mm512_permutex2var_epi32(low, _mm512_loadu_si512(indices + i), high);
        const __m512i sums = ls_prefix_sums32(lengths);
        _mm512_storeu_si512(out + i, _mm512_add_epi32(_mm512_sub_epi32(sums, lengths), total));
        total = _mm512_add_epi32(total, _mm512_permutexvar_epi32(_mm512_set1_epi32(15), sums));
    }
    return ls_load32(out + count) - first;
}

enum { SLOTS = 16, SLOT_SIZE = 8 };

/* Gathers from a few short values, eight at a time: each in a slot, with a mask of its bytes. */
static void gather_slots(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                         const uint32_t *indices, size_t count, uint8_t *out) {
    uint64_t slots[SLOTS] = {0};
    uint8_t used[SLOTS] = {0};
    for (size_t i = 0; i < value_count; i++) {
        slots[i] = ls_load64(bytes + ls_load32(offsets + i));
        used[i] = ls_low_bits(ls_load32(offsets + i + 1) - ls_load32(offsets + i));
    }
    const __m512i low = _mm512_loadu_si512(slots);
    const __m512i high = _mm512_loadu_si512(slots + 8);
    const __m128i masks = ls_load128(used);
    for (size_t i = 0; i < count; i += 8) {
        const __m256i picks = ls_load256(indices + i);
        const uint64_t kept =
            _mm_cvtsi128_si64(_mm_shuffle_epi8(masks, _mm256_cvtepi32_epi8(picks)));
        const __m512i values = _mm512_permutex2var_epi64(low, _mm512_cvtepu32_epi64(picks), high);
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(kept, values));
        out += _mm_popcnt_u64(kept);
    }
}

static void gather_bytes(const int32_t *offsets, const uint8_t *bytes, size_t value_count,
                         size_t longest, const uint32_t *indices, size_t count,
                         const int32_t *out_offsets, uint8_t *out) {
    const bool flags = longest == 1 && ls_same_lengths(offsets, value_count, longest);
    if (longest <= SLOT_SIZE && value_count <= SLOTS && count >= 4 * SLOTS && !flags) {
        gather_slots(offsets, bytes, value_count, indices, count, out + ls_load32(out_offsets));
    } else {
        ls_gather_bytes_avx2(offsets, bytes, value_count, longest, indices, count, out_offsets,
                             out);
    }
}

/* Reading each length to find the next is a chain of loads. To break it, this guesses that a
 * length starts wherever three zeros follow another byte, as holds for text of 1 to 255 bytes. It
 * copies all but those, a chunk at a time, and then keeps as many values as the lengths confirm. */
enum { CHUNK = 2048, MOST_GUESSES = CHUNK / 4 + 32, LEAST_WORTH_GUESSING = 32 };

typedef struct guesses {
    uint16_t positions[MOST_GUESSES]; /* of each length, in the chunk */
    uint8_t lengths[MOST_GUESSES];    /* their values */
    size_t count;                     /* of lengths */
} guesses;

static inline void guess_lengths(const uint8_t *input, uint8_t *out, guesses *found) {
    size_t count = 0;
    uint64_t carried = 0;
    for (size_t at = 0; at < CHUNK; at += 64) {
        const __m512i chunk = _mm512_loadu_si512(input + at);
        const __m512i after = _mm512_loadu_si512(input + at + 1) |
                              _mm512_loadu_si512(input + at + 2) |
                              _mm512_loadu_si512(input + at + 3);
        const uint64_t starts =
            _mm512_mask_testn_epi8_mask(_mm512_test_epi8_mask(chunk, chunk), after, after);
        /* Starts are at least four apart, so multiplying marks the four bytes of each. */
        const ls_uint128 covered = (ls_uint128)starts * 15;
        const uint64_t text = ~((uint64_t)covered | carried);
        carried = covered >> 64;
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(text, chunk));
        out += _mm_popcnt_u64(text);

        const __m512i lengths = _mm512_maskz_compress_epi8(starts, chunk);
        const __m512i places = _mm512_maskz_compress_epi8(starts, ls_byte_numbers());
        ls_store128(found->lengths + count, _mm512_castsi512_si128(lengths));
        ls_store256(found->positions + count,
                    _mm256_add_epi16(_mm256_cvtepu8_epi16(_mm512_castsi512_si128(places)),
                                     _mm256_set1_epi16((short)at)));
        count += _mm_popcnt_u64(starts);
    }
    found->count = count;
}

/* Writes the offsets of up to `wanted` values that end where the next guess is. Returns how many.
 */
static inline size_t confirm_lengths(const guesses *found, size_t wanted, int32_t *out_offsets) {
    if (found->count == 0 || found->positions[0] != 0) {
        return 0;
    }
    wanted = LS_MIN(wanted, found->count - 1);
    const __m512i prefixes = _mm512_slli_epi32(ls_lane_numbers(), 2);
    const uint32_t first = ls_load32(out_offsets);
    for (size_t i = 0; i < wanted; i += 16) {
        const __m256i ends = ls_load256(found->positions + i + 1);
        const __m256i sizes = _mm256_add_epi16(_mm256_cvtepu8_epi16(ls_load128(found->lengths + i)),
                                               _mm256_set1_epi16(4));
        const __mmask16 wrong = _mm256_cmpneq_epi16_mask(
            _mm256_add_epi16(ls_load256(found->positions + i), sizes), ends);
        const __m512i base =
            _mm512_sub_epi32(_mm512_set1_epi32((int)(first - 4 * i - 4)), prefixes);
        _mm512_storeu_si512(out_offsets + i + 1,
                            _mm512_add_epi32(_mm512_cvtepu16_epi32(ends), base));
        if (wrong) {
            return LS_MIN(wanted, i + _tzcnt_u32(wrong));
        }
    }
    return wanted;
}

static size_t split_prefixed(const uint8_t **input, const uint8_t *end, size_t count,
                             int32_t *out_offsets, uint8_t *out, size_t room) {
    const size_t first = ls_load32(out_offsets);
    const size_t limit = first + LS_MIN(room, INT32_MAX - first);
    size_t done = 0;
    size_t detour = 1;
    guesses found;
    for (;;) {
        size_t offset = ls_load32(out_offsets + done);
        if (count - done < LEAST_WORTH_GUESSING || end - *input < CHUNK || limit - offset < CHUNK) {
            break;
        }
        guess_lengths(*input, out + offset, &found);
        const size_t confirmed = confirm_lengths(&found, count - done, out_offsets + done);
        *input += confirmed ? found.positions[confirmed] : 0;
        done += confirmed;
        if (confirmed == 0 || confirmed + 1 < found.count) {
            /* Each wrong guess doubles the length that is read the plain way. */
            detour *= 2;
            const size_t wanted = LS_MIN(detour, count - done);
            offset = ls_load32(out_offsets + done);
            const size_t read =
                ls_split_prefixed_avx2(input, end, wanted, out_offsets + done, out, limit - offset);
            done += read;
            if (read < wanted) {
                return done;
            }
        }
    }
    return done + ls_split_prefixed_avx2(input, end, count - done, out_offsets + done, out,
                                         limit - ls_load32(out_offsets + done));
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
    __m512i seen = _mm512_setzero_si512();
    size_t at = 0;
    for (; at + 128 <= length; at += 128) {
        seen |= _mm512_loadu_si512(bytes + at) | _mm512_loadu_si512(bytes + at + 64);
    }
    for (; at < length; at += 64) {
        seen |= _mm512_maskz_loadu_epi8(ls_low_bits(length - at), bytes + at);
    }
    return _mm512_movepi8_mask(seen) == 0;
}

void ls_install_strings_avx512(ls_kernels *kernels) {
    kernels->gather_offsets = gather_offsets;
    kernels->gather_bytes = gather_bytes;
    kernels->split_prefixed = split_prefixed;
    kernels->is_ascii = is_ascii;
}
