#include "exec/stream.h"

#include <stdlib.h>

#include "base/cache.h"
#include "column/select.h"
#include "exec/unit.h"
#include "exec/workers.h"

enum {
    AHEAD_BYTES_PER_THREAD = 12 << 20,
    FIRST_UNIT_BATCHES = 2, /* what the first unit makes ahead of a busy consumer */
    WIDEST_REACH = 256,
    AWAITED_BYTES = 16 << 20, /* of footers that are asked for ahead */
    FINISHED_UNITS = 256,     /* that may wait to be taken */
    PLANNED_PAYLOAD_BYTES = 16 << 20,
    PLANNED_UNITS = 4096 /* planning runs this far ahead, so that progress has a total */
};

/* Lends one worker to the stream for one step. */
typedef struct pump {
    ls_task task;
    ls_stream *stream;
    bool busy; /* queued or running */
} pump;

struct ls_stream {
    ls_runtime runtime;
    const ls_query *query;
    ls_gate gate;
    ls_cache cache; /* unused in a stream inside another */
    ls_planner *planner;
    atomic_bool stopped;   /* no more work is wanted */
    pthread_mutex_t mutex; /* guards what follows */
    ls_unit *units;        /* in the order of the output */
    ls_unit **last;        /* the link at their end */
    size_t unit_count;
    size_t payload_bytes; /* in their splits */
    size_t window;        /* the most unfinished units that may be under way */
    size_t reach;         /* the same for units whose requests are; 0 until one is remote */
    uint64_t tickets;     /* handed out so far */
    size_t ahead_bytes;   /* the cap on `waiting_bytes` */
    size_t waiting_bytes; /* in batches that have not been taken */
    int64_t waiting_rows; /* likewise */
    int64_t rows;         /* given to the consumer */
    bool under_way;       /* a batch has been given, or a window has come out empty */
    bool planning;        /* a thread is in the planner */
    bool planned;         /* the planner has ended or failed */
    ls_error failure;     /* the earliest in the output's order; its code is OK if there is none */
    size_t pump_count;
    size_t busy_pumps;
    pump pumps[];
};

/* The functions down to `run_pump` are called, and return, with the mutex held. */

static bool has_enough(const ls_stream *stream) {
    return stream->query->limit >= 0 && stream->waiting_rows >= stream->query->limit - stream->rows;
}

static bool may_run(const ls_stream *stream, const ls_unit *unit) {
    const bool first = unit == stream->units;
    if (first && unit->batch_count == 0) {
        return true;
    }
    if (has_enough(stream) || ls_pool_over_limit(stream->runtime.account->pool)) {
        return false;
    }
    if (!first && unit->supply == LS_SHORT && stream->query->ordered) {
        return false; /* its thread would wait for a reply, and not help with the first */
    }
    if (!first && stream->query->ordered && unit->bulk > 2 * (double)stream->ahead_bytes) {
        return false; /* its batches would only push the first unit's out of the caches */
    }
    return first ? unit->batch_count < FIRST_UNIT_BATCHES
                 : stream->waiting_bytes < stream->ahead_bytes;
}

static ls_unit *runnable_unit(const ls_stream *stream) {
    size_t finished = 0;
    size_t unfinished = 0;
    for (ls_unit *unit = stream->units;
         unit && !unit->failed && unfinished < stream->window && finished < FINISHED_UNITS;
         unit = unit->next) {
        if (!unit->finished && !unit->running && may_run(stream, unit)) {
            return unit;
        }
        *(unit->finished ? &finished : &unfinished) += 1;
    }
    return NULL;
}

/* The unit that can get more requests under way, if any. To do so it may wait for a reply, but only
 * for one that was asked for before what the first unit waits for anyway. */
static ls_unit *unit_to_supply(const ls_stream *stream) {
    const ls_unit *first = NULL;
    ls_unit *oldest = NULL;
    int64_t awaited = 0;
    bool undecided = false;
    size_t left = has_enough(stream) ? 0 : stream->reach;
    const bool room = left > 0 && ls_store_has_room(&stream->runtime);
    for (ls_unit *unit = stream->units; unit && !unit->failed && left > 0;
         unit = unit->next, left--) {
        if (unit->finished) {
            continue;
        }
        first = first ? first : unit;
        if (!room && unit != first) {
            break;
        }
        if (unit->supply == LS_SHORT) {
            /* The budget goes in the order of the output, whichever footer came first. */
            return room && !unit->running && !undecided ? unit : oldest;
        }
        undecided |= unit->supply != LS_SUPPLIED;
        if (unit->supply == LS_UNASKED && !unit->running) {
            return awaited < AWAITED_BYTES ? unit : oldest;
        }
        if (unit->supply == LS_AWAITING) {
            awaited += unit->asked_bytes;
            const bool due = !unit->running && (unit == first || unit->ticket < first->ticket);
            oldest = due && (!oldest || unit->ticket < oldest->ticket) ? unit : oldest;
        }
    }
    return oldest;
}

/* The first batch and a limit do not wait for planning that they may not need. */
static bool wants_plan(const ls_stream *stream) {
    const bool eager = stream->query->limit < 0 && stream->under_way &&
                       stream->payload_bytes < PLANNED_PAYLOAD_BYTES;
    return !stream->planning && !stream->planned && stream->failure.code == LAKESCAN_OK &&
           (stream->unit_count == 0 ||
            (!has_enough(stream) &&
             stream->unit_count < (eager ? PLANNED_UNITS : LS_MAX(stream->window, stream->reach))));
}

static void call_for_help(ls_stream *stream) {
    if (stream->busy_pumps == stream->pump_count || stream->stopped ||
        !(wants_plan(stream) || runnable_unit(stream) || unit_to_supply(stream))) {
        return;
    }
    pump *idle = stream->pumps;
    while (idle->busy) {
        idle++;
    }
    idle->busy = true;
    stream->busy_pumps++;
    ls_workers_submit(stream->runtime.workers, &idle->task);
}

static void plan(ls_stream *stream) {
    ls_split *split = NULL;
    ls_unit *unit = NULL;
    ls_error error;
    stream->planning = true;
    call_for_help(stream);
    pthread_mutex_unlock(&stream->mutex);
    ls_status status = stream->planner->next(stream->planner, &split, &error);
    if (status == LAKESCAN_OK && split) {
        status = ls_unit_create(&stream->runtime, split, &unit, &error);
    }
    ls_lock(&stream->mutex);
    stream->planning = false;
    stream->planned = !unit;
    if (unit) {
        ls_metrics_add(stream->runtime.decode_metrics, LS_BYTES_PLANNED, unit->bytes);
        if (unit->supply != LS_SUPPLIED && stream->reach == 0) {
            stream->reach = stream->query->limit >= 0 ? 1 : WIDEST_REACH;
        }
        stream->payload_bytes += unit->payload_bytes;
        *stream->last = unit;
        stream->last = &unit->next;
        stream->unit_count++;
    } else if (status == LAKESCAN_OK) {
        ls_metrics_add(stream->runtime.decode_metrics, LS_PLANS_FINISHED, 1);
    } else if (stream->failure.code == LAKESCAN_OK) {
        ls_error_in_phase(status, LAKESCAN_PHASE_PLAN, &error);
        stream->failure = error;
    }
}

static void remove_if_spent(ls_stream *stream, ls_unit *unit) {
    if (!unit->finished || unit->batches) {
        return;
    }
    ls_unit **link = &stream->units;
    while (*link != unit) {
        link = &(*link)->next;
    }
    *link = unit->next;
    stream->last = unit->next ? stream->last : link;
    stream->unit_count--;
    stream->payload_bytes -= unit->payload_bytes;
    stream->window = LS_MIN(stream->window + 1, stream->pump_count + 1);
    stream->reach = LS_MIN(2 * stream->reach, WIDEST_REACH);
    free(unit);
}

static void take_results(ls_stream *stream, ls_unit *unit, const ls_step *step) {
    if (step->batch) {
        ls_queued_batch **link = &unit->batches;
        while (*link) {
            link = &(*link)->next;
        }
        *link = step->batch;
        unit->batch_count++;
        stream->waiting_bytes += step->batch->bytes;
        stream->waiting_rows += (int64_t)LS_MIN(step->batch->batch->length, INT32_MAX);
    }
    if (step->siblings) {
        ls_unit **link = &step->siblings->next;
        for (stream->unit_count++; *link; link = &(*link)->next) {
            stream->unit_count++;
        }
        *link = unit->next;
        stream->last = unit->next ? stream->last : link;
        unit->next = step->siblings;
    }
}

static void note_failure(ls_stream *stream, ls_unit *unit, const ls_error *error) {
    const ls_unit *first_failed = stream->units;
    unit->failed = true;
    while (!first_failed->failed) {
        first_failed = first_failed->next;
    }
    if (first_failed == unit) {
        stream->failure = *error;
        ls_error_in_phase(error->code, LAKESCAN_PHASE_READ, &stream->failure);
    }
}

static void run_unit(ls_stream *stream, ls_unit *unit, ls_errand errand) {
    const ls_gate *gate = &stream->gate;
    ls_step step;
    ls_error error;
    unit->running = true;
    call_for_help(stream);
    pthread_mutex_unlock(&stream->mutex);
    const bool skip = unit->split && !unit->split->opener && gate->wanted &&
                      !gate->wanted(gate->state, unit->split);
    const ls_status status =
        ls_unit_step(unit, &stream->runtime, stream->query, skip ? LS_SKIP : errand, &step, &error);
    ls_lock(&stream->mutex);
    unit->running = false;
    take_results(stream, unit, &step);
    if (status != LAKESCAN_OK) {
        note_failure(stream, unit, &error);
        return;
    }
    if (unit->supply == LS_SUPPLIED) {
        stream->under_way |= !step.batch && !step.siblings;
    } else {
        unit->ticket = ++stream->tickets;
        unit->asked_bytes = unit->prefetch.bytes;
    }
    unit->supply = step.supply;
    unit->bulk = step.bulk;
    unit->finished = step.finished;
    remove_if_spent(stream, unit);
}

/* Does one step; false if there is none to do. */
static bool work(ls_stream *stream) {
    ls_unit *unit = runnable_unit(stream);
    ls_unit *hungry = unit_to_supply(stream);
    /* Whatever sends requests goes before whatever waits for replies. */
    const bool asking = hungry && hungry->supply != LS_AWAITING;
    if (!asking && wants_plan(stream) &&
        (!unit || stream->under_way || stream->unit_count < stream->reach)) {
        plan(stream);
    } else if (hungry || unit) {
        run_unit(stream, hungry ? hungry : unit, hungry ? LS_SUPPLY : LS_READ);
    } else {
        return false;
    }
    return true;
}

static void run_pump(void *state) {
    pump *self = state;
    ls_stream *stream = self->stream;
    ls_workers *workers = stream->runtime.workers;
    ls_lock(&stream->mutex);
    if (!stream->stopped) {
        work(stream);
    }
    self->busy = false;
    stream->busy_pumps--;
    call_for_help(stream);
    pthread_mutex_unlock(&stream->mutex);
    ls_workers_notify(workers); /* the stream may be gone by now */
}

ls_status ls_stream_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                           ls_stream **stream, ls_error *error) {
    const size_t helpers = ls_workers_count(runtime->workers);
    ls_stream *made = calloc(1, sizeof *made + helpers * sizeof(pump));
    LS_TRY_ALLOCATE(made, error);
    made->runtime = *runtime;
    /* A stream inside another's planner stops with that one. */
    made->runtime.stopped = runtime->stopped ? runtime->stopped : &made->stopped;
    ls_cache_start(&made->cache);
    made->runtime.cache = runtime->cache ? runtime->cache : &made->cache;
    made->query = query;
    made->gate = gate;
    pthread_mutex_init(&made->mutex, NULL);
    made->last = &made->units;
    /* Under a limit the window widens only as units fall short of it. */
    made->window = query->limit >= 0 ? 1 : helpers + 1;
    made->ahead_bytes = LS_MIN((helpers + 1) * AHEAD_BYTES_PER_THREAD,
                               (size_t)ls_pool_limit(runtime->account->pool) / 4);
    made->pump_count = helpers;
    for (size_t i = 0; i < helpers; i++) {
        made->pumps[i] = (pump){{run_pump, &made->pumps[i], NULL}, made, false};
    }
    *stream = made;
    return LAKESCAN_OK;
}

const ls_runtime *ls_stream_runtime(const ls_stream *stream) {
    return &stream->runtime;
}

void ls_stream_set_planner(ls_stream *stream, ls_planner *planner) {
    stream->planner = planner;
}

static ls_array *take_batch(ls_stream *stream) {
    ls_unit *unit = stream->units;
    for (size_t i = 0; !stream->query->ordered && unit && !unit->batches && !unit->failed &&
                       i < stream->window + FINISHED_UNITS;
         i++) {
        unit = unit->next;
    }
    if (!unit || !unit->batches) {
        return NULL;
    }
    ls_queued_batch *queued = unit->batches;
    ls_array *batch = queued->batch;
    unit->batches = queued->next;
    unit->batch_count--;
    stream->waiting_bytes -= queued->bytes;
    stream->waiting_rows -= (int64_t)LS_MIN(batch->length, INT32_MAX);
    free(queued);
    remove_if_spent(stream, unit);
    return batch;
}

static ls_status await_batch(ls_stream *stream, ls_array **batch, ls_error *error) {
    for (;;) {
        LS_TRY(ls_error_in_phase(ls_runtime_check(&stream->runtime, error), LAKESCAN_PHASE_READ,
                                 error));
        *batch = take_batch(stream);
        if (*batch) {
            return LAKESCAN_OK;
        }
        if (stream->units ? stream->units->failed : stream->planned) {
            *error = stream->failure;
            return error->code;
        }
        const uint64_t epoch = ls_workers_epoch(stream->runtime.workers);
        if (!work(stream)) {
            pthread_mutex_unlock(&stream->mutex);
            ls_workers_wait(stream->runtime.workers, epoch);
            ls_lock(&stream->mutex);
        }
    }
}

ls_status ls_stream_next(ls_stream *stream, ls_array **batch, ls_error *error) {
    const int64_t limit = stream->query->limit;
    const size_t wanted = limit < 0 ? SIZE_MAX : (size_t)(limit - stream->rows);
    ls_array *next = NULL;
    *batch = NULL;
    if (wanted == 0) {
        return LAKESCAN_OK;
    }
    ls_lock(&stream->mutex);
    ls_status status = await_batch(stream, &next, error);
    const size_t length = next ? LS_MIN(next->length, wanted) : 0;
    /* A count takes the metadata's word for each file's rows. */
    if (__builtin_add_overflow(stream->rows, length, &stream->rows)) {
        status = LS_CORRUPT(error, "the files claim more rows than a 64-bit count holds");
        ls_array_replace(&next, NULL);
    }
    stream->under_way = true;
    stream->stopped = stream->stopped || length == wanted;
    call_for_help(stream);
    pthread_mutex_unlock(&stream->mutex);
    if (!next) {
        return status;
    }
    ls_metrics_add(stream->runtime.decode_metrics, LS_ROWS, (int64_t)length);
    ls_metrics_add(stream->runtime.decode_metrics, LS_BATCHES, 1);
    if (length == next->length) {
        *batch = next;
        return LAKESCAN_OK;
    }
    const ls_status cut = ls_array_head(&stream->runtime, next, length, batch, error);
    ls_array_release(next);
    return cut;
}

void ls_stream_free(ls_stream *stream) {
    if (!stream) {
        return;
    }
    ls_workers *workers = stream->runtime.workers;
    ls_lock(&stream->mutex);
    stream->stopped = true;
    for (size_t i = 0; i < stream->pump_count; i++) {
        stream->busy_pumps -=
            stream->pumps[i].busy && ls_workers_withdraw(workers, &stream->pumps[i].task);
    }
    while (stream->busy_pumps > 0) {
        const uint64_t epoch = ls_workers_epoch(workers);
        pthread_mutex_unlock(&stream->mutex);
        ls_workers_wait(workers, epoch);
        ls_lock(&stream->mutex);
    }
    pthread_mutex_unlock(&stream->mutex);
    ls_unit_free_list(stream->units);
    if (stream->planner) {
        stream->planner->free(stream->planner);
    }
    ls_cache_free(&stream->cache);
    pthread_mutex_destroy(&stream->mutex);
    free(stream);
}
