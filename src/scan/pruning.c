#include "scan/pruning.h"

#include "column/cast.h"

/* The pages of one slot, as the sweep passes over them. */
typedef struct page_cursor {
    ls_page_bounds *pages; /* those that the sweep has not reached */
    size_t count;          /* how many they are */
} page_cursor;

typedef struct pruner {
    const ls_reader *reader;
    ls_row_group group;
    ls_column *const *columns;
    ls_arena *arena;
    ls_bounds *bounds;    /* by slot */
    bool *needed;         /* by slot: an open conjunct reads it, and it is a leaf of the file */
    page_cursor *cursors; /* by slot */
    ls_pruning *result;
    ls_error *error;
} pruner;

static const ls_read *read_of(const pruner *prune, size_t slot) {
    const ls_conforming *conforming = &prune->reader->conforming;
    return &conforming->reads[conforming->slots[slot].read];
}

static bool has_file_bounds(const pruner *prune, size_t slot) {
    const ls_conformed *node = &prune->reader->conforming.slots[slot];
    return node->from == LS_FROM_FILE && !node->constant && !ls_type_is_nested(node->field->type) &&
           !read_of(prune, slot)->converted;
}

static ls_column *column_of(const pruner *prune, size_t slot) {
    return prune->columns[prune->reader->conforming.slots[slot].read];
}

static ls_bounds in_table_type(const pruner *prune, size_t slot, ls_bounds bounds) {
    const ls_read *read = read_of(prune, slot);
    const ls_type from = ls_read_source(read)->type;
    bounds.has_min = bounds.has_min && ls_value_cast(from, read->target->type, &bounds.min);
    bounds.has_max = bounds.has_max && ls_value_cast(from, read->target->type, &bounds.max);
    ls_bounds_allow_padding(&bounds, read->target, prune->arena);
    return bounds;
}

static ls_bounds first_bounds(const pruner *prune, size_t slot) {
    const ls_conformed *node = &prune->reader->conforming.slots[slot];
    if (has_file_bounds(prune, slot)) {
        return in_table_type(prune, slot,
                             prune->reader->file->format->bounds(column_of(prune, slot)));
    }
    if (node->from == LS_FROM_FILE) {
        return ls_bounds_unknown();
    }
    const ls_constant *constant = node->constant;
    ls_bounds bounds = ls_bounds_of_constant(node->field->type, constant ? &constant->value : NULL);
    if (constant && constant->plus_position) {
        bounds.min.integer += prune->group.first_row;
        bounds.max.integer += prune->group.first_row + prune->group.rows - 1;
    }
    return bounds;
}

/* Drops the conjuncts that every row meets; false if no row meets one. */
static bool evaluate_open(pruner *prune) {
    ls_pruning *result = prune->result;
    const size_t count = result->open_count;
    memset(prune->needed, 0, prune->reader->query.filter.column_count * sizeof(bool));
    result->open_count = 0;
    for (size_t i = 0; i < count; i++) {
        const ls_conjunct *conjunct = result->open[i];
        const ls_verdict verdict = ls_conjunct_evaluate_bounds(conjunct, prune->bounds);
        if (verdict == LS_NO_ROW) {
            return false;
        }
        if (verdict == LS_SOME_ROWS) {
            result->open[result->open_count++] = conjunct;
            for (size_t j = 0; j < conjunct->slot_count; j++) {
                const size_t slot = conjunct->slots[j];
                prune->needed[slot] = has_file_bounds(prune, slot);
            }
        }
    }
    return true;
}

typedef enum evidence { PROBE, DICTIONARY, PAGES } evidence;

static ls_status fetch_for_slot(pruner *prune, size_t slot, evidence kind) {
    const ls_file_format *format = prune->reader->file->format;
    const ls_read *read = read_of(prune, slot);
    const ls_type from = ls_read_source(read)->type;
    ls_column *column = column_of(prune, slot);
    if (kind == PAGES) {
        page_cursor *cursor = &prune->cursors[slot];
        return format->page_bounds(column, &cursor->pages, &cursor->count, prune->error);
    }
    if (read->target->char_length) {
        return LAKESCAN_OK; /* the file may hold a value with any share of its padding */
    }
    if (kind == DICTIONARY && ls_type_equal(from, read->target->type)) {
        return format->add_dictionary(column, &prune->bounds[slot], prune->error);
    }
    if (kind == PROBE && prune->reader->query.filter.columns[slot].wants_probe &&
        ls_cast_keeps_values(from, read->target->type)) {
        return format->add_probe(column, &prune->bounds[slot], prune->error);
    }
    return LAKESCAN_OK;
}

static ls_status fetch(pruner *prune, evidence kind) {
    for (size_t slot = 0; slot < prune->reader->query.filter.column_count; slot++) {
        if (prune->needed[slot]) {
            const ls_leaf *leaf = &read_of(prune, slot)->leaf;
            LS_TRY(ls_blame_column(fetch_for_slot(prune, slot, kind), leaf->path, leaf->depth,
                                   prune->error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status add_range(pruner *prune, int64_t start, int64_t end) {
    ls_pruning *result = prune->result;
    const size_t count = result->range_count;
    if (count > 0 && result->ranges[count - 1].end == start) {
        result->ranges[count - 1].end = end;
        return LAKESCAN_OK;
    }
    result->ranges = ls_arena_grow(prune->arena, result->ranges, count, sizeof(ls_row_range));
    LS_TRY_ALLOCATE(result->ranges, prune->error);
    result->ranges[result->range_count++] = (ls_row_range){start, end};
    return LAKESCAN_OK;
}

/* Columns break their pages at different rows, so this tests each run between any two breaks. */
static ls_status sweep_pages(pruner *prune) {
    const ls_pruning *result = prune->result;
    const size_t slots = prune->reader->query.filter.column_count;
    for (size_t slot = 0; slot < slots; slot++) {
        prune->bounds[slot].dictionary = NULL;
    }
    for (int64_t start = 0, end; start < prune->group.rows; start = end) {
        end = prune->group.rows;
        for (size_t slot = 0; slot < slots; slot++) {
            page_cursor *cursor = &prune->cursors[slot];
            if (cursor->count > 0 && cursor->pages->first_row == start) {
                prune->bounds[slot] = in_table_type(prune, slot, cursor->pages->bounds);
                cursor->pages++;
                cursor->count--;
            }
            end = cursor->count > 0 ? LS_MIN(end, cursor->pages->first_row) : end;
        }
        bool possible = true;
        for (size_t i = 0; possible && i < result->open_count; i++) {
            possible = ls_conjunct_evaluate_bounds(result->open[i], prune->bounds) != LS_NO_ROW;
        }
        if (possible) {
            LS_TRY(add_range(prune, start, end));
        }
    }
    return LAKESCAN_OK;
}

static ls_status start(pruner *prune) {
    const ls_filter *filter = &prune->reader->query.filter;
    ls_pruning *result = prune->result;
    *result = (ls_pruning){
        .open = LS_ARENA_NEW(prune->arena, const ls_conjunct *, filter->conjunct_count),
        .open_count = filter->conjunct_count};
    prune->bounds = LS_ARENA_NEW(prune->arena, ls_bounds, filter->column_count);
    prune->needed = LS_ARENA_NEW(prune->arena, bool, filter->column_count);
    prune->cursors = LS_ARENA_NEW(prune->arena, page_cursor, filter->column_count);
    LS_TRY_ALLOCATE(result->open && prune->bounds && prune->needed && prune->cursors, prune->error);
    for (size_t i = 0; i < filter->conjunct_count; i++) {
        result->open[i] = &filter->conjuncts[i];
    }
    for (size_t slot = 0; !prune->reader->runtime->reference && slot < filter->column_count;
         slot++) {
        prune->bounds[slot] = first_bounds(prune, slot);
    }
    return LAKESCAN_OK;
}

ls_status ls_prune_group(const ls_reader *reader, size_t group, ls_column *const *columns,
                         ls_arena *arena, ls_pruning *pruning, ls_error *error) {
    pruner prune = {reader, reader->file->groups[group], columns,
                    arena,  .result = pruning,           .error = error};
    LS_TRY(start(&prune));
    if (reader->runtime->reference) {
        return add_range(&prune, 0, prune.group.rows);
    }
    for (evidence kind = PROBE; kind <= PAGES; kind++) {
        if (!evaluate_open(&prune)) {
            return LAKESCAN_OK;
        }
        LS_TRY(fetch(&prune, kind));
    }
    return sweep_pages(&prune);
}

ls_status ls_prune_foresee(const ls_reader *reader, size_t group, ls_column *const *columns,
                           ls_arena *arena, const bool **needed, ls_error *error) {
    ls_pruning pruning;
    pruner prune = {reader, reader->file->groups[group], columns,
                    arena,  .result = &pruning,          .error = error};
    LS_TRY(start(&prune));
    const bool open =
        !reader->runtime->reference && evaluate_open(&prune) && pruning.open_count > 0;
    *needed = open ? prune.needed : NULL;
    return LAKESCAN_OK;
}
