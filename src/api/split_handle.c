/* Public splits: their facts and their serialized form. */
#include "api/split_handle.h"

#include <stdlib.h>

#include "api/formats.h"
#include "column/value_text.h"

ls_status ls_shared_text_create(const ls_shared *shared, const ls_query *query,
                                ls_shared_text **text, ls_error *error) {
    ls_shared_text *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->references = 1;
    made->from_catalog = shared->from_catalog;
    ls_shared_write(shared, query, &made->members);
    if (made->members.failed) {
        ls_shared_text_release(made);
        return LS_OUT_OF_MEMORY(error);
    }
    *text = made;
    return LAKESCAN_OK;
}

void ls_shared_text_release(ls_shared_text *text) {
    if (text && atomic_fetch_sub(&text->references, 1) == 1) {
        ls_text_free(&text->members);
        ls_store_options_free(&text->storage);
        free(text);
    }
}

static bool format_values(ls_split *split, const ls_field *schema, lakescan_split *handle) {
    handle->names = LS_ARENA_NEW(&split->arena, const char *, split->constant_count);
    handle->values = LS_ARENA_NEW(&split->arena, const char *, split->constant_count);
    bool formatted = handle->names && handle->values;
    for (size_t i = 0; formatted && i < split->constant_count; i++) {
        const ls_constant *constant = &split->constants[i];
        const ls_field *column = ls_field_child(schema, constant->column);
        if (constant->fallback || !column || column->hidden) {
            continue;
        }
        if (!constant->is_null) {
            ls_text text = {0};
            ls_value_format_utf8(constant->type, constant->value, &text);
            handle->values[handle->value_count] = ls_arena_adopt(&split->arena, &text);
            formatted = handle->values[handle->value_count] != NULL;
        }
        handle->names[handle->value_count++] = constant->column;
    }
    return formatted;
}

ls_status ls_split_handle_create(ls_split *split, ls_shared_text *shared, const ls_field *schema,
                                 lakescan_split **handle, ls_error *error) {
    lakescan_split *made = LS_ARENA_NEW(&split->arena, lakescan_split, 1);
    if (!made || !format_values(split, schema, made)) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    /* The scan that reads it may add to the filter. */
    split->every_row = false;
    ls_split_drop_record(split);
    made->split = split;
    made->shared = shared;
    shared->references++;
    *handle = made;
    return LAKESCAN_OK;
}

void lakescan_split_release(lakescan_split *split) {
    if (split) {
        ls_shared_text_release(split->shared);
        ls_split_free(split->split);
    }
}

lakescan_status lakescan_split_serialize(const lakescan_split *split, char **json,
                                         lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(split && json, error);
    ls_text text = {0};
    ls_split_write(split->split, ls_text_string(&split->shared->members), &text);
    ls_status status = ls_text_check(&text, error);
    if (status == LAKESCAN_OK && !ls_slice_is_utf8(ls_text_slice(&text))) {
        status =
            LS_UNSUPPORTED(error, "a split whose path or filter is not UTF-8 cannot be serialized");
    }
    if (status != LAKESCAN_OK) {
        ls_text_free(&text);
    }
    *json = text.data;
    return ls_leave(status, LAKESCAN_PHASE_PLAN, error);
}

static ls_status parse(ls_json_parser *parser, ls_slice json, ls_arena *arena,
                       lakescan_split **handle, ls_error *error) {
    const ls_json *root = NULL;
    ls_shared shared;
    ls_shared_text *text = NULL;
    ls_split *split = NULL;
    LS_TRY_ALLOCATE(parser, error);
    LS_TRY(ls_json_parse(parser, json, &root, error));
    LS_TRY(ls_shared_parse(root, arena, &shared, error));
    /* A format that this build lacks is an error only for one who reads the split. */
    if (shared.table_format &&
        ls_format_find(shared.table_format, &shared.shape.format, error) != LAKESCAN_OK) {
        shared.shape.format = NULL;
    }
    LS_TRY(ls_shared_text_create(&shared, NULL, &text, error));
    ls_status status = ls_split_parse(root, &shared, &split, error);
    if (status == LAKESCAN_OK) {
        status = ls_split_handle_create(split, text, &shared.shape.schema, handle, error);
    }
    ls_shared_text_release(text);
    return status;
}

lakescan_status lakescan_split_parse(const char *json, size_t length, lakescan_split **split,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(json && split, error);
    *split = NULL;
    ls_json_parser *parser = ls_json_parser_create();
    ls_arena arena = {0};
    ls_status status = parse(parser, (ls_slice){json, length}, &arena, split, error);
    ls_arena_free(&arena);
    ls_json_parser_free(parser);
    if (status != LAKESCAN_OK) {
        status = error->code = status == LAKESCAN_CORRUPT ? LAKESCAN_INVALID_ARGUMENT : status;
        ls_error_prefix(error, "cannot use the split");
    }
    return ls_leave(status, LAKESCAN_PHASE_CONFIGURE, error);
}

const char *lakescan_split_path(const lakescan_split *split) {
    return split->split->path;
}

int64_t lakescan_split_size(const lakescan_split *split) {
    return ls_split_bytes(split->split);
}

size_t lakescan_split_partition(const lakescan_split *split) {
    return split->partition;
}

size_t lakescan_split_value_count(const lakescan_split *split) {
    return split->value_count;
}

const char *lakescan_split_value_name(const lakescan_split *split, size_t index) {
    return index < split->value_count ? split->names[index] : NULL;
}

const char *lakescan_split_value(const lakescan_split *split, size_t index) {
    return index < split->value_count ? split->values[index] : NULL;
}
