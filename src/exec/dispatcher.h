/* Hands a queue's tasks to an engine's own threads. They also do the queue's steps, in the call
 * that takes a task, so no thread of ours runs and no batch passes from one thread to another. */
#ifndef LS_EXEC_DISPATCHER_H
#define LS_EXEC_DISPATCHER_H

#include "exec/task.h"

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

/* Starts `*task`, unless none is left. Threads may call it at the same time. After a failure it
 * fails the same way again. */
ls_status ls_dispatcher_take(ls_dispatcher *dispatcher, ls_task *task, bool *taken,
                             ls_error *error);

#endif
