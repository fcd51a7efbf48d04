/* A column's life and its way from page to page; column_read.c consumes the pages. */
#include "file/parquet/column.h"

#include <stdlib.h>

#include "file/parquet/convert.h"

/* One page is decompressed twice, and so is a dictionary that all pages use. Inside lists only an
 * offset index tells which; without one, all before it are. */
static double seek_bytes(const ls_parquet_column *column) {
    enum { USUAL_PAGE = 1 << 20 };
    const ls_parquet_chunk *chunk = &column->chunk;
    const double bytes = (double)LS_MAX(chunk->uncompressed_size, 1);
    if (column->node->repetition_level > 0 &&
        !ls_parquet_index_usable(column->file, chunk->offset_index)) {
        return bytes;
    }
    const double page = chunk->data_page_count > 0 ? bytes / (double)chunk->data_page_count
                                                   : LS_MIN(bytes, USUAL_PAGE);
    return page + (double)(chunk->all_dictionary ? chunk->dictionary_bytes : 0);
}

/* A narrow decimal is never narrower than what is stored, so no value can fail to fit. */
static ls_parquet_leaf decoded_leaf(const ls_parquet_column *column) {
    ls_parquet_leaf leaf = *column->leaf;
    if (ls_type_is_narrow_decimal(column->path->wanted) && leaf.width > 0 &&
        leaf.width <= sizeof(int64_t) && !column->file->base.runtime->reference) {
        leaf.type = column->path->wanted;
        leaf.type.kind = leaf.width > sizeof(int32_t) ? LS_DECIMAL64 : leaf.type.kind;
    }
    return leaf;
}

/* Writers start every column with a dictionary, so in a small file even one of distinct values has
 * it. Only the size of its page tells those apart. Not all writers count their pages' encodings. */
static bool has_useful_dictionary(const ls_parquet_chunk *chunk) {
    enum { SMALL_PAGE = 128 };
    return (chunk->data_page_count > 0 ? chunk->all_dictionary : chunk->any_dictionary) &&
           chunk->dictionary_bytes - SMALL_PAGE <= chunk->level_count;
}

static ls_status prepare(ls_parquet_column *column, size_t group, ls_error *error) {
    const ls_parquet_chunk *chunk = &column->chunk;
    const ls_runtime *runtime = column->file->base.runtime;
    LS_TRY(ls_parquet_chunk_parse(column->file, group, column->node->leaf, &column->chunk, error));
    if (chunk->level_count < column->rows ||
        (chunk->level_count > column->rows && column->node->repetition_level == 0)) {
        return LS_CORRUPT(error, "its chunk does not have the rows of row group %zu", group);
    }
    ls_pages_start(&column->pages, column->file, chunk);
    column->page.values = (ls_values){.runtime = runtime, .leaf = column->leaf};
    column->decoded = decoded_leaf(column);
    column->output = (ls_output){.runtime = runtime,
                                 .leaf = &column->decoded,
                                 .as_binary = column->path->wanted.kind == LS_BINARY};

    const double rows = (double)LS_MAX(column->rows, 1);
    const double levels = (double)LS_MAX(chunk->level_count, 1);
    const size_t width = ls_parquet_converted_width(&column->decoded);
    if (width == 0) {
        column->output.string_bytes = (double)LS_MAX(chunk->uncompressed_size, 0) / levels;
    }
    column->base.row_bytes =
        (width ? (double)width : sizeof(int32_t) + column->output.string_bytes) * levels / rows;
    column->base.seek_bytes = seek_bytes(column);
    column->base.dictionary = has_useful_dictionary(chunk);
    return LAKESCAN_OK;
}

ls_status ls_parquet_column_open(const ls_file *file, size_t group, void *shared,
                                 const ls_leaf *leaf, ls_column **column, ls_error *error) {
    (void)shared;
    ls_parquet_column *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->file = (const ls_parquet_file *)file;
    made->path = leaf;
    made->node = &made->file->schema.nodes[leaf->path[leaf->depth - 1]->origin];
    made->leaf = &made->file->schema.leaves[made->node->leaf];
    made->rows = file->groups[group].rows;
    const ls_status status = prepare(made, group, error);
    if (status != LAKESCAN_OK) {
        free(made);
        return status;
    }
    *column = &made->base;
    return LAKESCAN_OK;
}

void ls_parquet_column_close(ls_column *column, bool finished) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    const size_t total = LS_MAX(self->pages.index_count, (size_t)self->chunk.data_page_count);
    if (column->pages) {
        column->pages->kept += (int64_t)self->pages_kept;
        column->pages->met += (int64_t)LS_MAX(self->pages_seen, finished ? total : 0);
    }
    ls_pages_free(&self->pages);
    ls_data_page_free(&self->page);
    ls_output_free(&self->output);
    ls_buffer_release(self->pending);
    ls_buffer_release(self->bloom_filter);
    ls_buffer_release(self->column_index);
    ls_buffer_release(self->page_bounds);
    free(self);
}

/* The next of the pages is the dictionary. */
static ls_status load_dictionary(ls_parquet_column *column, ls_pages *pages, ls_error *error) {
    const ls_page_header *header = &pages->header;
    if (header->encoding != LS_ENCODING_PLAIN && !ls_encoding_uses_dictionary(header->encoding)) {
        return LS_UNSUPPORTED(error, "dictionary encoding %d is not supported", header->encoding);
    }
    ls_cursor bytes;
    LS_TRY(ls_pages_load(pages, &bytes, error));
    LS_TRY(ls_pages_decompress(pages, bytes, (size_t)header->uncompressed_size, &bytes, error));
    LS_TRY(ls_output_load_dictionary(&column->output, bytes, (size_t)header->count, error));
    ls_buffer_drop(&pages->plain);
    return LAKESCAN_OK;
}

static ls_status load_deferred_dictionary(ls_parquet_column *column, ls_error *error) {
    ls_pages pages;
    column->dictionary_deferred = false;
    ls_pages_start(&pages, column->file, &column->chunk);
    ls_status status = ls_pages_peek(&pages, error);
    if (status == LAKESCAN_OK) {
        status = load_dictionary(column, &pages, error);
    }
    ls_pages_free(&pages);
    return status;
}

/* Writers give up on a dictionary that grows large, so later rows may well not need one. */
static ls_status start(ls_parquet_column *column, int64_t row, ls_error *error) {
    enum { LARGE_DICTIONARY = 256 << 10 };
    ls_pages *pages = &column->pages;
    if (column->started) {
        return LAKESCAN_OK;
    }
    column->started = true;
    LS_TRY(ls_pages_peek(pages, error));
    if (pages->header.type != LS_DICTIONARY_PAGE) {
        return LAKESCAN_OK;
    }
    column->dictionary_deferred = row > 0 && pages->header.uncompressed_size >= LARGE_DICTIONARY &&
                                  !column->file->base.runtime->reference;
    if (column->leaf->type.kind == LS_NULL || column->dictionary_deferred) {
        ls_pages_skip(pages);
        return LAKESCAN_OK;
    }
    return load_dictionary(column, pages, error);
}

ls_status ls_parquet_column_start(ls_parquet_column *column, ls_error *error) {
    return start(column, 0, error);
}

/* Where there is an offset index, every page starts a row. */
static ls_status jump(ls_parquet_column *column, int64_t row, ls_error *error) {
    ls_pages *pages = &column->pages;
    if (row <= column->row || column->file->base.runtime->reference) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_pages_load_index(pages, column->rows, error));
    size_t page = column->pages_seen;
    while (page + 1 < pages->index_count && ls_pages_locations(pages)[page + 1].first_row <= row) {
        page++;
    }
    if (page > column->pages_seen) {
        column->pages_seen = page;
        ls_pages_jump(pages, page);
        column->row = ls_pages_locations(pages)[page].first_row;
    }
    return LAKESCAN_OK;
}

static bool agrees_with_index(const ls_parquet_column *column) {
    const ls_pages *pages = &column->pages;
    const size_t page = column->pages_seen;
    return !pages->index ||
           (page < pages->index_count && ls_pages_locations(pages)[page].first_row == column->row);
}

ls_status ls_parquet_column_next_page(ls_parquet_column *column, int64_t row, ls_error *error) {
    const ls_runtime *runtime = column->file->base.runtime;
    const ls_page_header *header = &column->pages.header;
    const bool flat = column->node->repetition_level == 0;
    LS_TRY(start(column, row, error));
    LS_TRY(jump(column, row, error));
    for (;; ls_pages_skip(&column->pages)) {
        LS_TRY(ls_runtime_check(runtime, error));
        LS_TRY(ls_pages_peek(&column->pages, error));
        if (header->type == LS_DICTIONARY_PAGE) {
            return LS_CORRUPT(error, "a dictionary page is not the first of its chunk");
        }
        if (header->type == LS_INDEX_PAGE || header->count == 0) {
            continue;
        }
        if (!agrees_with_index(column)) {
            return LS_CORRUPT(error, "its offset index does not agree with its pages");
        }
        column->levels_seen += header->count;
        if (column->levels_seen > column->chunk.level_count) {
            return LS_CORRUPT(error, "its pages hold more values than its chunk");
        }
        column->pages_seen++;
        /* Inside lists, only the levels tell how many rows a page has. */
        if (!flat || column->row + header->count > row) {
            column->pages_kept++;
            if (column->dictionary_deferred && column->leaf->type.kind != LS_NULL &&
                ls_encoding_uses_dictionary(header->encoding)) {
                LS_TRY(load_deferred_dictionary(column, error));
            }
            return ls_data_page_load(&column->page, &column->pages, column->node, error);
        }
        column->row += header->count;
    }
}

bool ls_parquet_column_row_may_continue(const ls_parquet_column *column) {
    return !column->pages.index && column->levels_seen < column->chunk.level_count;
}
