/* Reading splits with no table open. */
#include <stdlib.h>

#include "api/formats.h"
#include "api/split_handle.h"

static ls_status parse_shared(lakescan_scan *scan, const ls_shared_text *text, ls_shared *shared,
                              ls_error *error) {
    const char *json = ls_arena_format(&scan->arena, "{%s\"version\":%d}",
                                       ls_text_string(&text->members), LS_SPLIT_VERSION);
    ls_json_parser *parser = json ? ls_json_parser_create() : NULL;
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(parser, error);
    ls_status status = ls_json_parse(parser, ls_slice_of(json), &root, error);
    if (status == LAKESCAN_OK) {
        status = ls_shared_parse(root, &scan->arena, shared, error);
    }
    ls_json_parser_free(parser);
    return status;
}

static ls_status copy_splits(lakescan_scan *scan, const lakescan_split *const *splits, size_t count,
                             ls_error *error) {
    scan->splits = LS_ARENA_NEW(&scan->arena, ls_split *, count);
    LS_TRY_ALLOCATE(scan->splits, error);
    for (size_t i = 0; i < count; i++, scan->split_count++) {
        if (!splits[i]) {
            return LS_INVALID(error, "split %zu is NULL", i);
        }
        if (splits[i]->shared != splits[0]->shared &&
            !ls_slice_equal(ls_text_slice(&splits[i]->shared->members),
                            ls_text_slice(&splits[0]->shared->members))) {
            return LS_INVALID(error,
                              "split %zu differs from the first in schema, columns or filter", i);
        }
        LS_TRY(ls_split_copy(splits[i]->split, &scan->splits[i], error));
    }
    return LAKESCAN_OK;
}

/* Planning has settled these; ignoring one would pass off the rows as another version's. */
static ls_status refuse_versions(const lakescan_options *options, ls_error *error) {
    const char *name = options ? ls_settings_name_of_rows(&options->settings) : NULL;
    if (name) {
        return LS_INVALID(error, "'%s' cannot be set on a scan of splits; set it when planning",
                          name);
    }
    return LAKESCAN_OK;
}

static ls_status take_access(const lakescan_context *context, const ls_store_options *storage,
                             ls_settings *settings, ls_error *error) {
    LS_TRY(ls_settings_overlay(settings, &context->settings, error));
    return ls_store_options_overlay(&settings->storage, storage, error);
}

static ls_status take_options(const lakescan_context *context, const ls_shared_text *shared,
                              const lakescan_options *options, ls_settings *settings,
                              ls_error *error) {
    LS_TRY(ls_context_inherit(context, NULL, options, settings, error));
    if (!shared->from_catalog || !settings->storage.values[LS_OPTION_TOKEN]) {
        return LAKESCAN_OK;
    }
    /* Settings that opened the catalog may serve its splits too, and no store may see its token. */
    ls_settings_forget_stores(settings);
    return ls_store_options_put(&settings->storage, LS_OPTION_TOKEN, (ls_slice){0}, error);
}

static bool filters(const ls_settings *settings) {
    return settings->values[LS_SETTING_WHERE] || settings->filter;
}

/* The splits' settings come between the context's and the caller's. */
static ls_status take_settings(lakescan_scan *scan, const ls_shared *shared,
                               const ls_shared_text *text, const lakescan_options *options,
                               ls_error *error) {
    ls_settings *settings = &scan->settings;
    LS_TRY(take_access(scan->context, &text->storage, settings, error));
    LS_TRY(ls_store_options_set(&settings->storage, LS_OPTION_ORIGIN, "", shared->origin, error));
    LS_TRY(ls_settings_set(settings, "columns", shared->columns, error));
    /* The caller's own filter is exact unless the caller says otherwise. */
    const bool has_filter = filters(settings) || (options && filters(&options->settings));
    LS_TRY(
        ls_settings_set(settings, "filter_mode", has_filter ? NULL : shared->filter_mode, error));
    if (shared->time_zone) {
        LS_TRY(ls_settings_set(settings, "time_zone", shared->time_zone, error));
    }
    return take_options(scan->context, text, options, settings, error);
}

static ls_status take_schema_of_file(lakescan_scan *scan, ls_field *schema, ls_error *error) {
    ls_session session;
    const ls_file_format *format = NULL;
    ls_file *file = NULL;
    LS_TRY(ls_session_start_scan(scan, &session, error));
    LS_TRY(ls_file_format_find(scan->splits[0]->file_format, &format, error));
    LS_TRY(format->open(&session.runtime, scan->splits[0]->path, &(ls_file_options){.bare = true},
                        &file, error));
    const bool copied = ls_file_table_schema(file, &scan->arena, schema);
    format->close(file);
    return copied ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
}

static ls_status bind_splits(lakescan_scan *scan, const lakescan_split *const *splits, size_t count,
                             const lakescan_options *options, ls_error *error) {
    ls_shared shared;
    LS_TRY(refuse_versions(options, error));
    LS_TRY(copy_splits(scan, splits, count, error));
    LS_TRY(parse_shared(scan, splits[0]->shared, &shared, error));
    LS_TRY(take_settings(scan, &shared, splits[0]->shared, options, error));
    if (shared.table_format) {
        LS_TRY(ls_format_find(shared.table_format, &shared.shape.format, error));
    }
    if (!shared.has_schema) {
        LS_TRY(take_schema_of_file(scan, &shared.shape.schema, error));
    }
    const char *where[] = {shared.where, scan->settings.values[LS_SETTING_WHERE]};
    scan->where = where[0] ? where[0] : where[1];
    if (where[0] && where[1]) {
        scan->where = ls_arena_format(&scan->arena, "(%s) AND (%s)", where[0], where[1]);
        LS_TRY_ALLOCATE(scan->where, error);
    }
    LS_TRY(ls_scan_bind(scan, &shared.shape, where, LS_COUNT(where), error));
    scan->query.splits_apart = true; /* the caller may know things of each that we don't */
    /* A schema says which columns are dictionaries, so that all readers of a plan agree. */
    return shared.has_schema ? LAKESCAN_OK : ls_scan_find_dictionaries(scan, error);
}

lakescan_status lakescan_scan_create_from_splits(lakescan_context *context,
                                                 const lakescan_split *const *splits, size_t count,
                                                 const lakescan_options *options,
                                                 lakescan_scan **scan, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context && splits && count > 0 && scan, error);
    ls_status status = ls_scan_allocate(context, scan, error);
    if (status == LAKESCAN_OK) {
        status = bind_splits(*scan, splits, count, options, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_scan_check_splittable(*scan, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_scan_release(*scan);
        *scan = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_BIND, error);
}

static ls_status look_up(lakescan_context *context, const ls_settings *settings,
                         const ls_split *split, const char *key, ls_text *value, ls_error *error) {
    ls_session session;
    const ls_file_format *format = NULL;
    ls_file *file = NULL;
    LS_TRY(ls_session_start(context, settings, &session, error));
    LS_TRY(ls_file_format_find(split->file_format, &format, error));
    LS_TRY(format->open(&session.runtime, split->path, &(ls_file_options){0}, &file, error));
    const ls_slice *found = ls_file_property(file, key);
    if (found) {
        ls_text_append(value, found->data, found->length);
    }
    format->close(file);
    return ls_text_check(value, error);
}

lakescan_status lakescan_split_file_metadata(lakescan_context *context, const lakescan_split *split,
                                             const lakescan_options *options, const char *key,
                                             char **value, size_t *length, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context && split && key && value, error);
    ls_settings settings = {0};
    ls_text text = {0};
    ls_status status = take_access(context, &split->shared->storage, &settings, error);
    if (status == LAKESCAN_OK) {
        status = take_options(context, split->shared, options, &settings, error);
    }
    if (status == LAKESCAN_OK) {
        status = look_up(context, &settings, split->split, key, &text, error);
    }
    ls_settings_free(&settings);
    *value = text.data;
    if (length) {
        *length = text.length;
    }
    return ls_leave(status, LAKESCAN_PHASE_READ, error);
}
