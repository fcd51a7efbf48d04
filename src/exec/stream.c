/* The scheduler of a stream. The consumer pulls, and works while it waits; workers run ahead of it.
 *
 * States. Each task that has been taken has a slot, in the order of the output. A slot is idle,
 * running one step on some thread, finished or failed, and it goes once it is finished and its
 * batches have been taken. The stream as a whole is active; or suspended, from when the budget
 * has taken its decoders until the consumer is back; or stopped, once its limit is reached or it is
 * being freed.
 *
 * Invariants. The queue's mutex guards all of it, and is never held over a step.
 *   - The consumer may always run the first task, so it never waits for memory or a worker.
 *   - All other work is running ahead, which stops at the stream's share and the context's budget.
 *   - A failure is told when the output reaches it, and nothing behind it is started. Rows, their
 *     order and whether a scan fails are thus the same at any thread count.
 *   - Whoever claims a step asks for one more worker if another is due, and whoever ends one wakes
 *     the consumer. No other thread is woken.
 *
 * Tasks join their own small batches. What is still small the consumer joins, on its way out.
 *
 * Running ahead isn't enough by itself: a row group can decode to more than the whole share. So
 * idle threads also share the columns of a batch (scan/decoding.h). Where that keeps them all busy,
 * neither a large task nor the rest of a row group runs ahead. */
#include "exec/stream.h"

#include <stdlib.h>

#include "column/select.h"
#include "exec/budget.h"
#include "exec/queue.h"
#include "exec/workers.h"

enum {
    AHEAD_BYTES_PER_THREAD = 12 << 20,
    FIRST_TASK_BATCHES = 2, /* what the first task makes ahead of a busy consumer */
    FINISHED_TASKS = 256,   /* that may wait to be taken */
    OVERHEAD_BYTES = 512    /* what a batch costs beside its buffers, for itself and each column */
};

typedef struct waiting_batch {
    ls_chunk chunk;
    size_t bytes;
    struct waiting_batch *next;
} waiting_batch;

typedef struct slot {
    ls_task task;
    enum { IDLE, RUNNING, FINISHED, FAILED } state;
    waiting_batch *batches; /* the oldest first */
    size_t batch_count;
    struct slot *next;
} slot;

struct ls_stream {
    ls_queue queue;
    ls_job job;
    ls_event progress; /* for the consumer */
    ls_budget_member member;
    size_t share;           /* the cap on `waiting_bytes` */
    ls_coalescer coalescer; /* the consumer's, for what tasks were too small to fill */
    int64_t given_rows;     /* likewise */

    bool suspended;
    bool consumer_waits; /* for `progress` */
    bool under_way;      /* a step of a task has ended */
    slot *slots;
    size_t unfinished; /* of them, as are the next three */
    size_t running;
    size_t finished;
    size_t failed;
    size_t waiting_bytes; /* in batches that have not been taken */
    int64_t made_rows;    /* in those and the ones that have, up to INT64_MAX */
    ls_error failure;     /* of the first slot that has failed */

    /* What the latest steps suggest of the next ones: */
    bool columns_suffice; /* sharing them out keeps the threads busy most of the time */
    bool filtered;        /* but not while conjuncts are run */
    double row_bytes;     /* of output, for each row of the files */
    size_t batch_bytes;   /* of the largest */
    _Atomic int64_t start_nanoseconds; /* of the task that ran last */
};

/* What a thread can do next: one of these, or nothing. */
typedef struct work {
    ls_step step;
    slot *slot;
    bool take;
} work;

/* The functions down to `run_job` are called, and return, with the mutex held. */

static const ls_runtime *runtime_of(const ls_stream *stream) {
    return &stream->queue.execution.runtime;
}

static bool has_enough(const ls_stream *stream) {
    const int64_t limit = stream->queue.execution.query->limit;
    return limit >= 0 && stream->made_rows >= limit;
}

/* Paused streams may hold all that the budget allows. Small batches still run ahead then. */
static bool has_room(const ls_stream *stream) {
    const ls_pool *pool = runtime_of(stream)->account->pool;
    return ls_budget_may_run_ahead(runtime_of(stream)) ||
           (!ls_pool_over_limit(pool) &&
            stream->waiting_bytes + stream->batch_bytes < stream->share / 32);
}

static double output_row_bytes(const ls_stream *stream, const ls_fragment *fragment) {
    return LS_MAX(fragment->row_bytes, stream->row_bytes);
}

static double output_bytes(const ls_stream *stream, const ls_fragment *fragment) {
    return output_row_bytes(stream, fragment) * (double)(fragment->rows.end - fragment->rows.start);
}

/* Whether its batches would only push those of the first task out of the caches. */
static bool should_wait(const ls_stream *stream, const ls_fragment *fragment, bool follows) {
    return stream->queue.execution.query->ordered && stream->columns_suffice && !stream->filtered &&
           fragment && (follows || output_bytes(stream, fragment) > 2 * (double)stream->share);
}

/* `one` is NULL for a task that has yet to be taken. */
static bool may_run(const ls_stream *stream, const slot *one, bool consumer) {
    const bool first = one == stream->slots;
    const size_t batches = one ? one->batch_count : 0;
    if (first && consumer) {
        return true;
    }
    if (!first && one && should_wait(stream, one->task.fragments, false)) {
        return false;
    }
    const size_t promised = stream->waiting_bytes + stream->running * stream->batch_bytes;
    return !has_enough(stream) && has_room(stream) &&
           (first ? batches < FIRST_TASK_BATCHES : promised < stream->share);
}

static slot *runnable_slot(const ls_stream *stream, bool consumer) {
    size_t left = stream->unfinished;
    for (slot *one = stream->slots; left > 0 && one->state != FAILED; one = one->next) {
        if (one->state == IDLE && may_run(stream, one, consumer)) {
            return one;
        }
        left -= one->state != FINISHED;
    }
    return NULL;
}

/* How many more tasks may start now. */
static size_t open_places(const ls_stream *stream, bool consumer) {
    const bool may =
        stream->failed == 0 && stream->finished < FINISHED_TASKS && may_run(stream, NULL, consumer);
    return may ? stream->queue.width - stream->unfinished : 0;
}

static bool may_take(const ls_stream *stream) {
    const ls_fragment *front = ls_queue_front(&stream->queue);
    if (!front || stream->unfinished == 0 || !stream->queue.execution.query->ordered) {
        return front != NULL;
    }
    if (front->prefetch == LS_PREFETCH_THROTTLED) {
        return false; /* its thread would wait for a reply, and not help with the first */
    }
    return !should_wait(stream, front, front->follows);
}

/* A task can only run ahead to its end if its output fits into one thread's part of the share. */
static int64_t most_rows(const ls_stream *stream) {
    const ls_fragment *front = ls_queue_front(&stream->queue);
    const double part = (double)stream->share / (double)runtime_of(stream)->threads;
    if (!stream->queue.execution.query->ordered || stream->columns_suffice ||
        (!front->follows && output_bytes(stream, front) <= 4 * part)) {
        return INT64_MAX;
    }
    return (int64_t)(part / LS_MAX(output_row_bytes(stream, front), 1));
}

static work next_work(const ls_stream *stream, bool consumer) {
    const ls_queue *queue = &stream->queue;
    work next = {.take = false};
    if (!consumer && (queue->stopped || stream->suspended)) {
        return next;
    }
    /* The first batch does not wait for planning that it may not need. */
    if (stream->failed == 0 && !has_enough(stream)) {
        next.step = ls_queue_urgent_step(queue, stream->under_way, stream->unfinished > 0);
    }
    if (next.step.kind != LS_NO_STEP || (next.slot = runnable_slot(stream, consumer))) {
        return next;
    }
    const size_t places = open_places(stream, consumer);
    next.take = places > 0 && may_take(stream);
    if (!next.take) {
        next.step = ls_queue_next_step(queue, places);
    }
    return next;
}

static bool is_work(work next) {
    return next.step.kind != LS_NO_STEP || next.slot || next.take;
}

static void call_for_help(ls_stream *stream) {
    ls_workers *workers = runtime_of(stream)->workers;
    if (workers && !stream->job.queued && is_work(next_work(stream, false))) {
        ls_workers_submit(workers, &stream->job);
    }
}

static void remove_if_spent(ls_stream *stream, slot *one) {
    if (one->state != FINISHED || one->batches) {
        return;
    }
    slot **link = &stream->slots;
    while (*link != one) {
        link = &(*link)->next;
    }
    *link = one->next;
    stream->finished--;
    free(one);
}

/* NULL if the queue has failed instead. */
static slot *take_task(ls_stream *stream) {
    slot *made = calloc(1, sizeof *made);
    if (!ls_queue_take(&stream->queue, most_rows(stream), made ? &made->task : NULL)) {
        free(made);
        return NULL;
    }
    slot **link = &stream->slots;
    while (*link) {
        link = &(*link)->next;
    }
    *link = made;
    stream->unfinished++;
    assert(stream->unfinished <= stream->queue.width);
    return made;
}

/* Called without the mutex. */
static ls_status step_task(ls_task *task, waiting_batch **made, ls_chunk *chunk, ls_error *error) {
    LS_TRY(ls_task_step(task, chunk, error));
    const ls_array *batch = chunk->batch;
    if (batch) {
        const size_t bytes = batch->child_count ? ls_array_size(batch) : 0;
        *made = malloc(sizeof **made);
        if (!*made) {
            ls_array_release(chunk->batch);
            return LS_OUT_OF_MEMORY(error);
        }
        **made = (waiting_batch){*chunk, bytes + (batch->child_count + 1) * OVERHEAD_BYTES, NULL};
        ls_budget_add_ahead(&task->execution->runtime, (int64_t)(*made)->bytes);
    }
    return LAKESCAN_OK;
}

static void add_batch(ls_stream *stream, slot *one, waiting_batch *made) {
    waiting_batch **link = &one->batches;
    while (*link) {
        link = &(*link)->next;
    }
    *link = made;
    one->batch_count++;
    stream->waiting_bytes += made->bytes;
    if (__builtin_add_overflow(stream->made_rows, made->chunk.batch->length, &stream->made_rows)) {
        stream->made_rows = INT64_MAX;
    }
}

static void fail(ls_stream *stream, slot *one, const ls_error *error) {
    const slot *first_failed = stream->slots;
    one->state = FAILED;
    stream->failed++;
    while (first_failed->state != FAILED) {
        first_failed = first_failed->next;
    }
    if (first_failed == one) {
        stream->failure = *error;
    }
}

static void run_slot(ls_stream *stream, slot *one) {
    waiting_batch *made = NULL;
    ls_chunk chunk;
    ls_error error;
    assert(one->state == IDLE);
    one->state = RUNNING;
    stream->running++;
    call_for_help(stream);
    ls_mutex_unlock(&stream->queue.mutex);
    const ls_status status = step_task(&one->task, &made, &chunk, &error);
    ls_mutex_lock(&stream->queue.mutex);
    stream->running--;
    if (status != LAKESCAN_OK) {
        fail(stream, one, &error);
        return;
    }
    const size_t bytes = made ? made->bytes : 0;
    stream->batch_bytes = stream->under_way ? LS_MAX(stream->batch_bytes, bytes) : bytes;
    stream->row_bytes = (double)bytes / (double)LS_MAX(chunk.span, 1);
    stream->columns_suffice = one->task.efficiency >= 0.75;
    stream->filtered = one->task.filtered;
    stream->under_way = true;
    stream->start_nanoseconds = one->task.start_nanoseconds;
    one->state = IDLE;
    if (made) {
        add_batch(stream, one, made);
    } else {
        stream->queue.passed_rows += (double)chunk.span;
    }
    if (ls_task_finished(&one->task)) {
        ls_task_free(&one->task);
        one->state = FINISHED;
        stream->unfinished--;
        stream->finished++;
        ls_queue_widen(&stream->queue);
        remove_if_spent(stream, one);
    }
}

/* Does one step; false if there is none to do. */
static bool do_work(ls_stream *stream, bool consumer) {
    const work next = next_work(stream, consumer);
    slot *one = next.take ? take_task(stream) : next.slot;
    if (one) {
        run_slot(stream, one);
    } else if (next.step.kind != LS_NO_STEP) {
        ls_queue_claim(&stream->queue, next.step);
        call_for_help(stream);
        ls_queue_run(&stream->queue, next.step);
    }
    return is_work(next);
}

static bool run_job(void *state) {
    ls_stream *stream = state;
    ls_mutex_lock(&stream->queue.mutex);
    const bool worked = do_work(stream, false);
    if (worked && stream->consumer_waits) {
        stream->consumer_waits = false;
        ls_workers_signal(runtime_of(stream)->workers, &stream->progress);
    }
    const bool again = worked && is_work(next_work(stream, false));
    ls_mutex_unlock(&stream->queue.mutex);
    return again;
}

static bool suspend(void *state, bool *costly) {
    ls_stream *stream = state;
    ls_mutex_lock(&stream->queue.mutex);
    bool all = ls_queue_suspend(&stream->queue, costly);
    stream->suspended = true;
    for (slot *one = stream->slots; one; one = one->next) {
        all = all && one->state != RUNNING;
        if (one->state == IDLE) {
            *costly |= ls_task_suspend(&one->task);
        }
    }
    ls_mutex_unlock(&stream->queue.mutex);
    return all;
}

ls_status ls_stream_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                           bool internal, ls_stream **stream, ls_error *error) {
    ls_stream *made = *stream = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    ls_queue_start(&made->queue, runtime, query, gate, ls_workers_count(runtime->workers) + 1);
    made->queue.execution.internal = internal;
    made->job = (ls_job){run_job, made, .next = NULL};
    made->member = (ls_budget_member){suspend, made, .next = NULL};
    const size_t per_thread = internal ? AHEAD_BYTES_PER_THREAD / 3 : AHEAD_BYTES_PER_THREAD;
    made->share =
        LS_MIN(runtime->threads * per_thread, (size_t)ls_pool_limit(runtime->account->pool) / 4);
    /* Until the first batch has shown otherwise. */
    made->columns_suffice = query->output.child_count >= runtime->threads;
    made->batch_bytes = made->share / runtime->threads;
    return LAKESCAN_OK;
}

const ls_runtime *ls_stream_runtime(const ls_stream *stream) {
    return runtime_of(stream);
}

void ls_stream_set_planner(ls_stream *stream, ls_planner *planner) {
    stream->queue.planner = planner;
}

static ls_chunk pop_batch(ls_stream *stream, slot *one) {
    waiting_batch *waiting = one->batches;
    const ls_chunk chunk = waiting->chunk;
    one->batches = waiting->next;
    one->batch_count--;
    stream->waiting_bytes -= waiting->bytes;
    ls_budget_add_ahead(runtime_of(stream), -(int64_t)waiting->bytes);
    free(waiting);
    return chunk;
}

static slot *slot_with_batch(const ls_stream *stream) {
    slot *one = stream->slots;
    while (!stream->queue.execution.query->ordered && one && !one->batches &&
           one->state != FAILED) {
        one = one->next;
    }
    return one && one->batches ? one : NULL;
}

/* With the mutex held. The chunk has no batch at the end, or once the rows that are held for
 * joining have waited while a full batch's worth went by. */
static ls_status await_chunk(ls_stream *stream, ls_chunk *chunk, ls_error *error) {
    ls_queue *queue = &stream->queue;
    for (;;) {
        stream->suspended = false;
        LS_TRY(ls_runtime_check(runtime_of(stream), error));
        slot *one = slot_with_batch(stream);
        if (one) {
            *chunk = pop_batch(stream, one);
            remove_if_spent(stream, one);
            queue->passed_rows = 0;
            return LAKESCAN_OK;
        }
        if (!ls_coalescer_is_empty(&stream->coalescer) &&
            queue->passed_rows >= (double)queue->execution.query->batch_rows) {
            return LAKESCAN_OK;
        }
        if (stream->slots ? stream->slots->state == FAILED : ls_queue_ended(queue)) {
            *error = stream->slots ? stream->failure : queue->failure;
            return error->code;
        }
        if (!do_work(stream, true)) {
            const uint64_t seen = stream->progress.signals;
            assert(runtime_of(stream)->workers);
            stream->consumer_waits = true;
            ls_mutex_unlock(&queue->mutex);
            ls_workers_wait(runtime_of(stream)->workers, &stream->progress, seen,
                            queue->execution.internal);
            ls_mutex_lock(&queue->mutex);
        }
    }
}

/* Small chunks are joined only until they have the `wanted` rows. */
static ls_status next_chunk(ls_stream *stream, size_t wanted, ls_chunk *chunk, ls_error *error) {
    const ls_execution *execution = &stream->queue.execution;
    ls_coalescer *coalescer = &stream->coalescer;
    for (;;) {
        /* The chunk that ends a run is held until the next call, which may never come. */
        const size_t enough = ls_budget_is_short(&execution->runtime) ? 0 : wanted;
        LS_TRY(ls_coalescer_pop(coalescer, execution, enough, chunk, error));
        if (chunk->batch) {
            return LAKESCAN_OK;
        }
        ls_mutex_lock(&stream->queue.mutex);
        const ls_status status = await_chunk(stream, chunk, error);
        call_for_help(stream);
        ls_mutex_unlock(&stream->queue.mutex);
        if (!chunk->batch) {
            /* The rows before a failure come first, and the next call meets it again. */
            const bool flush = status != LAKESCAN_CANCELLED && !ls_coalescer_is_empty(coalescer);
            return flush ? ls_coalescer_pop(coalescer, execution, 0, chunk, error) : status;
        }
        LS_TRY(ls_coalescer_push(coalescer, execution, *chunk, error));
    }
}

static ls_status next_batch(ls_stream *stream, size_t wanted, ls_array **batch, ls_error *error) {
    const ls_runtime *runtime = runtime_of(stream);
    ls_chunk chunk;
    LS_TRY(next_chunk(stream, wanted, &chunk, error));
    if (!chunk.batch) {
        return LAKESCAN_OK;
    }
    const size_t length = LS_MIN(chunk.batch->length, wanted);
    ls_status status = LAKESCAN_OK;
    /* A count takes the metadata's word for each file's rows. */
    if (__builtin_add_overflow(stream->given_rows, length, &stream->given_rows)) {
        status = LS_CORRUPT(error, "the files claim more rows than a 64-bit count holds");
    } else if (length < chunk.batch->length) {
        status = ls_array_head(runtime, chunk.batch, length, batch, error);
    } else {
        *batch = ls_array_retain(chunk.batch);
    }
    ls_array_release(chunk.batch);
    if (status == LAKESCAN_OK) {
        ls_metrics_add(runtime->decode_metrics, LS_ROWS, (int64_t)length);
        ls_metrics_add(runtime->decode_metrics, LS_BATCHES, 1);
    }
    if (length == wanted) {
        stream->queue.stopped = true;
    }
    return status;
}

ls_status ls_stream_next(ls_stream *stream, ls_array **batch, ls_error *error) {
    const int64_t limit = stream->queue.execution.query->limit;
    const size_t wanted = limit < 0 ? SIZE_MAX : (size_t)(limit - stream->given_rows);
    *batch = NULL;
    if (wanted == 0) {
        return LAKESCAN_OK;
    }
    ls_budget_resume(&stream->member);
    const ls_status status = next_batch(stream, wanted, batch, error);
    if (*batch) {
        ls_budget_rest(runtime_of(stream), &stream->member, stream->start_nanoseconds);
    }
    return ls_error_in_phase(status, LAKESCAN_PHASE_READ, error);
}

void ls_stream_free(ls_stream *stream) {
    if (!stream) {
        return;
    }
    const ls_runtime *runtime = runtime_of(stream);
    stream->queue.stopped = true;
    ls_budget_leave(runtime, &stream->member);
    if (runtime->workers) {
        ls_workers_cancel(runtime->workers, &stream->job);
    }
    for (slot *one = stream->slots, *next; one; one = next) {
        assert(one->state != RUNNING);
        while (one->batches) {
            ls_array_release(pop_batch(stream, one).batch);
        }
        ls_task_free(&one->task);
        next = one->next;
        free(one);
    }
    ls_coalescer_free(&stream->coalescer);
    ls_queue_free(&stream->queue);
    free(stream);
}
