/* Loading a table from a REST catalog, with the credentials that come with it. */
#ifndef LS_CATALOG_REST_TABLE_H
#define LS_CATALOG_REST_TABLE_H

#include "catalog/rest/signer.h"

typedef struct ls_rest_table {
    ls_catalog_table base;
    ls_rest *rest;
    ls_text url; /* of the table */
    ls_catalog_reply reply;
    ls_slice account; /* of its location, in Azure */
    ls_rest_signer signer;
} ls_rest_table;

/* What the catalog says beside the table's credentials in that cloud or, if there are none, for the
 * longest prefix of the table's location; or else of the table, or else of all. */
ls_slice ls_rest_store_setting(const ls_rest_table *self, ls_store_kind kind, const char *key);

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                       ls_catalog_table *table, ls_error *error);

#endif
