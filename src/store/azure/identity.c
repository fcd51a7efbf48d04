/* Tokens for Azure storage from Microsoft Entra ID. */
#include "store/azure/account.h"
#include "store/net/url.h"

#define RESOURCE "https://storage.azure.com/"
#define INSTANCE_ENDPOINT "http://169.254.169.254/metadata/identity/oauth2/token"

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
    ls_url_add_parameter(&message.body, "scope", RESOURCE ".default");
    ls_url_add_parameter(&message.body, "client_secret", secret);
    ls_url_add_parameter(&message.body, "client_assertion", assertion);
    ls_url_add_parameter(&message.body, "client_assertion_type",
                         secret ? NULL : "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    return ls_search_ask_token(search, &message, LS_FAR, secret ? secret : assertion);
}

/* App Service has an endpoint and a header of its own; virtual machines have instance metadata. */
static ls_status ask_managed_identity(ls_search *search) {
    const char *endpoint = option(search, LS_AZURE_IDENTITY_ENDPOINT);
    const char *header = endpoint ? option(search, LS_AZURE_IDENTITY_HEADER) : NULL;
    ls_http_message message = {.may_be_updating = !header};
    ls_text_format(&message.url, "%s?", endpoint ? endpoint : INSTANCE_ENDPOINT);
    ls_url_add_parameter(&message.url, "api-version", header ? "2019-08-01" : "2018-02-01");
    ls_url_add_parameter(&message.url, "resource", RESOURCE);
    ls_url_add_parameter(&message.url, "client_id", option(search, LS_AZURE_CLIENT_ID));
    ls_url_add_parameter(&message.url, "object_id", option(search, LS_AZURE_OBJECT_ID));
    ls_url_add_parameter(&message.url, header ? "mi_res_id" : "msi_res_id",
                         option(search, LS_AZURE_RESOURCE_ID));
    ls_http_add_header(&message, header ? "X-IDENTITY-HEADER" : "Metadata",
                       header ? header : "true");
    return ls_search_ask_token(search, &message, header ? LS_NEAR : LS_PROBED, header);
}

static ls_status ask_cli(ls_search *search) {
    enum { ASSUMED_MILLISECONDS = 5 * 60 * 1000 }; /* older versions tell only a local time */
    const char *tenant = option(search, LS_AZURE_TENANT);
    const char *const arguments[] = {
        "az",         "account", "get-access-token",         "--output", "json",
        "--resource", RESOURCE,  tenant ? "--tenant" : NULL, tenant,     NULL};
    const char *output = NULL;
    const ls_json *root = NULL;
    LS_TRY(ls_search_run(search, arguments, false, &output));
    LS_TRY(ls_search_parse(search, output, &root));
    const int64_t end = ls_json_integer(ls_json_get(root, "expires_on"), 0);
    search->found->expires =
        end > 0 && end < INT64_MAX / 1000 ? end * 1000 : ls_wall_clock() + ASSUMED_MILLISECONDS;
    search->found->token = ls_search_member(search, root, "accessToken");
    return search->found->token ? LAKESCAN_OK
                                : LS_FAIL(search->error, LAKESCAN_DENIED, "it gave no accessToken");
}

static ls_status search_in(ls_search *search, const ls_store_options *options) {
    const char *secret = options->values[LS_AZURE_CLIENT_SECRET];
    if (search->found->source) {
        return LAKESCAN_OK;
    }
    if (secret || options->values[LS_AZURE_FEDERATED_FILE]) {
        return ls_search_conclude(search,
                                  secret ? "the service principal" : "the workload identity",
                                  ask_authority(search, secret));
    }
    return ls_option_boolean(options->values[LS_AZURE_USE_CLI], false)
               ? ls_search_conclude(search, "the Azure CLI", ask_cli(search))
               : LAKESCAN_OK;
}

ls_status ls_azure_search(ls_search *search) {
    const ls_stores *stores = search->runtime->stores;
    const ls_credentials *found = search->found;
    LS_TRY(search_in(search, &stores->given));
    LS_TRY(found->source ? LAKESCAN_OK : ls_search_options(search, &stores->environment));
    LS_TRY(search_in(search, &stores->environment));
    ls_text_add(&search->tried, ", a service principal, a workload identity");
    if (!found->source && ls_search_may_probe(search, "the managed identity", false)) {
        LS_TRY(ls_search_attempt(search, "the managed identity", ask_managed_identity(search)));
    }
    return !found->source && ls_option_boolean(option(search, LS_AZURE_USE_CLI), true)
               ? ls_search_attempt(search, "the Azure CLI", ask_cli(search))
               : LAKESCAN_OK;
}
