#include "scan/reader.h"

#include <stdlib.h>

#include "scan/read_order.h"

static ls_status choose_groups(ls_reader *reader, ls_error *error) {
    const ls_file *file = reader->file;
    const ls_split *split = reader->split;
    reader->groups = LS_ARENA_NEW(&reader->arena, size_t, file->group_count);
    LS_TRY_ALLOCATE(reader->groups, error);
    for (size_t i = 0; i < file->group_count; i++) {
        int64_t midpoint = split->start;
        if (file->groups[i].rows == 0) {
            continue;
        }
        if (split->start > 0 || split->length >= 0) {
            LS_TRY(file->format->midpoint(file, i, &midpoint, error));
        }
        if (midpoint >= split->start &&
            (split->length < 0 || midpoint - split->start < split->length)) {
            reader->groups[reader->group_count++] = i;
        }
    }
    return LAKESCAN_OK;
}

/* A file without a footer is still valid if it was cut between two blocks. Either recorded figure
 * may be stale by itself. */
static ls_status check_whole(const ls_reader *reader, ls_error *error) {
    const ls_file *file = reader->file;
    const ls_split *split = reader->split;
    const ls_table_format *format = reader->query.shape.format;
    if (format && format->mutable_files &&
        ((split->size >= 0 && split->size != file->source.size) ||
         (split->rows >= 0 && split->rows != file->rows))) {
        return LS_FAIL(error, LAKESCAN_IO,
                       "it has changed since the table was opened; open the table again");
    }
    if (!split->opener && file->source.size < split->size &&
        file->rows - split->deleted_rows < split->rows) {
        return LS_CORRUPT(error,
                          "it has fewer bytes and rows than the table records; is it truncated?");
    }
    return LAKESCAN_OK;
}

static bool has_path(const ls_field *parent, const ls_filter_column *column) {
    for (size_t i = 0; parent && i < column->depth; i++) {
        parent = ls_field_child(parent, column->path[i]->name);
    }
    return parent != NULL;
}

/* A part may hold only the columns that the query named when its split was expanded. */
static bool can_test(const ls_reader *reader, const ls_filter *filter) {
    const ls_query *query = reader->original;
    for (size_t i = query->filter.column_count; reader->split->opener && i < filter->column_count;
         i++) {
        if (!has_path(&query->output, &filter->columns[i])) {
            return false;
        }
    }
    return true;
}

static ls_status conform(ls_reader *reader, ls_error *error) {
    reader->latest = ls_query_filter(reader->original);
    if (can_test(reader, reader->latest)) {
        reader->query.filter = *reader->latest;
    }
    LS_TRY(ls_conform(&reader->query, reader->split, reader->mask.keys, &reader->file->schema,
                      &reader->arena, &reader->conforming, error));
    /* The reference engine filters every chain by rows, so each must start at the rows. */
    for (size_t i = 0; reader->runtime->reference && i < reader->conforming.read_count; i++) {
        reader->conforming.reads[i].leaf.first_built = 0;
    }
    return LAKESCAN_OK;
}

static ls_status open_file(ls_reader *reader, ls_error *error) {
    const ls_shape *shape = &reader->query.shape;
    const ls_split *split = reader->split;
    const int64_t length = LS_MIN(LS_MAX(split->length, 0), INT64_MAX - split->start);
    const ls_file_options options = {shape->rebase, .zone = reader->query.zone,
                                     .cuts = {split->start, split->start + length}};
    const ls_file_format *format = NULL;
    if (split->opener) {
        LS_TRY(split->opener->open(split->opener, reader->runtime, &options, &reader->file,
                                   &reader->mask, error));
    } else {
        LS_TRY(ls_file_format_find(split->file_format, &format, error));
        LS_TRY(format->open(reader->runtime, split->path, &options, &reader->file, error));
    }
    ls_metrics_add(reader->runtime->decode_metrics, LS_FILES_OPENED, 1);
    LS_TRY(check_whole(reader, error));
    LS_TRY(choose_groups(reader, error));
    if (split->payload && reader->group_count > 0) {
        if (!shape->format || !shape->format->open_payload) {
            return LS_INVALID(error, "the split has a payload, but no table format that reads it");
        }
        LS_TRY(shape->format->open_payload(reader->runtime, split, &reader->mask, error));
    }
    LS_TRY(conform(reader, error));
    return ls_reader_follow_read_order(reader, error);
}

static ls_status deliver(ls_status status, ls_reader *made, ls_reader **reader) {
    if (status == LAKESCAN_OK) {
        made->bytes = (int64_t)(ls_arena_bytes(&made->arena) +
                                (made->owner ? 0 : ls_arena_bytes(&made->file->arena)));
        ls_account_charge(made->runtime->account, made->bytes);
        *reader = made;
    } else {
        ls_reader_release(made);
    }
    return status;
}

ls_status ls_reader_open(const ls_runtime *runtime, const ls_query *query, ls_split *split,
                         ls_reader **reader, ls_error *error) {
    ls_reader *made = malloc(sizeof *made);
    if (!made) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    *made = (ls_reader){1, runtime, query, .query = *query, .split = split};
    return deliver(ls_file_blame(open_file(made, error), split->path, error), made, reader);
}

ls_status ls_reader_renew(ls_reader *reader, ls_reader **renewed, ls_error *error) {
    assert(!reader->owner);
    if (!ls_reader_is_outdated(reader)) {
        *renewed = ls_reader_retain(reader);
        return LAKESCAN_OK;
    }
    ls_reader *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_reader){1,
                        reader->runtime,
                        reader->original,
                        .query = reader->query,
                        .owner = ls_reader_retain(reader),
                        .split = reader->split,
                        .file = reader->file,
                        .mask = reader->mask};
    return deliver(conform(made, error), made, renewed);
}

ls_reader *ls_reader_retain(ls_reader *reader) {
    reader->references++;
    return reader;
}

static void close_file(ls_reader *reader) {
    if (reader->mask.free) {
        reader->mask.free(reader->mask.state);
    }
    if (reader->file) {
        reader->file->format->close(reader->file);
    }
    ls_split_free(reader->split);
}

void ls_reader_release(ls_reader *reader) {
    if (!reader || atomic_fetch_sub(&reader->references, 1) != 1) {
        return;
    }
    if (reader->owner) {
        ls_reader_release(reader->owner);
    } else {
        close_file(reader);
    }
    ls_account_charge(reader->runtime->account, -reader->bytes);
    ls_arena_free(&reader->arena);
    free(reader);
}
