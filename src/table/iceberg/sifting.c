#include "table/iceberg/sifting.h"

#include <stdlib.h>

#include "column/select.h"
#include "column/value_text.h"
#include "scan/statistics.h"
#include "table/added_columns.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/statistics.h"

static ls_verdict judge(ls_iceberg_sifting *sift, const ls_iceberg_entry *entry) {
    const ls_filter *filter = &sift->plan->query->filter;
    const ls_iceberg_spec *spec = sift->manifest->spec;
    if (sift->plan->runtime->reference) {
        return LS_SOME_ROWS;
    }
    ls_arena_reset(&sift->statistics.scratch);
    ls_iceberg_statistics_read(entry, &sift->statistics);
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
            sift->statistics.bounds[field->slot] = results;
        } else {
            ls_iceberg_transform_apply(&field->transform, &results, &sift->statistics.scratch,
                                       &sift->statistics.bounds[field->slot]);
        }
    }
    return ls_filter_judge(filter, sift->statistics.bounds);
}

static void spell_partition(const ls_iceberg_spec *spec, const ls_constant *values, ls_text *out) {
    for (size_t i = 0; i < spec->field_count; i++) {
        ls_text_format(out, "%s%.*s=%s", i ? ", " : "", LS_SLICE_SHOWN(spec->fields[i].name),
                       values[i].is_null ? "NULL" : "");
        if (!values[i].is_null) {
            ls_value_spell(values[i].type, values[i].value, out);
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

static ls_status fill_split(ls_iceberg_sifting *sift, const ls_iceberg_entry *entry,
                            ls_split *split, ls_error *error) {
    const ls_iceberg_plan_state *plan = sift->plan;
    const ls_iceberg_spec *spec = sift->manifest->spec;
    ls_text *text = &sift->text;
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
        spell_partition(spec, entry->partition, text);
        split->partition = ls_arena_copy(&split->arena, ls_text_slice(text));
        LS_TRY_ALLOCATE(split->partition, error);
    }
    return ls_text_check(text, error);
}

/* Gives the block the batch that the latest records are of. Unless the list needs them, it leaves
 * out the rows of pruned files. */
static ls_status hold_batch(ls_iceberg_sifting *sift, ls_error *error) {
    const ls_runtime *runtime = sift->plan->runtime;
    const size_t count = sift->split_count - sift->first_of_batch;
    if (!sift->batch) {
        return LAKESCAN_OK;
    }
    if (!sift->pass.keeping && count < sift->batch->length / 2) {
        ls_split **splits = sift->splits + sift->first_of_batch;
        uint32_t *rows = LS_ARENA_NEW(&sift->arena, uint32_t, count + LS_PADDING);
        ls_array *fewer = NULL;
        LS_TRY_ALLOCATE(rows, error);
        for (size_t i = 0; i < count; i++) {
            rows[i] = (uint32_t)((const ls_iceberg_record *)splits[i]->record)->row;
        }
        LS_TRY(ls_array_take(runtime, sift->batch, rows, count, &fewer, error));
        ls_array_replace(&sift->batch, fewer);
        for (size_t i = 0; i < count; i++) {
            ls_iceberg_record *record = (ls_iceberg_record *)splits[i]->record;
            record->batch = fewer;
            record->row = i;
        }
    }
    return ls_file_block_hold(sift->pass.part.block, sift->batch, error);
}

static ls_status make_record(ls_iceberg_sifting *sift, const ls_iceberg_entry *entry,
                             const ls_iceberg_record **record, ls_error *error) {
    ls_iceberg_record *made = NULL;
    if (entry->batch != sift->batch) {
        LS_TRY(hold_batch(sift, error));
        ls_array_replace(&sift->batch, ls_array_retain(entry->batch));
        sift->first_of_batch = sift->split_count;
    }
    LS_TRY(ls_file_block_allocate(sift->pass.part.block, sift->plan->runtime, sizeof *made,
                                  (void **)&made, error));
    *made = (ls_iceberg_record){entry->batch, entry->row, entry->first_row_id};
    *record = made;
    return sift->pass.keeping ? ls_list_pass_add(&sift->pass, made, error) : LAKESCAN_OK;
}

static ls_status sift_entry(void *state, const ls_iceberg_entry *entry, ls_error *error) {
    ls_iceberg_sifting *sift = state;
    const ls_iceberg_plan_state *plan = sift->plan;
    if (plan->added_by != LS_ICEBERG_NONE && (!entry->added || entry->snapshot != plan->added_by)) {
        return LAKESCAN_OK;
    }
    const ls_verdict verdict = judge(sift, entry);
    const ls_iceberg_record *record = sift->record;
    if (!record && (sift->pass.keeping || (verdict != LS_NO_ROW && entry->statistics &&
                                           ls_query_takes_records(plan->runtime, plan->query)))) {
        LS_TRY(make_record(sift, entry, &record, error));
    }
    LS_TRY(ls_list_pass_learn(&sift->pass, sift->statistics.bounds, true, error));
    if (verdict == LS_NO_ROW) {
        sift->pruned++;
        return LAKESCAN_OK;
    }
    ls_split *split = NULL;
    ls_split **splits = ls_arena_grow(&sift->arena, sift->splits, sift->split_count, sizeof split);
    LS_TRY_ALLOCATE(splits, error);
    sift->splits = splits;
    ls_text_clear(&sift->text);
    LS_TRY(ls_iceberg_locate(plan->table, entry->path, &sift->text, error));
    LS_TRY(ls_split_create(ls_text_slice(&sift->text),
                           sift->manifest->spec->field_count + LS_ADDED_COLUMNS, &split, error));
    splits[sift->split_count++] = split;
    split->every_row = verdict == LS_EVERY_ROW;
    if (record) {
        ls_split_set_record(split, sift->pass.part.block, record, &plan->query->filter);
    }
    return fill_split(sift, entry, split, error);
}

static const ls_iceberg_record *next_record(void *state) {
    ls_iceberg_sifting *sift = state;
    return sift->record = ls_list_pass_next(&sift->pass, &sift->pruned);
}

static ls_status sift_entries(ls_iceberg_sifting *sift, ls_error *error) {
    const ls_iceberg_plan_state *plan = sift->plan;
    if (sift->listed) {
        LS_TRY(ls_list_pass_start(&sift->pass, sift->listed, error));
        return ls_iceberg_read_records(sift->manifest, next_record, sift_entry, sift, error);
    }
    /* The threads are busy with the wave's other manifests. */
    ls_runtime alone = *plan->runtime;
    alone.workers = NULL;
    sift->pass.part.lacks_statistics = !plan->with_statistics;
    LS_TRY(ls_file_block_need(&plan->table->base, ls_iceberg_record_read, &sift->pass.part.block,
                              error));
    LS_TRY(ls_iceberg_read_manifest(&alone, sift->manifest, plan->with_statistics, sift_entry, sift,
                                    error));
    return hold_batch(sift, error);
}

ls_status ls_iceberg_sift(ls_iceberg_sifting *sift, ls_error *error) {
    LS_TRY(ls_file_statistics_start(&sift->statistics, &sift->plan->query->filter, false, error));
    LS_TRY(sift_entries(sift, error));
    return ls_list_pass_finish(&sift->pass, error);
}

void ls_iceberg_sifting_free(ls_map_item *item) {
    ls_iceberg_sifting *sift = (ls_iceberg_sifting *)item;
    while (sift->splits_given < sift->split_count) {
        ls_split_free(sift->splits[sift->splits_given++]);
    }
    ls_array_release(sift->batch);
    ls_list_pass_free(&sift->pass);
    ls_file_statistics_free(&sift->statistics);
    ls_text_free(&sift->text);
    ls_arena_free(&sift->arena);
    free(sift);
}
