#include "exec/task.h"

#include <stdlib.h>

#include "exec/budget.h"
#include "os/clock.h"

static void note_throttling(ls_task *task) {
    const bool throttled = task->fragments && task->fragments->prefetch == LS_PREFETCH_THROTTLED;
    if (throttled != task->throttled) {
        task->execution->throttled_tasks += throttled ? 1 : SIZE_MAX;
        task->throttled = throttled;
    }
}

void ls_task_start(ls_task *task, ls_execution *execution, int64_t index, ls_fragment *fragments) {
    *task = (ls_task){execution, index, fragments, .failure = NULL};
    note_throttling(task);
}

static void drop_fragments(ls_task *task) {
    ls_fragment_free_list(task->fragments);
    task->fragments = NULL;
    note_throttling(task);
}

void ls_task_free(ls_task *task) {
    drop_fragments(task);
    ls_coalescer_free(&task->coalescer);
    free(task->failure);
    *task = (ls_task){task->execution, task->index, .failure = NULL};
}

static ls_status prepare(ls_task *task, ls_fragment *fragment, ls_error *error) {
    ls_fragment *siblings = NULL;
    const ls_status status = ls_fragment_prepare(fragment, task->execution, &siblings, error);
    ls_fragment **link = &siblings;
    while (*link) {
        link = &(*link)->next;
    }
    *link = fragment->next;
    fragment->next = siblings;
    return status;
}

/* Takes the first fragment one step on, and adds the rows that it has passed to `*span`. */
static ls_status advance(ls_task *task, size_t *span, ls_error *error) {
    ls_fragment *first = task->fragments;
    LS_TRY(ls_runtime_check(&task->execution->runtime, error));
    if (first->ready) {
        ls_chunk chunk;
        LS_TRY(ls_fragment_read(first, task->execution, &chunk, error));
        LS_TRY(ls_coalescer_push(&task->coalescer, task->execution, chunk, error));
        *span += chunk.span;
        if (first->group) {
            task->filtered = first->group->test_count > 0;
            task->efficiency = ls_group_efficiency(first->group);
        }
    } else {
        LS_TRY(prepare(task, first, error));
    }
    if (first->finished) {
        task->fragments = first->next;
        ls_fragment_free(first);
    }
    note_throttling(task);
    return LAKESCAN_OK;
}

/* The files before a failure must give their rows, whichever task they were merged into. */
static ls_status put_off(ls_task *task, const ls_error *error) {
    task->failure = malloc(sizeof *task->failure);
    if (!task->failure) {
        return error->code;
    }
    *task->failure = *error;
    drop_fragments(task);
    return LAKESCAN_OK;
}

static ls_status step(ls_task *task, ls_chunk *chunk, ls_error *error) {
    const ls_execution *execution = task->execution;
    const size_t enough = execution->query->limit < 0 ? SIZE_MAX : (size_t)execution->query->limit;
    assert(!ls_task_finished(task));
    ls_budget_make_room(&execution->runtime);
    for (size_t span = 0;;) {
        LS_TRY(ls_coalescer_pop(&task->coalescer, execution, task->fragments ? enough : 0, chunk,
                                error));
        if (chunk->batch) {
            return LAKESCAN_OK;
        }
        if (task->failure) {
            *error = *task->failure;
            return error->code;
        }
        if (!task->fragments || span >= execution->query->batch_rows) {
            chunk->span = span;
            return LAKESCAN_OK;
        }
        if (advance(task, &span, error) != LAKESCAN_OK) {
            LS_TRY(put_off(task, error));
        }
    }
}

ls_status ls_task_step(ls_task *task, ls_chunk *chunk, ls_error *error) {
    if (task->start_nanoseconds > 0) {
        return step(task, chunk, error);
    }
    const int64_t start = ls_clock_nanoseconds();
    const ls_status status = step(task, chunk, error);
    task->start_nanoseconds = ls_clock_nanoseconds() - start;
    return status;
}

bool ls_task_suspend(ls_task *task) {
    bool costly = false;
    for (ls_fragment *fragment = task->fragments; fragment; fragment = fragment->next) {
        costly |= ls_fragment_suspend(fragment, task->execution);
    }
    note_throttling(task);
    return costly;
}
