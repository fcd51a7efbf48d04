#include "store/s3/endpoint.h"

#include "store/net/url.h"
#include "store/s3/signature.h"

static const struct {
    ls_option option;
    const char *key;  /* in a profile's [services] section */
    const char *host; /* before the region */
} SERVICES[] = {[LS_S3] = {LS_AWS_S3_ENDPOINT, "s3", "s3"},
                [LS_STS] = {LS_AWS_STS_ENDPOINT, "sts", "sts"},
                [LS_SSO] = {LS_AWS_SSO_ENDPOINT, "sso", "portal.sso"},
                [LS_SSO_OIDC] = {LS_AWS_OIDC_ENDPOINT, "sso_oidc", "oidc"},
                [LS_GLUE] = {LS_AWS_GLUE_ENDPOINT, "glue", "glue"}};

/* Such as a regional, FIPS or VPC endpoint, which serves no other service. */
static bool is_amazon_s3(const char *endpoint) {
    ls_url url;
    if (!ls_url_parse(endpoint, &url) || !(ls_slice_ends_with(url.host, ".amazonaws.com") ||
                                           ls_slice_ends_with(url.host, ".amazonaws.com.cn"))) {
        return false;
    }
    return ls_slice_starts_with(url.host, "s3") ||
           memmem(url.host.data, url.host.length, ".s3.", 4);
}

/* An endpoint that names no service, if it can be this one's. */
static const char *shared_with(const char *endpoint, ls_aws_service service) {
    return endpoint && (service == LS_S3 || !is_amazon_s3(endpoint)) ? endpoint : NULL;
}

static bool ignores_configured(const ls_stores *stores, const ls_aws_profiles *profiles) {
    const char *in_profile =
        ls_aws_profile_value(profiles, profiles->name, "ignore_configured_endpoint_urls");
    return ls_option_boolean(ls_stores_option(stores, LS_AWS_IGNORE_ENDPOINTS),
                             ls_option_boolean(in_profile, false));
}

const char *ls_aws_configured_endpoint(const ls_stores *stores, const ls_aws_profiles *profiles,
                                       ls_aws_service service) {
    char *const *given = stores->given.values;
    char *const *environment = stores->environment.values;
    const ls_option own = SERVICES[service].option;
    const bool configured = !ignores_configured(stores, profiles);
    /* A store that has its own STS has no SSO, and must not get the user's login. */
    const char *general = service == LS_SSO || service == LS_SSO_OIDC
                              ? NULL
                              : shared_with(given[LS_AWS_ENDPOINT], service);
    if (given[own] || !configured) {
        return given[own] ? given[own] : general;
    }
    const char *services = ls_aws_profile_value(profiles, profiles->name, "services");
    const char *const candidates[] = {
        service == LS_S3 ? general : NULL, /* the setting is first of all the store's */
        environment[own],
        general,
        shared_with(environment[LS_AWS_ENDPOINT], service),
        ls_aws_section_value(profiles, "services", services, SERVICES[service].key, "endpoint_url"),
        shared_with(ls_aws_profile_value(profiles, profiles->name, "endpoint_url"), service)};
    for (size_t i = 0; i < LS_COUNT(candidates); i++) {
        if (candidates[i]) {
            return candidates[i];
        }
    }
    return NULL;
}

ls_status ls_aws_add_endpoint(ls_search *search, ls_aws_service service, const char *region,
                              ls_text *url) {
    ls_aws_profiles profiles;
    LS_TRY(ls_aws_profiles_load(search, search->runtime->stores, &profiles));
    const char *endpoint = ls_aws_configured_endpoint(search->runtime->stores, &profiles, service);
    if (endpoint) {
        const ls_slice root = ls_without_end_slashes(ls_slice_of(endpoint));
        ls_text_append(url, root.data, root.length);
    } else if (region && ls_is_plain_name(ls_slice_of(region), "-")) {
        ls_text_format(url, "https://%s.%s.%s", SERVICES[service].host, region,
                       ls_aws_domain(region));
    } else {
        return LS_FAIL(search->error, LAKESCAN_DENIED, "its region is missing or malformed");
    }
    return LAKESCAN_OK;
}
