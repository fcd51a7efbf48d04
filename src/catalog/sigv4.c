#include "catalog/sigv4.h"

#include <stdio.h>

#include "catalog/identity.h"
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
    const ls_catalog_sigv4 *sigv4 = state;
    ls_identity_search own;
    LS_TRY(ls_identity_search_start(&own, runtime, &sigv4->options, LS_STORE_S3, found, error));
    snprintf(own.site.own_region, sizeof own.site.own_region, "%s", sigv4->region);
    const ls_status status = search_keys(&own.search);
    ls_identity_search_end(&own);
    return status;
}

static ls_status find_region(ls_catalog_sigv4 *sigv4, ls_search *search, ls_text *glue_endpoint) {
    const ls_stores *stores = search->runtime->stores;
    ls_aws_profiles profiles;
    LS_TRY(ls_aws_profiles_load(search, stores, &profiles));
    const char *setting = glue_endpoint ? "glue.region" : "rest.signing-region";
    const char *region = sigv4->region && !stores->given.values[LS_CATALOG_REGION]
                             ? sigv4->region
                             : ls_stores_option(stores, LS_AWS_REGION);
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
    ls_identity_search own;
    sigv4->keeper.find = find_keys;
    sigv4->keeper.state = sigv4;
    LS_TRY(ls_crypto_load(error));
    LS_TRY(ls_store_options_overlay(&sigv4->options, &runtime->stores->given, error));
    LS_TRY(ls_identity_search_start(&own, runtime, &sigv4->options, LS_STORE_S3, &scratch, error));
    const ls_status status = find_region(sigv4, &own.search, glue_endpoint);
    ls_identity_search_end(&own);
    ls_arena_free(&scratch.arena);
    sigv4->service = service;
    return status;
}

void ls_catalog_sigv4_sign(const ls_catalog_sigv4 *sigv4, const ls_credentials *keys,
                           const char *target, ls_http_message *message) {
    const char *authorization = ls_http_find_header(message, "Authorization");
    if (authorization) {
        ls_text copy = {0};
        ls_text_add(&copy, authorization);
        ls_http_set_header(message, "Authorization", NULL);
        ls_http_set_header(message, "Original-Authorization", copy.data);
        message->headers.failed |= copy.failed;
        ls_text_free(&copy);
    }
    ls_http_set_header(message, "Content-Type", NULL);
    message->has_secret |= keys->token != NULL;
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
                           const char *target, ls_http_message *message) {
    (void)sigv4, (void)keys, (void)target, (void)message;
}

#endif
