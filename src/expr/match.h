/* The fast paths: one range, IN or LIKE on all values of a plain array. */
#ifndef LS_EXPR_MATCH_H
#define LS_EXPR_MATCH_H

#include "column/array.h"
#include "expr/expr.h"

/* These write a finished, padded bitmap of what ls_expr_test says. The bits of null rows are
 * arbitrary. The first takes every type. */
ls_status ls_match(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                   size_t rows, uint64_t *out, ls_error *error);
void ls_match_strings(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                      size_t rows, uint64_t *out);

/* Fills the bitmap `out` from `test`, an expression of the variable `row`, a word at a time. */
#define LS_FILL_BITS(out, rows, test)                                                              \
    for (size_t first_ = 0; first_ < (rows); first_ += 64) {                                       \
        const size_t end_ = LS_MIN(first_ + 64, (rows));                                           \
        uint64_t word_ = 0;                                                                        \
        for (size_t row = first_; row < end_; row++) {                                             \
            word_ |= (uint64_t)(test) << (row - first_);                                           \
        }                                                                                          \
        (out)[first_ / 64] = word_;                                                                \
    }

#endif
