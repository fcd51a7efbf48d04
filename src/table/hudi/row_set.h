/* A set of row numbers, as a bitmap that grows with the highest. */
#ifndef LS_TABLE_HUDI_ROW_SET_H
#define LS_TABLE_HUDI_ROW_SET_H

#include "base/bits.h"
#include "base/runtime.h"
#include "base/text.h"

/* Start from {0}, and release `bits` in the end. */
typedef struct ls_hudi_rows {
    ls_buffer *bits;
    size_t limit; /* the bits that it has; a multiple of 64 */
} ls_hudi_rows;

ls_status ls_hudi_rows_grow(const ls_runtime *runtime, ls_hudi_rows *rows, size_t row,
                            ls_error *error);

static inline ls_status ls_hudi_rows_add(const ls_runtime *runtime, ls_hudi_rows *rows, size_t row,
                                         ls_error *error) {
    if (row >= rows->limit) {
        LS_TRY(ls_hudi_rows_grow(runtime, rows, row, error));
    }
    ls_bits_set(LS_BUFFER_AS(rows->bits, uint64_t), row);
    return LAKESCAN_OK;
}

/* The first row from `row` on, or `limit`. */
static inline size_t ls_hudi_rows_next(const ls_hudi_rows *rows, size_t row) {
    return row < rows->limit
               ? ls_bits_find(LS_BUFFER_AS(rows->bits, const uint64_t), row, rows->limit, true)
               : rows->limit;
}

/* Of `count` bits from `first_row` on, keeps those in the set, or with `invert` all the others. */
void ls_hudi_rows_select(const ls_hudi_rows *rows, bool invert, size_t first_row, size_t count,
                         uint64_t *selection);

/* Reads the record positions of a block's header into an empty set. It stays empty unless they are
 * well-formed, exactly `count`, and not absurdly high. */
ls_status ls_hudi_rows_parse(const ls_runtime *runtime, ls_slice base64, int64_t count,
                             ls_hudi_rows *rows, ls_error *error);

#endif
