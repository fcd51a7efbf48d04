/* The user's identity in a cloud, as a catalog's credentials. It is found as a store's is, except
 * that the catalog's own settings stand in for some of the store's. */
#ifndef LS_CATALOG_IDENTITY_H
#define LS_CATALOG_IDENTITY_H

#include "store/remote/stores.h"

/* It must not move. Its stores last no longer than the search, as they belong to one process. */
typedef struct ls_identity_search {
    ls_search search;
    ls_runtime runtime;
    ls_site site;
} ls_identity_search;

/* There is nothing to end after a failure. */
ls_status ls_identity_search_start(ls_identity_search *own, const ls_runtime *runtime,
                                   const ls_store_options *options, ls_store_kind cloud,
                                   ls_credentials *found, ls_error *error);
void ls_identity_search_end(ls_identity_search *own);

/* Finds a bearer token from Google, or from Microsoft Entra ID. */
ls_status ls_identity_find_token(const ls_runtime *runtime, const ls_store_options *options,
                                 ls_store_kind cloud, ls_credentials *found, ls_error *error);

#endif
