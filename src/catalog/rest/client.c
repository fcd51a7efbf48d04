#include "catalog/rest/client.h"

#include <stdlib.h>

#include "catalog/rest/names.h"
#include "catalog/rest/table.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

#define DELEGATION_HEADER "X-Iceberg-Access-Delegation"

enum { BAD_REQUEST = 400, UNAUTHORIZED = 401, NOT_ACCEPTABLE = 406, AUTHENTICATION_TIMEOUT = 419 };

/* Any header may hold a key. Blanking the short values of ordinary ones would garble the message.
 */
static void conceal_headers(const ls_rest *rest, ls_error *error) {
    enum { SHORTEST_SECRET = 8 };
    ls_text value = {0};
    for (const char *line = rest->options.values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        const char *start = strchr(line, ' ') + 1;
        ls_text_clear(&value);
        ls_text_append(&value, start, strcspn(start, "\n"));
        if (value.length >= SHORTEST_SECRET ||
            ls_is_secret_name((ls_slice){line, strcspn(line, ":")})) {
            ls_error_conceal(error, value.data);
            /* What follows a scheme such as Bearer may be echoed alone. */
            const char *space = strchr(ls_text_string(&value), ' ');
            ls_error_conceal(error, space ? space + 1 : NULL);
        }
    }
    ls_text_free(&value);
}

static void add_user_headers(const ls_rest *rest, ls_http_message *message) {
    for (const char *line = rest->options.values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        message->has_secret |= ls_is_secret_name((ls_slice){line, strcspn(line, ":")});
        ls_text_append(&message->headers, line, strcspn(line, "\n"));
        ls_text_append(&message->headers, "", 1);
    }
}

static bool has_user_header(const ls_rest *rest, const char *name) {
    for (const char *line = rest->options.values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        if (ls_slice_equal_ignoring_case((ls_slice){line, strcspn(line, ":")}, ls_slice_of(name))) {
            return true;
        }
    }
    return false;
}

/* Headers may select the realm, but they are meant for the catalog's origin alone. */
static bool holds_back_headers(const ls_rest *rest) {
    const char *server = rest->options.values[LS_CATALOG_TOKEN_ENDPOINT];
    ls_url own;
    ls_url other;
    return server && rest->options.values[LS_CATALOG_HEADERS] &&
           !(ls_url_parse(rest->base.url, &own) && ls_url_parse(server, &other) &&
             ls_url_same_origin(&own, &other));
}

static void explain_sign_in(const ls_rest *rest, ls_status status, ls_error *error) {
    if (status != LAKESCAN_OK && holds_back_headers(rest)) {
        ls_error_set(error, status,
                     "%s; the header.NAME settings were held back from oauth2-server-uri, which is "
                     "not at the catalog's origin",
                     error->message);
    }
}

/* OAuth 2's client credentials flow. The credential is "id:secret", or a secret alone. */
static ls_status sign_in(const ls_rest *rest, ls_search *search, const char *credential) {
    char *const *options = rest->options.values;
    const char *colon = strchr(credential, ':');
    const char *secret = colon ? colon + 1 : credential;
    ls_http_message message = {.method = "POST"};
    if (options[LS_CATALOG_TOKEN_ENDPOINT]) {
        ls_text_add(&message.url, options[LS_CATALOG_TOKEN_ENDPOINT]);
    } else {
        ls_text_format(&message.url, "%s/v1/oauth/tokens", rest->base.url);
    }
    ls_url_add_parameter(&message.body, "grant_type", "client_credentials");
    if (colon) {
        ls_text_add(&message.body, "&client_id=");
        ls_url_encode((ls_slice){credential, (size_t)(colon - credential)}, "", &message.body);
    }
    ls_url_add_parameter(&message.body, "client_secret", secret);
    ls_url_add_parameter(&message.body, "scope",
                         options[LS_CATALOG_SCOPE] ? options[LS_CATALOG_SCOPE] : "catalog");
    ls_url_add_parameter(&message.body, "audience", options[LS_CATALOG_AUDIENCE]);
    ls_url_add_parameter(&message.body, "resource", options[LS_CATALOG_RESOURCE]);
    if (!holds_back_headers(rest)) {
        add_user_headers(rest, &message);
    }
    const ls_status status = ls_search_ask_token(search, &message, LS_REMOTE, secret);
    explain_sign_in(rest, status, search->error);
    return status;
}

static ls_status find_token(void *state, const ls_runtime *runtime, ls_credentials *found,
                            ls_error *error) {
    const ls_rest *rest = state;
    char *const *options = rest->options.values;
    const char *token =
        options[LS_CATALOG_TOKEN] ? options[LS_CATALOG_TOKEN] : options[LS_OPTION_TOKEN];
    /* With both, the token serves until the catalog rejects it. */
    if (!options[LS_CATALOG_CREDENTIAL] || (token && !rest->keeper.current)) {
        found->token = token;
        found->fixed = !options[LS_CATALOG_CREDENTIAL];
        return LAKESCAN_OK;
    }
    ls_search search = {runtime, found, .error = error};
    const ls_status status = ls_search_conclude(
        &search, "the OAuth 2 server", sign_in(rest, &search, options[LS_CATALOG_CREDENTIAL]));
    ls_search_free(&search);
    if (status != LAKESCAN_OK) {
        conceal_headers(rest, error);
    }
    return status;
}

static void add_headers(const ls_rest *rest, const char *token, bool delegation,
                        ls_http_message *message) {
    delegation &= !has_user_header(rest, DELEGATION_HEADER);
    add_user_headers(rest, message);
    ls_http_add_header(message, "Accept", "application/json");
    ls_http_add_header(message, DELEGATION_HEADER, delegation ? "vended-credentials" : NULL);
    ls_http_add_bearer(message, token);
}

static ls_status send_once(const ls_rest *rest, const ls_runtime *runtime, const ls_text *url,
                           const ls_credentials *credentials, bool delegation, ls_rest_reply *reply,
                           ls_error *error) {
    ls_http_request request = {.policy = &runtime->stores->policy};
    ls_text_add(&request.message.url, ls_text_string(url));
    add_headers(rest, credentials->token, delegation, &request.message);
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    ls_status status = ls_http_exchange(runtime->stores->http, &request, runtime, error);
    if (status == LAKESCAN_OK) {
        status = ls_http_check_reply(&request, error);
    }
    if (status != LAKESCAN_OK) {
        ls_credentials_conceal(credentials, error);
        conceal_headers(rest, error);
    }
    reply->bad_request = status == LAKESCAN_IO && request.status == LAKESCAN_OK &&
                         (request.code == BAD_REQUEST || request.code == NOT_ACCEPTABLE) &&
                         !ls_http_may_pass(&request);
    ls_metrics_add(runtime->metrics, LS_BYTES_READ, request.transferred);
    ls_text_free(&reply->body);
    reply->code = request.code;
    reply->body = request.body;
    ls_http_message_free(&request.message);
    return status;
}

ls_status ls_rest_get(ls_rest *rest, const ls_runtime *runtime, const ls_text *url, bool delegation,
                      ls_rest_reply *reply, ls_error *error) {
    ls_credentials *credentials = NULL;
    ls_credentials *renewed = NULL;
    reply->code = 0;
    reply->bad_request = false;
    reply->root = NULL;
    LS_TRY(ls_text_check(url, error));
    LS_TRY(ls_keeper_get(&rest->keeper, runtime, NULL, &credentials, error));
    ls_status status = send_once(rest, runtime, url, credentials, delegation, reply, error);
    if (!credentials->fixed &&
        (reply->code == UNAUTHORIZED || reply->code == AUTHENTICATION_TIMEOUT)) {
        status = ls_keeper_get(&rest->keeper, runtime, credentials, &renewed, error);
    }
    if (renewed) {
        status = send_once(rest, runtime, url, renewed, delegation, reply, error);
        if (reply->code == UNAUTHORIZED) {
            explain_sign_in(rest, status, error); /* the token may be another realm's */
        }
    }
    ls_credentials_release(credentials);
    ls_credentials_release(renewed);
    LS_TRY(status);
    reply->parser = reply->parser ? reply->parser : ls_json_parser_create();
    LS_TRY_ALLOCATE(reply->parser, error);
    return ls_json_parse(reply->parser, ls_text_slice(&reply->body), &reply->root, error) ==
                   LAKESCAN_OK
               ? LAKESCAN_OK
               : LS_FAIL(error, LAKESCAN_IO, "the reply is not a JSON object");
}

void ls_rest_reply_free(ls_rest_reply *reply) {
    ls_text_free(&reply->body);
    ls_json_parser_free(reply->parser);
    *reply = (ls_rest_reply){0};
}

ls_slice ls_rest_setting(const ls_rest *rest, const char *key, const char *given) {
    const ls_slice forced =
        ls_json_get_string(ls_json_get(rest->configuration.root, "overrides"), key);
    return forced.data ? forced
           : given     ? ls_slice_of(given)
                       : ls_json_get_string(ls_json_get(rest->configuration.root, "defaults"), key);
}

/* The server may also name another `uri`. That is passed over, as the token is not meant for it. */
static ls_status configure(ls_rest *rest, const ls_runtime *runtime, ls_error *error) {
    const char *warehouse = rest->options.values[LS_CATALOG_WAREHOUSE];
    ls_text text = {0};
    ls_text_format(&text, "%s/v1/config%s", rest->base.url, warehouse ? "?" : "");
    ls_url_add_parameter(&text, "warehouse", warehouse);
    const ls_status status = ls_rest_get(rest, runtime, &text, false, &rest->configuration, error);
    ls_text_clear(&text);
    const ls_slice prefix = ls_without_end_slashes(
        ls_rest_setting(rest, "prefix", rest->options.values[LS_CATALOG_PREFIX]));
    ls_text_format(&text, "%s/v1%s", rest->base.url, prefix.length ? "/" : "");
    ls_url_encode(prefix, "/%:", &text);
    rest->routes = ls_arena_adopt(&rest->arena, &text);
    const ls_slice separator = ls_rest_setting(rest, "namespace-separator", NULL);
    ls_url_encode(separator.length ? separator : ls_slice_of("%1F"), "%", &text);
    rest->separator = ls_arena_adopt(&rest->arena, &text);
    LS_TRY(status);
    LS_TRY_ALLOCATE(rest->routes && rest->separator, error);
    return LAKESCAN_OK;
}

static ls_status start(ls_rest *rest, const ls_runtime *runtime, const char *url, ls_error *error) {
    const ls_store_options *environment = &runtime->stores->environment;
    char *const *options = rest->options.values;
    ls_url parts;
    if (!ls_url_parse(url, &parts) || strpbrk(url, "?# ")) {
        return LS_INVALID(error,
                          "a catalog is an http:// or https:// URL, without a password or a query");
    }
    rest->base.url = ls_arena_copy(&rest->arena, ls_without_end_slashes(ls_slice_of(url)));
    LS_TRY_ALLOCATE(rest->base.url, error);
    LS_TRY(ls_store_options_overlay(&rest->options, &runtime->stores->given, error));
    const bool given =
        options[LS_OPTION_TOKEN] || options[LS_CATALOG_TOKEN] || options[LS_CATALOG_CREDENTIAL];
    for (ls_option option = LS_CATALOG_TOKEN; !given && option <= LS_CATALOG_CREDENTIAL; option++) {
        LS_TRY(
            ls_store_options_set(&rest->options, option, "", environment->values[option], error));
    }
    const ls_status status = configure(rest, runtime, error);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "the catalog at %s", rest->base.url);
    }
    return status;
}

ls_status ls_rest_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                       ls_error *error) {
    ls_rest *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base = (ls_catalog){ls_rest_list, ls_rest_find, .release = ls_rest_release};
    made->references = 1;
    made->keeper.find = find_token;
    made->keeper.state = made;
    const ls_status status = start(made, runtime, url, error);
    if (status != LAKESCAN_OK) {
        ls_rest_release(&made->base);
        return status;
    }
    *catalog = &made->base;
    return LAKESCAN_OK;
}

void ls_rest_release(ls_catalog *catalog) {
    ls_rest *rest = (ls_rest *)catalog;
    if (atomic_fetch_sub(&rest->references, 1) == 1) {
        ls_keeper_free(&rest->keeper);
        ls_store_options_free(&rest->options);
        ls_rest_reply_free(&rest->configuration);
        ls_arena_free(&rest->arena);
        free(rest);
    }
}
