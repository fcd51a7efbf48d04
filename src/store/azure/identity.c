/* Tokens for Azure storage from Microsoft Entra ID. */
#include "store/azure/account.h"
#include "store/net/url.h"

/* For tokens that do not tell how long they last. */
enum { ASSUMED_MILLISECONDS = 5 * 60 * 1000 };

static const char *option(const ls_search *search, ls_option name) {
    return ls_stores_option(search->runtime->stores, name);
}

/* A service principal proves itself by a secret, a workload by its cluster's token. */
static ls_status ask_authority(ls_search *search, const char *secret) {
    const char *authority = option(search, LS_AZURE_AUTHORITY);
    const char *tenant = option(search, LS_AZURE_TENANT);
    const char *client = option(search, LS_AZURE_CLIENT_ID);
    const char *assertion = NULL;
    if (!tenant || !client) {
        return LS_INVALID(search->error, "it needs azure_tenant_id and azure_client_id");
    }
    if (!secret) {
        LS_TRY(ls_search_read_file(search, option(search, LS_AZURE_FEDERATED_FILE), &assertion));
    }
    authority = authority ? authority : "login.microsoftonline.com";
    const ls_slice root = ls_without_end_slashes(ls_slice_of(authority));
    ls_http_message message = {.method = "POST"};
    ls_text_format(&message.url, "%s%.*s/", strstr(authority, "://") ? "" : "https://",
                   (int)root.length, root.data);
    ls_url_encode(ls_slice_of(tenant), "", &message.url);
    ls_text_add(&message.url, "/oauth2/v2.0/token");
    ls_url_add_parameter(&message.body, "grant_type", "client_credentials");
    ls_url_add_parameter(&message.body, "client_id", client);
    ls_url_add_parameter(&message.body, "scope", LS_AZURE_RESOURCE ".default");
    ls_url_add_parameter(&message.body, "client_secret", secret);
    ls_url_add_parameter(&message.body, "client_assertion", assertion);
    ls_url_add_parameter(&message.body, "client_assertion_type",
                         secret ? NULL : "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    return ls_search_ask_token(search, &message, LS_REMOTE, secret ? secret : assertion);
}

/* A notebook's token service, which answers with the bare token. */
static ls_status ask_fabric(ls_search *search) {
    const char *url = option(search, LS_AZURE_FABRIC_TOKEN_URL);
    const char *session = option(search, LS_AZURE_FABRIC_SESSION);
    const char *cluster = option(search, LS_AZURE_FABRIC_CLUSTER);
    const char *host = option(search, LS_AZURE_FABRIC_HOST);
    if (!session || !cluster || !host) {
        return LS_INVALID(search->error,
                          "it needs azure_fabric_session_token, "
                          "azure_fabric_cluster_identifier and azure_fabric_workload_host");
    }
    ls_http_message message = {0};
    const char *reply = NULL;
    ls_text_format(&message.url, "%s%s", url, strchr(url, '?') ? "" : "?");
    ls_url_add_parameter(&message.url, "resource", "https://storage.azure.com");
    ls_http_add_header(&message, "x-ms-partner-token", session);
    ls_http_add_header(&message, "x-ms-cluster-identifier", cluster);
    ls_http_add_header(&message, "x-ms-workload-resource-moniker", cluster);
    ls_http_add_header(&message, "x-ms-proxy-host", host);
    LS_TRY(ls_search_ask(search, &message, LS_REMOTE, session, &reply));
    const ls_slice token = {reply, strcspn(reply, "\r\n")};
    if (!ls_is_plain_name(token, "-._~+/=")) {
        return LS_FAIL(search->error, LAKESCAN_DENIED, "the reply is not a token");
    }
    search->found->expires = ls_wall_clock() + ASSUMED_MILLISECONDS;
    search->found->token = ls_arena_copy(&search->found->arena, token);
    LS_TRY_ALLOCATE(search->found->token, search->error);
    return LAKESCAN_OK;
}

static ls_status ask_cli(ls_search *search) {
    const char *tenant = option(search, LS_AZURE_TENANT);
    const char *const arguments[] = {
        "az",         "account",         "get-access-token",         "--output", "json",
        "--resource", LS_AZURE_RESOURCE, tenant ? "--tenant" : NULL, tenant,     NULL};
    const char *output = NULL;
    const ls_json *root = NULL;
    LS_TRY(ls_search_run(search, arguments, false, &output));
    LS_TRY(ls_search_parse(search, output, &root));
    /* Older versions tell only a local time. */
    const int64_t end = ls_json_integer(ls_json_get(root, "expires_on"), 0);
    search->found->expires =
        end > 0 && end < INT64_MAX / 1000 ? end * 1000 : ls_wall_clock() + ASSUMED_MILLISECONDS;
    search->found->token = ls_search_member(search, root, "accessToken");
    return search->found->token ? LAKESCAN_OK
                                : LS_FAIL(search->error, LAKESCAN_DENIED, "it gave no accessToken");
}

/* Whether the user lets this type be used. `names` are the values of AZURE_TOKEN_CREDENTIALS that
 * do, by which Azure's own libraries are told; our setting outranks it. */
static bool allows(const ls_search *search, const char *type, const char *names) {
    const char *chosen = option(search, LS_AZURE_TOKEN_CREDENTIALS);
    if (chosen && !option(search, LS_AZURE_CREDENTIAL_TYPE)) {
        return ls_option_is(chosen, names);
    }
    const ls_stores *stores = search->runtime->stores;
    return ls_azure_allows(stores, &stores->environment, type);
}

/* The identities that one set of options describes. The settings' are never ruled out by a
 * variable. */
static ls_status search_in(ls_search *search, const ls_store_options *options) {
    char *const *values = options->values;
    const ls_stores *stores = search->runtime->stores;
    const bool given = options == &stores->given;
    const bool principal = given ? ls_azure_allows(stores, options, "client_secret")
                                 : allows(search, "client_secret", "prod EnvironmentCredential");
    const bool workload =
        given ? ls_azure_allows(stores, options, "workload_identity")
              : allows(search, "workload_identity", "prod WorkloadIdentityCredential");
    if (values[LS_AZURE_FABRIC_TOKEN_URL] && ls_azure_allows(stores, options, "fabric")) {
        return ls_search_conclude(search, "Fabric's token service", ask_fabric(search));
    }
    if (principal && values[LS_AZURE_CLIENT_SECRET]) {
        return ls_search_conclude(search, "the service principal",
                                  ask_authority(search, values[LS_AZURE_CLIENT_SECRET]));
    }
    if (principal && values[LS_AZURE_CLIENT_ID] &&
        (values[LS_AZURE_CERTIFICATE] || values[LS_AZURE_PASSWORD])) {
        return LS_UNSUPPORTED(search->error,
                              "signing in by %s is not supported; unset it, supply a token, or set "
                              "use_azure_cli=true",
                              values[LS_AZURE_CERTIFICATE] ? "AZURE_CLIENT_CERTIFICATE_PATH"
                                                           : "AZURE_PASSWORD");
    }
    if (workload && values[LS_AZURE_FEDERATED_FILE]) {
        return ls_search_conclude(search, "the workload identity", ask_authority(search, NULL));
    }
    if (ls_option_boolean(values[LS_AZURE_USE_CLI], false) &&
        ls_azure_allows(stores, options, "azure_cli")) {
        return ls_search_conclude(search, "the Azure CLI", ask_cli(search));
    }
    if ((values[LS_AZURE_OBJECT_ID] || values[LS_AZURE_RESOURCE_ID]) &&
        ls_azure_allows(stores, options, "managed_identity")) {
        return ls_azure_use_managed_identity(search, true);
    }
    return LAKESCAN_OK;
}

ls_status ls_azure_search(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    const ls_credentials *found = search->found;
    if (!found->source) {
        LS_TRY(search_in(search, &stores->given));
    }
    if (!found->source) {
        LS_TRY(ls_search_options(search, &stores->environment));
    }
    if (!found->source) {
        LS_TRY(search_in(search, &stores->environment));
    }
    ls_text_add(&search->tried, ", a service principal, a workload identity");
    if (!found->source && allows(search, "managed_identity", "prod ManagedIdentityCredential")) {
        LS_TRY(ls_azure_use_managed_identity(search,
                                             stores->given.values[LS_AZURE_CLIENT_ID] != NULL));
    }
    if (!found->source && ls_option_boolean(option(search, LS_AZURE_USE_CLI), true) &&
        allows(search, "azure_cli", "dev AzureCliCredential")) {
        LS_TRY(ls_search_attempt(search, "the Azure CLI", ask_cli(search)));
    }
    if (option(search, LS_AZURE_CREDENTIAL_TYPE) || option(search, LS_AZURE_TOKEN_CREDENTIALS)) {
        ls_text_format(&search->tried, ", as far as %s allows",
                       option(search, LS_AZURE_CREDENTIAL_TYPE) ? "azure_credential_type"
                                                                : "AZURE_TOKEN_CREDENTIALS");
    }
    return LAKESCAN_OK;
}
