#include "catalog/rest/rest.h"

#include "catalog/rest/names.h"
#include "catalog/rest/table.h"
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

static ls_status open_rest(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                           ls_error *error) {
    ls_rest *rest = (ls_rest *)catalog;
    ls_catalog_client *client = &rest->client;
    char *const *options = client->options.values;
    client->token_path = "/v1/oauth/tokens";
    client->scope = "catalog";
    LS_TRY(ls_catalog_client_open(client, runtime, url, &catalog->arena, error));
    catalog->url = client->url;
    if (ls_option_boolean(options[LS_CATALOG_SIGV4], false) ||
        ls_option_is(options[LS_CATALOG_AUTH], "sigv4")) {
        const char *service = options[LS_CATALOG_SIGNING_NAME];
        LS_TRY(ls_catalog_sigv4_open(&client->sigv4, runtime, service ? service : "execute-api",
                                     NULL, error));
    }
    return configure(rest, runtime, error);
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
