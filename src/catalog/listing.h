/* Going through a catalog's names, in the same way for every kind. */
#ifndef LS_CATALOG_LISTING_H
#define LS_CATALOG_LISTING_H

#include "catalog/catalog.h"
#include "scan/report.h"

/* Adds rows of (namespace), or with `tables` of (namespace, name, identifier). Without a `parent`,
 * those are the namespaces at the top, or the tables in all namespaces. */
ls_status ls_catalog_list(ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                          bool tables, ls_report *report, ls_error *error);

/* Adds to the error the nearest name to this one of a table or namespace, if any is near. */
void ls_catalog_suggest(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                        bool table, ls_error *error);

#endif
