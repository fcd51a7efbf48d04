/* What commits say of file groups. Put beside a listing, it shows which groups were replaced, and
 * which files should be there and are not. */
#ifndef LS_TABLE_HUDI_NOTES_H
#define LS_TABLE_HUDI_NOTES_H

#include "table/hudi/files.h"
#include "table/hudi/table.h"

/* Start from {0}. */
typedef struct ls_hudi_notes {
    ls_arena arena;
    ls_hudi_file *files; /* by partition */
    bool *used;          /* beside them: their partition has been joined */
    size_t count;
} ls_hudi_notes;

/* Reads the active commits, and the archived ones that matter to the view. */
ls_status ls_hudi_notes_load(const ls_runtime *runtime, const ls_hudi_table *table,
                             ls_hudi_notes *notes, ls_error *error);

typedef struct ls_hudi_partition {
    const char *path;    /* under the table; "" for its root */
    ls_hudi_file *files; /* sorted */
    size_t count;
} ls_hudi_partition;

/* Joins a partition's listing, which must outlive it, to the notes on it. */
ls_status ls_hudi_partition_join(ls_hudi_notes *notes, const char *path, ls_listing listing,
                                 ls_arena *arena, ls_hudi_partition *partition, ls_error *error);

/* Lists a partition. One that does not exist is empty. */
ls_status ls_hudi_partition_list(const ls_runtime *runtime, const ls_hudi_table *table,
                                 const char *path, ls_arena *arena, ls_listing *listing,
                                 ls_error *error);

/* The file that a write statistic names. `*named` is false if it names none. */
ls_status ls_hudi_stat_file(const ls_json *stat, ls_arena *arena, ls_hudi_file *file, bool *named,
                            ls_error *error);

#endif
