#include "table/iceberg/rest/store_settings.h"

#include "store/remote/stores.h"

static const struct {
    const char *key;
    ls_store_kind kind;
} SETTINGS[] = {{"s3.region", LS_STORE_S3},
                {"client.region", LS_STORE_S3},
                {"s3.path-style-access", LS_STORE_S3},
                {"gcs.user-project", LS_STORE_GCS}};

static const struct {
    const char *key; /* of the setting, and but for Azure's also of the catalog's reply */
    ls_option anonymous;
} ENDPOINTS[LS_STORE_KINDS] = {[LS_STORE_S3] = {"s3.endpoint", LS_AWS_ANONYMOUS},
                               [LS_STORE_AZURE] = {"azure_storage_endpoint", LS_AZURE_ANONYMOUS},
                               [LS_STORE_GCS] = {"gcs.service.host", LS_GOOGLE_ANONYMOUS}};

static bool is_true(ls_slice value) {
    return ls_slice_equal_ignoring_case(value, ls_slice_of("true"));
}

/* The user's own settings win: a catalog often knows its store by a name inside its network. */
static ls_status take_setting(ls_rest_grant *self, const char *key, ls_slice value,
                              ls_store_options *options, ls_error *error) {
    const ls_option option = ls_option_find(key);
    if (value.length == 0 || options->values[option]) {
        return LAKESCAN_OK;
    }
    const char *copy = ls_arena_copy(&self->arena, value);
    LS_TRY_ALLOCATE(copy, error);
    const ls_status status = ls_store_options_set(options, option, key, copy, error);
    return status == LAKESCAN_INVALID_ARGUMENT
               ? LS_FAIL(error, LAKESCAN_IO, "its %s", error->message)
               : status;
}

/* A location such as abfs://CONTAINER/PATH leaves the account to a setting. */
static ls_status take_account(ls_rest_grant *self, ls_store_options *options, ls_error *error) {
    const ls_address address = ls_address_of(self->location);
    self->account = address.account;
    if (address.kind != LS_STORE_AZURE || address.account.data) {
        return LAKESCAN_OK;
    }
    static const char *const KEYS[] = {"adls.account-name", "adls.auth.shared-key.account.name"};
    for (size_t i = 0; i < LS_COUNT(KEYS); i++) {
        LS_TRY(take_setting(self, KEYS[i], ls_rest_store_setting(self, LS_STORE_AZURE, KEYS[i]),
                            options, error));
    }
    if (options->values[LS_AZURE_ACCOUNT]) {
        const char *copy =
            ls_arena_copy(&self->arena, ls_slice_of(options->values[LS_AZURE_ACCOUNT]));
        LS_TRY_ALLOCATE(copy, error);
        self->account = ls_slice_of(copy);
    }
    return LAKESCAN_OK;
}

static ls_slice named_endpoint(const ls_rest_grant *self, ls_store_kind kind) {
    if (kind != LS_STORE_AZURE) {
        return ls_rest_store_setting(self, kind, ENDPOINTS[kind].key);
    }
    if (ls_address_of(self->location).kind != LS_STORE_AZURE) {
        return (ls_slice){0}; /* it would be one account's, and the table has none */
    }
    const ls_json *all = self->rest->configuration.root;
    const ls_json *configs[] = {ls_rest_home_config(self, kind),
                                ls_json_get(self->reply.root, "config"),
                                ls_json_get(all, "overrides"), ls_json_get(all, "defaults")};
    const ls_recipient home = ls_rest_home(self, kind);
    ls_slice endpoint = {0};
    for (size_t i = 0; i < LS_COUNT(configs) && endpoint.length == 0; i++) {
        endpoint = ls_vended_azure_endpoint(configs[i], &home);
    }
    return endpoint;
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
             is_true(ls_connection_string_part(pairs, "UseDevelopmentStorage"))));
}

static bool wants_anonymous(const ls_stores *stores, ls_store_kind kind) {
    const ls_option own = ENDPOINTS[kind].anonymous;
    const char *general = stores->given.values[LS_OPTION_ANONYMOUS];
    return ls_option_boolean(
        general && !stores->given.values[own] ? general : ls_stores_option(stores, own), false);
}

static ls_status take_endpoint(ls_rest_grant *self, const ls_stores *stores, ls_store_kind kind,
                               ls_store_options *options, ls_error *error) {
    const char *key = ENDPOINTS[kind].key;
    const ls_slice endpoint = named_endpoint(self, kind);
    const bool at_home = kind == ls_address_of(self->location).kind;
    if (endpoint.length == 0 || has_endpoint(options, kind) ||
        (at_home && options->values[LS_OPTION_ENDPOINT])) {
        return LAKESCAN_OK;
    }
    if (ls_option_boolean(options->values[LS_CATALOG_TRUST_ENDPOINTS], false)) {
        return take_setting(self, key, endpoint, options, error);
    }
    const bool served = ls_rest_home_config(self, kind) || self->anonymous[kind];
    if (!served && (!at_home || has_endpoint(&stores->environment, kind))) {
        return LAKESCAN_OK;
    }
    /* This holds whatever a scan sets later. */
    self->anonymous[kind] = true;
    LS_TRY(take_setting(self, key, endpoint, options, error));
    if (served || wants_anonymous(stores, kind)) {
        return LAKESCAN_OK;
    }
    return LS_FAIL(error, LAKESCAN_DENIED,
                   "it names the endpoint %s, but vends no credentials for it; to send your own "
                   "there, set trust_catalog_endpoints=true or %s, and for public data, "
                   "anonymous=true",
                   options->values[ls_option_find(key)], key);
}

/* The user's own credentials may serve all the same, so this is told only if they don't. */
static const char *denial_cause_of(const ls_rest_grant *self) {
    const bool signs =
        is_true(ls_rest_store_setting(self, LS_STORE_S3, "s3.remote-signing-enabled")) ||
        ls_rest_store_setting(self, LS_STORE_S3, "s3.signer").length > 0;
    return signs && ls_address_of(self->location).kind == LS_STORE_S3 &&
                   !ls_rest_home_config(self, LS_STORE_S3)
               ? "the catalog expects remote signing (s3.remote-signing-enabled), which is not "
                 "supported"
               : NULL;
}

static ls_status take_stores(ls_rest_grant *self, const ls_stores *stores,
                             ls_store_options *options, ls_error *error) {
    LS_TRY(take_account(self, options, error));
    self->base.denial_cause = denial_cause_of(self);
    self->anonymous[LS_STORE_GCS] =
        is_true(ls_rest_store_setting(self, LS_STORE_GCS, "gcs.no-auth")) &&
        ls_option_boolean(options->values[LS_GOOGLE_ANONYMOUS], true);
    for (size_t i = 0; i < LS_COUNT(SETTINGS); i++) {
        const char *key = SETTINGS[i].key;
        LS_TRY(take_setting(self, key, ls_rest_store_setting(self, SETTINGS[i].kind, key), options,
                            error));
    }
    for (ls_store_kind kind = LS_STORE_S3; kind < LS_STORE_KINDS; kind++) {
        const ls_status status = take_endpoint(self, stores, kind, options, error);
        if (status == LAKESCAN_DENIED && self->base.denial_cause) {
            ls_error_prefix(error, "%s", self->base.denial_cause);
        }
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}

ls_status ls_rest_take_settings(ls_rest_grant *self, const ls_runtime *runtime,
                                ls_store_options *options, ls_error *error) {
    const ls_store_kind kind = ls_address_of(self->location).kind;
    if (kind == LS_STORE_LOCAL &&
        !ls_option_boolean(options->values[LS_CATALOG_LOCAL_FILES], false)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "it places the table on the local disk, at %s; if that is meant, set "
                       "allow_local_files=true",
                       self->location);
    }
    LS_TRY(take_stores(self, runtime->stores, options, error));
    const char *origin =
        kind == LS_STORE_LOCAL || kind >= LS_STORE_S3 ? self->location : self->rest->url;
    LS_TRY(ls_store_options_put(options, LS_OPTION_ORIGIN, ls_slice_of(origin), error));
    return ls_store_options_overlay(options, &(ls_store_options){.grant = &self->base}, error);
}
