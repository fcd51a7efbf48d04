/* Lists folders in parallel, and adds what they hold to the table's tree. */
#ifndef LS_TABLE_FOLDER_LISTING_H
#define LS_TABLE_FOLDER_LISTING_H

#include "table/folder/table.h"

enum { LS_FOLDERS_AT_ONCE = 128, LS_DEEPEST_FOLDER = 32 };

/* Passes over those that are listed already. Hold the latch. */
ls_status ls_folder_list(const ls_runtime *runtime, ls_folder_table *table,
                         ls_folder *const *folders, size_t count, ls_error *error);

#endif
