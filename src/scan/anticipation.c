#include "scan/anticipation.h"

enum { YIELDING_BYTES = 4 << 20 };

void ls_anticipate_metadata(ls_anticipation *ahead, const ls_decoding *decoding) {
    const ls_file *file = decoding->reader->file;
    ls_wants wants = {0};
    if (file->format->want_group && decoding->reader->conforming.read_count > 0) {
        file->format->want_group(file, decoding->group, &wants);
        ahead->metadata = ls_ranges_expect(&file->source, &wants, false);
        ls_ranges_advance(ahead->metadata);
    }
}

static ls_status want_rows(const ls_decoding *decoding, const ls_row_range *ranges, size_t count,
                           ls_wants *wants, ls_error *error) {
    const ls_file_format *format = decoding->reader->file->format;
    for (size_t i = 0; i < decoding->reader->conforming.read_count; i++) {
        LS_TRY(format->want_rows(decoding->columns[i], ranges, count, wants, error));
    }
    return LAKESCAN_OK;
}

static void want_positions(const ls_decoding *decoding, ls_wants *wants) {
    for (size_t i = 0; i < decoding->reader->conforming.read_count; i++) {
        decoding->reader->file->format->want_index(decoding->columns[i], LS_INDEX_POSITIONS, wants);
    }
}

static ls_status want_evidence(ls_anticipation *ahead, ls_decoding *decoding, const bool *needed,
                               ls_wants *wants, ls_error *error) {
    const ls_reader *reader = decoding->reader;
    const ls_filter *filter = &reader->query->filter;
    const ls_row_range all = {0, reader->file->groups[decoding->group].rows};
    for (size_t i = 0; i < reader->conforming.read_count; i++) {
        LS_TRY(ls_decoding_open(decoding, i, error));
    }
    LS_TRY(want_rows(decoding, &all, 1, wants, error));
    ahead->whole = ls_wants_bytes(wants) <= LS_SMALL_FILE;
    wants->count = ahead->whole ? wants->count : 0;
    want_positions(decoding, wants);
    for (size_t slot = 0; slot < filter->column_count; slot++) {
        if (needed[slot]) {
            reader->file->format->want_index(
                decoding->columns[reader->conforming.slots[slot].read],
                filter->columns[slot].wants_probe ? LS_INDEX_PROBE : LS_INDEX_BOUNDS, wants);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_anticipate_evidence(ls_anticipation *ahead, ls_decoding *decoding, ls_arena *arena,
                                 ls_error *error) {
    const ls_reader *reader = decoding->reader;
    const bool *needed = NULL;
    ls_wants wants = {0};
    if (!reader->file->format->want_rows) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_prune_foresee(reader, decoding->group, decoding->columns, arena, &needed, error));
    const ls_status status =
        needed ? want_evidence(ahead, decoding, needed, &wants, error) : LAKESCAN_OK;
    ahead->evidence = ls_ranges_expect(&reader->file->source, &wants, false);
    ls_ranges_advance(ahead->evidence);
    return status;
}

ls_status ls_anticipate_rows(ls_anticipation *ahead, const ls_decoding *decoding,
                             const ls_pruning *pruning, ls_error *error) {
    const ls_reader *reader = decoding->reader;
    ls_wants wants = {0};
    if (!reader->file->format->want_rows || ahead->whole) {
        return LAKESCAN_OK;
    }
    const ls_status status =
        want_rows(decoding, pruning->ranges, pruning->range_count, &wants, error);
    if (!ahead->evidence && (reader->mask.apply || pruning->open_count > 0)) {
        want_positions(decoding, &wants); /* runs of rows that are left out are jumped over */
    }
    const bool sparing = reader->query->limit >= 0 && pruning->open_count == 0;
    ahead->yielding = !sparing && ls_wants_bytes(&wants) > YIELDING_BYTES;
    ahead->rows = ls_ranges_expect(&reader->file->source, &wants, sparing);
    return status;
}

bool ls_anticipation_advance(ls_anticipation *ahead) {
    const bool yields = ahead->yielding;
    ahead->yielding = false;
    return !yields && ls_ranges_advance(ahead->metadata) && ls_ranges_advance(ahead->evidence) &&
           ls_ranges_advance(ahead->rows);
}

void ls_anticipation_free(ls_anticipation *ahead) {
    ls_ranges_free(ahead->metadata);
    ls_ranges_free(ahead->evidence);
    ls_ranges_free(ahead->rows);
    *ahead = (ls_anticipation){0};
}
