#include "exec/fragment.h"

#include <inttypes.h>
#include <stdlib.h>

/* What it costs to start on a file and on a row group, in bytes that take as long to decode. */
enum { FILE_COST = 16 << 10, GROUP_COST = 4 << 10, SPLIT_BYTES = 2 << 10 };

/* Sizes are only a file's word, and their sums must not overflow. */
static int64_t cost_of(double bytes, double rows, int64_t overhead) {
    return (int64_t)LS_MIN(LS_MAX(bytes, rows), 0x1p36) + overhead;
}

static bool is_counted(const ls_execution *execution, const ls_split *split) {
    return execution->query->counting && !execution->runtime.reference && split->rows >= 0 &&
           (split->every_row || execution->query->filter.conjunct_count == 0);
}

static bool expands(const ls_query *query, const ls_split *split) {
    return split->payload && query->shape.format && query->shape.format->expand;
}

ls_status ls_fragment_create(const ls_execution *execution, ls_split *split, ls_fragment **fragment,
                             ls_error *error) {
    ls_fragment *made = *fragment = calloc(1, sizeof *made);
    if (!made) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    made->split = split;
    made->held_bytes = SPLIT_BYTES + ls_split_payload_bytes(split);
    made->bytes = LS_MAX(ls_split_bytes(split), 0);
    if (is_counted(execution, split)) {
        made->cost = GROUP_COST;
        return LAKESCAN_OK;
    }
    if (made->bytes > 0 && !split->opener && !expands(execution->query, split)) {
        made->cost = cost_of((double)made->bytes, (double)split->rows, FILE_COST);
    }
    if (ls_store_is_remote(&execution->runtime, split->path)) {
        made->prefetch = split->opener ? LS_PREFETCH_WAITING : LS_PREFETCH_NEW;
    }
    return LAKESCAN_OK;
}

static void let_go(ls_fragment *fragment) {
    ls_split_free(fragment->split);
    ls_prefetch_free(&fragment->files);
    ls_group_prefetch_free(&fragment->ranges);
    if (fragment->finished && fragment->precedes && fragment->group) {
        ls_shared_group_park(fragment->shared, fragment->group);
    } else {
        ls_shared_group_retire(fragment->shared, fragment->group, fragment->finished);
    }
    ls_shared_group_release(fragment->shared);
    fragment->split = NULL;
    fragment->group = NULL;
    fragment->shared = NULL;
}

void ls_fragment_free(ls_fragment *fragment) {
    let_go(fragment);
    free(fragment);
}

void ls_fragment_free_list(ls_fragment *fragment) {
    for (ls_fragment *next; fragment; fragment = next) {
        next = fragment->next;
        ls_fragment_free(fragment);
    }
}

static void finish(ls_fragment *fragment, const ls_execution *execution) {
    ls_metrics_add(execution->runtime.decode_metrics, LS_BYTES_FINISHED, fragment->bytes);
    fragment->finished = true;
    fragment->prefetch = LS_PREFETCH_DONE;
    fragment->cost = fragment->bytes = 0;
    let_go(fragment);
}

/* Takes `part` in `whole` off `*amount`, and gives that. */
static int64_t take_share(int64_t *amount, int64_t part, int64_t whole) {
    const int64_t share = part < whole ? (int64_t)((ls_int128)*amount * part / whole) : *amount;
    *amount -= share;
    return share;
}

/* ---- Splits ---- */

static bool is_wanted(const ls_execution *execution, const ls_split *split) {
    const ls_gate *gate = &execution->gate;
    const ls_filter *filter = ls_query_filter(execution->query);
    if (split->opener) {
        return true;
    }
    if (filter != &execution->query->filter && ls_split_ruled_out(split, filter)) {
        ls_metrics_add(execution->runtime.decode_metrics, LS_FILES_KEPT, -1);
        ls_metrics_add(execution->runtime.decode_metrics, LS_FILES_PRUNED, 1);
        return false;
    }
    return !gate->wanted || gate->wanted(gate->state, split);
}

/* Asks for what opening a remote split reads. */
static void ask(ls_fragment *fragment, const ls_execution *execution) {
    const ls_table_format *format = execution->query->shape.format;
    const ls_split *split = fragment->split;
    ls_prefetch_add(&fragment->files, &execution->runtime, split->path, split->size,
                    ls_file_format_need(split->file_format));
    if (split->payload && format && format->prefetch_payload) {
        format->prefetch_payload(&execution->runtime, split, &fragment->files);
    }
    const bool whole = split->size >= 0 && split->size <= LS_SMALL_FILE;
    fragment->prefetch = whole ? LS_PREFETCH_DONE : LS_PREFETCH_WAITING;
}

/* The parts share the fragment's bytes, and it has nothing left to do. */
static ls_status list_parts(ls_fragment *fragment, const ls_execution *execution, ls_planner *parts,
                            ls_fragment **siblings, ls_error *error) {
    int64_t count = 0;
    for (ls_fragment **link = siblings;; link = &(*link)->next, count++) {
        ls_split *part = NULL;
        LS_TRY(parts->next(parts, &part, error));
        if (!part) {
            break;
        }
        LS_TRY(ls_fragment_create(execution, part, link, error));
    }
    for (ls_fragment *part = *siblings; part; part = part->next, count--) {
        part->split_number = fragment->split_number;
        part->bytes = take_share(&fragment->bytes, 1, count);
        if (!part->next) {
            part->files = fragment->files; /* the parts open the same files again */
            fragment->files = (ls_prefetch){0};
        }
    }
    return LAKESCAN_OK;
}

static ls_status become_group(ls_fragment *fragment, ls_reader *reader, size_t index,
                              ls_error *error) {
    const ls_file *file = reader->file;
    const int64_t rows = file->groups[index].rows;
    const double share = (double)rows / (double)LS_MAX(file->rows, rows);
    fragment->rows = (ls_row_range){0, rows};
    fragment->cost = cost_of((double)file->source.size * share, (double)rows, GROUP_COST);
    fragment->prefetch =
        ls_source_needs_requests(&file->source) ? LS_PREFETCH_NEW : LS_PREFETCH_DONE;
    return ls_shared_group_create(reader, index, &fragment->shared, error);
}

/* The fragment keeps the first row group. */
static ls_status list_groups(ls_fragment *fragment, ls_reader *reader, ls_fragment **siblings,
                             ls_error *error) {
    for (size_t i = reader->group_count - 1; i > 0; i--) {
        ls_fragment *sibling = calloc(1, sizeof *sibling);
        LS_TRY_ALLOCATE(sibling, error);
        sibling->next = *siblings;
        sibling->split_number = fragment->split_number;
        sibling->bytes = take_share(&fragment->bytes, 1, (int64_t)i + 1);
        *siblings = sibling;
        LS_TRY(become_group(sibling, reader, reader->groups[i], error));
    }
    return become_group(fragment, reader, reader->groups[0], error);
}

static ls_status open_files(ls_fragment *fragment, ls_execution *execution, ls_fragment **siblings,
                            ls_error *error) {
    const ls_query *query = execution->query;
    ls_split *split = fragment->split;
    if (expands(query, split)) {
        ls_planner *parts = NULL;
        LS_TRY(query->shape.format->expand(&execution->runtime, query, split, &parts, error));
        const ls_status status = list_parts(fragment, execution, parts, siblings, error);
        parts->free(parts);
        return status;
    }
    ls_reader *reader = NULL;
    fragment->split = NULL;
    LS_TRY(ls_reader_open(&execution->runtime, query, split, &reader, error));
    ls_source_stop_keeping(&reader->file->source);
    execution->rows_per_byte =
        (double)reader->file->rows / (double)LS_MAX(reader->file->source.size, 1);
    const ls_status status =
        reader->group_count > 0 ? list_groups(fragment, reader, siblings, error) : LAKESCAN_OK;
    ls_reader_release(reader);
    return status;
}

static ls_status open_split(ls_fragment *fragment, ls_execution *execution, ls_fragment **siblings,
                            ls_error *error) {
    const ls_query *query = execution->query;
    /* The reference engine prunes nothing, but must not need a file that the answer doesn't. */
    const bool needless =
        execution->runtime.reference && ls_split_ruled_out(fragment->split, &query->filter);
    ls_status status = open_files(fragment, execution, siblings, error);
    ls_prefetch_free(&fragment->files);
    if (status == LAKESCAN_NOT_FOUND && needless) {
        *error = (ls_error){0};
        status = LAKESCAN_OK;
    } else if (status == LAKESCAN_NOT_FOUND && query->shape.version >= 0) {
        ls_error_set(error, status,
                     "%s; version %" PRId64 " needs this file, which may have been vacuumed",
                     error->message, query->shape.version);
    }
    if (status == LAKESCAN_OK && !fragment->shared) {
        finish(fragment, execution);
    }
    return status;
}

static ls_status read_count(ls_fragment *fragment, const ls_execution *execution, ls_chunk *chunk,
                            ls_error *error) {
    const ls_split *split = fragment->split;
    chunk->span = (size_t)split->rows;
    ls_metrics_add(execution->runtime.decode_metrics, LS_ROWS_DELETED, split->deleted_rows);
    if (split->rows > 0) {
        LS_TRY(ls_array_create((ls_type){.kind = LS_STRUCT}, chunk->span, 0, &chunk->batch, error));
    }
    finish(fragment, execution);
    return LAKESCAN_OK;
}

/* ---- Row groups ---- */

static bool is_remote(const ls_fragment *fragment) {
    return ls_source_needs_requests(&ls_shared_group_reader(fragment->shared)->file->source);
}

/* Shrinks it to the rows that pruning has left. */
static void estimate(ls_fragment *fragment) {
    const ls_group *group = fragment->group;
    const ls_pruning *pruning = &group->pruning;
    int64_t left = 0;
    for (size_t i = 0; i < pruning->range_count; i++) {
        left += pruning->ranges[i].end - pruning->ranges[i].start;
    }
    fragment->cost = take_share(&fragment->cost, left, group->rows.rows) + 1;
    fragment->rows =
        (ls_row_range){pruning->ranges[0].start, pruning->ranges[pruning->range_count - 1].end};
    fragment->row_bytes = group->test_count == 0 ? group->row_bytes : 0;
    /* A remote row group's requests are planned as one. */
    fragment->seek_rows = is_remote(fragment) ? group->rows.rows : ls_group_seek_rows(group);
    assert(fragment->seek_rows > 0);
}

static ls_status prepare_group(ls_fragment *fragment, const ls_execution *execution,
                               ls_error *error) {
    if (!fragment->group) {
        fragment->group = ls_shared_group_take(fragment->shared, fragment->rows.start);
    }
    if (!fragment->group) {
        LS_TRY(ls_shared_group_open(fragment->shared, &fragment->group, error));
    }
    ls_group *group = fragment->group;
    ls_group_seek(group, fragment->rows);
    if (fragment->prefetch != LS_PREFETCH_DONE) {
        LS_TRY(ls_group_prefetch_step(&fragment->ranges, group, &fragment->prefetch, error));
        if (fragment->prefetch == LS_PREFETCH_WAITING) {
            return LAKESCAN_OK;
        }
    }
    if (!group->pruned) {
        LS_TRY(ls_group_prune(group, error));
    }
    ls_shared_group_count(fragment->shared, group->kept, false);
    fragment->ready = true;
    if (ls_group_finished(group)) {
        finish(fragment, execution);
    } else if (fragment->seek_rows == 0) {
        estimate(fragment);
    }
    return LAKESCAN_OK;
}

/* A new decoder reads pages again, so a filter that keeps tightening is heeded ever more seldom.
 * In a remote file it would fetch them again too. */
static bool should_renew(const ls_fragment *fragment) {
    const size_t ranges_read = fragment->ranges_read;
    const bool power_of_four = (ranges_read & (ranges_read - 1)) == 0 && ranges_read % 3 == 1;
    return fragment->group && ls_reader_is_outdated(fragment->group->reader) &&
           (ranges_read == 0 || (power_of_four && !is_remote(fragment)));
}

static ls_status read_range(ls_fragment *fragment, const ls_execution *execution, ls_chunk *chunk,
                            ls_error *error) {
    if (should_renew(fragment)) {
        ls_shared_group_retire(fragment->shared, fragment->group, false);
        fragment->group = NULL;
        LS_TRY(ls_shared_group_open(fragment->shared, &fragment->group, error));
    }
    if (fragment->ranges_read == 0 || !fragment->group || !fragment->group->pruned ||
        fragment->prefetch == LS_PREFETCH_THROTTLED) {
        LS_TRY(prepare_group(fragment, execution, error));
    }
    if (fragment->finished) {
        return LAKESCAN_OK;
    }
    assert(fragment->group);
    if (fragment->ranges_read++ == 0) {
        ls_shared_group_count(fragment->shared, true, true);
    }
    LS_TRY(ls_group_next(fragment->group, &chunk->batch, &chunk->span, error));
    if (ls_group_finished(fragment->group)) {
        finish(fragment, execution);
        return LAKESCAN_OK;
    }
    ls_row_range *rows = &fragment->rows;
    const int64_t reached = fragment->group->wanted.start;
    ls_metrics_add(execution->runtime.decode_metrics, LS_BYTES_FINISHED,
                   take_share(&fragment->bytes, reached - rows->start, rows->end - rows->start));
    rows->start = reached;
    return LAKESCAN_OK;
}

/* A fragment that has failed is not finished, so it still has its file. */
static ls_status blame(ls_status status, const ls_fragment *fragment, ls_error *error) {
    return status == LAKESCAN_OK
               ? status
               : ls_file_blame(status, ls_shared_group_reader(fragment->shared)->split->path,
                               error);
}

ls_status ls_fragment_prepare(ls_fragment *fragment, ls_execution *execution,
                              ls_fragment **siblings, ls_error *error) {
    assert(!fragment->finished);
    *siblings = NULL;
    if (fragment->split) {
        if (!is_wanted(execution, fragment->split)) {
            finish(fragment, execution);
        } else if (is_counted(execution, fragment->split)) {
            fragment->ready = true;
        } else if (fragment->prefetch == LS_PREFETCH_NEW) {
            ask(fragment, execution);
        } else {
            LS_TRY(open_split(fragment, execution, siblings, error));
        }
    }
    /* With several row groups the step ends here, so that other threads can start on them. */
    if (!fragment->shared || *siblings) {
        return LAKESCAN_OK;
    }
    return blame(prepare_group(fragment, execution, error), fragment, error);
}

ls_status ls_fragment_read(ls_fragment *fragment, const ls_execution *execution, ls_chunk *chunk,
                           ls_error *error) {
    assert(fragment->ready && !fragment->finished);
    *chunk = (ls_chunk){.split_number = fragment->split_number};
    if (fragment->split) {
        return read_count(fragment, execution, chunk, error);
    }
    return blame(read_range(fragment, execution, chunk, error), fragment, error);
}

ls_status ls_fragment_cut(ls_fragment *fragment, int64_t rows, ls_fragment **front,
                          ls_error *error) {
    const int64_t all = fragment->rows.end - fragment->rows.start;
    assert(fragment->ready && fragment->prefetch == LS_PREFETCH_DONE && rows > 0 && rows < all);
    ls_fragment *made = *front = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = *fragment;
    made->next = NULL;
    made->held_bytes = 0;
    made->cost = take_share(&fragment->cost, rows, all);
    made->bytes = take_share(&fragment->bytes, rows, all);
    made->rows.end = fragment->rows.start += rows;
    made->precedes = fragment->follows = true;
    ls_shared_group_retain(made->shared);
    fragment->group = NULL;
    return LAKESCAN_OK;
}

bool ls_fragment_suspend(ls_fragment *fragment, const ls_execution *execution) {
    enum { CHEAP_BATCHES = 4 };
    if (fragment->split && fragment->files.count > 0 && !fragment->split->opener) {
        ls_prefetch_free(&fragment->files);
        fragment->prefetch = LS_PREFETCH_NEW;
        return true;
    }
    if (!fragment->shared) {
        return false;
    }
    const bool long_seek =
        (size_t)LS_MIN(fragment->seek_rows, fragment->rows.start) / CHEAP_BATCHES >=
        execution->query->batch_rows;
    ls_group_prefetch_free(&fragment->ranges);
    ls_shared_group_retire(fragment->shared, fragment->group, false);
    ls_shared_group_suspend(fragment->shared);
    fragment->group = NULL;
    fragment->ready = false;
    fragment->prefetch = is_remote(fragment) ? LS_PREFETCH_NEW : LS_PREFETCH_DONE;
    return long_seek || is_remote(fragment);
}
