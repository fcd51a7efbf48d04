#include "table/delta/pruner.h"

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

struct ls_delta_pruner {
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

static bool prepare(ls_delta_pruner *pruner) {
    const ls_delta_schema *schema = &pruner->table->schema;
    const ls_filter *filter = &pruner->query->filter;
    const size_t count = schema->partition_count;
    pruner->wants_statistics = ls_delta_wants_statistics(pruner->runtime, pruner->query);
    pruner->values = LS_ARENA_NEW(&pruner->arena, ls_constant, count);
    pruner->generations = LS_ARENA_NEW(&pruner->arena, ls_delta_generation, count);
    pruner->slots = LS_ARENA_NEW(&pruner->arena, size_t, count);
    if (!pruner->values || !pruner->generations || !pruner->slots) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const ls_delta_partition *partition = &schema->partitions[i];
        pruner->values[i] = (ls_constant){partition->column->name, .type = partition->column->type};
        pruner->slots[i] = SIZE_MAX;
        /* The first wins: statistics list the output's columns again, after the filter's. */
        for (size_t slot = filter->column_count; slot-- > 0;) {
            if (filter->columns[slot].field->origin == partition->column->origin) {
                pruner->slots[i] = slot;
            }
        }
        if (partition->generated_by && !partition->column->char_length) {
            pruner->generations[i] = ls_delta_generation_parse(partition->generated_by, filter);
            pruner->has_generations |= pruner->generations[i].function != LS_DELTA_OTHER;
        }
    }
    return true;
}

ls_status ls_delta_pruner_create(const ls_runtime *runtime, const ls_delta_table *table,
                                 const ls_query *query, ls_delta_pruner **pruner, ls_error *error) {
    ls_delta_pruner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_delta_pruner){runtime, table, .query = query};
    if (ls_file_statistics_start(&made->statistics, &query->filter, false, error) != LAKESCAN_OK ||
        !prepare(made)) {
        ls_delta_pruner_free(made);
        return LS_OUT_OF_MEMORY(error);
    }
    *pruner = made;
    return LAKESCAN_OK;
}

void ls_delta_pruner_free(ls_delta_pruner *pruner) {
    if (pruner) {
        ls_file_statistics_free(&pruner->statistics);
        ls_text_free(&pruner->text);
        ls_arena_free(&pruner->arena);
        free(pruner);
    }
}

static ls_status parse_partition(ls_delta_pruner *pruner, const ls_delta_action *action,
                                 size_t index, ls_error *error) {
    const ls_field *column = pruner->table->schema.partitions[index].column;
    const ls_slice text = ls_delta_partition_text(action, &pruner->table->schema, index);
    ls_constant *constant = &pruner->values[index];
    constant->is_null = text.length == 0 || column->type.kind == LS_NULL;
    if (constant->is_null) {
        return LAKESCAN_OK;
    }
    const ls_parsed parsed =
        ls_value_parse(column->type, text, pruner->query->zone, &constant->value);
    if (parsed == LS_PARSED_EXACT ||
        (parsed == LS_PARSED_ROUNDED && ls_type_is_timestamp(column->type))) {
        LS_TRY_ALLOCATE(ls_value_pad(column, &pruner->statistics.scratch, &constant->value), error);
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(error, "%.*s: the value '%.*s' of the partition column %s is not a %s",
                      LS_SLICE_SHOWN(action->path), LS_SLICE_SHOWN(text), column->name,
                      ls_type_to_name(column->type).text);
}

static bool decides(const ls_delta_pruner *pruner, size_t index) {
    return pruner->slots[index] != SIZE_MAX ||
           pruner->generations[index].function != LS_DELTA_OTHER;
}

static ls_verdict evaluate_filter(ls_delta_pruner *pruner) {
    if (pruner->runtime->reference) {
        return LS_SOME_ROWS;
    }
    if (pruner->has_generations) {
        ls_delta_generated_apply(pruner->query, pruner->generations, pruner->values,
                                 pruner->table->schema.partition_count, &pruner->statistics.scratch,
                                 pruner->statistics.bounds);
    }
    return ls_filter_evaluate_bounds(&pruner->query->filter, pruner->statistics.bounds);
}

static ls_status fill_split(ls_delta_pruner *pruner, const ls_delta_action *action,
                            const ls_delta_vector *only, ls_split *split, ls_error *error) {
    const ls_delta_table *table = pruner->table;
    split->size = LS_MAX(action->size, -1);
    for (size_t i = 0; i < table->schema.partition_count; i++) {
        if (!decides(pruner, i)) {
            LS_TRY(parse_partition(pruner, action, i, error));
        }
        LS_TRY(ls_split_add_constant(split, pruner->values[i], error));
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

static ls_status resolve(ls_delta_pruner *pruner, const ls_delta_action *action, ls_error *error) {
    ls_text_clear(&pruner->text);
    return ls_location_resolve(pruner->table->base.location, action->path, &pruner->text, error);
}

ls_status ls_delta_prune(ls_delta_pruner *pruner, const ls_delta_action *action,
                         const ls_delta_vector *only, ls_split **split, ls_error *error) {
    const size_t partitions = pruner->table->schema.partition_count;
    *split = NULL;
    ls_file_statistics_clear(&pruner->statistics);
    for (size_t i = 0; i < partitions; i++) {
        const ls_constant *value = &pruner->values[i];
        if (decides(pruner, i)) {
            LS_TRY(parse_partition(pruner, action, i, error));
        }
        if (pruner->slots[i] != SIZE_MAX) {
            pruner->statistics.bounds[pruner->slots[i]] =
                ls_bounds_of_constant(value->type, value->is_null ? NULL : &value->value);
        }
    }
    ls_verdict verdict = evaluate_filter(pruner);
    pruner->has_read_all = verdict != LS_NO_ROW || !pruner->wants_statistics;
    if (verdict != LS_NO_ROW && pruner->wants_statistics) {
        LS_TRY(ls_delta_statistics_read(&pruner->table->schema, action->stats, action->stats_parsed,
                                        &pruner->statistics, error));
        verdict = evaluate_filter(pruner);
    }
    if (verdict == LS_NO_ROW) {
        return LAKESCAN_OK;
    }
    ls_split *made = NULL;
    LS_TRY(resolve(pruner, action, error));
    LS_TRY(
        ls_split_create(ls_text_slice(&pruner->text), partitions + LS_ADDED_COLUMNS, &made, error));
    made->rows = pruner->statistics.rows;
    made->every_row = verdict == LS_EVERY_ROW;
    const ls_status status = fill_split(pruner, action, only, made, error);
    if (status != LAKESCAN_OK) {
        ls_split_free(made);
        return status;
    }
    *split = made;
    return LAKESCAN_OK;
}

const ls_bounds *ls_delta_pruner_bounds(const ls_delta_pruner *pruner, bool *final) {
    *final = pruner->has_read_all;
    return pruner->statistics.bounds;
}

ls_status ls_delta_identify(ls_delta_pruner *pruner, const ls_delta_action *action,
                            bool with_vector, ls_uint128 *identity, ls_error *error) {
    ls_slice path = action->path;
    ls_text normalized = {0};
    if (ls_slice_starts_with(path, "/") || ls_location_scheme_length(path) > 0 ||
        memchr(path.data, '%', path.length)) {
        LS_TRY(resolve(pruner, action, error));
        path = ls_address_identity(pruner->table->base.location, pruner->text.data, &normalized);
    }
    const ls_delta_vector *vector = &action->vector;
    uint64_t seed = 0;
    if (with_vector && vector->storage_type.data) {
        seed = (uint64_t)ls_fingerprint(vector->path_or_inline,
                                        ls_hash(vector->storage_type) + (uint64_t)vector->offset);
    }
    *identity = ls_fingerprint(path, seed);
    const ls_status status = ls_text_check(&normalized, error);
    ls_text_free(&normalized);
    return status;
}
