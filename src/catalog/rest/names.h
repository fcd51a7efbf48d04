/* The names of a catalog's namespaces and tables. */
#ifndef LS_CATALOG_REST_NAMES_H
#define LS_CATALOG_REST_NAMES_H

#include "catalog/rest/client.h"

ls_status ls_rest_list(ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                       bool tables, ls_report *report, ls_error *error);

/* Appends the URL of the table with this identifier. */
ls_status ls_rest_table_url(const ls_rest *rest, const char *identifier, ls_text *out,
                            ls_error *error);

#endif
