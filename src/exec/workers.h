/* The thread pool. Threads start when work first needs them.
 *
 * There are two kinds of work. A task is queued for whichever worker gets to it. A loop is run by
 * its caller, and anyone who would otherwise wait takes some of its turns. Nothing here depends on
 * a worker being free. NULL is a pool without workers, but it takes no tasks and no waits. */
#ifndef LS_EXEC_WORKERS_H
#define LS_EXEC_WORKERS_H

#include <pthread.h>
#include <stdint.h>

#include "base/runtime.h"

typedef struct ls_workers ls_workers;

typedef struct ls_task {
    void (*run)(void *state);
    void *state;          /* its argument */
    struct ls_task *next; /* links the queue */
} ls_task;

/* NULL when memory is out. Freeing waits for the threads; no task may be left. */
ls_workers *ls_workers_create(size_t count);
void ls_workers_free(ls_workers *workers);
size_t ls_workers_count(const ls_workers *workers);

/* The task must not be queued already. It may be submitted again once it has begun to run. */
void ls_workers_submit(ls_workers *workers, ls_task *task);

/* Takes the task off the queue; false if it is not there. */
bool ls_workers_withdraw(ls_workers *workers, ls_task *task);

/* To wait for another thread: read the epoch, check the condition, and wait with that epoch. The
 * wait takes turns of loops meanwhile, and ends after anyone's notify. */
uint64_t ls_workers_epoch(ls_workers *workers);
void ls_workers_wait(ls_workers *workers, uint64_t epoch);
void ls_workers_notify(ls_workers *workers);

/* Runs turns 0 to count - 1, starting them in order. After a failure no more are started, and the
 * one with the lowest index is reported. */
ls_status ls_workers_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                          ls_error *error);

/* Locks a mutex that is only ever held briefly, without sleeping at once. */
void ls_lock(pthread_mutex_t *mutex);

#endif
