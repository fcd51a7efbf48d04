#include "catalog/rest/vended.h"

static const struct {
    const char *key;
    ls_store_kind kind;
    ls_option option; /* LS_OPTION_COUNT for the time of expiry */
} KEYS[] = {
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

/* Whether `name`, an account or its host, is the recipient's. */
static bool is_for(const ls_recipient *recipient, ls_slice name) {
    if (name.length == 0) {
        return recipient->own;
    }
    const char *dot = memchr(name.data, '.', name.length);
    name.length = dot ? (size_t)(dot - name.data) : name.length;
    return !recipient->account.data || ls_slice_equal(name, recipient->account);
}

/* An Azure key may go on with a dot and an account or its host, and then wins over the bare key. */
static const ls_json *member_for(const ls_json *config, const char *key,
                                 const ls_recipient *recipient) {
    if (recipient->kind != LS_STORE_AZURE) {
        return ls_json_get(config, key);
    }
    const size_t skipped = strlen(key) + 1;
    for (const ls_json *member = ls_json_members(config, LS_JSON_OBJECT); member;
         member = member->next) {
        const ls_slice name = member->key;
        if (member->kind != LS_JSON_NULL && name.length > skipped &&
            ls_slice_starts_with(name, key) && name.data[skipped - 1] == '.' &&
            is_for(recipient, (ls_slice){name.data + skipped, name.length - skipped})) {
            return member;
        }
    }
    return recipient->own ? ls_json_get(config, key) : NULL;
}

typedef struct connection {
    ls_slice endpoint;
    ls_slice key;
    ls_slice signature;
} connection;

/* The URL's host if that is Microsoft's, else empty. */
static ls_slice azure_host_of(ls_slice url) {
    const char *slashes = url.data ? memmem(url.data, url.length, "://", 3) : NULL;
    if (!slashes) {
        return (ls_slice){0};
    }
    ls_slice host = {slashes + 3, 0};
    while (host.data + host.length < url.data + url.length &&
           !strchr(":/", host.data[host.length])) {
        host.length++;
    }
    return ls_is_azure_host(host) ? host : (ls_slice){0};
}

/* Java's client takes it for a URL, perhaps with a SAS; the others, for Azure's NAME=VALUE pairs.
 */
static connection connection_for(const ls_json *config, const ls_recipient *recipient) {
    const ls_slice text = ls_json_string(member_for(config, "adls.connection-string", recipient));
    connection found = {ls_connection_string_part(text, "BlobEndpoint"),
                        ls_connection_string_part(text, "AccountKey"),
                        ls_connection_string_part(text, "SharedAccessSignature")};
    if (ls_slice_starts_with(text, "http://") || ls_slice_starts_with(text, "https://")) {
        const char *mark = memchr(text.data, '?', text.length);
        found.endpoint = (ls_slice){text.data, mark ? (size_t)(mark - text.data) : text.length};
        found.signature = (ls_slice){mark, text.length - found.endpoint.length};
    }
    const ls_slice name = ls_connection_string_part(text, "AccountName");
    const ls_slice host = azure_host_of(found.endpoint);
    if ((name.length && !is_for(recipient, name)) || (host.length && !is_for(recipient, host))) {
        return (connection){0};
    }
    found.endpoint = host.length ? (ls_slice){0} : found.endpoint;
    return found;
}

static ls_slice account_key_for(const ls_json *config, const ls_recipient *recipient) {
    static const char *const PAIRS[][2] = {
        {"adls.auth.shared-key.account.name", "adls.auth.shared-key.account.key"},
        {"adls.account-name", "adls.account-key"}};
    for (size_t i = 0; i < LS_COUNT(PAIRS); i++) {
        const ls_slice key = ls_json_get_string(config, PAIRS[i][1]);
        if (key.length && is_for(recipient, ls_json_get_string(config, PAIRS[i][0]))) {
            return key;
        }
    }
    return (ls_slice){0};
}

/* A SAS comes before a key, as in Java's client. */
static void add_azure_secrets(const ls_json *config, const ls_recipient *recipient,
                              ls_slice *values) {
    const connection string = connection_for(config, recipient);
    if (values[LS_AZURE_SAS].length == 0) {
        values[LS_AZURE_SAS] = string.signature;
    }
    if (values[LS_AZURE_SAS].length == 0) {
        values[LS_AZURE_KEY] = string.key.length ? string.key : account_key_for(config, recipient);
    }
}

ls_vended ls_vended_in(const ls_json *config, const ls_recipient *recipient) {
    ls_vended found = {.expires = 0};
    for (size_t i = 0; i < LS_COUNT(KEYS); i++) {
        const ls_json *member =
            KEYS[i].kind == recipient->kind ? member_for(config, KEYS[i].key, recipient) : NULL;
        if (member && KEYS[i].option == LS_OPTION_COUNT) {
            ls_slice_to_int64(member->text, &found.expires);
        } else if (member) {
            found.values[KEYS[i].option] = ls_json_string(member);
        }
    }
    if (recipient->kind == LS_STORE_AZURE) {
        add_azure_secrets(config, recipient, found.values);
    }
    for (ls_option option = 0; option < LS_OPTION_COUNT; option++) {
        found.usable |= option != LS_AWS_SESSION_TOKEN && found.values[option].length > 0;
    }
    return found;
}

ls_slice ls_vended_azure_endpoint(const ls_json *config, const ls_recipient *recipient) {
    return connection_for(config, recipient).endpoint;
}
