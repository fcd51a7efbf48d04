/* Where a table's tree starts: at the paths that the user gave, or at a catalog's partitions. */
#ifndef LS_TABLE_FOLDER_ROOTS_H
#define LS_TABLE_FOLDER_ROOTS_H

#include "table/folder/table.h"

/* At the table's location: a folder, a file or a glob. */
ls_status ls_folder_start_at_location(const ls_runtime *runtime, ls_folder_table *table,
                                      ls_error *error);

/* At each of these files, folders and globs. It gives the table its location. */
ls_status ls_folder_start_at_list(const ls_runtime *runtime, ls_folder_table *table,
                                  const char *const *locations, size_t count, ls_error *error);

/* At each partition of the table's entry. */
ls_status ls_folder_start_at_partitions(const ls_runtime *runtime, ls_folder_table *table,
                                        ls_error *error);

#endif
