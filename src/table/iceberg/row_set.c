#include "table/iceberg/row_set.h"

#include <stdlib.h>

struct ls_iceberg_item {
    uint64_t low; /* in halves, which need no padding */
    uint64_t high;
    int64_t number;
};

int64_t *ls_iceberg_row_set_find(const ls_iceberg_row_set *set, ls_uint128 row) {
    ls_probe probe = ls_hash_table_probe(&set->table, (uint64_t)row);
    for (size_t item; ls_probe_next(&probe, &item);) {
        if (set->items[item].low == (uint64_t)row &&
            set->items[item].high == (uint64_t)(row >> 64)) {
            return &set->items[item].number;
        }
    }
    return NULL;
}

void ls_iceberg_row_set_prefetch(const ls_iceberg_row_set *set, const ls_uint128 *rows,
                                 size_t count) {
    for (size_t i = 0; set->table.slots && i < count; i++) {
        __builtin_prefetch(&set->table.slots[(uint32_t)rows[i] & set->table.mask]);
    }
    for (size_t i = 0, item; i < count; i++) {
        ls_probe probe = ls_hash_table_probe(&set->table, (uint64_t)rows[i]);
        if (ls_probe_next(&probe, &item)) {
            __builtin_prefetch(&set->items[item]);
        }
    }
}

int64_t *ls_iceberg_row_set_add(ls_iceberg_row_set *set, ls_uint128 row, int64_t initial) {
    int64_t *found = ls_iceberg_row_set_find(set, row);
    const size_t count = set->table.count;
    if (found) {
        return found;
    }
    if (count == set->capacity) {
        const size_t capacity = LS_MAX(2 * count, 64);
        struct ls_iceberg_item *items = realloc(set->items, capacity * sizeof *items);
        if (!items) {
            return NULL;
        }
        set->items = items;
        set->capacity = capacity;
    }
    set->items[count] = (struct ls_iceberg_item){(uint64_t)row, (uint64_t)(row >> 64), initial};
    return ls_hash_table_add(&set->table, (uint64_t)row, count) ? &set->items[count].number : NULL;
}

bool ls_iceberg_row_set_seal(ls_iceberg_row_set *set) {
    enum { BITS_PER_SLOT = 8 };
    const size_t bits = LS_MAX((set->table.mask + 1) * BITS_PER_SLOT, 64);
    set->sieve = calloc(bits / 64, sizeof *set->sieve);
    set->sieve_mask = bits - 1;
    for (size_t i = 0; set->sieve && i < set->table.count; i++) {
        ls_bits_set(set->sieve, (uint32_t)set->items[i].low & set->sieve_mask);
    }
    return set->sieve != NULL;
}

void ls_iceberg_row_set_free(ls_iceberg_row_set *set) {
    ls_hash_table_free(&set->table);
    free(set->items);
    free(set->sieve);
    *set = (ls_iceberg_row_set){0};
}
