#include "catalog/rest/table.h"

#include "catalog/rest/names.h"
#include "catalog/rest/vended.h"
#include "os/clock.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

/* The table's own place in that cloud. */
static ls_recipient home_of(const ls_rest_table *self, ls_store_kind kind) {
    return (ls_recipient){kind, self->account, .own = true};
}

static const ls_json *first_credential(const ls_json *root) {
    return ls_json_members(ls_json_get(root, "storage-credentials"), LS_JSON_ARRAY);
}

static ls_recipient recipient_of(const ls_rest_table *self, const char *scope) {
    const ls_address address = ls_address_of(scope);
    if (!address.account.data) {
        return home_of(self, address.kind);
    }
    return (ls_recipient){address.kind, address.account,
                          .own = ls_slice_equal(address.account, self->account)};
}

static bool is_closer(ls_slice prefix, size_t longest, const char *scope) {
    return prefix.length > longest && prefix.length <= strlen(scope) &&
           memcmp(scope, prefix.data, prefix.length) == 0;
}

/* Of those with credentials for the recipient: that with the scope's longest prefix, else the
 * table's, else any. NULL if there is none. */
static const ls_json *config_for(const ls_json *root, const char *scope,
                                 const ls_recipient *recipient) {
    const ls_json *found = ls_json_get(root, "config");
    found = ls_vended_in(found, recipient).usable ? found : NULL;
    size_t longest = 0;
    for (const ls_json *item = first_credential(root); item; item = item->next) {
        const ls_json *config = ls_json_get(item, "config");
        const ls_slice prefix = ls_json_get_string(item, "prefix");
        const bool closer = is_closer(prefix, longest, scope);
        if ((!found || closer) && ls_vended_in(config, recipient).usable) {
            found = config;
            longest = closer ? prefix.length : longest;
        }
    }
    return found;
}

static bool vends(const ls_rest_table *self, const ls_json *root, const char *scope) {
    const ls_recipient recipient = recipient_of(self, scope);
    return config_for(root, scope, &recipient) != NULL;
}

static ls_status take_credentials(const ls_rest_table *self, const ls_json *root, const char *scope,
                                  ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_recipient recipient = recipient_of(self, scope);
    ls_vended vended = ls_vended_in(config_for(root, scope, &recipient), &recipient);
    if (!vended.usable && self->base.stores[recipient.kind].anonymous) {
        vended.values[LS_OPTION_ANONYMOUS] = ls_slice_of("true");
    }
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        LS_TRY(ls_store_options_put(out, option, vended.values[option], error));
    }
    *expires = vended.expires;
    return LAKESCAN_OK;
}

static ls_status fetch_table(const ls_rest_table *self, const ls_runtime *runtime,
                             ls_catalog_reply *reply, ls_error *error) {
    const ls_catalog_call call = {.url = &self->url,
                                  .delegation = "vended-credentials,remote-signing"};
    return ls_catalog_client_call(&self->rest->client, runtime, &call, reply, error);
}

/* Every catalog vends afresh with the table, while few have the route for credentials alone. */
static ls_status renew(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                       ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_rest_table *self = provider->state;
    if (!vends(self, self->reply.root, scope)) {
        return take_credentials(self, self->reply.root, scope, out, expires, error);
    }
    ls_catalog_reply reply = {0};
    ls_status status = fetch_table(self, runtime, &reply, error);
    if (status == LAKESCAN_OK) {
        status = vends(self, reply.root, scope)
                     ? take_credentials(self, reply.root, scope, out, expires, error)
                     : LS_FAIL(error, LAKESCAN_DENIED, "it no longer vends any");
    }
    ls_catalog_reply_free(&reply);
    return status;
}

static ls_status provide(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                         ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_rest_table *self = provider->state;
    LS_TRY(take_credentials(self, self->reply.root, scope, out, expires, error));
    return !*expires || *expires > ls_wall_clock()
               ? LAKESCAN_OK
               : renew(provider, runtime, scope, out, expires, error);
}

static void close_table(ls_catalog_table *table) {
    ls_rest_table *self = (ls_rest_table *)table;
    ls_text_free(&self->url);
    ls_text_free(&self->signer.url);
    ls_catalog_reply_free(&self->reply);
}

/* The config that has the credentials for the table's own place in that cloud, or NULL. */
static const ls_json *home_config(const ls_rest_table *self, ls_store_kind kind) {
    const ls_recipient home = home_of(self, kind);
    return config_for(self->reply.root, self->base.location, &home);
}

/* What the catalog says of this table, or else of all. */
static ls_slice table_setting(const ls_rest_table *self, const char *key) {
    const ls_slice value = ls_json_get_string(ls_json_get(self->reply.root, "config"), key);
    return value.data ? value : ls_rest_setting(self->rest, key, NULL);
}

ls_slice ls_rest_store_setting(const ls_rest_table *self, ls_store_kind kind, const char *key) {
    const ls_json *vending = home_config(self, kind);
    ls_slice value = ls_json_get_string(vending, key);
    size_t longest = 0;
    for (const ls_json *item = first_credential(self->reply.root); !vending && item;
         item = item->next) {
        const ls_slice prefix = ls_json_get_string(item, "prefix");
        const ls_slice own = ls_json_get_string(ls_json_get(item, "config"), key);
        if (own.data && is_closer(prefix, longest, self->base.location)) {
            value = own;
            longest = prefix.length;
        }
    }
    return value.data ? value : table_setting(self, key);
}

static bool is_true(ls_slice value) {
    return ls_slice_equal_ignoring_case(value, ls_slice_of("true"));
}

static ls_slice either_setting(const ls_rest_table *self, ls_store_kind kind, const char *key,
                               const char *other) {
    const ls_slice value = ls_rest_store_setting(self, kind, key);
    return value.length ? value : ls_rest_store_setting(self, kind, other);
}

/* A location such as abfs://CONTAINER/PATH leaves the account to a setting, the user's first. */
static ls_status find_account(ls_rest_table *self, const ls_runtime *runtime, ls_error *error) {
    const ls_address address = ls_address_of(self->base.location);
    self->account = address.account;
    if (address.kind != LS_STORE_AZURE || address.account.data) {
        return LAKESCAN_OK;
    }
    const char *given = runtime->stores->given.values[LS_AZURE_ACCOUNT];
    self->base.account = either_setting(self, LS_STORE_AZURE, "adls.account-name",
                                        "adls.auth.shared-key.account.name");
    const ls_slice account = given ? ls_slice_of(given) : self->base.account;
    if (account.length > 0) {
        self->account = (ls_slice){ls_arena_copy(&self->base.arena, account), account.length};
        LS_TRY_ALLOCATE(self->account.data, error);
    }
    return LAKESCAN_OK;
}

static ls_slice azure_endpoint(const ls_rest_table *self) {
    if (ls_address_of(self->base.location).kind != LS_STORE_AZURE) {
        return (ls_slice){0}; /* it would be one account's, and the table has none */
    }
    const ls_json *all = self->rest->configuration.root;
    const ls_json *configs[] = {home_config(self, LS_STORE_AZURE),
                                ls_json_get(self->reply.root, "config"),
                                ls_json_get(all, "overrides"), ls_json_get(all, "defaults")};
    const ls_recipient home = home_of(self, LS_STORE_AZURE);
    ls_slice endpoint = {0};
    for (size_t i = 0; i < LS_COUNT(configs) && endpoint.length == 0; i++) {
        endpoint = ls_vended_azure_endpoint(configs[i], &home);
    }
    return endpoint;
}

static void describe_stores(ls_rest_table *self) {
    ls_catalog_table *table = &self->base;
    table->region = either_setting(self, LS_STORE_S3, "s3.region", "client.region");
    if (table->region.length == 0 && self->rest->aws_region) {
        table->region = ls_slice_of(self->rest->aws_region);
    }
    table->path_style = ls_rest_store_setting(self, LS_STORE_S3, "s3.path-style-access");
    table->user_project = ls_rest_store_setting(self, LS_STORE_GCS, "gcs.user-project");
    table->stores[LS_STORE_S3].endpoint = ls_rest_store_setting(self, LS_STORE_S3, "s3.endpoint");
    table->stores[LS_STORE_AZURE].endpoint = azure_endpoint(self);
    table->stores[LS_STORE_GCS].endpoint =
        ls_rest_store_setting(self, LS_STORE_GCS, "gcs.service.host");
    table->stores[LS_STORE_GCS].anonymous =
        is_true(ls_rest_store_setting(self, LS_STORE_GCS, "gcs.no-auth"));
    for (ls_store_kind kind = LS_STORE_S3; kind < LS_STORE_KINDS; kind++) {
        table->stores[kind].has_credentials = home_config(self, kind) != NULL;
    }
}

/* Reading the files as they are would show rows or values that the catalog withholds. */
static ls_status check_unrestricted(const ls_rest_table *self, ls_error *error) {
    const ls_json *root = self->reply.root;
    for (const ls_json *rule =
             ls_json_members(ls_json_get(root, "read-restrictions"), LS_JSON_OBJECT);
         rule; rule = rule->next) {
        if (rule->kind != LS_JSON_NULL && (rule->kind != LS_JSON_ARRAY || rule->count > 0)) {
            return LS_UNSUPPORTED(error, "its read restriction, %.*s, is not supported",
                                  LS_SLICE_SHOWN(rule->key));
        }
    }
    return ls_slice_equal_ignoring_case(table_setting(self, "scan-planning-mode"),
                                        ls_slice_of("server"))
               ? LS_UNSUPPORTED(error, "scans that the server must plan are not supported")
               : LAKESCAN_OK;
}

/* Views have routes of their own, which a server may lack. */
static bool is_view(ls_rest *rest, const ls_runtime *runtime, const ls_name *name) {
    ls_text url = {0};
    ls_catalog_reply reply = {0};
    ls_error ignored;
    ls_rest_add_url(rest, name, "views", &url);
    const bool found =
        ls_catalog_client_call(&rest->client, runtime, &(ls_catalog_call){.url = &url}, &reply,
                               &ignored) == LAKESCAN_OK &&
        ls_json_get(ls_json_get(reply.root, "metadata"), "view-uuid");
    ls_text_free(&url);
    ls_catalog_reply_free(&reply);
    return found;
}

/* Polaris refuses to load a table with credentials that it has no way to vend. */
static ls_status load(ls_rest_table *self, const ls_runtime *runtime, ls_error *error) {
    const ls_status status = fetch_table(self, runtime, &self->reply, error);
    if (!self->reply.bad_request) {
        return status;
    }
    self->base.credentials.denial_cause =
        ls_arena_format(&self->base.arena, "the catalog vends no credentials (%s)", error->message);
    LS_TRY_ALLOCATE(self->base.credentials.denial_cause, error);
    return ls_catalog_client_call(&self->rest->client, runtime,
                                  &(ls_catalog_call){.url = &self->url}, &self->reply, error);
}

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                       ls_catalog_table *table, ls_error *error) {
    ls_rest_table *self = (ls_rest_table *)table;
    self->rest = (ls_rest *)catalog;
    table->close = close_table;
    table->entry.format = "iceberg";
    table->credentials.provider = (ls_provider){provide, .state = self};
    table->credentials.renewer = (ls_provider){renew, .state = self};
    ls_rest_add_url(self->rest, name, "tables", &self->url);
    const ls_status status = load(self, runtime, error);
    if (status == LAKESCAN_NOT_FOUND && is_view(self->rest, runtime, name)) {
        return LS_UNSUPPORTED(error, "it is a view, and only tables can be read");
    }
    LS_TRY(status);
    const ls_json *root = self->reply.root;
    const ls_slice location = ls_json_get_string(root, "metadata-location");
    if (location.length == 0 || memchr(location.data, 0, location.length) ||
        !ls_json_get(root, "metadata")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no metadata, or no metadata-location");
    }
    LS_TRY(check_unrestricted(self, error));
    char *copy = ls_arena_copy(&self->base.arena, location);
    LS_TRY_ALLOCATE(copy, error);
    /* The location is only shown and put in splits, since the metadata came with the reply. */
    if (ls_has_secret_query(copy)) {
        *strchr(copy, '?') = '\0';
    }
    self->base.location = copy;
    self->base.entry.metadata = ls_text_slice(&self->reply.body);
    const char **scopes = NULL;
    for (const ls_json *item = first_credential(root); item; item = item->next) {
        const char *prefix = ls_arena_copy(&self->base.arena, ls_json_get_string(item, "prefix"));
        scopes = ls_arena_grow(&self->base.arena, scopes, self->base.credentials.scope_count,
                               sizeof *scopes);
        LS_TRY_ALLOCATE(prefix && scopes, error);
        scopes[self->base.credentials.scope_count++] = prefix;
    }
    self->base.credentials.scopes = scopes;
    LS_TRY(find_account(self, runtime, error));
    describe_stores(self);
    return table->stores[LS_STORE_S3].has_credentials
               ? LAKESCAN_OK
               : ls_rest_choose_signer(self, &runtime->stores->given, error);
}
