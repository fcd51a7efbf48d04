#include "catalog/identity.h"

#define GOOGLE_SCOPE "https://www.googleapis.com/auth/cloud-platform"
#define ENTRA_SCOPE "https://storage.azure.com/.default"

static ls_status stand_in(ls_store_options *options, ls_error *error) {
    static const ls_option STAND_INS[][2] = {{LS_CATALOG_KEY_ID, LS_AWS_KEY_ID},
                                             {LS_CATALOG_SECRET_KEY, LS_AWS_SECRET_KEY},
                                             {LS_CATALOG_SESSION_TOKEN, LS_AWS_SESSION_TOKEN},
                                             {LS_CATALOG_PROFILE, LS_AWS_PROFILE},
                                             {LS_CATALOG_REGION, LS_AWS_REGION},
                                             {LS_CATALOG_GOOGLE_KEY, LS_GOOGLE_KEY},
                                             {LS_CATALOG_GOOGLE_KEY_FILE, LS_GOOGLE_KEY_FILE},
                                             {LS_CATALOG_ENTRA_CLIENT_ID, LS_AZURE_CLIENT_ID}};
    ls_store_options own = {0}; /* borrows its values */
    for (size_t i = 0; i < LS_COUNT(STAND_INS); i++) {
        own.values[STAND_INS[i][1]] = options->values[STAND_INS[i][0]];
    }
    return ls_store_options_overlay(options, &own, error);
}

ls_status ls_identity_search_start(ls_identity_search *own, const ls_runtime *runtime,
                                   const ls_store_options *options, ls_store_kind cloud,
                                   ls_credentials *found, ls_error *error) {
    *own = (ls_identity_search){
        {&own->runtime, found, error, .site = &own->site}, *runtime, {.account = ""}};
    LS_TRY(ls_cloud_find(cloud, &own->site.cloud, error));
    LS_TRY(ls_stores_create(runtime->stores->http, options, &own->runtime.stores, error));
    own->site.stores = own->runtime.stores;
    own->site.policy = own->runtime.stores->policy;
    const ls_status status = stand_in(&own->runtime.stores->given, error);
    if (status != LAKESCAN_OK) {
        ls_identity_search_end(own);
    }
    return status;
}

void ls_identity_search_end(ls_identity_search *own) {
    ls_search_free(&own->search);
    ls_stores_release(own->runtime.stores);
}

/* Java's client parts them with commas, and OAuth 2 with spaces. */
static ls_status choose_scope(ls_search *search, const char *scopes, ls_store_kind cloud) {
    if (cloud == LS_STORE_AZURE) {
        return !scopes || strcmp(scopes, ENTRA_SCOPE) == 0
                   ? LAKESCAN_OK
                   : LS_UNSUPPORTED(search->error, "auth.entra.scopes can only be " ENTRA_SCOPE);
    }
    ls_text text = {0};
    for (const char *list = scopes ? scopes : GOOGLE_SCOPE; *list;) {
        const ls_slice scope = ls_next_word(&list, ", ");
        ls_text_add(&text, text.length && scope.length ? " " : "");
        ls_text_append(&text, scope.data, scope.length);
    }
    search->scope = ls_arena_adopt(&search->found->arena, &text);
    LS_TRY_ALLOCATE(search->scope, search->error);
    return LAKESCAN_OK;
}

static ls_status search_token(ls_identity_search *own, ls_store_kind cloud) {
    /* What these variables give is no token, and would end the search. */
    static const ls_option FOR_STORES[] = {LS_AZURE_KEY, LS_AZURE_SAS, LS_AZURE_CONNECTION_STRING,
                                           LS_GOOGLE_EMULATOR};
    ls_search *search = &own->search;
    ls_stores *stores = own->runtime.stores;
    for (size_t i = 0; i < LS_COUNT(FOR_STORES); i++) {
        LS_TRY(ls_store_options_put(&stores->environment, FOR_STORES[i], (ls_slice){0},
                                    search->error));
    }
    LS_TRY(choose_scope(search, stores->given.values[LS_CATALOG_CLOUD_SCOPES], cloud));
    LS_TRY(own->site.cloud->search(search));
    return search->found->source
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED,
                         "no credentials from %s; tried the settings, the environment%s",
                         cloud == LS_STORE_AZURE ? "Microsoft Entra ID" : "Google",
                         ls_text_string(&search->tried));
}

ls_status ls_identity_find_token(const ls_runtime *runtime, const ls_store_options *options,
                                 ls_store_kind cloud, ls_credentials *found, ls_error *error) {
    ls_identity_search own;
    LS_TRY(ls_identity_search_start(&own, runtime, options, cloud, found, error));
    const ls_status status = search_token(&own, cloud);
    ls_identity_search_end(&own);
    return status;
}
