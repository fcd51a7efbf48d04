/* The statistics of a split from its file's footer, row group by row group. */
#include "column/cast.h"
#include "scan/conform.h"
#include "scan/format.h"
#include "scan/statistics.h"

typedef struct footer {
    const ls_query *query;
    const ls_split *split;
    ls_file_statistics *statistics;
    ls_file *file;
    ls_arena arena; /* holds what follows */
    ls_conforming conforming;
    const ls_leaf **leaves; /* beside its reads */
    ls_column **columns;    /* likewise, of the row group at hand; NULL until one is needed */
    void *shared;
} footer;

static ls_status read_bounds(footer *self, size_t group, size_t slot, ls_error *error) {
    const ls_file_format *format = self->file->format;
    const ls_conformed *node = &self->conforming.slots[slot];
    const ls_type type = node->field->type;
    ls_bounds *bounds = &self->statistics->bounds[slot];
    if (node->from != LS_FROM_FILE && !(node->constant && node->constant->plus_position) &&
        !ls_type_is_nested(type)) {
        *bounds = ls_bounds_of_constant(type, node->constant ? &node->constant->value : NULL);
        self->statistics->details[slot].tight = true;
    }
    /* A format that stores rows has no statistics. */
    if (node->from != LS_FROM_FILE || node->constant || ls_type_is_nested(type) ||
        self->conforming.reads[node->read].converted || format->read_group) {
        return LAKESCAN_OK;
    }
    ls_column **column = &self->columns[node->read];
    if (format->open_group && !self->shared) {
        LS_TRY(format->open_group(self->file, group, self->leaves, self->conforming.read_count,
                                  &self->shared, error));
    }
    if (!*column) {
        LS_TRY(format->open_column(self->file, group, self->shared, self->leaves[node->read],
                                   column, error));
    }
    const ls_type stored = ls_read_source(&self->conforming.reads[node->read])->type;
    *bounds = format->bounds(*column);
    bounds->has_min = bounds->has_min && ls_value_cast(stored, type, &bounds->min);
    bounds->has_max = bounds->has_max && ls_value_cast(stored, type, &bounds->max);
    ls_bounds_allow_padding(bounds, node->field, &self->statistics->scratch);
    self->statistics->details[slot] =
        (ls_column_detail){bounds->nulls > 0 ? bounds->nulls : -1,
                           ls_type_has_tight_bounds(type) && bounds->has_min && bounds->has_max};
    return LAKESCAN_OK;
}

static ls_status add_group(footer *self, size_t group, ls_summary *summary, ls_error *error) {
    ls_file_statistics *statistics = self->statistics;
    ls_file_statistics_clear(statistics);
    statistics->rows = self->file->groups[group].rows;
    for (size_t slot = 0; slot < statistics->filter->column_count; slot++) {
        LS_TRY(read_bounds(self, group, slot, error));
    }
    const ls_verdict verdict = ls_filter_evaluate_bounds(statistics->filter, statistics->bounds);
    if (verdict == LS_NO_ROW) {
        return LAKESCAN_OK;
    }
    const ls_summand rows = {self->split, statistics, statistics->rows, verdict == LS_EVERY_ROW};
    return ls_summary_add(summary, self->query, rows, error);
}

static void close_group(footer *self) {
    for (size_t i = 0; i < self->conforming.read_count; i++) {
        if (self->columns[i]) {
            self->file->format->close_column(self->columns[i], false);
            self->columns[i] = NULL;
        }
    }
    if (self->shared) {
        self->file->format->close_group(self->shared);
        self->shared = NULL;
    }
}

static ls_status add_groups(footer *self, ls_summary *summary, ls_error *error) {
    ls_query slots = *self->query;
    slots.filter = *self->statistics->filter;
    slots.output.child_count = 0;
    LS_TRY(ls_conform(&slots, self->split, NULL, &self->file->schema, &self->arena,
                      &self->conforming, error));
    const size_t count = self->conforming.read_count;
    self->leaves = LS_ARENA_NEW(&self->arena, const ls_leaf *, count);
    self->columns = LS_ARENA_NEW(&self->arena, ls_column *, count);
    LS_TRY_ALLOCATE(self->leaves && self->columns, error);
    for (size_t i = 0; i < count; i++) {
        self->leaves[i] = &self->conforming.reads[i].leaf;
    }
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < self->file->group_count; i++) {
        status = ls_runtime_check(self->file->runtime, error);
        if (status == LAKESCAN_OK && self->file->groups[i].rows > 0) {
            status = add_group(self, i, summary, error);
            close_group(self);
        }
    }
    return status;
}

ls_status ls_summary_add_footer(ls_summary *summary, const ls_runtime *runtime,
                                const ls_query *query, const ls_split *split,
                                ls_file_statistics *statistics, ls_error *error) {
    assert(split->start == 0 && split->length < 0);
    if (split->payload) {
        ls_runtime quiet = *runtime; /* reading it gives the warnings */
        quiet.warn = NULL;
        ls_file_statistics_clear(statistics);
        LS_TRY(query->shape.format->most_rows(&quiet, query, split, &statistics->rows, error));
        return ls_summary_add(summary, query, (ls_summand){split, statistics, .live_rows = -1},
                              error);
    }
    const ls_file_options options = {query->shape.rebase, .zone = query->zone};
    const ls_file_format *format = NULL;
    footer self = {query, split, .statistics = statistics};
    LS_TRY(ls_file_format_find(split->file_format, &format, error));
    ls_status status = format->open(runtime, split->path, &options, &self.file, error);
    if (status == LAKESCAN_OK) {
        status = add_groups(&self, summary, error);
        format->close(self.file);
    }
    ls_arena_free(&self.arena);
    return ls_file_blame(status, split->path, error);
}
