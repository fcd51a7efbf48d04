#include "table/iceberg/rest/grant.h"

#include <stdlib.h>

#include "store/remote/stores.h"
#include "table/iceberg/rest/names.h"

typedef struct grant {
    ls_grant base;
    ls_rest *rest;
    ls_text url; /* of the table */
    ls_rest_reply reply;
    ls_arena arena;
    const char *location;       /* of its metadata file */
    bool vends[LS_STORE_KINDS]; /* the reply has credentials for that cloud */
} grant;

/* A key may go on with a dot and an Azure account or its host. */
static const struct {
    const char *key;
    ls_store_kind kind;
    ls_option option; /* LS_OPTION_COUNT for the time of expiry */
} VENDED[] = {
    {"s3.access-key-id", LS_STORE_S3, LS_AWS_KEY_ID},
    {"s3.secret-access-key", LS_STORE_S3, LS_AWS_SECRET_KEY},
    {"s3.session-token", LS_STORE_S3, LS_AWS_SESSION_TOKEN},
    {"s3.session-token-expires-at-ms", LS_STORE_S3, LS_OPTION_COUNT},
    {"adls.sas-token", LS_STORE_AZURE, LS_AZURE_SAS},
    {"adls.token", LS_STORE_AZURE, LS_AZURE_TOKEN},
    {"adls.sas-token-expires-at-ms", LS_STORE_AZURE, LS_OPTION_COUNT},
    {"gcs.oauth2.token", LS_STORE_GCS, LS_GOOGLE_TOKEN},
    {"gcs.oauth2.token-expires-at", LS_STORE_GCS, LS_OPTION_COUNT},
};

static const struct {
    const char *key;
    ls_store_kind kind;
    bool endpoint;
} SETTINGS[] = {{"s3.endpoint", LS_STORE_S3, true},
                {"gcs.service.host", LS_STORE_GCS, true},
                {"s3.region", LS_STORE_S3, false},
                {"client.region", LS_STORE_S3, false},
                {"s3.path-style-access", LS_STORE_S3, false}};

static const ls_json *first_credential(const ls_json *root) {
    return ls_json_members(ls_json_get(root, "storage-credentials"), LS_JSON_ARRAY);
}

/* The entry of the index in VENDED, or NULL. `account` has no data for any account. */
static const ls_json *vended_in(const ls_json *config, size_t index, ls_slice account, bool own) {
    const size_t length = strlen(VENDED[index].key);
    for (const ls_json *member = ls_json_members(config, LS_JSON_OBJECT); member;
         member = member->next) {
        if (member->kind == LS_JSON_NULL || !ls_slice_starts_with(member->key, VENDED[index].key)) {
            continue;
        }
        const ls_slice rest = {member->key.data + length, member->key.length - length};
        const bool qualified =
            VENDED[index].kind == LS_STORE_AZURE && ls_slice_starts_with(rest, ".");
        const char *dot = qualified ? memchr(rest.data + 1, '.', rest.length - 1) : NULL;
        const size_t end = dot ? (size_t)(dot - rest.data) : rest.length;
        if (qualified ? !account.data || ls_slice_equal((ls_slice){rest.data + 1, end - 1}, account)
                      : rest.length == 0 && own) {
            return member;
        }
    }
    return NULL;
}

/* Only what is sure to end the search for credentials counts, or the user's own would be found
 * next, and go to the catalog's endpoint. */
static bool has_credentials(const ls_json *config, ls_store_kind kind) {
    bool found = false;
    for (size_t i = 0; i < LS_COUNT(VENDED); i++) {
        found |= VENDED[i].kind == kind && VENDED[i].option != LS_OPTION_COUNT &&
                 VENDED[i].option != LS_AWS_SESSION_TOKEN &&
                 ls_json_string(vended_in(config, i, (ls_slice){0}, true)).length > 0;
    }
    return found;
}

/* Those with the scope's longest prefix, else the table's, else any for that cloud; NULL if there
 * are none. */
static const ls_json *config_for(const ls_json *root, const char *scope, ls_store_kind kind) {
    const ls_json *found = ls_json_get(root, "config");
    found = has_credentials(found, kind) ? found : NULL;
    size_t longest = 0;
    for (const ls_json *item = first_credential(root); item; item = item->next) {
        const ls_json *config = ls_json_get(item, "config");
        const ls_slice prefix = ls_json_get_string(item, "prefix");
        const bool closer = prefix.length > longest && prefix.length <= strlen(scope) &&
                            memcmp(scope, prefix.data, prefix.length) == 0;
        if (has_credentials(config, kind) && (!found || closer)) {
            found = config;
            longest = closer ? prefix.length : longest;
        }
    }
    return found;
}

static ls_status take_credentials(const grant *self, const ls_json *root, const char *scope,
                                  ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_address address = ls_address_of(scope);
    const ls_json *config = config_for(root, scope, address.kind);
    const bool own = address.kind != LS_STORE_AZURE || !address.account.data ||
                     ls_slice_equal(address.account, ls_address_of(self->location).account);
    *expires = 0;
    for (size_t i = 0; i < LS_COUNT(VENDED); i++) {
        const ls_json *member =
            VENDED[i].kind == address.kind ? vended_in(config, i, address.account, own) : NULL;
        if (VENDED[i].option != LS_OPTION_COUNT) {
            LS_TRY(ls_store_options_put(out, VENDED[i].option, ls_json_string(member), error));
        } else if (member) {
            ls_slice_to_int64(member->text, expires);
        }
    }
    return LAKESCAN_OK;
}

/* Every catalog vends afresh with the table, while few have the route for credentials alone. */
static ls_status renew(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                       ls_store_options *out, int64_t *expires, ls_error *error) {
    const grant *self = provider->state;
    if (!self->vends[ls_address_of(scope).kind]) {
        return LAKESCAN_OK;
    }
    ls_rest_reply reply = {0};
    ls_status status = ls_rest_get(self->rest, runtime, &self->url, true, &reply, error);
    if (status == LAKESCAN_OK) {
        status = config_for(reply.root, scope, ls_address_of(scope).kind)
                     ? take_credentials(self, reply.root, scope, out, expires, error)
                     : LS_FAIL(error, LAKESCAN_DENIED, "it no longer vends any");
    }
    ls_rest_reply_free(&reply);
    return status;
}

static ls_status provide(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                         ls_store_options *out, int64_t *expires, ls_error *error) {
    const grant *self = provider->state;
    LS_TRY(take_credentials(self, self->reply.root, scope, out, expires, error));
    return !*expires || *expires > ls_wall_clock()
               ? LAKESCAN_OK
               : renew(provider, runtime, scope, out, expires, error);
}

static void free_grant(ls_grant *base) {
    grant *self = (grant *)base;
    ls_rest_release(&self->rest->base);
    ls_text_free(&self->url);
    ls_rest_reply_free(&self->reply);
    ls_arena_free(&self->arena);
    free(self);
}

/* What the catalog says of this table, or else of all. */
static ls_slice table_setting(const grant *self, const char *key) {
    const ls_slice value = ls_json_get_string(ls_json_get(self->reply.root, "config"), key);
    return value.data ? value : ls_rest_setting(self->rest, key, NULL);
}

/* Reading the files as they are would show rows or values that the catalog withholds. */
static ls_status check_unrestricted(const grant *self, ls_error *error) {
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

static ls_status load(grant *self, const ls_runtime *runtime, const char *identifier,
                      ls_error *error) {
    LS_TRY(ls_rest_table_url(self->rest, identifier, &self->url, error));
    LS_TRY(ls_rest_get(self->rest, runtime, &self->url, true, &self->reply, error));
    const ls_json *root = self->reply.root;
    const ls_slice location = ls_json_get_string(root, "metadata-location");
    if (location.length == 0 || memchr(location.data, 0, location.length) ||
        !ls_json_get(root, "metadata")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no metadata, or no metadata-location");
    }
    LS_TRY(check_unrestricted(self, error));
    self->location = ls_arena_copy(&self->arena, location);
    self->base.document = ls_text_slice(&self->reply.body);
    LS_TRY_ALLOCATE(self->location, error);
    for (ls_store_kind kind = LS_STORE_S3; kind < LS_STORE_KINDS; kind++) {
        self->vends[kind] = config_for(root, self->location, kind) != NULL;
    }
    const char **scopes = NULL;
    for (const ls_json *item = first_credential(root); item; item = item->next) {
        const char *prefix = ls_arena_copy(&self->arena, ls_json_get_string(item, "prefix"));
        scopes = ls_arena_grow(&self->arena, scopes, self->base.scope_count, sizeof *scopes);
        LS_TRY_ALLOCATE(prefix && scopes, error);
        scopes[self->base.scope_count++] = prefix;
    }
    self->base.scopes = scopes;
    return LAKESCAN_OK;
}

/* The user's own settings win: a catalog often knows its store by a name inside its network. */
static ls_status take_setting(grant *self, const ls_runtime *runtime, size_t index,
                              ls_store_options *options, ls_error *error) {
    const char *key = SETTINGS[index].key;
    const ls_store_kind kind = SETTINGS[index].kind;
    const ls_option option = ls_option_find(key);
    const bool at_home = kind == ls_address_of(self->location).kind;
    ls_slice value = ls_json_get_string(config_for(self->reply.root, self->location, kind), key);
    value = value.data ? value : table_setting(self, key);
    if (value.length == 0 || options->values[option] ||
        (SETTINGS[index].endpoint && at_home && options->values[LS_OPTION_ENDPOINT])) {
        return LAKESCAN_OK;
    }
    if (SETTINGS[index].endpoint && !self->vends[kind]) {
        return !at_home || runtime->stores->environment.values[option]
                   ? LAKESCAN_OK
                   : LS_FAIL(error, LAKESCAN_DENIED,
                             "it names the endpoint %.*s, but vends no credentials for it; to send "
                             "your own there, set %s to it",
                             LS_SLICE_SHOWN(value), key);
    }
    const char *copy = ls_arena_copy(&self->arena, value);
    LS_TRY_ALLOCATE(copy, error);
    const ls_status status = ls_store_options_set(options, option, key, copy, error);
    return status == LAKESCAN_INVALID_ARGUMENT
               ? LS_FAIL(error, LAKESCAN_IO, "its %s", error->message)
               : status;
}

static ls_status take_settings(grant *self, const ls_runtime *runtime, ls_store_options *options,
                               ls_error *error) {
    const ls_store_kind kind = ls_address_of(self->location).kind;
    if (kind == LS_STORE_LOCAL &&
        !ls_option_boolean(options->values[LS_CATALOG_LOCAL_FILES], false)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "it places the table on the local disk, at %s; if that is meant, set "
                       "allow_local_files=true",
                       self->location);
    }
    for (size_t i = 0; i < LS_COUNT(SETTINGS); i++) {
        LS_TRY(take_setting(self, runtime, i, options, error));
    }
    const char *origin =
        kind == LS_STORE_LOCAL || kind >= LS_STORE_S3 ? self->location : self->rest->url;
    LS_TRY(ls_store_options_put(options, LS_OPTION_ORIGIN, ls_slice_of(origin), error));
    return ls_store_options_overlay(options, &(ls_store_options){.grant = &self->base}, error);
}

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                       ls_store_options *options, const char **location, ls_error *error) {
    grant *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.provider = (ls_provider){provide, .state = made};
    made->base.renewer = (ls_provider){renew, .state = made};
    made->base.free = free_grant;
    made->rest = (ls_rest *)catalog;
    made->rest->references++;
    ls_status status = load(made, runtime, identifier, error);
    if (status == LAKESCAN_OK) {
        status = take_settings(made, runtime, options, error);
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "%s in the catalog at %s", identifier, made->rest->url);
        free_grant(&made->base);
        return status;
    }
    *location = made->location;
    return LAKESCAN_OK;
}
