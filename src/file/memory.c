#include "file/memory.h"

#include <stdlib.h>

#include "column/select.h"
#include "file/rows.h"

typedef struct memory_file {
    ls_file base;
    ls_row_group group; /* the only one */
    ls_array *rows;
} memory_file;

typedef struct memory_group {
    const memory_file *file;
    ls_array *range_rows; /* all rows of the range at hand */
} memory_group;

typedef struct memory_column {
    ls_column base;
    const memory_group *group;
    const ls_leaf *leaf; /* borrowed */
} memory_column;

static void close_file(ls_file *file) {
    ls_array_release(((memory_file *)file)->rows);
    free(file);
}

static ls_status midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error) {
    (void)file;
    (void)group;
    (void)error;
    *offset = 0;
    return LAKESCAN_OK;
}

static ls_status open_group(const ls_file *file, size_t group, const ls_leaf *const *leaves,
                            size_t leaf_count, void **shared, ls_error *error) {
    (void)group;
    (void)leaves;
    (void)leaf_count;
    memory_group *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (memory_group){(const memory_file *)file, NULL};
    *shared = made;
    return LAKESCAN_OK;
}

static void close_group(void *shared) {
    ls_array_release(((memory_group *)shared)->range_rows);
    free(shared);
}

static ls_status read_group(void *shared, const ls_batch_range *range, ls_error *error) {
    memory_group *self = shared;
    const ls_runtime *runtime = self->file->base.runtime;
    ls_buffer *indices = NULL;
    ls_array_replace(&self->range_rows, NULL);
    LS_TRY(ls_buffer_create(runtime->account, range->rows * sizeof(uint32_t), &indices, error));
    for (size_t i = 0; i < range->rows; i++) {
        LS_BUFFER_AS(indices, uint32_t)[i] = (uint32_t)((size_t)range->start + i);
    }
    const ls_status status =
        ls_array_take(runtime, self->file->rows, LS_BUFFER_AS(indices, uint32_t), range->rows,
                      &self->range_rows, error);
    ls_buffer_release(indices);
    return status;
}

static ls_status open_column(const ls_file *file, size_t group, void *shared, const ls_leaf *leaf,
                             ls_column **column, ls_error *error) {
    const ls_array *whole =
        ((const memory_file *)file)->rows->children[leaf->path[0] - file->schema.children];
    memory_column *made = malloc(sizeof *made);
    (void)group;
    LS_TRY_ALLOCATE(made, error);
    *made = (memory_column){
        {.row_bytes = (double)ls_array_size(whole) / (double)whole->length}, shared, leaf};
    *column = &made->base;
    return LAKESCAN_OK;
}

static void close_column(ls_column *column, bool finished) {
    (void)finished;
    free(column);
}

static ls_status read_column(ls_column *column, const ls_batch_range *range, ls_array **chain,
                             ls_error *error) {
    const memory_column *self = (const memory_column *)column;
    ls_array *made = NULL;
    const ls_status status = ls_rows_take(&self->group->file->base, self->group->range_rows,
                                          self->leaf, range, &made, error);
    return ls_array_deliver(status, made, chain);
}

static const ls_file_format MEMORY_FORMAT = {
    .name = "memory",
    .close = close_file,
    .midpoint = midpoint,
    .open_group = open_group,
    .close_group = close_group,
    .read_group = read_group,
    .open_column = open_column,
    .close_column = close_column,
    .bounds = ls_rows_bounds,
    .add_probe = ls_rows_add_nothing,
    .add_dictionary = ls_rows_add_nothing,
    .page_bounds = ls_rows_page_bounds,
    .read = read_column,
};

ls_status ls_memory_file_open(const ls_runtime *runtime, const ls_field *schema, ls_array *rows,
                              ls_file **file, ls_error *error) {
    memory_file *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (memory_file){{&MEMORY_FORMAT, runtime, .schema = *schema,
                           .rows = (int64_t)rows->length, .groups = &made->group, .group_count = 1},
                          {0, (int64_t)rows->length},
                          ls_array_retain(rows)};
    *file = &made->base;
    return LAKESCAN_OK;
}
