/* What the two vector decoders of Snappy share. */
#ifndef LS_SIMD_X86_SNAPPY_SHARED_H
#define LS_SIMD_X86_SNAPPY_SHARED_H

#include "simd/x86/avx2.h"

/* An element's move is its size less one and, if it is a copy from no further than SHORT bytes
 * back, its offset. For an element of over SHORT bytes it is LONG_MOVE or more. */
enum {
    LS_SNAPPY_SHORT = 16,
    LS_SNAPPY_SIZE_SHIFT = 5,
    LS_SNAPPY_OFFSET_SHIFT = 9,
    LS_SNAPPY_LONG_MOVE = 1 << 15
};

/* Copies element i from sources[i] + starts[i] to out + starts[i], up to starts[i + 1]. At least
 * SHORT bytes of output lie before `out`. */
void ls_snappy_copy_short(const uint8_t *const *sources, const uint16_t *starts,
                          const uint16_t *moves, size_t count, uint8_t *out);

/* Row n says which byte of its source each byte of a copy from n bytes back repeats. */
#define LS_REPEAT_PICKS_4(n, i) (i) % (n), ((i) + 1) % (n), ((i) + 2) % (n), ((i) + 3) % (n)
#define LS_REPEAT_PICKS_16(n, i)                                                                   \
    LS_REPEAT_PICKS_4(n, i), LS_REPEAT_PICKS_4(n, (i) + 4), LS_REPEAT_PICKS_4(n, (i) + 8),         \
        LS_REPEAT_PICKS_4(n, (i) + 12)
#define LS_REPEAT_ROW(n)                                                                           \
    LS_REPEAT_PICKS_16(n, 0), LS_REPEAT_PICKS_16(n, 16), LS_REPEAT_PICKS_16(n, 32),                \
        LS_REPEAT_PICKS_16(n, 48)
#define LS_REPEAT_ROWS_4(n)                                                                        \
    LS_REPEAT_ROW(n), LS_REPEAT_ROW((n) + 1), LS_REPEAT_ROW((n) + 2), LS_REPEAT_ROW((n) + 3)

/* Moves 64 bytes, repeating the source if it runs into the destination. */
static inline void ls_snappy_copy_awkward(uint8_t *to, const uint8_t *from) {
    static const _Alignas(32) uint8_t rows[LS_SNAPPY_SHORT * 64] = {
        LS_REPEAT_ROWS_4(1), LS_REPEAT_ROWS_4(5), LS_REPEAT_ROWS_4(9), LS_REPEAT_ROWS_4(13)};
    const size_t row = (uintptr_t)to - (uintptr_t)from - 1;
    if (row < LS_SNAPPY_SHORT) {
        const __m256i source = _mm256_broadcastsi128_si256(ls_load128(from));
        ls_store256(to, _mm256_shuffle_epi8(source, ls_load256(rows + row * 64)));
        ls_store256(to + 32, _mm256_shuffle_epi8(source, ls_load256(rows + row * 64 + 32)));
        return;
    }
#pragma GCC unroll 4
    for (size_t done = 0; done < 64; done += LS_SNAPPY_SHORT) {
        ls_store128(to + done, ls_load128(from + done));
    }
}

#endif
