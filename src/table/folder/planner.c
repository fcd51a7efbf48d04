#include "table/folder/planner.h"

#include <stdlib.h>

#include "column/padding.h"
#include "table/folder/inspect.h"
#include "table/folder/listing.h"
#include "table/folder/partitions.h"
#include "table/folder/schema.h"
#include "table/folder/walk.h"

enum { FILES_AT_ONCE = 512 };

typedef struct folder_planner {
    ls_planner base;
    const ls_query *query;
    ls_folder_walk walk;
    ls_folder *folder; /* that the walk gave last */
    size_t next_in_folder;
    size_t width; /* files to take at once; under a limit it starts at 1, and doubles */
    ls_folder_file *files[FILES_AT_ONCE];
    bool every_row[FILES_AT_ONCE];
    size_t count;
    size_t next;
    const ls_folder_schema *fitting; /* the last that ls_folder_check_fit has passed */
    size_t column_count;
    const ls_field *columns[]; /* the partition columns */
} folder_planner;

static ls_status collect_files(folder_planner *self, ls_error *error) {
    self->count = self->next = 0;
    while (self->count < self->width) {
        if (self->folder && self->next_in_folder < self->folder->file_count) {
            self->every_row[self->count] = self->walk.verdict == LS_EVERY_ROW;
            self->files[self->count++] = &self->folder->files[self->next_in_folder++];
            continue;
        }
        self->next_in_folder = 0;
        LS_TRY(ls_folder_walk_next(&self->walk, &self->folder, error));
        if (!self->folder) {
            break;
        }
    }
    self->width = LS_MIN(2 * self->width, FILES_AT_ONCE);
    ls_metrics_add(self->walk.runtime->metrics, LS_FILES_PRUNED, self->walk.pruned_files);
    self->walk.pruned_files = 0;
    return LAKESCAN_OK;
}

static ls_status take_files(folder_planner *self, ls_error *error) {
    ls_folder_table *table = self->walk.table;
    LS_TRY(collect_files(self, error));
    size_t first = 0;
    while (first < self->count && self->files[first]->inspected) {
        first++;
    }
    if (first == self->count) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_latch_take(&table->latch, self->walk.runtime, error));
    const ls_status status = ls_folder_inspect(self->walk.runtime, table, self->files + first,
                                               self->count - first, error);
    ls_latch_give(&table->latch);
    return status;
}

/* A column without a folder is left to the file, where it is null unless the file has it. */
static ls_status add_values(const folder_planner *self, const ls_folder_file *file, ls_split *split,
                            ls_error *error) {
    for (size_t i = 0; i < self->column_count; i++) {
        const ls_field *column = self->columns[i];
        const ls_folder_value *value = ls_folder_find_value(file->values, column->name);
        ls_constant constant;
        if (!value || column->refusal) {
            continue;
        }
        if (!ls_folder_parse_value(value, column, self->query->zone, &constant)) {
            return LS_CORRUPT(error, "%s lies in the partition '%.*s' of column %s, which is %s",
                              file->location, LS_SLICE_SHOWN(value->text), column->name,
                              ls_type_to_name(column->type).text);
        }
        LS_TRY_ALLOCATE(constant.is_null || ls_value_pad(column, &split->arena, &constant.value),
                        error);
        LS_TRY(ls_split_add_constant(split, constant, error));
    }
    return LAKESCAN_OK;
}

/* The type of a column that the file holds too was not inferred. */
static bool fits_a_column(const folder_planner *self, const ls_folder_file *file,
                          const ls_folder_value *value) {
    for (size_t i = 0; i < self->column_count; i++) {
        const ls_field *column = self->columns[i];
        if (ls_folder_value_is_of(value, column->name)) {
            return ls_folder_value_keeps_type(value, column->type) ||
                   ls_field_child(&file->schema->fields, column->name);
        }
    }
    return false;
}

static ls_status check_unmerged(folder_planner *self, const ls_folder_file *file, ls_error *error) {
    for (const ls_folder_value *value = file->values; value; value = value->outer) {
        if (!fits_a_column(self, file, value)) {
            return LS_UNSUPPORTED(
                error,
                "%s has the partition column %s, which the table's first and "
                "last file lack or have in another type, and merge_schemas is false",
                file->location, value->key->name);
        }
    }
    if (file->schema != self->fitting) {
        LS_TRY(ls_folder_check_fit(self->walk.table, file, error));
        self->fitting = file->schema;
    }
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    folder_planner *self = (folder_planner *)planner;
    const ls_folder_table *table = self->walk.table;
    ls_split *made = *split = NULL;
    if (self->next == self->count) {
        LS_TRY(take_files(self, error));
    }
    if (self->count == 0) {
        return LAKESCAN_OK;
    }
    const ls_folder_file *file = self->files[self->next];
    if (!table->entry && !table->merge_schemas) {
        LS_TRY(check_unmerged(self, file, error));
    }
    LS_TRY(ls_split_create(ls_slice_of(file->location), file->values ? self->column_count : 0,
                           &made, error));
    made->file_format = file->format->name;
    made->size = file->size;
    made->rows = file->rows;
    made->every_row = self->every_row[self->next++];
    if (add_values(self, file, made, error) != LAKESCAN_OK) {
        ls_split_free(made);
        return error->code;
    }
    ls_metrics_add(self->walk.runtime->metrics, LS_FILES_KEPT, 1);
    *split = made;
    return LAKESCAN_OK;
}

static void free_planner(ls_planner *planner) {
    ls_folder_walk_free(&((folder_planner *)planner)->walk);
    free(planner);
}

ls_status ls_folder_plan(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                         ls_planner **planner, ls_error *error) {
    const ls_field *schema = &query->shape.schema;
    folder_planner *made = calloc(1, sizeof *made + schema->child_count * sizeof *made->columns);
    LS_TRY_ALLOCATE(made, error);
    made->base = (ls_planner){next_split, free_planner};
    made->query = query;
    made->width = query->limit >= 0 ? 1 : FILES_AT_ONCE;
    made->walk =
        (ls_folder_walk){runtime, ls_folder_table_of(table), runtime->reference ? NULL : query,
                         .width = LS_MIN(made->width, LS_FOLDERS_AT_ONCE)};
    for (size_t i = 0; i < schema->child_count; i++) {
        if (ls_folder_may_be_key(made->walk.table, &schema->children[i])) {
            made->columns[made->column_count++] = &schema->children[i];
        }
    }
    *planner = &made->base;
    return LAKESCAN_OK;
}
