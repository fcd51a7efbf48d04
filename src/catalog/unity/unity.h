/* Unity Catalog, as Databricks and the open-source server have it.
 *
 *   unity    the connection
 *   names    listing catalogs, schemas and tables
 *   table    what a name stands for, and whether that can be read
 *   columns  those of a table of plain files
 *   commits  those of a catalog-managed Delta table
 *   vended   a table's credentials */
#ifndef LS_CATALOG_UNITY_UNITY_H
#define LS_CATALOG_UNITY_UNITY_H

#include "catalog/catalog.h"
#include "catalog/client.h"

#define LS_UNITY_API "/api/2.1/unity-catalog"

typedef struct ls_unity {
    ls_catalog base;
    ls_catalog_client client; /* its `url` is the server's root */
    bool held_back;           /* the environment has credentials, but for another host */
} ls_unity;

typedef struct ls_unity_table {
    ls_catalog_table base;
    ls_unity *unity;
    const char *id;
    ls_catalog_reply vended; /* the first credentials */
} ls_unity_table;

/* Appends what the paths of all calls follow. */
static inline void ls_unity_add_root(const ls_unity *unity, ls_text *url) {
    ls_text_format(url, "%s" LS_UNITY_API, unity->client.url);
}

/* As ls_catalog_client_call. A refusal to sign in says if credentials were held back. */
ls_status ls_unity_call(ls_unity *unity, const ls_runtime *runtime, const ls_catalog_call *call,
                        ls_catalog_reply *reply, ls_error *error);

#endif
