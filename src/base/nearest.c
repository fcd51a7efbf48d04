/* "Did you mean" suggestions, by edit distance. */
#include "base/text.h"

enum { LONGEST_COMPARED = 64 };

static bool same_letter(char a, char b) {
    return ls_slice_equal_ignoring_case((ls_slice){&a, 1}, (ls_slice){&b, 1});
}

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(ls_slice a, ls_slice b) {
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    const size_t rows = LS_MIN(a.length, LONGEST_COMPARED);
    const size_t columns = LS_MIN(b.length, LONGEST_COMPARED);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = LS_MIN(cost[i - 1][j], cost[i][j - 1]) + 1U;
                const size_t replaced =
                    cost[i - 1][j - 1] + (size_t)!same_letter(a.data[i - 1], b.data[j - 1]);
                best = LS_MIN(best, replaced);
            }
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1])) {
                best = LS_MIN(best, cost[i - 2][j - 2] + 1U);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void ls_nearest_offer(ls_nearest *nearest, const char *candidate) {
    const ls_slice offered = ls_slice_of(candidate);
    const size_t distance = edit_distance(nearest->typed, offered);
    const size_t allowed = (LS_MAX(nearest->typed.length, offered.length) + 1) / 2;
    const bool shortens =
        nearest->typed.length >= 3 && ls_slice_starts_ignoring_case(offered, nearest->typed);
    if ((distance <= allowed || shortens) && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
