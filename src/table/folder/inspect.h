/* Opens files in parallel, to learn their formats, rows and schemas. What a remote store sends for
 * that is kept for the scan, so a small file takes one request in all. */
#ifndef LS_TABLE_FOLDER_INSPECT_H
#define LS_TABLE_FOLDER_INSPECT_H

#include "table/folder/table.h"

/* Passes over those that are inspected already. Hold the latch. */
ls_status ls_folder_inspect(const ls_runtime *runtime, ls_folder_table *table,
                            ls_folder_file *const *files, size_t count, ls_error *error);

/* Asks for what inspecting a file needs. `held` gets the request if the table has no room for it.
 * `size` may be -1. */
void ls_folder_prefetch_file(const ls_runtime *runtime, const char *location, int64_t size,
                             ls_prefetch *held);

#endif
