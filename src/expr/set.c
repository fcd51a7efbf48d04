/* Sets of values. The table is at most a quarter full, so that most misses take one step. */
#include "expr/set.h"

#include <stdlib.h>

#include "base/hash_table.h"

static int compare_integers(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_INTEGER, *(const ls_value *)a, *(const ls_value *)b);
}

static int compare_reals(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_REAL, *(const ls_value *)a, *(const ls_value *)b);
}

static int compare_bytes(const void *a, const void *b) {
    return ls_value_compare(LS_DOMAIN_BYTES, *(const ls_value *)a, *(const ls_value *)b);
}

static size_t hash_value(ls_domain domain, ls_value value) {
    if (domain == LS_DOMAIN_BYTES) {
        return ls_hash(value.bytes);
    }
    uint64_t word = 0; /* also for both zeros and for every NaN, whose bits differ */
    if (domain == LS_DOMAIN_INTEGER) {
        word = (uint64_t)value.integer + (uint64_t)((ls_uint128)value.integer >> 64) * 31;
    } else if (value.real != 0 && !isnan(value.real)) {
        memcpy(&word, &value.real, sizeof word);
    }
    return ls_hash_integer(word);
}

bool ls_set_build(ls_domain domain, ls_value *values, size_t count, ls_arena *arena, ls_set *set) {
    qsort(values, count, sizeof *values,
          domain == LS_DOMAIN_INTEGER ? compare_integers
          : domain == LS_DOMAIN_REAL  ? compare_reals
                                      : compare_bytes);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct == 0 || ls_value_compare(domain, values[distinct - 1], values[i]) != 0) {
            values[distinct++] = values[i];
        }
    }
    size_t size = 1;
    while (size < distinct * 4) {
        size *= 2;
    }
    size_t *table = LS_ARENA_NEW(arena, size_t, size);
    if (!table) {
        return false;
    }
    *set = (ls_set){values, distinct, domain, table, size - 1};
    for (size_t i = 0; i < distinct; i++) {
        size_t at = hash_value(domain, values[i]) & set->mask;
        while (table[at]) {
            at = (at + 1) & set->mask;
        }
        table[at] = i + 1;
    }
    return true;
}

size_t ls_set_rank(const ls_set *set, ls_value value) {
    size_t below = 0;
    for (size_t end = set->count; below < end;) {
        const size_t middle = below + (end - below) / 2;
        if (ls_value_compare(set->domain, set->values[middle], value) < 0) {
            below = middle + 1;
        } else {
            end = middle;
        }
    }
    return below;
}

bool ls_set_contains(const ls_set *set, ls_value value) {
    for (size_t at = hash_value(set->domain, value) & set->mask; set->table[at];
         at = (at + 1) & set->mask) {
        if (ls_value_compare(set->domain, set->values[set->table[at] - 1], value) == 0) {
            return true;
        }
    }
    return false;
}
