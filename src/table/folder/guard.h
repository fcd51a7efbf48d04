/* Keeps the files of a Delta, Iceberg, Hudi or transactional Hive table from being read as plain
 * ones, which would give deleted rows. It knows their markers whichever formats are built. */
#ifndef LS_TABLE_FOLDER_GUARD_H
#define LS_TABLE_FOLDER_GUARD_H

#include "table/folder/table.h"

/* Fails if the listing shows that the folder is a table. For any thread. */
ls_status ls_folder_guard_listing(const ls_runtime *runtime, const ls_folder_table *table,
                                  const char *folder, ls_listing listing, ls_error *error);

/* Whether the folder is a symbolic link, so that it may lie elsewhere than in its parent. */
bool ls_folder_is_link(const ls_runtime *runtime, const char *folder);

/* Fails if a folder above this one is a table, or with `itself` this one. It goes no higher than
 * may be listed. Hold the latch. */
ls_status ls_folder_guard_above(const ls_runtime *runtime, ls_folder_table *table,
                                const char *folder, bool itself, ls_error *error);

#endif
