/* The values of an IN list: sorted for pruning, and a bitmap or a hash table for rows. */
#ifndef LS_EXPR_SET_H
#define LS_EXPR_SET_H

#include "column/array.h"

/* With more values than this to ask about, a Bloom filter costs time and hardly ever says no. */
enum { LS_MOST_PROBED_VALUES = 4096 };

typedef struct ls_set {
    const ls_value *values; /* ascending, each once */
    size_t count;           /* entries in `values` */
    ls_domain domain;       /* how they compare */
    /* Without a table, the values are integers that lie close together. Then this has a bit for
     * each from the least to the greatest, and a clear one after them. With a table, it has a bit
     * for each value's hash, which turns most other values away without a branch. */
    const uint64_t *bits;
    size_t last_bit;       /* the number of bits, less one */
    const uint64_t *table; /* open addressing; 0 is free */
    size_t mask;           /* entries in `table`, less one */
    /* A hash stands for just one value, so `table` holds hashes. Otherwise it holds the upper half
     * of a hash, above an index into `values` plus one. */
    bool hashes_suffice;
} ls_set;

/* Sorts `values`, of which there is at least one, in place and keeps them. False when memory is
 * out. */
bool ls_set_build(ls_domain domain, ls_value *values, size_t count, ls_arena *arena, ls_set *set);

/* How many of its values are below `value`, by binary search. */
size_t ls_set_rank(const ls_set *set, ls_value value);

/* In constant time. */
bool ls_set_contains(const ls_set *set, ls_value value);

/* The same for each row of a plain array that is not boolean, as a finished bitmap. */
void ls_set_match(const ls_set *set, const ls_array *array, size_t rows, uint64_t *out);

#endif
