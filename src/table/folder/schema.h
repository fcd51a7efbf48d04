/* The table's schema: a catalog's, or that of its files merged, and then its partition columns.
 *
 * Only all files together tell all columns, but a filter must be able to prune a folder before it
 * is listed. So a scan with a filter gets the schema of the files that it may read, of the table's
 * first and last, and of any that earlier scans have seen. */
#ifndef LS_TABLE_FOLDER_SCHEMA_H
#define LS_TABLE_FOLDER_SCHEMA_H

#include "table/folder/table.h"

/* For a table that is being opened. It completes the schema if no filter could save any work. */
ls_status ls_folder_start_schema(const ls_runtime *runtime, ls_folder_table *table,
                                 ls_error *error);

/* See ls_table_format. */
ls_status ls_folder_find_schema(const ls_runtime *runtime, const ls_table *base,
                                const ls_settings *scan, ls_arena *arena, ls_field *schema,
                                ls_error *error);

/* Where the schema is only that of the samples: fails if this file would have changed it. */
ls_status ls_folder_check_fit(const ls_folder_table *table, const ls_folder_file *file,
                              ls_error *error);

#endif
