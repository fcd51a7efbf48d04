#include "store/address.h"

#include "base/location.h"
#include "os/disk.h"
#include "store/net/url.h"

static const struct {
    const char *scheme;
    ls_store_kind kind;
} SCHEMES[] = {{"s3", LS_STORE_S3},       {"s3a", LS_STORE_S3},      {"s3n", LS_STORE_S3},
               {"az", LS_STORE_AZURE},    {"azure", LS_STORE_AZURE}, {"abfs", LS_STORE_AZURE},
               {"abfss", LS_STORE_AZURE}, {"wasb", LS_STORE_AZURE},  {"wasbs", LS_STORE_AZURE},
               {"gs", LS_STORE_GCS},      {"gcs", LS_STORE_GCS},     {"http", LS_STORE_WEB},
               {"https", LS_STORE_WEB}};

bool ls_is_azure_host(ls_slice host) {
    static const char *const DOMAINS[] = {"core.windows.net", "core.chinacloudapi.cn",
                                          "core.usgovcloudapi.net", "storage.azure.net",
                                          "fabric.microsoft.com"};
    for (size_t i = 0; i < LS_COUNT(DOMAINS); i++) {
        if (ls_slice_ends_with(host, DOMAINS[i])) {
            const ls_slice rest = {host.data, host.length - strlen(DOMAINS[i])};
            return ls_is_plain_name(host, "-.") &&
                   (ls_slice_ends_with(rest, ".blob.") || ls_slice_ends_with(rest, ".dfs.") ||
                    ls_slice_ends_with(host, ".onelake.fabric.microsoft.com"));
        }
    }
    return false;
}

ls_slice ls_connection_string_part(ls_slice text, const char *name) {
    const size_t length = strlen(name);
    for (size_t at = 0; at < text.length; at++) {
        if ((uint8_t)text.data[at] <= ' ') {
            continue;
        }
        const char *end = memchr(text.data + at, ';', text.length - at);
        const ls_slice pair = {text.data + at,
                               end ? (size_t)(end - text.data) - at : text.length - at};
        if (pair.length > length && pair.data[length] == '=' &&
            ls_slice_equal_ignoring_case((ls_slice){pair.data, length}, ls_slice_of(name))) {
            return (ls_slice){pair.data + length + 1, pair.length - length - 1};
        }
        at += pair.length;
    }
    return (ls_slice){0};
}

/* container@host, host/container, or a container alone. */
static void take_azure_host(ls_address *address) {
    const ls_slice authority = address->bucket;
    const char *end = authority.data + authority.length;
    const char *at = memchr(authority.data, '@', authority.length);
    if (at) {
        address->bucket.length = (size_t)(at - authority.data);
        address->host = (ls_slice){at + 1, (size_t)(end - at - 1)};
    } else if (memchr(authority.data, '.', authority.length)) {
        address->host = authority;
        address->bucket.data = end + (*end == '/');
        address->bucket.length = strcspn(address->bucket.data, "/");
        address->root.length += (*end == '/') + address->bucket.length;
    } else {
        return;
    }
    address->account = (ls_slice){address->host.data, strcspn(address->host.data, "./")};
}

ls_address ls_address_of(const char *location) {
    const ls_slice scheme = {location, ls_location_scheme_length(ls_slice_of(location))};
    ls_address address = {ls_location_local_path(location) ? LS_STORE_LOCAL : LS_STORE_UNKNOWN,
                          .key = location};
    for (size_t i = 0; scheme.length && location[scheme.length + 2] == '/' && i < LS_COUNT(SCHEMES);
         i++) {
        if (ls_slice_equal_ignoring_case(scheme, ls_slice_of(SCHEMES[i].scheme))) {
            address.kind = SCHEMES[i].kind;
        }
    }
    if (!ls_address_is_remote(&address)) {
        return address;
    }
    const char *authority = location + scheme.length + 3;
    address.bucket = (ls_slice){authority, strcspn(authority, "/")};
    address.root = (ls_slice){location, scheme.length + 3 + address.bucket.length};
    if (address.kind == LS_STORE_WEB && ls_is_azure_host(address.bucket)) {
        address.kind = LS_STORE_AZURE;
    }
    if (address.kind == LS_STORE_AZURE) {
        take_azure_host(&address);
    } else if (address.kind == LS_STORE_WEB) {
        address.bucket = address.root;
    }
    address.key = location + address.root.length + (location[address.root.length] == '/');
    return address;
}

bool ls_address_same_bucket(const ls_address *a, const ls_address *b) {
    return a->kind == b->kind && ls_slice_equal(a->bucket, b->bucket) &&
           (!a->account.data || !b->account.data || ls_slice_equal(a->account, b->account));
}

ls_status ls_address_check_reach(const char *origin, const char *location, ls_error *error) {
    if (!origin) {
        return LAKESCAN_OK;
    }
    const ls_address from = ls_address_of(origin);
    const ls_address to = ls_address_of(location);
    if (to.kind == LS_STORE_LOCAL && from.kind != LS_STORE_LOCAL) {
        return LS_FAIL(error, LAKESCAN_DENIED, "a remote table may not name a local file");
    }
    if (to.kind == LS_STORE_WEB && !ls_address_same_bucket(&from, &to)) {
        return LS_FAIL(error, LAKESCAN_DENIED, "a table may name HTTP URLs only on its own host");
    }
    return LAKESCAN_OK;
}

/* Whether a user name and a password come before the host, or the host is otherwise unfit. */
static bool may_hold_password(const char *given, const ls_address *address) {
    ls_url url;
    if (address->kind == LS_STORE_WEB) {
        return !ls_url_parse(given, &url);
    }
    if (address->kind >= LS_STORE_S3) {
        return memchr(address->bucket.data, ':', address->bucket.length) != NULL;
    }
    if (address->kind == LS_STORE_LOCAL) {
        return false;
    }
    const char *authority = given + ls_location_scheme_length(ls_slice_of(given));
    authority += strspn(authority, ":/");
    return authority[strcspn(authority, ":/")] == ':' && strchr(authority, '@');
}

/* A secret that was taken for a part of the name would show in every message and split. */
static ls_status check_no_secret(const char *given, const ls_address *address, ls_error *error) {
    ls_url url;
    /* A download may have left its query in the name of a local file. */
    if (ls_has_secret_query(given) && !ls_url_parse(given, &url) &&
        ls_disk_kind_of(given) == LS_DISK_UNKNOWN) {
        return LS_INVALID(
            error, "the table's location has a secret in its query, which only an http(s):// "
                   "URL can carry; give credentials as settings, a SAS as sas_token");
    }
    if (may_hold_password(given, address)) {
        return LS_INVALID(error, "the table's location has a malformed host, or a password; give "
                                 "credentials and endpoints as settings");
    }
    return LAKESCAN_OK;
}

/* `plain` gets the location without its secrets. */
static ls_status take_apart(const char *given, ls_store_options *options, ls_text *plain,
                            ls_error *error) {
    const ls_address address = ls_address_of(given);
    ls_url url;
    LS_TRY(check_no_secret(given, &address, error));
    if (!ls_url_parse(given, &url)) {
        ls_text_add(plain, given);
        return ls_text_check(plain, error);
    }
    ls_percent_decode((ls_slice){given, url.root.length + url.path.length}, plain);
    if (strlen(ls_text_string(plain)) != plain->length) {
        return LS_INVALID(error, "the table's location holds a zero byte");
    }
    if (address.kind == LS_STORE_WEB) {
        LS_TRY(ls_store_options_put(options, LS_OPTION_URL, (ls_slice){given, strcspn(given, "#")},
                                    error));
    } else if (url.query.length > 0) {
        LS_TRY(ls_store_options_put(options, LS_AZURE_SAS, url.query, error));
    }
    return ls_text_check(plain, error);
}

ls_status ls_address_from_user(const char *given, ls_store_options *options, ls_arena *arena,
                               const char **location, ls_error *error) {
    ls_text plain = {0};
    ls_status status = take_apart(given, options, &plain, error);
    if (status == LAKESCAN_OK) {
        status = ls_location_from_user(ls_text_string(&plain), arena, location, error);
    }
    ls_text_free(&plain);
    LS_TRY(status);
    return ls_store_options_put(options, LS_OPTION_ORIGIN, ls_slice_of(*location), error);
}

ls_slice ls_address_identity(const char *folder, const char *location, ls_text *scratch) {
    const ls_address home = ls_address_of(folder);
    const ls_address address = ls_address_of(location);
    const char *root = home.kind == LS_STORE_LOCAL ? ls_location_local_path(folder) : home.key;
    const char *key =
        address.kind == LS_STORE_LOCAL ? ls_location_local_path(location) : address.key;
    const size_t length = strlen(root);
    if (ls_address_same_bucket(&home, &address) && strncmp(key, root, length) == 0 &&
        (length == 0 || key[length] == '/')) {
        return ls_slice_of(key + length + (length > 0));
    }
    if (address.kind < LS_STORE_S3) {
        return ls_slice_of(key == address.key ? location : key);
    }
    ls_text_clear(scratch);
    ls_text_format(scratch, "%d://%.*s@%.*s/%s", address.kind, LS_SLICE_SHOWN(address.bucket),
                   LS_SLICE_SHOWN(address.account), key);
    return scratch->failed ? ls_slice_of(location) : ls_text_slice(scratch);
}
