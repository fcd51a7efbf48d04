/* Finds items by hash. The caller keeps the items in an array and compares them; the table holds
 * only their indices, in 8 bytes a slot. Start from {0}.
 *
 *   ls_probe probe = ls_hash_table_probe(&table, hash);
 *   for (size_t item; ls_probe_next(&probe, &item);) { ...compare items[item]... } */
#ifndef LS_BASE_HASH_TABLE_H
#define LS_BASE_HASH_TABLE_H

#include "base/int128.h"
#include "base/text.h"

typedef struct ls_hash_table {
    uint64_t *slots; /* 32 bits of the hash above the item's index plus one; 0 is free */
    size_t mask;     /* the number of slots, less one */
    size_t count;    /* slots in use */
} ls_hash_table;

typedef struct ls_probe {
    const ls_hash_table *table;
    uint32_t hash; /* what is looked for */
    size_t at;     /* the next slot to look at, before masking */
} ls_probe;

uint64_t ls_hash(ls_slice bytes);

/* One to one, so it can stand for the value. */
static inline uint64_t ls_hash_integer(uint64_t value) {
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15ULL;
    return value ^ value >> 32;
}

/* Wide enough to stand for the bytes themselves. */
ls_uint128 ls_fingerprint(ls_slice bytes, uint64_t seed);

static inline ls_probe ls_hash_table_probe(const ls_hash_table *table, uint64_t hash) {
    return (ls_probe){table, (uint32_t)hash, (uint32_t)hash};
}

/* Gives the next item that may have the hash; false when there is no more. */
static inline bool ls_probe_next(ls_probe *probe, size_t *item) {
    const ls_hash_table *table = probe->table;
    while (table->slots && table->slots[probe->at & table->mask]) {
        const uint64_t slot = table->slots[probe->at++ & table->mask];
        if (slot >> 32 == probe->hash) {
            *item = (uint32_t)slot - 1;
            return true;
        }
    }
    return false;
}

/* Adds an item without looking for an equal one. False when memory is out. */
bool ls_hash_table_add(ls_hash_table *table, uint64_t hash, size_t item);
void ls_hash_table_free(ls_hash_table *table);

static inline size_t ls_hash_table_bytes(const ls_hash_table *table) {
    return table->slots ? (table->mask + 1) * sizeof *table->slots : 0;
}

#endif
