/* Google Cloud Storage, through its JSON API: objects.get and objects.list. */
#include "store/gcs/sources.h"
#include "store/net/url.h"

static bool requester_pays(const ls_stores *stores) {
    return ls_option_boolean(ls_stores_option(stores, LS_GOOGLE_REQUESTER_PAYS), false);
}

/* The project that is billed for requests, or NULL for the bucket's own. */
static const char *payer(const ls_stores *stores) {
    const char *project = ls_stores_option(stores, LS_GOOGLE_USER_PROJECT);
    return !project && requester_pays(stores) ? ls_stores_option(stores, LS_GOOGLE_PROJECT)
                                              : project;
}

static ls_status settle(ls_stores *stores, const ls_address *address, ls_site *site,
                        ls_error *error) {
    if (!ls_is_plain_name(address->bucket, "-._") || *site->bucket == '.') {
        return LS_INVALID(error, "the bucket's name is malformed");
    }
    if (requester_pays(stores) && !payer(stores)) {
        return LS_INVALID(error, "gcs.requester-pays needs gcs.project-id");
    }
    const char *endpoint = ls_stores_option(stores, LS_GOOGLE_ENDPOINT);
    endpoint = endpoint ? endpoint : ls_stores_option(stores, LS_GOOGLE_EMULATOR);
    endpoint = endpoint ? endpoint : "https://storage.googleapis.com";
    const ls_slice root = ls_without_end_slashes(ls_slice_of(endpoint));
    site->endpoint =
        ls_arena_format(&stores->arena, "%s%.*s", strstr(endpoint, "://") ? "" : "http://",
                        (int)root.length, root.data);
    LS_TRY_ALLOCATE(site->endpoint, error);
    return LAKESCAN_OK;
}

static void compose(const ls_call *call, const char *range, ls_http_message *message) {
    const ls_site *site = call->site;
    ls_text *url = &message->url;
    if (call->page_size) {
        ls_text_format(url, "%s/storage/v1/b/%s/o?", site->endpoint, site->bucket);
        ls_url_add_parameter(url, "delimiter", "/");
        ls_url_add_parameter(url, "fields", "kind,items(name,size,updated),prefixes,nextPageToken");
        ls_url_add_parameter(url, "maxResults", call->page_size);
        ls_url_add_parameter(url, "pageToken", call->token);
        ls_url_add_parameter(url, "prefix", call->key);
        ls_url_add_parameter(url, "startOffset", call->start);
    } else {
        ls_text_format(url, "%s/download/storage/v1/b/%s/o/", site->endpoint, site->bucket);
        ls_url_encode(ls_slice_of(call->key), "", url);
        ls_text_add(url, "?alt=media");
        /* Otherwise an object that is marked as compressed would be expanded, and sent whole. */
        ls_http_add_header(message, "Accept-Encoding", "gzip");
    }
    ls_url_add_parameter(url, "userProject", payer(site->stores));
    ls_http_add_header(message, "Range", range);
    ls_http_add_bearer(message, call->credentials->token);
}

static ls_status take_page(ls_json_parser *parser, ls_slice reply, ls_page *page, ls_error *error) {
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(parser, error);
    if (ls_json_parse(parser, reply, &root, error) != LAKESCAN_OK ||
        !ls_slice_is(ls_json_get_string(root, "kind"), "storage#objects")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply is not a page of objects.list");
    }
    for (const ls_json *item = ls_json_members(ls_json_get(root, "items"), LS_JSON_ARRAY); item;
         item = item->next) {
        const ls_json *size = ls_json_get(item, "size");
        LS_TRY(ls_page_add(page, ls_json_get_string(item, "name"), false,
                           size ? size->text : (ls_slice){0},
                           ls_iso_milliseconds(ls_json_get_string(item, "updated")), error));
    }
    for (const ls_json *prefix = ls_json_members(ls_json_get(root, "prefixes"), LS_JSON_ARRAY);
         prefix; prefix = prefix->next) {
        LS_TRY(ls_page_add(page, ls_json_string(prefix), true, (ls_slice){0}, 0, error));
    }
    return ls_page_set_token(page, ls_json_get_string(root, "nextPageToken"), error);
}

static ls_status read_page(ls_slice reply, ls_arena *scratch, ls_page *page, ls_error *error) {
    ls_json_parser *parser = ls_json_parser_create();
    const ls_status status = take_page(parser, reply, page, error);
    (void)scratch;
    ls_json_parser_free(parser);
    return status;
}

const ls_cloud ls_gcs_cloud = {
    .name = "Google Cloud Storage",
    .endpoint = LS_GOOGLE_ENDPOINT,
    .token = LS_GOOGLE_TOKEN,
    .anonymous = LS_GOOGLE_ANONYMOUS,
    .suffix_ranges = true,
    .settle = settle,
    .compose = compose,
    .read_page = read_page,
    .take = ls_google_take,
    .search = ls_google_search,
};
