/* Consumes a column's levels and values, a block at a time. */
#include "file/parquet/column.h"

#include "column/select.h"

/* A gap of this many words of the selection is worth skipping. */
enum { LONG_GAP_WORDS = 8, PENDING_STRIDE = LS_BLOCK + LS_PADDING };

#define BAD_LEVELS(error) LS_CORRUPT(error, "a page's levels are malformed or end too early")

/* Levels that have been read from the page, and those of them that belong to selected rows. */
typedef struct level_block {
    size_t count;
    const uint8_t *repetitions; /* NULL outside lists */
    const uint8_t *definitions; /* NULL where `present` tells all */
    const uint64_t *present;    /* set where there is a value; NULL if there always is */
    const uint64_t *keep;       /* NULL if `kept` is `count`, or 0 */
    size_t kept;
} level_block;

static const ls_runtime *runtime_of(const ls_parquet_column *column) {
    return column->file->base.runtime;
}

static ls_status keep_bytes(ls_parquet_column *column, const level_block *part,
                            const uint8_t *bytes, ls_buffer **buffer, ls_error *error) {
    const size_t used = column->levels.count;
    LS_TRY(ls_buffer_reserve(runtime_of(column)->account, buffer,
                             LS_MAX(used + part->kept, column->output.expected), used, error));
    if (part->keep) {
        ls_values_compact(runtime_of(column), bytes, 1, part->keep, part->count,
                          (*buffer)->data + used);
    } else {
        memcpy((*buffer)->data + used, bytes, part->count);
    }
    return LAKESCAN_OK;
}

static ls_status keep_levels(ls_parquet_column *column, const level_block *part, ls_error *error) {
    const ls_runtime *runtime = runtime_of(column);
    ls_levels *levels = &column->levels;
    const size_t total = levels->count + part->kept;
    if (part->repetitions) {
        if (total > column->output.strings.most_bytes / sizeof(int32_t)) {
            return LS_TOO_MANY_BYTES(error);
        }
        LS_TRY(keep_bytes(column, part, part->repetitions, &levels->repetitions, error));
    }
    /* Outside lists they are only needed for the structs above the leaf. */
    if (part->repetitions ||
        (part->definitions && column->path->first_built + 1 < column->path->depth)) {
        LS_TRY(keep_bytes(column, part, part->definitions, &levels->definitions, error));
    }
    if (part->present) {
        LS_BLOCK_BITS(compacted);
        if (part->keep) {
            runtime->kernels->compact_bits(part->present, part->keep, part->count, compacted);
        }
        LS_TRY(ls_buffer_reserve(runtime->account, &levels->present,
                                 ls_bits_bytes(LS_MAX(total, column->output.expected)),
                                 ls_bits_bytes(levels->count), error));
        ls_bits_append(LS_BUFFER_AS(levels->present, uint64_t), levels->count,
                       part->keep ? compacted : part->present, 0, part->kept);
    }
    levels->count = total;
    return LAKESCAN_OK;
}

static ls_status consume(ls_parquet_column *column, const level_block *part, ls_error *error) {
    assert(part->kept <= part->count && part->count <= LS_BLOCK);
    assert((part->keep != NULL) == (part->kept > 0 && part->kept < part->count));
    const ls_kernels *kernels = runtime_of(column)->kernels;
    const size_t values =
        part->present ? kernels->count_bits(part->present, part->count) : part->count;
    const uint64_t *keep = part->keep;
    size_t kept = keep || part->kept == 0 ? part->kept : values;
    LS_BLOCK_BITS(keep_values);
    if (keep && values < part->count) {
        kernels->compact_bits(keep, part->present, part->count, keep_values);
        kept = kernels->count_bits(keep_values, values);
        keep = keep_values;
    }
    if (part->kept > 0) {
        LS_TRY(keep_levels(column, part, error));
    }
    if (kept == 0 || column->leaf->type.kind == LS_NULL) {
        column->page.passed += values;
        return LAKESCAN_OK;
    }
    LS_TRY(ls_data_page_prepare_values(&column->page, &column->pages, error));
    return ls_output_append(&column->output, &column->page.values, values,
                            kept < values ? keep : NULL, kept, error);
}

static bool read_levels(const ls_parquet_column *column, ls_hybrid *levels, size_t count,
                        uint8_t greatest, uint8_t *out) {
    LS_BLOCK_BITS(above);
    if (!ls_hybrid_read8(levels, count, out)) {
        return false;
    }
    runtime_of(column)->kernels->bytes_at_least(out, count, greatest + 1, above);
    return ls_bits_find(above, 0, count, true) == count;
}

/* ---- Outside lists, where a level is a row ---- */

static ls_status consume_rows(ls_parquet_column *column, size_t count, const uint64_t *keep,
                              size_t kept, ls_error *error) {
    assert(count <= LS_BLOCK && count <= column->page.levels_left);
    const uint8_t greatest = column->node->definition_level;
    ls_hybrid *levels = &column->page.definitions;
    LS_BLOCK_OF(uint8_t, definitions);
    LS_BLOCK_BITS(present);
    if (greatest == 1 && !ls_hybrid_read_bits(levels, count, present)) {
        return BAD_LEVELS(error);
    }
    if (greatest > 1) {
        if (!read_levels(column, levels, count, greatest, definitions)) {
            return BAD_LEVELS(error);
        }
        runtime_of(column)->kernels->bytes_at_least(definitions, count, greatest, present);
    }
    column->page.levels_left -= count;
    column->row += (int64_t)count;
    const level_block part = {count,
                              NULL,
                              greatest > 1 ? definitions : NULL,
                              greatest ? present : NULL,
                              kept < count ? keep : NULL,
                              kept};
    return consume(column, &part, error);
}

static ls_status seek(ls_parquet_column *column, int64_t row, ls_error *error) {
    ls_data_page *page = &column->page;
    if (row - column->row >= (int64_t)page->levels_left) {
        column->row += (int64_t)page->levels_left;
        page->levels_left = 0;
        LS_TRY(ls_parquet_column_next_page(column, row, error));
    }
    while (column->row < row) {
        LS_TRY(consume_rows(column, (size_t)LS_MIN(row - column->row, LS_BLOCK), NULL, 0, error));
    }
    return LAKESCAN_OK;
}

/* Cuts a selection that starts with a set bit before its first long gap. */
static size_t before_long_gap(const uint64_t *keep, size_t count) {
    assert(count > 0 && ls_bits_get(keep, 0));
    size_t last = 0;
    for (size_t i = 1; i < ls_bits_words(count) && i - last <= LONG_GAP_WORDS; i++) {
        last = keep[i] ? i : last;
    }
    return last * 64 + 64 - (size_t)__builtin_clzll(keep[last]);
}

static ls_status read_flat(ls_parquet_column *column, const ls_batch_range *range,
                           ls_error *error) {
    const uint64_t *selection = range->selection;
    for (size_t at = 0, count; column->levels.count < range->selected; at += count) {
        at = selection ? ls_bits_find(selection, at, range->rows, true) : at;
        LS_TRY(seek(column, range->start + (int64_t)at, error));
        count = LS_MIN(LS_MIN(range->rows - at, LS_BLOCK), column->page.levels_left);
        size_t kept = count;
        LS_BLOCK_BITS(keep);
        if (selection) {
            ls_bits_append(keep, 0, selection, at, count);
            count = before_long_gap(keep, count);
            kept = runtime_of(column)->kernels->count_bits(keep, count);
        }
        LS_TRY(consume_rows(column, count, keep, kept, error));
    }
    return LAKESCAN_OK;
}

/* ---- Inside lists, where a repetition level of 0 starts a row ---- */

static ls_status refill(ls_parquet_column *column, ls_error *error) {
    assert(column->pending_at == column->pending_end && column->page.levels_left > 0);
    ls_data_page *page = &column->page;
    const size_t count = LS_MIN(page->levels_left, LS_BLOCK);
    LS_TRY(ls_runtime_check(runtime_of(column), error));
    LS_TRY(ls_buffer_reserve(runtime_of(column)->account, &column->pending, 2 * PENDING_STRIDE, 0,
                             error));
    uint8_t *repetitions = column->pending->data;
    if (!read_levels(column, &page->repetitions, count, column->node->repetition_level,
                     repetitions) ||
        !read_levels(column, &page->definitions, count, column->node->definition_level,
                     repetitions + PENDING_STRIDE) ||
        (column->row == 0 && repetitions[0] != 0)) {
        return BAD_LEVELS(error);
    }
    page->levels_left -= count;
    column->pending_at = 0;
    column->pending_end = count;
    return LAKESCAN_OK;
}

/* The first selected row from `row` on, or the range's end. */
static int64_t next_selected(const ls_batch_range *range, int64_t row) {
    const size_t from = (size_t)LS_MAX(row - range->start, 0);
    return range->start + (int64_t)(range->selection
                                        ? ls_bits_find(range->selection, from, range->rows, true)
                                        : from);
}

/* Marks the levels of selected rows. `starts` lists where the rows from `first_row` on begin; the
 * levels before those go on the row before. */
static void mark_selected(const ls_batch_range *range, int64_t first_row, const uint32_t *starts,
                          size_t start_count, size_t count, uint64_t *keep) {
    const int64_t end = first_row + (int64_t)start_count;
    ls_bits_fill(keep, count, false);
    for (int64_t row = next_selected(range, first_row - 1); row < end;) {
        int64_t after = end;
        if (range->selection) {
            after =
                range->start + (int64_t)ls_bits_find(range->selection, (size_t)(row - range->start),
                                                     (size_t)(end - range->start), false);
        }
        ls_bits_assign(keep, row < first_row ? 0 : starts[row - first_row],
                       after < end ? starts[after - first_row] : count, true);
        row = after < end ? next_selected(range, after) : end;
    }
}

/* Consumes the pending levels of the rows before `end`. */
static ls_status consume_pending(ls_parquet_column *column, const ls_batch_range *range,
                                 int64_t end, ls_error *error) {
    assert(column->pending_at < column->pending_end);
    const ls_kernels *kernels = runtime_of(column)->kernels;
    const uint8_t *repetitions = column->pending->data + column->pending_at;
    const int64_t first_row = column->row;
    level_block part = {column->pending_end - column->pending_at, repetitions,
                        repetitions + PENDING_STRIDE, .kept = 0};
    LS_BLOCK_BITS(bits);
    LS_BLOCK_BITS(present);
    LS_BLOCK_OF(uint32_t, starts);
    kernels->bytes_at_least(repetitions, part.count, 1, bits);
    ls_bits_not(bits, part.count);
    size_t rows = kernels->count_bits(bits, part.count);
    const bool all_selected = !range->selection && first_row > range->start;
    if (!all_selected || (int64_t)rows > end - first_row) {
        kernels->list_bits(bits, part.count, starts);
    }
    if ((int64_t)rows > end - first_row) {
        rows = (size_t)(end - first_row);
        part.count = starts[rows];
    }
    part.kept = part.count;
    if (!all_selected) {
        mark_selected(range, first_row, starts, rows, part.count, bits);
        part.kept = kernels->count_bits(bits, part.count);
        part.keep = part.kept > 0 && part.kept < part.count ? bits : NULL;
    }
    kernels->bytes_at_least(part.definitions, part.count, column->node->definition_level, present);
    part.present = present;
    column->pending_at += part.count;
    column->row += (int64_t)rows;
    return consume(column, &part, error);
}

/* One past the range's last selected row. */
static int64_t end_of(const ls_batch_range *range) {
    size_t rows = range->rows;
    while (range->selection && !ls_bits_get(range->selection, rows - 1)) {
        rows--;
    }
    return range->start + (int64_t)rows;
}

static ls_status read_repeated(ls_parquet_column *column, const ls_batch_range *range,
                               ls_error *error) {
    const int64_t end = end_of(range);
    for (;;) {
        if (column->pending_at == column->pending_end) {
            const bool may_continue = ls_parquet_column_row_may_continue(column);
            if (column->page.levels_left == 0 && column->row == end && !may_continue) {
                return LAKESCAN_OK;
            }
            if (column->page.levels_left == 0) {
                LS_TRY(ls_parquet_column_next_page(
                    column, column->row < end ? next_selected(range, column->row) : end, error));
            }
            LS_TRY(refill(column, error));
        }
        LS_TRY(consume_pending(column, range, end, error));
        if (column->pending_at < column->pending_end) {
            return end < column->rows
                       ? LAKESCAN_OK
                       : LS_CORRUPT(error, "its pages hold more rows than its row group");
        }
    }
}

static ls_status read_range(ls_parquet_column *column, const ls_batch_range *range,
                            ls_array **chain, ls_error *error) {
    assert(range->selected > 0 && range->selected <= range->rows);
    assert(column->levels.count == 0);
    const double levels_per_row = (double)column->chunk.level_count / (double)column->rows;
    const double expected = (double)range->selected * levels_per_row;
    const double most = (double)LS_MIN(range->most_bytes, 32U << 20) / 16;
    ls_output_start(&column->output, (size_t)LS_MIN(expected, most), range->most_bytes);
    LS_TRY(column->node->repetition_level ? read_repeated(column, range, error)
                                          : read_flat(column, range, error));
    if (column->levels.count < range->selected) {
        return BAD_LEVELS(error);
    }
    ls_array *leaf = NULL;
    LS_TRY(ls_nesting_build(column->file, column->path, &column->levels, chain, &leaf, error));
    return leaf->type.kind == LS_NULL ? LAKESCAN_OK
                                      : ls_output_finish(&column->output, leaf, error);
}

ls_status ls_parquet_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                                 ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    ls_array *made = NULL;
    const ls_status status = read_range(self, range, &made, error);
    ls_buffer_release(self->levels.present);
    ls_buffer_release(self->levels.definitions);
    ls_buffer_release(self->levels.repetitions);
    self->levels = (ls_levels){0};
    return ls_array_deliver(status, made, chain);
}
