/* Goes through the folders that a filter leaves, in order, and lists those that are not yet. A
 * folder's own files come before its subfolders. */
#ifndef LS_TABLE_FOLDER_WALK_H
#define LS_TABLE_FOLDER_WALK_H

#include "table/folder/table.h"

/* Start from the members up to `width`. For one thread at a time. */
typedef struct ls_folder_walk {
    const ls_runtime *runtime;
    ls_folder_table *table;
    const ls_query *query;  /* its filter prunes; may be NULL */
    bool has_latch;         /* the caller holds it throughout */
    bool skips_partitions;  /* it lists no folder that has a partition value */
    size_t width;           /* folders to list at once; it doubles up to LS_FOLDERS_AT_ONCE */
    bool skipped;           /* `skips_partitions` has left something out */
    int64_t pruned_files;   /* in pruned folders, as far as those are listed */
    ls_verdict verdict;     /* of the filter on the folder that was given last */
    ls_arena arena;         /* holds what follows */
    ls_bounds *bounds;      /* beside the filter's columns */
    struct ls_level *stack; /* from the top down to the folder that was given last */
    size_t depth;
} ls_folder_walk;

/* Gives the next folder, which is listed, or NULL after the last. */
ls_status ls_folder_walk_next(ls_folder_walk *walk, ls_folder **folder, ls_error *error);
void ls_folder_walk_free(ls_folder_walk *walk);

#endif
