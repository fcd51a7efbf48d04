#include "store/remote/cloud.h"

#include "store/remote/stores.h"

ls_status ls_cloud_find(ls_store_kind kind, const ls_cloud **cloud, ls_error *error) {
    static const char *const NAMES[LS_STORE_KINDS] = {[LS_STORE_WEB] = "HTTP",
                                                      [LS_STORE_S3] = "S3",
                                                      [LS_STORE_AZURE] = "AZURE",
                                                      [LS_STORE_GCS] = "GCS"};
    static const ls_cloud *const CLOUDS[LS_STORE_KINDS] = {
        [LS_STORE_LOCAL] = NULL,
#if LS_WITH_HTTP
        [LS_STORE_WEB] = &ls_web_cloud,
#endif
#if LS_WITH_S3
        [LS_STORE_S3] = &ls_s3_cloud,
#endif
#if LS_WITH_AZURE
        [LS_STORE_AZURE] = &ls_azure_cloud,
#endif
#if LS_WITH_GCS
        [LS_STORE_GCS] = &ls_gcs_cloud,
#endif
    };
    *cloud = CLOUDS[kind];
    return *cloud ? LAKESCAN_OK
                  : LS_UNSUPPORTED(error, "this build was made without LAKESCAN_%s", NAMES[kind]);
}

ls_status ls_search_options(ls_search *search, const ls_store_options *options) {
    const bool given = options == &search->runtime->stores->given;
    bool taken = false;
    const ls_status status = search->site->cloud->take(search, options, &taken);
    search->found->fixed = taken;
    return taken || status != LAKESCAN_OK
               ? ls_search_conclude(search, given ? "the settings" : "the environment", status)
               : LAKESCAN_OK;
}

static ls_status ask_provider(ls_search *search, const ls_provider *provider, const char *scope,
                              const char *source) {
    const ls_cloud *cloud = search->site->cloud;
    ls_store_options provided = {0};
    int64_t expires = 0;
    bool taken = false;
    ls_status status =
        provider->provide(provider, search->runtime, scope, &provided, &expires, search->error);
    if (status == LAKESCAN_OK) {
        ls_stores_adopt_general(&provided, cloud);
        status = cloud->take(search, &provided, &taken);
        taken |= ls_option_boolean(provided.values[cloud->anonymous], false);
    }
    ls_store_options_free(&provided);
    search->found->expires = taken ? LS_MAX(expires, 0) : 0;
    return taken || status != LAKESCAN_OK ? ls_search_conclude(search, source, status)
                                          : LAKESCAN_OK;
}

static bool is_anonymous(const ls_store_options *options, const ls_cloud *cloud) {
    return ls_option_boolean(options->values[cloud->anonymous], false);
}

ls_status ls_search_all(ls_search *search, const char *scope) {
    const ls_stores *stores = search->runtime->stores;
    const ls_cloud *cloud = search->site->cloud;
    ls_credentials *found = search->found;
    const ls_vended_credentials *vended = stores->given.vended;
    if (vended && vended->signer && cloud->signed_remotely) {
        found->signer = vended->signer;
        return ls_search_conclude(search, "the catalog's signer", LAKESCAN_OK);
    }
    if (cloud->search && vended && vended->provider.provide) {
        LS_TRY(ask_provider(search, search->renewal ? &vended->renewer : &vended->provider, scope,
                            "the catalog"));
    }
    const bool anonymous = !cloud->search || is_anonymous(&stores->given, cloud);
    if (!found->source && !anonymous && stores->given.provider.provide) {
        LS_TRY(ask_provider(search, &stores->given.provider, search->site->root, "the callback"));
    }
    if (found->source) {
        return LAKESCAN_OK;
    }
    if (!anonymous) {
        LS_TRY(ls_search_options(search, &stores->given));
    }
    if (!found->source && (anonymous || (!stores->given.values[cloud->anonymous] &&
                                         is_anonymous(&stores->environment, cloud)))) {
        found->fixed = true;
        found->source = "nowhere";
        return LAKESCAN_OK;
    }
    LS_TRY(cloud->search(search));
    if (!found->source) {
        return LS_FAIL(search->error, LAKESCAN_DENIED,
                       "no credentials for %s; tried the settings, the environment%s. For public "
                       "data, set anonymous=true",
                       cloud->name, ls_text_string(&search->tried));
    }
    return LAKESCAN_OK;
}
