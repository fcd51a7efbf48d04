#include "file/parquet/wants.h"

#include "file/parquet/column.h"

/* A page is read with the start of the header after it. */
enum { HEADER_SLACK = 512 };

static void want_if_usable(const ls_parquet_column *self, ls_byte_range range, ls_wants *wants) {
    if (ls_parquet_index_usable(self->file, range)) {
        ls_wants_add(wants, range.offset, range.length, false);
    }
}

void ls_parquet_want_index(const ls_column *column, ls_index_use use, ls_wants *wants) {
    const ls_parquet_column *self = (const ls_parquet_column *)column;
    const ls_parquet_chunk *chunk = &self->chunk;
    if (!self->pages.index_tried) {
        want_if_usable(self, chunk->offset_index, wants);
    }
    if (use >= LS_INDEX_BOUNDS) {
        want_if_usable(self, chunk->column_index, wants);
    }
    if (use >= LS_INDEX_BOUNDS && chunk->all_dictionary && chunk->dictionary_bytes > 0) {
        ls_wants_add(wants, chunk->pages.offset,
                     LS_MIN(chunk->dictionary_bytes, chunk->pages.length) + HEADER_SLACK, false);
    }
    if (use == LS_INDEX_PROBE) {
        ls_byte_range filter = chunk->bloom_filter;
        filter.length = LS_MAX(filter.length, HEADER_SLACK);
        want_if_usable(self, filter, wants);
    }
}

ls_status ls_parquet_want_rows(ls_column *column, const ls_row_range *ranges, size_t count,
                               ls_wants *wants, ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    ls_pages *pages = &self->pages;
    const bool all = count == 1 && ranges->start == 0 && ranges->end == self->rows;
    if (!all) {
        LS_TRY(ls_pages_load_index(pages, self->rows, error));
    }
    if (all || !pages->index || pages->read_ahead > 0) {
        ls_wants_add(wants, pages->offset, pages->end - pages->offset, false);
        return LAKESCAN_OK;
    }
    const ls_page_location *locations = ls_pages_locations(pages);
    const int64_t dictionary_end = LS_MIN(locations->offset + HEADER_SLACK, pages->end);
    ls_wants_add(wants, pages->offset, self->started ? 0 : dictionary_end - pages->offset, false);
    const ls_row_range *end = ranges + count;
    for (size_t i = 0; i < pages->index_count; i++) {
        const bool last = i + 1 == pages->index_count;
        while (ranges < end && ranges->end <= locations[i].first_row) {
            ranges++;
        }
        if (ranges < end && (last || ranges->start < locations[i + 1].first_row)) {
            const int64_t stop =
                last ? pages->end : LS_MIN(locations[i + 1].offset + HEADER_SLACK, pages->end);
            ls_wants_add(wants, locations[i].offset, stop - locations[i].offset, true);
        }
    }
    return LAKESCAN_OK;
}
