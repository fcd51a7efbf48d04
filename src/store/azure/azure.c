/* Azure Blob Storage, which also serves Data Lake Storage and OneLake: Get Blob and List Blobs. */
#include <stdio.h>

#include "base/base64.h"
#include "base/location.h"
#include "store/azure/account.h"
#include "store/net/crypto.h"
#include "store/net/url.h"
#include "store/net/xml.h"

#define SERVICE_VERSION "2023-11-03"

static const char MONTHS[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

/* As "Wed, 31 Jan 2024 12:00:00 GMT", whatever the locale. */
static void format_now(char *out, size_t size) {
    static const char DAYS[] = "SunMonTueWedThuFriSat";
    const struct tm now = ls_clock_utc(ls_wall_clock());
    snprintf(out, size, "%.3s, %02d %.3s %d %02d:%02d:%02d GMT", DAYS + 3 * now.tm_wday,
             now.tm_mday, MONTHS + 3 * now.tm_mon, now.tm_year + 1900, now.tm_hour, now.tm_min,
             now.tm_sec);
}

/* The same form as milliseconds since 1970, or 0. */
static int64_t parse_time(ls_slice text) {
    const char *month = text.length == strlen("Wed, 31 Jan 2024 12:00:00 GMT")
                            ? memmem(MONTHS, sizeof MONTHS, text.data + 8, 3)
                            : NULL;
    char iso[64];
    if (!month) {
        return 0;
    }
    snprintf(iso, sizeof iso, "%.4s-%02d-%.2sT%.8s", text.data + 12, (int)(month - MONTHS) / 3 + 1,
             text.data + 5, text.data + 17);
    return ls_iso_milliseconds(ls_slice_of(iso));
}

/* Shared Key. `query` has a line for each parameter, in the order of their names. */
static void sign(const ls_call *call, const char *time, const char *range, const ls_text *query,
                 ls_http_message *message) {
    const char *account = call->site->account;
    ls_text text = {0};
    ls_text key = {0};
    ls_url url;
    ls_url_parse(ls_text_string(&message->url), &url);
    /* Of the eleven standard headers, only the last is sent. */
    ls_text_format(&text, "GET\n\n\n\n\n\n\n\n\n\n\n%s\n", range ? range : "");
    ls_text_format(&text, "x-ms-date:%s\nx-ms-version:" SERVICE_VERSION "\n/%s%.*s%s", time,
                   account, (int)url.path.length, url.path.data ? url.path.data : "",
                   ls_text_string(query));
    ls_base64_decode(ls_slice_of(call->credentials->key), &key);
    const ls_digest signature = ls_hmac_sha256(ls_text_slice(&key), ls_text_slice(&text));
    ls_text_clear(&text);
    ls_text_format(&text, "SharedKey %s:", account);
    ls_base64_encode(ls_digest_slice(&signature), false, &text);
    ls_http_add_header(message, "Authorization", ls_text_string(&text));
    message->headers.failed |= text.failed || key.failed || query->failed;
    ls_text_free(&text);
    ls_text_free(&key);
}

static void add_listing(const ls_call *call, ls_text *url, ls_text *signed_query) {
    const char *const parameters[][3] = {
        /* its name, the same in lower case, and its value */
        {"comp", "comp", "list"},
        {"delimiter", "delimiter", "/"},
        {"marker", "marker", call->token},
        {"maxresults", "maxresults", call->page_size},
        {"prefix", "prefix", *call->key ? call->key : NULL},
        {"restype", "restype", "container"},
        {"startFrom", "startfrom", call->token ? NULL : call->start}};
    ls_text_add(url, "?");
    for (size_t i = 0; i < LS_COUNT(parameters); i++) {
        if (parameters[i][2]) {
            ls_url_add_parameter(url, parameters[i][0], parameters[i][2]);
            ls_text_format(signed_query, "\n%s:%s", parameters[i][1], parameters[i][2]);
        }
    }
}

/* A + in a query is a space, but one in the signature is a digit of base64. */
static void add_signature(const char *query, ls_text *url) {
    bool in_signature = false;
    for (const char *at = query; *at; at++) {
        if (at == query || at[-1] == '&') {
            in_signature = strncmp(at, "sig=", 4) == 0;
        }
        if (in_signature && *at == '+') {
            ls_text_add(url, "%2B");
        } else {
            ls_text_append(url, at, 1);
        }
    }
}

static void compose(const ls_call *call, const char *range, ls_http_message *message) {
    const ls_credentials *credentials = call->credentials;
    ls_text *url = &message->url;
    ls_text query = {0};
    char time[80];
    ls_text_format(url, "%s/", call->site->endpoint);
    ls_url_encode(ls_slice_of(call->site->bucket), "$", url);
    if (call->page_size) {
        add_listing(call, url, &query);
    } else {
        ls_text_add(url, "/");
        ls_url_encode(ls_slice_of(call->key), "/", url);
    }
    format_now(time, sizeof time);
    ls_http_add_header(message, "Range", range);
    ls_http_add_header(message, "x-ms-date", time);
    ls_http_add_header(message, "x-ms-version", SERVICE_VERSION);
    ls_http_add_bearer(message, credentials->token);
    if (credentials->key) {
        sign(call, time, range, &query, message);
    } else if (credentials->signature) {
        ls_text_add(url, call->page_size ? "&" : "?");
        add_signature(credentials->signature, url);
    }
    ls_text_free(&query);
}

/* A name with characters that XML forbids comes percent-encoded. */
static ls_slice name_of(const ls_json *item, ls_arena *arena) {
    const ls_slice name = ls_json_get_string(item, "Name");
    if (!name.data || !ls_slice_is(ls_json_get_string(item, "@"), "Encoded=true")) {
        return name;
    }
    ls_text text = {0};
    ls_percent_decode(name, &text);
    const size_t length = text.length;
    return (ls_slice){ls_arena_adopt(arena, &text), length};
}

static ls_status read_page(ls_slice reply, ls_arena *scratch, ls_page *page, ls_error *error) {
    const ls_json *root = NULL;
    LS_TRY(ls_xml_parse(reply, scratch, &root, error));
    if (!ls_slice_is(root->key, "EnumerationResults")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply is not a page of List Blobs");
    }
    for (const ls_json *item = ls_json_members(ls_json_get(root, "Blobs"), LS_JSON_OBJECT); item;
         item = item->next) {
        const ls_json *properties = ls_json_get(item, "Properties");
        const bool folder =
            ls_slice_is(item->key, "BlobPrefix") ||
            ls_slice_is(ls_json_get_string(properties, "ResourceType"), "directory");
        if (folder || ls_slice_is(item->key, "Blob")) {
            LS_TRY(ls_page_add(page, name_of(item, scratch), folder,
                               ls_json_get_string(properties, "Content-Length"),
                               parse_time(ls_json_get_string(properties, "Last-Modified")), error));
        }
    }
    return ls_page_set_token(page, ls_json_get_string(root, "NextMarker"), error);
}

const ls_cloud ls_azure_cloud = {
    .name = "Azure",
    .endpoint = LS_AZURE_ENDPOINT,
    .token = LS_AZURE_TOKEN,
    .anonymous = LS_AZURE_ANONYMOUS,
    .settle = ls_azure_settle,
    .compose = compose,
    .read_page = read_page,
    .take = ls_azure_take,
    .search = ls_azure_search,
};
