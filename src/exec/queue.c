#include "exec/queue.h"

#include <math.h>
#include <stdlib.h>

#include "exec/budget.h"

enum {
    TASKS_PER_THREAD = 4,          /* so that the threads finish at about the same time */
    LEAST_MERGED_COST = 128 << 10, /* below it, taking a task is a good part of its cost */
    MOST_MERGED_COST = 4 << 20,
    LEAST_CUT_ROWS = 1 << 15,
    SEEK_SHARE = 4, /* at most one part in so many of a task goes to reaching its start */
    MOST_TASK_ROWS = 1 << 21,
    WIDEST_REACH = 256,
    AWAITED_BYTES = 16 << 20, /* of footers that are asked for ahead */
    PLANNED_SPLITS = 4096,    /* planning runs this far ahead, so that progress has a total */
    PLANNED_BYTES = 24 << 20
};

void ls_queue_start(ls_queue *queue, const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                    size_t threads) {
    *queue = (ls_queue){{*runtime, query, gate, .internal = false},
                        .threads = threads,
                        .last = &queue->fragments,
                        .width = query->limit >= 0 ? 1 : threads};
    /* A queue inside another's planner stops with that one. */
    queue->execution.runtime.stopped = runtime->stopped ? runtime->stopped : &queue->stopped;
    queue->execution.runtime.stream_cache =
        runtime->stream_cache ? runtime->stream_cache : &queue->stream_cache;
    ls_stream_cache_start(&queue->stream_cache);
    ls_mutex_start(&queue->mutex);
}

void ls_queue_free(ls_queue *queue) {
    assert(!queue->planning && queue->execution.throttled_tasks == 0);
    ls_budget_add_ahead(&queue->execution.runtime, -(int64_t)queue->held_bytes);
    ls_fragment_free_list(queue->fragments);
    if (queue->planner) {
        queue->planner->free(queue->planner);
    }
    ls_stream_cache_free(&queue->stream_cache);
    ls_mutex_free(&queue->mutex);
}

/* ---- The list ---- */

static void show(ls_fragment *fragment) {
    fragment->queued.prefetch = fragment->prefetch;
    fragment->queued.asked_bytes = fragment->files.bytes;
}

static void insert(ls_queue *queue, ls_fragment **link, ls_fragment *list) {
    ls_fragment *rest = *link;
    size_t held_bytes = 0;
    for (*link = list; *link; link = &(*link)->next) {
        show(*link);
        (*link)->queued.ticket = ++queue->tickets;
        queue->count++;
        queue->total_cost += (*link)->cost;
        held_bytes += (*link)->held_bytes;
        if ((*link)->prefetch != LS_PREFETCH_DONE && queue->reach == 0) {
            queue->reach = queue->execution.query->limit >= 0 ? 1 : WIDEST_REACH;
        }
    }
    *link = rest;
    queue->last = rest ? queue->last : link;
    queue->held_bytes += held_bytes;
    ls_budget_add_ahead(&queue->execution.runtime, (int64_t)held_bytes);
}

static ls_fragment *unlink_fragment(ls_queue *queue, ls_fragment **link) {
    ls_fragment *fragment = *link;
    assert(!fragment->queued.busy && !fragment->queued.failed);
    *link = fragment->next;
    queue->last = fragment->next ? queue->last : link;
    queue->count--;
    queue->held_bytes -= fragment->held_bytes;
    ls_budget_add_ahead(&queue->execution.runtime, -(int64_t)fragment->held_bytes);
    fragment->next = NULL;
    return fragment;
}

static void fail(ls_queue *queue, ls_fragment *fragment, const ls_error *error) {
    const ls_fragment *first_failed = queue->fragments;
    fragment->queued.failed = true;
    while (!first_failed->queued.failed) {
        first_failed = first_failed->next;
    }
    if (first_failed == fragment) {
        queue->failure = *error;
        ls_error_in_phase(error->code, LAKESCAN_PHASE_READ, &queue->failure);
    }
}

void ls_queue_widen(ls_queue *queue) {
    queue->width = LS_MIN(queue->width + 1, queue->threads);
    queue->reach = LS_MIN(2 * queue->reach, WIDEST_REACH);
}

bool ls_queue_ended(const ls_queue *queue) {
    return queue->fragments ? queue->fragments->queued.failed : queue->planned;
}

bool ls_queue_suspend(ls_queue *queue, bool *costly) {
    bool all = true;
    for (ls_fragment *fragment = queue->fragments; fragment; fragment = fragment->next) {
        if (fragment->queued.busy) {
            all = false;
        } else {
            *costly |= ls_fragment_suspend(fragment, &queue->execution);
            show(fragment);
        }
    }
    return all;
}

/* ---- Tasks ---- */

static size_t cores_of(const ls_queue *queue) {
    return queue->execution.runtime.threads;
}

static int64_t even_cost(const ls_queue *queue) {
    return queue->total_cost / (int64_t)(TASKS_PER_THREAD * cores_of(queue));
}

static int64_t merged_cost(const ls_queue *queue) {
    return LS_MIN(LS_MAX(even_cost(queue), LEAST_MERGED_COST), MOST_MERGED_COST);
}

/* Under a limit, each fragment may be the last that is needed. */
static bool can_merge(const ls_queue *queue, const ls_fragment *fragment) {
    return queue->execution.query->limit < 0 && !fragment->queued.busy &&
           !fragment->queued.failed && fragment->prefetch == LS_PREFETCH_DONE &&
           fragment->cost > 0 && fragment->cost <= merged_cost(queue) / 2 && !fragment->follows;
}

static bool can_take(const ls_queue *queue, const ls_fragment *fragment) {
    return !fragment->queued.busy && !fragment->queued.failed &&
           (fragment->ready || can_merge(queue, fragment));
}

/* The rows of the first of equal parts, in whole batches. Smaller parts leave threads idle for less
 * time at the end, but take more cuts; the sum of the two is least at the root below. */
static int64_t rows_to_cut(const ls_queue *queue, const ls_fragment *fragment, int64_t most_rows) {
    const int64_t all = fragment->rows.end - fragment->rows.start;
    const int64_t batch = (int64_t)LS_MIN(queue->execution.query->batch_rows, MOST_TASK_ROWS);
    /* Under a limit, where a batch ends decides whether a bad page after it is met. */
    if (cores_of(queue) == 1 || !fragment->shared || queue->execution.query->limit >= 0) {
        return all;
    }
    const double seek = (double)fragment->seek_rows;
    const double even = (double)all * (double)even_cost(queue) / (double)LS_MAX(fragment->cost, 1);
    const double best = LS_MAX(even, sqrt(2 * TASKS_PER_THREAD * even * seek));
    const double wanted = LS_MIN(best, (double)LS_MIN(most_rows, MOST_TASK_ROWS));
    const int64_t parts =
        (int64_t)((double)all / LS_MAX(LS_MAX(wanted, SEEK_SHARE * seek), LEAST_CUT_ROWS));
    return parts < 2 ? all : LS_MIN(LS_MAX((all / parts + batch / 2) / batch, 1) * batch, all);
}

/* A row group is not cut merely because the splits after it are not planned yet. */
static bool awaits_plan(const ls_queue *queue, const ls_fragment *front) {
    return !queue->planned && queue->failure.code == LAKESCAN_OK &&
           queue->splits < TASKS_PER_THREAD * cores_of(queue) && can_take(queue, front) &&
           front->ready &&
           rows_to_cut(queue, front, INT64_MAX) < front->rows.end - front->rows.start;
}

const ls_fragment *ls_queue_front(const ls_queue *queue) {
    const ls_fragment *front = queue->fragments;
    return front && can_take(queue, front) && !awaits_plan(queue, front) ? front : NULL;
}

/* A file that is not open is taken to be as dense as those before it. */
static double rows_of(const ls_queue *queue, const ls_fragment *fragment) {
    return fragment->split ? (double)fragment->bytes * queue->execution.rows_per_byte
                           : (double)(fragment->rows.end - fragment->rows.start);
}

/* One full batch is enough: more would only have to wait its turn. */
static ls_fragment *take_merged(ls_queue *queue) {
    ls_fragment *taken = NULL;
    ls_fragment **link = &taken;
    int64_t cost_left = merged_cost(queue);
    double rows_left = (double)queue->execution.query->batch_rows;
    do {
        cost_left -= queue->fragments->cost;
        rows_left -= rows_of(queue, queue->fragments);
        *link = unlink_fragment(queue, &queue->fragments);
        link = &(*link)->next;
    } while (queue->fragments && can_merge(queue, queue->fragments) &&
             queue->fragments->cost <= cost_left && rows_of(queue, queue->fragments) <= rows_left);
    return taken;
}

static ls_status take_fragments(ls_queue *queue, int64_t most_rows, ls_fragment **taken,
                                ls_error *error) {
    ls_fragment *front = queue->fragments;
    if (can_merge(queue, front)) {
        *taken = take_merged(queue);
        return LAKESCAN_OK;
    }
    const int64_t rows = rows_to_cut(queue, front, most_rows);
    if (rows < front->rows.end - front->rows.start) {
        return ls_fragment_cut(front, rows, taken, error);
    }
    *taken = unlink_fragment(queue, &queue->fragments);
    return LAKESCAN_OK;
}

bool ls_queue_take(ls_queue *queue, int64_t most_rows, ls_task *task) {
    ls_fragment *taken = NULL;
    ls_error error;
    assert(ls_queue_front(queue));
    queue->last_ticket = queue->fragments->queued.ticket;
    const ls_status status =
        task ? take_fragments(queue, most_rows, &taken, &error) : LS_OUT_OF_MEMORY(&error);
    if (status != LAKESCAN_OK) {
        fail(queue, queue->fragments, &error);
        return false;
    }
    ls_task_start(task, &queue->execution, queue->tasks++, taken);
    ls_metrics_add(queue->execution.runtime.decode_metrics, LS_TASKS, 1);
    return true;
}

/* ---- Steps ---- */

static bool may_plan(const ls_queue *queue) {
    return !queue->planning && !queue->planned && queue->failure.code == LAKESCAN_OK;
}

static bool may_plan_ahead(const ls_queue *queue) {
    return queue->execution.query->limit < 0 && queue->count < PLANNED_SPLITS &&
           queue->held_bytes < PLANNED_BYTES && ls_budget_may_run_ahead(&queue->execution.runtime);
}

bool ls_queue_knows_enough(const ls_queue *queue) {
    return queue->planned || queue->failure.code != LAKESCAN_OK || !may_plan_ahead(queue) ||
           (even_cost(queue) >= MOST_MERGED_COST &&
            queue->splits >= TASKS_PER_THREAD * cores_of(queue));
}

/* The fragment that can get more requests under way, if any. To do so it may wait for a reply, but
 * only for one that was asked for before what the output waits for anyway. */
static ls_fragment *fragment_to_prefetch(const ls_queue *queue, bool busy) {
    ls_fragment *front = queue->fragments;
    if (!front || queue->reach == 0 || queue->execution.throttled_tasks > 0 ||
        !ls_store_has_room(&queue->execution.runtime)) {
        return NULL;
    }
    const uint64_t awaited_ticket = busy ? queue->last_ticket : front->queued.ticket;
    ls_fragment *oldest = NULL;
    int64_t awaited_bytes = 0;
    bool undecided = false;
    size_t left = queue->reach - busy;
    for (ls_fragment *next = front; next && !next->queued.failed && left > 0;
         next = next->next, left--) {
        const ls_prefetch_state state = next->queued.prefetch;
        if (state == LS_PREFETCH_THROTTLED) {
            /* The budget goes in the order of the output, whichever footer came first. */
            return !next->queued.busy && !undecided ? next : oldest;
        }
        undecided |= state != LS_PREFETCH_DONE;
        if (state == LS_PREFETCH_NEW && !next->queued.busy) {
            return awaited_bytes < AWAITED_BYTES ? next : oldest;
        }
        if (state == LS_PREFETCH_WAITING) {
            const uint64_t ticket = next->queued.ticket;
            const bool due = !next->queued.busy && ticket <= awaited_ticket;
            awaited_bytes += next->queued.asked_bytes;
            oldest = due && (!oldest || ticket < oldest->queued.ticket) ? next : oldest;
        }
    }
    return oldest;
}

ls_step ls_queue_urgent_step(const ls_queue *queue, bool eager, bool busy) {
    ls_fragment *fragment = fragment_to_prefetch(queue, busy);
    /* Whatever sends requests goes before whatever waits for replies. */
    const bool sends = fragment && fragment->queued.prefetch != LS_PREFETCH_WAITING;
    if (!sends && may_plan(queue) &&
        (queue->count + busy < queue->reach || (eager && may_plan_ahead(queue)))) {
        return (ls_step){LS_PLAN, NULL};
    }
    return (ls_step){fragment ? LS_PREPARE : LS_NO_STEP, fragment};
}

ls_step ls_queue_next_step(const ls_queue *queue, size_t tasks) {
    if (tasks > 0 && queue->fragments && may_plan(queue) && awaits_plan(queue, queue->fragments)) {
        return (ls_step){LS_PLAN, NULL};
    }
    for (ls_fragment *next = queue->fragments; next && tasks > 0; next = next->next, tasks--) {
        if (next->queued.failed) {
            return (ls_step){LS_NO_STEP, NULL};
        }
        if (!next->queued.busy && !can_take(queue, next)) {
            return (ls_step){LS_PREPARE, next};
        }
    }
    return (ls_step){tasks > 0 && may_plan(queue) ? LS_PLAN : LS_NO_STEP, NULL};
}

void ls_queue_claim(ls_queue *queue, ls_step step) {
    bool *claimed = step.kind == LS_PLAN ? &queue->planning : &step.fragment->queued.busy;
    assert(!*claimed);
    *claimed = true;
}

static void plan(ls_queue *queue) {
    ls_metrics *metrics = queue->execution.runtime.decode_metrics;
    ls_split *split = NULL;
    ls_fragment *fragment = NULL;
    ls_error error;
    ls_mutex_unlock(&queue->mutex);
    ls_status status = queue->planner->next(queue->planner, &split, &error);
    if (status == LAKESCAN_OK && split) {
        status = ls_fragment_create(&queue->execution, split, &fragment, &error);
    }
    ls_mutex_lock(&queue->mutex);
    queue->planning = false;
    queue->planned = !fragment;
    if (fragment) {
        ls_metrics_add(metrics, LS_BYTES_PLANNED, fragment->bytes);
        fragment->split_number = queue->splits++;
        insert(queue, queue->last, fragment);
    } else if (status == LAKESCAN_OK) {
        ls_metrics_add(metrics, LS_PLANS_FINISHED, 1);
    } else if (queue->failure.code == LAKESCAN_OK) {
        ls_error_in_phase(status, LAKESCAN_PHASE_PLAN, &error);
        queue->failure = error;
    }
}

static void prepare(ls_queue *queue, ls_fragment *fragment) {
    const int64_t cost_before = fragment->cost;
    ls_fragment *siblings = NULL;
    ls_error error;
    ls_mutex_unlock(&queue->mutex);
    ls_budget_make_room(&queue->execution.runtime);
    const ls_status status = ls_fragment_prepare(fragment, &queue->execution, &siblings, &error);
    ls_mutex_lock(&queue->mutex);
    if (fragment->queued.prefetch != LS_PREFETCH_DONE) {
        fragment->queued.ticket = ++queue->tickets;
    }
    fragment->queued.busy = false;
    show(fragment);
    queue->total_cost += fragment->cost - cost_before;
    if (siblings) {
        insert(queue, &fragment->next, siblings);
    }
    if (status != LAKESCAN_OK) {
        fail(queue, fragment, &error);
    } else if (fragment->finished) {
        ls_fragment **link = &queue->fragments;
        while (*link != fragment) {
            link = &(*link)->next;
        }
        queue->passed_rows += (double)(fragment->rows.end - fragment->rows.start);
        ls_fragment_free(unlink_fragment(queue, link));
        ls_queue_widen(queue);
    }
}

void ls_queue_run(ls_queue *queue, ls_step step) {
    if (step.kind == LS_PLAN) {
        plan(queue);
    } else {
        prepare(queue, step.fragment);
    }
}
