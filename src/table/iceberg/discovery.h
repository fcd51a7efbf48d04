/* Finds and reads a table's current metadata file without a catalog. */
#ifndef LS_TABLE_ICEBERG_DISCOVERY_H
#define LS_TABLE_ICEBERG_DISCOVERY_H

#include "table/iceberg/table.h"

/* Sets the table's `metadata_file` and `root`. */
ls_status ls_iceberg_discover(const ls_runtime *runtime, const ls_settings *settings,
                              ls_iceberg_table *table, ls_error *error);

#endif
