#include "exec/prefetch.h"

enum { YIELDING_BYTES = 4 << 20 };

static void ask_for_metadata(ls_group_prefetch *prefetch, const ls_group *group) {
    const ls_file *file = group->reader->file;
    ls_wants wants = {0};
    if (file->format->want_group && group->reader->conforming.read_count > 0) {
        file->format->want_group(file, group->decoding.group, &wants);
        prefetch->metadata = ls_ranges_expect(&file->source, &wants, false);
        ls_ranges_advance(prefetch->metadata);
    }
}

static ls_status want_rows(const ls_group *group, const ls_row_range *ranges, size_t count,
                           ls_wants *wants, ls_error *error) {
    const ls_file_format *format = group->reader->file->format;
    for (size_t i = 0; i < group->reader->conforming.read_count; i++) {
        LS_TRY(format->want_rows(group->decoding.columns[i], ranges, count, wants, error));
    }
    return LAKESCAN_OK;
}

static void want_positions(const ls_group *group, ls_wants *wants) {
    for (size_t i = 0; i < group->reader->conforming.read_count; i++) {
        group->reader->file->format->want_index(group->decoding.columns[i], LS_INDEX_POSITIONS,
                                                wants);
    }
}

static ls_status want_indexes(ls_group_prefetch *prefetch, ls_group *group, const bool *needed,
                              ls_wants *wants, ls_error *error) {
    const ls_reader *reader = group->reader;
    const ls_filter *filter = &reader->query.filter;
    for (size_t i = 0; i < reader->conforming.read_count; i++) {
        LS_TRY(ls_decoding_open(&group->decoding, i, error));
    }
    LS_TRY(want_rows(group, &(ls_row_range){0, group->rows.rows}, 1, wants, error));
    prefetch->whole = ls_wants_bytes(wants) <= LS_SMALL_FILE;
    wants->count = prefetch->whole ? wants->count : 0;
    want_positions(group, wants);
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        if (needed[slot]) {
            reader->file->format->want_index(
                group->decoding.columns[reader->conforming.slots[slot].read],
                filter->columns[slot].wants_probe ? LS_INDEX_PROBE : LS_INDEX_BOUNDS, wants);
        }
    }
    return LAKESCAN_OK;
}

static ls_status ask_for_indexes(ls_group_prefetch *prefetch, ls_group *group, ls_error *error) {
    const bool *needed = NULL;
    ls_wants wants = {0};
    LS_TRY(ls_group_open_filter_columns(group, error));
    LS_TRY(ls_prune_foresee(group->reader, group->decoding.group, group->decoding.columns,
                            &group->arena, &needed, error));
    const ls_status status =
        needed ? want_indexes(prefetch, group, needed, &wants, error) : LAKESCAN_OK;
    prefetch->indexes = ls_ranges_expect(&group->reader->file->source, &wants, false);
    ls_ranges_advance(prefetch->indexes);
    return status;
}

static ls_status ask_for_pages(ls_group_prefetch *prefetch, const ls_group *group,
                               ls_error *error) {
    const ls_reader *reader = group->reader;
    const ls_pruning *pruning = &group->pruning;
    ls_wants wants = {0};
    const ls_status status = want_rows(group, pruning->ranges, pruning->range_count, &wants, error);
    if (!prefetch->indexes && (reader->mask.apply || pruning->open_count > 0)) {
        want_positions(group, &wants); /* runs of rows that are left out are jumped over */
    }
    const bool sparing = reader->query.limit >= 0 && pruning->open_count == 0;
    prefetch->yielding = !sparing && ls_wants_bytes(&wants) > YIELDING_BYTES;
    prefetch->pages = ls_ranges_expect(&reader->file->source, &wants, sparing);
    return status;
}

/* Starts more requests while there is room, and returns whether none is left to start. */
static bool advance(ls_group_prefetch *prefetch) {
    const bool yields = prefetch->yielding;
    prefetch->yielding = false;
    return !yields && ls_ranges_advance(prefetch->metadata) &&
           ls_ranges_advance(prefetch->indexes) && ls_ranges_advance(prefetch->pages);
}

ls_status ls_group_prefetch_step(ls_group_prefetch *prefetch, ls_group *group,
                                 ls_prefetch_state *state, ls_error *error) {
    const bool by_columns = group->reader->file->format->want_rows != NULL;
    *state = LS_PREFETCH_WAITING;
    if (prefetch->stage == LS_STAGE_METADATA) {
        prefetch->stage = LS_STAGE_INDEXES;
        ask_for_metadata(prefetch, group);
        if (prefetch->metadata) {
            return LAKESCAN_OK;
        }
    }
    if (prefetch->stage == LS_STAGE_INDEXES) {
        prefetch->stage = LS_STAGE_PAGES;
        if (by_columns) {
            LS_TRY(ask_for_indexes(prefetch, group, error));
        }
        if (prefetch->indexes) {
            return LAKESCAN_OK;
        }
    }
    if (prefetch->stage == LS_STAGE_PAGES) {
        prefetch->stage = LS_STAGE_PAST;
        LS_TRY(ls_group_prune(group, error));
        if (ls_group_finished(group)) {
            *state = LS_PREFETCH_DONE;
            return LAKESCAN_OK;
        }
        if (by_columns && !prefetch->whole) {
            LS_TRY(ask_for_pages(prefetch, group, error));
        }
    }
    *state = advance(prefetch) ? LS_PREFETCH_DONE : LS_PREFETCH_THROTTLED;
    return LAKESCAN_OK;
}

void ls_group_prefetch_free(ls_group_prefetch *prefetch) {
    ls_ranges_free(prefetch->metadata);
    ls_ranges_free(prefetch->indexes);
    ls_ranges_free(prefetch->pages);
    *prefetch = (ls_group_prefetch){0};
}
