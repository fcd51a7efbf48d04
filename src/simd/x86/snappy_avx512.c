/* Snappy's decoder for AVX-512, in three passes over a kilobyte of input at a time.
 *
 * 1. Find the elements. A scalar decoder waits for each tag to learn where the next one is. This
 *    reads all 64 bytes of a chunk as if each were a tag, and follows their links by doubling.
 * 2. Size, place and check them, 32 side by side.
 * 3. Copy, which is left with one load and one store for each.
 *
 * The passes are separate loops so that each has a short chain of dependent instructions.
 *
 * On Zen 5 it decodes TPC-H's pages faster than libsnappy 1.1.9: comments 4 times as fast, prices
 * 3 times and sorted keys 2 to 2.5 times. */
#include "simd/snappy.h"
#include "simd/x86/avx512.h"
#include "simd/x86/snappy_shared.h"

enum {
    CHUNK = 64,                   /* bytes of input */
    LANES = 32,                   /* the most elements that start in a chunk */
    BATCH = 1024,                 /* bytes of input; their output must be counted in 16 bits */
    CAPACITY = BATCH / 2 + LANES, /* elements, and a vector of excess */
    BLOCK = 16,                   /* bytes that are moved for an ordinary element */
    WIDE_BLOCK = 64,              /* the same, where long ones are common */
    GROUP = 8,                    /* elements that are moved between checks */
    UNFIT = 128                   /* the step given to a tag that is left to the plain decoder */
};

/* Element i is copied from sources[i] + starts[i] to starts[i] of the batch's output. */
typedef struct batch {
    _Alignas(64) uint16_t tags[CAPACITY]; /* each in a lane of its own */
    uint16_t trailers[CAPACITY];          /* the two bytes after a copy's tag; a literal's place */
    const uint8_t *sources[CAPACITY];
    uint16_t starts[CAPACITY];
    uint16_t moves[CAPACITY];
    uint16_t awkward[CAPACITY]; /* the elements that exceed the block or overlap their source */
    uint8_t sizes[CAPACITY];    /* bytes of output */
    uint8_t recent[CAPACITY];   /* a copy's offset if it is at most 64, else 0 */
    size_t count;               /* of elements */
    size_t awkward_count;       /* of those listed in `awkward` */
    size_t recent_count;        /* of those with a `recent` offset */
    size_t long_count;          /* of those that exceed BLOCK */
    size_t size;                /* of the output */
    bool wide;                  /* the block is WIDE_BLOCK; set by the batch before */
    bool interrupted;           /* a long literal or a 4-byte offset comes next */
} batch;

static const __mmask64 low_bytes = 0x5555555555555555ULL;

static inline __m512i words(int value) {
    return _mm512_set1_epi16((short)value);
}

static inline __m512i bytes(int value) {
    return _mm512_set1_epi8((char)value);
}

static inline uint32_t first_lane(__m512i vector) {
    return _mm_cvtsi128_si32(_mm512_castsi512_si128(vector));
}

/* For each byte taken as a tag, where the next tag is. */
static inline __m512i next_tags(__m512i tags) {
    const __m512i kinds = _mm512_and_si512(tags, bytes(3));
    const __m512i literal_steps =
        _mm512_mask_mov_epi8(_mm512_add_epi8(ls_byte_numbers(), bytes(2)),
                             ~0ULL << LS_SNAPPY_SHORT_LITERAL, bytes(UNFIT));
    const __m512i copy_steps = _mm512_set1_epi32((int)(2U << 8 | 3U << 16 | (unsigned)UNFIT << 24));
    const __m512i steps = _mm512_mask_permutexvar_epi8(_mm512_shuffle_epi8(copy_steps, kinds),
                                                       _mm512_testn_epi8_mask(tags, bytes(3)),
                                                       _mm512_srli_epi16(tags, 2), literal_steps);
    return _mm512_add_epi8(steps, ls_byte_numbers());
}

/* Puts the position of the chunk's n-th element in both bytes of word n; the last one repeats.
 * `*entry` holds the first position in every byte, and then the next chunk's, plus 64. */
static inline __m512i follow_tags(__m512i next, __m512i *entry) {
    static const __mmask64 words_with_bit[] = {0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                               0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000,
                                               0xFFFFFFFF00000000};
    __m512i jump =
        _mm512_mask_mov_epi8(ls_byte_numbers(), _mm512_cmplt_epu8_mask(next, bytes(CHUNK)), next);
    __m512i positions = _mm512_and_si512(*entry, bytes(CHUNK - 1));
#pragma GCC unroll 5
    for (int bit = 0; bit < 5; bit++) {
        positions = _mm512_mask_permutexvar_epi8(positions, words_with_bit[bit], positions, jump);
        jump = _mm512_permutexvar_epi8(jump, jump);
    }
    *entry = _mm512_permutexvar_epi8(*entry, _mm512_permutexvar_epi8(jump, next));
    return positions;
}

/* The first pass. Returns the length of the elements that it has listed. */
static size_t find_elements(const uint8_t *input, size_t length, batch *found) {
    __m512i entry = _mm512_setzero_si512();
    size_t count = 0;
    size_t at = 0;
    found->interrupted = false;
    for (; at + CHUNK <= length; at += CHUNK) {
        __builtin_prefetch(input + at + 2 * BATCH);
        const __m512i chunk = _mm512_loadu_si512(input + at);
        const __m512i next = next_tags(chunk);
        const __m512i positions = follow_tags(next, &entry);
        const __m512i tags = _mm512_maskz_permutexvar_epi8(low_bytes, positions, chunk);
        const __m512i trailers = _mm512_mask_permutexvar_epi8(
            _mm512_permutexvar_epi8(positions, _mm512_loadu_si512(input + at + 2)), low_bytes,
            positions, _mm512_loadu_si512(input + at + 1));
        _mm512_storeu_si512(found->tags + count, tags);
        _mm512_storeu_si512(found->trailers + count,
                            _mm512_mask_add_epi16(trailers, _mm512_testn_epi16_mask(tags, words(3)),
                                                  _mm512_srli_epi16(positions, 8),
                                                  words((int)at + 1)));
        /* This counts all but the last, whose next tag is outside the chunk. */
        count += _mm_popcnt_u32(
            _mm512_testn_epi16_mask(_mm512_permutexvar_epi8(positions, next), words(0xC0)));
        if (LS_UNLIKELY(first_lane(entry) & UNFIT)) {
            found->interrupted = true;
            break;
        }
        count++;
    }
    found->count = count;
    return at + first_lane(entry) % CHUNK;
}

/* Subtracts each distance from the base of its kind. */
static inline void store_sources(const uint8_t **sources, __m512i distances, __mmask32 copies,
                                 const uint8_t *input, const uint8_t *out) {
    const __m512i literal_base = _mm512_set1_epi64((int64_t)(uintptr_t)input + BATCH);
    const __m512i copy_base = _mm512_set1_epi64((int64_t)(uintptr_t)out);
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane += 8) {
        const __m512i picks =
            _mm512_add_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), _mm512_set1_epi64(lane));
        const __m512i wide = _mm512_maskz_permutexvar_epi16(0x11111111, picks, distances);
        const __m512i bases = _mm512_mask_mov_epi64(literal_base, copies >> lane, copy_base);
        _mm512_storeu_si512(sources + lane, _mm512_sub_epi64(bases, wide));
    }
}

/* The second pass, with `written` bytes before `out`. False if an offset is 0 or reaches further.
 */
static bool place_elements(batch *found, const uint8_t *input, const uint8_t *out, size_t written) {
    const __m512i history = words((int)LS_MIN(written, UINT16_MAX));
    const __m512i block = words(found->wide ? WIDE_BLOCK : BLOCK);
    const size_t count = found->count;
    __m512i total = _mm512_setzero_si512();
    uint32_t bad = 0;
    size_t awkward_count = 0;
    size_t recent_count = 0;
    size_t long_count = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const __mmask32 live = _bzhi_u32(~0U, LS_MIN(count - i, LANES));
        const __m512i tags = _mm512_maskz_loadu_epi16(live, found->tags + i);
        const __m512i trailers = _mm512_loadu_si512(found->trailers + i);
        const __mmask32 copies = _mm512_test_epi16_mask(tags, words(3));
        const __mmask32 compact = _mm512_test_epi16_mask(tags, words(LS_SNAPPY_COPY_1));
        const __m512i upper = _mm512_srli_epi16(tags, 2);
        const __m512i sizes =
            _mm512_mask_add_epi16(_mm512_maskz_add_epi16(live, upper, words(1)), compact,
                                  _mm512_and_si512(upper, words(7)), words(4));
        const __m512i offsets = _mm512_mask_shldi_epi16(
            trailers, compact, _mm512_srli_epi16(tags, 5), _mm512_slli_epi16(trailers, 8), 8);

        const __m512i ends = ls_prefix_sums16(sizes);
        const __m512i starts = _mm512_add_epi16(_mm512_sub_epi16(total, sizes), ends);
        total = _mm512_add_epi16(total, _mm512_permutexvar_epi16(words(LANES - 1), ends));
        bad |= _mm512_mask_cmpge_epu16_mask(copies, _mm512_sub_epi16(offsets, words(1)),
                                            _mm512_adds_epu16(history, starts));
        _mm512_storeu_si512(found->starts + i, starts);
        /* Adding BATCH keeps a literal's distance from going negative. */
        store_sources(found->sources + i,
                      _mm512_mask_add_epi16(offsets, ~copies, starts,
                                            _mm512_sub_epi16(words(BATCH), trailers)),
                      copies, input, out);

        const __mmask32 awkward =
            _mm512_cmpgt_epu16_mask(sizes, _mm512_mask_min_epu16(block, copies, offsets, block));
        const __m512i numbers = _mm512_add_epi16(ls_word_numbers(), words((int)i));
        _mm512_storeu_si512(found->awkward + awkward_count,
                            _mm512_maskz_compress_epi16(awkward, numbers));
        awkward_count += _mm_popcnt_u32(awkward);

        const __mmask32 recent = _mm512_mask_cmple_epu16_mask(copies, offsets, words(64));
        ls_store256(found->sizes + i, _mm512_cvtepi16_epi8(sizes));
        ls_store256(found->recent + i, _mm512_maskz_cvtepi16_epi8(recent, offsets));
        recent_count += _mm_popcnt_u32(recent);

        const __mmask32 long_ones = _mm512_cmpgt_epu16_mask(sizes, words(LS_SNAPPY_SHORT));
        const __mmask32 held =
            _mm512_mask_cmple_epu16_mask(copies, offsets, words(LS_SNAPPY_SHORT));
        const __m512i moves =
            _mm512_maskz_slli_epi16(held, offsets, LS_SNAPPY_OFFSET_SHIFT) |
            _mm512_slli_epi16(_mm512_sub_epi16(sizes, words(1)), LS_SNAPPY_SIZE_SHIFT);
        _mm512_storeu_si512(found->moves + i, _mm512_mask_mov_epi16(moves, long_ones, words(-1)));
        long_count += _mm_popcnt_u32(long_ones);
    }
    /* The last group runs over into these, which touch nothing before the end of the output. */
    _mm512_storeu_si512(found->sources + count, _mm512_set1_epi64((int64_t)(uintptr_t)out));
    _mm512_storeu_si512(found->starts + count, total);
    found->awkward_count = awkward_count;
    found->recent_count = recent_count;
    found->long_count = long_count;
    found->size = (uint16_t)first_lane(total);
    return !bad;
}

/* Row n says where each byte of a copy from n bytes back is found: as an index into the last 64
 * bytes of output. Row 0 is for all other elements, and indexes 64 loaded bytes after those. */
#define PICK(n, i) (64 - (n) + (i) % ((n) + 64 * !(n)))
#define PICKS_4(n, i) PICK(n, i), PICK(n, (i) + 1), PICK(n, (i) + 2), PICK(n, (i) + 3)
#define PICKS_16(n, i) PICKS_4(n, i), PICKS_4(n, (i) + 4), PICKS_4(n, (i) + 8), PICKS_4(n, (i) + 12)
#define ROW(n) PICKS_16(n, 0), PICKS_16(n, 16), PICKS_16(n, 32), PICKS_16(n, 48)
#define ROWS_4(n) ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)
#define ROWS_16(n) ROWS_4(n), ROWS_4((n) + 4), ROWS_4((n) + 8), ROWS_4((n) + 12)

static inline __m512i picks_for(size_t recent) {
    static const _Alignas(64)
        uint8_t rows[65 * 64] = {ROWS_16(0), ROWS_16(16), ROWS_16(32), ROWS_16(48), ROW(64)};
    return _mm512_load_si512(rows + recent * 64);
}

/* Moves 64 bytes, repeating the source if it runs into the destination. */
static inline void copy_awkward(const batch *found, size_t element, uint8_t *out) {
    const size_t start = found->starts[element];
    const uint8_t recent = found->recent[element];
    const __m512i picks = _mm512_add_epi8(picks_for(recent), bytes(recent));
    const __m512i source = _mm512_loadu_si512(found->sources[element] + start);
    _mm512_storeu_si512(out + start, _mm512_permutexvar_epi8(picks, source));
}

/* The third pass. A group may run past an awkward element and write wrong bytes from there on,
 * which does no harm: the work resumes from that element. */
LS_SPECIALISED void copy_from_memory(bool wide, const batch *found, uint8_t *out) {
    size_t next = 0;
    for (size_t listed = 0; listed <= found->awkward_count; listed++) {
        const size_t stop = listed < found->awkward_count ? found->awkward[listed] : found->count;
        for (; next < stop; next += GROUP) {
#pragma GCC unroll 8
            for (size_t i = 0; i < GROUP; i++) {
                const size_t start = found->starts[next + i];
                const uint8_t *from = found->sources[next + i] + start;
                if (wide) {
                    _mm512_storeu_si512(out + start, _mm512_loadu_si512(from));
                } else {
                    ls_store128(out + start, ls_load128(from));
                }
            }
        }
        if (stop < found->count) {
            copy_awkward(found, stop, out);
        }
        next = stop + 1;
    }
}

/* The third pass for long copies of what was just stored, as repeated keys make. Like the one for
 * short elements it keeps the last of the output in a register, but 64 bytes of it. */
static void copy_from_register(const batch *found, uint8_t *out) {
    __m512i history = _mm512_loadu_si512(out - 64);
    const size_t count = found->count;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *from = found->sources[i] + found->starts[i];
        const uint8_t *unused = (const uint8_t *)found->tags;
        LS_COMPUTED(from, unused);
        const __m512i loaded = _mm512_loadu_si512(found->recent[i] ? unused : from);
        const __m512i shifted = _mm512_add_epi8(ls_byte_numbers(), bytes(found->sizes[i]));
        const __m512i picks =
            _mm512_mask_permutexvar_epi8(shifted, _mm512_test_epi8_mask(shifted, bytes(64)),
                                         shifted, picks_for(found->recent[i]));
        history = _mm512_permutex2var_epi8(history, picks, loaded);
        _mm512_storeu_si512(out + found->starts[i + 1] - 64, history);
    }
}

static bool snappy_decode(const uint8_t *input, size_t length, uint8_t *out, size_t out_length) {
    ls_snappy block = {.input = input, .length = length, .out = out, .out_length = out_length};
    batch found;
    found.wide = false;
    while (block.read + CHUNK <= length) {
        const uint8_t *from = input + block.read;
        uint8_t *to = out + block.written;
        block.read += find_elements(from, LS_MIN(length - block.read, BATCH), &found);
        if (!place_elements(&found, from, to, block.written) ||
            block.written + found.size > out_length) {
            return false;
        }
        if (block.written >= 64 && found.recent_count > found.count / 8 &&
            found.long_count < found.count / 16) {
            ls_snappy_copy_short(found.sources, found.starts, found.moves, found.count, to);
        } else if (block.written >= 64 && found.recent_count > found.count / 4) {
            copy_from_register(&found, to);
        } else if (found.wide) {
            copy_from_memory(true, &found, to);
        } else {
            copy_from_memory(false, &found, to);
        }
        found.wide = found.long_count > found.count / 8;
        block.written += found.size;
        /* Where interruptions come close together, the plain decoder does better for a while. */
        const size_t detour = found.count < LANES ? 4 * CHUNK : 1;
        if (found.interrupted &&
            !ls_snappy_decode_until(&block, LS_MIN(block.read + detour, length))) {
            return false;
        }
    }
    return ls_snappy_finish(&block);
}

void ls_install_snappy_avx512(ls_kernels *kernels) {
    kernels->snappy_decode = snappy_decode;
}
