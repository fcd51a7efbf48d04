/* What a name in Unity Catalog stands for, and whether that can be read. */
#ifndef LS_CATALOG_UNITY_TABLE_H
#define LS_CATALOG_UNITY_TABLE_H

#include "catalog/unity/unity.h"

ls_status ls_unity_find(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                        ls_catalog_table *table, ls_error *error);

#endif
