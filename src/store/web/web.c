/* Plain HTTP(S): no listings and no credentials, so redirects are followed. */
#include "store/net/url.h"
#include "store/remote/stores.h"

static ls_status settle(ls_stores *stores, const ls_address *address, ls_site *site,
                        ls_error *error) {
    ls_url url;
    (void)stores, (void)address;
    site->endpoint = site->root;
    site->policy.follow = true;
    return ls_url_parse(site->root, &url) && url.root.length == strlen(site->root)
               ? LAKESCAN_OK
               : LS_CORRUPT(error, "its host is malformed");
}

/* The URL that the user gave is sent as it was, since a signature may cover its exact text. Its
 * query also goes to the table's other files, which are on the same host. */
static void compose(const ls_call *call, const char *range, ls_http_message *message) {
    char *const *given = call->site->stores->given.values;
    const char *url = given[LS_OPTION_URL];
    message->has_secret = url && ls_has_secret_query(url);
    if (url && strcmp(ls_address_of(given[LS_OPTION_ORIGIN]).key, call->key) == 0) {
        for (; *url; url++) {
            const bool printable = *url > ' ' && *url < 0x7F;
            ls_url_encode((ls_slice){url, 1}, printable ? url : "", &message->url);
        }
    } else {
        const char *query = url ? strchr(url, '?') : NULL;
        ls_text_format(&message->url, "%s/", call->site->endpoint);
        ls_url_encode(ls_slice_of(call->key), "/=", &message->url);
        ls_text_add(&message->url, query ? query : "");
    }
    ls_http_add_header(message, "Range", range);
}

const ls_cloud ls_web_cloud = {
    .name = "HTTP",
    .suffix_ranges = true,
    .settle = settle,
    .compose = compose,
};
