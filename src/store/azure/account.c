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
    ls_slice name; /* for locations that name none */
    ls_slice key;
    ls_slice signature;
    ls_slice secret_owner; /* the account of those two */
    ls_slice endpoint;     /* a URL, or a host alone */
    ls_slice endpoint_owner;
    ls_slice domain;
    bool emulated;
} account;

static ls_slice either(ls_slice first, ls_slice second) {
    return first.data ? first : second;
}

static ls_slice value_of(const ls_store_options *options, ls_option option) {
    return options->values[option] ? ls_slice_of(options->values[option]) : (ls_slice){0};
}

/* That part of the connection string. */
static ls_slice part_of(const ls_store_options *options, const char *name) {
    const ls_slice part =
        ls_connection_string_part(value_of(options, LS_AZURE_CONNECTION_STRING), name);
    return part.length ? part : (ls_slice){0};
}

/* An endpoint ends at a zero or, in a connection string, at a semicolon. */
static ls_slice authority_of(ls_slice endpoint) {
    endpoint = either(endpoint, ls_slice_of(""));
    const char *mark = memmem(endpoint.data, endpoint.length, "://", 3);
    const char *start = mark ? mark + 3 : endpoint.data;
    return (ls_slice){start, strcspn(start, "/;")};
}

/* What follows the authority has no bearing. */
static bool has_label(ls_slice authority, const char *label) {
    const char *found = strcasestr(authority.data, label);
    return found && found < authority.data + authority.length;
}

static ls_slice first_label(ls_slice host) {
    return (ls_slice){host.data, strcspn(host.data, ".")};
}

/* As in ACCOUNT.blob.core.windows.net. A custom domain tells none, and OneLake has many hosts. */
static ls_slice account_in_host(ls_slice endpoint) {
    const ls_slice host = authority_of(endpoint);
    const bool telling = (has_label(host, ".blob.") || has_label(host, ".dfs.")) &&
                         !has_label(host, ".fabric.microsoft.com");
    return telling ? first_label(host) : (ls_slice){0};
}

/* A connection string's may also be an emulator's: 127.0.0.1:10000/ACCOUNT or ACCOUNT.localhost. */
static ls_slice account_in_blob_endpoint(ls_slice endpoint) {
    const ls_slice named = account_in_host(endpoint);
    if (named.data || !endpoint.data) {
        return named;
    }
    const ls_slice host = authority_of(endpoint);
    const char *path = host.data + host.length;
    const bool emulator = memchr(host.data, ':', host.length) ||
                          !memchr(host.data, '.', host.length) ||
                          strspn(host.data, "0123456789.") == host.length;
    const size_t length = emulator && *path == '/' ? strcspn(path + 1, "/;") : 0;
    if (length) {
        return (ls_slice){path + 1, length};
    }
    return has_label(host, ".localhost") ? first_label(host) : (ls_slice){0};
}

/* An option outranks its like in the connection string, which may be another account's. */
static account account_in(const ls_store_options *options) {
    const ls_slice own_endpoint =
        either(value_of(options, LS_AZURE_ENDPOINT), value_of(options, LS_AZURE_ACCOUNT_HOST));
    const ls_slice string_endpoint = part_of(options, "BlobEndpoint");
    const ls_slice string_name =
        either(part_of(options, "AccountName"), account_in_blob_endpoint(string_endpoint));
    account found = {.name = either(either(value_of(options, LS_AZURE_ACCOUNT), string_name),
                                    account_in_host(own_endpoint)),
                     .key = value_of(options, LS_AZURE_KEY),
                     .signature = value_of(options, LS_AZURE_SAS),
                     .endpoint = either(own_endpoint, string_endpoint),
                     .domain = part_of(options, "EndpointSuffix"),
                     .emulated =
                         ls_option_boolean(options->values[LS_AZURE_USE_EMULATOR], false) ||
                         ls_slice_equal_ignoring_case(part_of(options, "UseDevelopmentStorage"),
                                                      ls_slice_of("true"))};
    if (found.emulated && !found.name.data) {
        found.name = ls_slice_of(EMULATOR_ACCOUNT);
    }
    found.secret_owner = found.name;
    if (!found.key.data && !found.signature.data) {
        found.key = part_of(options, "AccountKey");
        found.signature = part_of(options, "SharedAccessSignature");
        found.secret_owner = either(string_name, found.name);
    }
    if (found.emulated && !found.key.data && !found.signature.data) {
        found.key = ls_slice_of(EMULATOR_KEY);
    }
    const ls_slice host_name = account_in_host(found.endpoint);
    const ls_slice stated =
        own_endpoint.data ? value_of(options, LS_AZURE_ACCOUNT) : part_of(options, "AccountName");
    /* A gateway's host may only look like an account's. */
    const bool sure = host_name.data && ls_is_azure_host(authority_of(found.endpoint));
    found.endpoint_owner = either(sure ? host_name : either(stated, host_name),
                                  own_endpoint.data ? found.name : either(string_name, found.name));
    return found;
}

/* An account has further hosts, for its replica and its routes. */
static ls_slice without_route(ls_slice name) {
    static const char *const ROUTES[] = {"-secondary", "-microsoftrouting", "-internetrouting"};
    for (size_t i = 0; i < LS_COUNT(ROUTES); i++) {
        name.length -= ls_slice_ends_with(name, ROUTES[i]) ? strlen(ROUTES[i]) : 0;
    }
    return name;
}

/* What names no account as its owner is for the table's own. */
static bool is_for(ls_slice owner, const ls_stores *stores, const char *name) {
    if (!owner.data) {
        return stores->home_account && strcmp(stores->home_account, name) == 0;
    }
    return ls_slice_equal_ignoring_case(without_route(owner), without_route(ls_slice_of(name)));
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
    const char *authority = stores->given.values[LS_AZURE_BLOB_AUTHORITY];
    const char *scheme = stores->given.values[LS_AZURE_BLOB_SCHEME];
    scheme = scheme ? scheme : "https";
    if (authority && !settings->endpoint.data) {
        const bool domain = *authority == '.';
        ls_text_format(out, domain ? "%s://%s%s" : "%s://%s/%s", scheme, domain ? name : authority,
                       domain ? authority : name);
        return LAKESCAN_OK;
    }
    if (settings->endpoint.data || settings->emulated) {
        const char *emulator = ls_stores_option(stores, LS_AZURE_EMULATOR_URL);
        const ls_slice root = ls_without_end_slashes(
            either(settings->endpoint, ls_slice_of(emulator ? emulator : EMULATOR_URL)));
        if (authority_of(root).data == root.data) {
            ls_text_format(out, "%s://", scheme);
        }
        ls_text_format(out, "%.*s%s%s", (int)root.length, root.data,
                       settings->endpoint.data ? "" : "/", settings->endpoint.data ? "" : name);
        return is_for(settings->endpoint_owner, stores, name)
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
    const bool placed = given.endpoint.data || given.emulated || given.domain.data ||
                        stores->given.values[LS_AZURE_BLOB_AUTHORITY];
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

bool ls_azure_allows(const ls_stores *stores, const ls_store_options *options, const char *type) {
    const char *chosen = options == &stores->given
                             ? options->values[LS_AZURE_CREDENTIAL_TYPE]
                             : ls_stores_option(stores, LS_AZURE_CREDENTIAL_TYPE);
    return !chosen || ls_option_is(chosen, "auto") || ls_option_is(chosen, type);
}

/* adls.sas-token.NAME, where NAME is the account or its host, outranks the other secrets. */
static void prefer_own_sas(const ls_store_options *options, const char *name, account *settings) {
    for (const char *line = options->values[LS_AZURE_ACCOUNT_SAS]; line && *line;
         line = strchr(line, '\n') + 1) {
        const ls_slice owner = {line, strcspn(line, ".:")};
        if (ls_slice_equal_ignoring_case(owner, ls_slice_of(name))) {
            const char *value = strchr(line, ' ') + 1;
            settings->key = (ls_slice){0};
            settings->signature = (ls_slice){value, strcspn(value, "\n")};
            settings->secret_owner = owner;
        }
    }
}

ls_status ls_azure_take(ls_search *search, const ls_store_options *options, bool *taken) {
    const ls_stores *stores = search->runtime->stores;
    account settings = account_in(options);
    prefer_own_sas(options, search->site->account, &settings);
    const char *token = options->values[LS_AZURE_TOKEN];
    if (options->values[LS_AZURE_CONNECTION_STRING] && !settings.name.data &&
        !settings.endpoint.data && !settings.key.data && !settings.signature.data && !token) {
        return LS_INVALID(
            search->error,
            "the connection string has no AccountName, BlobEndpoint or SharedAccessSignature");
    }
    /* A provider was asked for this very site. */
    const bool provided = options != &stores->given && options != &stores->environment;
    if (!provided) {
        /* Fabric leaves a first token beside its service, which alone has later ones. */
        const bool renewable = options->values[LS_AZURE_FABRIC_TOKEN_URL] &&
                               options->values[LS_AZURE_FABRIC_SESSION] &&
                               ls_azure_allows(stores, options, "fabric");
        token = !renewable && ls_azure_allows(stores, options, "bearer_token") ? token : NULL;
        settings.key =
            ls_azure_allows(stores, options, "access_key") ? settings.key : (ls_slice){0};
        settings.signature =
            ls_azure_allows(stores, options, "sas_token") ? settings.signature : (ls_slice){0};
    }
    *taken = token || ((settings.key.data || settings.signature.data) &&
                       ((provided && !settings.secret_owner.data) ||
                        is_for(settings.secret_owner, stores, search->site->account)));
    if (token) {
        search->found->token = ls_arena_copy(&search->found->arena, ls_slice_of(token));
        LS_TRY_ALLOCATE(search->found->token, search->error);
    }
    return *taken && !token ? take_secret(search, &settings) : LAKESCAN_OK;
}
