#include "catalog/rest/rest.h"

#include "catalog/rest/names.h"
#include "catalog/rest/table.h"
#include "catalog/sign_in.h"
#include "catalog/user_headers.h"
#include "store/net/url.h"

ls_slice ls_rest_setting(const ls_rest *rest, const char *key, const char *given) {
    const ls_slice forced =
        ls_json_get_string(ls_json_get(rest->configuration.root, "overrides"), key);
    return forced.data ? forced
           : given     ? ls_slice_of(given)
                       : ls_json_get_string(ls_json_get(rest->configuration.root, "defaults"), key);
}

/* The server may also name another `uri`. That is passed over, as the token is not meant for it. */
static ls_status configure(ls_rest *rest, const ls_runtime *runtime, ls_error *error) {
    const char *warehouse = rest->client.options.values[LS_CATALOG_WAREHOUSE];
    ls_text text = {0};
    ls_text_format(&text, "%s/v1/config%s", rest->base.url, warehouse ? "?" : "");
    ls_url_add_parameter(&text, "warehouse", warehouse);
    const ls_status status = ls_catalog_client_call(
        &rest->client, runtime, &(ls_catalog_call){.url = &text}, &rest->configuration, error);
    ls_text_clear(&text);
    const ls_slice prefix = ls_without_end_slashes(
        ls_rest_setting(rest, "prefix", rest->client.options.values[LS_CATALOG_PREFIX]));
    ls_text_format(&text, "%s/v1%s", rest->base.url, prefix.length ? "/" : "");
    ls_url_encode(prefix, "/%:", &text);
    rest->routes = ls_arena_adopt(&rest->base.arena, &text);
    const ls_slice separator = ls_rest_setting(rest, "namespace-separator", NULL);
    ls_url_encode(separator.length ? separator : ls_slice_of("%1F"), "%", &text);
    rest->separator = ls_arena_adopt(&rest->base.arena, &text);
    LS_TRY(status);
    LS_TRY_ALLOCATE(rest->routes && rest->separator, error);
    return LAKESCAN_OK;
}

/* Takes the service and the region from SERVICE.REGION.amazonaws.com, if that is the host. */
static ls_status recognize_aws(ls_rest *rest, const char **service, ls_error *error) {
    static const char *const SERVICES[] = {"glue", "s3tables"};
    ls_url url;
    ls_url_parse(rest->base.url, &url);
    const char *labels = ls_arena_copy(&rest->base.arena, url.host);
    LS_TRY_ALLOCATE(labels, error);
    const ls_slice first = ls_next_word(&labels, ".");
    const ls_slice region = ls_next_word(&labels, ".");
    const bool at_aws = ls_option_is(labels + (*labels == '.'), "amazonaws.com amazonaws.com.cn");
    for (size_t i = 0; at_aws && i < LS_COUNT(SERVICES); i++) {
        if (ls_slice_is(first, SERVICES[i])) {
            *service = SERVICES[i];
            rest->aws_region = ls_arena_copy(&rest->base.arena, region);
            LS_TRY_ALLOCATE(rest->aws_region, error);
        }
    }
    return LAKESCAN_OK;
}

static ls_status start_signing(ls_rest *rest, const ls_runtime *runtime, ls_error *error) {
    ls_catalog_client *client = &rest->client;
    char *const *options = client->options.values;
    const char *service = "execute-api";
    LS_TRY(recognize_aws(rest, &service, error));
    const bool by_default = rest->aws_region && !options[LS_CATALOG_AUTH];
    if (!ls_option_boolean(options[LS_CATALOG_SIGV4], by_default) &&
        !ls_sign_in_names_sigv4(&client->options)) {
        return LAKESCAN_OK;
    }
    service = options[LS_CATALOG_SIGNING_NAME] ? options[LS_CATALOG_SIGNING_NAME] : service;
    client->sigv4.region = rest->aws_region;
    return ls_catalog_sigv4_open(&client->sigv4, runtime, service, NULL, error);
}

/* A server may correct a part of the signature's scope, but can't have requests signed. */
static ls_status take_scope(ls_rest *rest, const char *key, ls_option option, const char **part,
                            ls_error *error) {
    const ls_slice value = ls_rest_setting(rest, key, rest->client.options.values[option]);
    if (rest->client.sigv4.service && ls_is_plain_name(value, "-_")) {
        *part = ls_arena_copy(&rest->base.arena, value);
        LS_TRY_ALLOCATE(*part, error);
    }
    return LAKESCAN_OK;
}

/* Those that frame or sign a request are left out. Glue names a Content-Type. */
static bool is_free_header(ls_slice key) {
    const ls_slice name = {key.data + strlen("header."), key.length - strlen("header.")};
    return ls_is_plain_name(name, "-_.") &&
           !ls_slice_starts_ignoring_case(name, ls_slice_of("x-amz-")) &&
           !ls_slice_starts_ignoring_case(name, ls_slice_of("content-")) &&
           !ls_has_word("host authorization transfer-encoding", " ", name,
                        ls_slice_equal_ignoring_case);
}

/* The header.NAME properties among the server's "defaults" or "overrides". */
static ls_status take_headers(ls_rest *rest, const char *among, ls_error *error) {
    ls_store_options *options = &rest->client.options;
    ls_arena *arena = &rest->base.arena;
    ls_http_message earlier = {0};
    if (strcmp(among, "defaults") == 0) {
        ls_user_headers_add(options, &earlier);
    }
    ls_status status = ls_text_check(&earlier.headers, error);
    for (const ls_json *item =
             ls_json_members(ls_json_get(rest->configuration.root, among), LS_JSON_OBJECT);
         item && status == LAKESCAN_OK; item = item->next) {
        if (!ls_slice_starts_with(item->key, "header.") || !is_free_header(item->key) ||
            item->kind != LS_JSON_STRING) {
            continue;
        }
        const char *key = ls_arena_copy(arena, item->key);
        const char *value = ls_arena_copy(arena, item->text);
        if (!key || !value) {
            status = LS_OUT_OF_MEMORY(error);
        } else if (!ls_http_find_header(&earlier, key + strlen("header."))) {
            status = ls_store_options_set(options, LS_CATALOG_HEADERS, key, value, error);
        }
    }
    ls_http_message_free(&earlier);
    return status == LAKESCAN_INVALID_ARGUMENT
               ? LS_FAIL(error, LAKESCAN_IO, "its %s", error->message)
               : status;
}

static ls_status open_rest(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                           ls_error *error) {
    ls_rest *rest = (ls_rest *)catalog;
    ls_catalog_client *client = &rest->client;
    client->token_path = "/v1/oauth/tokens";
    client->scope = "catalog";
    LS_TRY(ls_catalog_client_open(client, runtime, url, &catalog->arena, error));
    catalog->url = client->url;
    LS_TRY(start_signing(rest, runtime, error));
    LS_TRY(configure(rest, runtime, error));
    LS_TRY(take_scope(rest, "rest.signing-name", LS_CATALOG_SIGNING_NAME, &client->sigv4.service,
                      error));
    LS_TRY(
        take_scope(rest, "rest.signing-region", LS_CATALOG_REGION, &client->sigv4.region, error));
    LS_TRY(take_headers(rest, "defaults", error));
    return take_headers(rest, "overrides", error);
}

static void close_rest(ls_catalog *catalog) {
    ls_rest *rest = (ls_rest *)catalog;
    ls_catalog_client_free(&rest->client);
    ls_catalog_reply_free(&rest->configuration);
}

const ls_catalog_kind ls_rest_catalog = {
    .size = sizeof(ls_rest),
    .table_size = sizeof(ls_rest_table),
    .open = open_rest,
    .close = close_rest,
    .list = ls_rest_list,
    .find = ls_rest_find,
};
