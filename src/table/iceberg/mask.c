#include "table/iceberg/mask.h"

#include <inttypes.h>
#include <stdlib.h>

#include "exec/context_cache.h"
#include "table/iceberg/equality_deletes.h"
#include "table/iceberg/position_deletes.h"
#include "table/positions.h"

typedef struct mask_state {
    ls_arena arena;                    /* holds the arrays below */
    const ls_iceberg_payload *payload; /* retained */
    ls_positions *vectors;
    size_t vector_count;
    const ls_cached **held; /* beside `positions`; NULL for those that the stream holds */
    ls_iceberg_rows *positions;
    size_t position_count;
    ls_iceberg_equality *groups;
    size_t group_count;
    ls_filter keys; /* the columns of all groups, one group after another */
} mask_state;

static ls_status read_vector(const ls_source *source, const ls_iceberg_delete_file *file,
                             ls_positions *vector, ls_error *error) {
    const int64_t size = file->size;
    const int64_t cardinality = file->cardinality;
    ls_buffer *buffer = NULL;
    ls_status status = ls_source_read(source, file->offset, size, &buffer, 0, error);
    if (status == LAKESCAN_OK) {
        status =
            ls_positions_parse_framed(ls_cursor_over(buffer->data, (size_t)size), vector, error);
    }
    ls_buffer_release(buffer);
    LS_TRY(status);
    if (cardinality >= 0 && vector->cardinality != (uint64_t)cardinality) {
        return LS_CORRUPT(error, "it holds %" PRIu64 " rows, but its manifest counts %" PRId64,
                          vector->cardinality, cardinality);
    }
    return LAKESCAN_OK;
}

static ls_status load_vector(const ls_runtime *runtime, const ls_iceberg_delete_file *file,
                             mask_state *mask, ls_error *error) {
    ls_source source;
    LS_TRY(ls_source_open(runtime, file->location, &source, error));
    const ls_status status =
        read_vector(&source, file, &mask->vectors[mask->vector_count++], error);
    ls_source_close(&source);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "its deletion vector in %s", source.location);
    }
    return status;
}

static ls_status list_keys(mask_state *mask, ls_error *error) {
    ls_filter_column *columns = NULL;
    size_t count = 0;
    for (size_t i = 0; i < mask->group_count; i++) {
        for (size_t j = 0; j < mask->groups[i].schema.child_count; j++) {
            const ls_field **path =
                LS_ARENA_NEW(&mask->arena, const ls_field *, LS_MOST_NESTING + 1);
            columns = ls_arena_grow(&mask->arena, columns, count, sizeof *columns);
            LS_TRY_ALLOCATE(path && columns, error);
            size_t depth = 1;
            for (path[0] = &mask->groups[i].schema.children[j]; path[depth - 1]->child_count > 0;
                 depth++) {
                path[depth] = path[depth - 1]->children;
            }
            columns[count++] = (ls_filter_column){path, depth, path[depth - 1], false};
        }
    }
    mask->keys = (ls_filter){columns, .column_count = count};
    return LAKESCAN_OK;
}

static ls_status load(const ls_runtime *runtime, mask_state *mask, ls_error *error) {
    const ls_iceberg_payload *payload = mask->payload;
    mask->vectors = LS_ARENA_NEW(&mask->arena, ls_positions, payload->file_count);
    mask->held = LS_ARENA_NEW(&mask->arena, const ls_cached *, payload->file_count);
    mask->positions = LS_ARENA_NEW(&mask->arena, ls_iceberg_rows, payload->file_count);
    mask->groups = LS_ARENA_NEW(&mask->arena, ls_iceberg_equality, payload->group_count);
    LS_TRY_ALLOCATE(mask->vectors && mask->held && mask->positions && mask->groups, error);
    for (size_t i = 0; i < payload->file_count; i++) {
        if (!payload->files[i]->format) {
            LS_TRY(load_vector(runtime, payload->files[i], mask, error));
            continue;
        }
        const size_t index = mask->position_count++;
        LS_TRY(ls_iceberg_positions_load(runtime, payload->files[i], payload->file,
                                         &mask->positions[index], &mask->held[index], error));
    }
    for (size_t i = 0; i < payload->group_count; i++) {
        LS_TRY(ls_iceberg_equality_load(runtime, payload->groups[i], &mask->arena,
                                        &mask->groups[mask->group_count++], error));
    }
    return list_keys(mask, error);
}

static void keep_runs(ls_iceberg_rows edges, int64_t first_row, size_t rows, uint64_t *selection) {
    /* A row is inside a run if an odd number of edges is not above it. */
    size_t next = ls_iceberg_rows_rank(edges, first_row + 1);
    for (size_t at = 0, end; at < rows; at = end, next++) {
        end = next < edges.count ? LS_MIN((size_t)(edges.positions[next] - first_row), rows) : rows;
        if (next % 2 == 0) {
            ls_bits_assign(selection, at, end, false);
        }
    }
}

static void apply_mask(const void *state, int64_t first_row, size_t rows, uint64_t *selection) {
    const mask_state *mask = state;
    for (size_t i = 0; i < mask->vector_count; i++) {
        ls_positions_remove(&mask->vectors[i], first_row, rows, selection);
    }
    for (size_t i = 0; i < mask->position_count; i++) {
        const ls_iceberg_rows deleted = mask->positions[i];
        for (size_t at = ls_iceberg_rows_rank(deleted, first_row);
             at < deleted.count && (size_t)(deleted.positions[at] - first_row) < rows; at++) {
            ls_bits_clear(selection, (size_t)(deleted.positions[at] - first_row));
        }
    }
    if (mask->payload->edges.positions) {
        keep_runs(mask->payload->edges, first_row, rows, selection);
    }
}

static ls_status test_keys(const void *state, ls_array *const *inputs, size_t rows, uint64_t *kept,
                           ls_error *error) {
    const mask_state *mask = state;
    for (size_t i = 0; i < mask->group_count; inputs += mask->groups[i++].schema.child_count) {
        LS_TRY(ls_iceberg_equality_apply(&mask->groups[i], mask->payload->sequence, inputs, rows,
                                         kept, error));
    }
    return LAKESCAN_OK;
}

static void free_mask(void *state) {
    mask_state *mask = state;
    for (size_t i = 0; i < mask->vector_count; i++) {
        ls_positions_free(&mask->vectors[i]);
    }
    for (size_t i = 0; i < mask->position_count; i++) {
        ls_cached_release(mask->held[i]);
    }
    ls_payload_release(&mask->payload->base);
    ls_arena_free(&mask->arena);
    free(mask);
}

ls_status ls_iceberg_open_payload(const ls_runtime *runtime, const ls_split *split,
                                  ls_row_mask *mask, ls_error *error) {
    mask_state *state = calloc(1, sizeof *state);
    LS_TRY_ALLOCATE(state, error);
    state->payload = (const ls_iceberg_payload *)ls_payload_retain(split->payload);
    const ls_status status = load(runtime, state, error);
    if (status == LAKESCAN_OK) {
        *mask = (ls_row_mask){apply_mask, &state->keys, test_keys, free_mask, state};
    } else {
        free_mask(state);
    }
    return status;
}

/* Equality deletes are loaded once for all splits, and fetch their own files ahead. */
void ls_iceberg_prefetch_payload(const ls_runtime *runtime, const ls_split *split,
                                 ls_prefetch *prefetch) {
    const ls_iceberg_payload *payload = (const ls_iceberg_payload *)split->payload;
    for (size_t i = 0; i < LS_MIN(payload->file_count, LS_MOST_PAYLOAD_PREFETCHES); i++) {
        const ls_iceberg_delete_file *file = payload->files[i];
        ls_prefetch_add(prefetch, runtime, file->location, -1,
                        file->format ? LS_NEED_END : LS_NEED_ALL);
    }
}
