#include "table/delta/replay.h"

#include <stdlib.h>

#include "base/location.h"
#include "column/schema_text.h"
#include "exec/file_scan.h"
#include "table/delta/reconcile.h"
#include "table/delta/record.h"
#include "table/delta/statistics.h"

enum { BLOCK_ROWS = 512, WIDEST_WAVE = 32 };

typedef struct replay {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_delta_table *table;
    const ls_query *query;
    ls_arena arena;             /* holds `schema` and `parquet_files` */
    ls_field schema;            /* what to read of a Parquet checkpoint */
    ls_filter parsed;           /* the columns of its stats_parsed */
    bool with_statistics;       /* they are read of it */
    size_t json_files;          /* of the segment that have been given a block */
    const char **parquet_files; /* the checkpoint's parts, then its sidecars as they turn up */
    size_t parquet_count;
    size_t parquet_parts; /* how many of them are parts */
    size_t parquet_opened;
    ls_file_scan checkpoint; /* the last of them that was opened, until it ends */
    ls_parallel_map blocks;  /* in the order that they are reconciled in */
    ls_delta_block *block;   /* the one at hand, which is reconciled; may be NULL */
    size_t next_entry;       /* of that block */
    bool started;
    ls_file_list list;
    size_t parts_started; /* of a list that was found */
    size_t parts_done;
    ls_delta_reconciler reconciler;
    size_t json_files_done;
    ls_prefetch json_ahead;
    ls_prefetch parquet_ahead;
} replay;

static ls_status add_block(replay *self, ls_delta_block block, ls_error *error) {
    block.pass = (ls_list_pass){self->runtime, self->query, .keeping = self->list.keeping};
    ls_map_item *made = ls_delta_block_create(block);
    LS_TRY_ALLOCATE(made, error);
    ls_parallel_map_add(&self->blocks, made);
    return LAKESCAN_OK;
}

static ls_status add_parquet_file(replay *self, const char *folder, const char *uri,
                                  ls_error *error) {
    ls_text text = {0};
    const ls_status status = ls_location_resolve(folder, ls_slice_of(uri), &text, error);
    const char *location = ls_arena_adopt(&self->arena, &text);
    LS_TRY(status);
    self->parquet_files =
        ls_arena_grow(&self->arena, self->parquet_files, self->parquet_count, sizeof location);
    LS_TRY_ALLOCATE(location && self->parquet_files, error);
    self->parquet_files[self->parquet_count++] = location;
    return LAKESCAN_OK;
}

/* The commits, then a checkpoint that is JSON; NULL after those. */
static const ls_delta_log_file *next_json_file(replay *self) {
    const ls_delta_segment *segment = &self->table->segment;
    const bool json_checkpoint = segment->checkpoint && ls_delta_is_json(segment->checkpoint->name);
    if (self->json_files == segment->commit_count + json_checkpoint) {
        return NULL;
    }
    const size_t index = self->json_files++;
    return index < segment->commit_count ? segment->commits[index] : segment->checkpoint;
}

static int64_t name_parquet_file(const void *state, size_t index, ls_text *location) {
    ls_text_add(location, ((const replay *)state)->parquet_files[index]);
    return -1;
}

static void look_ahead(replay *self) {
    ls_prefetch_slide(&self->json_ahead, self->runtime,
                      ls_delta_segment_commits(&self->table->segment), self->json_files_done);
    ls_prefetch_slide(&self->parquet_ahead, self->runtime,
                      (ls_sequence){self->parquet_count, LS_NEED_END, name_parquet_file, self},
                      self->parquet_opened - (self->checkpoint.stream != NULL));
}

/* Cuts the checkpoint's next batch into blocks; adds none after the last. */
static ls_status add_checkpoint_blocks(replay *self, ls_error *error) {
    ls_array *batch = NULL;
    while (!batch && (self->checkpoint.stream || self->parquet_opened < self->parquet_count)) {
        if (!self->checkpoint.stream) {
            const ls_file_request request = {
                {.version = -1, .schema = self->schema, .rebase = true},
                .location = self->parquet_files[self->parquet_opened++],
                .file_format = "parquet"};
            LS_TRY(ls_file_scan_open(&self->checkpoint, self->runtime, &request, error));
        }
        LS_TRY(ls_stream_next(self->checkpoint.stream, &batch, error));
        if (!batch) {
            ls_file_scan_close(&self->checkpoint);
        }
    }
    ls_status status = LAKESCAN_OK;
    ls_delta_block block = {.batch = batch,
                            .parsed = self->with_statistics ? &self->parsed : NULL,
                            .identify = self->reconciler.table.count > 0};
    while (status == LAKESCAN_OK && batch && block.end < (int64_t)batch->length) {
        block.start = block.end;
        block.end = LS_MIN(block.start + BLOCK_ROWS, (int64_t)batch->length);
        status = add_block(self, block, error);
    }
    ls_array_release(batch);
    self->blocks.width = self->blocks.widest;
    return status;
}

static ls_status add_blocks(void *state, ls_error *error) {
    replay *self = state;
    if (self->list.part_count > 0) {
        const ls_list_part *part = ls_file_list_part(&self->list, self->parts_started++);
        return part ? add_block(self, (ls_delta_block){.listed = part}, error) : LAKESCAN_OK;
    }
    look_ahead(self);
    const ls_delta_log_file *file = next_json_file(self);
    if (file) {
        return add_block(
            self, (ls_delta_block){.file = file, .end = LS_DELTA_BLOCK_BYTES, .identify = true},
            error);
    }
    /* The blocks before it tell which sidecars there are, and whether identities are needed. */
    return self->blocks.count == 0 ? add_checkpoint_blocks(self, error) : LAKESCAN_OK;
}

static ls_status prune_block(void *state, ls_map_item *item, ls_error *error) {
    return ls_delta_block_prune((ls_delta_block *)item, ((const replay *)state)->table, error);
}

/* A sidecar holds only file actions. One that named itself would be read without end. */
static ls_status add_sidecar(replay *self, const char *uri, ls_error *error) {
    if (self->parquet_opened > self->parquet_parts) {
        return LS_CORRUPT(error, "the sidecar %s names a sidecar, which only a checkpoint may",
                          self->parquet_files[self->parquet_opened - 1]);
    }
    const char *folder = ls_arena_format(&self->arena, "%s/_sidecars", self->table->log.folder);
    LS_TRY_ALLOCATE(folder, error);
    return add_parquet_file(self, folder, uri, error);
}

/* Gives the next split of the block at hand, or NULL after its last. */
static ls_status next_in_block(replay *self, ls_split **split, ls_error *error) {
    ls_delta_block *block = self->block;
    int64_t pruned = 0;
    while (!*split && self->next_entry < block->entry_count) {
        ls_delta_entry *entry = &block->entries[self->next_entry++];
        pruned += entry->pruned;
        if (entry->kind == LS_DELTA_SIDECAR) {
            LS_TRY(add_sidecar(self, entry->text, error));
        } else if (entry->text) {
            return LS_CORRUPT(error, "%s", entry->text);
        } else if (entry->kind == LS_DELTA_ADD) {
            *split = entry->split;
            entry->split = NULL;
            pruned += !*split;
        }
    }
    ls_metrics_add(self->runtime->metrics, LS_FILES_PRUNED, pruned + (*split ? 0 : block->pruned));
    ls_metrics_add(self->runtime->metrics, LS_FILES_KEPT, *split != NULL);
    return LAKESCAN_OK;
}

/* There is none at hand afterwards only at the end of the log. */
static ls_status next_block(replay *self, ls_error *error) {
    ls_map_item *item = NULL;
    const ls_delta_block *next = (const ls_delta_block *)self->blocks.first;
    const ls_delta_log_file *file = self->block ? self->block->file : NULL;
    self->json_files_done += file && (!next || next->file != file);
    self->block = NULL;
    self->next_entry = 0;
    LS_TRY(ls_parallel_map_next(&self->blocks, &item, error));
    ls_delta_block *block = (ls_delta_block *)item;
    if (!block) {
        ls_file_list_publish(&self->list);
        return LAKESCAN_OK;
    }
    LS_TRY(ls_delta_reconcile(&self->reconciler, block, error));
    if (self->list.keeping && block->pass.part.block) {
        LS_TRY(ls_list_pass_finish(&block->pass, error));
        LS_TRY(ls_file_list_keep(&self->list, self->parts_done++, &block->pass.part, error));
    }
    /* Large blocks pay for a narrower wave, which holds fewer splits. */
    self->blocks.widest = block->entry_count < BLOCK_ROWS / 4
                              ? WIDEST_WAVE
                              : LS_MIN(4 * self->runtime->threads, WIDEST_WAVE);
    self->block = block;
    return LAKESCAN_OK;
}

static ls_status advance(replay *self, ls_split **split, ls_error *error) {
    do {
        if (self->block) {
            LS_TRY(next_in_block(self, split, error));
        }
        if (!*split) {
            LS_TRY(next_block(self, error));
        }
    } while (!*split && self->block);
    return LAKESCAN_OK;
}

static void free_replay(ls_planner *planner) {
    replay *self = (replay *)planner;
    ls_parallel_map_free(&self->blocks);
    if (self->list.part_count > 0) {
        ls_file_list_publish(&self->list); /* it is whole, and may have learnt bounds */
    }
    ls_file_list_close(&self->list);
    ls_file_scan_close(&self->checkpoint);
    ls_prefetch_free(&self->json_ahead);
    ls_prefetch_free(&self->parquet_ahead);
    ls_delta_reconciler_free(&self->reconciler);
    ls_arena_free(&self->arena);
    free(self);
}

static ls_status prepare_checkpoint(replay *self, ls_error *error) {
    const ls_delta_segment *segment = &self->table->segment;
    LS_TRY_ALLOCATE(ls_schema_from_text(LS_DELTA_ACTION_SCHEMA, &self->arena, &self->schema),
                    error);
    ls_field *add = self->schema.children;
    if (self->with_statistics) {
        LS_TRY_ALLOCATE(ls_delta_stats_parsed_field(&self->parsed, &self->arena,
                                                    &add->children[LS_DELTA_STATS_PARSED_FIELD]),
                        error);
    } else {
        add->child_count = LS_DELTA_STATS_FIELD;
    }
    ls_schema_number(&self->schema);
    for (size_t i = 0; i < segment->checkpoint_parts; i++) {
        const char *name = segment->checkpoint[i].name;
        if (!ls_delta_is_json(name)) {
            LS_TRY(add_parquet_file(self, self->table->log.folder, name, error));
        }
    }
    self->parquet_parts = self->parquet_count;
    return LAKESCAN_OK;
}

/* Of a checkpoint, a list may have no statistics, or only some columns of stats_parsed. */
static bool list_has_statistics(const replay *self) {
    for (size_t i = 0; i < self->list.part_count; i++) {
        const ls_list_part *part = &self->list.parts[i];
        const ls_delta_parsed *parsed = NULL;
        for (size_t j = 0; part->lacks_statistics && !parsed && j < part->count; j++) {
            parsed =
                part->records[j] ? ls_delta_record_action(part->records[j]).stats_parsed : NULL;
        }
        if (part->lacks_statistics && part->live_count > 0 &&
            (!parsed || !ls_delta_stats_parsed_has(parsed, &self->parsed))) {
            return false;
        }
    }
    return true;
}

static ls_status start(replay *self, ls_error *error) {
    const ls_runtime *runtime = self->runtime;
    self->started = true;
    self->blocks = (ls_parallel_map){
        runtime, self, add_blocks, prune_block, ls_delta_block_free, 1, .widest = WIDEST_WAVE};
    self->with_statistics = ls_delta_wants_statistics(runtime, self->query) ||
                            ls_query_wants_records(runtime, self->query);
    LS_TRY_ALLOCATE(
        ls_delta_stats_parsed_columns(runtime, self->query, &self->arena, &self->parsed), error);
    ls_file_list_open(&self->list, runtime, &self->table->base, self->query);
    if (self->with_statistics && !list_has_statistics(self)) {
        ls_file_list_discard(&self->list);
    }
    ls_file_list_fill(&self->list, self->query);
    if (self->with_statistics && !list_has_statistics(self)) {
        ls_file_list_discard(&self->list); /* another scan's has taken its place */
    }
    return self->table->segment.checkpoint && self->list.part_count == 0
               ? prepare_checkpoint(self, error)
               : LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    replay *self = (replay *)planner;
    *split = NULL;
    ls_status status = self->started ? LAKESCAN_OK : start(self, error);
    if (status == LAKESCAN_OK) {
        status = advance(self, split, error);
    }
    if (status != LAKESCAN_OK) {
        error->phase = LAKESCAN_PHASE_PLAN; /* even if it came from reading a checkpoint */
    }
    return status;
}

ls_status ls_delta_plan_snapshot(const ls_runtime *runtime, const ls_delta_table *table,
                                 const ls_query *query, ls_planner **planner, ls_error *error) {
    replay *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (replay){{next_split, free_replay}, runtime, table, .query = query};
    *planner = &made->base;
    return LAKESCAN_OK;
}
