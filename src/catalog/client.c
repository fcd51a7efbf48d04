#include "catalog/client.h"

#include "store/net/url.h"
#include "store/remote/stores.h"

#define DELEGATION_HEADER "X-Iceberg-Access-Delegation"

enum { BAD_REQUEST = 400, UNAUTHORIZED = 401, NOT_ACCEPTABLE = 406, AUTHENTICATION_TIMEOUT = 419 };

/* Any header may hold a key. Blanking the short values of ordinary ones would garble the message.
 */
static void conceal_headers(const ls_catalog_client *client, ls_error *error) {
    enum { SHORTEST_SECRET = 8 };
    ls_text value = {0};
    for (const char *line = client->options.values[LS_CATALOG_HEADERS]; line && *line;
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

static void add_user_headers(const ls_catalog_client *client, ls_http_message *message) {
    for (const char *line = client->options.values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        message->has_secret |= ls_is_secret_name((ls_slice){line, strcspn(line, ":")});
        ls_text_append(&message->headers, line, strcspn(line, "\n"));
        ls_text_append(&message->headers, "", 1);
    }
}

static bool has_user_header(const ls_catalog_client *client, const char *name) {
    for (const char *line = client->options.values[LS_CATALOG_HEADERS]; line && *line;
         line = strchr(line, '\n') + 1) {
        if (ls_slice_equal_ignoring_case((ls_slice){line, strcspn(line, ":")}, ls_slice_of(name))) {
            return true;
        }
    }
    return false;
}

/* Headers may select the realm, but they are meant for the catalog's origin alone. */
static bool holds_back_headers(const ls_catalog_client *client) {
    const char *server = client->options.values[LS_CATALOG_TOKEN_ENDPOINT];
    ls_url own;
    ls_url other;
    return server && client->options.values[LS_CATALOG_HEADERS] &&
           !(ls_url_parse(client->url, &own) && ls_url_parse(server, &other) &&
             ls_url_same_origin(&own, &other));
}

static void explain_sign_in(const ls_catalog_client *client, ls_status status, ls_error *error) {
    if (status != LAKESCAN_OK && holds_back_headers(client)) {
        ls_error_set(error, status,
                     "%s; the header.NAME settings were held back from oauth2-server-uri, which is "
                     "not at the catalog's origin",
                     error->message);
    }
}

/* OAuth 2's client credentials flow. The credential is "id:secret", or a secret alone. */
static ls_status sign_in(const ls_catalog_client *client, ls_search *search,
                         const char *credential) {
    char *const *options = client->options.values;
    const char *colon = strchr(credential, ':');
    const char *secret = colon ? colon + 1 : credential;
    ls_http_message message = {.method = "POST"};
    if (options[LS_CATALOG_TOKEN_ENDPOINT]) {
        ls_text_add(&message.url, options[LS_CATALOG_TOKEN_ENDPOINT]);
    } else {
        ls_text_format(&message.url, "%s%s", client->url, client->token_path);
    }
    ls_url_add_parameter(&message.body, "grant_type", "client_credentials");
    if (colon) {
        ls_text_add(&message.body, "&client_id=");
        ls_url_encode((ls_slice){credential, (size_t)(colon - credential)}, "", &message.body);
    }
    ls_url_add_parameter(&message.body, "client_secret", secret);
    ls_url_add_parameter(&message.body, "scope",
                         options[LS_CATALOG_SCOPE] ? options[LS_CATALOG_SCOPE] : client->scope);
    ls_url_add_parameter(&message.body, "audience", options[LS_CATALOG_AUDIENCE]);
    ls_url_add_parameter(&message.body, "resource", options[LS_CATALOG_RESOURCE]);
    if (!holds_back_headers(client)) {
        add_user_headers(client, &message);
    }
    const ls_status status = ls_search_ask_token(search, &message, LS_REMOTE, secret);
    explain_sign_in(client, status, search->error);
    return status;
}

static ls_status find_token(void *state, const ls_runtime *runtime, ls_credentials *found,
                            ls_error *error) {
    const ls_catalog_client *client = state;
    char *const *options = client->options.values;
    const char *token =
        options[LS_CATALOG_TOKEN] ? options[LS_CATALOG_TOKEN] : options[LS_OPTION_TOKEN];
    if (!client->token_path) {
        found->fixed = true;
        return LAKESCAN_OK;
    }
    /* With both, the token serves until the catalog rejects it. */
    if (!options[LS_CATALOG_CREDENTIAL] || (token && !client->keeper.current)) {
        found->token = token;
        found->fixed = !options[LS_CATALOG_CREDENTIAL];
        return LAKESCAN_OK;
    }
    ls_search search = {runtime, found, .error = error};
    const ls_status status = ls_search_conclude(
        &search, "the OAuth 2 server", sign_in(client, &search, options[LS_CATALOG_CREDENTIAL]));
    ls_search_free(&search);
    if (status != LAKESCAN_OK) {
        conceal_headers(client, error);
    }
    return status;
}

/* `keys` is NULL unless requests are signed. */
static void write_message(const ls_catalog_client *client, const ls_catalog_call *call,
                          const char *token, const ls_credentials *keys, ls_http_message *message) {
    ls_text_add(&message->url, ls_text_string(call->url));
    if (call->body) {
        message->method = call->method ? call->method : "POST";
        ls_text_add(&message->body, ls_text_string(call->body));
    }
    add_user_headers(client, message);
    ls_http_add_header(message, "Accept", "application/json");
    if (!has_user_header(client, DELEGATION_HEADER)) {
        ls_http_add_header(message, DELEGATION_HEADER, call->delegation);
    }
    if (keys) {
        ls_catalog_sigv4_sign(&client->sigv4, keys, call->target, token, message);
    } else {
        ls_http_add_header(message, "Content-Type", call->body ? "application/json" : NULL);
        ls_http_add_bearer(message, token);
    }
}

static ls_status send_once(ls_catalog_client *client, const ls_runtime *runtime,
                           const ls_catalog_call *call, const ls_credentials *credentials,
                           ls_catalog_reply *reply, ls_error *error) {
    ls_credentials *keys = NULL;
    if (client->sigv4.service) {
        LS_TRY(ls_keeper_get(&client->sigv4.keeper, runtime, NULL, &keys, error));
    }
    ls_http_request request = {.policy = &runtime->stores->policy};
    write_message(client, call, credentials->token, keys, &request.message);
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    ls_status status = ls_http_exchange(runtime->stores->http, &request, runtime, error);
    if (status == LAKESCAN_OK) {
        status = ls_http_check_reply(&request, error);
    }
    if (status != LAKESCAN_OK) {
        ls_credentials_conceal(credentials, error);
        ls_credentials_conceal(keys, error);
        conceal_headers(client, error);
    }
    reply->bad_request = status == LAKESCAN_IO && request.status == LAKESCAN_OK &&
                         (request.code == BAD_REQUEST || request.code == NOT_ACCEPTABLE) &&
                         !ls_http_may_pass(&request);
    ls_metrics_add(runtime->metrics, LS_BYTES_READ, request.transferred);
    ls_text_free(&reply->body);
    reply->code = request.code;
    reply->body = request.body;
    ls_http_message_free(&request.message);
    ls_credentials_release(keys);
    return status;
}

ls_status ls_catalog_client_call(ls_catalog_client *client, const ls_runtime *runtime,
                                 const ls_catalog_call *call, ls_catalog_reply *reply,
                                 ls_error *error) {
    ls_credentials *credentials = NULL;
    ls_credentials *renewed = NULL;
    reply->code = 0;
    reply->bad_request = false;
    reply->root = NULL;
    LS_TRY_ALLOCATE(!call->url->failed && !(call->body && call->body->failed), error);
    LS_TRY(ls_keeper_get(&client->keeper, runtime, NULL, &credentials, error));
    ls_status status = send_once(client, runtime, call, credentials, reply, error);
    if (!credentials->fixed &&
        (reply->code == UNAUTHORIZED || reply->code == AUTHENTICATION_TIMEOUT)) {
        status = ls_keeper_get(&client->keeper, runtime, credentials, &renewed, error);
    }
    if (renewed) {
        status = send_once(client, runtime, call, renewed, reply, error);
        if (reply->code == UNAUTHORIZED) {
            explain_sign_in(client, status, error); /* the token may be another realm's */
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

void ls_catalog_reply_free(ls_catalog_reply *reply) {
    ls_text_free(&reply->body);
    ls_json_parser_free(reply->parser);
    *reply = (ls_catalog_reply){0};
}

ls_status ls_catalog_client_open(ls_catalog_client *client, const ls_runtime *runtime,
                                 const char *url, ls_arena *arena, ls_error *error) {
    const ls_store_options *environment = &runtime->stores->environment;
    char *const *options = client->options.values;
    ls_url parts;
    if (!ls_url_parse(url, &parts) || strpbrk(url, "?# ")) {
        return LS_INVALID(error,
                          "a catalog is an http:// or https:// URL, without a password or a query");
    }
    client->keeper.find = find_token;
    client->keeper.state = client;
    client->url = ls_arena_copy(arena, ls_without_end_slashes(ls_slice_of(url)));
    LS_TRY_ALLOCATE(client->url, error);
    LS_TRY(ls_store_options_overlay(&client->options, &runtime->stores->given, error));
    const bool given =
        options[LS_OPTION_TOKEN] || options[LS_CATALOG_TOKEN] || options[LS_CATALOG_CREDENTIAL];
    for (ls_option option = LS_CATALOG_TOKEN; !given && option <= LS_CATALOG_CREDENTIAL; option++) {
        LS_TRY(
            ls_store_options_set(&client->options, option, "", environment->values[option], error));
    }
    return LAKESCAN_OK;
}

void ls_catalog_client_free(ls_catalog_client *client) {
    ls_keeper_free(&client->keeper);
    ls_catalog_sigv4_free(&client->sigv4);
    ls_store_options_free(&client->options);
}
