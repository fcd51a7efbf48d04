/* Requests to a catalog that speaks JSON over HTTP, with the user's token, headers and signature.
 */
#ifndef LS_CATALOG_CLIENT_H
#define LS_CATALOG_CLIENT_H

#include "base/json.h"
#include "catalog/sigv4.h"
#include "store/remote/signing.h"

/* Start from {0}. */
typedef struct ls_catalog_reply {
    int code;         /* also after a failure; 0 if there was no reply */
    bool bad_request; /* a 400 or 406 that is about the question itself, not a token or a rate */
    ls_text body;
    ls_json_parser *parser;
    const ls_json *root;
} ls_catalog_reply;

typedef enum ls_auth {
    LS_AUTH_NONE,
    LS_AUTH_OAUTH2,
    LS_AUTH_BASIC,
    LS_AUTH_GOOGLE,
    LS_AUTH_ENTRA
} ls_auth;

/* Start from the first two members. It must not move. */
typedef struct ls_catalog_client {
    const char *token_path; /* of its OAuth 2 server, after `url`; NULL if it takes no tokens */
    const char *scope;      /* that a token is asked for, unless the settings name one */
    const char *url;        /* without a slash at its end */
    ls_store_options options;
    ls_auth auth;
    ls_keeper keeper;       /* of its token */
    ls_catalog_sigv4 sigv4; /* requests are signed once it is open */
} ls_catalog_client;

typedef struct ls_catalog_call {
    const ls_text *url;
    const ls_text *body;    /* JSON; NULL for a plain GET */
    const char *method;     /* of a call with a body; NULL for POST */
    const char *delegation; /* the kinds of access that an Iceberg catalog may grant, or NULL */
    const char *target;     /* the call, in AWS's JSON protocol; else NULL */
    bool foreign;           /* the URL is not to get the user's credentials or headers */
} ls_catalog_call;

/* It makes no request. The client is to be freed after a failure too. */
ls_status ls_catalog_client_open(ls_catalog_client *client, const ls_runtime *runtime,
                                 const char *url, ls_arena *arena, ls_error *error);
void ls_catalog_client_free(ls_catalog_client *client);

/* It replaces what `reply` held. */
ls_status ls_catalog_client_call(ls_catalog_client *client, const ls_runtime *runtime,
                                 const ls_catalog_call *call, ls_catalog_reply *reply,
                                 ls_error *error);
void ls_catalog_reply_free(ls_catalog_reply *reply);

/* For whoever sends a call themselves: writes it in place of the earlier attempt, if any, and with
 * a new token if that one needs it. */
ls_status ls_catalog_client_prepare(ls_catalog_client *client, const ls_runtime *runtime,
                                    const ls_catalog_call *call, ls_catalog_request *request,
                                    ls_error *error);

/* What such a request amounts to once it is done. The message holds no secret. */
ls_status ls_catalog_client_check(const ls_catalog_client *client,
                                  const ls_catalog_request *request, ls_error *error);

#endif
