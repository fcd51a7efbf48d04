/* A thread is at work, or it is a sleeper: on the list, and first spinning or else blocked.
 *
 * Invariants. One mutex guards the three lists, and is never held over a turn or a step. New work
 * wakes one sleeper, who wakes the next if more is left, so no thread wakes for nothing twice. An
 * event wakes only its own sleepers. Whoever wakes a sleeper takes it off the list.
 *
 * Costs. A step takes the mutex once. A loop takes it twice, and once more for each helper; turns
 * are claimed without it. Waking a blocked thread takes as long as decoding a column of a batch, so
 * a few sleepers spin for a moment first, however many threads there are. */
#include "exec/workers.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/thread.h"

enum { SPIN_NANOSECONDS = 300000, MOST_SPINNING = 2 };

/* What a thread will take on. Each kind includes those before it. */
typedef enum work_kind { NO_WORK, LEAF_TURNS, ANY_TURNS, JOBS } work_kind;

typedef struct loop {
    ls_turn turn;
    void *state;
    size_t count;
    work_kind kind;
    atomic_size_t claimed; /* at or past `count` once no turn is left */
    size_t helpers;
    size_t failed_at; /* the lowest turn that failed, or SIZE_MAX */
    ls_error *error;  /* that turn's */
    ls_event left;    /* by its last helper */
    struct loop *next;
} loop;

typedef struct sleeper {
    work_kind takes;
    const ls_event *event; /* NULL for a worker without work */
    bool spinning;
    atomic_bool woken;
    ls_condition condition;
    struct sleeper *next;
} sleeper;

struct ls_workers {
    ls_mutex mutex;
    loop *loops;       /* the oldest first */
    ls_job *jobs;      /* likewise */
    sleeper *sleepers; /* those that came to spin first; then the latest, whose caches are warm */
    size_t spinning;
    size_t started; /* entries of `threads` in use */
    size_t count;   /* the most workers */
    size_t cores;
    size_t stepping; /* workers in a job */
    bool stopping;
    ls_thread threads[];
};

static void *work(void *state);

/* The functions down to `work` are called, and return, with the mutex held. */

static void wake(sleeper **link) {
    sleeper *one = *link;
    *link = one->next;
    one->woken = true;
    ls_condition_wake_one(&one->condition);
}

/* A thread that cannot start is no error: the callers do the work themselves. */
static void wake_one(ls_workers *workers, work_kind kind) {
    sleeper **link = &workers->sleepers;
    while (*link && (*link)->takes < kind) {
        link = &(*link)->next;
    }
    if (*link) {
        wake(link);
    } else if (workers->started < workers->count) {
        workers->started += ls_thread_start(&workers->threads[workers->started], work, workers);
    }
}

static void signal_event(ls_workers *workers, ls_event *event) {
    event->signals++;
    for (sleeper **link = &workers->sleepers; *link;) {
        if ((*link)->event == event) {
            wake(link);
        } else {
            link = &(*link)->next;
        }
    }
}

static void sleep_until_woken(ls_workers *workers, work_kind takes, const ls_event *event) {
    sleeper self = {takes, event, .spinning = workers->spinning < MOST_SPINNING};
    sleeper **link = &workers->sleepers;
    while (*link && (*link)->spinning) {
        link = &(*link)->next;
    }
    self.next = *link;
    *link = &self;
    ls_condition_start(&self.condition);
    if (self.spinning) {
        workers->spinning++;
        ls_mutex_unlock(&workers->mutex);
        const int64_t deadline = ls_clock_nanoseconds() + SPIN_NANOSECONDS;
        while (!self.woken && ls_clock_nanoseconds() < deadline) {
            ls_thread_yield();
        }
        ls_mutex_lock(&workers->mutex);
        workers->spinning--;
        self.spinning = false;
    }
    while (!self.woken) {
        ls_condition_wait(&self.condition, &workers->mutex);
    }
    ls_condition_free(&self.condition);
}

/* Takes turns until none is left, or until `event`, which may be NULL, has moved on from `seen`. */
static void take_turns(ls_workers *workers, loop *turns, const ls_event *event, uint64_t seen) {
    ls_error error;
    size_t failed_at = SIZE_MAX;
    const size_t busy = LS_MAX(turns->helpers + 1, workers->stepping);
    if (turns->claimed + 1 < turns->count && (turns->kind != LEAF_TURNS || busy < workers->cores)) {
        wake_one(workers, turns->kind);
    }
    ls_mutex_unlock(&workers->mutex);
    for (size_t i; (!event || event->signals == seen) && (i = turns->claimed++) < turns->count;) {
        if (turns->turn(turns->state, i, &error) != LAKESCAN_OK) {
            turns->claimed = turns->count;
            failed_at = i;
        }
    }
    ls_mutex_lock(&workers->mutex);
    if (failed_at < turns->failed_at) {
        turns->failed_at = failed_at;
        *turns->error = error;
    }
}

static bool help(ls_workers *workers, work_kind takes, const ls_event *event, uint64_t seen) {
    loop *turns = workers->loops;
    while (turns && (turns->kind > takes || turns->claimed >= turns->count)) {
        turns = turns->next;
    }
    if (turns) {
        turns->helpers++;
        take_turns(workers, turns, event, seen);
        if (--turns->helpers == 0) {
            signal_event(workers, &turns->left);
        }
    }
    return turns != NULL;
}

static void enqueue(ls_workers *workers, ls_job *job) {
    ls_job **link = &workers->jobs;
    assert(!job->queued && !job->cancelled);
    while (*link) {
        link = &(*link)->next;
    }
    job->next = NULL;
    job->queued = true;
    *link = job;
}

static void step(ls_workers *workers, ls_job *job) {
    workers->jobs = job->next;
    job->queued = false;
    job->running++;
    workers->stepping++;
    ls_mutex_unlock(&workers->mutex);
    const bool again = job->step(job->state);
    ls_mutex_lock(&workers->mutex);
    job->running--;
    workers->stepping--;
    if (job->cancelled) {
        signal_event(workers, &job->ended);
    } else if (again && !job->queued) {
        enqueue(workers, job); /* this thread is free for it, so none is woken */
    }
}

static void *work(void *state) {
    ls_workers *workers = state;
    ls_mutex_lock(&workers->mutex);
    while (!workers->stopping) {
        if (help(workers, JOBS, NULL, 0)) {
            continue; /* someone waits for a loop, and a job only runs ahead */
        }
        if (workers->jobs) {
            step(workers, workers->jobs);
        } else {
            sleep_until_woken(workers, JOBS, NULL);
        }
    }
    ls_mutex_unlock(&workers->mutex);
    return NULL;
}

ls_workers *ls_workers_create(size_t count, size_t cores) {
    ls_workers *workers = calloc(1, sizeof *workers + count * sizeof(ls_thread));
    if (workers) {
        ls_mutex_start(&workers->mutex);
        workers->count = count;
        workers->cores = cores;
    }
    return workers;
}

void ls_workers_free(ls_workers *workers) {
    if (!workers) {
        return;
    }
    ls_mutex_lock(&workers->mutex);
    assert(!workers->jobs && !workers->loops);
    workers->stopping = true;
    while (workers->sleepers) {
        wake(&workers->sleepers);
    }
    ls_mutex_unlock(&workers->mutex);
    for (size_t i = 0; i < workers->started; i++) {
        ls_thread_join(workers->threads[i]);
    }
    ls_mutex_free(&workers->mutex);
    free(workers);
}

size_t ls_workers_count(const ls_workers *workers) {
    return workers ? workers->count : 0;
}

void ls_workers_wait(ls_workers *workers, ls_event *event, uint64_t seen, bool nested) {
    const work_kind takes = nested ? LEAF_TURNS : ANY_TURNS;
    ls_mutex_lock(&workers->mutex);
    while (event->signals == seen) {
        if (!help(workers, takes, event, seen)) {
            sleep_until_woken(workers, takes, event);
        }
    }
    ls_mutex_unlock(&workers->mutex);
}

void ls_workers_signal(ls_workers *workers, ls_event *event) {
    ls_mutex_lock(&workers->mutex);
    signal_event(workers, event);
    ls_mutex_unlock(&workers->mutex);
}

void ls_workers_submit(ls_workers *workers, ls_job *job) {
    if (job->queued) {
        return;
    }
    ls_mutex_lock(&workers->mutex);
    if (!job->queued && !job->cancelled) {
        enqueue(workers, job);
        wake_one(workers, JOBS);
    }
    ls_mutex_unlock(&workers->mutex);
}

void ls_workers_cancel(ls_workers *workers, ls_job *job) {
    ls_mutex_lock(&workers->mutex);
    job->cancelled = true;
    if (job->queued) {
        ls_job **link = &workers->jobs;
        while (*link != job) {
            link = &(*link)->next;
        }
        *link = job->next;
    }
    while (job->running > 0) {
        sleep_until_woken(workers, NO_WORK, &job->ended);
    }
    ls_mutex_unlock(&workers->mutex);
}

static ls_status run_loop(ls_workers *workers, loop *turns) {
    if (!workers || turns->count < 2) {
        for (size_t i = 0; i < turns->count; i++) {
            LS_TRY(turns->turn(turns->state, i, turns->error));
        }
        return LAKESCAN_OK;
    }
    ls_mutex_lock(&workers->mutex);
    loop **link = &workers->loops;
    while (*link) {
        link = &(*link)->next;
    }
    *link = turns;
    take_turns(workers, turns, NULL, 0);
    assert(turns->claimed >= turns->count);
    while (turns->helpers > 0) {
        sleep_until_woken(workers, NO_WORK, &turns->left);
    }
    for (link = &workers->loops; *link != turns; link = &(*link)->next) {
    }
    *link = turns->next;
    ls_mutex_unlock(&workers->mutex);
    return turns->failed_at == SIZE_MAX ? LAKESCAN_OK : turns->error->code;
}

ls_status ls_workers_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                          ls_error *error) {
    return run_loop(workers,
                    &(loop){turn, state, count, ANY_TURNS, .failed_at = SIZE_MAX, .error = error});
}

ls_status ls_workers_leaf_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                               ls_error *error) {
    return run_loop(workers,
                    &(loop){turn, state, count, LEAF_TURNS, .failed_at = SIZE_MAX, .error = error});
}
