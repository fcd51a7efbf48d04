/* What a record of Hive's metastore says of a table: its format, its place, and for plain files its
 * columns and partitions. Glue keeps the same records, and the trees here have its names. */
#ifndef LS_CATALOG_METASTORE_TABLE_H
#define LS_CATALOG_METASTORE_TABLE_H

#include "base/json.h"
#include "catalog/catalog.h"

bool ls_metastore_is_view(const ls_json *record);

/* It keeps no part of the tree. If the entry then `lists_partitions`, they are yet to be added. */
ls_status ls_metastore_describe(const ls_json *record, ls_catalog_table *table, ls_error *error);
ls_status ls_metastore_add_partition(const ls_json *record, ls_catalog_table *table,
                                     ls_error *error);

#endif
