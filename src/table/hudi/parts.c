#include "table/hudi/parts.h"

#include <stdlib.h>

#include "file/memory.h"
#include "table/hudi/batches.h"
#include "table/hudi/cdc.h"
#include "table/hudi/deletes.h"
#include "table/hudi/merge.h"
#include "table/hudi/merge_cache.h"
#include "table/hudi/metadata_index.h"
#include "table/hudi/partial.h"
#include "table/hudi/spark.h"

static const char *const CHANGE_TYPES[LS_HUDI_CHANGE_COUNT] = {
    "insert", "delete", "update_preimage", "update_postimage"};

typedef enum part_kind {
    SELECTED, /* a source's selected rows */
    ALL_BUT,  /* its others */
    PIECED,   /* `count` of the selection's pieced rows, from `first` on */
    IMAGES,   /* the images in run `first` of a CDC block */
    INDEXED   /* `count` of the metadata table's records, from `first` on */
} part_kind;

typedef struct recipe {
    part_kind kind;
    ls_hudi_change change;
    size_t source;
    size_t first;
    size_t count;
} recipe;

typedef struct part {
    ls_opener base;
    ls_hudi_slice *slice;
    recipe recipe;
    ls_arena arena; /* holds the schema of rows in memory */
} part;

typedef struct part_planner {
    ls_planner base;
    ls_hudi_slice *slice;
    const ls_split *split; /* that the parts stand for */
    recipe *recipes;       /* those still to come */
    size_t count;
} part_planner;

static const ls_field COMMIT_TIME = {.name = LS_HUDI_COMMIT_TIME,
                                     .id = LS_NO_FIELD_ID,
                                     .type = {.kind = LS_STRING},
                                     .nullable = true};
static const ls_field *const COMMIT_TIME_PATH[] = {&COMMIT_TIME};
static const ls_filter_column COMMIT_TIME_COLUMN = {COMMIT_TIME_PATH, 1, &COMMIT_TIME, false};
static const ls_filter RANGE_KEYS = {.columns = &COMMIT_TIME_COLUMN, .column_count = 1};

static void select_rows(const void *state, int64_t first_row, size_t rows, uint64_t *selection) {
    const part *self = state;
    const recipe *how = &self->recipe;
    ls_hudi_rows_select(&self->slice->selections[how->change].rows[how->source],
                        how->kind == ALL_BUT, (size_t)first_row, rows, selection);
}

/* Rows that are made in memory come from admitted ones. */
static const ls_hudi_admission *admission_of(const part *self) {
    const ls_hudi_slice *slice = self->slice;
    return self->recipe.kind <= ALL_BUT
               ? ls_hudi_admission_of(slice, &slice->sources.blocks[self->recipe.source])
               : NULL;
}

static bool is_in_range(const ls_hudi_payload *payload, ls_slice time) {
    return !payload->range_start.data || (ls_slice_compare(time, payload->range_start) >= 0 &&
                                          !ls_hudi_times_have(&payload->outside, time));
}

static ls_status keep_range(const void *state, ls_array *const *inputs, size_t rows, uint64_t *kept,
                            ls_error *error) {
    const ls_hudi_payload *payload = ((const part *)state)->slice->payload;
    const ls_hudi_admission *admit = admission_of(state);
    ls_slice last = ls_slice_of("");
    bool inside = false;
    if (payload->range_start.data && inputs[0]->null_count > 0) {
        return LS_CORRUPT(error, "a row has no %s", LS_HUDI_COMMIT_TIME);
    }
    for (size_t row = 0; row < rows; row++) {
        if (ls_array_is_null(inputs[0], row)) {
            ls_bits_clear(kept, row);
            continue;
        }
        const ls_slice time = ls_array_value(inputs[0], row).bytes;
        if (time.data != last.data || time.length != last.length) {
            inside = is_in_range(payload, time) && (!admit || ls_hudi_admits(admit, time));
            last = time;
        }
        if (!inside) {
            ls_bits_clear(kept, row);
        }
    }
    return LAKESCAN_OK;
}

static ls_status make_rows(const part *self, const ls_field *schema, ls_array **rows,
                           ls_error *error) {
    const ls_hudi_slice *slice = self->slice;
    const recipe *how = &self->recipe;
    if (how->kind == IMAGES) {
        return ls_hudi_cdc_read_images(slice, &slice->sources.blocks[how->source], how->first,
                                       how->change, schema, rows, error);
    }
    if (how->kind == INDEXED) {
        return ls_hudi_index_rows(slice->runtime, slice->index, how->first, how->count, schema,
                                  rows, error);
    }
    const ls_buffer *pieced = slice->selections[how->change].pieced;
    return ls_hudi_piece_together(slice, LS_BUFFER_AS(pieced, const ls_hudi_origin) + how->first,
                                  how->count, schema, rows, error);
}

static ls_status open_part(ls_opener *opener, const ls_runtime *runtime,
                           const ls_file_options *options, ls_file **file, ls_row_mask *mask,
                           ls_error *error) {
    part *self = (part *)opener;
    const ls_hudi_slice *slice = self->slice;
    const bool stored = self->recipe.kind <= ALL_BUT;
    const bool by_time = slice->payload->range_start.data || admission_of(self);
    *mask = (ls_row_mask){stored ? select_rows : NULL, by_time ? &RANGE_KEYS : NULL, keep_range,
                          NULL, self};
    if (stored) {
        return ls_hudi_slice_open_source(
            slice, runtime, &slice->sources.blocks[self->recipe.source], options, file, error);
    }
    ls_field schema;
    ls_array *rows = NULL;
    LS_TRY(ls_hudi_needed_columns(slice, &self->arena, &schema, error));
    LS_TRY(make_rows(self, &schema, &rows, error));
    const ls_status status = ls_memory_file_open(runtime, &schema, rows, file, error);
    ls_array_release(rows);
    return status;
}

static void free_part(ls_opener *opener) {
    part *self = (part *)opener;
    ls_hudi_slice_release(self->slice);
    ls_arena_free(&self->arena);
    free(self);
}

static ls_status fill_split(const part_planner *self, recipe how, ls_split *split,
                            ls_error *error) {
    part *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (part){{1, open_part, free_part}, self->slice, .recipe = how};
    self->slice->references++;
    split->opener = &made->base;
    if (how.kind <= ALL_BUT && how.source >= self->slice->block_count) {
        split->start = self->split->start;
        split->length = self->split->length;
    }
    /* Rows that are made in memory have no position in a file. */
    const ls_field *position = ls_field_child(&self->slice->query->shape.schema, "_pos");
    if (how.kind > ALL_BUT && position && position->hidden) {
        const ls_constant none = {position->name, position->type, .is_null = true};
        LS_TRY(ls_split_add_constant(split, none, error));
    }
    if (self->slice->payload->change.data) {
        const ls_constant type = {"_change_type",
                                  {.kind = LS_STRING},
                                  .value.bytes = ls_slice_of(CHANGE_TYPES[how.change])};
        LS_TRY(ls_split_add_constant(split, type, error));
    }
    for (size_t i = 0; i < self->split->constant_count; i++) {
        LS_TRY(ls_split_add_constant(split, self->split->constants[i], error));
    }
    return LAKESCAN_OK;
}

static ls_status next_part(ls_planner *planner, ls_split **split, ls_error *error) {
    part_planner *self = (part_planner *)planner;
    ls_split *made = NULL;
    *split = NULL;
    if (self->count == 0) {
        return LAKESCAN_OK;
    }
    const recipe how = *self->recipes++;
    const char *path = how.kind == PIECED || how.kind == INDEXED
                           ? self->split->path
                           : self->slice->sources.blocks[how.source].path;
    self->count--;
    LS_TRY(ls_split_create(ls_slice_of(path), self->split->constant_count + 2, &made, error));
    const ls_status status = fill_split(self, how, made, error);
    if (status == LAKESCAN_OK) {
        *split = made;
    } else {
        ls_split_free(made);
    }
    return status;
}

static void free_planner(ls_planner *planner) {
    ls_hudi_slice_release(((part_planner *)planner)->slice);
    free(planner);
}

/* What does not lie in a base file belongs to the range that starts the split. */
static ls_status add(part_planner *self, recipe how, ls_error *error) {
    if (self->split->start == 0 ||
        (how.kind <= ALL_BUT && how.source >= self->slice->block_count)) {
        self->recipes = ls_arena_grow(&self->slice->arena, self->recipes, self->count, sizeof how);
        LS_TRY_ALLOCATE(self->recipes, error);
        self->recipes[self->count++] = how;
    }
    return LAKESCAN_OK;
}

/* Cuts rows that are made in memory into parts that fit the budget. */
static ls_status add_chunks(part_planner *self, recipe how, size_t total, size_t most,
                            ls_error *error) {
    enum { VALUE_BYTES = 256, LEAST_ROWS = 1024 };
    const ls_query *query = self->slice->query;
    const size_t columns = query->output.child_count + query->filter.column_count + 1;
    const size_t fitting = (size_t)ls_hudi_budget(self->slice->runtime) / (columns * VALUE_BYTES);
    for (; how.first < total; how.first += how.count) {
        how.count = LS_MIN(total - how.first, LS_MIN(LS_MAX(fitting, LEAST_ROWS), most));
        LS_TRY(add(self, how, error));
    }
    return LAKESCAN_OK;
}

static ls_status add_selection(part_planner *self, ls_hudi_change change, bool unmerged,
                               ls_error *error) {
    enum { MOST_PIECED_ROWS = 1 << 17 };
    ls_hudi_slice *slice = self->slice;
    ls_hudi_selection *selection = &slice->selections[change];
    LS_TRY(ls_hudi_sort_pieced(slice, selection, error));
    for (size_t i = 0; i < slice->sources.count; i++) {
        /* The base file goes first. */
        const size_t source = (i + slice->block_count) % slice->sources.count;
        const ls_hudi_block_type type = slice->sources.blocks[source].type;
        const bool all_but = unmerged ? type != LS_HUDI_DELETE_BLOCK
                                      : type == LS_HUDI_BASE_FILE && !slice->payload->change.data;
        if (unmerged && ls_hudi_block_is_partial(&slice->sources.blocks[source])) {
            LS_TRY(ls_hudi_spark_allow_partial(slice, error));
        }
        if (all_but || selection->rows[source].bits) {
            LS_TRY(
                add(self, (recipe){all_but ? ALL_BUT : SELECTED, change, .source = source}, error));
        }
    }
    return add_chunks(self, (recipe){PIECED, .change = change}, selection->pieced_count,
                      MOST_PIECED_ROWS, error);
}

static ls_status add_images(part_planner *self, ls_hudi_change change, ls_error *error) {
    for (size_t source = 0; source < self->slice->block_count; source++) {
        const ls_hudi_block *block = &self->slice->sources.blocks[source];
        bool logged = false;
        LS_TRY(ls_hudi_cdc_has_images(block, change, &logged, error));
        for (size_t run = 0; logged && run < block->run_count; run++) {
            LS_TRY(add(self, (recipe){IMAGES, change, source, .first = run}, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status count_rows(ls_hudi_slice *slice, ls_hudi_block *block, ls_error *error) {
    ls_file *file = NULL;
    if (block->type == LS_HUDI_DELETE_BLOCK) {
        return ls_hudi_deletes_count(slice->runtime, block, error);
    }
    if (!block->file_format) {
        LS_TRY(ls_hudi_block_index(slice->runtime, block, &slice->arena, error));
        return ls_hudi_spark_check_strings(slice, block, error);
    }
    LS_TRY(ls_hudi_slice_open_source(slice, slice->runtime, block, &(ls_file_options){0}, &file,
                                     error));
    block->rows = file->rows;
    file->format->close(file);
    return LAKESCAN_OK;
}

static ls_status count_blocks(ls_hudi_slice *slice, ls_error *error) {
    for (size_t i = 0; i < slice->block_count; i++) {
        ls_hudi_block *block = &slice->sources.blocks[i];
        if (!slice->payload->skip_merge || block->type != LS_HUDI_DELETE_BLOCK) {
            LS_TRY(count_rows(slice, block, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status merge(ls_hudi_slice *slice, ls_error *error) {
    ls_uint128 key = 0;
    bool found = false, whole = false;
    LS_TRY(ls_hudi_merge_key(slice, &key, error));
    LS_TRY(ls_hudi_merge_restore(slice, key, &found, error));
    if (found) {
        return LAKESCAN_OK;
    }
    LS_TRY(count_blocks(slice, error));
    LS_TRY(ls_hudi_merge(slice, &whole, error));
    return whole ? ls_hudi_merge_keep(slice, key, error) : LAKESCAN_OK;
}

static ls_status plan_parts(part_planner *self, ls_error *error) {
    enum { MOST_INDEXED_ROWS = 4096 };
    ls_hudi_slice *slice = self->slice;
    const bool cdc = slice->payload->cdc;
    const bool unmerged = slice->payload->skip_merge;
    if (slice->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD) {
        LS_TRY(ls_hudi_index_load(slice, !unmerged, &slice->index, error));
        return add_chunks(self, (recipe){.kind = INDEXED}, ls_hudi_index_count(slice->index),
                          MOST_INDEXED_ROWS, error);
    }
    if (unmerged || cdc) {
        LS_TRY(count_blocks(slice, error));
    }
    if (unmerged) {
        return add_selection(self, LS_HUDI_INSERT, true, error);
    }
    LS_TRY(cdc ? ls_hudi_cdc_select(slice, error) : merge(slice, error));
    for (ls_hudi_change change = 0;
         change < (slice->payload->change.data ? LS_HUDI_CHANGE_COUNT : 1); change++) {
        if (cdc) {
            LS_TRY(add_images(self, change, error));
        }
        LS_TRY(add_selection(self, change, false, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_expand(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                         ls_planner **parts, ls_error *error) {
    part_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (part_planner){{next_part, free_planner}, .split = split};
    ls_status status = ls_hudi_slice_open(runtime, query, split, &made->slice, error);
    if (status == LAKESCAN_OK) {
        status = plan_parts(made, error);
    }
    if (status == LAKESCAN_OK) {
        *parts = &made->base;
    } else {
        free_planner(&made->base);
    }
    return status;
}

ls_status ls_hudi_most_rows(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                            int64_t *rows, ls_error *error) {
    ls_hudi_slice *slice = NULL;
    ls_status status = ls_hudi_slice_open(runtime, query, split, &slice, error);
    const bool plain = status == LAKESCAN_OK && !slice->payload->change.data &&
                       slice->rules.mode != LS_HUDI_BY_METADATA_PAYLOAD;
    *rows = plain ? 0 : -1;
    for (size_t i = 0; status == LAKESCAN_OK && *rows >= 0 && i < slice->sources.count; i++) {
        ls_hudi_block *block = &slice->sources.blocks[i];
        if (block->type != LS_HUDI_DELETE_BLOCK) {
            status = block->file_format ? count_rows(slice, block, error)
                                        : ls_hudi_block_count(runtime, block, error);
            *rows = block->rows > INT64_MAX - *rows ? -1 : *rows + block->rows;
        }
    }
    ls_hudi_slice_release(slice);
    return status;
}
