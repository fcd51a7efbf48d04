#include "table/iceberg/rest/grant.h"

#include <stdlib.h>

#include "store/net/url.h"
#include "table/iceberg/rest/names.h"
#include "table/iceberg/rest/store_settings.h"

static const ls_json *first_credential(const ls_json *root) {
    return ls_json_members(ls_json_get(root, "storage-credentials"), LS_JSON_ARRAY);
}

static ls_recipient recipient_of(const ls_rest_grant *self, const char *scope) {
    const ls_address address = ls_address_of(scope);
    if (!address.account.data) {
        return ls_rest_home(self, address.kind);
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

static bool vends(const ls_rest_grant *self, const ls_json *root, const char *scope) {
    const ls_recipient recipient = recipient_of(self, scope);
    return config_for(root, scope, &recipient) != NULL;
}

static ls_status take_credentials(const ls_rest_grant *self, const ls_json *root, const char *scope,
                                  ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_recipient recipient = recipient_of(self, scope);
    ls_vended vended = ls_vended_in(config_for(root, scope, &recipient), &recipient);
    if (!vended.usable && self->anonymous[recipient.kind]) {
        vended.values[LS_OPTION_ANONYMOUS] = ls_slice_of("true");
    }
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        LS_TRY(ls_store_options_put(out, option, vended.values[option], error));
    }
    *expires = vended.expires;
    return LAKESCAN_OK;
}

/* Every catalog vends afresh with the table, while few have the route for credentials alone. */
static ls_status renew(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                       ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_rest_grant *self = provider->state;
    if (!vends(self, self->reply.root, scope)) {
        return take_credentials(self, self->reply.root, scope, out, expires, error);
    }
    ls_rest_reply reply = {0};
    ls_status status = ls_rest_get(self->rest, runtime, &self->url, true, &reply, error);
    if (status == LAKESCAN_OK) {
        status = vends(self, reply.root, scope)
                     ? take_credentials(self, reply.root, scope, out, expires, error)
                     : LS_FAIL(error, LAKESCAN_DENIED, "it no longer vends any");
    }
    ls_rest_reply_free(&reply);
    return status;
}

static ls_status provide(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                         ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_rest_grant *self = provider->state;
    LS_TRY(take_credentials(self, self->reply.root, scope, out, expires, error));
    return !*expires || *expires > ls_wall_clock()
               ? LAKESCAN_OK
               : renew(provider, runtime, scope, out, expires, error);
}

static void free_grant(ls_grant *base) {
    ls_rest_grant *self = (ls_rest_grant *)base;
    ls_rest_release(&self->rest->base);
    ls_text_free(&self->url);
    ls_rest_reply_free(&self->reply);
    ls_arena_free(&self->arena);
    free(self);
}

const ls_json *ls_rest_home_config(const ls_rest_grant *self, ls_store_kind kind) {
    const ls_recipient home = ls_rest_home(self, kind);
    return config_for(self->reply.root, self->location, &home);
}

/* What the catalog says of this table, or else of all. */
static ls_slice table_setting(const ls_rest_grant *self, const char *key) {
    const ls_slice value = ls_json_get_string(ls_json_get(self->reply.root, "config"), key);
    return value.data ? value : ls_rest_setting(self->rest, key, NULL);
}

ls_slice ls_rest_store_setting(const ls_rest_grant *self, ls_store_kind kind, const char *key) {
    const ls_json *vending = ls_rest_home_config(self, kind);
    ls_slice value = ls_json_get_string(vending, key);
    size_t longest = 0;
    for (const ls_json *item = first_credential(self->reply.root); !vending && item;
         item = item->next) {
        const ls_slice prefix = ls_json_get_string(item, "prefix");
        const ls_slice own = ls_json_get_string(ls_json_get(item, "config"), key);
        if (own.data && is_closer(prefix, longest, self->location)) {
            value = own;
            longest = prefix.length;
        }
    }
    return value.data ? value : table_setting(self, key);
}

/* Reading the files as they are would show rows or values that the catalog withholds. */
static ls_status check_unrestricted(const ls_rest_grant *self, ls_error *error) {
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

static ls_status load(ls_rest_grant *self, const ls_runtime *runtime, const char *identifier,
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
    char *copy = ls_arena_copy(&self->arena, location);
    LS_TRY_ALLOCATE(copy, error);
    /* The location is only shown and put in splits, since the metadata came with the reply. */
    if (ls_has_secret_query(copy)) {
        *strchr(copy, '?') = '\0';
    }
    self->location = copy;
    self->base.document = ls_text_slice(&self->reply.body);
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

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                       ls_store_options *options, const char **location, ls_error *error) {
    ls_rest_grant *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.provider = (ls_provider){provide, .state = made};
    made->base.renewer = (ls_provider){renew, .state = made};
    made->base.free = free_grant;
    made->rest = (ls_rest *)catalog;
    made->rest->references++;
    ls_status status = load(made, runtime, identifier, error);
    if (status == LAKESCAN_OK) {
        status = ls_rest_take_settings(made, runtime, options, error);
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "%s in the catalog at %s", identifier, made->rest->url);
        free_grant(&made->base);
        return status;
    }
    *location = made->location;
    return LAKESCAN_OK;
}
