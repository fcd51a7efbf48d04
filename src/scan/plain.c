#include "scan/plain.h"

#include "base/location.h"
#include "scan/reader.h"

/* Readers differ in the others: in the layouts of lists, and in what they make of a label. */
static bool has_plain_type(const ls_field *column) {
    return !ls_type_is_nested(column->type) && column->type.kind != LS_NULL && !column->extension &&
           !column->char_length && !column->collation;
}

ls_status ls_query_check_plain(const ls_runtime *runtime, const ls_query *query, ls_error *error) {
    if (runtime->io || runtime->reference) {
        return LS_UNSUPPORTED(error, "the scan has %s",
                              runtime->io ? "the caller's file access" : "the reference engine");
    }
    if (ls_query_filter(query)->conjunct_count > 0 || query->limit >= 0) {
        return LS_UNSUPPORTED(error, "the scan has a filter or a limit");
    }
    for (size_t i = 0; i < query->output.child_count; i++) {
        const ls_field *column = &query->output.children[i];
        if (column->hidden || !has_plain_type(column)) {
            return LS_UNSUPPORTED(error, "column %s is not of a plain kind", column->name);
        }
    }
    return LAKESCAN_OK;
}

/* Whether a reader that goes by the column's name finds its values as they are to be given. */
static bool is_stored_as_given(const ls_reader *reader, const ls_conformed *column) {
    if (column->from != LS_FROM_FILE || column->constant) {
        return false;
    }
    const ls_read *read = &reader->conforming.reads[column->read];
    const ls_field *source = ls_read_source(read);
    return source == ls_field_child(&reader->file->schema, column->field->name) &&
           !read->converted && ls_type_equal(source->type, column->field->type);
}

static ls_status check_chunk(const ls_reader *reader, const ls_conformed *column, size_t group,
                             bool first, ls_error *error) {
    const ls_file_format *format = reader->file->format;
    const ls_leaf *leaf = &reader->conforming.reads[column->read].leaf;
    ls_column *chunk = NULL;
    LS_TRY(format->open_column(reader->file, group, NULL, leaf, &chunk, error));
    ls_status status = format->check_plain(chunk, first, error);
    if (status == LAKESCAN_OK && !column->field->nullable && format->bounds(chunk).maybe_null) {
        status = LS_UNSUPPORTED(error, "it is NOT NULL, but may hold nulls");
    }
    format->close_column(chunk, false);
    return ls_blame_column(status, leaf->path, leaf->depth, error);
}

static ls_status check_columns(const ls_reader *reader, ls_error *error) {
    bool first = true;
    for (size_t i = 0; i < reader->query.output.child_count; i++) {
        const ls_field *field = &reader->query.output.children[i];
        const ls_conformed *column = &reader->conforming.columns[i];
        ls_constant constant;
        if (field->partition && ls_split_constant(reader->split, field, &constant) &&
            !constant.fallback) {
            continue;
        }
        if (!is_stored_as_given(reader, column)) {
            return LS_UNSUPPORTED(error, "column %s is not stored under its name and type",
                                  field->name);
        }
        for (size_t group = 0; group < reader->group_count; group++, first = false) {
            LS_TRY(check_chunk(reader, column, reader->groups[group], first, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status check_file(const ls_reader *reader, ls_error *error) {
    const ls_file *file = reader->file;
    if (!file->format->check_plain) {
        return LS_UNSUPPORTED(error, "its format is %s", file->format->name);
    }
    if (reader->split->rows >= 0 && reader->split->rows != file->rows) {
        return LS_UNSUPPORTED(error, "it has other rows than the table records");
    }
    return check_columns(reader, error);
}

static ls_status check_split(const ls_split *split, ls_error *error) {
    if (!ls_location_local_path(split->path)) {
        return LS_UNSUPPORTED(error, "it is in a remote store");
    }
    if (split->payload || split->start > 0 || split->length >= 0) {
        return LS_UNSUPPORTED(error, "it has deletes or logs, or only a part of it is read");
    }
    return LAKESCAN_OK;
}

ls_status ls_split_check_plain(const ls_runtime *runtime, const ls_query *query, ls_split *split,
                               ls_error *error) {
    LS_TRY(ls_file_blame(check_split(split, error), split->path, error));
    ls_split *copy = NULL;
    ls_reader *reader = NULL;
    LS_TRY(ls_split_copy(split, &copy, error));
    LS_TRY(ls_reader_open(runtime, query, copy, &reader, error));
    const ls_status status = ls_file_blame(check_file(reader, error), split->path, error);
    split->size = reader->file->source.size;
    split->rows = reader->file->rows;
    ls_reader_release(reader);
    return status;
}
