#include "catalog/sign_in.h"

#include "base/base64.h"
#include "catalog/identity.h"
#include "catalog/user_headers.h"
#include "store/net/url.h"

#define JAVA "org.apache.iceberg."

/* Headers may select the realm, but they are meant for the catalog's origin alone. */
static bool holds_back_headers(const ls_catalog_client *client) {
    const char *server = client->options.values[LS_CATALOG_TOKEN_ENDPOINT];
    ls_url own;
    ls_url other;
    return server && client->options.values[LS_CATALOG_HEADERS] &&
           !(ls_url_parse(client->url, &own) && ls_url_parse(server, &other) &&
             ls_url_same_origin(&own, &other));
}

void ls_sign_in_explain(const ls_catalog_client *client, ls_status status, ls_error *error) {
    if (status != LAKESCAN_OK && holds_back_headers(client)) {
        ls_error_set(error, status,
                     "%s; the header.NAME settings were held back from oauth2-server-uri, which is "
                     "not at the catalog's origin",
                     error->message);
    }
}

/* "user:password" in base64. NULL when memory is out. */
static const char *basic_token(const char *user, const char *password, ls_arena *arena) {
    const char *pair = ls_arena_format(arena, "%s:%s", user, password);
    ls_text token = {.failed = !pair};
    ls_base64_encode(ls_slice_of(pair ? pair : ""), false, &token);
    return ls_arena_adopt(arena, &token);
}

static void authorize(const char *scheme, const char *token, ls_http_message *message) {
    ls_text value = {0};
    ls_text_format(&value, "%s %s", scheme, token);
    ls_http_set_header(message, "Authorization", value.data);
    message->headers.failed |= value.failed;
    message->has_secret = true;
    ls_text_free(&value);
}

void ls_sign_in_authorize(const ls_catalog_client *client, const ls_credentials *credentials,
                          ls_http_message *message) {
    if (credentials->token) {
        authorize(client->auth == LS_AUTH_BASIC ? "Basic" : "Bearer", credentials->token, message);
    }
}

/* The credential is "id:secret", or a secret alone, which is returned. */
static const char *add_credential(const char *credential, ls_text *form) {
    const char *colon = strchr(credential, ':');
    const char *secret = colon ? colon + 1 : credential;
    if (colon) {
        ls_text_add(form, "&client_id=");
        ls_url_encode((ls_slice){credential, (size_t)(colon - credential)}, "", form);
    }
    ls_url_add_parameter(form, "client_secret", secret);
    return secret;
}

/* OAuth 2's client credentials flow. As in pyiceberg, the client of auth.oauth2 is named in a
 * header, and has no default scope. */
static ls_status ask_token_server(const ls_catalog_client *client, ls_search *search) {
    char *const *options = client->options.values;
    const char *secret = options[LS_CATALOG_CLIENT_SECRET];
    const char *scope = options[LS_CATALOG_SCOPE];
    const char *basic = NULL;
    if (secret) {
        basic = basic_token(options[LS_CATALOG_CLIENT_ID], secret, &search->found->arena);
        LS_TRY_ALLOCATE(basic, search->error);
    }
    ls_http_message message = {.method = "POST"};
    if (options[LS_CATALOG_TOKEN_ENDPOINT]) {
        ls_text_add(&message.url, options[LS_CATALOG_TOKEN_ENDPOINT]);
    } else {
        ls_text_format(&message.url, "%s%s", client->url, client->token_path);
    }
    if (!holds_back_headers(client)) {
        ls_user_headers_add(&client->options, &message);
    }
    ls_url_add_parameter(&message.body, "grant_type", "client_credentials");
    if (basic) {
        authorize("Basic", basic, &message);
    } else {
        secret = add_credential(options[LS_CATALOG_CREDENTIAL], &message.body);
        scope = scope ? scope : client->scope;
    }
    ls_url_add_parameter(&message.body, "scope", scope);
    ls_url_add_parameter(&message.body, "audience", options[LS_CATALOG_AUDIENCE]);
    ls_url_add_parameter(&message.body, "resource", options[LS_CATALOG_RESOURCE]);
    const ls_status status = ls_search_ask_token(search, &message, LS_REMOTE, secret);
    if (status != LAKESCAN_OK) {
        ls_error_conceal(search->error, basic);
        ls_user_headers_conceal(&client->options, search->error);
    }
    ls_sign_in_explain(client, status, search->error);
    return status;
}

static ls_status find_oauth_token(const ls_catalog_client *client, const ls_runtime *runtime,
                                  ls_credentials *found, ls_error *error) {
    char *const *options = client->options.values;
    const char *token =
        options[LS_CATALOG_TOKEN] ? options[LS_CATALOG_TOKEN] : options[LS_OPTION_TOKEN];
    const bool renewable = options[LS_CATALOG_CREDENTIAL] || options[LS_CATALOG_CLIENT_SECRET];
    /* With both, the token serves until the catalog rejects it. */
    if (!renewable || (token && !client->keeper.current)) {
        found->token = token;
        found->fixed = !renewable;
        return LAKESCAN_OK;
    }
    ls_search search = {runtime, found, .error = error};
    const ls_status status =
        ls_search_conclude(&search, "the OAuth 2 server", ask_token_server(client, &search));
    ls_search_free(&search);
    return status;
}

static ls_status find_token(void *state, const ls_runtime *runtime, ls_credentials *found,
                            ls_error *error) {
    const ls_catalog_client *client = state;
    const ls_store_options *options = &client->options;
    switch (client->auth) {
    case LS_AUTH_OAUTH2: return find_oauth_token(client, runtime, found, error);
    case LS_AUTH_GOOGLE:
        return ls_identity_find_token(runtime, options, LS_STORE_GCS, found, error);
    case LS_AUTH_ENTRA:
        return ls_identity_find_token(runtime, options, LS_STORE_AZURE, found, error);
    case LS_AUTH_BASIC:
        found->key = options->values[LS_CATALOG_PASSWORD]; /* so that it is concealed */
        found->token = basic_token(options->values[LS_CATALOG_USER], found->key, &found->arena);
        LS_TRY_ALLOCATE(found->token, error);
        break;
    case LS_AUTH_NONE: break;
    }
    found->fixed = true;
    return LAKESCAN_OK;
}

bool ls_sign_in_names_sigv4(const ls_store_options *options) {
    return ls_option_is(options->values[LS_CATALOG_AUTH], "sigv4 " JAVA "aws.RESTSigV4AuthManager");
}

static ls_status check_settings(const ls_catalog_client *client, ls_error *error) {
    char *const *options = client->options.values;
    if (client->auth == LS_AUTH_BASIC &&
        !(options[LS_CATALOG_USER] && options[LS_CATALOG_PASSWORD])) {
        return LS_INVALID(error,
                          "auth.type=basic needs auth.basic.username and auth.basic.password");
    }
    if (client->auth == LS_AUTH_OAUTH2 &&
        !options[LS_CATALOG_CLIENT_ID] != !options[LS_CATALOG_CLIENT_SECRET]) {
        return LS_INVALID(error, "auth.oauth2.client_id and auth.oauth2.client_secret go together");
    }
    return LAKESCAN_OK;
}

ls_status ls_sign_in_choose(ls_catalog_client *client, ls_error *error) {
    static const char *const NAMES[] = {
        [LS_AUTH_NONE] = "noop none " JAVA "rest.auth.NoopAuthManager",
        [LS_AUTH_OAUTH2] = "oauth2 legacyoauth2 " JAVA "rest.auth.OAuth2Manager",
        [LS_AUTH_BASIC] = "basic " JAVA "rest.auth.BasicAuthManager",
        [LS_AUTH_GOOGLE] = "google " JAVA "gcp.auth.GoogleAuthManager",
        [LS_AUTH_ENTRA] = "entra"};
    const ls_store_options *options = &client->options;
    const char *type =
        options->values[ls_sign_in_names_sigv4(options) ? LS_CATALOG_SIGV4_AUTH : LS_CATALOG_AUTH];
    type = !client->token_path ? "none" : type ? type : "oauth2";
    client->keeper.find = find_token;
    client->keeper.state = client;
    for (size_t i = 0; i < LS_COUNT(NAMES); i++) {
        if (ls_option_is(type, NAMES[i])) {
            client->auth = (ls_auth)i;
            return check_settings(client, error);
        }
    }
    return LS_UNSUPPORTED(error,
                          "auth.type=%s is not supported; the types are noop, basic, oauth2, "
                          "google, entra and sigv4",
                          type);
}
