#include "catalog/rest/names.h"

#include "base/location.h"
#include "store/net/url.h"
#include "store/paging.h"

enum { FORBIDDEN = 403 };

static void encode_name(const ls_rest *rest, const ls_name *name, size_t depth, ls_text *out) {
    for (size_t i = 0; i < depth; i++) {
        ls_text_add(out, i ? rest->separator : "");
        ls_url_encode(name->levels[i], "", out);
    }
}

void ls_rest_add_url(const ls_rest *rest, const ls_name *name, const char *among, ls_text *out) {
    ls_text_format(out, "%s/namespaces/", rest->routes);
    encode_name(rest, name, name->depth - 1, out);
    ls_text_format(out, "/%s/", among);
    ls_url_encode(name->levels[name->depth - 1], "", out);
}

typedef struct lister {
    ls_rest *rest;
    const ls_runtime *runtime;
    ls_catalog_listing *listing;
    bool has_top;    /* it has the parent's top level, as where the server ignores the parent */
    bool has_others; /* it has a namespace that is not under the parent */
    ls_error *error;
} lister;

static ls_status take_namespace(lister *list, const ls_json *levels) {
    const ls_name *parent = list->listing->parent;
    ls_name child = {.depth = 0};
    bool below = true;
    for (const ls_json *level = ls_json_members(levels, LS_JSON_ARRAY); level;
         level = level->next) {
        if (child.depth == LS_DEEPEST_NAME || ls_json_string(level).length == 0) {
            return LS_FAIL(list->error, LAKESCAN_IO, "it lists a namespace without a usable name");
        }
        below &= child.depth >= parent->depth ||
                 ls_slice_equal(level->text, parent->levels[child.depth]);
        child.levels[child.depth++] = level->text;
    }
    if (child.depth == 0) {
        return LS_FAIL(list->error, LAKESCAN_IO, "it lists a namespace without a usable name");
    }
    if (!below || child.depth <= parent->depth) {
        list->has_top |= below;
        list->has_others |= !below;
        return LAKESCAN_OK;
    }
    return list->listing->take(list->listing, &child, list->error);
}

/* `*next` is the following page's token, or empty. */
static ls_status take_page(lister *list, const ls_json *root, bool *empty, ls_slice *next) {
    const bool tables = list->listing->tables;
    const ls_json *items = ls_json_get(root, tables ? "identifiers" : "namespaces");
    const ls_json *token = ls_json_get(root, "next-page-token");
    token = token ? token : ls_json_get(root, "nextPageToken"); /* as S3 Tables has it */
    if ((items && items->kind != LS_JSON_ARRAY) || (token && token->kind != LS_JSON_STRING) ||
        ls_json_get(root, "error")) {
        return LS_FAIL(list->error, LAKESCAN_IO, "the reply is not a page of a listing");
    }
    *empty = !items || items->count == 0;
    *next = ls_json_string(token);
    for (const ls_json *item = ls_json_members(items, LS_JSON_ARRAY); item; item = item->next) {
        LS_TRY(tables ? ls_catalog_listing_add(list->listing, ls_json_get_string(item, "name"),
                                               list->error)
                      : take_namespace(list, item));
    }
    return LAKESCAN_OK;
}

/* A signed query has one spelling, which need not be that of the server's separator. */
static void add_parent(const ls_rest *rest, const ls_name *parent, ls_text *url) {
    ls_text encoded = {0};
    ls_text name = {0};
    encode_name(rest, parent, parent->depth, &encoded);
    ls_percent_decode(ls_text_slice(&encoded), &name);
    ls_text_add(url, "&parent=");
    ls_url_encode(ls_text_slice(&name), "", url);
    url->failed |= encoded.failed || name.failed;
    ls_text_free(&encoded);
    ls_text_free(&name);
}

static ls_status fetch_page(const lister *list, const ls_text *token, ls_catalog_reply *reply) {
    ls_catalog_listing *listing = list->listing;
    const ls_name *parent = listing->parent;
    ls_text url = {.failed = token->failed};
    ls_text_format(&url, "%s/namespaces", list->rest->routes);
    if (listing->tables) {
        ls_text_add(&url, "/");
        encode_name(list->rest, parent, parent->depth, &url);
        ls_text_add(&url, "/tables");
    }
    /* A signature needs the parameters in this order. */
    ls_text_add(&url, "?");
    ls_url_add_parameter(&url, "pageToken", ls_text_string(token));
    if (!listing->tables && parent->depth) {
        add_parent(list->rest, parent, &url);
    }
    const ls_status status = ls_catalog_client_call(
        &list->rest->client, list->runtime, &(ls_catalog_call){.url = &url}, reply, list->error);
    ls_text_free(&url);
    listing->forbidden = status == LAKESCAN_DENIED && reply->code == FORBIDDEN;
    /* A server without nested namespaces may refuse the question, but not only its later pages. */
    listing->unanswerable = reply->bad_request && !listing->tables && token->length == 0;
    return status;
}

ls_status ls_rest_list(ls_catalog *catalog, const ls_runtime *runtime, ls_catalog_listing *listing,
                       ls_error *error) {
    lister list = {(ls_rest *)catalog, runtime, listing, .error = error};
    ls_catalog_reply reply = {0};
    ls_text token = {0};
    ls_status status = LAKESCAN_OK;
    for (ls_paging paging = {0}; status == LAKESCAN_OK;) {
        bool empty = true;
        ls_slice next = {0};
        status = fetch_page(&list, &token, &reply);
        if (status == LAKESCAN_OK) {
            status = take_page(&list, reply.root, &empty, &next);
        }
        if (status != LAKESCAN_OK || next.length == 0) {
            break;
        }
        status = ls_paging_follow(&paging, next, empty, error);
        ls_text_clear(&token);
        ls_text_append(&token, next.data, next.length);
    }
    ls_catalog_reply_free(&reply);
    ls_text_free(&token);
    /* One without nested namespaces may also list them all again. Any other stray name is lost. */
    if (status == LAKESCAN_OK && list.has_others && !list.has_top) {
        return LS_FAIL(error, LAKESCAN_IO,
                       "it lists a namespace under %.*s whose name does not start with that",
                       LS_SLICE_SHOWN(listing->parent->levels[listing->parent->depth - 1]));
    }
    return status;
}
