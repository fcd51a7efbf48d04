#include "store/remote/stores.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "os/disk.h"
#include "os/process.h"
#include "store/net/ca_bundle.h"
#include "store/remote/object.h"
#include "store/remote/signing.h"

enum {
    STALL_MILLISECONDS = 30000,
    CONNECT_MILLISECONDS = 5000,
    RETRY_MILLISECONDS = 100,
    RETRIES = 8,
    REQUESTS = 64
};

/* The locations that share credentials. */
struct ls_scope {
    const ls_site *site; /* the first that needed them */
    const char *prefix;  /* of a catalog's credentials, or the site's root */
    ls_keeper keeper;
    struct ls_scope *next;
};

static ls_plain_http plain_http_of(const ls_stores *stores) {
    const char *allowed = ls_stores_option(stores, LS_OPTION_ALLOW_HTTP);
    if (ls_option_boolean(allowed, false)) {
        return LS_PLAIN_ANYTHING;
    }
    return ls_option_boolean(allowed, true) ? LS_PLAIN_NO_SECRETS : LS_PLAIN_NOTHING;
}

/* Images often point every such variable at the system's bundle, which must not hide the one that
 * the user has changed. */
static void trust_requests_bundle(const ls_stores *stores, ls_http_policy *policy) {
    const char *path = stores->environment.values[LS_OPTION_REQUESTS_CA];
    const ls_disk_kind kind = path ? ls_disk_kind_of(path) : LS_DISK_UNKNOWN;
    if (kind == LS_DISK_UNKNOWN || stores->given.values[LS_OPTION_CA_FILE]) {
        return;
    }
    if (kind != LS_DISK_FOLDER) {
        policy->ca_file = policy->ca_file && ls_is_system_bundle(path) ? policy->ca_file : path;
    } else if (!stores->given.values[LS_OPTION_CA_FOLDER]) {
        policy->ca_folder = path;
    }
}

static ls_http_policy policy_of(const ls_stores *stores) {
    char *const *given = stores->given.values;
    return (ls_http_policy){
        .ca_file = ls_stores_option(stores, LS_OPTION_CA_FILE),
        .ca_folder = given[LS_OPTION_CA_FILE] ? given[LS_OPTION_CA_FOLDER]
                                              : ls_stores_option(stores, LS_OPTION_CA_FOLDER),
        .proxy = given[LS_OPTION_PROXY],
        .proxy_excludes = given[LS_OPTION_PROXY_EXCLUDES],
        .user_agent = given[LS_OPTION_USER_AGENT],
        .stall_milliseconds = ls_option_milliseconds(given[LS_OPTION_TIMEOUT], STALL_MILLISECONDS),
        .connect_milliseconds =
            ls_option_milliseconds(given[LS_OPTION_CONNECT_TIMEOUT], CONNECT_MILLISECONDS),
        .retry_milliseconds =
            ls_option_milliseconds(given[LS_OPTION_RETRY_DELAY], RETRY_MILLISECONDS),
        .retries = ls_option_number(given[LS_OPTION_MAX_RETRIES], RETRIES),
        .retry_limit_milliseconds = ls_option_milliseconds(given[LS_OPTION_RETRY_TIMEOUT], 0),
        .most_active = (size_t)ls_option_number(given[LS_OPTION_MAX_REQUESTS], REQUESTS),
        .plain = plain_http_of(stores)};
}

static ls_uint128 identity_of(const ls_store_options *options, uint64_t seed) {
    ls_uint128 identity = 0;
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        if (options->values[option]) {
            identity += ls_fingerprint(ls_slice_of(options->values[option]), seed + option);
        }
    }
    return identity;
}

ls_status ls_stores_create(ls_http *http, const ls_store_options *options, ls_stores **stores,
                           ls_error *error) {
    ls_stores *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->references = 1;
    made->process = ls_process_id();
    made->http = http;
    ls_mutex_start(&made->mutex);
    if (ls_store_options_overlay(&made->given, options, error) != LAKESCAN_OK ||
        ls_store_options_from_environment(&made->environment, error) != LAKESCAN_OK) {
        ls_stores_release(made);
        return error->code;
    }
    if (options->vended) {
        /* It was the catalog's, and must not reach a store. */
        ls_store_options_put(&made->given, LS_OPTION_TOKEN, (ls_slice){0}, error);
    }
    made->identity =
        identity_of(&made->given, 0) + identity_of(&made->environment, LS_OPTION_COUNT);
    made->policy = policy_of(made);
    trust_requests_bundle(made, &made->policy);
    *stores = made;
    return LAKESCAN_OK;
}

void ls_stores_release(ls_stores *stores) {
    if (!stores || stores->process != ls_process_id() ||
        atomic_fetch_sub(&stores->references, 1) != 1) {
        return;
    }
    ls_objects_free(stores);
    for (size_t i = 0; i < LS_SIGNATURE_SLOTS; i++) {
        ls_signature_release(stores->signatures[i]);
    }
    for (struct ls_scope *scope = stores->scopes; scope; scope = scope->next) {
        ls_keeper_free(&scope->keeper);
    }
    ls_store_options_free(&stores->given);
    ls_store_options_free(&stores->environment);
    ls_arena_free(&stores->arena);
    ls_mutex_free(&stores->mutex);
    free(stores);
}

void ls_stores_adopt_general(ls_store_options *options, const ls_cloud *cloud) {
    const ls_option moves[][2] = {{LS_OPTION_ENDPOINT, cloud->endpoint},
                                  {LS_OPTION_TOKEN, cloud->token},
                                  {LS_OPTION_ANONYMOUS, cloud->anonymous}};
    for (size_t i = 0; i < LS_COUNT(moves); i++) {
        if (!options->values[moves[i][1]]) {
            options->values[moves[i][1]] = options->values[moves[i][0]];
            options->values[moves[i][0]] = NULL;
        }
    }
}

/* The table's own cloud; for a table that is in none, the first that is asked. */
static ls_status choose_home(ls_stores *stores, const ls_address *address, ls_error *error) {
    const char *origin = stores->given.values[LS_OPTION_ORIGIN];
    ls_address home = ls_address_of(origin ? origin : "");
    home = home.kind >= LS_STORE_S3 ? home : *address;
    if (stores->home || home.kind < LS_STORE_S3) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_cloud_find(home.kind, &stores->home, error));
    ls_stores_adopt_general(&stores->given, stores->home);
    if (home.account.data) {
        stores->home_account = ls_arena_copy(&stores->arena, home.account);
        LS_TRY_ALLOCATE(stores->home_account, error);
    }
    return LAKESCAN_OK;
}

static ls_status find_site(ls_stores *stores, const ls_address *address, ls_site **site,
                           ls_error *error) {
    for (*site = stores->sites; *site; *site = (*site)->next) {
        if (ls_slice_is(address->root, (*site)->root)) {
            return LAKESCAN_OK;
        }
    }
    const ls_cloud *cloud = NULL;
    LS_TRY(ls_cloud_find(address->kind, &cloud, error));
    LS_TRY(choose_home(stores, address, error));
    ls_site *made = LS_ARENA_NEW(&stores->arena, ls_site, 1);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_site){cloud,
                      stores,
                      ls_arena_copy(&stores->arena, address->root),
                      ls_arena_copy(&stores->arena, address->bucket),
                      .account = "",
                      .policy = stores->policy,
                      .next = stores->sites};
    LS_TRY_ALLOCATE(made->root && made->bucket, error);
    LS_TRY(cloud->settle(stores, address, made, error));
    *site = stores->sites = made;
    return LAKESCAN_OK;
}

void ls_stores_explain_denial(const ls_stores *stores, ls_error *error) {
    const ls_vended_credentials *vended = stores->given.vended;
    if (vended && vended->denial_cause) {
        ls_error_prefix(error, "%s", vended->denial_cause);
    }
}

static ls_status find_credentials(void *state, const ls_runtime *runtime, ls_credentials *found,
                                  ls_error *error) {
    const struct ls_scope *scope = state;
    ls_search search = {runtime, found, error, .site = scope->site,
                        .renewal = scope->keeper.current != NULL};
    const ls_status status = ls_search_all(&search, scope->prefix);
    ls_search_free(&search);
    const ls_credentials *old = scope->keeper.current;
    if (status == LAKESCAN_OK && old && strcmp(old->source, found->source) != 0) {
        return LS_FAIL(
            error, LAKESCAN_DENIED,
            "the credentials from %s cannot be renewed, and those from %s may be someone else's",
            old->source, found->source);
    }
    if (status == LAKESCAN_DENIED) {
        ls_stores_explain_denial(runtime->stores, error);
    }
    return status;
}

/* The longest of the prefixes of a catalog's credentials that the address starts with, or NULL. */
static const char *vended_prefix(const ls_vended_credentials *vended, const ls_address *address) {
    const char *best = NULL;
    size_t longest = 0;
    for (size_t i = 0; vended && i < vended->scope_count; i++) {
        const ls_address prefix = ls_address_of(vended->scopes[i]);
        if (ls_address_same_bucket(&prefix, address) && strlen(prefix.key) >= longest &&
            ls_slice_starts_with(ls_slice_of(address->key), prefix.key)) {
            best = vended->scopes[i];
            longest = strlen(prefix.key);
        }
    }
    return best;
}

static ls_status find_keeper(ls_stores *stores, const ls_address *address, ls_target *target,
                             ls_error *error) {
    const ls_site *site = target->site;
    const char *prefix = vended_prefix(stores->given.vended, address);
    const bool by_prefix = stores->given.vended || stores->given.provider.provide;
    prefix = prefix ? prefix : site->root;
    struct ls_scope *scope = stores->scopes;
    while (scope && !(by_prefix ? scope->prefix == prefix
                                : scope->site->cloud == site->cloud &&
                                      strcmp(scope->site->account, site->account) == 0)) {
        scope = scope->next;
    }
    if (!scope) {
        scope = LS_ARENA_NEW(&stores->arena, struct ls_scope, 1);
        LS_TRY_ALLOCATE(scope, error);
        *scope = (struct ls_scope){
            site, prefix, {.find = find_credentials, .state = scope}, stores->scopes};
        stores->scopes = scope;
    }
    target->keeper = &scope->keeper;
    return LAKESCAN_OK;
}

ls_status ls_stores_resolve(ls_stores *stores, const char *location, ls_target *target,
                            ls_error *error) {
    const ls_address address = ls_address_of(location);
    LS_TRY(ls_address_check_reach(stores->given.values[LS_OPTION_ORIGIN], location, error));
    target->key = address.key;
    ls_mutex_lock(&stores->mutex);
    ls_status status = find_site(stores, &address, &target->site, error);
    if (status == LAKESCAN_OK) {
        status = find_keeper(stores, &address, target, error);
    }
    ls_mutex_unlock(&stores->mutex);
    return status;
}
