/* Holds all the streams and tasks of a context within its memory limit.
 *
 * What a stream holds is of two kinds. Batches and splits that are made ahead cannot be given back,
 * so all streams together stop making them at a share of the limit. Decoders and prefetched bytes
 * can be made again, so when memory is short they are taken from streams that have paused. What the
 * streams at work need for their next batch is never refused.
 *
 * Streams that are read in turn look paused too. Where resuming costs only a few batches' work, the
 * limit comes first and they are suspended each time. Where it is costly, one that has come back is
 * left alone until it stays away much longer, so its work is not done over and over. */
#ifndef LS_EXEC_BUDGET_H
#define LS_EXEC_BUDGET_H

#include "base/runtime.h"

typedef struct ls_budget ls_budget;

/* NULL when memory is out. */
ls_budget *ls_budget_create(void);
void ls_budget_free(ls_budget *budget);

/* Counts bytes that were made ahead; a negative amount, once they have been taken. */
void ls_budget_add_ahead(const ls_runtime *runtime, int64_t bytes);
bool ls_budget_may_run_ahead(const ls_runtime *runtime);

/* Set the first two members, and the rest to 0. */
typedef struct ls_budget_member {
    /* Gives back what it can make again, on any thread, and sets `*costly` if that will be. False
     * if some of it is still in use. */
    bool (*suspend)(void *state, bool *costly);
    void *state;
    _Atomic int64_t idle_since; /* by the steady clock; 0 while it has nothing to give */
    _Atomic int64_t resume_nanoseconds;
    _Atomic int64_t least_idle_nanoseconds;
    _Atomic int64_t costly_since; /* `idle_since` at a costly suspension, until it is back */
    struct ls_budget_member *next;
    struct ls_budget_member **link; /* what points to it */
    bool joined;
} ls_budget_member;

/* The member's caller has left it, and resuming it would take about `nanoseconds`. It counts as
 * paused after a multiple of that. Call these three from one thread at a time, without a mutex that
 * `suspend` takes. */
void ls_budget_rest(const ls_runtime *runtime, ls_budget_member *member, int64_t nanoseconds);
void ls_budget_resume(ls_budget_member *member);
void ls_budget_leave(const ls_runtime *runtime, ls_budget_member *member);

bool ls_budget_is_short(const ls_runtime *runtime);

/* If memory is short, suspends paused members and then evicts from the cache. Call it before work
 * that takes more, without any member's mutex. */
void ls_budget_make_room(const ls_runtime *runtime);

#endif
