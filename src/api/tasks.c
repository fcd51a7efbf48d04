/* A scan's tasks, each of which is handed out as a stream. */
#include <stdlib.h>

#include "api/handles.h"
#include "api/reading.h"
#include "exec/dispatcher.h"
#include "os/process.h"

struct lakescan_tasks {
    atomic_long references; /* the caller's, and one for each task */
    int process;
    lakescan_scan *scan;
    ls_session session;
    ls_dispatcher *dispatcher; /* NULL where the whole scan is one task */
    atomic_bool given;         /* that one has been taken */
    _Atomic(ls_status) failure;
};

static ls_status start(lakescan_tasks *tasks, size_t threads, ls_error *error) {
    lakescan_scan *scan = tasks->scan;
    ls_planner *planner = NULL;
    /* Which rows are the first so many depends on all rows before them. */
    if (scan->engine || scan->query.limit >= 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_session_start_scan(scan, &tasks->session, error));
    LS_TRY(ls_dispatcher_create(&tasks->session.runtime, &scan->query,
                                (ls_gate){ls_scan_wants, scan},
                                threads ? LS_MIN(threads, LS_MOST_THREADS) : scan->context->cores,
                                &tasks->dispatcher, error));
    LS_TRY(ls_scan_plan(scan, ls_dispatcher_runtime(tasks->dispatcher), &scan->query, &planner,
                        error));
    ls_dispatcher_set_planner(tasks->dispatcher, planner);
    return LAKESCAN_OK;
}

lakescan_status lakescan_scan_tasks(lakescan_scan *scan, size_t threads, lakescan_tasks **tasks,
                                    lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && tasks, error);
    *tasks = malloc(sizeof **tasks);
    ls_status status = *tasks ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (*tasks) {
        **tasks =
            (lakescan_tasks){1, ls_process_id(), lakescan_scan_retain(scan), .dispatcher = NULL};
        status = start(*tasks, threads, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_tasks_release(*tasks);
        *tasks = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_PLAN, error);
}

void lakescan_tasks_release(lakescan_tasks *tasks) {
    if (tasks && tasks->process == ls_process_id() &&
        atomic_fetch_sub(&tasks->references, 1) == 1) {
        ls_dispatcher_free(tasks->dispatcher);
        lakescan_scan_release(tasks->scan);
        free(tasks);
    }
}

typedef struct task_batches {
    ls_batches base;
    lakescan_tasks *tasks;
    ls_taken_task *task;
} task_batches;

static ls_status next_batch(ls_batches *batches, ls_array **batch, ls_error *error) {
    return ls_taken_task_next(((task_batches *)batches)->task, batch, error);
}

static void free_task(ls_batches *batches) {
    task_batches *self = (task_batches *)batches;
    ls_taken_task_free(self->task);
    lakescan_tasks_release(self->tasks);
    free(self);
}

/* `*batches` stays NULL if no task is left. */
static ls_status take(lakescan_tasks *tasks, ls_batches **batches, int64_t *index,
                      ls_error *error) {
    const ls_query *query = &tasks->scan->query;
    if (tasks->process != ls_process_id()) {
        return LS_INVALID(error, "tasks cannot be taken across a fork; ask the scan for new ones");
    }
    if (!tasks->dispatcher) {
        *index = 0;
        return atomic_exchange(&tasks->given, true)
                   ? LAKESCAN_OK
                   : ls_reading_start(tasks->scan, LS_READ_ALONE, batches, error);
    }
    task_batches *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (task_batches){{&query->output, query->layouts, next_batch, free_task}, .tasks = tasks};
    const ls_status status = ls_dispatcher_take(tasks->dispatcher, &made->task, index, error);
    if (!made->task) {
        free(made);
        return status;
    }
    tasks->references++;
    *batches = &made->base;
    return LAKESCAN_OK;
}

lakescan_status lakescan_tasks_next(lakescan_tasks *tasks, struct ArrowArrayStream *task,
                                    int64_t *index, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(tasks && task && index, error);
    ls_batches *batches = NULL;
    *task = (struct ArrowArrayStream){0};
    ls_status status = tasks->failure;
    if (status != LAKESCAN_OK) {
        ls_error_set(error, status, "an earlier call to take a task failed (%s)",
                     lakescan_status_name(status));
    } else {
        status = take(tasks, &batches, index, error);
    }
    if (batches) {
        status = ls_arrow_stream_wrap(batches, task, error);
    }
    /* A task may have been lost, so the rest must not pass for the whole. */
    if (status == LAKESCAN_OUT_OF_MEMORY || (status != LAKESCAN_OK && !tasks->dispatcher)) {
        tasks->failure = status;
    }
    return ls_leave(status, LAKESCAN_PHASE_READ, error);
}
