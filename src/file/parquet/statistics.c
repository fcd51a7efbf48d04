#include "file/parquet/statistics.h"

#include <stdalign.h>

#include "column/rebase.h"
#include "file/parquet/column.h"
#include "file/parquet/convert.h"
#include "file/parquet/thrift.h"
#include "file/parquet/writers.h"

/* Statistics of a chunk or a page. A bound's `data` is NULL if it is absent; a count is -1. */
typedef struct statistics {
    ls_slice min;
    ls_slice max;
    int64_t rows;
    int64_t nulls;
    int64_t nans;
} statistics;

static bool decode_bound(const ls_parquet_column *column, ls_slice bytes, ls_value *value) {
    ls_parquet_leaf leaf = *column->leaf;
    if (!bytes.data) {
        return false;
    }
    if (ls_type_domain(leaf.type) == LS_DOMAIN_BYTES) {
        value->bytes = bytes;
        return true;
    }
    if (leaf.physical == LS_PHYSICAL_BYTE_ARRAY) {
        return bytes.length > 0 && ls_decimal_from_bytes(bytes, &value->integer);
    }
    if (bytes.length != leaf.width) {
        return false;
    }
    if (leaf.type.kind == LS_BOOLEAN) {
        value->integer = bytes.data[0] != 0;
        return true;
    }
    alignas(ls_int128) uint8_t slot[sizeof(ls_int128) + LS_PADDING];
    ls_error ignored;
    leaf.rebase = false;
    if (ls_parquet_convert(column->file->base.runtime, &leaf, (const uint8_t *)bytes.data, 1, slot,
                           &ignored) != LAKESCAN_OK) {
        return false;
    }
    *value = ls_value_load(leaf.type, slot);
    /* Low bits are in the order of the stored values only while those are in range. */
    ls_cursor stored = ls_cursor_over(bytes.data, bytes.length);
    return !ls_parquet_narrows(&leaf) || value->integer == (int32_t)ls_cursor_uint32(&stored);
}

/* -1 unless the count can be believed. */
static int64_t null_count(const ls_parquet_column *column, const statistics *given,
                          ls_parquet_doubts doubts) {
    if (column->node->definition_level == 0) {
        return 0;
    }
    const bool doubted = given->nulls == 0 ? doubts.no_nulls : doubts.some_nulls;
    const bool contradicted = given->nulls == given->rows && given->max.length > 0;
    return doubted || contradicted ? -1 : given->nulls;
}

static ls_bounds to_bounds(const ls_parquet_column *column, const statistics *given) {
    const ls_parquet_leaf *leaf = column->leaf;
    ls_bounds bounds = ls_bounds_unknown();
    if (leaf->type.kind == LS_NULL) {
        return ls_bounds_of_constant(leaf->type, NULL);
    }
    const ls_parquet_doubts doubts = ls_parquet_writer_doubts(column);
    ls_bounds_count_nulls(&bounds, given->rows, null_count(column, given, doubts));
    bounds.maybe_nan &= given->nans != 0;
    /* An empty maximum is how some writers say that they have none. */
    if (!leaf->ordered || given->max.length == 0 ||
        !decode_bound(column, given->min, &bounds.min) ||
        !decode_bound(column, given->max, &bounds.max)) {
        return bounds;
    }
    /* A writer that let a NaN into one bound may have spoilt the other too. */
    const bool has_nan = ls_type_domain(leaf->type) == LS_DOMAIN_REAL &&
                         (isnan(bounds.min.real) || isnan(bounds.max.real));
    const bool rebased = leaf->rebase && bounds.min.integer < ls_rebase_threshold(leaf->type);
    bounds.has_min = !has_nan && !rebased &&
                     ls_value_compare(ls_type_domain(leaf->type), bounds.min, bounds.max) <= 0;
    bounds.has_max = bounds.has_min && !doubts.maximum;
    return bounds;
}

static bool has_known_order(const ls_parquet_leaf *leaf) {
    return leaf->signed_order || leaf->type_order;
}

static statistics parse_chunk_statistics(const ls_parquet_column *self, statistics *deprecated) {
    statistics given = {.rows = self->rows, .nulls = -1, .nans = -1};
    ls_cursor cursor = self->chunk.statistics;
    for (ls_thrift_field field = {0}; cursor.at && ls_thrift_next(&cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_BINARY(1): deprecated->max = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_BINARY(2): deprecated->min = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_INTEGER(3): given.nulls = ls_cursor_zigzag(&cursor); break;
        case LS_THRIFT_BINARY(5): given.max = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_BINARY(6): given.min = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_INTEGER(9): given.nans = ls_cursor_zigzag(&cursor); break;
        default: ls_thrift_skip(&cursor, field);
        }
    }
    return given;
}

ls_bounds ls_parquet_chunk_bounds(const ls_column *column) {
    const ls_parquet_column *self = (const ls_parquet_column *)column;
    statistics deprecated = {0};
    statistics given = parse_chunk_statistics(self, &deprecated);
    if (!has_known_order(self->leaf) || ls_parquet_writer_doubts(self).merged_bounds) {
        given.max = (ls_slice){0};
    } else if (self->leaf->signed_order && !given.min.data && !given.max.data) {
        given.min = deprecated.min;
        given.max = deprecated.max;
    }
    return to_bounds(self, &given);
}

bool ls_parquet_chunk_is_believed(const ls_column *column) {
    const ls_parquet_column *self = (const ls_parquet_column *)column;
    statistics deprecated = {0};
    const statistics given = parse_chunk_statistics(self, &deprecated);
    const bool bounded =
        given.min.data || given.max.data || deprecated.min.data || deprecated.max.data;
    return (!bounded || ls_parquet_chunk_bounds(column).has_max) &&
           (given.nulls < 0 ||
            given.nulls == null_count(self, &given, ls_parquet_writer_doubts(self)));
}

ls_status ls_parquet_add_dictionary(ls_column *column, ls_bounds *bounds, ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    if (self->chunk.all_dictionary && self->leaf->physical != LS_PHYSICAL_BOOLEAN) {
        LS_TRY(ls_parquet_column_start(self, error));
        bounds->dictionary = self->output.dictionary;
    }
    return LAKESCAN_OK;
}

/* The lists of a ColumnIndex, by field id. */
enum { NULL_PAGES = 1, MIN_VALUES = 2, MAX_VALUES = 3, NULL_COUNTS = 5, NAN_COUNTS = 8, LISTS };

/* Points a cursor at the first element of each list that has an element for every page. */
static bool find_lists(ls_cursor cursor, size_t pages, ls_cursor lists[LISTS]) {
    for (ls_thrift_field field = {0}; ls_thrift_next(&cursor, &field);) {
        ls_cursor list = cursor;
        if (field.id < LISTS && field.key == LS_THRIFT_LIST(field.id) &&
            ls_thrift_list(&list) == pages) {
            lists[field.id] = list;
        }
        ls_thrift_skip(&cursor, field);
    }
    return !cursor.failed && lists[NULL_PAGES].at && lists[MIN_VALUES].at && lists[MAX_VALUES].at;
}

static ls_bounds next_page_bounds(const ls_parquet_column *column, ls_cursor lists[LISTS],
                                  int64_t rows) {
    statistics given = {.rows = rows, .nulls = -1, .nans = -1};
    const bool null_page = ls_cursor_byte(&lists[NULL_PAGES]) == LS_THRIFT_TYPE_TRUE;
    given.min = ls_thrift_binary(&lists[MIN_VALUES]);
    given.max = ls_thrift_binary(&lists[MAX_VALUES]);
    if (lists[NULL_COUNTS].at) {
        given.nulls = ls_cursor_zigzag(&lists[NULL_COUNTS]);
    }
    if (lists[NAN_COUNTS].at) {
        given.nans = ls_cursor_zigzag(&lists[NAN_COUNTS]);
    }
    /* Some writers call a page null when they only lack its statistics; the count tells. */
    if (null_page) {
        given.max = (ls_slice){0};
        given.nulls = given.nulls == rows ? rows : -1;
    }
    return to_bounds(column, &given);
}

ls_status ls_parquet_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                                 ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    const ls_file *file = &self->file->base;
    const ls_byte_range range = self->chunk.column_index;
    *count = 0;
    if (!ls_parquet_index_usable(self->file, range)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_pages_load_index(&self->pages, self->rows, error));
    const size_t total = self->pages.index_count;
    /* A single page says no more than its chunk, unless that is not believed. */
    if (total < (ls_parquet_writer_doubts(self).merged_bounds ? 1 : 2)) {
        return LAKESCAN_OK;
    }
    LS_TRY(
        ls_source_read(&file->source, range.offset, range.length, &self->column_index, 0, error));
    ls_cursor lists[LISTS] = {{0}};
    if (!find_lists(ls_cursor_over(self->column_index->data, (size_t)range.length), total, lists)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_buffer_reserve(file->runtime->account, &self->page_bounds, total * sizeof **pages, 0,
                             error));
    const ls_page_location *locations = ls_pages_locations(&self->pages);
    *pages = LS_BUFFER_AS(self->page_bounds, ls_page_bounds);
    for (size_t i = 0; i < total; i++) {
        const int64_t start = locations[i].first_row;
        const int64_t end = i + 1 < total ? locations[i + 1].first_row : self->rows;
        (*pages)[i] = (ls_page_bounds){start, next_page_bounds(self, lists, end - start)};
    }
    *count = total;
    return LAKESCAN_OK;
}
