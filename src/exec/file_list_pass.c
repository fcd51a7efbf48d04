/* The bounds that a list knows of its files, and how a scan uses them and adds to them. */
#include <stdlib.h>

#include "base/hash_table.h"
#include "exec/file_list.h"
#include "expr/expr.h"

/* Neighbours tend to have like values, so they are first tested together. */
enum { GROUP_FILES = 32 };

enum { MOST_STRING_ROOM = 4096 };

enum { HAS_MIN = 1, HAS_MAX = 2, NO_NULL = 4, NO_NAN = 8, NO_VALUE = 16, FINAL = 32 };

/* An ls_bounds in little room. Zeroed, it says nothing. */
typedef struct __attribute__((packed)) cell {
    ls_value min;
    ls_value max;
    uint8_t flags;
} cell;

typedef struct ls_list_column {
    const struct ls_list_column *next;
    uint64_t key;
    cell cells[]; /* one for each file, then one for each group */
} ls_list_column;

typedef struct ls_list_slot {
    uint64_t key;
    ls_type type;
    ls_domain domain;
    const ls_value *low;  /* no row matches below it; may be NULL */
    const ls_value *high; /* likewise, above it */
    const cell *known;    /* NULL if the part lacks the column */
    cell *learnt;         /* from malloc; NULL until something is */
    char *room;           /* for the strings that are learnt, which lie together */
    size_t room_left;
    size_t room_taken;
} ls_list_slot;

static cell cell_of(const ls_bounds *bounds) {
    return (cell){bounds->min, bounds->max,
                  (uint8_t)(bounds->has_min * HAS_MIN | bounds->has_max * HAS_MAX |
                            !bounds->maybe_null * NO_NULL | !bounds->maybe_nan * NO_NAN |
                            !bounds->maybe_value * NO_VALUE)};
}

static void load_cell(const cell *from, ls_bounds *bounds) {
    bounds->min = from->min;
    bounds->max = from->max;
    bounds->has_min = from->flags & HAS_MIN;
    bounds->has_max = from->flags & HAS_MAX;
    bounds->maybe_null = !(from->flags & NO_NULL);
    bounds->maybe_nan = !(from->flags & NO_NAN);
    bounds->maybe_value = !(from->flags & NO_VALUE);
}

static size_t group_count(size_t files) {
    return (files + GROUP_FILES - 1) / GROUP_FILES;
}

/* NaN lies outside a float's bounds, so those are left to the whole test. */
static void find_ends(ls_list_slot *slots, const ls_expr *expr) {
    if ((expr->kind != LS_EXPR_IN && expr->kind != LS_EXPR_RANGE) || expr->negated ||
        slots[expr->slot].domain == LS_DOMAIN_REAL) {
        return;
    }
    ls_list_slot *slot = &slots[expr->slot];
    if (expr->kind == LS_EXPR_IN) {
        slot->low = &expr->set.values[0];
        slot->high = &expr->set.values[expr->set.count - 1];
    } else {
        slot->low = expr->range.low.present ? &expr->range.low.value : slot->low;
        slot->high = expr->range.high.present ? &expr->range.high.value : slot->high;
    }
}

static ls_status start_slots(ls_list_pass *pass, ls_error *error) {
    const ls_query *query = pass->query;
    const size_t count = query->filter.column_count;
    pass->slots = calloc(count + 1, sizeof *pass->slots);
    pass->bounds = malloc((count + 1) * sizeof *pass->bounds);
    LS_TRY_ALLOCATE(pass->slots && pass->bounds, error);
    for (size_t i = 0; i < count; i++) {
        const ls_field *field = query->filter.columns[i].field;
        const uint64_t key =
            ls_hash(ls_slice_of(ls_query_zone_key(query))) + (uint64_t)field->origin;
        const ls_list_column *column = pass->part.columns;
        while (column && column->key != key) {
            column = column->next;
        }
        pass->slots[i] = (ls_list_slot){key, field->type, ls_type_domain(field->type),
                                        .known = column ? column->cells : NULL};
        pass->bounds[i] = ls_bounds_unknown();
    }
    for (size_t i = 0; i < query->filter.conjunct_count; i++) {
        find_ends(pass->slots, query->filter.conjuncts[i].expr);
    }
    return LAKESCAN_OK;
}

ls_status ls_list_pass_start(ls_list_pass *pass, const ls_list_part *part, ls_error *error) {
    pass->part = *part;
    pass->listed = true;
    pass->capacity = part->count;
    ls_file_block_retain(part->block);
    return start_slots(pass, error);
}

/* Settles nearly every file of a look-up, for far less than the whole test costs. */
static bool lies_beyond_ends(const ls_list_slot *slot, const cell *file) {
    return (slot->low && file->flags & HAS_MAX &&
            ls_value_compare(slot->domain, file->max, *slot->low) < 0) ||
           (slot->high && file->flags & HAS_MIN &&
            ls_value_compare(slot->domain, file->min, *slot->high) > 0);
}

static bool rules_out(ls_list_pass *pass, size_t index) {
    const ls_filter *filter = &pass->query->filter;
    for (const ls_list_slot *slot = pass->slots; slot < pass->slots + filter->column_count;
         slot++) {
        if (slot->known && lies_beyond_ends(slot, &slot->known[index])) {
            return true;
        }
    }
    for (size_t i = 0; i < filter->column_count; i++) {
        if (pass->slots[i].known) {
            load_cell(&pass->slots[i].known[index], &pass->bounds[i]);
        }
    }
    return ls_filter_evaluate_bounds(filter, pass->bounds) == LS_NO_ROW;
}

const void *ls_list_pass_next(ls_list_pass *pass, int64_t *pruned) {
    const ls_list_part *part = &pass->part;
    while (pass->next < part->count) {
        if (pass->next % GROUP_FILES == 0 &&
            rules_out(pass, part->count + pass->next / GROUP_FILES)) {
            const size_t end = LS_MIN(pass->next + GROUP_FILES, part->count);
            *pruned += (int64_t)(end - pass->next);
            for (size_t i = pass->next; part->live_count < part->count && i < end; i++) {
                *pruned -= !part->records[i];
            }
            pass->next = end;
            continue;
        }
        const size_t index = pass->next++;
        if (part->records[index] && !rules_out(pass, index)) {
            return part->records[index];
        }
        *pruned += part->records[index] != NULL;
    }
    return NULL;
}

static ls_status grow(ls_list_pass *pass, ls_error *error) {
    const size_t capacity = LS_MAX(4 * pass->capacity, 16);
    const void **records = realloc(pass->records, capacity * sizeof *records);
    LS_TRY_ALLOCATE(records, error);
    pass->records = records;
    if (!pass->slots) {
        LS_TRY(start_slots(pass, error));
    }
    for (size_t i = 0; i < pass->query->filter.column_count; i++) {
        cell *cells = realloc(pass->slots[i].learnt, capacity * sizeof *cells);
        LS_TRY_ALLOCATE(cells, error);
        pass->slots[i].learnt = cells;
    }
    pass->capacity = capacity;
    return LAKESCAN_OK;
}

ls_status ls_list_pass_add(ls_list_pass *pass, const void *record, ls_error *error) {
    if (pass->next == pass->capacity) {
        LS_TRY(grow(pass, error));
    }
    for (size_t i = 0; i < pass->query->filter.column_count; i++) {
        pass->slots[i].learnt[pass->next].flags = 0;
    }
    pass->records[pass->next] = record;
    pass->part.count = ++pass->next;
    return LAKESCAN_OK;
}

/* The listed block is shared, so what is learnt goes into another. */
static ls_status start_learning(ls_list_pass *pass, ls_list_slot *slot, ls_error *error) {
    slot->learnt = calloc(pass->part.count, sizeof(cell));
    LS_TRY_ALLOCATE(slot->learnt, error);
    if (slot->known) {
        memcpy(slot->learnt, slot->known, pass->part.count * sizeof(cell));
    }
    if (pass->listed) {
        LS_TRY(ls_file_block_extend(&pass->part.block, error));
        pass->listed = false;
    }
    return LAKESCAN_OK;
}

static ls_status copy_strings(ls_list_pass *pass, ls_list_slot *slot, cell *into, ls_error *error) {
    ls_value min = into->flags & HAS_MIN ? into->min : (ls_value){.bytes = {0}};
    ls_value max = into->flags & HAS_MAX ? into->max : (ls_value){.bytes = {0}};
    const size_t size = min.bytes.length + max.bytes.length;
    if (!slot->room || slot->room_left < size) {
        slot->room_left = LS_MAX(size, LS_MIN(slot->room_taken, MOST_STRING_ROOM));
        slot->room_taken += slot->room_left;
        LS_TRY(ls_file_block_allocate(pass->part.block, pass->runtime, slot->room_left,
                                      (void **)&slot->room, error));
    }
    slot->room_left -= size;
    min.bytes = ls_slice_place(min.bytes, &slot->room);
    max.bytes = ls_slice_place(max.bytes, &slot->room);
    into->min = min;
    into->max = max;
    return LAKESCAN_OK;
}

ls_status ls_list_pass_learn(ls_list_pass *pass, const ls_bounds *bounds, bool final,
                             ls_error *error) {
    for (size_t i = 0; pass->keeping && i < pass->query->filter.column_count; i++) {
        ls_list_slot *slot = &pass->slots[i];
        if (slot->known && (!final || slot->known[pass->next - 1].flags & FINAL)) {
            continue;
        }
        if (!slot->learnt) {
            LS_TRY(start_learning(pass, slot, error));
        }
        cell *into = &slot->learnt[pass->next - 1];
        const ls_bounds trusted = ls_bounds_trusted(&bounds[i], slot->type);
        *into = cell_of(&trusted);
        into->flags |= final * FINAL;
        if (slot->domain == LS_DOMAIN_BYTES) {
            LS_TRY(copy_strings(pass, slot, into, error));
        }
    }
    return LAKESCAN_OK;
}

static cell unite(const cell *cells, size_t count, ls_domain domain) {
    cell all = {.flags = HAS_MIN | HAS_MAX | NO_NULL | NO_NAN | NO_VALUE};
    for (const cell *one = cells; one < cells + count; one++) {
        const uint8_t flags = one->flags;
        if (flags & NO_VALUE) {
            all.flags &= flags | HAS_MIN | HAS_MAX;
            continue;
        }
        const bool first = all.flags & NO_VALUE;
        all.flags &= flags;
        if (all.flags & HAS_MIN && (first || ls_value_compare(domain, one->min, all.min) < 0)) {
            all.min = one->min;
        }
        if (all.flags & HAS_MAX && (first || ls_value_compare(domain, one->max, all.max) > 0)) {
            all.max = one->max;
        }
    }
    all.flags &= all.flags & NO_VALUE ? (uint8_t) ~(HAS_MIN | HAS_MAX) : UINT8_MAX;
    return all;
}

static ls_status add_column(ls_list_pass *pass, const ls_list_slot *slot, ls_error *error) {
    const size_t count = pass->part.count;
    ls_list_column *column = NULL;
    LS_TRY(ls_file_block_allocate(pass->part.block, pass->runtime,
                                  sizeof *column + (count + group_count(count)) * sizeof(cell),
                                  (void **)&column, error));
    *column = (ls_list_column){pass->part.columns, slot->key};
    memcpy(column->cells, slot->learnt, count * sizeof(cell));
    for (size_t i = 0; i < count; i += GROUP_FILES) {
        column->cells[count + i / GROUP_FILES] =
            unite(slot->learnt + i, LS_MIN(count - i, GROUP_FILES), slot->domain);
    }
    pass->part.columns = column;
    return LAKESCAN_OK;
}

ls_status ls_list_pass_finish(ls_list_pass *pass, ls_error *error) {
    ls_list_part *part = &pass->part;
    if (pass->records) {
        const void **records = NULL;
        LS_TRY(ls_file_block_allocate(part->block, pass->runtime, part->count * sizeof *records,
                                      (void **)&records, error));
        for (size_t i = 0; i < part->count; i++) {
            records[i] = pass->records[i];
            part->live_count += records[i] != NULL;
        }
        part->records = records;
    }
    for (size_t i = 0; pass->slots && i < pass->query->filter.column_count; i++) {
        if (pass->slots[i].learnt) {
            LS_TRY(add_column(pass, &pass->slots[i], error));
        }
    }
    return LAKESCAN_OK;
}

void ls_list_pass_free(ls_list_pass *pass) {
    for (size_t i = 0; pass->slots && i < pass->query->filter.column_count; i++) {
        free(pass->slots[i].learnt);
    }
    free(pass->slots);
    free(pass->bounds);
    free(pass->records);
    ls_file_block_release(pass->part.block);
}
