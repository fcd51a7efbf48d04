/* The columns of a table of plain files, whose schema only the catalog has. */
#ifndef LS_CATALOG_UNITY_COLUMNS_H
#define LS_CATALOG_UNITY_COLUMNS_H

#include "base/json.h"
#include "catalog/catalog.h"

/* Puts a list of ColumnInfo, which may be NULL, in the table's entry. */
ls_status ls_unity_take_columns(const ls_json *list, ls_catalog_table *table, ls_error *error);

#endif
