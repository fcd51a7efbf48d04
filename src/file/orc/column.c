/* Cuts a row range into blocks that start at a selected row. The rows between them are passed by a
 * seek as far as the row index allows, and decoded for nothing from there. */
#include "file/orc/column.h"

#include <stdlib.h>

#include "file/orc/nesting.h"
#include "file/orc/statistics.h"
#include "file/orc/strings.h"

/* A larger dictionary costs more to test than pruning by it is likely to save. */
enum { MOST_ENTRIES_TO_TEST = 1 << 16 };

/* What writers compress at a time. A seek decompresses one from its start. */
enum { USUAL_CHUNK = 256 << 10 };

typedef struct orc_column {
    ls_column base;         /* what the scan sees */
    const ls_field *field;  /* the leaf */
    ls_orc_nesting nesting; /* its decoders */
    int64_t next_row;       /* where they stand */
    int64_t pages_kept;     /* row index entries that a row was read from */
    int64_t counted_until;  /* the row after the last of these */
} orc_column;

ls_status ls_orc_column_open(const ls_file *file, size_t group, void *shared, const ls_leaf *leaf,
                             ls_column **column, ls_error *error) {
    (void)file;
    (void)group;
    orc_column *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->field = leaf->path[leaf->depth - 1];
    const ls_status status = ls_orc_nesting_open(&made->nesting, shared, leaf, error);
    if (status != LAKESCAN_OK) {
        ls_orc_column_close(&made->base, false);
        return status;
    }
    made->base.row_bytes = (double)made->nesting.values.width + made->nesting.values.string_bytes;
    const int64_t stride = made->nesting.stripe->file->row_index_stride;
    made->base.seek_bytes = stride > 0 ? USUAL_CHUNK + made->base.row_bytes * (double)stride : 0;
    const ls_orc_values *values = &made->nesting.values;
    made->base.dictionary = values->form == LS_ORC_FORM_CODES &&
                            values->layout->dictionary_size <= (uint64_t)values->stripe->rows / 2;
    *column = &made->base;
    return LAKESCAN_OK;
}

void ls_orc_column_close(ls_column *column, bool finished) {
    orc_column *self = (orc_column *)column;
    const ls_orc_stripe *stripe = self->nesting.stripe;
    if (column->pages) {
        const int64_t all = (int64_t)LS_MAX(ls_orc_row_index_size(stripe), 1);
        column->pages->kept += self->pages_kept;
        column->pages->met += finished ? all : self->pages_kept;
    }
    ls_orc_nesting_close(&self->nesting);
    free(self);
}

ls_bounds ls_orc_column_bounds(const ls_column *column) {
    const orc_column *self = (const orc_column *)column;
    const ls_orc_stripe *stripe = self->nesting.stripe;
    return ls_orc_bounds(stripe, self->field, self->nesting.values.layout->statistics,
                         stripe->rows);
}

/* ORC's Bloom filters are not used: several releases of its writers hashed values wrongly. */
ls_status ls_orc_column_add_probe(ls_column *column, ls_bounds *bounds, ls_error *error) {
    (void)column;
    (void)bounds;
    (void)error;
    return LAKESCAN_OK;
}

ls_status ls_orc_column_add_dictionary(ls_column *column, ls_bounds *bounds, ls_error *error) {
    ls_orc_values *values = &((orc_column *)column)->nesting.values;
    const uint64_t size = values->layout->dictionary_size;
    if (values->form == LS_ORC_FORM_CODES && size > 0 && size <= MOST_ENTRIES_TO_TEST) {
        LS_TRY(ls_orc_dictionary_load(values, error));
        bounds->dictionary = values->dictionary;
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_column_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                                    ls_error *error) {
    orc_column *self = (orc_column *)column;
    ls_orc_nesting *nesting = &self->nesting;
    const ls_orc_stripe *stripe = nesting->stripe;
    ls_orc_row_index *index = &nesting->levels[nesting->level_count - 1].index;
    *count = 0;
    LS_TRY(ls_orc_row_index_load(index, stripe, nesting->values.layout, &nesting->arena, error));
    if (!index->entries) {
        return LAKESCAN_OK;
    }
    *pages = LS_ARENA_NEW(&nesting->arena, ls_page_bounds, ls_orc_row_index_size(stripe));
    LS_TRY_ALLOCATE(*pages, error);
    const int64_t stride = stripe->file->row_index_stride;
    for (int64_t row = 0; row < stripe->rows; row += stride, ++*count) {
        const ls_cursor statistics = ls_orc_row_index_statistics(index, *count);
        (*pages)[*count] = (ls_page_bounds){row, ls_orc_bounds(stripe, self->field, statistics,
                                                               LS_MIN(stride, stripe->rows - row))};
    }
    return LAKESCAN_OK;
}

static ls_status skip_to(orc_column *self, int64_t row, ls_error *error) {
    static const LS_ORC_BLOCK_BITS(NO_ROW);
    const ls_orc_file *file = self->nesting.stripe->file;
    const int64_t stride = file->base.runtime->reference ? 0 : file->row_index_stride;
    if (stride > 0 && row / stride > self->next_row / stride) {
        bool moved = false;
        LS_TRY(ls_orc_nesting_seek(&self->nesting, (size_t)(row / stride), &moved, error));
        self->next_row = moved ? row - row % stride : self->next_row;
    }
    while (self->next_row < row) {
        const int64_t count = LS_MIN(row - self->next_row, LS_ORC_BLOCK);
        LS_TRY(ls_orc_nesting_append(&self->nesting, (size_t)count, NO_ROW, error));
        self->next_row += count;
    }
    return LAKESCAN_OK;
}

/* Counts the row index entry that holds `row`, and gives the number of its rows from there on. */
static size_t enter_page(orc_column *self, int64_t row) {
    if (row >= self->counted_until) {
        const int64_t stride = self->nesting.stripe->file->row_index_stride;
        self->counted_until = stride ? row - row % stride + stride : INT64_MAX;
        self->pages_kept++;
    }
    return (size_t)(self->counted_until - row);
}

ls_status ls_orc_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                             ls_error *error) {
    orc_column *self = (orc_column *)column;
    const uint64_t *selection = range->selection;
    LS_ORC_BLOCK_BITS(keep);
    LS_TRY(ls_orc_nesting_start(&self->nesting, range, error));
    for (size_t at = 0, count;; at += count) {
        at = selection ? ls_bits_find(selection, at, range->rows, true) : at;
        if (at == range->rows) {
            return ls_orc_nesting_finish(&self->nesting, chain, error);
        }
        const int64_t row = range->start + (int64_t)at;
        const size_t in_page = enter_page(self, row);
        count = LS_MIN(LS_MIN(range->rows - at, in_page), LS_ORC_BLOCK);
        if (selection) {
            ls_bits_append(keep, 0, selection, at, count);
        }
        LS_TRY(skip_to(self, row, error));
        LS_TRY(ls_orc_nesting_append(&self->nesting, count, selection ? keep : NULL, error));
        self->next_row += (int64_t)count;
    }
}

/* `kinds` has a bit for each kind of stream, which is wanted at every level of the nesting. */
static void want_streams(const orc_column *self, unsigned kinds, ls_wants *wants) {
    for (size_t i = 0; i < self->nesting.level_count; i++) {
        const ls_orc_layout *layout = self->nesting.levels[i].layout;
        for (size_t kind = 0; layout && kind < LS_ORC_STREAM_KINDS; kind++) {
            if (kinds >> kind & 1) {
                ls_wants_add(wants, layout->streams[kind].offset, layout->streams[kind].length,
                             false);
            }
        }
    }
}

void ls_orc_column_want_index(const ls_column *column, ls_index_use use, ls_wants *wants) {
    const orc_column *self = (const orc_column *)column;
    const ls_orc_values *values = &self->nesting.values;
    const bool dictionary = use >= LS_INDEX_BOUNDS && values->form == LS_ORC_FORM_CODES &&
                            values->layout->dictionary_size <= MOST_ENTRIES_TO_TEST;
    want_streams(self,
                 1U << LS_ORC_ROW_INDEX |
                     (dictionary ? 1U << LS_ORC_LENGTH | 1U << LS_ORC_DICTIONARY_DATA : 0),
                 wants);
}

/* Whole streams, whatever the rows. */
ls_status ls_orc_column_want_rows(ls_column *column, const ls_row_range *ranges, size_t count,
                                  ls_wants *wants, ls_error *error) {
    (void)ranges, (void)count, (void)error;
    want_streams((const orc_column *)column, ~(1U << LS_ORC_ROW_INDEX), wants);
    return LAKESCAN_OK;
}
