#include "table/iceberg/manifest_task.h"

#include <stdlib.h>

#include "column/select.h"
#include "column/value_text.h"
#include "scan/statistics.h"
#include "table/added_columns.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/statistics.h"

static ls_verdict evaluate_filter(ls_iceberg_manifest_task *task, const ls_iceberg_entry *entry) {
    const ls_filter *filter = &task->plan->query->filter;
    const ls_iceberg_spec *spec = task->manifest->spec;
    if (task->plan->runtime->reference) {
        return LS_SOME_ROWS;
    }
    ls_arena_reset(&task->statistics.scratch);
    ls_iceberg_statistics_read(entry, &task->statistics);
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        const ls_constant *value = &entry->partition[i];
        if (field->slot == SIZE_MAX) {
            continue;
        }
        const ls_bounds results =
            ls_bounds_of_constant(value->type, value->is_null ? NULL : &value->value);
        if (field->column) {
            /* The rows get this value, whatever the file holds. */
            task->statistics.bounds[field->slot] = results;
        } else {
            ls_iceberg_transform_apply(&field->transform, &results, &task->statistics.scratch,
                                       &task->statistics.bounds[field->slot]);
        }
    }
    return ls_filter_evaluate_bounds(filter, task->statistics.bounds);
}

static void format_partition(const ls_iceberg_spec *spec, const ls_constant *values, ls_text *out) {
    for (size_t i = 0; i < spec->field_count; i++) {
        ls_text_format(out, "%s%.*s=%s", i ? ", " : "", LS_SLICE_SHOWN(spec->fields[i].name),
                       values[i].is_null ? "NULL" : "");
        if (!values[i].is_null) {
            ls_value_format_utf8(values[i].type, values[i].value, out);
        }
    }
}

/* An identity value also proves that the structs around its field are not null. */
static ls_status add_inner_identity(const ls_filter_column *inner, ls_constant value,
                                    ls_split *split, ls_error *error) {
    for (size_t i = 0; !value.is_null && i + 1 < inner->depth; i++) {
        const ls_field_value around = {inner->path[i]->id, {.type = {.kind = LS_STRUCT}}};
        LS_TRY(ls_split_add_field_value(split, around, error));
    }
    return ls_split_add_field_value(split, (ls_field_value){inner->field->id, value}, error);
}

static ls_status fill_split(ls_iceberg_manifest_task *task, const ls_iceberg_entry *entry,
                            ls_split *split, ls_error *error) {
    const ls_iceberg_plan_state *plan = task->plan;
    const ls_iceberg_spec *spec = task->manifest->spec;
    ls_text *text = &task->text;
    int64_t deleted = 0;
    split->file_format = entry->format;
    split->size = LS_MAX(entry->size, -1);
    for (size_t i = 0; i < spec->field_count; i++) {
        const ls_iceberg_partition_field *field = &spec->fields[i];
        if (field->column) {
            LS_TRY(ls_split_add_constant(split, entry->partition[i], error));
        } else if (field->inner.depth > 0) {
            LS_TRY(add_inner_identity(&field->inner, entry->partition[i], split, error));
        }
    }
    LS_TRY(ls_add_lineage(plan->table->row_id, entry->first_row_id, true, split, error));
    LS_TRY(ls_add_lineage(plan->table->row_commit_version,
                          entry->first_row_id < 0 ? -1 : entry->sequence, false, split, error));
    LS_TRY(ls_iceberg_index_look_up(plan->deletes, plan->delete_block, spec, entry, text,
                                    &split->payload, &deleted, error));
    /* Some writers record 0 for a file whose rows they did not count. */
    if (entry->rows > 0 && deleted >= 0 && deleted <= entry->rows) {
        split->rows = entry->rows - deleted;
        split->deleted_rows = deleted;
    }
    if (plan->query->counting) {
        ls_text_clear(text);
        format_partition(spec, entry->partition, text);
        split->partition = ls_arena_copy(&split->arena, ls_text_slice(text));
        LS_TRY_ALLOCATE(split->partition, error);
    }
    return ls_text_check(text, error);
}

/* Gives the block the batch that the latest records are of. Unless the list needs them, it leaves
 * out the rows of pruned files. */
static ls_status hold_batch(ls_iceberg_manifest_task *task, ls_error *error) {
    const ls_runtime *runtime = task->plan->runtime;
    const size_t count = task->split_count - task->first_of_batch;
    if (!task->batch) {
        return LAKESCAN_OK;
    }
    if (!task->pass.keeping && count < task->batch->length / 2) {
        ls_split **splits = task->splits + task->first_of_batch;
        uint32_t *rows = LS_ARENA_NEW(&task->arena, uint32_t, count + LS_PADDING);
        ls_array *fewer = NULL;
        LS_TRY_ALLOCATE(rows, error);
        for (size_t i = 0; i < count; i++) {
            rows[i] = (uint32_t)((const ls_iceberg_record *)splits[i]->record)->row;
        }
        LS_TRY(ls_array_take(runtime, task->batch, rows, count, &fewer, error));
        ls_array_replace(&task->batch, fewer);
        for (size_t i = 0; i < count; i++) {
            ls_iceberg_record *record = (ls_iceberg_record *)splits[i]->record;
            record->batch = fewer;
            record->row = i;
        }
    }
    return ls_file_block_hold(task->pass.part.block, task->batch, error);
}

static ls_status make_record(ls_iceberg_manifest_task *task, const ls_iceberg_entry *entry,
                             const ls_iceberg_record **record, ls_error *error) {
    ls_iceberg_record *made = NULL;
    if (entry->batch != task->batch) {
        LS_TRY(hold_batch(task, error));
        ls_array_replace(&task->batch, ls_array_retain(entry->batch));
        task->first_of_batch = task->split_count;
    }
    LS_TRY(ls_file_block_allocate(task->pass.part.block, task->plan->runtime, sizeof *made,
                                  (void **)&made, error));
    *made = (ls_iceberg_record){entry->batch, entry->row, entry->first_row_id};
    *record = made;
    return task->pass.keeping ? ls_list_pass_add(&task->pass, made, error) : LAKESCAN_OK;
}

static ls_status plan_entry(void *state, const ls_iceberg_entry *entry, ls_error *error) {
    ls_iceberg_manifest_task *task = state;
    const ls_iceberg_plan_state *plan = task->plan;
    if (plan->added_by != LS_ICEBERG_NONE && (!entry->added || entry->snapshot != plan->added_by)) {
        return LAKESCAN_OK;
    }
    const ls_verdict verdict = evaluate_filter(task, entry);
    const ls_iceberg_record *record = task->record;
    if (!record && (task->pass.keeping || (verdict != LS_NO_ROW && entry->statistics &&
                                           ls_query_takes_records(plan->runtime, plan->query)))) {
        LS_TRY(make_record(task, entry, &record, error));
    }
    LS_TRY(ls_list_pass_learn(&task->pass, task->statistics.bounds, true, error));
    if (verdict == LS_NO_ROW) {
        task->pruned++;
        return LAKESCAN_OK;
    }
    ls_split *split = NULL;
    ls_split **splits = ls_arena_grow(&task->arena, task->splits, task->split_count, sizeof split);
    LS_TRY_ALLOCATE(splits, error);
    task->splits = splits;
    ls_text_clear(&task->text);
    LS_TRY(ls_iceberg_locate(plan->table, entry->path, &task->text, error));
    LS_TRY(ls_split_create(ls_text_slice(&task->text),
                           task->manifest->spec->field_count + LS_ADDED_COLUMNS, &split, error));
    splits[task->split_count++] = split;
    split->every_row = verdict == LS_EVERY_ROW;
    if (record) {
        ls_split_set_record(split, task->pass.part.block, record, &plan->query->filter);
    }
    return fill_split(task, entry, split, error);
}

static const ls_iceberg_record *next_record(void *state) {
    ls_iceberg_manifest_task *task = state;
    return task->record = ls_list_pass_next(&task->pass, &task->pruned);
}

static ls_status plan_entries(ls_iceberg_manifest_task *task, ls_error *error) {
    const ls_iceberg_plan_state *plan = task->plan;
    if (task->listed) {
        LS_TRY(ls_list_pass_start(&task->pass, task->listed, error));
        return ls_iceberg_read_records(task->manifest, next_record, plan_entry, task, error);
    }
    /* The threads are busy with the wave's other manifests. */
    ls_runtime alone = *plan->runtime;
    alone.workers = NULL;
    task->pass.part.lacks_statistics = !plan->with_statistics;
    LS_TRY(ls_file_block_need(&plan->table->base, ls_iceberg_record_read, &task->pass.part.block,
                              error));
    LS_TRY(ls_iceberg_read_manifest(&alone, task->manifest, plan->with_statistics, plan_entry, task,
                                    error));
    return hold_batch(task, error);
}

ls_status ls_iceberg_manifest_task_run(ls_iceberg_manifest_task *task, ls_error *error) {
    LS_TRY(ls_file_statistics_start(&task->statistics, &task->plan->query->filter, false, error));
    LS_TRY(plan_entries(task, error));
    return ls_list_pass_finish(&task->pass, error);
}

void ls_iceberg_manifest_task_free(ls_map_item *item) {
    ls_iceberg_manifest_task *task = (ls_iceberg_manifest_task *)item;
    while (task->splits_given < task->split_count) {
        ls_split_free(task->splits[task->splits_given++]);
    }
    ls_array_release(task->batch);
    ls_list_pass_free(&task->pass);
    ls_file_statistics_free(&task->statistics);
    ls_text_free(&task->text);
    ls_arena_free(&task->arena);
    free(task);
}
