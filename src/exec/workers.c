/* One mutex guards everything. Waking a sleeping thread takes as long as decoding a column of a
 * batch, so a thread spins for a moment before it sleeps. */
#include "exec/workers.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/clock.h"

enum { SPIN_NANOSECONDS = 300000, LOCK_TRIES = 100, STACK_BYTES = 4 << 20 };

typedef struct loop {
    ls_turn turn;
    void *state;       /* its first argument */
    size_t count;      /* turns in all */
    size_t started;    /* turns handed out */
    size_t running;    /* turns handed out and not finished */
    size_t failed_at;  /* the lowest turn that failed, or SIZE_MAX */
    ls_error *error;   /* that turn's error */
    struct loop *next; /* links the pool's loops */
} loop;

struct ls_workers {
    pthread_mutex_t mutex;
    pthread_cond_t changed;   /* broadcast when `changes` goes up */
    _Atomic uint64_t changes; /* goes up whenever a waiting thread should look again */
    _Atomic uint64_t epoch;   /* goes up with each notify */
    loop *loops;              /* the oldest first */
    ls_task *tasks;           /* the oldest first */
    size_t sleeping;          /* threads waiting on `changed` */
    size_t idle;              /* workers with nothing to do */
    size_t started;           /* entries of `threads` in use */
    size_t count;             /* the most workers */
    bool stopping;            /* the pool is being freed */
    pthread_t threads[];
};

void ls_lock(pthread_mutex_t *mutex) {
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (pthread_mutex_trylock(mutex) == 0) {
            return;
        }
    }
    pthread_mutex_lock(mutex);
}

/* The functions down to `work` are called, and return, with the mutex held. */

static void announce(ls_workers *workers) {
    workers->changes++;
    if (workers->sleeping) {
        pthread_cond_broadcast(&workers->changed);
    }
}

static void await_change(ls_workers *workers) {
    const uint64_t seen = workers->changes;
    pthread_mutex_unlock(&workers->mutex);
    const int64_t deadline = ls_clock_nanoseconds() + SPIN_NANOSECONDS;
    while (workers->changes == seen && ls_clock_nanoseconds() < deadline) {
        sched_yield();
    }
    ls_lock(&workers->mutex);
    workers->sleeping++;
    while (workers->changes == seen) {
        pthread_cond_wait(&workers->changed, &workers->mutex);
    }
    workers->sleeping--;
}

static bool has_turn(const loop *job) {
    return job->started < job->count && job->failed_at == SIZE_MAX;
}

static void take_turn(ls_workers *workers, loop *job) {
    const size_t index = job->started++;
    job->running++;
    pthread_mutex_unlock(&workers->mutex);
    ls_error error;
    const ls_status status = job->turn(job->state, index, &error);
    ls_lock(&workers->mutex);
    if (status != LAKESCAN_OK && index < job->failed_at) {
        job->failed_at = index;
        *job->error = error;
    }
    if (--job->running == 0 && !has_turn(job)) {
        announce(workers);
    }
}

static bool help(ls_workers *workers) {
    for (loop *job = workers->loops; job; job = job->next) {
        if (has_turn(job)) {
            take_turn(workers, job);
            return true;
        }
    }
    return false;
}

static void *work(void *state) {
    ls_workers *workers = state;
    ls_lock(&workers->mutex);
    while (!workers->stopping) {
        if (help(workers)) {
            continue;
        }
        ls_task *task = workers->tasks;
        if (task) {
            workers->tasks = task->next;
            pthread_mutex_unlock(&workers->mutex);
            task->run(task->state);
            ls_lock(&workers->mutex);
        } else {
            workers->idle++;
            await_change(workers);
            workers->idle--;
        }
    }
    pthread_mutex_unlock(&workers->mutex);
    return NULL;
}

/* A thread that cannot start is no error: the callers do the work themselves. */
static void start_threads(ls_workers *workers, size_t wanted) {
    pthread_attr_t attributes;
    if (wanted <= workers->idle || workers->started == workers->count ||
        pthread_attr_init(&attributes) != 0) {
        return;
    }
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* Signals are for the program's own threads. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (size_t i = workers->idle; i < wanted && workers->started < workers->count; i++) {
        if (pthread_create(&workers->threads[workers->started], &attributes, work, workers) == 0) {
            workers->started++;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

ls_workers *ls_workers_create(size_t count) {
    ls_workers *workers = calloc(1, sizeof *workers + count * sizeof(pthread_t));
    if (workers) {
        pthread_mutex_init(&workers->mutex, NULL);
        pthread_cond_init(&workers->changed, NULL);
        workers->count = count;
    }
    return workers;
}

void ls_workers_free(ls_workers *workers) {
    if (!workers) {
        return;
    }
    ls_lock(&workers->mutex);
    workers->stopping = true;
    announce(workers);
    pthread_mutex_unlock(&workers->mutex);
    for (size_t i = 0; i < workers->started; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    pthread_cond_destroy(&workers->changed);
    pthread_mutex_destroy(&workers->mutex);
    free(workers);
}

size_t ls_workers_count(const ls_workers *workers) {
    return workers ? workers->count : 0;
}

void ls_workers_submit(ls_workers *workers, ls_task *task) {
    ls_lock(&workers->mutex);
    ls_task **link = &workers->tasks;
    size_t queued = 1;
    for (; *link; link = &(*link)->next) {
        queued++;
    }
    task->next = NULL;
    *link = task;
    start_threads(workers, queued);
    announce(workers);
    pthread_mutex_unlock(&workers->mutex);
}

bool ls_workers_withdraw(ls_workers *workers, ls_task *task) {
    ls_lock(&workers->mutex);
    ls_task **link = &workers->tasks;
    while (*link && *link != task) {
        link = &(*link)->next;
    }
    const bool found = *link != NULL;
    if (found) {
        *link = task->next;
    }
    pthread_mutex_unlock(&workers->mutex);
    return found;
}

uint64_t ls_workers_epoch(ls_workers *workers) {
    return workers ? workers->epoch : 0;
}

void ls_workers_wait(ls_workers *workers, uint64_t epoch) {
    ls_lock(&workers->mutex);
    while (workers->epoch == epoch) {
        if (!help(workers)) {
            await_change(workers);
        }
    }
    pthread_mutex_unlock(&workers->mutex);
}

void ls_workers_notify(ls_workers *workers) {
    if (workers) {
        ls_lock(&workers->mutex);
        workers->epoch++;
        announce(workers);
        pthread_mutex_unlock(&workers->mutex);
    }
}

ls_status ls_workers_loop(ls_workers *workers, size_t count, ls_turn turn, void *state,
                          ls_error *error) {
    if (!workers || count < 2) {
        for (size_t i = 0; i < count; i++) {
            LS_TRY(turn(state, i, error));
        }
        return LAKESCAN_OK;
    }
    loop job = {turn, state, count, .failed_at = SIZE_MAX, .error = error};
    ls_lock(&workers->mutex);
    loop **link = &workers->loops;
    while (*link) {
        link = &(*link)->next;
    }
    *link = &job;
    start_threads(workers, count - 1);
    announce(workers);
    while (has_turn(&job)) {
        take_turn(workers, &job);
    }
    while (job.running) {
        await_change(workers);
    }
    for (link = &workers->loops; *link != &job; link = &(*link)->next) {
    }
    *link = job.next;
    pthread_mutex_unlock(&workers->mutex);
    return job.failed_at == SIZE_MAX ? LAKESCAN_OK : error->code;
}
