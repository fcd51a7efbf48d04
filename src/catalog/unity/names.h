/* The names of Unity's catalogs, schemas and tables. */
#ifndef LS_CATALOG_UNITY_NAMES_H
#define LS_CATALOG_UNITY_NAMES_H

#include "catalog/unity/unity.h"

/* Views are left out. */
ls_status ls_unity_list(ls_catalog *catalog, const ls_runtime *runtime, ls_catalog_listing *listing,
                        ls_error *error);

#endif
