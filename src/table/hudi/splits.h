/* File slices as splits, and the queue that planners hand them out from. */
#ifndef LS_TABLE_HUDI_SPLITS_H
#define LS_TABLE_HUDI_SPLITS_H

#include "table/hudi/files.h"
#include "table/hudi/payload.h"
#include "table/hudi/table.h"

/* Makes the split of a slice that has some file. `wanted` has the range or the change for its
 * payload, and is NULL for a snapshot. It has room for a change's labels. */
ls_status ls_hudi_split_create(const ls_hudi_table *table, const ls_hudi_view *view,
                               const char *partition, const ls_hudi_choice *choice,
                               const ls_hudi_payload *wanted, ls_split **split, ls_error *error);

/* The first member of both planners. */
typedef struct ls_hudi_queue {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_hudi_table *table;
    const ls_query *query;
    /* Adds any number of splits, or sets `finished`. The arena has just been emptied. */
    ls_status (*refill)(struct ls_hudi_queue *queue, ls_error *error);
    bool finished;
    ls_arena arena;
    ls_split **splits; /* those still to come */
    size_t count;
} ls_hudi_queue;

/* Takes the split, whether or not it succeeds, and drops it if the filter rules it out. */
ls_status ls_hudi_queue_add(ls_hudi_queue *queue, ls_split *split, ls_error *error);

/* As `next` of ls_planner. */
ls_status ls_hudi_queue_next(ls_planner *planner, ls_split **split, ls_error *error);
void ls_hudi_queue_free(ls_hudi_queue *queue);

#endif
