/* A session with an Iceberg REST catalog: its configuration, its token, and requests to it. */
#ifndef LS_CATALOG_REST_CLIENT_H
#define LS_CATALOG_REST_CLIENT_H

#include "base/json.h"
#include "catalog/catalog.h"
#include "store/remote/credentials.h"

/* Start from {0}. */
typedef struct ls_rest_reply {
    int code;         /* also after a failure; 0 if there was no reply */
    bool bad_request; /* a 400 or 406 that is about the question itself, not a token or a rate */
    ls_text body;
    ls_json_parser *parser;
    const ls_json *root;
} ls_rest_reply;

typedef struct ls_rest {
    ls_catalog base;
    atomic_long references;
    ls_store_options options;
    ls_keeper keeper;
    ls_arena arena;
    const char *routes;          /* what the paths of namespaces and tables follow */
    const char *separator;       /* of a namespace's levels, encoded */
    ls_rest_reply configuration; /* its defaults and overrides */
} ls_rest;

ls_status ls_rest_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                       ls_error *error);
void ls_rest_release(ls_catalog *catalog);

/* It replaces what `reply` held. `delegation`: the reply may vend credentials. */
ls_status ls_rest_get(ls_rest *rest, const ls_runtime *runtime, const ls_text *url, bool delegation,
                      ls_rest_reply *reply, ls_error *error);
void ls_rest_reply_free(ls_rest_reply *reply);

/* The server's override, else `given`, which may be NULL, else the server's default. */
ls_slice ls_rest_setting(const ls_rest *rest, const char *key, const char *given);

#endif
