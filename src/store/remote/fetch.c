#include "store/remote/fetch.h"

#include <stdlib.h>

#include "os/clock.h"
#include "store/net/url.h"

enum { MOST_REDIRECTIONS = 2 };

static void compose(ls_http_request *request, const char *range) {
    const ls_fetch *fetch = (ls_fetch *)request;
    const ls_call *call = &fetch->call;
    if (fetch->signing) {
        ls_signing_compose(fetch->signing, call, range, request);
        return;
    }
    call->site->cloud->compose(call, range, &request->message);
    request->message.has_secret |= call->credentials->token || call->credentials->signature;
}

static ls_status submit(ls_fetch *fetch, const ls_runtime *runtime, const ls_credentials *rejected,
                        ls_error *error) {
    ls_credentials *credentials = NULL;
    LS_TRY(ls_keeper_get(fetch->keeper, runtime, rejected, &credentials, error));
    ls_credentials_release(fetch->call.credentials);
    fetch->call.credentials = credentials;
    ls_mutex_lock(&fetch->stores->mutex);
    memcpy(fetch->call.region, fetch->call.site->region, sizeof fetch->call.region);
    ls_mutex_unlock(&fetch->stores->mutex);
    if (credentials->signer) {
        fetch->signing = fetch->signing ? fetch->signing : calloc(1, sizeof *fetch->signing);
        LS_TRY_ALLOCATE(fetch->signing, error);
        LS_TRY(ls_signing_start(fetch->signing, runtime, &fetch->call, fetch->first_denial,
                                &fetch->request, error));
    }
    LS_TRY(ls_http_submit(fetch->stores->http, &fetch->request, error));
    fetch->counted_attempts++;
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    return LAKESCAN_OK;
}

static ls_status create(const ls_runtime *runtime, const ls_target *target, ls_fetch **fetch,
                        ls_error *error) {
    LS_TRY(ls_runtime_check(runtime, error));
    ls_fetch *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->request = (ls_http_request){&target->site->policy, .compose = compose};
    made->call.site = target->site;
    made->references = 1;
    made->stores = runtime->stores;
    made->keeper = target->keeper;
    made->metrics = runtime->metrics;
    *fetch = made;
    return LAKESCAN_OK;
}

/* Releases `made` unless it is under way. */
static ls_status launch(ls_fetch *made, ls_status status, const ls_runtime *runtime,
                        ls_fetch **fetch, ls_error *error) {
    if (status == LAKESCAN_OK) {
        status = made->call.key ? submit(made, runtime, NULL, error) : LS_OUT_OF_MEMORY(error);
    }
    if (status == LAKESCAN_OK) {
        *fetch = made;
    } else {
        ls_fetch_release(made);
    }
    return status;
}

ls_status ls_fetch_range(const ls_runtime *runtime, const ls_target *target, int64_t offset,
                         int64_t length, ls_fetch **fetch, ls_error *error) {
    ls_fetch *made = NULL;
    LS_TRY(create(runtime, target, &made, error));
    const ls_status status =
        ls_buffer_create(runtime->account, (size_t)length, &made->buffer, error);
    made->call.key = ls_arena_copy(&made->arena, ls_slice_of(target->key));
    made->request.out = made->buffer ? made->buffer->data : NULL;
    made->request.offset = offset;
    made->request.length = length;
    made->fetched = runtime->fetched;
    *made->fetched += length;
    return launch(made, status, runtime, fetch, error);
}

ls_status ls_fetch_page(const ls_runtime *runtime, const ls_target *target, int size,
                        const char *start, const char *token, ls_fetch **fetch, ls_error *error) {
    ls_fetch *made = NULL;
    LS_TRY(create(runtime, target, &made, error));
    ls_call *call = &made->call;
    call->key = ls_arena_format(&made->arena, "%s%s", target->key, *target->key ? "/" : "");
    call->page_size = ls_arena_format(&made->arena, "%d", size);
    call->start =
        start && call->key ? ls_arena_format(&made->arena, "%s%s", call->key, start) : NULL;
    call->token = token ? ls_arena_copy(&made->arena, ls_slice_of(token)) : NULL;
    const bool copied = call->page_size && (call->start || !start) && (call->token || !token);
    return launch(made, copied ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error), runtime, fetch, error);
}

void ls_fetch_detach(ls_fetch *fetch) {
    if (fetch->fetched) {
        *fetch->fetched -= fetch->request.length;
    }
    ls_buffer_leave_budget(fetch->buffer);
    fetch->fetched = NULL;
    fetch->metrics = NULL;
}

static void count(ls_fetch *fetch, ls_metrics *metrics) {
    const ls_http_request *request = &fetch->request;
    ls_metrics_add(metrics, LS_REQUESTS, request->attempts - fetch->counted_attempts);
    ls_metrics_add(metrics, LS_BYTES_READ, request->transferred - fetch->counted_bytes);
    fetch->counted_attempts = request->attempts;
    fetch->counted_bytes = request->transferred;
}

/* The region becomes part of a host's name, so it must be nothing but a region. */
static bool learn_region(ls_fetch *fetch, const ls_http_complaint *complaint) {
    const char *region = *complaint->region ? complaint->region : fetch->request.region;
    if (!*fetch->call.region || !ls_is_plain_name(ls_slice_of(region), "-") ||
        strcmp(region, fetch->call.region) == 0 || fetch->redirections++ >= MOST_REDIRECTIONS) {
        return false;
    }
    ls_mutex_lock(&fetch->stores->mutex);
    memcpy(fetch->call.site->region, region, strlen(region) + 1);
    ls_mutex_unlock(&fetch->stores->mutex);
    return true;
}

/* Whether what was obtained at that time is worth replacing, now that it was denied. */
static bool predates_denials(ls_fetch *fetch, int64_t obtained) {
    fetch->first_denial = fetch->first_denial ? fetch->first_denial : ls_clock_nanoseconds();
    return obtained < fetch->first_denial;
}

/* Services tell expiry in many ways, so any denial is worth credentials that are newer than it. */
static bool may_have_expired(ls_fetch *fetch) {
    const ls_credentials *credentials = fetch->call.credentials;
    ls_error denial;
    return !credentials->fixed &&
           ls_http_check_reply(&fetch->request, &denial) == LAKESCAN_DENIED &&
           predates_denials(fetch, fetch->signing ? fetch->signing->signature->asked
                                                  : credentials->obtained);
}

/* `*rejected` is set if the credentials are to be replaced first. */
static bool needs_repeating(ls_fetch *fetch, const ls_credentials **rejected) {
    const ls_http_request *request = &fetch->request;
    const ls_signing *signing = fetch->signing;
    if (signing && signing->failed) {
        return ls_catalog_request_needs_token(&signing->call) &&
               predates_denials(fetch, signing->call.token->obtained);
    }
    if (request->status != LAKESCAN_OK || request->code < 300 || request->code > 403) {
        return false;
    }
    const ls_http_complaint complaint = ls_http_complaint_of(request);
    if (learn_region(fetch, &complaint)) {
        return true;
    }
    *rejected = signing ? NULL : fetch->call.credentials;
    return may_have_expired(fetch);
}

static ls_status settle(ls_fetch *fetch, const ls_runtime *runtime, ls_error *error) {
    const ls_http_request *request = &fetch->request;
    while (!fetch->settled) {
        const ls_credentials *rejected = NULL;
        LS_TRY(ls_http_wait(fetch->stores->http, &fetch->request, runtime, error));
        count(fetch, runtime->metrics);
        if (needs_repeating(fetch, &rejected)) {
            LS_TRY(submit(fetch, runtime, rejected, error));
            continue;
        }
        if (request->prerequisite && request->status == LAKESCAN_OK && request->code / 100 == 2) {
            ls_signing_share(fetch->signing, fetch->stores);
        }
        fetch->settled = true;
    }
    return LAKESCAN_OK;
}

ls_status ls_fetch_wait(ls_fetch *fetch, const ls_runtime *runtime, ls_error *error) {
    const ls_http_request *request = &fetch->request;
    if (!fetch->settled) {
        LS_TRY(ls_latch_take(&fetch->latch, runtime, error));
        const ls_status status = settle(fetch, runtime, error);
        ls_latch_give(&fetch->latch);
        LS_TRY(status);
    }
    if (fetch->signing && fetch->signing->failed) {
        *error = fetch->signing->failure;
        return error->code;
    }
    if (request->status == LAKESCAN_OK && request->out &&
        request->code == LS_RANGE_NOT_SATISFIABLE) {
        return LAKESCAN_OK;
    }
    const ls_status status = ls_http_check_reply(request, error);
    if (status == LAKESCAN_OK) {
        return LAKESCAN_OK;
    }
    if (status == LAKESCAN_NOT_FOUND && request->received > 0) {
        return LS_FAIL(error, LAKESCAN_IO, "it was deleted while it was being read");
    }
    const ls_credentials *credentials = fetch->call.credentials;
    const char *url = fetch->stores->given.values[LS_OPTION_URL];
    ls_credentials_conceal(credentials, error);
    ls_error_conceal(error, url ? strchr(url, '?') : NULL);
    if (fetch->signing) {
        ls_signing_conceal(fetch->signing, error);
    }
    if (status == LAKESCAN_DENIED && request->status == LAKESCAN_OK) {
        const bool any =
            credentials->key || credentials->token || credentials->signature || credentials->signer;
        ls_error_set(error, status, "%s; %s%s", error->message,
                     any ? "the credentials came from " : "the request was anonymous",
                     any ? credentials->source : "");
        ls_stores_explain_denial(fetch->stores, error);
    }
    return status;
}

void ls_fetch_release(ls_fetch *fetch) {
    if (!fetch || atomic_fetch_sub(&fetch->references, 1) != 1) {
        return;
    }
    if (!fetch->settled) {
        ls_http_abandon(fetch->stores->http, &fetch->request);
        count(fetch, fetch->metrics);
    }
    ls_fetch_detach(fetch);
    ls_buffer_release(fetch->buffer);
    ls_credentials_release(fetch->call.credentials);
    ls_signing_free(fetch->signing);
    ls_http_request_free(&fetch->request);
    ls_arena_free(&fetch->arena);
    free(fetch);
}
