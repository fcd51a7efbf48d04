/* Reading a row group. Each row range is decoded once, for all wanted leaves, and a column then
 * takes its share without a copy. Only one block is held decompressed at a time. */
#include "file/avro/group.h"

#include <stdlib.h>

#include "column/decoded.h"
#include "file/avro/container.h"
#include "file/avro/decode.h"
#include "file/rows.h"
#include "file/spark.h"

typedef struct group {
    const ls_avro_file *file;
    size_t index;       /* among the file's row groups */
    ls_avro_plan plan;  /* for the wanted leaves */
    double leaf_bytes;  /* a guess at what one row holds of one leaf of varying size */
    ls_buffer *stored;  /* its bytes in the file; NULL until they are needed */
    ls_cursor blocks;   /* those of them that follow the block at hand */
    ls_buffer *scratch; /* the block at hand, decompressed */
    ls_cursor datums;   /* what is left of the block at hand */
    int64_t next_row;   /* the first in `datums`, counted from the start of the row group */
    int64_t block_end;  /* the row after the last in `datums` */
    ls_array *rows;     /* all rows of the range, as ls_avro_plan_finish gives them */
} group;

typedef struct avro_column {
    ls_column base;
    const group *group;  /* which holds its values */
    const ls_leaf *leaf; /* borrowed */
} avro_column;

ls_status ls_avro_group_open(const ls_file *file, size_t index, const ls_leaf *const *leaves,
                             size_t leaf_count, void **shared, ls_error *error) {
    enum { USUAL_RATIO = 4 };
    group *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->file = (const ls_avro_file *)file;
    made->index = index;
    made->leaf_bytes = (double)made->file->extents[index].length *
                       (made->file->codec == LS_CODEC_NONE ? 1 : USUAL_RATIO) /
                       (double)LS_MAX(file->groups[index].rows, 1) / (double)LS_MAX(leaf_count, 1);
    const ls_status status = ls_avro_plan_compile(&made->plan, file->runtime, &made->file->schema,
                                                  leaves, leaf_count, error);
    if (status != LAKESCAN_OK) {
        ls_avro_group_close(made);
        return status;
    }
    *shared = made;
    return LAKESCAN_OK;
}

void ls_avro_group_close(void *shared) {
    group *self = shared;
    ls_avro_plan_free(&self->plan);
    ls_buffer_release(self->stored);
    ls_buffer_release(self->scratch);
    ls_array_release(self->rows);
    free(self);
}

/* Moves to the block that holds `row`. Those before it are not decompressed. */
static ls_status open_block(group *self, int64_t row, ls_error *error) {
    const ls_avro_file *file = self->file;
    if (!self->stored) {
        const ls_avro_extent extent = file->extents[self->index];
        LS_TRY(ls_source_read(&file->base.source, extent.offset, extent.length, &self->stored, 0,
                              error));
        self->blocks = ls_cursor_over(self->stored->data, (size_t)extent.length);
    }
    if (file->framed) {
        for (; self->block_end <= row; self->next_row = self->block_end++) {
            self->datums =
                ls_cursor_split(&self->blocks, ls_cursor_uint32_big_endian(&self->blocks));
        }
        return self->blocks.failed ? LS_CORRUPT(error, "an Avro record runs past its block")
                                   : LAKESCAN_OK;
    }
    ls_avro_block block;
    do {
        LS_TRY(ls_avro_block_take(file, &self->blocks, &block, error));
        self->next_row = self->block_end;
        self->block_end += block.rows;
    } while (row >= self->block_end);
    LS_TRY(ls_runtime_check(file->base.runtime, error));
    return ls_avro_block_open(file, &block, &self->scratch, &self->datums, error);
}

static ls_status decode_rows(group *self, const ls_batch_range *range, ls_error *error) {
    const int64_t end = range->start + (int64_t)range->rows;
    for (int64_t row = range->start; row < end;) {
        const ls_status opened = row < self->block_end ? LAKESCAN_OK : open_block(self, row, error);
        /* Finding a block too large takes seconds. A row range that starts in it always will. */
        if (opened != LAKESCAN_OK && row == range->start && range->futile) {
            *range->futile = true;
        }
        LS_TRY(opened);
        const int64_t stop = LS_MIN(end, self->block_end);
        LS_TRY(ls_avro_skip_rows(&self->file->schema, &self->datums, (size_t)(row - self->next_row),
                                 error));
        LS_TRY(ls_avro_decode(&self->plan, &self->datums, (size_t)(stop - row), error));
        row = self->next_row = stop;
        if (stop == self->block_end && ls_cursor_left(&self->datums) > 0) {
            return LS_CORRUPT(error,
                              "%zu bytes are left over after the last Avro record of a block",
                              ls_cursor_left(&self->datums));
        }
    }
    return LAKESCAN_OK;
}

static ls_status rebase(const ls_avro_file *file, ls_array *array, ls_error *error) {
    const ls_type type = array->type;
    if (type.kind == LS_DATE || (type.kind == LS_TIMESTAMP_TZ && type.scale <= 6)) {
        LS_TRY(ls_spark_rebase(type, file->zone, file->zone_unknown, array->values->data,
                               array->length, error));
    }
    for (size_t i = 0; i < array->child_count; i++) {
        if (array->children[i]) {
            LS_TRY(rebase(file, array->children[i], error));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_group_read(void *shared, const ls_batch_range *range, ls_error *error) {
    group *self = shared;
    ls_array_replace(&self->rows, NULL);
    LS_TRY(ls_avro_plan_start(&self->plan, range->rows, range->most_bytes, error));
    LS_TRY(decode_rows(self, range, error));
    LS_TRY(ls_avro_plan_finish(&self->plan, &self->rows, error));
    return self->file->rebase ? rebase(self->file, self->rows, error) : LAKESCAN_OK;
}

ls_status ls_avro_column_open(const ls_file *file, size_t index, void *shared, const ls_leaf *leaf,
                              ls_column **column, ls_error *error) {
    (void)file;
    (void)index;
    const group *owner = shared;
    const ls_type type = leaf->path[leaf->depth - 1]->type;
    avro_column *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (avro_column){{.row_bytes = (double)ls_type_width(type)}, owner, leaf};
    if (leaf->depth > 1 || ls_type_is_variable(type)) {
        made->base.row_bytes += (double)sizeof(int32_t) + owner->leaf_bytes;
    }
    *column = &made->base;
    return LAKESCAN_OK;
}

void ls_avro_column_close(ls_column *column, bool finished) {
    (void)finished;
    free(column);
}

static ls_status take_chain(const avro_column *column, const ls_batch_range *range,
                            ls_array **chain, ls_error *error) {
    const ls_file *file = &column->group->file->base;
    LS_TRY(ls_rows_take(file, column->group->rows, column->leaf, range, chain, error));
    const ls_array *values = *chain;
    while (values->child_count > 0) {
        values = values->children[0];
    }
    return values->type.kind == LS_STRING && !values->dictionary &&
                   column->leaf->wanted.kind != LS_BINARY
               ? ls_array_check_utf8(file->runtime, values, error)
               : LAKESCAN_OK;
}

ls_status ls_avro_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                              ls_error *error) {
    ls_array *made = NULL;
    const ls_status status = take_chain((const avro_column *)column, range, &made, error);
    return ls_array_deliver(status, made, chain);
}
