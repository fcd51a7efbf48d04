/* Rows that the reader puts together in memory, in the table's own types. */
#ifndef LS_TABLE_HUDI_BATCHES_H
#define LS_TABLE_HUDI_BATCHES_H

#include "table/hudi/slice.h"

/* The top-level columns that the slice's query and its commit range need, whole. */
ls_status ls_hudi_needed_columns(const ls_hudi_slice *slice, ls_arena *arena, ls_field *schema,
                                 ls_error *error);

/* Start from {arena}. */
typedef struct ls_hudi_batches {
    ls_arena *arena;
    ls_array **batches;
    size_t count;
} ls_hudi_batches;

/* A visitor that retains each batch. */
ls_status ls_hudi_batches_add(void *batches, const ls_array *batch, ls_error *error);

/* Unless `status` is a failure, joins them into one of `schema`. Releases them either way. */
ls_status ls_hudi_batches_join(ls_status status, const ls_runtime *runtime,
                               ls_hudi_batches *batches, const ls_field *schema, ls_array **joined,
                               ls_error *error);

#endif
