#include "exec/dispatcher.h"

#include <stdlib.h>

#include "exec/budget.h"
#include "exec/queue.h"
#include "exec/workers.h"

struct ls_dispatcher {
    ls_queue queue;
    ls_runtime planning; /* has a pool without workers, in which the engine's threads wait */
    ls_event progress;
    bool waiting; /* some thread is; under the queue's mutex */
};

struct ls_taken_task {
    ls_task task;
    ls_budget_member member;
    ls_mutex mutex; /* guards `running`, and the task while that is false */
    bool running;
};

ls_status ls_dispatcher_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                               size_t threads, ls_dispatcher **dispatcher, ls_error *error) {
    assert(query->limit < 0 && threads > 0);
    ls_dispatcher *made = calloc(1, sizeof *made);
    ls_workers *workers = made ? ls_workers_create(0, threads) : NULL;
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

/* The functions down to `take` are called, and return, with the queue's mutex held. */

static void wake_others(ls_dispatcher *dispatcher) {
    if (dispatcher->waiting) {
        dispatcher->waiting = false;
        ls_workers_signal(dispatcher->planning.workers, &dispatcher->progress);
    }
}

static void wait_for_others(ls_dispatcher *dispatcher) {
    const uint64_t seen = dispatcher->progress.signals;
    dispatcher->waiting = true;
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

static bool suspend(void *state, bool *costly) {
    ls_taken_task *taken = state;
    ls_mutex_lock(&taken->mutex);
    const bool idle = !taken->running;
    *costly = idle && ls_task_suspend(&taken->task);
    ls_mutex_unlock(&taken->mutex);
    return idle;
}

ls_status ls_dispatcher_take(ls_dispatcher *dispatcher, ls_taken_task **task, int64_t *index,
                             ls_error *error) {
    ls_taken_task *made = calloc(1, sizeof *made);
    bool taken = false;
    *task = NULL;
    LS_TRY_ALLOCATE(made, error);
    ls_mutex_lock(&dispatcher->queue.mutex);
    const ls_status status = take(dispatcher, &made->task, &taken, error);
    wake_others(dispatcher); /* they may have waited for a step that this thread would have done */
    ls_mutex_unlock(&dispatcher->queue.mutex);
    if (!taken) {
        free(made);
        return ls_error_in_phase(status, LAKESCAN_PHASE_READ, error);
    }
    made->member = (ls_budget_member){suspend, made, .next = NULL};
    ls_mutex_start(&made->mutex);
    *index = made->task.index;
    *task = made;
    return LAKESCAN_OK;
}

static void set_running(ls_taken_task *task, bool running) {
    ls_mutex_lock(&task->mutex);
    task->running = running;
    ls_mutex_unlock(&task->mutex);
}

ls_status ls_taken_task_next(ls_taken_task *task, ls_array **batch, ls_error *error) {
    const ls_runtime *runtime = &task->task.execution->runtime;
    ls_chunk chunk = {0};
    ls_budget_resume(&task->member);
    set_running(task, true);
    while (!chunk.batch && !ls_task_finished(&task->task)) {
        LS_TRY(ls_task_step(&task->task, &chunk, error));
    }
    *batch = chunk.batch;
    if (*batch) {
        ls_metrics_add(runtime->metrics, LS_ROWS, (int64_t)(*batch)->length);
        ls_metrics_add(runtime->metrics, LS_BATCHES, 1);
    }
    if (!ls_task_finished(&task->task)) {
        set_running(task, false);
        ls_budget_rest(runtime, &task->member, task->task.start_nanoseconds);
    }
    return LAKESCAN_OK;
}

void ls_taken_task_free(ls_taken_task *task) {
    ls_budget_leave(&task->task.execution->runtime, &task->member);
    ls_task_free(&task->task);
    ls_mutex_free(&task->mutex);
    free(task);
}
