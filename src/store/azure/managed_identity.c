/* The identity of the virtual machine, App Service, Azure ML compute or Cloud Shell that we run on.
 */
#include "store/azure/account.h"
#include "store/net/url.h"

#define SOURCE "the managed identity"
#define METADATA_ENDPOINT "http://169.254.169.254"
#define METADATA_PATH "/metadata/identity/oauth2/token"

static const char *option(const ls_search *search, ls_option name) {
    return ls_stores_option(search->runtime->stores, name);
}

/* What to ask for, and as whom. Each host has its own names for two of the parameters. */
static void add_parameters(const ls_search *search, const char *client_name, const char *client,
                           const char *resource_name, ls_text *out) {
    ls_url_add_parameter(out, "resource", LS_AZURE_RESOURCE);
    ls_url_add_parameter(out, client_name, client);
    ls_url_add_parameter(out, "object_id", option(search, LS_AZURE_OBJECT_ID));
    ls_url_add_parameter(out, resource_name, option(search, LS_AZURE_RESOURCE_ID));
}

static ls_status ask_app_service(ls_search *search, const char *endpoint, const char *secret) {
    ls_http_message message = {0};
    ls_text_format(&message.url, "%s?api-version=2019-08-01", endpoint);
    add_parameters(search, "client_id", option(search, LS_AZURE_CLIENT_ID), "mi_res_id",
                   &message.url);
    ls_http_add_header(&message, "X-IDENTITY-HEADER", secret);
    return ls_search_ask_token(search, &message, LS_LOCAL, secret);
}

static ls_status ask_machine_learning(ls_search *search, const char *endpoint, const char *secret) {
    const char *client = option(search, LS_AZURE_CLIENT_ID);
    if (!client && !option(search, LS_AZURE_OBJECT_ID) && !option(search, LS_AZURE_RESOURCE_ID)) {
        client = option(search, LS_AZURE_ML_CLIENT_ID);
    }
    ls_http_message message = {0};
    ls_text_format(&message.url, "%s?api-version=2017-09-01", endpoint);
    add_parameters(search, "clientid", client, "msi_res_id", &message.url);
    ls_http_add_header(&message, "secret", secret);
    return ls_search_ask_token(search, &message, LS_LOCAL, secret);
}

static ls_status ask_cloud_shell(ls_search *search, const char *endpoint) {
    ls_http_message message = {.method = "POST"};
    ls_text_add(&message.url, endpoint);
    add_parameters(search, "client_id", option(search, LS_AZURE_CLIENT_ID), "msi_res_id",
                   &message.body);
    ls_http_add_header(&message, "Metadata", "true");
    return ls_search_ask_token(search, &message, LS_LOCAL, NULL);
}

/* A token can take long, but a request without the Metadata header is refused at once. */
static ls_status probe(ls_search *search, const char *url) {
    ls_http_message message = {0};
    const char *reply = NULL;
    ls_text_add(&message.url, url);
    const ls_status status = ls_search_ask(search, &message, LS_PROBED, NULL, &reply);
    return search->code ? LAKESCAN_OK : status;
}

/* Whether a failure means that there is no identity, rather than one that is out of order. Another
 * cloud's metadata service, or a gateway, may answer at the same address. */
static bool is_absent(const ls_search *search) {
    const int code = search->code;
    if (code == 0) {
        return strstr(search->error->message, "cannot reach") != NULL;
    }
    return code < 500 && code != 408 && code != 410 && code != 429;
}

/* `url` is NULL for the usual one. */
static ls_status use_instance_metadata(ls_search *search, const char *url, bool required) {
    const ls_stores *stores = search->runtime->stores;
    const char *endpoint = option(search, LS_AZURE_METADATA_ENDPOINT);
    /* A pod's stand-in is known to be there, and is slow even to refuse. */
    const bool known = url || required || stores->environment.values[LS_AZURE_METADATA_ENDPOINT];
    if (!url) {
        const ls_slice root =
            ls_without_end_slashes(ls_slice_of(endpoint ? endpoint : METADATA_ENDPOINT));
        url = ls_arena_format(&search->found->arena, "%.*s" METADATA_PATH, (int)root.length,
                              root.data);
        LS_TRY_ALLOCATE(url, search->error);
    }
    ls_status status = known ? LAKESCAN_OK : probe(search, url);
    if (status != LAKESCAN_OK) {
        return ls_search_attempt(search, SOURCE, status);
    }
    ls_http_message message = {.may_be_updating = true};
    ls_text_format(&message.url, "%s?api-version=2018-02-01", url);
    add_parameters(search, "client_id", option(search, LS_AZURE_CLIENT_ID), "msi_res_id",
                   &message.url);
    ls_http_add_header(&message, "Metadata", "true");
    status = ls_search_ask_token(search, &message, LS_METADATA, NULL);
    if (status == LAKESCAN_OK || required) {
        return ls_search_conclude(search, SOURCE, status);
    }
    return is_absent(search)
               ? ls_search_attempt(search, SOURCE, status)
               : ls_search_conclude(search, SOURCE ", which instance_metadata=false skips", status);
}

ls_status ls_azure_use_managed_identity(ls_search *search, bool required) {
    const char *endpoint = option(search, LS_AZURE_IDENTITY_ENDPOINT);
    const char *header = option(search, LS_AZURE_IDENTITY_HEADER);
    const char *msi_endpoint = option(search, LS_AZURE_MSI_ENDPOINT);
    const char *msi_secret = option(search, LS_AZURE_MSI_SECRET);
    const bool given = search->runtime->stores->given.values[LS_AZURE_IDENTITY_ENDPOINT];
    ls_status status = LAKESCAN_OK;
    if (!ls_search_may_probe(search, SOURCE, false)) {
        if (!required) {
            return LAKESCAN_OK;
        }
        status = LS_FAIL(search->error, LAKESCAN_DENIED, "instance_metadata is false");
    } else if (endpoint && !given &&
               option(search, header ? LS_AZURE_SERVICE_FABRIC : LS_AZURE_ARC_ENDPOINT)) {
        status = LS_UNSUPPORTED(
            search->error, "that of %s is not supported; supply a token, or set use_azure_cli=true",
            header ? "Service Fabric" : "Azure Arc");
    } else if (endpoint && header) {
        status = ask_app_service(search, endpoint, header);
    } else if (msi_endpoint && msi_secret && !given) {
        status = ask_machine_learning(search, msi_endpoint, msi_secret);
    } else if (msi_endpoint && !endpoint) {
        status = ask_cloud_shell(search, msi_endpoint);
    } else {
        return use_instance_metadata(search, endpoint, required);
    }
    return ls_search_conclude(search, SOURCE, status);
}
