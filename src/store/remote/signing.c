#include "store/remote/signing.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "store/net/url.h"

enum { UNAUTHORIZED = 401, AUTHENTICATION_TIMEOUT = 419 };

/* As in Iceberg's Java client. S3 accepts a signature for 15 minutes. */
#define REUSE_NANOSECONDS INT64_C(30000000000)

bool ls_catalog_request_needs_token(const ls_catalog_request *request) {
    return request->token && !request->token->fixed &&
           (request->http.code == UNAUTHORIZED || request->http.code == AUTHENTICATION_TIMEOUT);
}

void ls_catalog_request_free(ls_catalog_request *request) {
    ls_http_request_free(&request->http);
    ls_credentials_release(request->token);
    ls_credentials_release(request->keys);
    *request = (ls_catalog_request){0};
}

void ls_signature_release(ls_signature *signature) {
    if (signature && atomic_fetch_sub(&signature->references, 1) == 1) {
        ls_text_free(&signature->subject);
        ls_http_message_free(&signature->message);
        free(signature);
    }
}

/* A collision costs only another call to the signer. */
static ls_signature **slot_of(ls_stores *stores, const ls_text *subject) {
    return &stores->signatures[ls_hash(ls_text_slice(subject)) % LS_SIGNATURE_SLOTS];
}

static ls_signature *find_shared(ls_stores *stores, const ls_text *subject, int64_t since) {
    ls_mutex_lock(&stores->mutex);
    ls_signature *found = *slot_of(stores, subject);
    if (found && found->asked > since &&
        ls_slice_equal(ls_text_slice(&found->subject), ls_text_slice(subject))) {
        found->references++;
    } else {
        found = NULL;
    }
    ls_mutex_unlock(&stores->mutex);
    return found;
}

void ls_signing_share(const ls_signing *signing, ls_stores *stores) {
    ls_signature *signature = signing->signature;
    if (!signing->call.http.reusable) {
        return;
    }
    signature->references++;
    ls_mutex_lock(&stores->mutex);
    ls_signature **slot = slot_of(stores, &signature->subject);
    ls_signature *old = *slot;
    *slot = signature;
    ls_mutex_unlock(&stores->mutex);
    ls_signature_release(old);
}

ls_status ls_signing_start(ls_signing *signing, const ls_runtime *runtime, const ls_call *call,
                           int64_t since, ls_http_request *request, ls_error *error) {
    const ls_signer *signer = call->credentials->signer;
    ls_signature *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->references = 1;
    made->asked = ls_clock_nanoseconds();
    ls_signature_release(signing->signature);
    signing->signature = made;
    call->site->cloud->compose(call, NULL, &made->message);
    ls_text_format(&made->subject, "%s#%s", ls_text_string(&made->message.url), call->region);
    LS_TRY_ALLOCATE(
        !made->subject.failed && !made->message.url.failed && !made->message.headers.failed, error);
    ls_signature *shared = find_shared(runtime->stores, &made->subject,
                                       LS_MAX(since, made->asked - REUSE_NANOSECONDS));
    if (shared) {
        ls_signature_release(made);
        signing->signature = shared;
    } else {
        LS_TRY(signer->ask(signer, runtime, call->region, &made->message, &signing->call, error));
        ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    }
    signing->failed = false;
    request->prerequisite = shared ? NULL : &signing->call.http;
    return LAKESCAN_OK;
}

/* The endpoint was settled when the table was opened, by the user or under the user's rules. */
static ls_status check_destination(const ls_signature *signature, const ls_stores *stores,
                                   ls_error *error) {
    ls_url asked;
    ls_url given;
    if (!ls_url_parse(ls_text_string(&signature->subject), &asked) ||
        !ls_url_parse(ls_text_string(&signature->message.url), &given)) {
        return LS_FAIL(error, LAKESCAN_IO, "its uri is not an http:// or https:// URL");
    }
    if (!ls_url_same_origin(&asked, &given) &&
        !ls_option_boolean(stores->given.values[LS_CATALOG_TRUST_ENDPOINTS], false)) {
        return LS_FAIL(error, LAKESCAN_DENIED,
                       "it sends the read to %.*s in place of %.*s; if that is meant, set "
                       "trust_catalog_endpoints=true",
                       LS_SLICE_SHOWN(given.root), LS_SLICE_SHOWN(asked.root));
    }
    return LAKESCAN_OK;
}

static ls_status complete(ls_signing *signing, const ls_call *call, ls_error *error) {
    const ls_signer *signer = call->credentials->signer;
    ls_http_message *message = &signing->signature->message;
    LS_TRY(signer->apply(signer, &signing->call, message, error));
    /* The URL alone says where a request goes. Some signers repeat their own Cache-Control. */
    ls_http_set_header(message, "Host", NULL);
    ls_http_set_header(message, "Cache-Control", NULL);
    LS_TRY_ALLOCATE(!message->url.failed && !message->headers.failed, error);
    message->has_secret = ls_has_secret_query(ls_text_string(&message->url)) ||
                          ls_http_find_header(message, "x-amz-security-token");
    return check_destination(signing->signature, call->site->stores, error);
}

void ls_signing_compose(ls_signing *signing, const ls_call *call, const char *range,
                        ls_http_request *request) {
    ls_signature *signature = signing->signature;
    if (!signature->complete) {
        request->status = complete(signing, call, &signing->failure);
        signing->failed = request->status != LAKESCAN_OK;
        signature->complete = !signing->failed;
    }
    if (signing->failed) {
        ls_error_prefix(&signing->failure, "the catalog's signer");
        return;
    }
    const ls_http_message *source = &signature->message;
    ls_text_add(&request->message.url, ls_text_string(&source->url));
    ls_text_append(&request->message.headers, source->headers.data, source->headers.length);
    ls_http_set_header(&request->message, "Range", range);
    request->message.has_secret = source->has_secret;
}

void ls_signing_conceal(const ls_signing *signing, ls_error *error) {
    const ls_http_message *message = &signing->signature->message;
    ls_error_conceal(error, ls_http_find_header(message, "Authorization"));
    ls_error_conceal(error, ls_http_find_header(message, "x-amz-security-token"));
    ls_error_conceal(error, strchr(ls_text_string(&message->url), '?'));
}

void ls_signing_free(ls_signing *signing) {
    if (signing) {
        ls_catalog_request_free(&signing->call);
        ls_signature_release(signing->signature);
        free(signing);
    }
}
