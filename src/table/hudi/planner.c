#include "table/hudi/planner.h"

#include <stdlib.h>

#include "exec/file_list.h"
#include "table/hudi/folders.h"
#include "table/hudi/splits.h"

typedef struct slice_planner {
    ls_hudi_queue queue;
    ls_hudi_notes notes;
    ls_hudi_folders folders;
    ls_hudi_payload range; /* for the payloads of an incremental read; lies with the notes */
    const ls_runtime *given_runtime;
    ls_runtime runtime; /* the same, but for noting warnings */
    atomic_bool warned;
    ls_file_list list; /* a part for each partition, whose records are its splits */
    size_t next_part;
    ls_list_part part; /* of the partition at hand */
} slice_planner;

static void note_warning(void *state, const char *message) {
    slice_planner *self = state;
    self->warned = true;
    ls_runtime_warn(self->given_runtime, "%s", message);
}

static void free_splits(void *splits) {
    for (ls_split **split = splits; *split; split++) {
        ls_split_free(*split);
    }
    free(splits);
}

static ls_status start_part(slice_planner *self, size_t most_splits, ls_error *error) {
    ls_list_part *part = &self->part;
    LS_TRY(ls_file_block_need(&self->queue.table->base, NULL, &part->block, error));
    part->block->free_extra = free_splits;
    part->records = part->block->extra = calloc(most_splits + 1, sizeof(ls_split *));
    LS_TRY_ALLOCATE(part->records, error);
    part->block->bytes += most_splits * sizeof(ls_split *);
    return LAKESCAN_OK;
}

static ls_status keep_split(ls_list_part *part, const ls_split *split, ls_error *error) {
    ls_split **kept = (ls_split **)part->block->extra + part->count++;
    LS_TRY(ls_split_copy(split, kept, error));
    part->block->bytes += ls_arena_bytes(&(*kept)->arena) + ls_split_payload_bytes(split);
    return LAKESCAN_OK;
}

static ls_status plan_listed(ls_hudi_queue *queue, ls_error *error) {
    slice_planner *self = (slice_planner *)queue;
    const ls_list_part *part = ls_file_list_part(&self->list, self->next_part++);
    queue->finished = !part;
    for (size_t i = 0; part && i < part->count; i++) {
        ls_split *split = NULL;
        if (ls_split_ruled_out(part->records[i], &queue->query->filter)) {
            ls_metrics_add(queue->runtime->decode_metrics, LS_FILES_PRUNED, 1);
        } else {
            LS_TRY(ls_split_copy(part->records[i], &split, error));
            LS_TRY(ls_hudi_queue_add(queue, split, error));
        }
    }
    return LAKESCAN_OK;
}

/* Rows carry the time that their commit was requested, and the range goes by when it completed. */
static bool make_range(const ls_hudi_table *table, ls_arena *arena, ls_hudi_payload *range) {
    const ls_hudi_timeline *timeline = &table->timeline;
    const char *from = table->start;
    for (size_t i = 0; i < timeline->write_count; i++) {
        const ls_hudi_instant *write = timeline->writes[i];
        from = !ls_hudi_is_before_range(table, write->end) && strcmp(write->time, from) < 0
                   ? write->time
                   : from;
    }
    *range = (ls_hudi_payload){.has_range = true, .range_start = ls_slice_of(from)};
    bool made = !ls_hudi_is_before_range(table, ls_hudi_timeline_end(timeline, table->start)) ||
                ls_hudi_times_add(&range->outside, table->start, arena);
    for (size_t i = 0; made && i < timeline->write_count; i++) {
        const ls_hudi_instant *write = timeline->writes[i];
        if (ls_hudi_is_before_range(table, write->end) && strcmp(write->time, from) >= 0) {
            made = ls_hudi_times_add(&range->outside, write->time, arena);
        }
    }
    return made;
}

/* A file holds nothing that completed after its own commit. In layout 1 a log's name does not tell
 * who appended to it. */
static bool may_reach_range(const ls_hudi_table *table, const ls_hudi_choice *choice) {
    const ls_hudi_timeline *timeline = &table->timeline;
    bool reaches =
        choice->base &&
        !ls_hudi_is_before_range(table, ls_hudi_timeline_end(timeline, choice->base->instant));
    for (size_t i = 0; !reaches && i < choice->log_count; i++) {
        reaches = !timeline->by_completion ||
                  !ls_hudi_is_before_range(
                      table, ls_hudi_timeline_end(timeline, choice->logs[i]->instant));
    }
    return reaches;
}

static ls_status plan_group(slice_planner *self, const char *partition, ls_hudi_group group,
                            ls_error *error) {
    ls_hudi_queue *queue = &self->queue;
    const ls_hudi_table *table = queue->table;
    ls_hudi_choice choice;
    ls_split *split = NULL;
    LS_TRY(ls_hudi_choose(queue->runtime, &table->view, group, &queue->arena, &choice, error));
    choice.log_count = table->read_optimized ? 0 : choice.log_count;
    if (!choice.base && choice.log_count == 0) {
        return LAKESCAN_OK;
    }
    if (table->has_range && !queue->runtime->reference && !may_reach_range(table, &choice)) {
        ls_metrics_add(queue->runtime->decode_metrics, LS_FILES_PRUNED, 1);
        return LAKESCAN_OK;
    }
    LS_TRY(ls_hudi_split_create(table, &table->view, partition, &choice,
                                table->has_range ? &self->range : NULL, &split, error));
    if (self->part.block && keep_split(&self->part, split, error) != LAKESCAN_OK) {
        ls_split_free(split);
        return error->code;
    }
    return ls_hudi_queue_add(queue, split, error);
}

static ls_status plan_partition(ls_hudi_queue *queue, ls_error *error) {
    slice_planner *self = (slice_planner *)queue;
    ls_hudi_partition partition;
    if (!self->notes.used) {
        LS_TRY_ALLOCATE(!queue->table->has_range ||
                            make_range(queue->table, &self->notes.arena, &self->range),
                        error);
        LS_TRY(ls_hudi_notes_load(queue->runtime, queue->table, &self->notes, error));
    }
    LS_TRY(ls_hudi_folders_next(&self->folders, &queue->arena, &partition, error));
    queue->finished = !partition.path;
    if (self->list.keeping && partition.count > 0) {
        LS_TRY(start_part(self, partition.count, error));
    }
    for (size_t next = 0; next < partition.count;) {
        const ls_hudi_group group =
            ls_hudi_first_group(partition.files + next, partition.count - next);
        LS_TRY(plan_group(self, partition.path, group, error));
        next += group.count;
    }
    if (self->part.block) {
        LS_TRY(ls_file_list_keep(&self->list, self->next_part++, &self->part, error));
        ls_file_block_release(self->part.block);
        self->part = (ls_list_part){0};
    }
    /* A later scan is to give the same warnings, or to find that their cause has gone. */
    if (queue->finished && !self->warned) {
        ls_file_list_publish(&self->list);
    }
    return LAKESCAN_OK;
}

static ls_status start(ls_hudi_queue *queue, ls_error *error) {
    slice_planner *self = (slice_planner *)queue;
    if (!queue->table->has_range) {
        ls_file_list_open(&self->list, self->given_runtime, &queue->table->base, queue->query);
    }
    queue->refill = self->list.part_count > 0 ? plan_listed : plan_partition;
    return queue->refill(queue, error);
}

static void free_planner(ls_planner *planner) {
    slice_planner *self = (slice_planner *)planner;
    ls_hudi_queue_free(&self->queue);
    ls_hudi_folders_free(&self->folders);
    ls_arena_free(&self->notes.arena);
    ls_file_block_release(self->part.block);
    ls_file_list_close(&self->list);
    free(self);
}

ls_status ls_hudi_plan(const ls_runtime *runtime, const ls_hudi_table *table, const ls_query *query,
                       ls_planner **planner, ls_error *error) {
    slice_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (slice_planner){{{ls_hudi_queue_next, free_planner},
                             &made->runtime,
                             table,
                             query,
                             start,
                             .finished = false},
                            .folders = {&made->runtime, table, &made->notes, .started = false},
                            .given_runtime = runtime,
                            .runtime = *runtime};
    made->runtime.warn = note_warning;
    made->runtime.warn_state = made;
    *planner = &made->queue.base;
    return LAKESCAN_OK;
}
