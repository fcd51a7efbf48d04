/* The fast paths: one predicate on all values of an array. */
#ifndef LS_EXPR_MATCH_H
#define LS_EXPR_MATCH_H

#include "column/array.h"
#include "expr/expr.h"

/* These write a finished, padded bitmap of what ls_expr_test says. The bits of null rows are
 * arbitrary. The first takes a plain array of any type. */
ls_status ls_match(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                   size_t rows, uint64_t *out, ls_error *error);
void ls_match_strings(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                      size_t rows, uint64_t *out);

/* The same for LS_EXPR_COLUMNS, on plain or dictionary arrays. The second finds the rows of
 * strings, binaries and fixeds where `left` stands to `right` in one order. */
void ls_match_columns(const ls_runtime *runtime, const ls_expr *expr, const ls_array *left,
                      const ls_array *right, size_t rows, uint64_t *out);
void ls_match_string_columns(ls_order order, const ls_array *left, const ls_array *right,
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
