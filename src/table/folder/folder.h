/* Plain Parquet, ORC and Avro files as a table: a folder, a glob, a list of paths, or a catalog's
 * Hive table. */
#ifndef LS_TABLE_FOLDER_FOLDER_H
#define LS_TABLE_FOLDER_FOLDER_H

#include "scan/format.h"

extern const ls_table_format ls_folder_format;

/* While a remote table is being opened: asks at once for what opening the folder needs first. */
void ls_folder_prefetch(const ls_runtime *runtime, const char *location);

/* Whether the location has a wildcard, and is not the name of a file or folder as it stands. */
ls_status ls_folder_is_glob(const ls_runtime *runtime, const char *location, bool *is_glob,
                            ls_error *error);

#endif
