/* Joins small batches into full ones, in order.
 *
 * A batch is small or full by the rows that it was chosen from, not by those that it has. So the
 * few rows that a filter finds in a large row group are neither copied nor held back. */
#ifndef LS_EXEC_COALESCE_H
#define LS_EXEC_COALESCE_H

#include "exec/fragment.h"

/* Start from {0}. */
typedef struct ls_coalescer {
    ls_array **batches; /* the run so far; the first is small */
    size_t count;
    size_t capacity;
    size_t rows; /* of the run, as are the next two */
    size_t span;
    size_t bytes;
    size_t split_number; /* of its last batch */
    ls_chunk after;      /* the chunk that ended the run, if one has */
} ls_coalescer;

/* Takes the chunk. Pop until nothing comes before pushing again. */
ls_status ls_coalescer_push(ls_coalescer *coalescer, const ls_execution *execution, ls_chunk chunk,
                            ls_error *error);

/* Gives the next chunk if it is full, or has `enough` rows; else one without a batch. */
ls_status ls_coalescer_pop(ls_coalescer *coalescer, const ls_execution *execution, size_t enough,
                           ls_chunk *chunk, ls_error *error);

static inline bool ls_coalescer_is_empty(const ls_coalescer *coalescer) {
    return coalescer->count == 0 && !coalescer->after.batch;
}

void ls_coalescer_free(ls_coalescer *coalescer);

#endif
