/* What one table knows of remote stores: its settings, its buckets, their credentials, and the
 * requests that several readers may share. Its scans use it too, from any thread. */
#ifndef LS_STORE_REMOTE_STORES_H
#define LS_STORE_REMOTE_STORES_H

#include "os/thread.h"
#include "store/remote/cloud.h"

enum { LS_OBJECT_CHAINS = 1024, LS_SIGNATURE_SLOTS = 1024 };

struct ls_stores {
    atomic_long references;
    int process; /* that made it; a forked child abandons it */
    ls_http *http;
    ls_store_options given;
    ls_store_options environment; /* as it was on creation */
    ls_uint128 identity;          /* a fingerprint of both */
    ls_http_policy policy;
    bool opening; /* the table is being opened, so what is fetched is kept for its scans */

    ls_mutex mutex; /* guards what follows */
    ls_arena arena;
    const ls_cloud *home;     /* that options without a cloud's name are for */
    const char *home_account; /* that Azure's secrets are for, unless the options name one */
    ls_site *sites;
    struct ls_scope *scopes;
    struct ls_object *objects[LS_OBJECT_CHAINS];
    int64_t kept_bytes;
    struct ls_signature *signatures[LS_SIGNATURE_SLOTS]; /* a catalog's, which may be reused */
};

/* Copies the options. It loads no library and makes no request. */
ls_status ls_stores_create(ls_http *http, const ls_store_options *options, ls_stores **stores,
                           ls_error *error);
void ls_stores_release(ls_stores *stores);

/* What the settings say, or else the environment; NULL if neither does. */
static inline const char *ls_stores_option(const ls_stores *stores, ls_option option) {
    const char *given = stores->given.values[option];
    return given ? given : stores->environment.values[option];
}

/* Moves `endpoint`, `token` and `anonymous` to the cloud's own options, unless those are set. */
void ls_stores_adopt_general(ls_store_options *options, const ls_cloud *cloud);

/* Adds what the table's catalog has given as a likely cause, if anything. */
void ls_stores_explain_denial(const ls_stores *stores, ls_error *error);

/* Where a remote location's requests go, and with what. */
typedef struct ls_target {
    ls_site *site;
    ls_keeper *keeper;
    const char *key; /* points into the location */
} ls_target;

ls_status ls_stores_resolve(ls_stores *stores, const char *location, ls_target *target,
                            ls_error *error);

#endif
