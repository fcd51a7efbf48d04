#include "catalog/unity/names.h"

#include "store/net/url.h"
#include "store/paging.h"

enum { FORBIDDEN = 403 };

/* By the depth of the parent. */
static const struct {
    const char *items;     /* the route, and the member of its reply */
    const char *parameter; /* that names one of them, in a question about what it holds */
} LEVELS[] = {{"catalogs", "catalog_name"}, {"schemas", "schema_name"}, {"tables", NULL}};

static ls_status fetch_page(ls_unity *unity, const ls_runtime *runtime, ls_catalog_listing *listing,
                            ls_slice token, ls_catalog_reply *reply, ls_error *error) {
    const ls_name *parent = listing->parent;
    ls_text url = {0};
    ls_unity_add_root(unity, &url);
    /* Zero asks for pages of the size that the server prefers. */
    ls_text_format(&url, "/%s?max_results=0%s", LEVELS[parent->depth].items,
                   listing->tables ? "&omit_columns=true&omit_properties=true" : "");
    for (size_t i = 0; i < parent->depth; i++) {
        ls_text_format(&url, "&%s=", LEVELS[i].parameter);
        ls_url_encode(parent->levels[i], "", &url);
    }
    ls_text_add(&url, token.length ? "&page_token=" : "");
    ls_url_encode(token, "", &url);
    const ls_status status =
        ls_unity_call(unity, runtime, &(ls_catalog_call){.url = &url}, reply, error);
    ls_text_free(&url);
    listing->forbidden = status == LAKESCAN_DENIED && reply->code == FORBIDDEN;
    return status;
}

/* `*next` is the following page's token, or empty. */
static ls_status take_page(ls_catalog_listing *listing, const ls_json *root, ls_paging *paging,
                           ls_slice *next, ls_error *error) {
    const ls_json *items = ls_json_get(root, LEVELS[listing->parent->depth].items);
    const ls_json *token = ls_json_get(root, "next_page_token");
    if ((items && items->kind != LS_JSON_ARRAY) || (token && token->kind != LS_JSON_STRING) ||
        ls_json_get(root, "error_code")) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply is not a page of a listing");
    }
    for (const ls_json *item = ls_json_members(items, LS_JSON_ARRAY); item; item = item->next) {
        if (!ls_slice_ends_with(ls_json_get_string(item, "table_type"), "VIEW")) {
            LS_TRY(ls_catalog_listing_add(listing, ls_json_get_string(item, "name"), error));
        }
    }
    *next = ls_json_string(token);
    return next->length ? ls_paging_follow(paging, *next, !items || items->count == 0, error)
                        : LAKESCAN_OK;
}

ls_status ls_unity_list(ls_catalog *catalog, const ls_runtime *runtime, ls_catalog_listing *listing,
                        ls_error *error) {
    ls_catalog_reply reply = {0};
    ls_paging paging = {0};
    ls_slice token = {0};
    ls_status status = LAKESCAN_OK;
    do {
        status = fetch_page((ls_unity *)catalog, runtime, listing, token, &reply, error);
        if (status == LAKESCAN_OK) {
            status = take_page(listing, reply.root, &paging, &token, error);
        }
    } while (status == LAKESCAN_OK && token.length > 0);
    ls_catalog_reply_free(&reply);
    return status;
}
