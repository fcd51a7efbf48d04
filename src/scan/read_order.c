#include "scan/read_order.h"

#include <stdlib.h>

/* So many splits are sorted at a time, which bounds the memory. */
enum { MOST_SPLITS = 4096, MOST_PAYLOAD_BYTES = 16 << 20 };

/* The best value that some rows may have. */
typedef struct rank {
    bool known;
    bool descending;
    ls_domain domain;
    ls_value value;
} rank;

static rank rank_of(const ls_query *query, ls_type type, ls_bounds bounds) {
    const bool descending = query->read_order.descending;
    return (rank){descending ? bounds.has_max : bounds.has_min, descending, ls_type_domain(type),
                  descending ? bounds.max : bounds.min};
}

/* Rows without a bound go last, when the threshold can at least filter them. */
static int compare_ranks(const rank *a, const rank *b) {
    if (!a->known || !b->known) {
        return b->known - a->known;
    }
    return a->descending ? ls_value_compare(a->domain, b->value, a->value)
                         : ls_value_compare(a->domain, a->value, b->value);
}

typedef struct ranked_split {
    rank rank;
    size_t number;
    ls_split *split;
} ranked_split;

typedef struct sorter {
    ls_planner base;
    ls_planner *inner;
    bool ended;
    const ls_query *query;
    ls_filter_column column;
    ls_filter columns;
    ls_file_statistics statistics;
    ls_arena arena; /* holds `splits` */
    ranked_split *splits;
    size_t count;
    size_t next;
} sorter;

static int compare_splits(const void *a, const void *b) {
    const ranked_split *left = a, *right = b;
    const int order = compare_ranks(&left->rank, &right->rank);
    return order ? order : (left->number > right->number) - (left->number < right->number);
}

static ls_status rank_split(sorter *self, ranked_split *item, ls_error *error) {
    const ls_field *field = self->column.field;
    ls_bounds *bounds = self->statistics.bounds;
    ls_file_statistics_clear(&self->statistics);
    if (!ls_split_constant_bounds(item->split, field, true, bounds)) {
        LS_TRY(ls_split_read_statistics(item->split, &self->statistics, error));
    }
    item->rank = rank_of(self->query, field->type, *bounds);
    if (item->rank.known && item->rank.domain == LS_DOMAIN_BYTES) {
        ls_slice *bytes = &item->rank.value.bytes;
        bytes->data = ls_arena_copy(&self->arena, *bytes);
        LS_TRY_ALLOCATE(bytes->data, error);
    }
    return LAKESCAN_OK;
}

static ls_status refill(sorter *self, ls_error *error) {
    size_t bytes = 0;
    ls_arena_reset(&self->arena);
    self->splits = NULL;
    self->count = self->next = 0;
    while (self->count < MOST_SPLITS && bytes < MOST_PAYLOAD_BYTES) {
        ranked_split *grown = ls_arena_grow(&self->arena, self->splits, self->count, sizeof *grown);
        LS_TRY_ALLOCATE(grown, error);
        self->splits = grown;
        ranked_split *item = &grown[self->count];
        *item = (ranked_split){.number = self->count};
        LS_TRY(self->inner->next(self->inner, &item->split, error));
        if (!item->split) {
            self->ended = true;
            break;
        }
        self->count++;
        bytes += ls_split_payload_bytes(item->split);
        LS_TRY(rank_split(self, item, error));
    }
    qsort(self->splits, self->count, sizeof *self->splits, compare_splits);
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    sorter *self = (sorter *)planner;
    *split = NULL;
    if (self->next == self->count && !self->ended) {
        LS_TRY(refill(self, error));
    }
    if (self->next < self->count) {
        *split = self->splits[self->next++].split;
    }
    return LAKESCAN_OK;
}

static void free_sorter(ls_planner *planner) {
    sorter *self = (sorter *)planner;
    while (self->next < self->count) {
        ls_split_free(self->splits[self->next++].split);
    }
    self->inner->free(self->inner);
    ls_file_statistics_free(&self->statistics);
    ls_arena_free(&self->arena);
    free(self);
}

ls_status ls_planner_follow_read_order(const ls_query *query, ls_planner **planner,
                                       ls_error *error) {
    if (!query->read_order.column || query->counting || query->describing) {
        return LAKESCAN_OK;
    }
    ls_planner *inner = *planner;
    sorter *made = malloc(sizeof *made);
    *planner = NULL;
    if (!made) {
        inner->free(inner);
        return LS_OUT_OF_MEMORY(error);
    }
    *made = (sorter){{next_split, free_sorter},
                     inner,
                     .query = query,
                     .column = {&query->read_order.column, 1, .field = query->read_order.column},
                     .columns = {&made->column, .column_count = 1}};
    const ls_status status =
        ls_file_statistics_start(&made->statistics, &made->columns, false, error);
    if (status == LAKESCAN_OK) {
        *planner = &made->base;
    } else {
        free_sorter(&made->base);
    }
    return status;
}

/* NULL unless the file has the column, and the query gives it. */
static const ls_conformed *stored_column(const ls_reader *reader, const ls_field *column) {
    for (size_t i = 0; column && i < reader->query.output.child_count; i++) {
        const ls_conformed *node = &reader->conforming.columns[i];
        if (reader->query.output.children[i].origin == column->origin) {
            return node->from == LS_FROM_FILE ? node : NULL;
        }
    }
    return NULL;
}

ls_status ls_reader_follow_read_order(ls_reader *reader, ls_error *error) {
    const ls_file_format *format = reader->file->format;
    const ls_conformed *node = stored_column(reader, reader->query.read_order.column);
    /* In the other formats, opening a row group reads from the file. */
    if (!node || reader->group_count < 2 || format->open_group) {
        return LAKESCAN_OK;
    }
    size_t *first = reader->groups, *last = first + reader->group_count - 1;
    const ls_leaf *leaf = &reader->conforming.reads[node->read].leaf;
    const ls_type type = ls_read_source(&reader->conforming.reads[node->read])->type;
    ls_column *ends[2] = {NULL, NULL};
    LS_TRY(format->open_column(reader->file, *first, NULL, leaf, &ends[0], error));
    const ls_status status = format->open_column(reader->file, *last, NULL, leaf, &ends[1], error);
    if (status == LAKESCAN_OK) {
        const rank front = rank_of(&reader->query, type, format->bounds(ends[0]));
        const rank back = rank_of(&reader->query, type, format->bounds(ends[1]));
        for (const bool reverse = compare_ranks(&back, &front) < 0; reverse && first < last;) {
            const size_t group = *first;
            *first++ = *last;
            *last-- = group;
        }
        format->close_column(ends[1], false);
    }
    format->close_column(ends[0], false);
    return status;
}
