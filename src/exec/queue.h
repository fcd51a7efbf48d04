/* The task queue: turns a planner's splits into tasks of about equal cost, in the output's order.
 *
 * It is a list of fragments. Steps of three kinds work on it, each without the mutex, on whichever
 * thread asks for one: planning appends a split; prefetching gets a remote fragment's requests
 * under way; preparing opens and prunes one near the front. Tasks are taken off the front. A large
 * row group is cut, after pruning has shown what is left of it. Small fragments are merged as they
 * are, so that the task's own thread opens them, one at a time.
 *
 * Invariants. A busy fragment belongs to the thread that runs its step; others look at `queued`
 * first, and at nothing else of a busy one. No fragment on the list is finished. Nothing behind a
 * failed fragment is worked on, and the failure is told only once it is at the front, so the result
 * does not depend on timing.
 *
 * Costs. Choosing a step looks at one fragment for each thread, or at 256 if any is remote.
 *
 * A stream and an engine's threads drive it in the same way. Hold the mutex for all functions but
 * those that start and free it. */
#ifndef LS_EXEC_QUEUE_H
#define LS_EXEC_QUEUE_H

#include "base/stream_cache.h"
#include "exec/task.h"
#include "os/thread.h"

typedef struct ls_queue {
    ls_execution execution;
    ls_planner *planner; /* for its driver to set, before the first step */
    size_t threads;      /* that run its tasks; those beyond the runtime's only wait for disks */
    ls_stream_cache stream_cache; /* unused in a queue inside another */
    atomic_bool stopped;          /* no more work is wanted */

    ls_mutex mutex; /* guards what follows */
    ls_fragment *fragments;
    ls_fragment **last; /* the link at their end */
    size_t count;
    size_t held_bytes;  /* by their splits */
    int64_t total_cost; /* of them and of all tasks so far */
    size_t splits;      /* planned so far */
    int64_t tasks;      /* taken so far */
    size_t width;       /* the most tasks at a time; under a limit it starts at 1, and grows */
    size_t reach;       /* the same for fragments with requests under way; 0 until one is remote */
    uint64_t tickets;   /* handed out so far */
    uint64_t last_ticket; /* of the latest task */
    double passed_rows;   /* that have yielded nothing; for its driver to add to and reset */
    bool planning;        /* a thread is in the planner */
    bool planned;         /* the planner has ended or failed */
    ls_error failure;     /* the earliest; its code is LAKESCAN_OK if there is none */
} ls_queue;

/* Copies `runtime`. The queue must not move, and `query` must outlive it. */
void ls_queue_start(ls_queue *queue, const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                    size_t threads);

/* No step may be running, and no task be left. */
void ls_queue_free(ls_queue *queue);

typedef struct ls_step {
    enum { LS_NO_STEP, LS_PLAN, LS_PREPARE } kind;
    ls_fragment *fragment;
} ls_step;

/* A step that goes before decoding, since it starts requests or lets others be started. `eager`:
 * plan far ahead. `busy`: tasks that were taken are not finished. */
ls_step ls_queue_urgent_step(const ls_queue *queue, bool eager, bool busy);

/* A step that brings one of the next `tasks` nearer. */
ls_step ls_queue_next_step(const ls_queue *queue, size_t tasks);

/* Claim a step, then run it, which lets go of the mutex meanwhile. */
void ls_queue_claim(ls_queue *queue, ls_step step);
void ls_queue_run(ls_queue *queue, ls_step step);

/* Whether so much is planned that the sizes of tasks no longer depend on it. */
bool ls_queue_knows_enough(const ls_queue *queue);

/* The fragment that the next task starts with, or NULL if that cannot be taken yet. */
const ls_fragment *ls_queue_front(const ls_queue *queue);

/* Takes that task. It gets at most `most_rows` of a row group, as far as that can be cut. If memory
 * is out, which a NULL `task` says too, it returns false, and the queue has failed. */
bool ls_queue_take(ls_queue *queue, int64_t most_rows, ls_task *task);

/* To be called when a task is finished. */
void ls_queue_widen(ls_queue *queue);

/* Whether no task is left to take. `failure` then tells if that is all. */
bool ls_queue_ended(const ls_queue *queue);

/* Suspends its fragments; false if one was busy. See ls_budget_member. */
bool ls_queue_suspend(ls_queue *queue, bool *costly);

#endif
