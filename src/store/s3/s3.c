/* Amazon S3, and the stores that speak its protocol: GetObject and ListObjectsV2. */
#include <stdio.h>

#include "base/location.h"
#include "store/net/crypto.h"
#include "store/net/url.h"
#include "store/net/xml.h"
#include "store/s3/endpoint.h"
#include "store/s3/signature.h"
#include "store/s3/sources.h"

static ls_status take_ca_file(ls_stores *stores, const ls_aws_profiles *profiles, ls_site *site,
                              ls_error *error) {
    const char *file = ls_stores_option(stores, LS_AWS_CA_FILE);
    file = file ? file : ls_aws_profile_value(profiles, profiles->name, "ca_bundle");
    if (file && !stores->given.values[LS_OPTION_CA_FILE]) {
        site->policy.ca_file = ls_arena_copy(&stores->arena, ls_slice_of(file));
        LS_TRY_ALLOCATE(site->policy.ca_file, error);
    }
    return LAKESCAN_OK;
}

static ls_status take_settings(ls_stores *stores, ls_search *search, ls_site *site) {
    ls_aws_profiles profiles;
    LS_TRY(ls_aws_profiles_load(search, stores, &profiles));
    LS_TRY(take_ca_file(stores, &profiles, site, search->error));
    const char *endpoint = ls_aws_configured_endpoint(stores, &profiles, LS_S3);
    const char *region = ls_stores_option(stores, LS_AWS_REGION);
    region = region ? region : ls_aws_profile_value(&profiles, profiles.name, "region");
    if (region &&
        (strlen(region) >= sizeof site->region || !ls_is_plain_name(ls_slice_of(region), "-_"))) {
        return LS_INVALID(search->error, "aws_region is not the name of a region");
    }
    /* A bucket that is elsewhere says so. */
    snprintf(site->region, sizeof site->region, "%s", region ? region : "us-east-1");
    memcpy(site->own_region, site->region, sizeof site->own_region);
    if (endpoint) {
        site->endpoint =
            ls_arena_copy(&stores->arena, ls_without_end_slashes(ls_slice_of(endpoint)));
        LS_TRY_ALLOCATE(site->endpoint, search->error);
    }
    return LAKESCAN_OK;
}

static ls_status settle(ls_stores *stores, const ls_address *address, ls_site *site,
                        ls_error *error) {
    if (!ls_is_plain_name(address->bucket, "-._") || *site->bucket == '.') {
        return LS_INVALID(error, "the bucket's name is malformed");
    }
    LS_TRY(ls_crypto_load(error));
    ls_credentials scratch = {0};
    const ls_status status =
        take_settings(stores, &(ls_search){.found = &scratch, .error = error}, site);
    ls_arena_free(&scratch.arena);
    return status;
}

static bool is_virtual_hosted(const ls_site *site) {
    const ls_stores *stores = site->stores;
    /* A certificate covers only one label, and a host's name has no case. */
    const bool fits =
        site->bucket[strspn(site->bucket, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0';
    /* The setting outranks the variables, and what a catalog says. */
    const char *style = stores->given.values[LS_AWS_ADDRESSING_STYLE];
    if (ls_option_is(style, "path virtual") && !stores->given.values[LS_AWS_VIRTUAL_HOSTED]) {
        return fits && ls_option_is(style, "virtual");
    }
    style = ls_stores_option(stores, LS_AWS_ADDRESSING_STYLE);
    const bool path_style = ls_option_boolean(ls_stores_option(stores, LS_AWS_PATH_STYLE),
                                              site->endpoint ? !ls_option_is(style, "virtual")
                                                             : ls_option_is(style, "path"));
    return fits && ls_option_boolean(ls_stores_option(stores, LS_AWS_VIRTUAL_HOSTED), !path_style);
}

static void add_bucket_url(const ls_call *call, ls_text *out) {
    const ls_site *site = call->site;
    const bool hosted = is_virtual_hosted(site);
    ls_url url;
    if (!site->endpoint) {
        ls_text_format(out, "https://%s%ss3.%s.%s", hosted ? site->bucket : "", hosted ? "." : "",
                       call->region, ls_aws_domain(call->region));
    } else if (hosted && ls_url_parse(site->endpoint, &url) &&
               !ls_slice_is((ls_slice){url.host.data, strcspn(url.host.data, ".")}, site->bucket)) {
        ls_text_format(out, "%s://%s.%s", url.secure ? "https" : "http", site->bucket,
                       url.host.data);
    } else {
        ls_text_add(out, site->endpoint);
    }
    ls_text_format(out, "/%s", hosted ? "" : site->bucket);
    ls_text_add(out, hosted || call->page_size ? "" : "/");
}

static void compose(const ls_call *call, const char *range, ls_http_message *message) {
    ls_text *url = &message->url;
    add_bucket_url(call, url);
    if (call->page_size) {
        ls_text_add(url, "?");
        ls_url_add_parameter(url, "continuation-token", call->token);
        ls_url_add_parameter(url, "delimiter", "/");
        ls_url_add_parameter(url, "encoding-type", "url");
        ls_url_add_parameter(url, "list-type", "2");
        ls_url_add_parameter(url, "max-keys", call->page_size);
        ls_url_add_parameter(url, "prefix", call->key);
        ls_url_add_parameter(url, "start-after", call->token ? NULL : call->start);
    } else {
        ls_url_encode(ls_slice_of(call->key), "/", url);
    }
    ls_http_add_header(message, "Range", range);
    const char *payer = ls_stores_option(call->site->stores, LS_AWS_REQUEST_PAYER);
    const bool pays = ls_option_boolean(payer, ls_option_is(payer, "requester"));
    if (call->credentials->key) {
        ls_aws_sign(message, call->credentials,
                    (ls_aws_scope){call->region, "s3", .requester_pays = pays});
    } else if (call->credentials->signer && pays) {
        ls_http_add_header(message, "x-amz-request-payer", "requester");
    }
}

/* Keys are encoded as in a form, with + for a space. */
static ls_slice decoded(ls_slice key, ls_arena *arena) {
    char *spaced = key.data ? ls_arena_copy(arena, key) : NULL;
    ls_text text = {0};
    if (!spaced) {
        return (ls_slice){0};
    }
    for (char *plus = spaced; (plus = strchr(plus, '+'));) {
        *plus = ' ';
    }
    ls_percent_decode(ls_slice_of(spaced), &text);
    const size_t length = text.length;
    return (ls_slice){ls_arena_adopt(arena, &text), length};
}

static ls_status read_page(ls_slice reply, ls_arena *scratch, ls_page *page, ls_error *error) {
    const ls_json *root = NULL;
    LS_TRY(ls_xml_parse(reply, scratch, &root, error));
    const bool encoded = ls_slice_is(ls_json_get_string(root, "EncodingType"), "url");
    const ls_slice flag = ls_json_get_string(root, "IsTruncated");
    const ls_slice token = ls_json_get_string(root, "NextContinuationToken");
    const bool truncated =
        ls_slice_is(flag, "true") || (!ls_slice_is(flag, "false") && token.length > 0);
    if (!ls_slice_is(root->key, "ListBucketResult") || (truncated && token.length == 0)) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply is not a page of ListObjectsV2");
    }
    for (const ls_json *item = root->first; item; item = item->next) {
        const bool folder = ls_slice_is(item->key, "CommonPrefixes");
        if (folder || ls_slice_is(item->key, "Contents")) {
            const ls_slice key = ls_json_get_string(item, folder ? "Prefix" : "Key");
            LS_TRY(ls_page_add(page, encoded ? decoded(key, scratch) : key, folder,
                               ls_json_get_string(item, "Size"),
                               ls_iso_milliseconds(ls_json_get_string(item, "LastModified")),
                               error));
        }
    }
    return ls_page_set_token(page, truncated ? token : (ls_slice){0}, error);
}

const ls_cloud ls_s3_cloud = {
    .name = "S3",
    .endpoint = LS_AWS_ENDPOINT,
    .token = LS_AWS_SESSION_TOKEN,
    .anonymous = LS_AWS_ANONYMOUS,
    .suffix_ranges = true,
    .signed_remotely = true,
    .settle = settle,
    .compose = compose,
    .read_page = read_page,
    .take = ls_aws_take,
    .search = ls_aws_search,
};
