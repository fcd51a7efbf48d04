/* Sorting many values, several times faster than qsort does. */
#ifndef LS_EXPR_SORT_H
#define LS_EXPR_SORT_H

#include "column/value.h"

/* Into the order of ls_value_compare. False when memory is out. */
bool ls_values_sort(ls_domain domain, ls_value *values, size_t count);

/* A word for a float. Words are equal, and ordered, as ls_value_compare has their floats. */
static inline uint64_t ls_real_to_word(double real) {
    const uint64_t sign = 1ULL << 63;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return isnan(real) ? UINT64_MAX : real < 0 ? ~bits : bits | sign;
}

#endif
