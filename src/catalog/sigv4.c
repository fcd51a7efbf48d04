#include "catalog/sigv4.h"

#include <stdio.h>

#include "store/net/crypto.h"
#include "store/net/url.h"
#include "store/s3/endpoint.h"
#include "store/s3/signature.h"
#include "store/s3/sources.h"

void ls_catalog_sigv4_free(ls_catalog_sigv4 *sigv4) {
    ls_keeper_free(&sigv4->keeper);
    ls_store_options_free(&sigv4->options);
    ls_arena_free(&sigv4->arena);
}

#if LS_WITH_S3

static ls_status choose_options(ls_store_options *options, const ls_store_options *given,
                                ls_error *error) {
    static const ls_option STAND_INS[][2] = {{LS_CATALOG_KEY_ID, LS_AWS_KEY_ID},
                                             {LS_CATALOG_SECRET_KEY, LS_AWS_SECRET_KEY},
                                             {LS_CATALOG_SESSION_TOKEN, LS_AWS_SESSION_TOKEN},
                                             {LS_CATALOG_PROFILE, LS_AWS_PROFILE},
                                             {LS_CATALOG_REGION, LS_AWS_REGION}};
    ls_store_options own = {0}; /* borrows its values */
    for (size_t i = 0; i < LS_COUNT(STAND_INS); i++) {
        own.values[STAND_INS[i][1]] = given->values[STAND_INS[i][0]];
    }
    LS_TRY(ls_store_options_overlay(options, given, error));
    return ls_store_options_overlay(options, &own, error);
}

/* A search in the catalog's own options. Its stores last no longer, as they belong to one process.
 */
typedef struct own_search {
    ls_search search;
    ls_runtime runtime;
    ls_site site;
} own_search;

static ls_status start_search(const ls_catalog_sigv4 *sigv4, const ls_runtime *runtime,
                              ls_credentials *found, own_search *own, ls_error *error) {
    own->runtime = *runtime;
    LS_TRY(ls_stores_create(runtime->stores->http, &sigv4->options, &own->runtime.stores, error));
    own->site = (ls_site){&ls_s3_cloud, own->runtime.stores, .policy = own->runtime.stores->policy};
    snprintf(own->site.own_region, sizeof own->site.own_region, "%s",
             sigv4->region ? sigv4->region : "");
    own->search = (ls_search){&own->runtime, found, error, .site = &own->site};
    return LAKESCAN_OK;
}

static void end_search(own_search *own) {
    ls_search_free(&own->search);
    ls_stores_release(own->runtime.stores);
}

static ls_status search_keys(ls_search *search) {
    LS_TRY(ls_search_options(search, &search->runtime->stores->given));
    LS_TRY(ls_aws_search(search));
    return search->found->key
               ? LAKESCAN_OK
               : LS_FAIL(search->error, LAKESCAN_DENIED,
                         "no AWS credentials to sign with; tried the settings, the environment%s",
                         ls_text_string(&search->tried));
}

static ls_status find_keys(void *state, const ls_runtime *runtime, ls_credentials *found,
                           ls_error *error) {
    own_search own;
    LS_TRY(start_search(state, runtime, found, &own, error));
    const ls_status status = search_keys(&own.search);
    end_search(&own);
    return status;
}

static ls_status find_region(ls_catalog_sigv4 *sigv4, ls_search *search, ls_text *glue_endpoint) {
    const ls_stores *stores = search->runtime->stores;
    ls_aws_profiles profiles;
    LS_TRY(ls_aws_profiles_load(search, stores, &profiles));
    const char *setting = glue_endpoint ? "glue.region" : "rest.signing-region";
    const char *region = ls_stores_option(stores, LS_AWS_REGION);
    region = region ? region : ls_aws_profile_value(&profiles, profiles.name, "region");
    if (!region || !ls_is_plain_name(ls_slice_of(region), "-_")) {
        return LS_INVALID(search->error, "the catalog's AWS region is %s; set %s or AWS_REGION",
                          region ? "malformed" : "not known", setting);
    }
    sigv4->region = ls_arena_copy(&sigv4->arena, ls_slice_of(region));
    LS_TRY_ALLOCATE(sigv4->region, search->error);
    return glue_endpoint ? ls_aws_add_endpoint(search, LS_GLUE, region, glue_endpoint)
                         : LAKESCAN_OK;
}

ls_status ls_catalog_sigv4_open(ls_catalog_sigv4 *sigv4, const ls_runtime *runtime,
                                const char *service, ls_text *glue_endpoint, ls_error *error) {
    ls_credentials scratch = {0};
    own_search own;
    sigv4->keeper.find = find_keys;
    sigv4->keeper.state = sigv4;
    LS_TRY(ls_crypto_load(error));
    LS_TRY(choose_options(&sigv4->options, &runtime->stores->given, error));
    LS_TRY(start_search(sigv4, runtime, &scratch, &own, error));
    const ls_status status = find_region(sigv4, &own.search, glue_endpoint);
    end_search(&own);
    ls_arena_free(&scratch.arena);
    sigv4->service = service;
    return status;
}

void ls_catalog_sigv4_sign(const ls_catalog_sigv4 *sigv4, const ls_credentials *keys,
                           const char *target, const char *token, ls_http_message *message) {
    if (token) {
        ls_text value = {0};
        ls_text_format(&value, "Bearer %s", token);
        ls_http_add_header(message, "Original-Authorization", ls_text_string(&value));
        message->headers.failed |= value.failed;
        message->has_secret = true;
        ls_text_free(&value);
    }
    const char *content_type = target ? "application/x-amz-json-1.1" : "application/json";
    ls_aws_sign(message, keys,
                (ls_aws_scope){sigv4->region, sigv4->service, false, content_type, target});
}

#else

ls_status ls_catalog_sigv4_open(ls_catalog_sigv4 *sigv4, const ls_runtime *runtime,
                                const char *service, ls_text *glue_endpoint, ls_error *error) {
    (void)sigv4, (void)runtime, (void)service, (void)glue_endpoint;
    return LS_UNSUPPORTED(error, "this build was made without LAKESCAN_S3, which signs for AWS");
}

void ls_catalog_sigv4_sign(const ls_catalog_sigv4 *sigv4, const ls_credentials *keys,
                           const char *target, const char *token, ls_http_message *message) {
    (void)sigv4, (void)keys, (void)target, (void)token, (void)message;
}

#endif
