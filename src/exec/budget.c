#include "exec/budget.h"

#include <stdlib.h>

#include "exec/context_cache.h"
#include "os/clock.h"
#include "os/thread.h"

/* Shares of the limit. What lies above the last is for the streams at work. */
enum { AHEAD_TWELFTHS = 4, SHORT_TWELFTHS = 6, NEARLY_OUT_TWELFTHS = 8 };
enum { BACKOFF = 8 };

struct ls_budget {
    _Atomic int64_t ahead_bytes;
    ls_mutex mutex; /* guards the list, and is held while a member is suspended */
    ls_budget_member *members;
};

ls_budget *ls_budget_create(void) {
    ls_budget *budget = calloc(1, sizeof *budget);
    if (budget) {
        ls_mutex_start(&budget->mutex);
    }
    return budget;
}

void ls_budget_free(ls_budget *budget) {
    if (budget) {
        assert(!budget->members && budget->ahead_bytes == 0);
        ls_mutex_free(&budget->mutex);
        free(budget);
    }
}

void ls_budget_add_ahead(const ls_runtime *runtime, int64_t bytes) {
    atomic_fetch_add_explicit(&runtime->budget->ahead_bytes, bytes, memory_order_relaxed);
}

bool ls_budget_may_run_ahead(const ls_runtime *runtime) {
    const ls_pool *pool = runtime->account->pool;
    return runtime->budget->ahead_bytes < ls_pool_limit(pool) / 12 * AHEAD_TWELFTHS &&
           !ls_pool_over_limit(pool);
}

void ls_budget_rest(const ls_runtime *runtime, ls_budget_member *member, int64_t nanoseconds) {
    ls_budget *budget = runtime->budget;
    if (!member->joined) {
        ls_mutex_lock(&budget->mutex);
        member->next = budget->members;
        member->link = &budget->members;
        if (member->next) {
            member->next->link = &member->next;
        }
        budget->members = member;
        ls_mutex_unlock(&budget->mutex);
        member->joined = true;
    }
    member->resume_nanoseconds = nanoseconds;
    member->idle_since = ls_clock_nanoseconds();
}

void ls_budget_resume(ls_budget_member *member) {
    member->idle_since = 0;
    const int64_t since = atomic_exchange(&member->costly_since, 0);
    if (since != 0) {
        member->least_idle_nanoseconds = BACKOFF * (ls_clock_nanoseconds() - since);
    }
}

void ls_budget_leave(const ls_runtime *runtime, ls_budget_member *member) {
    if (member->joined) {
        ls_mutex_lock(&runtime->budget->mutex);
        *member->link = member->next;
        if (member->next) {
            member->next->link = member->link;
        }
        ls_mutex_unlock(&runtime->budget->mutex);
    }
}

static int64_t excess(const ls_runtime *runtime, int twelfths) {
    const ls_pool *pool = runtime->account->pool;
    return ls_pool_charged(pool) - ls_pool_limit(pool) / 12 * twelfths;
}

bool ls_budget_is_short(const ls_runtime *runtime) {
    return excess(runtime, SHORT_TWELFTHS) > 0;
}

/* How long a member must have been idle. */
static int64_t patience(const ls_runtime *runtime, int64_t resume_nanoseconds) {
    if (ls_pool_over_limit(runtime->account->pool)) {
        return resume_nanoseconds / 4;
    }
    return excess(runtime, NEARLY_OUT_TWELFTHS) > 0 ? resume_nanoseconds : 4 * resume_nanoseconds;
}

static void suspend_if_paused(const ls_runtime *runtime, ls_budget_member *member, int64_t now) {
    int64_t since = member->idle_since;
    bool costly = false;
    if (since == 0 || now - since < member->least_idle_nanoseconds ||
        now - since < patience(runtime, member->resume_nanoseconds)) {
        return;
    }
    const bool all = member->suspend(member->state, &costly);
    if (costly) {
        member->costly_since = since;
    }
    if (all) {
        atomic_compare_exchange_strong(&member->idle_since, &since, 0);
    }
}

void ls_budget_make_room(const ls_runtime *runtime) {
    ls_budget *budget = runtime->budget;
    if (!ls_budget_is_short(runtime)) {
        return;
    }
    const int64_t now = ls_clock_nanoseconds();
    ls_mutex_lock(&budget->mutex);
    for (ls_budget_member *member = budget->members; member && ls_budget_is_short(runtime);
         member = member->next) {
        suspend_if_paused(runtime, member, now);
    }
    ls_mutex_unlock(&budget->mutex);
    const int64_t bytes = excess(runtime, NEARLY_OUT_TWELFTHS);
    if (bytes > 0) {
        ls_context_cache_evict(runtime, bytes);
    }
}
