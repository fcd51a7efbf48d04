#include "table/delta/sifter.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "base/location.h"
#include "column/padding.h"
#include "column/value_text.h"
#include "store/address.h"
#include "table/added_columns.h"
#include "table/delta/deletion_vector.h"
#include "table/delta/generated.h"
#include "table/delta/statistics.h"

struct ls_delta_sifter {
    const ls_runtime *runtime;
    const ls_delta_table *table;
    const ls_query *query;
    ls_arena arena;                /* holds the arrays below */
    ls_file_statistics statistics; /* of the action at hand */
    bool wants_statistics;
    bool has_read_all;                /* of the action at hand: all that is of use to the filter */
    ls_constant *values;              /* beside the table's partition columns */
    ls_delta_generation *generations; /* likewise */
    size_t *slots;                    /* likewise: the column's in the filter, or SIZE_MAX */
    bool has_generations;             /* one of them is of use */
    ls_text text;                     /* a path on its way */
};

bool ls_delta_wants_statistics(const ls_runtime *runtime, const ls_query *query) {
    bool wanted = query->counting;
    for (size_t i = 0; !runtime->reference && i < query->filter.column_count; i++) {
        wanted |= ls_delta_has_statistics(&query->filter.columns[i]);
    }
    return wanted;
}

static bool prepare(ls_delta_sifter *sifter) {
    const ls_delta_schema *schema = &sifter->table->schema;
    const ls_filter *filter = &sifter->query->filter;
    const size_t count = schema->partition_count;
    sifter->wants_statistics = ls_delta_wants_statistics(sifter->runtime, sifter->query);
    sifter->values = LS_ARENA_NEW(&sifter->arena, ls_constant, count);
    sifter->generations = LS_ARENA_NEW(&sifter->arena, ls_delta_generation, count);
    sifter->slots = LS_ARENA_NEW(&sifter->arena, size_t, count);
    if (!sifter->values || !sifter->generations || !sifter->slots) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const ls_delta_partition *partition = &schema->partitions[i];
        sifter->values[i] = (ls_constant){partition->column->name, .type = partition->column->type};
        sifter->slots[i] = SIZE_MAX;
        /* The first wins: statistics list the output's columns again, after the filter's. */
        for (size_t slot = filter->column_count; slot-- > 0;) {
            if (filter->columns[slot].field->origin == partition->column->origin) {
                sifter->slots[i] = slot;
            }
        }
        if (partition->generated_by && !partition->column->char_length) {
            sifter->generations[i] = ls_delta_generation_parse(partition->generated_by, filter);
            sifter->has_generations |= sifter->generations[i].function != LS_DELTA_OTHER;
        }
    }
    return true;
}

ls_status ls_delta_sifter_create(const ls_runtime *runtime, const ls_delta_table *table,
                                 const ls_query *query, ls_delta_sifter **sifter, ls_error *error) {
    ls_delta_sifter *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_delta_sifter){runtime, table, .query = query};
    if (ls_file_statistics_start(&made->statistics, &query->filter, false, error) != LAKESCAN_OK ||
        !prepare(made)) {
        ls_delta_sifter_free(made);
        return LS_OUT_OF_MEMORY(error);
    }
    *sifter = made;
    return LAKESCAN_OK;
}

void ls_delta_sifter_free(ls_delta_sifter *sifter) {
    if (sifter) {
        ls_file_statistics_free(&sifter->statistics);
        ls_text_free(&sifter->text);
        ls_arena_free(&sifter->arena);
        free(sifter);
    }
}

static ls_status parse_partition(ls_delta_sifter *sifter, const ls_delta_action *action,
                                 size_t index, ls_error *error) {
    const ls_field *column = sifter->table->schema.partitions[index].column;
    const ls_slice text = ls_delta_partition_text(action, &sifter->table->schema, index);
    ls_constant *constant = &sifter->values[index];
    constant->is_null = text.length == 0 || column->type.kind == LS_NULL;
    if (constant->is_null) {
        return LAKESCAN_OK;
    }
    const ls_parsed parsed =
        ls_value_parse(column->type, text, sifter->query->zone, &constant->value);
    if (parsed == LS_PARSED_EXACT ||
        (parsed == LS_PARSED_ROUNDED && ls_type_is_timestamp(column->type))) {
        LS_TRY_ALLOCATE(ls_value_pad(column, &sifter->statistics.scratch, &constant->value), error);
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(error, "%.*s: the value '%.*s' of the partition column %s is not a %s",
                      LS_SLICE_SHOWN(action->path), LS_SLICE_SHOWN(text), column->name,
                      ls_type_to_name(column->type).text);
}

static bool decides(const ls_delta_sifter *sifter, size_t index) {
    return sifter->slots[index] != SIZE_MAX ||
           sifter->generations[index].function != LS_DELTA_OTHER;
}

static ls_verdict judge(ls_delta_sifter *sifter) {
    if (sifter->runtime->reference) {
        return LS_SOME_ROWS;
    }
    if (sifter->has_generations) {
        ls_delta_generated_apply(sifter->query, sifter->generations, sifter->values,
                                 sifter->table->schema.partition_count, &sifter->statistics.scratch,
                                 sifter->statistics.bounds);
    }
    return ls_filter_judge(&sifter->query->filter, sifter->statistics.bounds);
}

static ls_status fill_split(ls_delta_sifter *sifter, const ls_delta_action *action,
                            const ls_delta_vector *only, ls_split *split, ls_error *error) {
    const ls_delta_table *table = sifter->table;
    split->size = LS_MAX(action->size, -1);
    for (size_t i = 0; i < table->schema.partition_count; i++) {
        LS_TRY(decides(sifter, i) ? LAKESCAN_OK : parse_partition(sifter, action, i, error));
        LS_TRY(ls_split_add_constant(split, sifter->values[i], error));
    }
    LS_TRY(ls_add_lineage(table->row_id, action->base_row_id, true, split, error));
    LS_TRY(ls_add_lineage(table->row_commit_version, action->default_row_commit_version, false,
                          split, error));
    if (!action->vector.storage_type.data && !only) {
        return LAKESCAN_OK;
    }
    const int64_t deleted = action->vector.cardinality;
    if (split->rows >= 0 && !only && deleted >= 0 && deleted <= split->rows) {
        split->rows -= deleted;
        split->deleted_rows = deleted;
    } else {
        split->rows = -1;
    }
    return ls_delta_payload_create(ls_slice_of(table->base.location), &action->vector, only,
                                   &split->payload, error);
}

static ls_status resolve(ls_delta_sifter *sifter, const ls_delta_action *action, ls_error *error) {
    ls_text_clear(&sifter->text);
    return ls_location_resolve(sifter->table->base.location, action->path, &sifter->text, error);
}

ls_status ls_delta_sift(ls_delta_sifter *sifter, const ls_delta_action *action,
                        const ls_delta_vector *only, ls_split **split, ls_error *error) {
    const size_t partitions = sifter->table->schema.partition_count;
    *split = NULL;
    ls_file_statistics_clear(&sifter->statistics);
    for (size_t i = 0; i < partitions; i++) {
        const ls_constant *value = &sifter->values[i];
        LS_TRY(decides(sifter, i) ? parse_partition(sifter, action, i, error) : LAKESCAN_OK);
        if (sifter->slots[i] != SIZE_MAX) {
            sifter->statistics.bounds[sifter->slots[i]] =
                ls_bounds_of_constant(value->type, value->is_null ? NULL : &value->value);
        }
    }
    ls_verdict verdict = judge(sifter);
    sifter->has_read_all = verdict != LS_NO_ROW || !sifter->wants_statistics;
    if (verdict != LS_NO_ROW && sifter->wants_statistics) {
        LS_TRY(ls_delta_statistics_read(&sifter->table->schema, action->stats, action->stats_parsed,
                                        &sifter->statistics, error));
        verdict = judge(sifter);
    }
    if (verdict == LS_NO_ROW) {
        return LAKESCAN_OK;
    }
    ls_split *made = NULL;
    LS_TRY(resolve(sifter, action, error));
    LS_TRY(
        ls_split_create(ls_text_slice(&sifter->text), partitions + LS_ADDED_COLUMNS, &made, error));
    made->rows = sifter->statistics.rows;
    made->every_row = verdict == LS_EVERY_ROW;
    const ls_status status = fill_split(sifter, action, only, made, error);
    if (status != LAKESCAN_OK) {
        ls_split_free(made);
        return status;
    }
    *split = made;
    return LAKESCAN_OK;
}

const ls_bounds *ls_delta_sifter_bounds(const ls_delta_sifter *sifter, bool *final) {
    *final = sifter->has_read_all;
    return sifter->statistics.bounds;
}

ls_status ls_delta_identify(ls_delta_sifter *sifter, const ls_delta_action *action,
                            bool with_vector, ls_uint128 *identity, ls_error *error) {
    ls_slice path = action->path;
    ls_text spelling = {0};
    if (ls_slice_starts_with(path, "/") || ls_location_scheme_length(path) > 0 ||
        memchr(path.data, '%', path.length)) {
        LS_TRY(resolve(sifter, action, error));
        path = ls_address_identity(sifter->table->base.location, sifter->text.data, &spelling);
    }
    const ls_delta_vector *vector = &action->vector;
    uint64_t seed = 0;
    if (with_vector && vector->storage_type.data) {
        seed = (uint64_t)ls_fingerprint(vector->path_or_inline,
                                        ls_hash(vector->storage_type) + (uint64_t)vector->offset);
    }
    *identity = ls_fingerprint(path, seed);
    const ls_status status = ls_text_check(&spelling, error);
    ls_text_free(&spelling);
    return status;
}
