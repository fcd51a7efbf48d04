#include "catalog/unity/unity.h"

#include "catalog/unity/names.h"
#include "catalog/unity/table.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

ls_status ls_unity_call(ls_unity *unity, const ls_runtime *runtime, const ls_catalog_call *call,
                        ls_catalog_reply *reply, ls_error *error) {
    const ls_status status = ls_catalog_client_call(&unity->client, runtime, call, reply, error);
    if (status == LAKESCAN_DENIED && unity->held_back) {
        return LS_FAIL(error, status,
                       "%s; the credentials in the DATABRICKS_ variables were held back, as "
                       "DATABRICKS_HOST does not name this server",
                       error->message);
    }
    return status;
}

/* Databricks' own tools take a host without a scheme too. */
static ls_status is_databricks_host(ls_unity *unity, const char *host, bool *same,
                                    ls_error *error) {
    const char *url =
        ls_arena_format(&unity->base.arena, "%s%s", strstr(host, "://") ? "" : "https://", host);
    LS_TRY_ALLOCATE(url, error);
    ls_url own;
    ls_url named;
    *same = ls_url_parse(unity->client.url, &own) && ls_url_parse(url, &named) &&
            ls_url_same_origin(&own, &named);
    return LAKESCAN_OK;
}

static ls_status take_databricks_variables(ls_unity *unity, const ls_store_options *environment,
                                           ls_error *error) {
    ls_store_options *options = &unity->client.options;
    const char *host = environment->values[LS_DATABRICKS_HOST];
    const char *token = environment->values[LS_DATABRICKS_TOKEN];
    const char *id = environment->values[LS_DATABRICKS_CLIENT_ID];
    const char *secret = environment->values[LS_DATABRICKS_CLIENT_SECRET];
    if (options->values[LS_OPTION_TOKEN] || options->values[LS_CATALOG_TOKEN] ||
        options->values[LS_CATALOG_CREDENTIAL] || !(token || (id && secret))) {
        return LAKESCAN_OK;
    }
    bool meant = false;
    if (host) {
        LS_TRY(is_databricks_host(unity, host, &meant, error));
    }
    unity->held_back = !meant;
    if (!meant) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_store_options_set(options, LS_CATALOG_TOKEN, "DATABRICKS_TOKEN", token, error));
    /* A token server that the settings name is not the one that the secret is for. */
    if (!id || !secret || options->values[LS_CATALOG_TOKEN_ENDPOINT]) {
        return LAKESCAN_OK;
    }
    const char *credential = ls_arena_format(&unity->base.arena, "%s:%s", id, secret);
    LS_TRY_ALLOCATE(credential, error);
    return ls_store_options_set(options, LS_CATALOG_CREDENTIAL, "DATABRICKS_CLIENT_SECRET",
                                credential, error);
}

static ls_status open_unity(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                            ls_error *error) {
    ls_unity *unity = (ls_unity *)catalog;
    ls_slice given = ls_without_end_slashes(ls_slice_of(url));
    given.length -= ls_slice_ends_with(given, LS_UNITY_API) ? strlen(LS_UNITY_API) : 0;
    const char *root = ls_arena_copy(&catalog->arena, given);
    LS_TRY_ALLOCATE(root, error);
    unity->client.token_path = "/oidc/v1/token";
    unity->client.scope = "all-apis";
    LS_TRY(ls_catalog_client_open(&unity->client, runtime, root, &catalog->arena, error));
    catalog->url = unity->client.url;
    return take_databricks_variables(unity, &runtime->stores->environment, error);
}

static void close_unity(ls_catalog *catalog) {
    ls_catalog_client_free(&((ls_unity *)catalog)->client);
}

const ls_catalog_kind ls_unity_catalog = {
    .size = sizeof(ls_unity),
    .table_size = sizeof(ls_unity_table),
    .depth = 2,
    .open = open_unity,
    .close = close_unity,
    .list = ls_unity_list,
    .find = ls_unity_find,
};
