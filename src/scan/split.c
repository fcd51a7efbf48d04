#include "scan/split.h"

#include <stdlib.h>

#include "scan/opener.h"

ls_status ls_split_create(ls_slice path, size_t constants, ls_split **split, ls_error *error) {
    ls_arena arena = {0};
    ls_split *made = LS_ARENA_NEW(&arena, ls_split, 1);
    const char *copy = ls_arena_copy(&arena, path);
    ls_constant *room = LS_ARENA_NEW(&arena, ls_constant, constants);
    if (!made || !copy || !room) {
        ls_arena_free(&arena);
        return LS_OUT_OF_MEMORY(error);
    }
    *made =
        (ls_split){arena, copy, "parquet", .size = -1, .length = -1, .rows = -1, .constants = room};
    *split = made;
    return LAKESCAN_OK;
}

void ls_split_free(ls_split *split) {
    if (split) {
        ls_arena arena = split->arena;
        ls_opener_release(split->opener);
        ls_payload_release(split->payload);
        ls_file_block_release(split->block);
        ls_arena_free(&arena);
    }
}

static ls_status copy_bytes(ls_split *split, ls_constant *constant, ls_error *error) {
    if (!constant->is_null && ls_type_domain(constant->type) == LS_DOMAIN_BYTES) {
        constant->value.bytes.data = ls_arena_copy(&split->arena, constant->value.bytes);
        LS_TRY_ALLOCATE(constant->value.bytes.data, error);
    }
    return LAKESCAN_OK;
}

ls_status ls_split_add_constant(ls_split *split, ls_constant constant, ls_error *error) {
    constant.column = ls_arena_copy(&split->arena, ls_slice_of(constant.column));
    LS_TRY_ALLOCATE(constant.column, error);
    LS_TRY(copy_bytes(split, &constant, error));
    split->constants[split->constant_count++] = constant;
    return LAKESCAN_OK;
}

ls_status ls_split_add_field_value(ls_split *split, ls_field_value value, ls_error *error) {
    LS_TRY(copy_bytes(split, &value.constant, error));
    ls_field_value *values =
        ls_arena_grow(&split->arena, split->field_values, split->field_value_count, sizeof value);
    LS_TRY_ALLOCATE(values, error);
    split->field_values = values;
    values[split->field_value_count++] = value;
    return LAKESCAN_OK;
}

const ls_constant *ls_split_field_value(const ls_split *split, const ls_field *field) {
    for (size_t i = 0; i < split->field_value_count; i++) {
        if (split->field_values[i].id == field->id) {
            return &split->field_values[i].constant;
        }
    }
    return NULL;
}

static ls_status fill_copy(const ls_split *split, ls_split *copy, ls_error *error) {
    const ls_split blank = *copy;
    *copy = *split;
    copy->arena = blank.arena;
    copy->path = blank.path;
    copy->constants = blank.constants;
    copy->constant_count = 0;
    copy->field_values = NULL;
    copy->field_value_count = 0;
    copy->partition =
        split->partition ? ls_arena_copy(&copy->arena, ls_slice_of(split->partition)) : NULL;
    copy->opener = ls_opener_retain(split->opener);
    copy->payload = ls_payload_retain(split->payload);
    copy->block = ls_file_block_retain(split->block);
    copy->file_format = ls_arena_copy(&copy->arena, ls_slice_of(split->file_format));
    LS_TRY_ALLOCATE(copy->file_format && (copy->partition || !split->partition), error);
    for (size_t i = 0; i < split->constant_count; i++) {
        LS_TRY(ls_split_add_constant(copy, split->constants[i], error));
    }
    for (size_t i = 0; i < split->field_value_count; i++) {
        LS_TRY(ls_split_add_field_value(copy, split->field_values[i], error));
    }
    return LAKESCAN_OK;
}

ls_status ls_split_copy(const ls_split *split, ls_split **copy, ls_error *error) {
    ls_split *made = NULL;
    LS_TRY(ls_split_create(ls_slice_of(split->path), split->constant_count, &made, error));
    const ls_status status = fill_copy(split, made, error);
    if (status != LAKESCAN_OK) {
        ls_split_free(made);
        return status;
    }
    *copy = made;
    return LAKESCAN_OK;
}

static bool find_constant(const ls_split *split, const ls_field *column, bool hints,
                          ls_constant *constant) {
    for (size_t i = 0; i < split->constant_count; i++) {
        if (strcmp(split->constants[i].column, column->name) == 0 &&
            (hints || !split->constants[i].hint)) {
            *constant = split->constants[i];
            return true;
        }
    }
    *constant = (ls_constant){column->name, column->type, .is_null = false};
    if (column->hidden && column->type.kind == LS_STRING && strcmp(column->name, "_file") == 0) {
        constant->value.bytes = ls_slice_of(split->path);
        return true;
    }
    constant->plus_position = true;
    return column->hidden && column->type.kind == LS_INT64 && strcmp(column->name, "_pos") == 0;
}

bool ls_split_constant(const ls_split *split, const ls_field *column, ls_constant *constant) {
    return find_constant(split, column, false, constant);
}

void ls_split_set_record(ls_split *split, ls_file_block *block, const void *record,
                         const ls_filter *filter) {
    assert(!split->block);
    split->record = record;
    split->block = ls_file_block_retain(block);
    split->planned_for = filter;
}

void ls_split_drop_record(ls_split *split) {
    ls_file_block_release(split->block);
    split->block = NULL;
    split->record = NULL;
}

ls_status ls_split_read_statistics(const ls_split *split, ls_file_statistics *statistics,
                                   ls_error *error) {
    const ls_file_block *block = split->block;
    return block ? block->read(block->table, split->record, statistics, error) : LAKESCAN_OK;
}

bool ls_split_constant_bounds(const ls_split *split, const ls_field *column, bool hints,
                              ls_bounds *bounds) {
    ls_constant constant;
    /* The parts of a split that has a payload may lie in other files. */
    if ((column->hidden && split->payload) || !find_constant(split, column, hints, &constant) ||
        constant.fallback || constant.plus_position ||
        !ls_type_equal(constant.type, column->type)) {
        return false;
    }
    *bounds = ls_bounds_of_constant(constant.type, constant.is_null ? NULL : &constant.value);
    return true;
}

static bool is_ruled_out(const ls_split *split, ls_file_statistics *statistics) {
    const ls_filter *filter = statistics->filter;
    for (size_t i = 0; i < filter->column_count; i++) {
        if (filter->columns[i].depth == 1) {
            ls_split_constant_bounds(split, filter->columns[i].field, true, &statistics->bounds[i]);
        }
    }
    return ls_filter_evaluate_bounds(filter, statistics->bounds) == LS_NO_ROW;
}

/* Without memory the answer is no, which only costs time. */
bool ls_split_ruled_out(const ls_split *split, const ls_filter *filter) {
    ls_file_statistics statistics;
    ls_error ignored;
    const bool ruled_out =
        ls_file_statistics_start(&statistics, filter, false, &ignored) == LAKESCAN_OK &&
        (is_ruled_out(split, &statistics) ||
         (split->block && filter != split->planned_for && filter->column_count > 0 &&
          ls_split_read_statistics(split, &statistics, &ignored) == LAKESCAN_OK &&
          is_ruled_out(split, &statistics)));
    ls_file_statistics_free(&statistics);
    return ruled_out;
}

size_t ls_split_payload_bytes(const ls_split *split) {
    return split->payload ? ls_arena_bytes(&split->payload->arena) : 0;
}

int64_t ls_split_bytes(const ls_split *split) {
    if (split->length >= 0 || split->size < 0) {
        return split->length;
    }
    return LS_MAX(split->size - split->start, 0);
}

typedef struct list_planner {
    ls_planner base;
    ls_metrics *metrics;
    ls_split *const *splits; /* those still to come */
    size_t count;            /* how many they are */
} list_planner;

static ls_status next_listed(ls_planner *planner, ls_split **split, ls_error *error) {
    list_planner *self = (list_planner *)planner;
    *split = NULL;
    if (self->count == 0) {
        return LAKESCAN_OK;
    }
    self->count--;
    ls_metrics_add(self->metrics, LS_FILES_KEPT, 1);
    return ls_split_copy(*self->splits++, split, error);
}

static void free_listed(ls_planner *planner) {
    free(planner);
}

ls_status ls_planner_of_splits(ls_metrics *metrics, ls_split *const *splits, size_t count,
                               ls_planner **planner, ls_error *error) {
    list_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (list_planner){{next_listed, free_listed}, metrics, splits, count};
    *planner = &made->base;
    return LAKESCAN_OK;
}
