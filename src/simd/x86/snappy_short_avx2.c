/* The third pass of both Snappy decoders, for columns of numbers. Those are short elements, many of
 * which copy what was just stored in pieces. Loading that stalls, so the last 16 bytes of output
 * stay in a register, and each element is two shuffles: of that, and of what it loads. */
#include "simd/x86/snappy_shared.h"

enum { NONE = 0x80 };

/* Where byte `i` of the register comes from, after an element of `size` bytes. */
#define NEW(size, i) ((i) + (size)-LS_SNAPPY_SHORT)
#define HELD(offset, size, i)                                                                      \
    (NEW(size, i) < 0 ? (i) + (size)                                                               \
     : (offset)       ? LS_SNAPPY_SHORT - (offset) + NEW(size, i) % ((offset) + !(offset))         \
                      : NONE)
#define LOADED(offset, size, i) (NEW(size, i) < 0 || (offset) ? NONE : NEW(size, i))
#define PICKS_4(pick, o, s, i)                                                                     \
    pick(o, s, i), pick(o, s, (i) + 1), pick(o, s, (i) + 2), pick(o, s, (i) + 3)
#define PICKS(pick, o, s)                                                                          \
    PICKS_4(pick, o, s, 0), PICKS_4(pick, o, s, 4), PICKS_4(pick, o, s, 8), PICKS_4(pick, o, s, 12)
#define MOVE(o, s) PICKS(HELD, o, s), PICKS(LOADED, o, s)
#define MOVES_4(o, s) MOVE(o, s), MOVE(o, (s) + 1), MOVE(o, (s) + 2), MOVE(o, (s) + 3)
#define ROW(o) MOVES_4(o, 1), MOVES_4(o, 5), MOVES_4(o, 9), MOVES_4(o, 13)
#define ROWS_4(o) ROW(o), ROW((o) + 1), ROW((o) + 2), ROW((o) + 3)

static const _Alignas(32) uint8_t shuffles[] = {ROWS_4(0), ROWS_4(4), ROWS_4(8), ROWS_4(12),
                                                ROW(16)};

void ls_snappy_copy_short(const uint8_t *const *sources, const uint16_t *starts,
                          const uint16_t *moves, size_t count, uint8_t *out) {
    __m128i held = ls_load128(out - LS_SNAPPY_SHORT);
    size_t start = 0;
#ifndef __clang__ /* which cannot unroll this loop, and warns of that */
#pragma GCC unroll 2
#endif
    for (size_t i = 0; i < count; i++) {
        const size_t move = moves[i];
        const uint8_t *from = sources[i] + start;
        const size_t end = starts[i + 1];
        if (LS_UNLIKELY(move >= LS_SNAPPY_LONG_MOVE)) {
            ls_snappy_copy_awkward(out + start, from);
            held = ls_load128(out + end - LS_SNAPPY_SHORT);
        } else {
            const uint8_t *unused = shuffles;
            LS_COMPUTED(from, unused);
            const __m128i loaded = ls_load128(move >= 1 << LS_SNAPPY_OFFSET_SHIFT ? unused : from);
            held = _mm_shuffle_epi8(held, ls_load128(shuffles + move)) |
                   _mm_shuffle_epi8(loaded, ls_load128(shuffles + move + LS_SNAPPY_SHORT));
            ls_store128(out + end - LS_SNAPPY_SHORT, held);
        }
        start = end;
    }
}
