/* A map from rows, by their 128-bit fingerprints, to a number each. Start from {0}. */
#ifndef LS_TABLE_ICEBERG_ROW_SET_H
#define LS_TABLE_ICEBERG_ROW_SET_H

#include "base/bits.h"
#include "base/hash_table.h"

typedef struct ls_iceberg_row_set {
    ls_hash_table table;           /* over `items` */
    struct ls_iceberg_item *items; /* from malloc */
    size_t capacity;               /* of `items` */
    uint64_t *sieve;               /* once sealed: a bit for each row's hash, from malloc */
    size_t sieve_mask;             /* its bits, less one */
} ls_iceberg_row_set;

/* The row's number, or NULL. It stays in place until a row is added. */
int64_t *ls_iceberg_row_set_find(const ls_iceberg_row_set *set, ls_uint128 row);

/* A look-up in a large set waits on memory twice. Calling this for a few dozen rows first lets
 * those waits overlap. */
void ls_iceberg_row_set_prefetch(const ls_iceberg_row_set *set, const ls_uint128 *rows,
                                 size_t count);

/* Like find, but first adds a new row with the number `initial`. NULL when memory is out. */
int64_t *ls_iceberg_row_set_add(ls_iceberg_row_set *set, ls_uint128 row, int64_t initial);
void ls_iceberg_row_set_free(ls_iceberg_row_set *set);

/* Call after the last row is added. False when memory is out. */
bool ls_iceberg_row_set_seal(ls_iceberg_row_set *set);

/* For a sealed set: rules out most rows that it lacks, without a branch or a look at the table. */
static inline bool ls_iceberg_row_set_may_hold(const ls_iceberg_row_set *set, ls_uint128 row) {
    return ls_bits_get(set->sieve, (uint32_t)row & set->sieve_mask);
}

#endif
