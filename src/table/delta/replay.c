#include "table/delta/replay.h"

#include <stdlib.h>

#include "base/location.h"
#include "column/sketch.h"
#include "exec/file_scan.h"
#include "exec/workers.h"
#include "table/delta/reconcile.h"
#include "table/delta/statistics.h"

enum { BLOCK_BYTES = 512 << 10, BLOCK_ROWS = 512, WIDEST_WAVE = 32 };

typedef struct replay {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_delta_table *table;
    const ls_query *query;
    ls_arena arena;             /* holds `schema` and `parquet_files` */
    ls_field schema;            /* what to read of a Parquet checkpoint */
    size_t json_files;          /* of the segment that have been given a block */
    const char **parquet_files; /* the checkpoint's parts, then its sidecars as they turn up */
    size_t parquet_count;
    size_t parquet_parts; /* how many of them are parts */
    size_t parquet_opened;
    ls_file_scan checkpoint;           /* the last of them that was opened, until it ends */
    ls_delta_block *blocks;            /* in the order that they are reconciled in */
    bool reconciled;                   /* the first of them is */
    size_t next_entry;                 /* of that block */
    ls_delta_block *wave[WIDEST_WAVE]; /* the blocks being sifted */
    size_t wave_width;                 /* starts small, so that the first split comes early */
    ls_delta_reconciler reconciler;
    size_t json_files_done;
    ls_prefetch json_ahead;
    ls_prefetch parquet_ahead;
} replay;

/* Inserts a block at `*link`. */
static ls_status add_block(ls_delta_block **link, ls_delta_block block, ls_error *error) {
    ls_delta_block *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = block;
    made->batch = ls_array_retain(block.batch);
    made->next = *link;
    *link = made;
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
    for (int64_t end = batch ? (int64_t)batch->length : 0; status == LAKESCAN_OK && end > 0;
         end -= BLOCK_ROWS) {
        status = add_block(&self->blocks,
                           (ls_delta_block){.batch = batch,
                                            .start = LS_MAX(end - BLOCK_ROWS, 0),
                                            .end = end,
                                            .identify = self->reconciler.table.count > 0},
                           error);
    }
    ls_array_release(batch);
    self->wave_width = WIDEST_WAVE;
    return status;
}

static ls_status sift_block(void *state, size_t index, ls_error *error) {
    replay *self = state;
    return ls_delta_block_sift(self->wave[index], self->runtime, self->table, self->query, error);
}

/* A file's size is known only once its first block has been read. */
static ls_status add_later_blocks(ls_delta_block *first, ls_error *error) {
    for (int64_t start = (first->file_size - 1) / BLOCK_BYTES * BLOCK_BYTES; start > 0;
         start -= BLOCK_BYTES) {
        LS_TRY(add_block(&first->next,
                         (ls_delta_block){first->file, .start = start, .end = start + BLOCK_BYTES,
                                          .identify = true},
                         error));
    }
    return LAKESCAN_OK;
}

/* Sifts the first few blocks. There are none afterwards only at the end of the log. */
static ls_status sift_wave(replay *self, ls_error *error) {
    size_t count = 0;
    ls_delta_block **link = &self->blocks;
    look_ahead(self);
    for (size_t i = 0; i < self->wave_width; i++, link = &(*link)->next) {
        const ls_delta_log_file *file = *link ? NULL : next_json_file(self);
        if (file) {
            LS_TRY(add_block(link, (ls_delta_block){file, .end = BLOCK_BYTES, .identify = true},
                             error));
        } else if (!self->blocks) {
            LS_TRY(add_checkpoint_blocks(self, error));
        }
        if (!*link) {
            break;
        }
        if (!(*link)->sifted) {
            self->wave[count++] = *link;
        }
    }
    LS_TRY(ls_workers_loop(self->runtime->workers, count, sift_block, self, error));
    for (size_t i = 0; i < count; i++) {
        LS_TRY(self->wave[i]->start == 0 ? add_later_blocks(self->wave[i], error) : LAKESCAN_OK);
    }
    self->wave_width = LS_MIN(2 * self->wave_width, WIDEST_WAVE);
    return LAKESCAN_OK;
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

/* Gives the next split of the first block, or NULL after its last. */
static ls_status next_in_block(replay *self, ls_split **split, ls_error *error) {
    ls_delta_block *block = self->blocks;
    int64_t pruned = 0;
    while (!*split && self->next_entry < block->entry_count) {
        ls_delta_entry *entry = &block->entries[self->next_entry++];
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
    ls_metrics_add(self->runtime->metrics, LS_FILES_PRUNED, pruned);
    ls_metrics_add(self->runtime->metrics, LS_FILES_KEPT, *split != NULL);
    return LAKESCAN_OK;
}

static void drop_first_block(replay *self) {
    ls_delta_block *block = self->blocks;
    self->blocks = block->next;
    self->json_files_done += block->file && (!block->next || block->next->file != block->file);
    self->reconciled = false;
    self->next_entry = 0;
    ls_delta_block_free(block);
}

static ls_status advance(replay *self, ls_split **split, ls_error *error) {
    for (*split = NULL;; drop_first_block(self)) {
        if (!self->blocks || !self->blocks->sifted) {
            LS_TRY(ls_runtime_check(self->runtime, error));
            LS_TRY(sift_wave(self, error));
        }
        if (!self->blocks) {
            return LAKESCAN_OK;
        }
        if (self->blocks->failure) {
            *error = *self->blocks->failure;
            return error->code;
        }
        if (!self->reconciled) {
            LS_TRY(ls_delta_reconcile(&self->reconciler, self->blocks, error));
            self->reconciled = true;
        }
        LS_TRY(next_in_block(self, split, error));
        if (*split) {
            return LAKESCAN_OK;
        }
    }
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    const ls_status status = advance((replay *)planner, split, error);
    if (status != LAKESCAN_OK) {
        error->phase = LAKESCAN_PHASE_PLAN; /* even if it came from reading a checkpoint */
    }
    return status;
}

static void free_replay(ls_planner *planner) {
    replay *self = (replay *)planner;
    while (self->blocks) {
        drop_first_block(self);
    }
    ls_file_scan_close(&self->checkpoint);
    ls_prefetch_free(&self->json_ahead);
    ls_prefetch_free(&self->parquet_ahead);
    ls_delta_reconciler_free(&self->reconciler);
    ls_arena_free(&self->arena);
    free(self);
}

static ls_status prepare_checkpoint(replay *self, ls_error *error) {
    const ls_delta_segment *segment = &self->table->segment;
    LS_TRY_ALLOCATE(ls_schema_sketch(LS_DELTA_ACTION_SKETCH, &self->arena, &self->schema), error);
    ls_field *add = self->schema.children;
    if (ls_delta_wants_statistics(self->runtime, self->query)) {
        LS_TRY_ALLOCATE(ls_delta_stats_parsed_field(&self->query->filter, &self->arena,
                                                    &add->children[LS_DELTA_STATS_PARSED_FIELD]),
                        error);
    } else {
        add->child_count = LS_DELTA_STATS_FIELD;
    }
    ls_schema_number(&self->schema);
    for (size_t i = 0; i < segment->checkpoint_parts; i++) {
        const char *name = segment->checkpoint[i].name;
        LS_TRY(ls_delta_is_json(name)
                   ? LAKESCAN_OK
                   : add_parquet_file(self, self->table->log.folder, name, error));
    }
    self->parquet_parts = self->parquet_count;
    return LAKESCAN_OK;
}

ls_status ls_delta_plan_snapshot(const ls_runtime *runtime, const ls_delta_table *table,
                                 const ls_query *query, ls_planner **planner, ls_error *error) {
    replay *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (replay){{next_split, free_replay}, runtime, table, query, .wave_width = 1};
    const ls_status status =
        table->segment.checkpoint ? prepare_checkpoint(made, error) : LAKESCAN_OK;
    if (status != LAKESCAN_OK) {
        free_replay(&made->base);
        return status;
    }
    *planner = &made->base;
    return LAKESCAN_OK;
}
