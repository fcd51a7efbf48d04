#include "table/iceberg/difference.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/stream_cache.h"
#include "column/row_key.h"
#include "exec/file_scan.h"
#include "store/prefetch.h"
#include "table/iceberg/payload.h"
#include "table/iceberg/planner.h"
#include "table/iceberg/row_set.h"
#include "table/iceberg/summary.h"

/* The two sides of a snapshot. Rows that only the first has are deletes. */
enum { BEFORE, AFTER, SIDES };

/* Positions in a file. */
typedef struct bitmap {
    uint64_t *bits; /* from malloc */
    size_t length;  /* a multiple of 64 */
} bitmap;

typedef struct data_file {
    ls_split *splits[SIDES]; /* NULL on a side that does not have it */
    bitmap rows[SIDES];      /* those that only this side has */
} data_file;

typedef struct comparison {
    ls_runtime runtime; /* counts no file */
    const ls_iceberg_table *table;
    ls_arena *arena;
    ls_iceberg_row_set paths; /* to places in `files` */
    data_file *files;
    size_t file_count;
    const char *columns;             /* the position, then the table's own */
    bitmap *marking;                 /* of the file being read */
    int side;                        /* that it is read for */
    bool cancelling;                 /* rows are looked up in `twins`, and not added to it */
    ls_iceberg_row_set twins[SIDES]; /* how often each row is on a side and not yet cancelled */
    ls_prefetch ahead;               /* for the pass over the files that is under way */
    ls_text scratch;
} comparison;

static ls_status add_split(comparison *compare, int side, ls_split *split, ls_error *error) {
    const size_t count = compare->file_count;
    const int64_t *place = ls_iceberg_row_set_add(
        &compare->paths, ls_fingerprint(ls_slice_of(split->path), 0), (int64_t)count);
    const bool is_new = place && (size_t)*place == count;
    data_file *files = is_new ? ls_arena_grow(compare->arena, compare->files, count, sizeof *files)
                              : compare->files;
    if (!files || !place) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    compare->files = files;
    compare->file_count += is_new;
    ls_split **slot = &compare->files[*place].splits[side];
    ls_split_free(*slot);
    *slot = split;
    return LAKESCAN_OK;
}

static ls_status list_side(comparison *compare, const ls_query *query,
                           const ls_iceberg_snapshot *snapshot, int side, ls_error *error) {
    ls_planner *planner = NULL;
    ls_split *split = NULL;
    LS_TRY(ls_iceberg_plan(&compare->runtime, compare->table, query, snapshot, false, &planner,
                           error));
    ls_status status;
    while ((status = planner->next(planner, &split, error)) == LAKESCAN_OK && split &&
           (status = add_split(compare, side, split, error)) == LAKESCAN_OK) {
    }
    planner->free(planner);
    return status;
}

static ls_status mark_rows(void *state, const ls_array *batch, ls_error *error) {
    bitmap *rows = ((comparison *)state)->marking;
    const int64_t *positions = LS_BUFFER_AS(batch->children[0]->values, const int64_t);
    const size_t last = (size_t)positions[batch->length - 1];
    if (last >= rows->length) {
        const size_t length = ls_bits_words(2 * last + 1) * 64;
        uint64_t *bits = realloc(rows->bits, length / 8);
        LS_TRY_ALLOCATE(bits, error);
        memset(bits + rows->length / 64, 0, (length - rows->length) / 8);
        *rows = (bitmap){bits, length};
    }
    for (size_t i = 0; i < batch->length; i++) {
        ls_bits_set(rows->bits, (size_t)positions[i]);
    }
    return LAKESCAN_OK;
}

static bool is_unchanged(const data_file *file) {
    if (!file->splits[BEFORE] || !file->splits[AFTER]) {
        return false;
    }
    return ls_iceberg_same_deletes(file->splits[BEFORE]->payload, file->splits[AFTER]->payload);
}

static ls_status find_changed_rows(comparison *compare, data_file *file, ls_error *error) {
    ls_file_request request = {compare->table->base.shape, .columns = "_pos"};
    for (int side = 0; side < SIDES; side++) {
        request.split = file->splits[side];
        compare->marking = &file->rows[side];
        if (request.split) {
            LS_TRY(ls_file_scan_each(&compare->runtime, &request, mark_rows, compare, error));
        }
    }
    for (size_t i = 0; i < LS_MIN(file->rows[BEFORE].length, file->rows[AFTER].length) / 64; i++) {
        const uint64_t both = file->rows[BEFORE].bits[i] & file->rows[AFTER].bits[i];
        file->rows[BEFORE].bits[i] &= ~both;
        file->rows[AFTER].bits[i] &= ~both;
    }
    return LAKESCAN_OK;
}

static bool is_empty(bitmap rows) {
    return ls_bits_find(rows.bits, 0, rows.length, true) == rows.length;
}

static int64_t name_split(const ls_split *split, ls_text *location) {
    ls_text_add(location, split ? split->path : "");
    return split ? split->size : -1;
}

static int64_t name_changed_file(const void *state, size_t index, ls_text *location) {
    const data_file *file = &((const comparison *)state)->files[index];
    return name_split(is_unchanged(file) ? NULL : file->splits[!file->splits[BEFORE]], location);
}

static int64_t name_file_of_side(const void *state, size_t index, ls_text *location) {
    const comparison *compare = state;
    const data_file *file = &compare->files[index];
    return name_split(is_empty(file->rows[compare->side]) ? NULL : file->splits[compare->side],
                      location);
}

/* Makes the side's split give just its changed rows. */
static ls_status restrict_split(data_file *file, int side, ls_error *error) {
    const bitmap rows = file->rows[side];
    ls_split *split = file->splits[side];
    ls_iceberg_payload *payload = ls_iceberg_payload_create();
    LS_TRY_ALLOCATE(payload, error);
    size_t count = 0;
    for (size_t at = 0; (at = ls_bits_find(rows.bits, at, rows.length, true)) < rows.length;
         count += 2) {
        at = ls_bits_find(rows.bits, at, rows.length, false);
    }
    int64_t *edges = ls_payload_allocate(&payload->base, count, sizeof *edges);
    payload->edges = (ls_iceberg_rows){edges, count};
    split->rows = split->deleted_rows = 0;
    for (size_t i = 0, at = 0; edges && i < count; i++) {
        at = ls_bits_find(rows.bits, at, rows.length, i % 2 == 0);
        edges[i] = (int64_t)at;
        split->rows += i % 2 ? edges[i] - edges[i - 1] : 0;
    }
    return ls_payload_deliver(LAKESCAN_OK, &payload->base, &split->payload, error);
}

/* The first pass counts the deletes. The second cancels inserts against them, and counts those that
 * it cancelled; the third cancels as many deletes. */
static ls_status match_rows(void *state, const ls_array *batch, ls_error *error) {
    comparison *compare = state;
    const int64_t *positions = LS_BUFFER_AS(batch->children[0]->values, const int64_t);
    for (size_t row = 0; row < batch->length; row++) {
        const ls_uint128 key =
            ls_row_fingerprint(batch->children + 1, batch->child_count - 1, row, &compare->scratch);
        int64_t *twins = compare->cancelling
                             ? ls_iceberg_row_set_find(&compare->twins[!compare->side], key)
                             : NULL;
        const bool cancelled = twins && *twins > 0;
        if (cancelled) {
            --*twins;
            ls_bits_clear(compare->marking->bits, (size_t)positions[row]);
        }
        if (!compare->cancelling || (cancelled && compare->side == AFTER)) {
            int64_t *count = ls_iceberg_row_set_add(&compare->twins[compare->side], key, 0);
            LS_TRY_ALLOCATE(count, error);
            ++*count;
        }
    }
    return ls_text_check(&compare->scratch, error);
}

static ls_status read_side(comparison *compare, int side, bool cancelling, ls_error *error) {
    compare->side = side;
    compare->cancelling = cancelling;
    const ls_sequence files = {compare->file_count, LS_NEED_END, name_file_of_side, compare};
    ls_prefetch_free(&compare->ahead);
    for (size_t i = 0; i < compare->file_count; i++) {
        data_file *file = &compare->files[i];
        ls_prefetch_slide(&compare->ahead, &compare->runtime, files, i);
        if (!is_empty(file->rows[side])) {
            const ls_file_request request = {compare->table->base.shape, file->splits[side],
                                             .columns = compare->columns};
            compare->marking = &file->rows[side];
            LS_TRY(restrict_split(file, side, error));
            LS_TRY(ls_file_scan_each(&compare->runtime, &request, match_rows, compare, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status cancel_carried_rows(comparison *compare, ls_error *error) {
    bool changed[SIDES] = {false, false};
    for (size_t i = 0; i < compare->file_count * SIDES; i++) {
        changed[i % SIDES] |= !is_empty(compare->files[i / SIDES].rows[i % SIDES]);
    }
    if (!changed[BEFORE] || !changed[AFTER]) {
        return LAKESCAN_OK;
    }
    LS_TRY(read_side(compare, BEFORE, false, error));
    LS_TRY(read_side(compare, AFTER, true, error));
    return compare->twins[AFTER].table.count > 0 ? read_side(compare, BEFORE, true, error)
                                                 : LAKESCAN_OK;
}

static ls_status name_columns(comparison *compare, ls_error *error) {
    const ls_field *schema = &compare->table->base.shape.schema;
    ls_text text = {0};
    if (ls_field_child(schema, "_pos")) {
        return LS_UNSUPPORTED(error,
                              "the table has a column _pos, a name that the change feed needs");
    }
    ls_text_add(&text, "_pos");
    for (size_t i = 0; i < schema->child_count; i++) {
        if (!schema->children[i].hidden && schema->children[i].id != LS_NO_FIELD_ID) {
            ls_text_add(&text, ",");
            ls_text_add_quoted(&text, ls_slice_of(schema->children[i].name), '"');
        }
    }
    compare->columns = ls_arena_adopt(compare->arena, &text);
    LS_TRY_ALLOCATE(compare->columns, error);
    return LAKESCAN_OK;
}

static ls_status compare_sides(comparison *compare, const ls_query *query,
                               const ls_iceberg_snapshot *snapshot, ls_iceberg_changes *changes,
                               ls_error *error) {
    const ls_iceberg_snapshot *parent = ls_iceberg_find_snapshot(compare->table, snapshot->parent);
    if (!parent && ls_iceberg_had_parent(snapshot)) {
        return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                       "the changes of snapshot %" PRId64 " need its parent, which has expired",
                       snapshot->id);
    }
    LS_TRY(name_columns(compare, error));
    LS_TRY(list_side(compare, query, parent, BEFORE, error));
    LS_TRY(list_side(compare, query, snapshot, AFTER, error));
    const ls_sequence files = {compare->file_count, LS_NEED_END, name_changed_file, compare};
    for (size_t i = 0; i < compare->file_count; i++) {
        ls_prefetch_slide(&compare->ahead, &compare->runtime, files, i);
        if (!is_unchanged(&compare->files[i])) {
            LS_TRY(find_changed_rows(compare, &compare->files[i], error));
        }
    }
    LS_TRY(cancel_carried_rows(compare, error));
    changes->items = LS_ARENA_NEW(compare->arena, ls_iceberg_change, compare->file_count * SIDES);
    LS_TRY_ALLOCATE(changes->items, error);
    for (int side = 0; side < SIDES; side++) {
        for (data_file *file = compare->files; file && file < compare->files + compare->file_count;
             file++) {
            if (!is_empty(file->rows[side])) {
                LS_TRY(restrict_split(file, side, error));
                changes->items[changes->count++] =
                    (ls_iceberg_change){file->splits[side], side == AFTER};
                file->splits[side] = NULL;
            }
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_iceberg_difference(const ls_runtime *runtime, const ls_iceberg_table *table,
                                const ls_query *query, const ls_iceberg_snapshot *snapshot,
                                ls_arena *arena, ls_iceberg_changes *changes, ls_error *error) {
    ls_metrics counted = {0};
    ls_stream_cache deletes;
    comparison compare = {*runtime, table, .arena = arena};
    ls_stream_cache_start(&deletes);
    compare.runtime.metrics = &counted;
    compare.runtime.stream_cache = &deletes;
    *changes = (ls_iceberg_changes){0};
    const ls_status status = compare_sides(&compare, query, snapshot, changes, error);
    ls_prefetch_free(&compare.ahead);
    ls_metrics_add_reads(runtime->metrics, &counted);
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < compare.file_count; i++) {
            ls_split_free(compare.files[i].splits[side]);
            free(compare.files[i].rows[side].bits);
        }
        ls_iceberg_row_set_free(&compare.twins[side]);
    }
    ls_iceberg_row_set_free(&compare.paths);
    ls_text_free(&compare.scratch);
    ls_stream_cache_free(&deletes);
    return status;
}
