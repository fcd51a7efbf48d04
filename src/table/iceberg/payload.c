#include "table/iceberg/payload.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/json.h"
#include "exec/cache.h"
#include "table/iceberg/equality_deletes.h"
#include "table/iceberg/position_deletes.h"
#include "table/positions.h"

typedef struct mask_state {
    ls_arena arena; /* holds the arrays below */
    int64_t sequence;
    ls_positions *vectors;
    size_t vector_count;
    const ls_cached **held; /* beside `positions`; NULL for those that the stream holds */
    ls_iceberg_rows *positions;
    size_t position_count;
    ls_iceberg_equality *groups;
    size_t group_count;
    ls_filter keys;        /* the columns of all groups, one group after another */
    ls_iceberg_rows edges; /* of the runs of rows to give; without positions, all are given */
} mask_state;

static ls_status read_vector(const ls_source *source, const ls_json *json, ls_positions *vector,
                             ls_error *error) {
    const int64_t size = ls_json_integer(ls_json_get(json, "size"), -1);
    const int64_t cardinality = ls_json_integer(ls_json_get(json, "cardinality"), -1);
    ls_buffer *buffer = NULL;
    ls_status status = ls_source_read(source, ls_json_integer(ls_json_get(json, "offset"), -1),
                                      size, &buffer, 0, error);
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

static ls_status load_vector(const ls_runtime *runtime, const ls_json *json, mask_state *mask,
                             ls_error *error) {
    static const char *const KEYS[] = {"s path", "i offset", "i size", "i cardinality", NULL};
    const char *location = NULL;
    ls_source source;
    LS_TRY(ls_json_check_members(json, KEYS, error));
    LS_TRY(ls_json_copy_member(json, "path", &mask->arena, &location, error));
    LS_TRY(ls_source_open(runtime, location ? location : "", &source, error));
    const ls_status status =
        read_vector(&source, json, &mask->vectors[mask->vector_count++], error);
    ls_source_close(&source);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "its deletion vector in %s", source.location);
    }
    return status;
}

static ls_status load_positions(const ls_runtime *runtime, const ls_json *json, ls_slice data_file,
                                mask_state *mask, ls_error *error) {
    static const char *const KEYS[] = {"s path", "s format", "i sequence", "b shared", NULL};
    ls_iceberg_delete_file file = {.shared = ls_json_boolean(ls_json_get(json, "shared"), false)};
    const size_t index = mask->position_count++;
    LS_TRY(ls_json_check_members(json, KEYS, error));
    LS_TRY(ls_json_copy_member(json, "path", &mask->arena, &file.location, error));
    LS_TRY(ls_json_copy_member(json, "format", &mask->arena, &file.format, error));
    if (!file.location || !file.format || !data_file.data) {
        return LS_INVALID(error,
                          "position deletes need a path, a format, and the payload's 'file'");
    }
    return ls_iceberg_positions_load(runtime, &file, data_file, &mask->positions[index],
                                     &mask->held[index], error);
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

static ls_status take_edges(const ls_json *json, mask_state *mask, ls_error *error) {
    int64_t *edges = LS_ARENA_NEW(&mask->arena, int64_t, json->count);
    LS_TRY_ALLOCATE(edges, error);
    size_t count = 0;
    for (const ls_json *edge = json->first; edge; edge = edge->next, count++) {
        edges[count] = ls_json_integer(edge, -1);
        if (edges[count] <= (count ? edges[count - 1] : -1)) {
            return LS_INVALID(error, "the payload's 'rows' do not rise");
        }
    }
    mask->edges = (ls_iceberg_rows){edges, count};
    return LAKESCAN_OK;
}

static ls_status load(const ls_runtime *runtime, const char *payload, ls_json_parser *parser,
                      mask_state *mask, ls_error *error) {
    static const char *const KEYS[] = {"s file",     "i sequence", "a vectors", "a positions",
                                       "a equality", "a rows",     NULL};
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(parser && mask, error);
    LS_TRY(ls_json_parse(parser, ls_slice_of(payload), &root, error));
    LS_TRY(ls_json_check_members(root, KEYS, error));
    const ls_json *vectors = ls_json_get(root, "vectors");
    const ls_json *positions = ls_json_get(root, "positions");
    const ls_json *groups = ls_json_get(root, "equality");
    mask->sequence = ls_json_integer(ls_json_get(root, "sequence"), 0);
    mask->vectors = LS_ARENA_NEW(&mask->arena, ls_positions, vectors ? vectors->count : 0);
    mask->held = LS_ARENA_NEW(&mask->arena, const ls_cached *, positions ? positions->count : 0);
    mask->positions = LS_ARENA_NEW(&mask->arena, ls_iceberg_rows, positions ? positions->count : 0);
    mask->groups = LS_ARENA_NEW(&mask->arena, ls_iceberg_equality, groups ? groups->count : 0);
    LS_TRY_ALLOCATE(mask->vectors && mask->held && mask->positions && mask->groups, error);
    for (const ls_json *json = ls_json_members(vectors, LS_JSON_ARRAY); json; json = json->next) {
        LS_TRY(load_vector(runtime, json, mask, error));
    }
    for (const ls_json *json = ls_json_members(positions, LS_JSON_ARRAY); json; json = json->next) {
        LS_TRY(load_positions(runtime, json, ls_json_get_string(root, "file"), mask, error));
    }
    for (const ls_json *json = ls_json_members(groups, LS_JSON_ARRAY); json; json = json->next) {
        LS_TRY(ls_iceberg_equality_load(runtime, json, &mask->arena,
                                        &mask->groups[mask->group_count++], error));
    }
    LS_TRY(list_keys(mask, error));
    return ls_json_get(root, "rows") ? take_edges(ls_json_get(root, "rows"), mask, error)
                                     : LAKESCAN_OK;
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
    if (mask->edges.positions) {
        keep_runs(mask->edges, first_row, rows, selection);
    }
}

static ls_status test_keys(const void *state, ls_array *const *inputs, size_t rows, uint64_t *kept,
                           ls_error *error) {
    const mask_state *mask = state;
    for (size_t i = 0; i < mask->group_count; inputs += mask->groups[i++].schema.child_count) {
        LS_TRY(
            ls_iceberg_equality_apply(&mask->groups[i], mask->sequence, inputs, rows, kept, error));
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
    ls_arena_free(&mask->arena);
    free(mask);
}

ls_status ls_iceberg_open_payload(const ls_runtime *runtime, const ls_split *split,
                                  ls_row_mask *mask, ls_error *error) {
    ls_json_parser *parser = ls_json_parser_create();
    mask_state *state = calloc(1, sizeof *state);
    const ls_status status = load(runtime, split->payload, parser, state, error);
    ls_json_parser_free(parser);
    if (status == LAKESCAN_OK) {
        *mask = (ls_row_mask){apply_mask, &state->keys, test_keys, free_mask, state};
    } else if (state) {
        free_mask(state);
    }
    return status;
}

/* Equality deletes are loaded once for all splits, and fetch their own files ahead. */
void ls_iceberg_prefetch_payload(const ls_runtime *runtime, const ls_split *split,
                                 ls_prefetch *prefetch) {
    ls_prefetch_members(prefetch, runtime, split->payload, "vectors", "path", LS_NEED_ALL);
    ls_prefetch_members(prefetch, runtime, split->payload, "positions", "path", LS_NEED_END);
}
