#include "exec/coalesce.h"

#include <stdlib.h>

#include "column/concatenate.h"

/* Above one part in SMALL_SHARE of a full batch, the copy costs more than the batch. */
enum { FULL_BYTES = 8 << 20, SMALL_SHARE = 8 };

static size_t full_bytes(const ls_execution *execution) {
    return (size_t)LS_MIN(ls_pool_limit(execution->runtime.account->pool) / 16, FULL_BYTES);
}

static ls_status add_to_run(ls_coalescer *coalescer, ls_chunk chunk, size_t bytes,
                            ls_error *error) {
    if (coalescer->count == coalescer->capacity) {
        const size_t capacity = 2 * coalescer->capacity + 8;
        ls_array **batches = realloc(coalescer->batches, capacity * sizeof(ls_array *));
        if (!batches) {
            ls_array_release(chunk.batch);
            return LS_OUT_OF_MEMORY(error);
        }
        coalescer->batches = batches;
        coalescer->capacity = capacity;
    }
    coalescer->batches[coalescer->count++] = chunk.batch;
    coalescer->rows += chunk.batch->length;
    coalescer->span += chunk.span;
    coalescer->bytes += bytes;
    coalescer->split_number = chunk.split_number;
    return LAKESCAN_OK;
}

ls_status ls_coalescer_push(ls_coalescer *coalescer, const ls_execution *execution, ls_chunk chunk,
                            ls_error *error) {
    const size_t full_span = execution->query->batch_rows;
    assert(!coalescer->after.batch);
    if (!chunk.batch) {
        coalescer->span += coalescer->count > 0 ? chunk.span : 0;
        return LAKESCAN_OK;
    }
    /* A run that has begun takes whatever fits. */
    const size_t share = coalescer->count > 0 ? 1 : SMALL_SHARE;
    const bool apart = execution->query->splits_apart && coalescer->count > 0 &&
                       chunk.split_number != coalescer->split_number;
    if (!apart && !execution->internal && !execution->runtime.reference &&
        coalescer->span + chunk.span <= full_span / share) {
        const size_t bytes = ls_array_size_to_concatenate(chunk.batch);
        if (coalescer->bytes + bytes <= full_bytes(execution) / share) {
            return add_to_run(coalescer, chunk, bytes, error);
        }
    }
    coalescer->after = chunk;
    return LAKESCAN_OK;
}

static void clear_run(ls_coalescer *coalescer) {
    for (size_t i = 0; i < coalescer->count; i++) {
        ls_array_release(coalescer->batches[i]);
    }
    coalescer->count = coalescer->rows = coalescer->span = coalescer->bytes = 0;
}

ls_status ls_coalescer_pop(ls_coalescer *coalescer, const ls_execution *execution, size_t enough,
                           ls_chunk *chunk, ls_error *error) {
    const ls_chunk after = coalescer->after;
    *chunk = (ls_chunk){0};
    if (coalescer->count == 0) {
        *chunk = after;
        coalescer->after = (ls_chunk){0};
        return LAKESCAN_OK;
    }
    if (!after.batch && coalescer->rows < enough &&
        coalescer->span < execution->query->batch_rows) {
        return LAKESCAN_OK;
    }
    *chunk = (ls_chunk){NULL, coalescer->span, coalescer->split_number};
    LS_TRY(ls_array_concatenate(&execution->runtime, coalescer->batches, coalescer->count,
                                &chunk->batch, error));
    clear_run(coalescer);
    coalescer->after = (ls_chunk){0};
    const ls_status status = ls_coalescer_push(coalescer, execution, after, error);
    if (status != LAKESCAN_OK) {
        ls_array_replace(&chunk->batch, NULL);
    }
    return status;
}

void ls_coalescer_free(ls_coalescer *coalescer) {
    clear_run(coalescer);
    ls_array_release(coalescer->after.batch);
    free(coalescer->batches);
}
