#include "store/azure/account.h"

#include "base/base64.h"
#include "store/net/crypto.h"
#include "store/net/url.h"

/* Every storage emulator has this account and key, which Microsoft publishes. */
#define EMULATOR_ACCOUNT "devstoreaccount1"
#define EMULATOR_KEY                                                                               \
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
#define EMULATOR_URL "http://127.0.0.1:10000"

/* What one set of options says of an account. Absent parts have no data. */
typedef struct account {
    ls_slice name;
    ls_slice key;
    ls_slice signature;
    ls_slice endpoint;
    ls_slice domain;
    bool emulated;
} account;

/* The option, or else that part of the connection string. */
static ls_slice part_of(const ls_store_options *options, ls_option option, const char *name) {
    if (option < LS_OPTION_COUNT && options->values[option]) {
        return ls_slice_of(options->values[option]);
    }
    for (const char *at = options->values[LS_AZURE_CONNECTION_STRING]; at && *at;) {
        at += strspn(at, "; ");
        const ls_slice word = {at, strcspn(at, "=;")};
        const size_t length = strcspn(at, ";");
        if (word.length < length && ls_slice_equal_ignoring_case(word, ls_slice_of(name))) {
            return (ls_slice){at + word.length + 1, length - word.length - 1};
        }
        at += length;
    }
    return (ls_slice){0};
}

static account account_in(const ls_store_options *options) {
    account found = {
        part_of(options, LS_AZURE_ACCOUNT, "AccountName"),
        part_of(options, LS_AZURE_KEY, "AccountKey"),
        part_of(options, LS_AZURE_SAS, "SharedAccessSignature"),
        part_of(options, LS_AZURE_ENDPOINT, "BlobEndpoint"),
        part_of(options, LS_OPTION_COUNT, "EndpointSuffix"),
        ls_option_boolean(options->values[LS_AZURE_USE_EMULATOR], false) ||
            ls_slice_is(part_of(options, LS_OPTION_COUNT, "UseDevelopmentStorage"), "true")};
    if (found.emulated && !found.name.data) {
        found.name = ls_slice_of(EMULATOR_ACCOUNT);
    }
    if (found.emulated && !found.key.data && !found.signature.data) {
        found.key = ls_slice_of(EMULATOR_KEY);
    }
    return found;
}

/* Options that name no account are for the table's own. */
static bool is_for(const account *settings, const ls_stores *stores, const char *name) {
    return settings->name.data ? ls_slice_is(settings->name, name)
                               : stores->home_account && strcmp(stores->home_account, name) == 0;
}

/* China's and the US government's clouds have their own operators and their own accounts. */
static int cloud_of(ls_slice host) {
    return ls_slice_ends_with(host, "chinacloudapi.cn")    ? 1
           : ls_slice_ends_with(host, "usgovcloudapi.net") ? 2
                                                           : 0;
}

static bool is_abroad(const ls_stores *stores, const account *settings, ls_slice host) {
    const char *origin = stores->given.values[LS_OPTION_ORIGIN];
    const ls_address home = ls_address_of(origin ? origin : "");
    const bool named = home.host.length > home.account.length;
    return ls_address_is_remote(&home) &&
           cloud_of(host) != cloud_of(named ? home.host : settings->domain);
}

static ls_status find_endpoint(ls_stores *stores, const ls_address *address, const char *name,
                               const account *settings, ls_text *out, ls_error *error) {
    if (settings->endpoint.data || settings->emulated) {
        const char *emulator = ls_stores_option(stores, LS_AZURE_EMULATOR_URL);
        const ls_slice root = ls_without_end_slashes(
            settings->endpoint.data ? settings->endpoint
                                    : ls_slice_of(emulator ? emulator : EMULATOR_URL));
        ls_text_format(out, "%.*s%s%s", (int)root.length, root.data,
                       settings->endpoint.data ? "" : "/", settings->endpoint.data ? "" : name);
        return is_for(settings, stores, name)
                   ? LAKESCAN_OK
                   : LS_FAIL(error, LAKESCAN_DENIED,
                             "the endpoint is that of another account than %s", name);
    }
    if (address->host.length == address->account.length) {
        const bool fabric = ls_option_boolean(ls_stores_option(stores, LS_AZURE_USE_FABRIC), false);
        const ls_slice domain = settings->domain.data ? settings->domain
                                                      : ls_slice_of(fabric ? "fabric.microsoft.com"
                                                                           : "core.windows.net");
        ls_text_format(out, "https://%s.blob.%.*s", name, LS_SLICE_SHOWN(domain));
        return LAKESCAN_OK;
    }
    if (!ls_is_azure_host(address->host)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "its host is not Azure's, so it gets no credentials; if it is meant, set "
                       "azure_storage_endpoint");
    }
    if (is_abroad(stores, settings, address->host)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "its host is in another of Azure's clouds than the table, so it gets no "
                       "credentials");
    }
    /* The Blob service also serves what the Data Lake service holds. */
    const char *service = memmem(address->host.data, address->host.length, ".dfs.", 5);
    const size_t before = service ? (size_t)(service - address->host.data) : address->host.length;
    ls_text_format(out, "https://%.*s", (int)before, address->host.data);
    if (service) {
        ls_text_format(out, ".blob.%.*s", (int)(address->host.length - before - 5), service + 5);
    }
    return LAKESCAN_OK;
}

ls_status ls_azure_settle(ls_stores *stores, const ls_address *address, ls_site *site,
                          ls_error *error) {
    const account given = account_in(&stores->given);
    const account ambient = account_in(&stores->environment);
    const ls_slice name = address->account.data  ? address->account
                          : given.name.data      ? given.name
                          : stores->home_account ? ls_slice_of(stores->home_account)
                                                 : ambient.name;
    if (!name.data) {
        return LS_INVALID(error, "it names no account: set azure_storage_account_name, or use "
                                 "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH");
    }
    /* OneLake's container is a workspace, which users name freely. */
    const bool workspace = ls_slice_ends_with(address->host, ".fabric.microsoft.com") &&
                           *site->bucket && *site->bucket != '.';
    if (!ls_is_plain_name(name, "-") || !(workspace || ls_is_plain_name(address->bucket, "-_$ "))) {
        return LS_INVALID(error, "the name of its account or container is malformed");
    }
    LS_TRY(ls_crypto_load(error));
    site->account = ls_arena_copy(&stores->arena, name);
    LS_TRY_ALLOCATE(site->account, error);
    if (!stores->home_account) {
        stores->home_account = site->account;
    }
    const bool placed = given.endpoint.data || given.emulated || given.domain.data;
    ls_text endpoint = {0};
    const ls_status status =
        find_endpoint(stores, address, site->account, placed ? &given : &ambient, &endpoint, error);
    site->endpoint = ls_arena_adopt(&stores->arena, &endpoint);
    LS_TRY(status);
    LS_TRY_ALLOCATE(site->endpoint, error);
    site->lists_from_start = strstr(site->endpoint, ".fabric.microsoft.com") != NULL;
    return LAKESCAN_OK;
}

static ls_status take_secret(ls_search *search, const account *settings) {
    ls_credentials *found = search->found;
    ls_slice secret = settings->key.data ? settings->key : settings->signature;
    ls_text decoded = {0};
    if (ls_slice_starts_with(secret, "?")) {
        secret = (ls_slice){secret.data + 1, secret.length - 1};
    }
    const bool valid = settings->key.data ? ls_base64_decode(secret, &decoded)
                                          : ls_is_plain_name(secret, "-._~%&=:+/,;!$'()*@");
    ls_text_free(&decoded);
    if (!valid) {
        return LS_INVALID(search->error, "%s",
                          settings->key.data ? "the account key is not base64"
                                             : "the SAS is not a URL's query");
    }
    const char *copy = ls_arena_copy(&found->arena, secret);
    LS_TRY_ALLOCATE(copy, search->error);
    *(settings->key.data ? &found->key : &found->signature) = copy;
    return LAKESCAN_OK;
}

ls_status ls_azure_take(ls_search *search, const ls_store_options *options, bool *taken) {
    const ls_stores *stores = search->runtime->stores;
    const account settings = account_in(options);
    const char *token = options->values[LS_AZURE_TOKEN];
    /* A provider was asked for this very site. */
    const bool provided = options != &stores->given && options != &stores->environment;
    *taken =
        token ||
        ((settings.key.data || settings.signature.data) &&
         ((provided && !settings.name.data) || is_for(&settings, stores, search->site->account)));
    if (token) {
        search->found->token = ls_arena_copy(&search->found->arena, ls_slice_of(token));
        LS_TRY_ALLOCATE(search->found->token, search->error);
    }
    return *taken && !token ? take_secret(search, &settings) : LAKESCAN_OK;
}
