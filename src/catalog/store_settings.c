#include "catalog/store_settings.h"

#include "base/location.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

static const struct {
    const char *key; /* of the setting */
    ls_option anonymous;
} ENDPOINTS[LS_STORE_KINDS] = {[LS_STORE_S3] = {"s3.endpoint", LS_AWS_ANONYMOUS},
                               [LS_STORE_AZURE] = {"azure_storage_endpoint", LS_AZURE_ANONYMOUS},
                               [LS_STORE_GCS] = {"gcs.service.host", LS_GOOGLE_ANONYMOUS}};

/* The user's own settings win: a catalog often knows its store by a name inside its network. */
static ls_status take_setting(const char *key, ls_slice value, ls_store_options *options,
                              ls_error *error) {
    const ls_option option = ls_option_find(key);
    if (value.length == 0 || options->values[option]) {
        return LAKESCAN_OK;
    }
    ls_text copy = {0};
    ls_text_append(&copy, value.data, value.length);
    ls_status status = ls_text_check(&copy, error);
    if (status == LAKESCAN_OK) {
        status = ls_store_options_set(options, option, key, copy.data, error);
    }
    ls_text_free(&copy);
    return status == LAKESCAN_INVALID_ARGUMENT
               ? LS_FAIL(error, LAKESCAN_IO, "its %s", error->message)
               : status;
}

static bool has_endpoint(const ls_store_options *options, ls_store_kind kind) {
    char *const *values = options->values;
    const char *string = values[LS_AZURE_CONNECTION_STRING];
    const ls_slice pairs = ls_slice_of(string ? string : "");
    return values[ls_option_find(ENDPOINTS[kind].key)] ||
           (kind == LS_STORE_S3 && values[LS_AWS_ENDPOINT]) ||
           (kind == LS_STORE_AZURE &&
            (values[LS_AZURE_ACCOUNT_HOST] || values[LS_AZURE_BLOB_AUTHORITY] ||
             ls_option_boolean(values[LS_AZURE_USE_EMULATOR], false) ||
             ls_connection_string_part(pairs, "BlobEndpoint").data ||
             ls_slice_equal_ignoring_case(ls_connection_string_part(pairs, "UseDevelopmentStorage"),
                                          ls_slice_of("true"))));
}

static bool wants_anonymous(const ls_stores *stores, ls_store_kind kind) {
    const ls_option own = ENDPOINTS[kind].anonymous;
    const char *general = stores->given.values[LS_OPTION_ANONYMOUS];
    return ls_option_boolean(
        general && !stores->given.values[own] ? general : ls_stores_option(stores, own), false);
}

static ls_status take_endpoint(ls_catalog_table *table, const ls_stores *stores, ls_store_kind kind,
                               ls_store_options *options, ls_error *error) {
    const char *key = ENDPOINTS[kind].key;
    ls_catalog_store *store = &table->stores[kind];
    const ls_slice endpoint = store->endpoint;
    const bool at_home = kind == ls_address_of(table->location).kind;
    if (endpoint.length == 0 || has_endpoint(options, kind) ||
        (at_home && options->values[LS_OPTION_ENDPOINT])) {
        return LAKESCAN_OK;
    }
    if (ls_option_boolean(options->values[LS_CATALOG_TRUST_ENDPOINTS], false)) {
        return take_setting(key, endpoint, options, error);
    }
    const bool served = store->has_credentials || store->anonymous;
    if (!served && (!at_home || has_endpoint(&stores->environment, kind))) {
        return LAKESCAN_OK;
    }
    /* This holds whatever a scan sets later. */
    store->anonymous = true;
    LS_TRY(take_setting(key, endpoint, options, error));
    if (served || wants_anonymous(stores, kind)) {
        return LAKESCAN_OK;
    }
    return LS_FAIL(error, LAKESCAN_DENIED,
                   "it names the endpoint %s, but vends no credentials for it; to send your own "
                   "there, set trust_catalog_endpoints=true or %s, and for public data, "
                   "anonymous=true",
                   options->values[ls_option_find(key)], key);
}

static ls_status take_stores(ls_catalog_table *table, const ls_stores *stores,
                             ls_store_options *options, ls_error *error) {
    table->stores[LS_STORE_GCS].anonymous &=
        ls_option_boolean(options->values[LS_GOOGLE_ANONYMOUS], true);
    LS_TRY(take_setting("adls.account-name", table->account, options, error));
    LS_TRY(take_setting("s3.region", table->region, options, error));
    LS_TRY(take_setting("s3.path-style-access", table->path_style, options, error));
    LS_TRY(take_setting("gcs.user-project", table->user_project, options, error));
    for (ls_store_kind kind = LS_STORE_S3; kind < LS_STORE_KINDS; kind++) {
        const ls_status status = take_endpoint(table, stores, kind, options, error);
        if (status == LAKESCAN_DENIED && table->credentials.denial_cause) {
            ls_error_prefix(error, "%s", table->credentials.denial_cause);
        }
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}

/* A user who names a local warehouse expects tables there. */
static bool in_own_warehouse(const char *location, const ls_store_options *options) {
    const char *warehouse = options->values[LS_CATALOG_WAREHOUSE];
    const char *folder = warehouse ? ls_location_local_path(warehouse) : NULL;
    if (!folder || *folder != '/') {
        return false;
    }
    const char *path = ls_location_local_path(location);
    const size_t length = ls_without_end_slashes(ls_slice_of(folder)).length;
    return strncmp(path, folder, length) == 0 && path[length] == '/' &&
           !ls_has_word(path + length, "/", ls_slice_of(".."), ls_slice_equal);
}

ls_status ls_catalog_take_settings(ls_catalog_table *table, const ls_runtime *runtime,
                                   ls_store_options *options, ls_error *error) {
    const ls_catalog *catalog = table->catalog;
    const ls_store_kind kind = ls_address_of(table->location).kind;
    if (kind == LS_STORE_LOCAL && !catalog->local && !in_own_warehouse(table->location, options) &&
        !ls_option_boolean(options->values[LS_CATALOG_LOCAL_FILES], false)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "it places the table on the local disk, at %s; if that is meant, set "
                       "allow_local_files=true",
                       table->location);
    }
    LS_TRY(take_stores(table, runtime->stores, options, error));
    const char *origin =
        kind == LS_STORE_LOCAL || kind >= LS_STORE_S3 ? table->location : catalog->url;
    LS_TRY(ls_store_options_put(options, LS_OPTION_ORIGIN, ls_slice_of(origin), error));
    return ls_store_options_overlay(options, &(ls_store_options){.vended = &table->credentials},
                                    error);
}
