#include "exec/unit.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a batch costs beside its buffers, for itself and for each column. */
enum { OVERHEAD_BYTES = 512 };

ls_status ls_unit_create(const ls_runtime *runtime, ls_split *split, ls_unit **unit,
                         ls_error *error) {
    *unit = calloc(1, sizeof **unit);
    if (!*unit) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    (*unit)->split = split;
    (*unit)->supply = ls_store_is_remote(runtime, split->path) ? LS_UNASKED : LS_SUPPLIED;
    (*unit)->payload_bytes = split->payload ? strlen(split->payload) : 0;
    (*unit)->bytes = LS_MAX(ls_split_bytes(split), 0);
    return LAKESCAN_OK;
}

static void let_go(ls_unit *unit) {
    ls_split_free(unit->split);
    ls_group_free(unit->group);
    ls_reader_release(unit->reader);
    ls_prefetch_free(&unit->prefetch);
    unit->split = NULL;
    unit->group = NULL;
    unit->reader = NULL;
}

void ls_unit_free_list(ls_unit *unit) {
    while (unit) {
        ls_unit *next = unit->next;
        let_go(unit);
        while (unit->batches) {
            ls_queued_batch *queued = unit->batches;
            unit->batches = queued->next;
            ls_array_release(queued->batch);
            free(queued);
        }
        free(unit);
        unit = next;
    }
}

static ls_status leave_batch(ls_array *batch, ls_step *step, ls_error *error) {
    if (!batch) {
        return LAKESCAN_OK;
    }
    step->batch = malloc(sizeof *step->batch);
    if (!step->batch) {
        ls_array_release(batch);
        return LS_OUT_OF_MEMORY(error);
    }
    const size_t bytes = batch->child_count ? ls_array_size(batch) : 0;
    *step->batch =
        (ls_queued_batch){batch, bytes + (batch->child_count + 1) * OVERHEAD_BYTES, NULL};
    return LAKESCAN_OK;
}

/* The unit keeps the first row group. */
static ls_status share_out(ls_unit *unit, ls_step *step, ls_error *error) {
    ls_reader *reader = unit->reader;
    const int64_t share = unit->bytes / (int64_t)reader->group_count;
    step->supply = ls_source_needs_requests(&reader->file->source) ? LS_UNASKED : LS_SUPPLIED;
    for (size_t i = reader->group_count - 1; i > 0; i--) {
        ls_unit *sibling = malloc(sizeof *sibling);
        LS_TRY_ALLOCATE(sibling, error);
        reader->references++;
        *sibling = (ls_unit){.reader = reader,
                             .index = reader->groups[i],
                             .bytes = share,
                             .next = step->siblings,
                             .supply = step->supply};
        step->siblings = sibling;
        unit->bytes -= share;
    }
    unit->index = reader->groups[0];
    return LAKESCAN_OK;
}

/* The parts share the unit's bytes, and it has nothing left to do. */
static ls_status list_parts(ls_unit *unit, const ls_runtime *runtime, ls_planner *parts,
                            ls_step *step, ls_error *error) {
    int64_t count = 0;
    for (ls_unit **link = &step->siblings;; link = &(*link)->next, count++) {
        ls_split *part = NULL;
        LS_TRY(parts->next(parts, &part, error));
        if (!part) {
            break;
        }
        LS_TRY(ls_unit_create(runtime, part, link, error));
    }
    for (ls_unit *part = step->siblings; part; part = part->next, count--) {
        part->bytes = unit->bytes / LS_MAX(count, 1);
        unit->bytes -= part->bytes;
        if (!part->next) {
            part->prefetch = unit->prefetch; /* the parts open the same files again */
            unit->prefetch = (ls_prefetch){0};
        }
    }
    step->finished = true;
    return LAKESCAN_OK;
}

static ls_status open_whole(ls_unit *unit, const ls_runtime *runtime, const ls_query *query,
                            ls_step *step, ls_error *error) {
    const ls_table_format *format = query->shape.format;
    ls_split *split = unit->split;
    if (split->payload && format && format->expand) {
        ls_planner *parts = NULL;
        LS_TRY(format->expand(runtime, query, split, &parts, error));
        const ls_status status = list_parts(unit, runtime, parts, step, error);
        parts->free(parts);
        return status;
    }
    unit->split = NULL;
    LS_TRY(ls_reader_open(runtime, query, split, &unit->reader, error));
    step->finished = unit->reader->group_count == 0;
    /* With several row groups the step ends here, so that other threads can start on them. */
    return step->finished ? LAKESCAN_OK : share_out(unit, step, error);
}

static bool is_counted(const ls_runtime *runtime, const ls_query *query, const ls_split *split) {
    return query->counting && !runtime->reference && split->rows >= 0 &&
           (split->every_row || query->filter.conjunct_count == 0);
}

/* Asks for what opening a remote split reads. */
static ls_supply ask(ls_unit *unit, const ls_runtime *runtime, const ls_query *query) {
    const ls_table_format *format = query->shape.format;
    const ls_split *split = unit->split;
    if (is_counted(runtime, query, split)) {
        return LS_SUPPLIED;
    }
    if (split->opener) {
        return LS_AWAITING;
    }
    const bool by_rows = strcmp(split->file_format, "avro") == 0;
    ls_prefetch_add(&unit->prefetch, runtime, split->path, split->size,
                    by_rows ? LS_NEED_ALL : LS_NEED_END);
    if (split->payload && format && format->prefetch_payload) {
        format->prefetch_payload(runtime, split, &unit->prefetch);
    }
    return split->size >= 0 && split->size <= LS_SMALL_FILE ? LS_SUPPLIED : LS_AWAITING;
}

static ls_status open_split(ls_unit *unit, const ls_runtime *runtime, const ls_query *query,
                            ls_step *step, ls_error *error) {
    const ls_split *split = unit->split;
    if (is_counted(runtime, query, split)) {
        ls_array *batch = NULL;
        step->finished = true;
        ls_metrics_add(runtime->decode_metrics, LS_ROWS_DELETED, split->deleted_rows);
        if (split->rows > 0) {
            LS_TRY(ls_array_create((ls_type){.kind = LS_STRUCT}, (size_t)split->rows, 0, &batch,
                                   error));
        }
        return leave_batch(batch, step, error);
    }
    /* The reference engine prunes nothing, but must not need a file that the answer doesn't. */
    const bool needless = runtime->reference && ls_split_ruled_out(split, &query->filter);
    const ls_status status = open_whole(unit, runtime, query, step, error);
    ls_prefetch_free(&unit->prefetch);
    if (status == LAKESCAN_NOT_FOUND && needless) {
        *error = (ls_error){0};
        step->finished = true;
        return LAKESCAN_OK;
    }
    if (status == LAKESCAN_NOT_FOUND && query->shape.version >= 0) {
        ls_error_set(error, status,
                     "%s; version %" PRId64 " needs this file, which may have been vacuumed",
                     error->message, query->shape.version);
    }
    return status;
}

static void count_progress(ls_unit *unit, const ls_runtime *runtime, double fraction) {
    const int64_t done = fraction < 1 ? (int64_t)(fraction * (double)unit->bytes) : unit->bytes;
    ls_metrics_add(runtime->decode_metrics, LS_BYTES_FINISHED, done - unit->bytes_done);
    unit->bytes_done = done;
}

static ls_status read_group(ls_unit *unit, ls_errand errand, ls_step *step, ls_error *error) {
    const ls_reader *reader = unit->reader;
    const int64_t rows = reader->file->groups[unit->index].rows;
    ls_array *batch = NULL;
    const bool prepared = unit->group && step->supply != LS_AWAITING;
    LS_TRY(unit->group ? LAKESCAN_OK : ls_group_create(reader, unit->index, &unit->group, error));
    if (!prepared || step->supply == LS_SHORT) {
        LS_TRY(ls_group_prepare(unit->group, &step->supply, error));
    }
    /* Other units get to ask before this one waits for its rows. */
    const bool pause =
        errand == LS_SUPPLY || (!prepared && ls_source_needs_requests(&reader->file->source));
    if (step->supply == LS_AWAITING || (pause && ls_group_progress(unit->group) < rows)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_group_next(unit->group, &batch, error));
    const int64_t progress = ls_group_progress(unit->group);
    step->finished = progress == rows;
    count_progress(unit, reader->runtime, (double)progress / (double)rows);
    if (batch && ls_group_fills_threads(unit->group)) {
        step->bulk =
            (double)ls_array_size(batch) / (double)batch->length * (double)(rows - progress);
    }
    return leave_batch(batch, step, error);
}

ls_status ls_unit_step(ls_unit *unit, const ls_runtime *runtime, const ls_query *query,
                       ls_errand errand, ls_step *step, ls_error *error) {
    *step = (ls_step){.supply = unit->supply, .finished = errand == LS_SKIP};
    if (unit->split && !step->finished) {
        if (unit->supply == LS_UNASKED) {
            step->supply = ask(unit, runtime, query);
            return LAKESCAN_OK;
        }
        LS_TRY(open_split(unit, runtime, query, step, error));
    }
    if (!step->finished && !step->siblings) {
        LS_TRY(read_group(unit, errand, step, error));
    }
    if (step->finished) {
        count_progress(unit, runtime, 1);
        let_go(unit);
    }
    return LAKESCAN_OK;
}
