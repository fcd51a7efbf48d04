/* What a kind of remote store offers: its URLs, its signatures, its listings and its credentials.
 * Fetching, retrying and reading ahead are the same for all. */
#ifndef LS_STORE_REMOTE_CLOUD_H
#define LS_STORE_REMOTE_CLOUD_H

#include "store/address.h"
#include "store/remote/search.h"
#include "store/store.h"

typedef struct ls_stores ls_stores;

/* One bucket, container or web host. Immutable but for its region and `lists_from_start`. */
typedef struct ls_site {
    const struct ls_cloud *cloud;
    const ls_stores *stores;
    const char *root; /* as locations write it */
    const char *bucket;
    const char *account;  /* Azure's */
    const char *endpoint; /* without a slash at its end; NULL where the region decides */
    ls_http_policy policy;
    atomic_bool lists_from_start; /* it mishandles a request to start at a later name */
    char own_region[64];          /* the user's, which is the first guess at the next */
    char region[64];              /* under the stores' mutex */
    struct ls_site *next;
} ls_site;

/* One request, for an object or for a page of a listing. */
typedef struct ls_call {
    ls_site *site;
    const char *key; /* or the listing's prefix, which is empty or ends with a slash */
    ls_credentials *credentials;
    char region[64];
    const char *page_size; /* in digits; NULL for an object */
    const char *start;     /* a key before the first that is wanted; may be NULL */
    const char *token;     /* from the page before; may be NULL */
} ls_call;

typedef struct ls_page {
    const char *prefix;
    ls_arena *arena;    /* holds the entries and the token */
    ls_listing listing; /* of this page and those before it */
    bool occupied;      /* there was some key, if only a folder's marker */
    const char *token;  /* NULL after the last page */
} ls_page;

/* Takes a key or a common prefix. `modified` is 0 if it is not known. */
ls_status ls_page_add(ls_page *page, ls_slice key, bool folder, ls_slice size, int64_t modified,
                      ls_error *error);
ls_status ls_page_set_token(ls_page *page, ls_slice token, ls_error *error);

typedef struct ls_cloud {
    const char *name;
    ls_option endpoint; /* what the options that name no cloud stand for */
    ls_option token;
    ls_option anonymous;
    bool suffix_ranges;   /* it serves "the last N bytes" */
    bool signed_remotely; /* a catalog's signer is for it */
    /* Fills the site's account, endpoint and region, under the stores' mutex. */
    ls_status (*settle)(ls_stores *stores, const ls_address *address, ls_site *site,
                        ls_error *error);
    /* Runs on the client's thread. `range` is NULL for a listing. */
    void (*compose)(const ls_call *call, const char *range, ls_http_message *message);
    /* NULL where there are no listings. `scratch` is for the parsed reply. */
    ls_status (*read_page)(ls_slice reply, ls_arena *scratch, ls_page *page, ls_error *error);
    /* Takes credentials that stand in `options` themselves, and sets `*taken` if there are any. */
    ls_status (*take)(ls_search *search, const ls_store_options *options, bool *taken);
    /* Goes on from the settings, which may have ended the search, through its other sources. NULL
     * where there are no credentials. */
    ls_status (*search)(ls_search *search);
} ls_cloud;

extern const ls_cloud ls_s3_cloud;
extern const ls_cloud ls_azure_cloud;
extern const ls_cloud ls_gcs_cloud;
extern const ls_cloud ls_web_cloud;

/* The cloud of that kind, or an error if the build lacks it. */
ls_status ls_cloud_find(ls_store_kind kind, const ls_cloud **cloud, ls_error *error);

/* Ends the search if the options, which never change, hold credentials. */
ls_status ls_search_options(ls_search *search, const ls_store_options *options);

/* Looks for a site's credentials: a catalog's for `scope`, the caller's, then the cloud's own. */
ls_status ls_search_all(ls_search *search, const char *scope);

#endif
