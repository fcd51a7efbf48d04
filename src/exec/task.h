/* A run of a scan's rows that one thread at a time decodes: part of a large row group, a whole one,
 * or many small row groups and files. Between steps it holds no thread. */
#ifndef LS_EXEC_TASK_H
#define LS_EXEC_TASK_H

#include "exec/coalesce.h"

typedef struct ls_task {
    ls_execution *execution;
    int64_t index;          /* its place in the output, from 0 */
    ls_fragment *fragments; /* those that are not finished */
    ls_coalescer coalescer;
    ls_error *failure;         /* from malloc; it is told once the rows before it have been given */
    bool throttled;            /* it is among the execution's throttled tasks */
    bool filtered;             /* its last row range had conjuncts to run */
    double efficiency;         /* of sharing out that range's columns; see ls_group_efficiency */
    int64_t start_nanoseconds; /* that its first step took, and so about what resuming it takes */
} ls_task;

/* Takes the list of fragments. */
void ls_task_start(ls_task *task, ls_execution *execution, int64_t index, ls_fragment *fragments);
void ls_task_free(ls_task *task);

static inline bool ls_task_finished(const ls_task *task) {
    return !task->fragments && ls_coalescer_is_empty(&task->coalescer) && !task->failure;
}

/* Does about one batch's work, which may leave no row. After a failure it can only be freed. */
ls_status ls_task_step(ls_task *task, ls_chunk *chunk, ls_error *error);

/* Lets go of what the next step can make again, and returns whether that is costly. */
bool ls_task_suspend(ls_task *task);

#endif
