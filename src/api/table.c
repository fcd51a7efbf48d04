/* Opening tables, and what they say about themselves. */
#include <stdlib.h>

#include "api/formats.h"
#include "api/handles.h"
#include "column/export.h"
#include "exec/file_list.h"
#include "os/clock.h"
#include "scan/catalog_entry.h"
#include "store/remote/stores.h"

static ls_status check_versions(const ls_settings *settings, ls_error *error) {
    const bool at = settings->values[LS_SETTING_AT];
    const bool as_of = settings->values[LS_SETTING_AS_OF];
    if ((at && as_of) ||
        (settings->values[LS_SETTING_FROM] && settings->values[LS_SETTING_AFTER])) {
        return LS_INVALID(error, "%s cannot both be given",
                          at && as_of ? "at and as_of" : "from and after");
    }
    if ((at || as_of) && settings->values[LS_SETTING_TO]) {
        return LS_INVALID(error, "%s and to cannot both be given", at ? "at" : "as_of");
    }
    return LAKESCAN_OK;
}

static ls_status check_format_settings(const ls_settings *settings, const ls_table_format *format,
                                       ls_error *error) {
    for (size_t i = 0; i < settings->format_value_count; i++) {
        const ls_format_setting *setting = settings->format_values[i].setting;
        if (settings->format_values[i].value && setting->only_for &&
            !ls_format_setting_find(format->settings, setting->name)) {
            return LS_INVALID(error, "%s applies only to %s", setting->name, setting->only_for);
        }
    }
    return LAKESCAN_OK;
}

static ls_status locate(lakescan_table *table, const char *given, bool settled,
                        const char **location, ls_error *error) {
    if (!settled) {
        return ls_address_from_user(given, &table->settings.storage, &table->arena, location,
                                    error);
    }
    ls_slice text = ls_slice_of(given);
    text.length -= text.length > 1 && ls_slice_ends_with(text, "/");
    *location = ls_arena_copy(&table->arena, text);
    LS_TRY_ALLOCATE(*location, error);
    return LAKESCAN_OK;
}

/* The settings have room for one origin, and for the query of one URL. */
static ls_status check_listed(const lakescan_table *table, size_t index, ls_error *error) {
    const ls_address first = ls_address_of(table->list[0]);
    const ls_address address = ls_address_of(table->list[index]);
    const char *url = table->settings.storage.values[LS_OPTION_URL];
    if (address.kind != first.kind ||
        (first.kind == LS_STORE_WEB && !ls_address_same_bucket(&first, &address))) {
        return LS_INVALID(error, "the paths of a list must be in one store, but %s and %s are not",
                          table->list[0], table->list[index]);
    }
    if (table->list_count > 1 && url && strchr(url, '?')) {
        return LS_INVALID(error, "%s has a query, which a URL in a list cannot",
                          table->list[index]);
    }
    return LAKESCAN_OK;
}

/* A `count` of 0 stands for one location that is not in a list. */
static ls_status locate_all(lakescan_table *table, const char *const *given, size_t count,
                            ls_error *error) {
    /* What a location means is up to the caller's callbacks, or has been settled. */
    const bool settled =
        table->settings.io.open || table->settings.storage.values[LS_OPTION_ORIGIN];
    if (count == 0) {
        return locate(table, *given, settled, &table->location, error);
    }
    table->list = LS_ARENA_NEW(&table->arena, const char *, count);
    table->list_count = count;
    LS_TRY_ALLOCATE(table->list, error);
    for (size_t i = 0; i < count; i++) {
        if (!given[i]) {
            return LS_INVALID(error, "path %zu of the list is NULL", i);
        }
        LS_TRY(locate(table, given[i], settled, &table->list[i], error));
        if (!settled) {
            LS_TRY(check_listed(table, i, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status open_list(const ls_runtime *runtime, lakescan_table *table, ls_error *error) {
    const ls_settings *settings = &table->settings;
    const char *named_format = settings->values[LS_SETTING_TABLE_FORMAT];
    const ls_table_format *format = ls_format_of_plain_files();
    if (!format) {
        return LS_UNSUPPORTED(error, "a list of paths needs a build with LAKESCAN_FOLDER");
    }
    if (named_format && strcmp(named_format, format->name) != 0) {
        return LS_INVALID(error, "table_format cannot be '%s': a list of paths is plain files",
                          named_format);
    }
    LS_TRY(check_format_settings(settings, format, error));
    LS_TRY(
        format->open_list(runtime, table->list, table->list_count, settings, &table->table, error));
    table->location = table->table->location;
    return LAKESCAN_OK;
}

static ls_status open_as_format(const ls_runtime *runtime, lakescan_table *table, ls_error *error) {
    const ls_settings *settings = &table->settings;
    const char *named_format = settings->values[LS_SETTING_TABLE_FORMAT];
    const ls_table_format *format = NULL;
    if (settings->entry &&
        !ls_settings_is(settings, LS_SETTING_TABLE_FORMAT, settings->entry->format)) {
        return LS_INVALID(error,
                          "table_format cannot be '%s': the catalog says that the table is %s",
                          named_format, settings->entry->format);
    }
    LS_TRY(named_format ? ls_format_find(named_format, &format, error)
                        : ls_format_detect(runtime, table->location, &format, error));
    LS_TRY(check_format_settings(settings, format, error));
    if (named_format) {
        ls_format_prefetch(runtime, format, table->location);
    }
    const ls_status status = format->open(runtime, table->location, settings, &table->table, error);
    const ls_table_format *plain = ls_format_of_plain_files();
    if (status != LAKESCAN_NOT_A_TABLE || named_format || !format->common_marker || !plain) {
        return status;
    }
    LS_TRY(check_format_settings(settings, plain, error));
    return plain->open(runtime, table->location, settings, &table->table, error);
}

static ls_status load(lakescan_table *table, const char *const *given, size_t count,
                      ls_error *error) {
    ls_session session;
    LS_TRY(check_versions(&table->settings, error));
    LS_TRY(locate_all(table, given, count, error));
    ls_settings_forget_stores(&table->settings);
    LS_TRY(ls_session_start(table->context, &table->settings, &session, error));
    session.runtime.metrics = &table->opening;
    session.runtime.stores->opening = true;
    const ls_status status =
        (table->list ? open_list : open_as_format)(&session.runtime, table, error);
    session.runtime.stores->opening = false;
    LS_TRY(status);
    /* Another table can have this address only later. */
    table->table->opening = (ls_uint128)ls_clock_nanoseconds() << 64 | (uintptr_t)table;
    table->table->settings = &table->settings;
    return LAKESCAN_OK;
}

ls_status ls_table_open_list(lakescan_context *context, const char *const *locations, size_t count,
                             const ls_settings *inherited, const lakescan_options *options,
                             lakescan_table **table, ls_error *error) {
    lakescan_table *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->references = 1;
    made->context = ls_context_retain(context);
    ls_status status = ls_context_inherit(context, inherited, options, &made->settings, error);
    if (status == LAKESCAN_OK) {
        status = load(made, locations, count, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_table_release(made);
        return ls_error_in_phase(status, LAKESCAN_PHASE_OPEN, error);
    }
    *table = made;
    return LAKESCAN_OK;
}

ls_status ls_table_open(lakescan_context *context, const char *location,
                        const ls_settings *inherited, const lakescan_options *options,
                        lakescan_table **table, ls_error *error) {
    return ls_table_open_list(context, &location, 0, inherited, options, table, error);
}

lakescan_status lakescan_table_open_list(lakescan_context *context, const char *const *locations,
                                         size_t count, const lakescan_options *options,
                                         lakescan_table **table, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context && (locations || count == 0) && table, error);
    *table = NULL;
    return ls_leave(count == 0 ? LS_INVALID(error, "the list of paths is empty")
                               : ls_table_open_list(context, locations, count, &context->settings,
                                                    options, table, error),
                    LAKESCAN_PHASE_OPEN, error);
}

lakescan_status lakescan_table_open(lakescan_context *context, const char *location,
                                    const lakescan_options *options, lakescan_table **table,
                                    lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context && location && table, error);
    *table = NULL;
    return ls_leave(ls_table_open(context, location, &context->settings, options, table, error),
                    LAKESCAN_PHASE_OPEN, error);
}

lakescan_table *ls_table_retain(const lakescan_table *table) {
    lakescan_table *shared = (lakescan_table *)table; /* the count is all that ever changes */
    shared->references++;
    return shared;
}

void lakescan_table_release(lakescan_table *table) {
    if (!table || atomic_fetch_sub(&table->references, 1) != 1) {
        return;
    }
    ls_session session;
    ls_error ignored;
    if (table->table && table->table->planned &&
        ls_session_start(table->context, &table->settings, &session, &ignored) == LAKESCAN_OK) {
        ls_file_list_forget(&session.runtime, table->table);
    }
    if (table->table) {
        table->table->shape.format->close(table->table);
    }
    ls_arena_free(&table->arena);
    ls_settings_free(&table->settings);
    lakescan_context_release(table->context);
    free(table);
}

ls_status ls_table_check_readable(const ls_table *table, ls_error *error) {
    if (table->refusal.code != LAKESCAN_OK) {
        *error = table->refusal;
    }
    return table->refusal.code;
}

ls_status ls_table_whole_shape(const lakescan_table *table, ls_shape *shape, ls_error *error) {
    ls_session session;
    if (!table->table->has_schema) {
        LS_TRY(ls_table_check_readable(table->table, error));
    }
    LS_TRY(ls_session_start(table->context, &table->settings, &session, error));
    session.runtime.metrics = (ls_metrics *)&table->opening; /* its counters are atomic */
    return ls_table_find_shape(&session.runtime, table->table, NULL, NULL, shape, error);
}

const char *lakescan_table_location(const lakescan_table *table) {
    return table->location;
}

const char *lakescan_table_format(const lakescan_table *table) {
    const ls_table_format *format = table->table->shape.format;
    return format == &ls_single_file_format ? ls_single_file_kind(table->table) : format->name;
}

int64_t lakescan_table_version(const lakescan_table *table) {
    return table->table->shape.version;
}

lakescan_status lakescan_table_schema(const lakescan_table *table, struct ArrowSchema *schema,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(table && schema, error);
    ls_shape shape;
    ls_status status = ls_table_whole_shape(table, &shape, error);
    if (status == LAKESCAN_OK) {
        status = ls_export_schema(&shape.schema, (ls_layouts){0}, false, schema, error);
    }
    return ls_leave(status, LAKESCAN_PHASE_OPEN, error);
}
