#include "table/hudi/splits.h"

#include <inttypes.h>

#include "table/added_columns.h"
#include "table/hudi/partition_values.h"
#include "table/hudi/refusals.h"

/* In layout 2, a log's name tells of its commit where that is archived and has not been read. */
static void write_appends(const ls_hudi_view *view, const ls_hudi_file *log, ls_text *out) {
    const char *separator = "";
    for (const ls_hudi_file *append = log + 1; append <= log + log->append_count; append++) {
        if (ls_hudi_view_has(view, append->writer->time)) {
            ls_text_format(out, "%s\"%s\":%" PRId64, separator, append->writer->time, append->size);
            separator = ",";
        }
    }
    const ls_hudi_instant *named = ls_hudi_timeline_find(view->timeline, log->instant);
    if (log->append_count == 0 && view->timeline->by_completion && named && named->archived &&
        strcmp(named->action, "deltacommit") == 0) {
        ls_text_format(out, "\"%s\":1", log->instant);
    }
}

static void write_logs(const ls_hudi_table *table, const ls_hudi_view *view, const char *partition,
                       const ls_hudi_choice *choice, ls_arena *scratch, ls_text *out) {
    ls_text_add(out, "\"logs\":[");
    for (size_t i = 0; i < choice->log_count; i++) {
        const char *path = ls_hudi_locate(table, partition, choice->logs[i]->name, scratch);
        out->failed |= !path;
        ls_text_add(out, i ? "," : "");
        ls_json_write_string(ls_slice_of(path ? path : ""), out);
    }
    ls_text_add(out, "],\"log_sizes\":[");
    for (size_t i = 0; i < choice->log_count; i++) {
        ls_text_format(out, "%s%" PRId64, i ? "," : "", LS_MAX(choice->logs[i]->size, 0));
    }
    ls_text_add(out, "],\"log_writes\":[");
    for (size_t i = 0; i < choice->log_count; i++) {
        ls_text_add(out, i ? ",{" : "{");
        write_appends(view, choice->logs[i], out);
        ls_text_add(out, "}");
    }
    ls_text_format(out, "],%s", view->members);
}

static ls_status add_payload(const ls_hudi_table *table, const ls_hudi_view *view,
                             const char *partition, const ls_hudi_choice *choice,
                             const char *members, ls_arena *scratch, ls_split *split,
                             ls_error *error) {
    ls_text payload = {0};
    ls_text_format(&payload, "{%s%s%s", members, table->skip_merge ? "\"skip_merge\":true," : "",
                   table->strict ? "\"strict\":true," : "");
    if (choice->log_count > 0) {
        write_logs(table, view, partition, choice, scratch, &payload);
    }
    ls_text_add(&payload, table->rules.hudi_0 ? "\"hudi_0\":true," : "");
    ls_json_write_member("schema", table->declared, &payload);
    ls_text_add(&payload, "\"properties\":");
    ls_hudi_rules_write(table->properties, &payload);
    ls_text_add(&payload, "}");
    split->payload = ls_arena_adopt(&split->arena, &payload);
    LS_TRY_ALLOCATE(split->payload, error);
    return LAKESCAN_OK;
}

static ls_status fill(const ls_hudi_table *table, const ls_hudi_view *view, const char *partition,
                      const ls_hudi_choice *choice, const char *members, ls_arena *scratch,
                      ls_split *split, ls_error *error) {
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
    return choice->log_count > 0 || *members || metadata || table->declared
               ? add_payload(table, view, partition, choice, members, scratch, split, error)
               : LAKESCAN_OK;
}

ls_status ls_hudi_split_create(const ls_hudi_table *table, const ls_hudi_view *view,
                               const char *partition, const ls_hudi_choice *choice,
                               const char *members, ls_split **split, ls_error *error) {
    ls_arena scratch = {0};
    ls_split *made = NULL;
    const char *path = ls_hudi_locate(
        table, partition, (choice->base ? choice->base : choice->logs[0])->name, &scratch);
    ls_status status =
        path ? ls_split_create(ls_slice_of(path),
                               table->partition_columns.count + 1 + LS_ADDED_COLUMNS, &made, error)
             : LS_OUT_OF_MEMORY(error);
    if (status == LAKESCAN_OK) {
        status = fill(table, view, partition, choice, members, &scratch, made, error);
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
