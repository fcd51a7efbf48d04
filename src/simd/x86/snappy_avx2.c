/* Snappy's decoder for AVX2, in the three passes of the one for AVX-512.
 *
 * Shuffles do not cross 16 bytes here, so the first pass works out for every byte of such a lane
 * where the elements that start there would leave it. Then it steps from lane to lane, and lists
 * each one's elements at once.
 *
 * On Zen 3 it decodes TPC-H's comment, price and key pages 1.2 to 1.5 times as fast as plain C. */
#include "simd/snappy.h"
#include "simd/x86/snappy_shared.h"

enum {
    LANE = 16,                    /* bytes of input, in which at most 8 elements start */
    BATCH = 1024,                 /* bytes of input; their output must be counted in 16 bits */
    WORDS = 16,                   /* elements that are placed side by side */
    CAPACITY = BATCH / 2 + WORDS, /* elements, and a vector of excess */
    BLOCK = 16,                   /* bytes that are moved for an ordinary element */
    WIDE_BLOCK = 64,              /* the same, where long ones are common */
    GROUP = 8,                    /* elements that are moved between checks */
    UNFIT = 128                   /* marks a tag that is left to the plain decoder */
};

/* For each byte taken as a tag, places in its lane. */
typedef struct links {
    _Alignas(32) uint8_t jumps[3][BATCH]; /* 1, 2 and 4 elements on, or the lane's last */
    uint8_t exits[BATCH];                 /* the tag after the lane's last */
} links;

/* Element i is copied from sources[i] + starts[i] to starts[i] of the batch's output. */
typedef struct batch {
    _Alignas(32) uint16_t tags[CAPACITY]; /* each in both bytes */
    uint16_t trailers[CAPACITY];          /* the two bytes after the tag; later, the move */
    uint16_t places[CAPACITY];            /* of the tag */
    uint16_t starts[CAPACITY + WORDS];
    const uint8_t *sources[CAPACITY + GROUP];
    /* Two bits for each element, set if it exceeds the block or overlaps its source. */
    uint32_t awkward[CAPACITY / WORDS + 2];
    size_t count;
    size_t slow_count; /* of those that are awkward, or copy what has only just been stored */
    size_t long_count; /* of those that exceed BLOCK */
    bool wide;         /* the block is WIDE_BLOCK; set by the batch before */
    bool interrupted;  /* a long literal or a 4-byte offset comes next */
} batch;

static inline __m256i words(int value) {
    return _mm256_set1_epi16((short)value);
}

static inline __m256i bytes(int value) {
    return _mm256_set1_epi8((char)value);
}

static void link_tags(const uint8_t *input, size_t length, links *linked) {
    const __m256i numbers = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    const __m256i kind_steps =
        _mm256_set1_epi32((int)(2U | 2U << 8 | 3U << 16 | (unsigned)UNFIT << 24));
    for (size_t at = 0; at < length; at += 2 * LANE) {
        const __m256i tags = ls_load256(input + at);
        const __m256i kinds = tags & bytes(3);
        const __m256i literal = _mm256_srli_epi16(tags, 2) & bytes(63) &
                                _mm256_cmpeq_epi8(kinds, _mm256_setzero_si256());
        const __m256i unfit = _mm256_cmpgt_epi8(literal, bytes(LS_SNAPPY_SHORT_LITERAL - 1));
        const __m256i steps = _mm256_add_epi8(_mm256_shuffle_epi8(kind_steps, kinds), literal);
        const __m256i next =
            _mm256_add_epi8(_mm256_blendv_epi8(steps, bytes(UNFIT), unfit), numbers);
        __m256i jump = _mm256_blendv_epi8(next, numbers, _mm256_adds_epu8(next, bytes(128 - LANE)));
        for (size_t i = 0; i < LS_COUNT(linked->jumps); i++) {
            ls_store256(linked->jumps[i] + at, jump);
            jump = _mm256_shuffle_epi8(jump, jump);
        }
        ls_store256(linked->exits + at, _mm256_shuffle_epi8(next, jump));
    }
}

static inline __m128i pick(const uint8_t *lane, __m128i places) {
    return _mm_shuffle_epi8(ls_load128(lane), places);
}

/* The first pass, over whole lanes. Returns the length of the elements that it has listed. */
static size_t find_elements(const uint8_t *input, size_t length, batch *found) {
    links linked;
    size_t count = 0;
    size_t at = 0;
    link_tags(input, length, &linked);
    found->interrupted = false;
    while (at < length) {
        const size_t lane = at & ~(size_t)(LANE - 1);
        const size_t exit = linked.exits[at];
        /* Both bytes of word n get the place of the n-th element; the last one repeats. */
        __m128i places = _mm_set1_epi8((char)(at % LANE));
        places = _mm_blend_epi16(places, pick(linked.jumps[0] + lane, places), 0xAA);
        places = _mm_blend_epi16(places, pick(linked.jumps[1] + lane, places), 0xCC);
        places = _mm_blend_epi16(places, pick(linked.jumps[2] + lane, places), 0xF0);
        const __m128i low = places | _mm_set1_epi16((short)0x8000);
        const __m128i high = places | _mm_set1_epi16(0x80);
        ls_store128(found->tags + count, pick(input + lane, low));
        ls_store128(found->trailers + count,
                    pick(input + lane + 1, low) | pick(input + lane + 2, high));
        ls_store128(found->places + count,
                    _mm_add_epi16(_mm_srli_epi16(places, 8), _mm_set1_epi16((short)lane)));
        count += _tzcnt_u32((uint32_t)_mm_movemask_epi8(
                     _mm_cmpeq_epi8(places, pick(linked.jumps[0] + lane, places)))) /
                 2;
        at = lane + exit;
        if (LS_UNLIKELY(exit >= UNFIT)) {
            found->interrupted = true;
            at -= UNFIT;
            break;
        }
        count++;
    }
    found->count = count;
    return at;
}

static inline __m256i last_word(__m256i vector) {
    return _mm256_shuffle_epi8(vector, words(0x0F0E));
}

static inline __m256i prefix_sums(__m256i sums) {
    sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 2));
    sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 4));
    sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 8));
    const __m256i halves = last_word(sums);
    return _mm256_add_epi16(sums, _mm256_permute2x128_si256(halves, halves, 0x08));
}

/* Subtracts each distance from the base of its kind. */
static inline void store_sources(const uint8_t **sources, __m256i distances, __m256i literals,
                                 const uint8_t *input, const uint8_t *out) {
    const __m256i base = _mm256_set1_epi64x((int64_t)(uintptr_t)out);
    const __m256i across = _mm256_set1_epi64x((int64_t)((uintptr_t)input + BATCH - (uintptr_t)out));
    /* Unpacking stays within halves, so each half starts with every other pair of elements. */
    const __m256i order = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    distances = _mm256_permutevar8x32_epi32(distances, order);
    literals = _mm256_permutevar8x32_epi32(literals, order);
#pragma GCC unroll 4
    for (int quad = 0; quad < WORDS / 4; quad++) {
        const __m256i word = _mm256_add_epi8(_mm256_setr_epi64x(0x0100, 0x0302, 0x0100, 0x0302),
                                             _mm256_set1_epi64x(0x0404L * quad));
        const __m256i wide = _mm256_shuffle_epi8(distances, word | _mm256_set1_epi64x(~0xFFFFL));
        const __m256i kinds = _mm256_shuffle_epi8(
            literals, _mm256_shuffle_epi8(
                          word, _mm256_setr_epi64x(0, 0x0808080808080808, 0, 0x0808080808080808)));
        ls_store256(sources + 4 * quad,
                    _mm256_sub_epi64(_mm256_add_epi64(base, kinds & across), wide));
    }
}

/* The second pass, with `written` bytes before `out`. False if an offset is 0 or reaches further.
 */
static bool place_elements(batch *found, const uint8_t *input, const uint8_t *out, size_t written) {
    const __m256i history = words((int)LS_MIN(written, UINT16_MAX));
    const __m256i numbers = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m256i zero = _mm256_setzero_si256();
    const __m256i block = words(found->wide ? WIDE_BLOCK : BLOCK);
    const size_t count = found->count;
    __m256i total = zero;
    __m256i bad = zero;
    size_t slow_bits = 0;
    size_t long_bits = 0;
    size_t i = 0;
    for (; i < count; i += WORDS) {
        const __m256i live = _mm256_cmpgt_epi16(words((int)(count - i)), numbers);
        const __m256i tags = ls_load256(found->tags + i) & live;
        const __m256i trailers = ls_load256(found->trailers + i);
        const __m256i literals = _mm256_cmpeq_epi16(tags & words(3), zero);
        const __m256i compact = _mm256_cmpeq_epi16(tags & words(3), words(LS_SNAPPY_COPY_1));
        const __m256i upper = _mm256_srli_epi16(tags, 2);
        const __m256i sizes = _mm256_blendv_epi8(
            _mm256_sub_epi16(upper, live), _mm256_add_epi16(upper & words(7), words(4)), compact);
        const __m256i offsets = _mm256_blendv_epi8(
            trailers, (trailers & words(0xFF)) | (_mm256_slli_epi16(tags, 3) & words(0x700)),
            compact);

        const __m256i ends = _mm256_add_epi16(prefix_sums(sizes), total);
        const __m256i starts = _mm256_sub_epi16(ends, sizes);
        total = _mm256_permute4x64_epi64(last_word(ends), 0xFF);
        bad |= _mm256_andnot_si256(
            literals, _mm256_cmpeq_epi16(_mm256_subs_epu16(_mm256_adds_epu16(history, starts),
                                                           _mm256_sub_epi16(offsets, words(1))),
                                         zero));
        ls_store256(found->starts + i, starts);
        /* Adding BATCH keeps a literal's distance from going negative. */
        const __m256i behind = _mm256_sub_epi16(_mm256_add_epi16(starts, words(BATCH - 1)),
                                                ls_load256(found->places + i));
        store_sources(found->sources + i, _mm256_blendv_epi8(offsets, behind, literals), literals,
                      input, out);
        const uint32_t awkward = (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpgt_epi16(sizes, _mm256_min_epu16(offsets | literals, block)));
        found->awkward[i / WORDS] = awkward;
        const __m256i recent = _mm256_cmpeq_epi16(
            _mm256_subs_epu16(offsets | literals, _mm256_add_epi16(block, block)), zero);
        slow_bits += _mm_popcnt_u32(awkward | (uint32_t)_mm256_movemask_epi8(recent));

        const __m256i long_ones = _mm256_cmpgt_epi16(sizes, words(LS_SNAPPY_SHORT));
        const __m256i held =
            _mm256_cmpeq_epi16(_mm256_subs_epu16(offsets | literals, words(LS_SNAPPY_SHORT)), zero);
        ls_store256(found->trailers + i,
                    _mm256_slli_epi16(offsets & held, LS_SNAPPY_OFFSET_SHIFT) | long_ones |
                        _mm256_slli_epi16(_mm256_sub_epi16(sizes, words(1)), LS_SNAPPY_SIZE_SHIFT));
        long_bits += _mm_popcnt_u32(_mm256_movemask_epi8(long_ones));
    }
    /* The last group runs over into these, which touch nothing before the end of the output. */
    ls_store256(found->sources + count, _mm256_set1_epi64x((int64_t)(uintptr_t)out));
    ls_store256(found->sources + count + 4, _mm256_set1_epi64x((int64_t)(uintptr_t)out));
    ls_store256(found->starts + count, total);
    found->awkward[i / WORDS] = 0;
    found->slow_count = slow_bits / 2;
    found->long_count = long_bits / 2;
    return _mm256_testz_si256(bad, bad);
}

/* A group may run past `stop` and write wrong bytes from there on, which does no harm: the work
 * resumes from that element. */
LS_SPECIALISED void copy_ordinary(bool wide, const batch *found, size_t next, size_t stop,
                                  uint8_t *out) {
    for (; next < stop; next += GROUP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++) {
            const size_t start = found->starts[next + i];
            const uint8_t *from = found->sources[next + i] + start;
            if (wide) {
                const __m256i second = ls_load256(from + 32);
                ls_copy256(out + start, from);
                ls_store256(out + start + 32, second);
            } else {
                ls_store128(out + start, ls_load128(from));
            }
        }
    }
}

LS_SPECIALISED void copy_elements(bool wide, const batch *found, uint8_t *out) {
    size_t next = 0;
    for (size_t first = 0; first < found->count; first += 2 * WORDS) {
        for (uint64_t marks = ls_load64(found->awkward + first / WORDS) & 0x5555555555555555; marks;
             marks &= marks - 1) {
            const size_t element = first + _tzcnt_u64(marks) / 2;
            const size_t start = found->starts[element];
            copy_ordinary(wide, found, next, element, out);
            ls_snappy_copy_awkward(out + start, found->sources[element] + start);
            next = element + 1;
        }
    }
    copy_ordinary(wide, found, next, found->count, out);
}

/* The third pass, in the way that suits the batch. True if no way suits it. */
static bool copy_batch(batch *found, uint8_t *out, size_t written) {
    const size_t count = found->count;
    const bool wide = found->wide;
    found->wide = found->long_count > count / 8;
    if (written >= LS_SNAPPY_SHORT && found->slow_count > count / 8 &&
        found->long_count < count / 16) {
        ls_snappy_copy_short(found->sources, found->starts, found->trailers, count, out);
        return false;
    }
    if (wide) {
        copy_elements(true, found, out);
    } else {
        copy_elements(false, found, out);
    }
    return found->wide == wide && found->slow_count > count / 5;
}

static bool snappy_decode(const uint8_t *input, size_t length, uint8_t *out, size_t out_length) {
    ls_snappy block = {.input = input, .length = length, .out = out, .out_length = out_length};
    batch found;
    found.wide = false;
    while (block.read + 4 * LANE <= length) {
        const uint8_t *from = input + block.read;
        uint8_t *to = out + block.written;
        block.read +=
            find_elements(from, LS_MIN((length - block.read) / LANE * LANE, BATCH), &found);
        if (!place_elements(&found, from, to, block.written) ||
            block.written + found.starts[found.count] > out_length) {
            return false;
        }
        const bool stalls = copy_batch(&found, to, block.written);
        block.written += found.starts[found.count];
        /* The plain decoder does better on long and recent copies, and where interruptions come
         * close together, so it takes over for a while. */
        const size_t detour = stalls                    ? 32 * BATCH
                              : found.count < 4 * WORDS ? BATCH
                                                        : found.interrupted;
        if (detour > 0 && !ls_snappy_decode_until(&block, LS_MIN(block.read + detour, length))) {
            return false;
        }
    }
    return ls_snappy_finish(&block);
}

void ls_install_snappy_avx2(ls_kernels *kernels) {
    kernels->snappy_decode = snappy_decode;
}
