#include "store/gcs/sources.h"

#include <inttypes.h>

#include "base/base64.h"
#include "os/disk.h"
#include "store/net/crypto.h"
#include "store/net/url.h"

#define READ_SCOPE "https://www.googleapis.com/auth/devstorage.read_only"
#define TOKEN_ENDPOINT "https://oauth2.googleapis.com/token"
#define METADATA_HOST "169.254.169.254"

enum { ASSERTION_SECONDS = 3600 };

ls_status ls_google_take(ls_search *search, const ls_store_options *options, bool *taken) {
    const char *token = options->values[LS_GOOGLE_TOKEN];
    *taken = token != NULL;
    if (token) {
        search->found->token = ls_arena_copy(&search->found->arena, ls_slice_of(token));
        LS_TRY_ALLOCATE(search->found->token, search->error);
    }
    return LAKESCAN_OK;
}

/* A JSON Web Token, signed by the service account. Its audience is the same wherever it is sent. */
static ls_status make_assertion(ls_search *search, const ls_json *key, const char **assertion) {
    const ls_slice issuer = ls_json_get_string(key, "client_email");
    const ls_slice pem = ls_json_get_string(key, "private_key");
    const int64_t now = ls_wall_clock() / 1000;
    LS_TRY(ls_crypto_load(search->error));
    ls_text claims = {0};
    ls_text token = {0};
    ls_text_add(&claims, "{\"iss\":");
    ls_json_write_string(issuer, &claims);
    ls_text_add(&claims, ",\"aud\":\"" TOKEN_ENDPOINT "\",");
    ls_json_write_member("scope", search->scope ? search->scope : READ_SCOPE, &claims);
    ls_text_format(&claims, "\"iat\":%" PRId64 ",\"exp\":%" PRId64 "}", now,
                   now + ASSERTION_SECONDS);
    ls_base64_encode(ls_slice_of("{\"alg\":\"RS256\",\"typ\":\"JWT\"}"), true, &token);
    ls_text_add(&token, ".");
    ls_base64_encode(ls_text_slice(&claims), true, &token);
    ls_text_clear(&claims);
    const bool is_signed =
        issuer.data && pem.data && ls_rsa_sha256(pem, ls_text_slice(&token), &claims);
    ls_text_add(&token, ".");
    ls_base64_encode(ls_text_slice(&claims), true, &token);
    token.failed |= claims.failed;
    ls_text_free(&claims);
    *assertion = ls_arena_adopt(&search->found->arena, &token);
    LS_TRY_ALLOCATE(*assertion, search->error);
    return is_signed ? LAKESCAN_OK
                     : LS_FAIL(search->error, LAKESCAN_DENIED,
                               "it has no client_email, or no private_key in PEM form");
}

/* Workload identity federation, from a token that another system leaves in a file. */
static ls_status read_subject_token(ls_search *search, const ls_json *key, const char **token) {
    const ls_json *source = ls_json_get(key, "credential_source");
    const char *path = ls_search_member(search, source, "file");
    if (!path || ls_json_get(key, "service_account_impersonation_url") ||
        ls_json_get(ls_json_get(source, "format"), "subject_token_field_name")) {
        return LS_UNSUPPORTED(search->error,
                              "of external accounts, only a text file's token without "
                              "impersonation is supported; supply a token instead");
    }
    return ls_search_read_file(search, path, token);
}

/* A key for another service than Google's public one must not serve there. */
static ls_status check_destination(ls_search *search, const ls_json *key) {
    const ls_slice universe = ls_json_get_string(key, "universe_domain");
    const bool moved = ls_json_get(key, "gcs_base_url") != NULL;
    if ((moved || (universe.length && !ls_slice_is(universe, "googleapis.com"))) &&
        !ls_stores_option(search->runtime->stores, LS_GOOGLE_ENDPOINT)) {
        return LS_UNSUPPORTED(search->error, "its %s is not followed; set google_base_url",
                              moved ? "gcs_base_url" : "universe_domain");
    }
    return LAKESCAN_OK;
}

static ls_status use_key(ls_search *search, const char *json) {
    const ls_json *key = NULL;
    LS_TRY(ls_search_parse(search, json, &key));
    LS_TRY(check_destination(search, key));
    const ls_slice type = ls_json_get_string(key, "type");
    const bool external = ls_slice_is(type, "external_account");
    const char *endpoint = ls_stores_option(search->runtime->stores, LS_GOOGLE_TOKEN_ENDPOINT);
    endpoint =
        endpoint ? endpoint : ls_search_member(search, key, external ? "token_url" : "token_uri");
    endpoint = endpoint ? endpoint : TOKEN_ENDPOINT;
    ls_http_message message = {.method = "POST"};
    ls_text *form = &message.body;
    const char *client_secret = ls_search_member(search, key, "client_secret");
    const char *secret = NULL;
    if (ls_slice_is(type, "authorized_user")) {
        secret = ls_search_member(search, key, "refresh_token");
        ls_url_add_parameter(form, "grant_type", "refresh_token");
        ls_url_add_parameter(form, "refresh_token", secret);
        ls_url_add_parameter(form, "client_id", ls_search_member(search, key, "client_id"));
        ls_url_add_parameter(form, "client_secret", client_secret);
    } else if (external) {
        LS_TRY(read_subject_token(search, key, &secret));
        ls_url_add_parameter(form, "grant_type", "urn:ietf:params:oauth:grant-type:token-exchange");
        ls_url_add_parameter(form, "audience", ls_search_member(search, key, "audience"));
        ls_url_add_parameter(form, "scope", "https://www.googleapis.com/auth/cloud-platform");
        ls_url_add_parameter(form, "requested_token_type",
                             "urn:ietf:params:oauth:token-type:access_token");
        ls_url_add_parameter(form, "subject_token_type",
                             ls_search_member(search, key, "subject_token_type"));
        ls_url_add_parameter(form, "subject_token", secret);
    } else if (!type.data || ls_slice_is(type, "service_account")) {
        LS_TRY(make_assertion(search, key, &secret));
        ls_url_add_parameter(form, "grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer");
        ls_url_add_parameter(form, "assertion", secret);
    } else {
        return LS_UNSUPPORTED(search->error,
                              "its type, %.*s, is not supported; supply a token instead",
                              LS_SLICE_SHOWN(type));
    }
    ls_text_add(&message.url, endpoint);
    const ls_status status = ls_search_ask_token(search, &message, LS_REMOTE, secret);
    if (status != LAKESCAN_OK) {
        ls_error_conceal(search->error, client_secret);
    }
    return status;
}

static ls_status use_key_in(ls_search *search, const ls_store_options *options) {
    const char *key = options->values[LS_GOOGLE_KEY];
    const char *path = options->values[LS_GOOGLE_KEY_FILE];
    if (search->found->source || (!key && !path)) {
        return LAKESCAN_OK;
    }
    const ls_status status = key ? LAKESCAN_OK : ls_search_read_file(search, path, &key);
    return ls_search_conclude(search, "the Google key",
                              status == LAKESCAN_OK ? use_key(search, key) : status);
}

/* What `gcloud auth application-default login` has left. */
static ls_status use_login(ls_search *search) {
    const char *folder = ls_stores_option(search->runtime->stores, LS_GOOGLE_CONFIG_FOLDER);
    const char *home = ls_stores_option(search->runtime->stores, LS_OPTION_HOME);
    const char *path =
        ls_arena_format(&search->found->arena, "%s%s/application_default_credentials.json",
                        folder ? folder
                        : home ? home
                               : "",
                        folder ? "" : "/.config/gcloud");
    const char *key = NULL;
    LS_TRY_ALLOCATE(path, search->error);
    const ls_status status = ls_search_read_file(search, path, &key);
    /* A container's HOME is often closed to its user, which tells of no login. */
    if (status != LAKESCAN_OK && ls_disk_kind_of(path) == LS_DISK_UNKNOWN) {
        return ls_search_attempt(search, "gcloud's login", status);
    }
    return ls_search_conclude(search, "gcloud's login",
                              status == LAKESCAN_OK ? use_key(search, key) : status);
}

static ls_status ask_metadata_server(ls_search *search) {
    const char *host = ls_stores_option(search->runtime->stores, LS_GOOGLE_METADATA_HOST);
    ls_http_message message = {0};
    ls_text_format(&message.url,
                   "http://%s/computeMetadata/v1/instance/service-accounts/default/token",
                   host ? host : METADATA_HOST);
    ls_http_add_header(&message, "Metadata-Flavor", "Google");
    return ls_search_ask_token(search, &message, LS_PROBED, NULL);
}

ls_status ls_google_search(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    ls_credentials *found = search->found;
    LS_TRY(use_key_in(search, &stores->given));
    if (!found->source && !ls_stores_option(stores, LS_GOOGLE_ENDPOINT) &&
        ls_stores_option(stores, LS_GOOGLE_EMULATOR)) {
        /* Real credentials are not meant for an emulator. */
        found->fixed = true;
        return ls_search_conclude(search, "nowhere", LAKESCAN_OK);
    }
    if (!found->source) {
        LS_TRY(ls_search_options(search, &stores->environment));
    }
    LS_TRY(use_key_in(search, &stores->environment));
    if (!found->source) {
        LS_TRY(use_login(search));
    }
    return !found->source && ls_search_may_probe(search, "the metadata server", false)
               ? ls_search_attempt(search, "the metadata server", ask_metadata_server(search))
               : LAKESCAN_OK;
}
