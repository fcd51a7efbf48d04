#include "table/hudi/splits.h"

#include "table/added_columns.h"
#include "table/hudi/partition_values.h"
#include "table/hudi/refusals.h"

/* In layout 2, a log's name tells of its commit where that is archived and has not been read. */
static void list_appends(const ls_hudi_view *view, const ls_hudi_file *file,
                         ls_hudi_log_file *log) {
    for (const ls_hudi_file *append = file + 1; append <= file + file->append_count; append++) {
        if (ls_hudi_view_has(view, append->writer->time)) {
            log->appends[log->append_count++] =
                (ls_hudi_append){ls_slice_of(append->writer->time), append->size};
        }
    }
    const ls_hudi_instant *named = ls_hudi_timeline_find(view->timeline, file->instant);
    if (file->append_count == 0 && view->timeline->by_completion && named && named->archived &&
        strcmp(named->action, "deltacommit") == 0) {
        log->appends[log->append_count++] = (ls_hudi_append){ls_slice_of(file->instant), 1};
    }
}

static ls_status add_payload(const ls_hudi_table *table, const ls_hudi_view *view,
                             const char *partition, const ls_hudi_choice *choice,
                             const ls_hudi_payload *wanted, ls_arena *scratch, ls_split *split,
                             ls_error *error) {
    ls_hudi_payload draft = wanted ? *wanted : (ls_hudi_payload){.logs = NULL};
    draft.declared = table->declared ? ls_slice_of(table->declared) : (ls_slice){0};
    draft.properties = table->properties;
    draft.hudi_0 = table->rules.hudi_0;
    draft.skip_merge = table->skip_merge;
    draft.strict = table->strict;
    if (choice->log_count > 0) {
        draft.commits = view->commits;
        draft.logs = LS_ARENA_NEW(scratch, ls_hudi_log_file, choice->log_count);
        LS_TRY_ALLOCATE(draft.logs, error);
    }
    for (size_t i = 0; i < choice->log_count; i++) {
        const ls_hudi_file *file = choice->logs[i];
        ls_hudi_log_file *log = &draft.logs[draft.log_count++];
        *log = (ls_hudi_log_file){
            ls_hudi_locate(table, partition, file->name, scratch), LS_MAX(file->size, 0),
            .appends = LS_ARENA_NEW(scratch, ls_hudi_append, file->append_count + 1)};
        LS_TRY_ALLOCATE(log->path && log->appends, error);
        list_appends(view, file, log);
    }
    return ls_hudi_payload_create(&draft, &split->payload, error);
}

static ls_status fill(const ls_hudi_table *table, const ls_hudi_view *view, const char *partition,
                      const ls_hudi_choice *choice, const ls_hudi_payload *wanted,
                      ls_arena *scratch, ls_split *split, ls_error *error) {
    const ls_hudi_file *base = choice->base;
    const bool metadata = table->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD;
    if (base && !metadata && strcmp(base->extension, "parquet") != 0 &&
        strcmp(base->extension, "orc") != 0) {
        return LS_HUDI_REFUSE(error, LS_HUDI_BASE_FORMAT, "the table has the file %s", split->path);
    }
    split->partition = ls_arena_copy(&split->arena, ls_slice_of(partition));
    split->file_format = ls_arena_copy(&split->arena, ls_slice_of(base ? base->extension : "log"));
    split->size = base ? base->size : choice->logs[0]->size;
    LS_TRY_ALLOCATE(split->partition && split->file_format, error);
    LS_TRY(ls_hudi_add_partition_values(table, partition, split, error));
    return choice->log_count > 0 || wanted || metadata || table->declared
               ? add_payload(table, view, partition, choice, wanted, scratch, split, error)
               : LAKESCAN_OK;
}

ls_status ls_hudi_split_create(const ls_hudi_table *table, const ls_hudi_view *view,
                               const char *partition, const ls_hudi_choice *choice,
                               const ls_hudi_payload *wanted, ls_split **split, ls_error *error) {
    ls_arena scratch = {0};
    ls_split *made = NULL;
    const char *path = ls_hudi_locate(
        table, partition, (choice->base ? choice->base : choice->logs[0])->name, &scratch);
    ls_status status =
        path ? ls_split_create(ls_slice_of(path),
                               table->partition_columns.count + 1 + LS_ADDED_COLUMNS, &made, error)
             : LS_OUT_OF_MEMORY(error);
    if (status == LAKESCAN_OK) {
        status = fill(table, view, partition, choice, wanted, &scratch, made, error);
    }
    if (status == LAKESCAN_OK) {
        *split = made;
    } else {
        ls_split_free(made);
    }
    ls_arena_free(&scratch);
    return status;
}

ls_status ls_hudi_queue_add(ls_hudi_queue *queue, ls_split *split, ls_error *error) {
    if (!queue->runtime->reference && ls_split_ruled_out(split, &queue->query->filter)) {
        ls_metrics_add(queue->runtime->decode_metrics, LS_FILES_PRUNED, 1);
        ls_split_free(split);
        return LAKESCAN_OK;
    }
    ls_split **splits =
        ls_arena_grow(&queue->arena, queue->splits, queue->count, sizeof(ls_split *));
    if (!splits) {
        ls_split_free(split);
        return LS_OUT_OF_MEMORY(error);
    }
    queue->splits = splits;
    splits[queue->count++] = split;
    return LAKESCAN_OK;
}

ls_status ls_hudi_queue_next(ls_planner *planner, ls_split **split, ls_error *error) {
    ls_hudi_queue *queue = (ls_hudi_queue *)planner;
    *split = NULL;
    while (queue->count == 0 && !queue->finished) {
        ls_arena_reset(&queue->arena);
        LS_TRY(ls_runtime_check(queue->runtime, error));
        LS_TRY(queue->refill(queue, error));
    }
    if (queue->count > 0) {
        ls_metrics_add(queue->runtime->decode_metrics, LS_FILES_KEPT, 1);
        queue->count--;
        *split = *queue->splits++;
    }
    return LAKESCAN_OK;
}

void ls_hudi_queue_free(ls_hudi_queue *queue) {
    for (size_t i = 0; i < queue->count; i++) {
        ls_split_free(queue->splits[i]);
    }
    ls_arena_free(&queue->arena);
}
