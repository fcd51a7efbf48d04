#include "table/delta/block.h"

#include <stdlib.h>

#include "table/delta/lines.h"

typedef struct sifting {
    ls_delta_block *block;
    ls_delta_sifter *sifter;
} sifting;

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
    **entry = (ls_delta_entry){.kind = kind};
    return LAKESCAN_OK;
}

static ls_status take_sidecar(ls_delta_block *block, ls_slice path, ls_error *error) {
    ls_delta_entry *entry = NULL;
    LS_TRY(add_entry(block, LS_DELTA_SIDECAR, &entry, error));
    entry->text = ls_arena_copy(&block->arena, path);
    LS_TRY_ALLOCATE(entry->text, error);
    return LAKESCAN_OK;
}

static ls_status take_file(sifting *work, const ls_delta_action *action, ls_delta_entry_kind kind,
                           ls_error *error) {
    ls_delta_block *block = work->block;
    ls_delta_entry *entry = NULL;
    LS_TRY(add_entry(block, kind, &entry, error));
    if (block->identify) {
        LS_TRY(ls_delta_identify(work->sifter, action, true, &entry->identity, error));
    }
    const ls_status status = kind == LS_DELTA_ADD
                                 ? ls_delta_sift(work->sifter, action, NULL, &entry->split, error)
                                 : LAKESCAN_OK;
    if (status != LAKESCAN_CORRUPT) {
        return status;
    }
    /* A file that was removed since may belong to an older schema. */
    entry->text = ls_arena_copy(&block->arena, ls_slice_of(error->message));
    LS_TRY_ALLOCATE(entry->text, error);
    return LAKESCAN_OK;
}

static ls_status take_line(void *state, const ls_json *line, bool *done, ls_error *error) {
    sifting *work = state;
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
            LS_TRY(take_file(work, &action, add ? LS_DELTA_ADD : LS_DELTA_REMOVE, error));
        } else if (checkpoint && ls_slice_is(body->key, "sidecar")) {
            LS_TRY(take_sidecar(work->block, ls_json_get_string(body, "path"), error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status take_rows(sifting *work, ls_error *error) {
    ls_delta_block *block = work->block;
    const ls_array *sidecars = block->batch->children[1]->children[0];
    for (size_t row = (size_t)block->start; row < (size_t)block->end; row++) {
        ls_delta_action action;
        if (ls_delta_action_from_row(block->batch->children[0], row, &action)) {
            LS_TRY(take_file(work, &action, LS_DELTA_ADD, error));
        } else if (!ls_array_is_null(sidecars, row)) {
            LS_TRY(take_sidecar(block, ls_array_bytes(sidecars, row), error));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_block_sift(ls_delta_block *block, const ls_runtime *runtime,
                              const ls_delta_table *table, const ls_query *query, ls_error *error) {
    sifting work = {.block = block};
    LS_TRY(ls_delta_sifter_create(runtime, table, query, &work.sifter, error));
    ls_delta_lines lines = {runtime,    table->log.folder,  block->file,   block->start,
                            block->end, .visit = take_line, .state = &work};
    const ls_status status =
        block->batch ? take_rows(&work, error) : ls_delta_lines_read(&lines, error);
    ls_delta_sifter_free(work.sifter);
    ls_array_replace(&block->batch, NULL);
    block->file_size = lines.size;
    block->sifted = true;
    if (status != LAKESCAN_OK) {
        block->failure = LS_ARENA_NEW(&block->arena, ls_error, 1);
        LS_TRY_ALLOCATE(block->failure, error);
        *block->failure = *error;
    }
    return LAKESCAN_OK;
}

void ls_delta_block_free(ls_delta_block *block) {
    for (size_t i = 0; i < block->entry_count; i++) {
        ls_split_free(block->entries[i].split);
    }
    ls_array_release(block->batch);
    ls_arena_free(&block->arena);
    free(block->entries);
    free(block);
}
