/* Remote signing: a catalog keeps its keys, and signs each request to the store.
 *
 * The call to the signer is the request's prerequisite, so both are under way without a thread that
 * waits, and many at once. The signer is not shown the Range header. So one signature serves every
 * retry, the rest of a broken range and, if the signer allows that, the file's other ranges. */
#ifndef LS_STORE_REMOTE_SIGNING_H
#define LS_STORE_REMOTE_SIGNING_H

#include "store/remote/stores.h"

/* A request to a catalog, and the credentials in it, which may be NULL. Start from {0}. */
typedef struct ls_catalog_request {
    ls_http_request http;
    ls_credentials *token;
    ls_credentials *keys;
} ls_catalog_request;

/* Whether the reply has rejected a token that can be renewed. */
bool ls_catalog_request_needs_token(const ls_catalog_request *request);
void ls_catalog_request_free(ls_catalog_request *request);

typedef struct ls_signer {
    /* Writes the call that asks to sign `message`, in place of any earlier one. */
    ls_status (*ask)(const struct ls_signer *signer, const ls_runtime *runtime, const char *region,
                     const ls_http_message *message, ls_catalog_request *call, ls_error *error);
    /* Changes the message as the finished call says. It runs on the client's thread. */
    ls_status (*apply)(const struct ls_signer *signer, const ls_catalog_request *call,
                       ls_http_message *message, ls_error *error);
} ls_signer;

/* A signed message. Immutable once it is `complete`, and shared only then. */
typedef struct ls_signature {
    atomic_long references;
    ls_text subject; /* the URL and the region that it was asked for */
    ls_http_message message;
    int64_t asked; /* on the steady clock */
    bool complete;
} ls_signature;

/* It accepts NULL. */
void ls_signature_release(ls_signature *signature);

/* The signing of one request. Start from {0}. It must not move. */
typedef struct ls_signing {
    ls_catalog_request call;
    ls_signature *signature;
    bool failed; /* so the request was not sent, and `failure` says why */
    ls_error failure;
} ls_signing;

/* Finds a signature that was asked for after the time `since`, or else makes asking for one the
 * prerequisite of `request`. */
ls_status ls_signing_start(ls_signing *signing, const ls_runtime *runtime, const ls_call *call,
                           int64_t since, ls_http_request *request, ls_error *error);

/* The request's `compose`. */
void ls_signing_compose(ls_signing *signing, const ls_call *call, const char *range,
                        ls_http_request *request);

/* Leaves the signature, which the store has accepted, for other requests if the signer allows. */
void ls_signing_share(const ls_signing *signing, ls_stores *stores);

/* Blanks whatever of the signature the store has echoed. */
void ls_signing_conceal(const ls_signing *signing, ls_error *error);

/* Frees `signing` itself too, which may be NULL. */
void ls_signing_free(ls_signing *signing);

#endif
