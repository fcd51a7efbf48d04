#include "table/folder/walk.h"

#include "table/folder/listing.h"
#include "table/folder/partitions.h"

/* Looking for more to list stops after so many folders, which keeps a walk linear. */
enum { LOOKS_PER_LISTING = 16 };

typedef struct ls_level {
    ls_folder *folder;
    size_t next; /* of its children */
} level;

static ls_verdict evaluate(ls_folder_walk *walk, const ls_folder *folder) {
    const ls_query *query = walk->query;
    if (!query || !folder->values || query->filter.conjunct_count == 0) {
        return LS_SOME_ROWS;
    }
    for (size_t i = 0; i < query->filter.column_count; i++) {
        const ls_field *column = query->filter.columns[i].field;
        const ls_folder_value *value = column->partition && !column->char_length
                                           ? ls_folder_find_value(folder->values, column->name)
                                           : NULL;
        ls_constant constant;
        walk->bounds[i] =
            value && ls_folder_parse_value(value, column, query->zone, &constant)
                ? ls_bounds_of_constant(column->type, constant.is_null ? NULL : &constant.value)
                : ls_bounds_unknown();
    }
    return ls_filter_evaluate_bounds(&query->filter, walk->bounds);
}

static bool is_skipped(const ls_folder_walk *walk, const ls_folder *folder) {
    return walk->skips_partitions && folder->values && !folder->listed;
}

typedef struct wave {
    ls_folder *folders[LS_FOLDERS_AT_ONCE];
    size_t count;
    size_t looks_left;
} wave;

/* Adds the next folders that the walk will need listed, as far as they are known. */
static void gather(ls_folder_walk *walk, const ls_folder *parent, size_t first, wave *next) {
    for (size_t i = first;
         i < parent->child_count && next->count < walk->width && next->looks_left > 0; i++) {
        ls_folder *child = &parent->children[i];
        next->looks_left--;
        if (is_skipped(walk, child) || evaluate(walk, child) == LS_NO_ROW) {
            continue;
        }
        if (child->listed) {
            gather(walk, child, 0, next);
        } else {
            next->folders[next->count++] = child;
        }
    }
}

static ls_status list_from(ls_folder_walk *walk, ls_folder *folder, ls_error *error) {
    wave next = {{folder}, 1, LOOKS_PER_LISTING * walk->width};
    for (size_t i = walk->depth; i-- > 0;) {
        gather(walk, walk->stack[i].folder, walk->stack[i].next, &next);
    }
    walk->width = LS_MIN(2 * walk->width, LS_FOLDERS_AT_ONCE);
    if (!walk->has_latch) {
        LS_TRY(ls_latch_take(&walk->table->latch, walk->runtime, error));
    }
    const ls_status status =
        ls_folder_list(walk->runtime, walk->table, next.folders, next.count, error);
    if (!walk->has_latch) {
        ls_latch_give(&walk->table->latch);
    }
    return status;
}

static int64_t count_files(const ls_folder *folder) {
    if (!folder->listed) {
        return 0;
    }
    int64_t count = (int64_t)folder->file_count;
    for (size_t i = 0; i < folder->child_count; i++) {
        count += count_files(&folder->children[i]);
    }
    return count;
}

static ls_status start(ls_folder_walk *walk, ls_error *error) {
    const size_t columns = walk->query ? walk->query->filter.column_count : 0;
    walk->bounds = LS_ARENA_NEW(&walk->arena, ls_bounds, columns);
    LS_TRY_ALLOCATE(walk->bounds, error);
    walk->stack = LS_ARENA_NEW(&walk->arena, level, LS_DEEPEST_FOLDER + 2);
    LS_TRY_ALLOCATE(walk->stack, error);
    walk->stack[walk->depth++] = (level){&walk->table->top, 0};
    return LAKESCAN_OK;
}

ls_status ls_folder_walk_next(ls_folder_walk *walk, ls_folder **folder, ls_error *error) {
    *folder = NULL;
    if (!walk->stack) {
        LS_TRY(start(walk, error));
    }
    while (walk->depth > 0) {
        level *at = &walk->stack[walk->depth - 1];
        if (at->next == at->folder->child_count) {
            walk->depth--;
            continue;
        }
        ls_folder *child = &at->folder->children[at->next++];
        walk->verdict = evaluate(walk, child);
        if (walk->verdict == LS_NO_ROW) {
            walk->pruned_files += count_files(child);
        } else if (is_skipped(walk, child)) {
            walk->skipped = true;
        } else {
            if (!child->listed) {
                LS_TRY(list_from(walk, child, error));
            }
            walk->stack[walk->depth++] = (level){child, 0};
            *folder = child;
            break;
        }
    }
    return LAKESCAN_OK;
}

void ls_folder_walk_free(ls_folder_walk *walk) {
    ls_arena_free(&walk->arena);
}
