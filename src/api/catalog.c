/* Catalogs: opening them, and their tables. listings.c has their listings. */
#include <stdlib.h>

#include "api/formats.h"
#include "api/handles.h"
#include "catalog/configuration/configuration.h"
#include "catalog/store_settings.h"

static void exchange_storage(ls_settings *settings, ls_store_options *other) {
    const ls_store_options own = settings->storage;
    settings->storage = *other;
    *other = own;
    ls_settings_forget_stores(settings);
}

static ls_status connect_by_name(lakescan_catalog *catalog, const char *name,
                                 ls_configuration *configuration, ls_error *error) {
    ls_settings *settings = &catalog->settings;
    ls_session session;
    LS_TRY(ls_configuration_load(name, &settings->storage, configuration, error));
    exchange_storage(settings, &configuration->catalog);
    LS_TRY(ls_session_start(catalog->context, settings, &session, error));
    const char *description = configuration->description;
    if (description && ls_settings_number(settings, LS_SETTING_VERBOSE, false)) {
        ls_runtime_warn(&session.runtime, "note: using %s", description);
    }
    const ls_status status =
        ls_catalog_open(&session.runtime, configuration->url, &catalog->catalog, error);
    if (status != LAKESCAN_OK && description) {
        ls_error_prefix(error, "%s", description);
    }
    exchange_storage(settings, &configuration->tables);
    return status;
}

static ls_status connect_to(lakescan_catalog *catalog, const char *url,
                            const lakescan_options *options, ls_error *error) {
    lakescan_context *context = catalog->context;
    LS_TRY(ls_context_inherit(context, &context->settings, options, &catalog->settings, error));
    if (ls_configuration_is_name(url)) {
        ls_configuration configuration = {.url = NULL};
        const ls_status status = connect_by_name(catalog, url, &configuration, error);
        ls_configuration_free(&configuration);
        return status;
    }
    ls_session session;
    LS_TRY(ls_session_start(context, &catalog->settings, &session, error));
    return ls_catalog_open(&session.runtime, url, &catalog->catalog, error);
}

lakescan_status lakescan_catalog_open(lakescan_context *context, const char *url,
                                      const lakescan_options *options, lakescan_catalog **catalog,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context && url && catalog, error);
    *catalog = calloc(1, sizeof **catalog);
    ls_status status = *catalog ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (*catalog) {
        (*catalog)->references = 1;
        (*catalog)->context = ls_context_retain(context);
        status = connect_to(*catalog, url, options, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_catalog_release(*catalog);
        *catalog = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_OPEN, error);
}

lakescan_catalog *ls_catalog_retain(const lakescan_catalog *catalog) {
    lakescan_catalog *shared = (lakescan_catalog *)catalog; /* the count is all that ever changes */
    shared->references++;
    return shared;
}

void lakescan_catalog_release(lakescan_catalog *catalog) {
    if (!catalog || atomic_fetch_sub(&catalog->references, 1) != 1) {
        return;
    }
    ls_catalog_release(catalog->catalog);
    ls_settings_free(&catalog->settings);
    lakescan_context_release(catalog->context);
    free(catalog);
}

static ls_status take_table(ls_catalog_table *found, const ls_runtime *runtime,
                            ls_settings *settings, ls_error *error) {
    const ls_table_format *format = NULL;
    if (ls_format_find(found->entry.format, &format, error) != LAKESCAN_OK) {
        return LS_UNSUPPORTED(error, "this build does not read its format, %s",
                              found->entry.format);
    }
    if (!settings->values[LS_SETTING_TABLE_FORMAT]) {
        LS_TRY(ls_settings_set(settings, "table_format", format->name, error));
    }
    if (found->read_optimized) {
        LS_TRY(
            ls_settings_set_among(settings, ls_format_settings, "read_optimized", "true", error));
    }
    LS_TRY(ls_catalog_take_settings(found, runtime, &settings->storage, error));
    settings->entry = &found->entry;
    return LAKESCAN_OK;
}

/* Gives the open table, or else only its location. */
static ls_status look_up(const lakescan_catalog *handle, const char *identifier,
                         const lakescan_options *options, lakescan_table **table, char **location,
                         ls_error *error) {
    ls_catalog_table *found = NULL;
    ls_settings settings = {0};
    ls_session session;
    ls_status status =
        ls_context_inherit(handle->context, &handle->settings, options, &settings, error);
    if (status == LAKESCAN_OK) {
        status = ls_session_start(handle->context, &settings, &session, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_catalog_find(handle->catalog, &session.runtime, identifier, &found, error);
        if (status == LAKESCAN_OK && table) {
            status = take_table(found, &session.runtime, &settings, error);
        }
        if (status != LAKESCAN_OK) {
            ls_error_prefix(error, "%s in the catalog at %s", identifier, handle->catalog->url);
        }
    }
    if (status == LAKESCAN_OK && table) {
        status = ls_table_open(handle->context, found->location, &settings, NULL, table, error);
    } else if (status == LAKESCAN_OK) {
        *location = strdup(found->location);
        status = *location ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    }
    ls_catalog_table_release(found);
    ls_settings_free(&settings);
    return ls_leave(status, LAKESCAN_PHASE_OPEN, error);
}

lakescan_status lakescan_catalog_open_table(const lakescan_catalog *catalog, const char *identifier,
                                            const lakescan_options *options, lakescan_table **table,
                                            lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(catalog && identifier && table, error);
    *table = NULL;
    return look_up(catalog, identifier, options, table, NULL, error);
}

lakescan_status lakescan_catalog_locate(const lakescan_catalog *catalog, const char *identifier,
                                        const lakescan_options *options, char **location,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(catalog && identifier && location, error);
    *location = NULL;
    return look_up(catalog, identifier, options, NULL, location, error);
}

const char *lakescan_catalog_url(const lakescan_catalog *catalog) {
    return catalog ? catalog->catalog->url : "";
}
