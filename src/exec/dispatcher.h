/* Hands a queue's tasks to an engine's own threads. They also do the queue's steps, in the call
 * that takes a task, so no thread of ours runs and no batch passes from one thread to another. */
#ifndef LS_EXEC_DISPATCHER_H
#define LS_EXEC_DISPATCHER_H

#include "scan/format.h"

typedef struct ls_dispatcher ls_dispatcher;

/* Copies `runtime`. `query` must outlive it and have no limit. `threads` will be taking tasks. */
ls_status ls_dispatcher_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                               size_t threads, ls_dispatcher **dispatcher, ls_error *error);

/* Its tasks must have been freed. */
void ls_dispatcher_free(ls_dispatcher *dispatcher);

/* The runtime to make the planner with. Threads that wait for a task help with its loops. */
const ls_runtime *ls_dispatcher_runtime(const ls_dispatcher *dispatcher);

/* Takes the planner. Call it once, before the first task is asked for. */
void ls_dispatcher_set_planner(ls_dispatcher *dispatcher, ls_planner *planner);

/* A task in an engine's hands. Between its batches the budget may suspend it. */
typedef struct ls_taken_task ls_taken_task;

/* `*task` is NULL if none is left. Threads may call it at the same time. */
ls_status ls_dispatcher_take(ls_dispatcher *dispatcher, ls_taken_task **task, int64_t *index,
                             ls_error *error);

/* Gives the next batch, or NULL at the end. After a failure it can only be freed. */
ls_status ls_taken_task_next(ls_taken_task *task, ls_array **batch, ls_error *error);
void ls_taken_task_free(ls_taken_task *task);

#endif
