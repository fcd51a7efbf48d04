#include "exec/dispatcher.h"

#include <stdlib.h>

#include "exec/queue.h"
#include "exec/workers.h"

struct ls_dispatcher {
    ls_queue queue;
    ls_runtime planning; /* has a pool without workers, in which the engine's threads wait */
    ls_event progress;
    size_t waiting; /* threads; under the queue's mutex */
};

ls_status ls_dispatcher_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                               size_t threads, ls_dispatcher **dispatcher, ls_error *error) {
    assert(query->limit < 0 && threads > 0);
    ls_dispatcher *made = calloc(1, sizeof *made);
    ls_workers *workers = made ? ls_workers_create(0) : NULL;
    if (!workers) {
        free(made);
        return LS_OUT_OF_MEMORY(error);
    }
    ls_queue_start(&made->queue, runtime, query, gate, threads);
    made->queue.execution.runtime.workers = NULL;
    made->queue.execution.runtime.threads = threads;
    made->planning = made->queue.execution.runtime;
    made->planning.workers = workers;
    *dispatcher = made;
    return LAKESCAN_OK;
}

void ls_dispatcher_free(ls_dispatcher *dispatcher) {
    if (dispatcher) {
        ls_queue_free(&dispatcher->queue);
        ls_workers_free(dispatcher->planning.workers);
        free(dispatcher);
    }
}

const ls_runtime *ls_dispatcher_runtime(const ls_dispatcher *dispatcher) {
    return &dispatcher->planning;
}

void ls_dispatcher_set_planner(ls_dispatcher *dispatcher, ls_planner *planner) {
    dispatcher->queue.planner = planner;
}

/* The functions that follow are called, and return, with the mutex held. */

static void wake_others(ls_dispatcher *dispatcher) {
    if (dispatcher->waiting > 0) {
        dispatcher->waiting = 0;
        ls_workers_signal(dispatcher->planning.workers, &dispatcher->progress);
    }
}

static void wait_for_others(ls_dispatcher *dispatcher) {
    const uint64_t seen = dispatcher->progress.signals;
    dispatcher->waiting++;
    ls_mutex_unlock(&dispatcher->queue.mutex);
    ls_workers_wait(dispatcher->planning.workers, &dispatcher->progress, seen, false);
    ls_mutex_lock(&dispatcher->queue.mutex);
}

static ls_status take(ls_dispatcher *dispatcher, ls_task *task, bool *taken, ls_error *error) {
    ls_queue *queue = &dispatcher->queue;
    while (!*taken) {
        LS_TRY(ls_runtime_check(&queue->execution.runtime, error));
        if (ls_queue_ended(queue)) {
            *error = queue->failure;
            return error->code;
        }
        /* Planning is urgent, so if no thread is at it then none needs to be. */
        const bool known = !queue->planning || ls_queue_knows_enough(queue);
        ls_step step = ls_queue_urgent_step(queue, true, false);
        if (step.kind == LS_NO_STEP && known && ls_queue_front(queue)) {
            *taken = ls_queue_take(queue, INT64_MAX, task);
            continue;
        }
        if (step.kind == LS_NO_STEP && known) {
            step = ls_queue_next_step(queue, queue->threads);
        }
        if (step.kind == LS_NO_STEP) {
            wait_for_others(dispatcher);
            continue;
        }
        ls_queue_claim(queue, step);
        ls_queue_run(queue, step);
        if (ls_queue_knows_enough(queue) || queue->reach > 0) {
            wake_others(dispatcher);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_dispatcher_take(ls_dispatcher *dispatcher, ls_task *task, bool *taken,
                             ls_error *error) {
    *taken = false;
    ls_mutex_lock(&dispatcher->queue.mutex);
    const ls_status status = take(dispatcher, task, taken, error);
    wake_others(dispatcher); /* they may have waited for a step that this thread would have done */
    ls_mutex_unlock(&dispatcher->queue.mutex);
    return ls_error_in_phase(status, LAKESCAN_PHASE_READ, error);
}
