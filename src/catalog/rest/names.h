/* The names of a REST catalog's namespaces and tables. */
#ifndef LS_CATALOG_REST_NAMES_H
#define LS_CATALOG_REST_NAMES_H

#include "catalog/rest/rest.h"

ls_status ls_rest_list(ls_catalog *catalog, const ls_runtime *runtime, ls_catalog_listing *listing,
                       ls_error *error);

/* Appends the URL of this name among the "tables" or "views". */
void ls_rest_add_url(const ls_rest *rest, const ls_name *name, const char *among, ls_text *out);

#endif
