/* Finds a table's partitions with their files: in the metadata table, or else by walking folders.
 */
#ifndef LS_TABLE_HUDI_FOLDERS_H
#define LS_TABLE_HUDI_FOLDERS_H

#include "exec/parallel_map.h"
#include "table/hudi/metadata_listing.h"
#include "table/hudi/notes.h"

/* Start from the first three members. */
typedef struct ls_hudi_folders {
    const ls_runtime *runtime;
    const ls_hudi_table *table;
    ls_hudi_notes *notes;
    bool started;
    ls_arena arena;
    const char **waiting; /* folders yet to be listed; the next is the last */
    size_t waiting_count;
    size_t waiting_room;
    ls_hudi_folder *ready; /* from the metadata table, and yet to be given */
    size_t ready_count;
    ls_parallel_map listings;
    ls_prefetch ahead;
    size_t next_note; /* once all is listed: the next to look at */
} ls_hudi_folders;

/* Gives the next partition, in `arena`, until the next call. Its path is NULL after the last. */
ls_status ls_hudi_folders_next(ls_hudi_folders *folders, ls_arena *arena,
                               ls_hudi_partition *partition, ls_error *error);
void ls_hudi_folders_free(ls_hudi_folders *folders);

#endif
