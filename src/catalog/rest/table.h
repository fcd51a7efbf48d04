/* Loading a table from the catalog, with the credentials that it vends. */
#ifndef LS_CATALOG_REST_TABLE_H
#define LS_CATALOG_REST_TABLE_H

#include "catalog/rest/client.h"

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                       ls_catalog_table **table, ls_error *error);

#endif
