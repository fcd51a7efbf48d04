/* Each value is summed up by the first 32 bits in which the values differ. A radix sort orders
 * those, and each run of equal ones is then sorted in the same way. */
#include "expr/sort.h"

#include <stdlib.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEWEST_FOR_RADIX = 256, MOST_ROUNDS = 16 };

static int compare_integers(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_INTEGER, *(const ls_value *)a, *(const ls_value *)b);
}

static int compare_reals(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_REAL, *(const ls_value *)a, *(const ls_value *)b);
}

static int compare_bytes(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_BYTES, *(const ls_value *)a, *(const ls_value *)b);
}

static ls_int128 number_of(ls_domain domain, ls_value value) {
    return domain == LS_DOMAIN_REAL ? ls_real_to_word(value.real) : value.integer;
}

/* These give each value an entry: its summary above its index. */
static void sum_up_numbers(ls_domain domain, const ls_value *values, size_t count,
                           uint64_t *entries) {
    ls_int128 least = LS_INT128_MAX;
    ls_int128 greatest = LS_INT128_MIN;
    for (size_t i = 0; i < count; i++) {
        const ls_int128 number = number_of(domain, values[i]);
        least = LS_MIN(least, number);
        greatest = LS_MAX(greatest, number);
    }
    int shift = 0;
    while (((ls_uint128)greatest - (ls_uint128)least) >> shift > UINT32_MAX) {
        shift++;
    }
    for (size_t i = 0; i < count; i++) {
        const ls_uint128 offset = (ls_uint128)number_of(domain, values[i]) - (ls_uint128)least;
        entries[i] = (uint64_t)(offset >> shift) << 32 | i;
    }
}

static void sum_up_bytes(const ls_value *values, size_t count, uint64_t *entries) {
    size_t shared = values[0].bytes.length;
    for (size_t i = 1; i < count && shared > 0; i++) {
        const ls_slice bytes = values[i].bytes;
        size_t same = 0;
        while (same < LS_MIN(shared, bytes.length) &&
               bytes.data[same] == values[0].bytes.data[same]) {
            same++;
        }
        shared = same;
    }
    for (size_t i = 0; i < count; i++) {
        const ls_slice bytes = values[i].bytes;
        uint64_t summary = 0;
        for (size_t at = shared; at < shared + 4; at++) {
            summary = summary << 8 | (at < bytes.length ? (uint8_t)bytes.data[at] : 0);
        }
        entries[i] = summary << 32 | i;
    }
}

static void sort_by_digit(const uint64_t *entries, size_t count, int shift, uint64_t *out) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(entries[i] >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        out[starts[(entries[i] >> shift) % DIGITS]++] = entries[i];
    }
}

static bool is_sorted(ls_domain domain, const ls_value *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (ls_value_compare(domain, values[i - 1], values[i]) > 0) {
            return false;
        }
    }
    return true;
}

/* `entries` and `spare` have room for `count`. */
static void sort(ls_domain domain, ls_value *values, size_t count, int rounds, uint64_t *entries,
                 ls_value *spare) {
    if (is_sorted(domain, values, count)) {
        return;
    }
    if (count < FEWEST_FOR_RADIX || rounds == 0) {
        qsort(values, count, sizeof *values,
              domain == LS_DOMAIN_INTEGER ? compare_integers
              : domain == LS_DOMAIN_REAL  ? compare_reals
                                          : compare_bytes);
        return;
    }
    uint64_t *other = (uint64_t *)spare;
    if (domain == LS_DOMAIN_BYTES) {
        sum_up_bytes(values, count, other);
    } else {
        sum_up_numbers(domain, values, count, other);
    }
    sort_by_digit(other, count, 32, entries);
    sort_by_digit(entries, count, 32 + DIGIT_BITS, other);
    sort_by_digit(other, count, 32 + 2 * DIGIT_BITS, entries);
    for (size_t i = 0; i < count; i++) {
        spare[i] = values[(uint32_t)entries[i]];
    }
    memcpy(values, spare, count * sizeof *values);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && entries[end] >> 32 == entries[start] >> 32) {
            end++;
        }
        sort(domain, values + start, end - start, rounds - 1, entries + start, spare);
    }
}

bool ls_values_sort(ls_domain domain, ls_value *values, size_t count) {
    if (count < FEWEST_FOR_RADIX || count > UINT32_MAX) {
        sort(domain, values, count, 0, NULL, NULL);
        return true;
    }
    ls_value *spare = malloc(count * (sizeof(ls_value) + sizeof(uint64_t)));
    if (spare) {
        sort(domain, values, count, MOST_ROUNDS, (uint64_t *)(spare + count), spare);
    }
    const bool sorted = spare != NULL;
    free(spare);
    return sorted;
}
