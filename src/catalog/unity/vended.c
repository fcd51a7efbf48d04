#include "catalog/unity/vended.h"

#include "os/clock.h"

enum { FORBIDDEN = 403, NOT_FOUND = 404 };

static const struct {
    const char *object;
    const char *key;
    ls_store_kind kind;
    ls_option option;
} KEYS[] = {
    {"aws_temp_credentials", "access_key_id", LS_STORE_S3, LS_AWS_KEY_ID},
    {"aws_temp_credentials", "secret_access_key", LS_STORE_S3, LS_AWS_SECRET_KEY},
    {"aws_temp_credentials", "session_token", LS_STORE_S3, LS_AWS_SESSION_TOKEN},
    {"azure_user_delegation_sas", "sas_token", LS_STORE_AZURE, LS_AZURE_SAS},
    {"azure_aad", "aad_token", LS_STORE_AZURE, LS_AZURE_TOKEN},
    {"gcp_oauth_token", "oauth_token", LS_STORE_GCS, LS_GOOGLE_TOKEN},
};

/* Empty unless that key is for the table's cloud. */
static ls_slice value_of(const ls_unity_table *table, const ls_json *root, size_t key) {
    return KEYS[key].kind == ls_address_of(table->base.location).kind
               ? ls_json_get_string(ls_json_get(root, KEYS[key].object), KEYS[key].key)
               : (ls_slice){0};
}

static bool has_credentials(const ls_unity_table *table, const ls_json *root) {
    for (size_t i = 0; i < LS_COUNT(KEYS); i++) {
        if (value_of(table, root, i).length > 0) {
            return true;
        }
    }
    return false;
}

static ls_status take(const ls_unity_table *table, const ls_json *root, ls_store_options *out,
                      int64_t *expires, ls_error *error) {
    for (size_t i = 0; i < LS_COUNT(KEYS); i++) {
        LS_TRY(ls_store_options_put(out, KEYS[i].option, value_of(table, root, i), error));
    }
    *expires = ls_json_integer(ls_json_get(root, "expiration_time"), 0);
    return LAKESCAN_OK;
}

static ls_status fetch(const ls_unity_table *table, const ls_runtime *runtime,
                       ls_catalog_reply *reply, ls_error *error) {
    ls_text url = {0};
    ls_text body = {0};
    ls_unity_add_root(table->unity, &url);
    ls_text_add(&url, "/temporary-table-credentials");
    ls_text_add(&body, "{");
    ls_json_write_member("table_id", table->id, &body);
    ls_text_add(&body, "\"operation\":\"READ\"}");
    const ls_status status = ls_unity_call(
        table->unity, runtime, &(ls_catalog_call){.url = &url, .body = &body}, reply, error);
    ls_text_free(&url);
    ls_text_free(&body);
    return status;
}

/* A log can name files anywhere, and another bucket must not get this one's token. */
static bool covers(const ls_unity_table *table, const char *scope) {
    const ls_address own = ls_address_of(table->base.location);
    const ls_address asked = ls_address_of(scope);
    return ls_address_same_bucket(&own, &asked);
}

static ls_status renew(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                       ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_unity_table *table = provider->state;
    if (!covers(table, scope)) {
        return LAKESCAN_OK;
    }
    ls_catalog_reply reply = {0};
    ls_status status = fetch(table, runtime, &reply, error);
    if (status == LAKESCAN_OK) {
        status = has_credentials(table, reply.root)
                     ? take(table, reply.root, out, expires, error)
                     : LS_FAIL(error, LAKESCAN_DENIED, "it no longer vends any");
    }
    ls_catalog_reply_free(&reply);
    return status;
}

static ls_status provide(const ls_provider *provider, const ls_runtime *runtime, const char *scope,
                         ls_store_options *out, int64_t *expires, ls_error *error) {
    const ls_unity_table *table = provider->state;
    if (!covers(table, scope)) {
        return LAKESCAN_OK;
    }
    LS_TRY(take(table, table->vended.root, out, expires, error));
    return !*expires || *expires > ls_wall_clock()
               ? LAKESCAN_OK
               : renew(provider, runtime, scope, out, expires, error);
}

ls_status ls_unity_take_credentials(ls_unity_table *table, const ls_runtime *runtime,
                                    ls_error *error) {
    ls_vended_credentials *credentials = &table->base.credentials;
    const ls_store_kind kind = ls_address_of(table->base.location).kind;
    if (kind < LS_STORE_S3) {
        return LAKESCAN_OK;
    }
    const ls_catalog_reply *reply = &table->vended;
    const ls_status status = fetch(table, runtime, &table->vended, error);
    if (status != LAKESCAN_OK) {
        if (!reply->bad_request && reply->code != FORBIDDEN && reply->code != NOT_FOUND) {
            return status;
        }
        credentials->denial_cause =
            ls_arena_format(&table->base.arena,
                            "the catalog refused to vend credentials (%s), and your own failed too",
                            error->message);
        LS_TRY_ALLOCATE(credentials->denial_cause, error);
    } else if (has_credentials(table, reply->root)) {
        table->base.stores[kind].has_credentials = true;
        credentials->provider = (ls_provider){provide, .state = table};
        credentials->renewer = (ls_provider){renew, .state = table};
    } else {
        credentials->denial_cause = "the catalog vends no credentials, and your own failed";
    }
    return LAKESCAN_OK;
}
