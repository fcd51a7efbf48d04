#include "table/delta/block.h"

#include <stdlib.h>

#include "table/delta/lines.h"
#include "table/delta/record.h"
#include "table/delta/statistics.h"

typedef struct pruning {
    ls_delta_block *block;
    const ls_delta_table *table;
    ls_delta_pruner *pruner; /* made for the first file */
} pruning;

ls_map_item *ls_delta_block_create(ls_delta_block block) {
    ls_delta_block *made = malloc(sizeof *made);
    if (made) {
        *made = block;
        ls_array_retain(block.batch);
    }
    return (ls_map_item *)made;
}

static ls_status add_entry(ls_delta_block *block, ls_delta_entry_kind kind, ls_delta_entry **entry,
                           ls_error *error) {
    if (block->entry_count == block->capacity) {
        const size_t capacity = LS_MAX(block->capacity * 4, 16);
        ls_delta_entry *entries = realloc(block->entries, capacity * sizeof *entries);
        LS_TRY_ALLOCATE(entries, error);
        block->entries = entries;
        block->capacity = capacity;
    }
    *entry = &block->entries[block->entry_count++];
    **entry = (ls_delta_entry){.kind = kind, .pruned = block->pruned};
    block->pruned = 0;
    return LAKESCAN_OK;
}

static ls_status take_sidecar(ls_delta_block *block, ls_slice path, ls_error *error) {
    ls_delta_entry *entry = NULL;
    LS_TRY(add_entry(block, LS_DELTA_SIDECAR, &entry, error));
    entry->text = ls_arena_copy(&block->arena, path);
    LS_TRY_ALLOCATE(entry->text, error);
    return LAKESCAN_OK;
}

/* `record` is the action's in the list, or NULL. */
static ls_status take_add(pruning *work, const ls_delta_action *action, const void *record,
                          ls_delta_entry *entry, ls_error *error) {
    ls_list_pass *pass = &work->block->pass;
    if (!record && pass->keeping) {
        entry->place = (uint32_t)pass->next;
        pass->part.lacks_statistics |= action->stats_parsed && action->stats.length == 0;
        LS_TRY(ls_delta_record_make(pass->runtime, work->table, action, true, &pass->part.block,
                                    &record, error));
        LS_TRY(ls_list_pass_add(pass, record, error));
    }
    LS_TRY(ls_delta_prune(work->pruner, action, NULL, &entry->split, error));
    if (!record) {
        return ls_delta_keep_statistics(pass->runtime, work->table, pass->query, action,
                                        &pass->part.block, entry->split, error);
    }
    if (entry->split) {
        ls_split_set_record(entry->split, pass->part.block, record, &pass->query->filter);
    }
    bool final = false;
    const ls_bounds *bounds = ls_delta_pruner_bounds(work->pruner, &final);
    return ls_list_pass_learn(pass, bounds, final, error);
}

static ls_status take_file(pruning *work, const ls_delta_action *action, const void *record,
                           ls_delta_entry_kind kind, ls_error *error) {
    ls_delta_block *block = work->block;
    ls_delta_entry *entry = NULL;
    if (!work->pruner) {
        LS_TRY(ls_delta_pruner_create(block->pass.runtime, work->table, block->pass.query,
                                      &work->pruner, error));
    }
    LS_TRY(add_entry(block, kind, &entry, error));
    if (block->identify) {
        LS_TRY(ls_delta_identify(work->pruner, action, true, &entry->identity, error));
    }
    const ls_status status =
        kind == LS_DELTA_ADD ? take_add(work, action, record, entry, error) : LAKESCAN_OK;
    if (status != LAKESCAN_CORRUPT) {
        return status;
    }
    /* A file that was removed since may belong to an older schema. */
    entry->text = ls_arena_copy(&block->arena, ls_slice_of(error->message));
    LS_TRY_ALLOCATE(entry->text, error);
    return LAKESCAN_OK;
}

static ls_status take_line(void *state, const ls_json *line, bool *done, ls_error *error) {
    pruning *work = state;
    /* A checkpoint's removes are only tombstones, and a commit has no sidecars. */
    const bool checkpoint = work->block->file->kind == LS_DELTA_CHECKPOINT;
    (void)done;
    for (const ls_json *body = line->first; body; body = body->next) {
        const bool add = ls_slice_is(body->key, "add");
        if (body->kind == LS_JSON_NULL) {
            continue;
        }
        if (add || (!checkpoint && ls_slice_is(body->key, "remove"))) {
            ls_delta_action action;
            LS_TRY(ls_delta_action_from_json(body, &action, error));
            LS_TRY(take_file(work, &action, NULL, add ? LS_DELTA_ADD : LS_DELTA_REMOVE, error));
        } else if (checkpoint && ls_slice_is(body->key, "sidecar")) {
            LS_TRY(take_sidecar(work->block, ls_json_get_string(body, "path"), error));
        }
    }
    return LAKESCAN_OK;
}

/* A file's size is known only once its first block has been read. */
static ls_status take_lines(pruning *work, ls_error *error) {
    ls_delta_block *block = work->block;
    const ls_list_pass *pass = &block->pass;
    ls_delta_lines lines = {pass->runtime, work->table->log.folder, block->file,  block->start,
                            block->end,    .visit = take_line,      .state = work};
    LS_TRY(ls_delta_lines_read(&lines, error));
    ls_map_item **link = &block->base.found;
    for (int64_t start = block->end; block->start == 0 && start < lines.size;
         start += LS_DELTA_BLOCK_BYTES, link = &(*link)->next) {
        *link = ls_delta_block_create(
            (ls_delta_block){.file = block->file,
                             .start = start,
                             .end = start + LS_DELTA_BLOCK_BYTES,
                             .identify = true,
                             .pass = {pass->runtime, pass->query, .keeping = pass->keeping}});
        LS_TRY_ALLOCATE(*link, error);
    }
    return LAKESCAN_OK;
}

static ls_status take_rows(pruning *work, ls_error *error) {
    ls_delta_block *block = work->block;
    const ls_array *add = block->batch->children[0];
    const ls_array *sidecars = block->batch->children[1]->children[0];
    const ls_array *stats = block->parsed ? add->children[LS_DELTA_STATS_PARSED_FIELD] : NULL;
    ls_delta_parsed *parsed = ls_arena_allocate(
        &block->arena, 1,
        sizeof *parsed + (stats ? block->parsed->column_count : 0) * sizeof *parsed->columns);
    LS_TRY_ALLOCATE(parsed, error);
    block->pass.part.lacks_statistics = !stats;
    for (size_t row = (size_t)block->start; row < (size_t)block->end; row++) {
        ls_delta_action action;
        if (ls_delta_action_from_row(add, row, &action)) {
            if (stats && !ls_array_is_null(stats, row)) {
                ls_delta_stats_parsed_take(block->parsed, stats, row, parsed);
                action.stats_parsed = parsed;
            }
            LS_TRY(take_file(work, &action, NULL, LS_DELTA_ADD, error));
        } else if (!ls_array_is_null(sidecars, row)) {
            LS_TRY(take_sidecar(block, ls_array_bytes(sidecars, row), error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_listed(pruning *work, ls_error *error) {
    ls_delta_block *block = work->block;
    LS_TRY(ls_list_pass_start(&block->pass, block->listed, error));
    for (const void *record; (record = ls_list_pass_next(&block->pass, &block->pruned));) {
        const ls_delta_action action = ls_delta_record_action(record);
        LS_TRY(take_file(work, &action, record, LS_DELTA_ADD, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_block_prune(ls_delta_block *block, const ls_delta_table *table,
                               ls_error *error) {
    pruning work = {block, .table = table};
    const ls_status status = (block->listed  ? take_listed
                              : block->batch ? take_rows
                                             : take_lines)(&work, error);
    ls_delta_pruner_free(work.pruner);
    ls_array_replace(&block->batch, NULL);
    return status;
}

void ls_delta_block_free(ls_map_item *item) {
    ls_delta_block *block = (ls_delta_block *)item;
    for (size_t i = 0; i < block->entry_count; i++) {
        ls_split_free(block->entries[i].split);
    }
    ls_list_pass_free(&block->pass);
    ls_array_release(block->batch);
    ls_arena_free(&block->arena);
    free(block->entries);
    free(block);
}
