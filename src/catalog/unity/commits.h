/* The commits of a catalog-managed Delta table that may not be published yet, and its latest
 * version. The protocol is spec/protocols/ManagedTablesSpec.md in unitycatalog/unitycatalog. */
#ifndef LS_CATALOG_UNITY_COMMITS_H
#define LS_CATALOG_UNITY_COMMITS_H

#include "catalog/unity/unity.h"

/* Puts them in the table's entry. `uri` is its location as the server spells it. */
ls_status ls_unity_take_commits(ls_unity_table *table, const ls_runtime *runtime,
                                const ls_name *name, ls_slice uri, ls_error *error);

#endif
