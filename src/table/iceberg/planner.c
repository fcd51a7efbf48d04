#include "table/iceberg/planner.h"

#include <stdlib.h>

#include "scan/statistics.h"
#include "table/iceberg/manifest_task.h"

enum { WIDEST_WAVE = 16, SAMPLE_FILES = 10000 };

/* The parts of the file list: two of their own, then one for each manifest. */
enum { MANIFEST_LIST_PART, DELETES_PART, FIRST_MANIFEST_PART };

/* The index of some delete manifests, as the extra of a file block. */
typedef struct deletes {
    ls_iceberg_delete_index index;
    const ls_iceberg_spec *indexing; /* the spec of the manifest being read */
    bool has[];                      /* beside the manifests */
} deletes;

typedef struct planner {
    ls_planner base;
    ls_iceberg_plan_state plan;
    const ls_iceberg_snapshot *snapshot; /* NULL once its manifests are listed */
    ls_arena arena;                      /* holds `manifests` */
    ls_iceberg_manifests manifests;
    size_t next_manifest;
    int64_t files; /* in the data manifests that are to be read, as far as that is recorded */
    int64_t files_read;
    ls_prefetch ahead;
    ls_file_list list;
    ls_parallel_map tasks;
    ls_iceberg_manifest_task *task; /* the one at hand, or NULL */
} planner;

static bool has_deletes_to_apply(const planner *self, const ls_iceberg_manifest *manifest) {
    return self->plan.added_by == LS_ICEBERG_NONE && manifest->deletes && !manifest->pruned;
}

static bool has_data(const planner *self, const ls_iceberg_manifest *manifest) {
    const int64_t added_by = self->plan.added_by;
    const bool foreign = added_by != LS_ICEBERG_NONE && manifest->snapshot != LS_ICEBERG_NONE &&
                         manifest->snapshot != added_by;
    return !manifest->deletes && !foreign &&
           (manifest->live_files != 0 || self->plan.runtime->reference);
}

/* NULL if the manifest has to be read. */
static const ls_list_part *find_listed(const planner *self, size_t index) {
    const ls_list_part *part = ls_file_list_part(&self->list, FIRST_MANIFEST_PART + index);
    return part && !(part->lacks_statistics && self->plan.with_statistics) ? part : NULL;
}

/* The list is gone through twice: for the deletes, then for the data. */
static int64_t name_manifest(const void *state, size_t place, ls_text *location) {
    const planner *self = state;
    const size_t index = place % self->manifests.count;
    const ls_iceberg_manifest *manifest = &self->manifests.items[index];
    if (place == index
            ? has_deletes_to_apply(self, manifest)
            : has_data(self, manifest) && !manifest->pruned && !find_listed(self, index)) {
        ls_text_add(location, manifest->location);
    }
    return manifest->size;
}

static void look_ahead(planner *self, size_t first) {
    const ls_sequence sequence = {2 * self->manifests.count, LS_NEED_ALL, name_manifest, self};
    ls_prefetch_slide(&self->ahead, self->plan.runtime, sequence, first);
}

static ls_status add_manifest(void *state, ls_error *error) {
    planner *self = state;
    const ls_runtime *runtime = self->plan.runtime;
    if (self->tasks.count == 0) {
        look_ahead(self, self->manifests.count + self->next_manifest);
    }
    while (self->next_manifest < self->manifests.count) {
        const size_t index = self->next_manifest++;
        const ls_iceberg_manifest *manifest = &self->manifests.items[index];
        if (has_data(self, manifest) && manifest->pruned) {
            ls_metrics_add(runtime->metrics, LS_FILES_PRUNED, LS_MAX(manifest->live_files, 0));
        } else if (has_data(self, manifest)) {
            ls_iceberg_manifest_task *made = malloc(sizeof *made);
            LS_TRY_ALLOCATE(made, error);
            *made = (ls_iceberg_manifest_task){
                .plan = &self->plan,
                manifest,
                find_listed(self, index),
                .pass = {runtime, self->plan.query, .keeping = self->list.keeping}};
            ls_parallel_map_add(&self->tasks, &made->base);
            break;
        }
    }
    return LAKESCAN_OK;
}

static ls_status plan_manifest(void *state, ls_map_item *item, ls_error *error) {
    (void)state;
    return ls_iceberg_manifest_task_run((ls_iceberg_manifest_task *)item, error);
}

static ls_status index_entry(void *state, const ls_iceberg_entry *entry, ls_error *error) {
    deletes *self = state;
    return ls_iceberg_index_add(&self->index, self->indexing, entry, error);
}

static void free_deletes(void *state) {
    ls_iceberg_index_free(&((deletes *)state)->index);
    free(state);
}

static ls_status read_deletes(planner *self, ls_error *error) {
    const size_t size = sizeof(deletes) + self->manifests.count * sizeof(bool);
    LS_TRY(ls_file_block_need(&self->plan.table->base, NULL, &self->plan.delete_block, error));
    deletes *made = self->plan.delete_block->extra = calloc(1, size);
    LS_TRY_ALLOCATE(made, error);
    self->plan.delete_block->free_extra = free_deletes;
    ls_iceberg_index_start(&made->index, self->plan.table);
    for (size_t i = 0; i < self->manifests.count; i++) {
        const ls_iceberg_manifest *manifest = &self->manifests.items[i];
        made->indexing = manifest->spec;
        made->has[i] = has_deletes_to_apply(self, manifest);
        if (made->has[i]) {
            look_ahead(self, i);
            LS_TRY(ls_iceberg_read_manifest(self->plan.runtime, manifest, true, index_entry, made,
                                            error));
        }
    }
    self->plan.delete_block->bytes +=
        size + ls_arena_bytes(&made->index.arena) + ls_hash_table_bytes(&made->index.scopes);
    return ls_file_list_keep(&self->list, DELETES_PART,
                             &(ls_list_part){.block = self->plan.delete_block}, error);
}

/* An index of more manifests serves too, as the others' deletes are for pruned partitions. */
static ls_status find_deletes(planner *self, ls_error *error) {
    const ls_list_part *part = ls_file_list_part(&self->list, DELETES_PART);
    for (size_t i = 0; part && i < self->manifests.count; i++) {
        if (has_deletes_to_apply(self, &self->manifests.items[i]) &&
            !((const deletes *)part->block->extra)->has[i]) {
            part = NULL;
        }
    }
    self->plan.delete_block = part ? ls_file_block_retain(part->block) : NULL;
    return part ? LAKESCAN_OK : read_deletes(self, error);
}

static ls_status list_manifests(planner *self, const ls_iceberg_snapshot *snapshot,
                                ls_error *error) {
    const ls_iceberg_plan_state *plan = &self->plan;
    const ls_list_part *found = ls_file_list_part(&self->list, MANIFEST_LIST_PART);
    ls_list_part part = {.block = found ? ls_file_block_retain(found->block) : NULL};
    if (self->list.keeping) {
        LS_TRY(ls_file_block_need(&plan->table->base, NULL, &part.block, error));
    }
    /* A block that was found without batches is shared, and has to stay empty. */
    ls_file_block *batches = found && part.block->array_count == 0 ? NULL : part.block;
    ls_status status = ls_iceberg_list_manifests(plan->runtime, plan->table, plan->query, snapshot,
                                                 batches, &self->arena, &self->manifests, error);
    if (status == LAKESCAN_OK) {
        status = ls_file_list_keep(&self->list, MANIFEST_LIST_PART, &part, error);
    }
    ls_file_block_release(part.block);
    return status;
}

static ls_status start(planner *self, ls_error *error) {
    const ls_iceberg_snapshot *snapshot = self->snapshot;
    self->snapshot = NULL;
    if (!self->plan.table->has_range) {
        ls_file_list_open(&self->list, self->plan.runtime, &self->plan.table->base,
                          self->plan.query);
        ls_file_list_fill(&self->list, self->plan.query);
    }
    LS_TRY(list_manifests(self, snapshot, error));
    LS_TRY(find_deletes(self, error));
    for (size_t i = 0; i < self->manifests.count; i++) {
        const ls_iceberg_manifest *manifest = &self->manifests.items[i];
        self->files +=
            has_data(self, manifest) && !manifest->pruned ? LS_MAX(manifest->live_files, 0) : 0;
    }
    self->plan.deletes = &((const deletes *)self->plan.delete_block->extra)->index;
    return LAKESCAN_OK;
}

static ls_status advance(planner *self, ls_split **split, ls_error *error) {
    ls_metrics *metrics = self->plan.runtime->metrics;
    if (self->snapshot) {
        LS_TRY(start(self, error));
    }
    while (!self->task || self->task->splits_given == self->task->split_count) {
        ls_map_item *item = NULL;
        self->task = NULL;
        LS_TRY(ls_parallel_map_next(&self->tasks, &item, error));
        if (!item) {
            ls_file_list_publish(&self->list);
            return LAKESCAN_OK;
        }
        ls_iceberg_manifest_task *task = self->task = (ls_iceberg_manifest_task *)item;
        const size_t index = (size_t)(task->manifest - self->manifests.items);
        ls_metrics_add(metrics, LS_FILES_PRUNED, task->pruned);
        LS_TRY(
            ls_file_list_keep(&self->list, FIRST_MANIFEST_PART + index, &task->pass.part, error));
        self->files_read += (int64_t)task->pass.part.count;
        if (self->files_read >= SAMPLE_FILES && self->files_read < self->files) {
            ls_file_list_expect(&self->list, (double)self->files_read / (double)self->files);
        }
    }
    ls_metrics_add(metrics, LS_FILES_KEPT, 1);
    *split = self->task->splits[self->task->splits_given++];
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *base, ls_split **split, ls_error *error) {
    *split = NULL;
    const ls_status status = advance((planner *)base, split, error);
    if (status != LAKESCAN_OK) {
        error->phase = LAKESCAN_PHASE_PLAN; /* even though it came from reading a file */
    }
    return status;
}

static void free_planner(ls_planner *base) {
    planner *self = (planner *)base;
    ls_parallel_map_free(&self->tasks);
    ls_file_list_publish(&self->list); /* each part is whole by itself */
    ls_file_list_close(&self->list);
    ls_prefetch_free(&self->ahead);
    ls_file_block_release(self->plan.delete_block);
    ls_arena_free(&self->arena);
    free(self);
}

ls_status ls_iceberg_plan(const ls_runtime *runtime, const ls_iceberg_table *table,
                          const ls_query *query, const ls_iceberg_snapshot *snapshot,
                          bool only_added, ls_planner **result, ls_error *error) {
    planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    const bool with_statistics = (query->filter.column_count > 0 && !runtime->reference) ||
                                 ls_query_wants_records(runtime, query);
    *made = (planner){{next_split, free_planner},
                      {runtime, table, query, only_added ? snapshot->id : LS_ICEBERG_NONE,
                       .with_statistics = with_statistics},
                      snapshot,
                      .tasks = {runtime, made, add_manifest, plan_manifest,
                                ls_iceberg_manifest_task_free, 1,
                                .widest = LS_MIN(WIDEST_WAVE, 4 * runtime->threads)}};
    *result = &made->base;
    return LAKESCAN_OK;
}
