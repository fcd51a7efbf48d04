/* A write that rewrites a base file logs its changes in CDC files. Others need none: a new base
 * file is all inserts, an emptied or replaced group is all deletes, and what a log changes comes
 * out of the merge. */
#include "table/hudi/changes.h"

#include <stdlib.h>

#include "table/added_columns.h"
#include "table/hudi/archive.h"
#include "table/hudi/commit.h"
#include "table/hudi/notes.h"
#include "table/hudi/splits.h"

typedef struct change_planner {
    ls_hudi_queue queue;
    ls_hudi_notes notes;
    size_t next;                    /* of the timeline's writes */
    const ls_hudi_instant *instant; /* at hand */
    ls_hudi_view before;            /* the table just before it completed, */
    ls_hudi_view after;             /* and just after */
    const char *path;               /* of the partition at hand */
    ls_hudi_partition partition;    /* its files, once they have been needed */
    bool *merged;                   /* beside them: the group's logs have been planned */
    ls_error *error;
} change_planner;

static ls_status enter_partition(change_planner *self, ls_slice path) {
    if (!self->path || !ls_slice_is(path, self->path)) {
        self->path = ls_arena_copy(&self->queue.arena, path);
        self->merged = NULL;
        LS_TRY_ALLOCATE(self->path, self->error);
    }
    return LAKESCAN_OK;
}

static ls_status find_group(change_planner *self, ls_slice id, ls_hudi_group *group) {
    ls_hudi_queue *queue = &self->queue;
    ls_hudi_partition *partition = &self->partition;
    if (!self->merged) {
        ls_listing listing;
        LS_TRY(ls_hudi_partition_list(queue->runtime, queue->table, self->path, &queue->arena,
                                      &listing, self->error));
        LS_TRY(ls_hudi_partition_join(&self->notes, self->path, listing, &queue->arena, partition,
                                      self->error));
        self->merged = LS_ARENA_NEW(&queue->arena, bool, partition->count + 1);
        LS_TRY_ALLOCATE(self->merged, self->error);
    }
    size_t first = 0;
    for (size_t end = partition->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (ls_slice_compare(partition->files[middle].id, id) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    *group = first < partition->count && ls_slice_equal(partition->files[first].id, id)
                 ? ls_hudi_first_group(partition->files + first, partition->count - first)
                 : (ls_hudi_group){partition->files + partition->count, 0};
    return LAKESCAN_OK;
}

/* `change` is NULL where the reader works it out. */
static ls_status add(change_planner *self, const ls_hudi_view *view, const ls_hudi_choice *choice,
                     const ls_hudi_payload *wanted, const char *change) {
    const ls_hudi_table *table = self->queue.table;
    const char *time = self->instant->time;
    ls_split *split = NULL;
    if (!choice->base && choice->log_count == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_hudi_split_create(table, view, self->path, choice, wanted, &split, self->error));
    const ls_status status =
        ls_label_change(split, change, ls_hudi_instant_number(time),
                        ls_hudi_instant_milliseconds(time, table->clock.zone), self->error);
    if (status != LAKESCAN_OK) {
        ls_split_free(split);
        return status;
    }
    return ls_hudi_queue_add(&self->queue, split, self->error);
}

static ls_status find_previous(change_planner *self, const ls_json *stat, const ls_hudi_file *file,
                               const ls_hudi_file **previous) {
    const ls_slice instant = ls_hudi_previous(stat);
    ls_hudi_group group;
    LS_TRY(find_group(self, file->id, &group));
    LS_TRY(ls_hudi_base_at(self->queue.runtime, self->after.timeline, group, instant, previous,
                           self->error));
    return *previous
               ? LAKESCAN_OK
               : LS_FAIL(self->error, LAKESCAN_NO_SUCH_VERSION,
                         "the changes of instant %s need the base file of %.*s in group %.*s, "
                         "which has been cleaned",
                         self->instant->time, LS_SLICE_SHOWN(instant), LS_SLICE_SHOWN(file->id));
}

static ls_status add_logged(change_planner *self, const ls_json *stat, const ls_hudi_file *file,
                            const ls_json *cdc) {
    const ls_slice mode = ls_json_get_string(self->queue.table->properties,
                                             "hoodie.table.cdc.supplemental.logging.mode");
    const ls_hudi_file *previous = NULL;
    if (ls_slice_equal_ignoring_case(mode, ls_slice_of("OP_KEY_ONLY"))) {
        LS_TRY(find_previous(self, stat, file, &previous));
    }
    const ls_hudi_table *table = self->queue.table;
    ls_arena *arena = &self->queue.arena;
    ls_hudi_payload wanted = {.cdc = true, .change = ls_slice_of(self->instant->time)};
    for (; cdc; cdc = cdc->next) {
        const char *name = ls_arena_copy(arena, cdc->key);
        const char *path = name ? ls_hudi_locate(table, "", name, arena) : NULL;
        ls_hudi_append *append = LS_ARENA_NEW(arena, ls_hudi_append, 1);
        wanted.logs = ls_arena_grow(arena, wanted.logs, wanted.log_count, sizeof *wanted.logs);
        LS_TRY_ALLOCATE(path && append && wanted.logs, self->error);
        *append = (ls_hudi_append){wanted.change, ls_json_integer(cdc, 1)};
        wanted.logs[wanted.log_count++] = (ls_hudi_log_file){path, 0, append, 1};
    }
    if (previous) {
        const char *path = ls_hudi_locate(table, self->path, previous->name, arena);
        LS_TRY_ALLOCATE(path, self->error);
        wanted.before = ls_slice_of(path);
    }
    return add(self, &self->after, &(ls_hudi_choice){.base = file}, &wanted, NULL);
}

static ls_status add_merged(change_planner *self, const ls_hudi_file *log) {
    ls_hudi_queue *queue = &self->queue;
    ls_hudi_group group;
    ls_hudi_choice choice;
    LS_TRY(find_group(self, log->id, &group));
    bool *merged = &self->merged[group.files - self->partition.files];
    if (*merged) {
        return LAKESCAN_OK;
    }
    *merged = true;
    LS_TRY(
        ls_hudi_choose(queue->runtime, &self->after, group, &queue->arena, &choice, self->error));
    const ls_hudi_payload wanted = {.change = ls_slice_of(self->instant->time)};
    return add(self, &self->after, &choice, &wanted, NULL);
}

static int64_t rows_in(const ls_json *stat, const char *key) {
    return ls_json_integer(ls_json_get(stat, key), 0);
}

/* Hudi logs nothing if all the rows of a base file are new, if none has changed, or if a plain
 * insert has put new ones after the old. */
static ls_status add_unlogged(change_planner *self, const ls_json *stat, const ls_hudi_file *file) {
    const bool all_new = rows_in(stat, "numInserts") == rows_in(stat, "numWrites");
    const bool deletes = rows_in(stat, "numDeletes") > 0 && ls_hudi_previous(stat).length > 0;
    if (rows_in(stat, "numUpdateWrites") > 0 ||
        (!all_new && (deletes || !self->queue.table->rules.meta_fields))) {
        return LS_UNSUPPORTED(self->error,
                              "instant %s rewrote %s without logging its changes; was change data "
                              "capture enabled then?",
                              self->instant->time, file->name);
    }
    if (deletes) {
        ls_hudi_choice previous = {0};
        LS_TRY(find_previous(self, stat, file, &previous.base));
        LS_TRY(add(self, &self->before, &previous, NULL, "delete"));
    }
    const ls_hudi_payload range = {.has_range = true,
                                   .range_start = ls_slice_of(self->instant->time)};
    return add(self, &self->after, &(ls_hudi_choice){.base = file}, all_new ? NULL : &range,
               "insert");
}

static ls_status plan_stat(change_planner *self, const ls_json *stat) {
    const ls_json *cdc = ls_json_members(ls_json_get(stat, "cdcStats"), LS_JSON_OBJECT);
    ls_hudi_file file;
    bool named = false;
    LS_TRY(ls_hudi_stat_file(stat, &self->queue.arena, &file, &named, self->error));
    if (!named || file.kind == LS_HUDI_LOG) {
        return named ? add_merged(self, &file) : LAKESCAN_OK;
    }
    return cdc ? add_logged(self, stat, &file, cdc) : add_unlogged(self, stat, &file);
}

static ls_status plan_commit(change_planner *self, const ls_json *commit) {
    ls_hudi_queue *queue = &self->queue;
    for (const ls_json *partition = ls_hudi_replaced(commit); partition;
         partition = partition->next) {
        LS_TRY(enter_partition(self, partition->key));
        for (const ls_json *id = ls_json_members(partition, LS_JSON_ARRAY); id; id = id->next) {
            ls_hudi_group group;
            ls_hudi_choice choice;
            LS_TRY(find_group(self, id->text, &group));
            LS_TRY(ls_hudi_choose(queue->runtime, &self->before, group, &queue->arena, &choice,
                                  self->error));
            LS_TRY(add(self, &self->before, &choice, NULL, "delete"));
        }
    }
    for (ls_hudi_stats stats = ls_hudi_stats_of(commit); ls_hudi_stats_next(&stats);) {
        LS_TRY(enter_partition(self, stats.partition->key));
        LS_TRY(plan_stat(self, stats.stat));
    }
    return LAKESCAN_OK;
}

static ls_status plan_next(ls_hudi_queue *queue, ls_error *error) {
    change_planner *self = (change_planner *)queue;
    const ls_hudi_table *table = queue->table;
    const ls_hudi_timeline *timeline = &table->timeline;
    queue->finished = self->next == timeline->write_count;
    if (queue->finished) {
        return LAKESCAN_OK;
    }
    self->instant = timeline->writes[self->next++];
    self->after = (ls_hudi_view){timeline, self->instant->end, .by_end = true};
    self->path = NULL;
    self->error = error;
    if (ls_hudi_is_before_range(table, self->instant->end) ||
        !ls_hudi_view_has(&table->view, self->instant->time)) {
        return LAKESCAN_OK;
    }
    /* Any text that sorts just below the commit's end will do. */
    char *moment = ls_arena_format(&queue->arena, "%s:", self->instant->end);
    LS_TRY_ALLOCATE(moment, error);
    moment[strlen(moment) - 2]--;
    self->before = (ls_hudi_view){timeline, moment, .by_end = true};
    LS_TRY(ls_hudi_view_list(&self->before, &queue->arena, error));
    LS_TRY(ls_hudi_view_list(&self->after, &queue->arena, error));
    if (!self->notes.used) {
        LS_TRY(ls_hudi_notes_load(queue->runtime, table, &self->notes, error));
    }
    ls_hudi_document commit = {0};
    ls_status status = ls_hudi_commit_read(queue->runtime, self->instant, &commit, error);
    if (status == LAKESCAN_OK && !ls_hudi_is_table_service(commit.root)) {
        status = plan_commit(self, commit.root);
    }
    ls_hudi_document_free(&commit);
    return status;
}

static void free_planner(ls_planner *planner) {
    change_planner *self = (change_planner *)planner;
    ls_hudi_queue_free(&self->queue);
    ls_arena_free(&self->notes.arena);
    free(self);
}

ls_status ls_hudi_plan_changes(const ls_runtime *runtime, const ls_hudi_table *table,
                               const ls_query *query, ls_planner **planner, ls_error *error) {
    change_planner *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->queue = (ls_hudi_queue){
        {ls_hudi_queue_next, free_planner}, runtime, table, query, plan_next, .finished = false};
    *planner = &made->queue.base;
    return LAKESCAN_OK;
}
