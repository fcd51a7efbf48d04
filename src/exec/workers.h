/* The thread pool. Threads start when work first needs them.
 *
 * There are two kinds of work. A job is a source of steps, which any number of workers draw on. A
 * loop is run by its caller, and anyone who would otherwise wait takes some of its turns. Nothing
 * here depends on a worker being free, so a pool of no workers still shares loops among the threads
 * that wait in it. */
#ifndef LS_EXEC_WORKERS_H
#define LS_EXEC_WORKERS_H

#include "base/runtime.h"

typedef struct ls_workers ls_workers;

/* NULL when memory is out. Freeing waits for the threads; no job may be left. A leaf loop wakes no
 * thread while `cores` are at work, since that one could only take a processor from them. */
ls_workers *ls_workers_create(size_t count, size_t cores);
void ls_workers_free(ls_workers *workers);

/* It accepts NULL. */
size_t ls_workers_count(const ls_workers *workers);

/* Something to wait for. Start from {0}. */
typedef struct ls_event {
    _Atomic uint64_t signals;
} ls_event;

/* Returns once `signals` has moved on from `seen`, and takes turns of loops meanwhile. A `nested`
 * wait is part of a step or a turn that others may be waiting for, so it only takes turns that wait
 * for no one. */
void ls_workers_wait(ls_workers *workers, ls_event *event, uint64_t seen, bool nested);

/* Wakes those who wait for this event, and no one else. */
void ls_workers_signal(ls_workers *workers, ls_event *event);

/* Set the first two members, and the rest to 0. */
typedef struct ls_job {
    bool (*step)(void *state); /* does one if there is any, and tells whether another is due */
    void *state;
    atomic_bool queued;
    bool cancelled;
    size_t running; /* workers in `step` */
    ls_event ended;
    struct ls_job *next;
} ls_job;

/* Asks for one more worker, unless the last request is still open. */
void ls_workers_submit(ls_workers *workers, ls_job *job);

/* Returns once no worker is in the job, and none will enter it again. */
void ls_workers_cancel(ls_workers *workers, ls_job *job);

/* Runs turns 0 to count - 1, starting them in order. After a failure no more are started, and the
 * one with the lowest index is reported. `workers` may be NULL. */
ls_status ls_workers_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                          ls_error *error);

/* The same, for turns that never wait for another's turn or step. */
ls_status ls_workers_leaf_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                               ls_error *error);

#endif
