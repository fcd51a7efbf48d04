/* The columns of a table of plain files, from its record in a metastore. */
#ifndef LS_CATALOG_METASTORE_COLUMNS_H
#define LS_CATALOG_METASTORE_COLUMNS_H

#include "base/json.h"
#include "scan/catalog_entry.h"

/* Sets the entry's columns, and whether it lists its partitions. */
ls_status ls_metastore_take_columns(const ls_json *record, ls_arena *arena, ls_catalog_entry *entry,
                                    ls_error *error);

#endif
