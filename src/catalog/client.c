#include "catalog/client.h"

#include "catalog/sign_in.h"
#include "catalog/user_headers.h"
#include "store/net/url.h"

#define DELEGATION_HEADER "X-Iceberg-Access-Delegation"

enum { BAD_REQUEST = 400, UNAUTHORIZED = 401, NOT_ACCEPTABLE = 406 };

static void write_message(const ls_catalog_client *client, const ls_catalog_call *call,
                          ls_catalog_request *request) {
    ls_http_message *message = &request->http.message;
    ls_text_add(&message->url, ls_text_string(call->url));
    if (call->body) {
        message->method = call->method ? call->method : "POST";
        ls_text_add(&message->body, ls_text_string(call->body));
    }
    if (!call->foreign) {
        ls_user_headers_add(&client->options, message);
        ls_sign_in_authorize(client, request->token, message);
    }
    ls_http_add_header(message, "Accept", "application/json");
    if (!ls_http_find_header(message, DELEGATION_HEADER)) {
        ls_http_add_header(message, DELEGATION_HEADER, call->delegation);
    }
    if (request->keys) {
        ls_catalog_sigv4_sign(&client->sigv4, request->keys, call->target, message);
    } else if (call->body) {
        ls_http_set_header(message, "Content-Type", "application/json");
    }
}

ls_status ls_catalog_client_prepare(ls_catalog_client *client, const ls_runtime *runtime,
                                    const ls_catalog_call *call, ls_catalog_request *request,
                                    ls_error *error) {
    const ls_credentials *rejected =
        ls_catalog_request_needs_token(request) ? request->token : NULL;
    ls_credentials *token = NULL;
    LS_TRY_ALLOCATE(!call->url->failed && !(call->body && call->body->failed), error);
    if (!call->foreign) {
        LS_TRY(ls_keeper_get(&client->keeper, runtime, rejected, &token, error));
    }
    ls_catalog_request_free(request);
    request->token = token;
    request->http.policy = &runtime->stores->policy;
    if (!call->foreign && client->sigv4.service) {
        LS_TRY(ls_keeper_get(&client->sigv4.keeper, runtime, NULL, &request->keys, error));
    }
    write_message(client, call, request);
    return LAKESCAN_OK;
}

ls_status ls_catalog_client_check(const ls_catalog_client *client,
                                  const ls_catalog_request *request, ls_error *error) {
    const ls_status status = ls_http_check_reply(&request->http, error);
    if (status != LAKESCAN_OK) {
        ls_credentials_conceal(request->token, error);
        ls_credentials_conceal(request->keys, error);
        ls_user_headers_conceal(&client->options, error);
    }
    return status;
}

static ls_status send_once(ls_catalog_client *client, const ls_runtime *runtime,
                           const ls_catalog_call *call, ls_catalog_request *request,
                           ls_catalog_reply *reply, ls_error *error) {
    ls_http_request *http = &request->http;
    LS_TRY(ls_catalog_client_prepare(client, runtime, call, request, error));
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    ls_status status = ls_http_exchange(runtime->stores->http, http, runtime, error);
    if (status == LAKESCAN_OK) {
        status = ls_catalog_client_check(client, request, error);
    }
    reply->bad_request = status == LAKESCAN_IO && http->status == LAKESCAN_OK &&
                         (http->code == BAD_REQUEST || http->code == NOT_ACCEPTABLE) &&
                         !ls_http_may_pass(http);
    ls_metrics_add(runtime->metrics, LS_BYTES_READ, http->transferred);
    ls_text_free(&reply->body);
    reply->code = http->code;
    reply->body = http->body;
    http->body = (ls_text){0};
    return status;
}

ls_status ls_catalog_client_call(ls_catalog_client *client, const ls_runtime *runtime,
                                 const ls_catalog_call *call, ls_catalog_reply *reply,
                                 ls_error *error) {
    ls_catalog_request request = {0};
    reply->code = 0;
    reply->bad_request = false;
    reply->root = NULL;
    ls_status status = send_once(client, runtime, call, &request, reply, error);
    if (ls_catalog_request_needs_token(&request)) {
        reply->code = 0;
        status = send_once(client, runtime, call, &request, reply, error);
        if (reply->code == UNAUTHORIZED) {
            ls_sign_in_explain(client, status, error); /* the token may be another realm's */
        }
    }
    ls_catalog_request_free(&request);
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
    client->url = ls_arena_copy(arena, ls_without_end_slashes(ls_slice_of(url)));
    LS_TRY_ALLOCATE(client->url, error);
    LS_TRY(ls_store_options_overlay(&client->options, &runtime->stores->given, error));
    const bool given = options[LS_OPTION_TOKEN] || options[LS_CATALOG_TOKEN] ||
                       options[LS_CATALOG_CREDENTIAL] || options[LS_CATALOG_CLIENT_SECRET];
    for (ls_option option = LS_CATALOG_TOKEN; !given && option <= LS_CATALOG_CREDENTIAL; option++) {
        LS_TRY(
            ls_store_options_set(&client->options, option, "", environment->values[option], error));
    }
    return ls_sign_in_choose(client, error);
}

void ls_catalog_client_free(ls_catalog_client *client) {
    ls_keeper_free(&client->keeper);
    ls_catalog_sigv4_free(&client->sigv4);
    ls_store_options_free(&client->options);
}
