/* A lock for work that may take seconds, such as fetching credentials. Waiting for it can be
 * cancelled, and one that was held when the process forked is free in the child. Start from {0}. */
#ifndef LS_STORE_REMOTE_LATCH_H
#define LS_STORE_REMOTE_LATCH_H

#include "base/runtime.h"
#include "os/clock.h"
#include "os/process.h"

typedef struct ls_latch {
    atomic_int holder; /* the process, or 0 */
} ls_latch;

static inline ls_status ls_latch_take(ls_latch *latch, const ls_runtime *runtime, ls_error *error) {
    enum { LONGEST_NAP_NANOSECONDS = 1000000 };
    const int process = ls_process_id();
    for (long nap = 1000; atomic_exchange(&latch->holder, process) == process;
         nap = LS_MIN(2 * nap, LONGEST_NAP_NANOSECONDS)) {
        LS_TRY(ls_runtime_check(runtime, error));
        ls_sleep(nap);
    }
    return LAKESCAN_OK;
}

static inline void ls_latch_give(ls_latch *latch) {
    atomic_store(&latch->holder, 0);
}

#endif
