#include "table/delta/record.h"

#include "table/delta/statistics.h"

/* What it points to follows it. */
typedef struct record {
    ls_slice stats;
    const ls_delta_parsed *stats_parsed;
    const ls_delta_vector *vector; /* NULL if it has none */
    ls_slice path;
    int64_t size;
    int64_t base_row_id;
    int64_t default_row_commit_version;
    ls_slice partition_texts[];
} record;

static ls_status read_record(const ls_table *table, const void *stored,
                             ls_file_statistics *statistics, ls_error *error) {
    const record *self = stored;
    statistics->deleted_rows = self->vector ? LS_MAX(self->vector->cardinality, -1) : 0;
    return ls_delta_statistics_read(&((const ls_delta_table *)table)->schema, self->stats,
                                    self->stats_parsed, statistics, error);
}

static ls_status copy_vector(ls_file_block *block, const ls_runtime *runtime,
                             const ls_delta_vector *vector, record *made, ls_error *error) {
    ls_delta_vector *copy = NULL;
    LS_TRY(ls_file_block_allocate(
        block, runtime, sizeof *copy + vector->storage_type.length + vector->path_or_inline.length,
        (void **)&copy, error));
    char *room = (char *)(copy + 1);
    *copy = *vector;
    copy->storage_type = ls_slice_place(vector->storage_type, &room);
    copy->path_or_inline = ls_slice_place(vector->path_or_inline, &room);
    made->vector = copy;
    return LAKESCAN_OK;
}

static ls_status copy_parsed(ls_file_block *block, const ls_runtime *runtime,
                             const ls_delta_parsed *parsed, record *made, ls_error *error) {
    const size_t size = sizeof *parsed + parsed->count * sizeof *parsed->columns;
    ls_delta_parsed *copy = NULL;
    LS_TRY(ls_file_block_allocate(block, runtime, size, (void **)&copy, error));
    made->stats_parsed = memcpy(copy, parsed, size);
    for (ls_delta_parsed_column *at = copy->columns; at < copy->columns + copy->count; at++) {
        char *room = NULL;
        if (at->has_bytes) {
            LS_TRY(ls_file_block_allocate(block, runtime,
                                          at->min.bytes.length + at->max.bytes.length,
                                          (void **)&room, error));
            at->min.bytes = ls_slice_place(at->min.bytes, &room);
            at->max.bytes = ls_slice_place(at->max.bytes, &room);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_record_make(const ls_runtime *runtime, const ls_delta_table *table,
                               const ls_delta_action *action, bool whole, ls_file_block **block,
                               const void **stored, ls_error *error) {
    enum { USUAL_PARTITIONS = 8 };
    const ls_delta_schema *schema = &table->schema;
    const size_t partitions = whole ? schema->partition_count : 0;
    const ls_slice path = whole ? action->path : (ls_slice){0};
    ls_slice texts[USUAL_PARTITIONS]; /* which need not be sought twice */
    size_t size = sizeof(record) + action->stats.length + path.length;
    for (size_t i = 0; i < partitions; i++) {
        const ls_slice text = ls_delta_partition_text(action, schema, i);
        texts[i % USUAL_PARTITIONS] = text;
        size += sizeof text + text.length;
    }
    record *made = NULL;
    LS_TRY(ls_file_block_need(&table->base, read_record, block, error));
    LS_TRY(ls_file_block_allocate(*block, runtime, size, (void **)&made, error));
    char *room = (char *)(made->partition_texts + partitions);
    *made = (record){.size = action->size, action->base_row_id, action->default_row_commit_version};
    made->path = ls_slice_place(path, &room);
    made->stats = ls_slice_place(action->stats, &room);
    for (size_t i = 0; i < partitions; i++) {
        made->partition_texts[i] = ls_slice_place(
            partitions <= USUAL_PARTITIONS ? texts[i] : ls_delta_partition_text(action, schema, i),
            &room);
    }
    if (action->vector.storage_type.data) {
        LS_TRY(copy_vector(*block, runtime, &action->vector, made, error));
    }
    if (action->stats_parsed) {
        LS_TRY(copy_parsed(*block, runtime, action->stats_parsed, made, error));
    }
    *stored = made;
    return LAKESCAN_OK;
}

ls_status ls_delta_keep_statistics(const ls_runtime *runtime, const ls_delta_table *table,
                                   const ls_query *query, const ls_delta_action *action,
                                   ls_file_block **block, ls_split *split, ls_error *error) {
    const void *stored = NULL;
    if (split && ls_query_takes_records(runtime, query) &&
        (action->stats.length > 0 || action->stats_parsed)) {
        LS_TRY(ls_delta_record_make(runtime, table, action, false, block, &stored, error));
        ls_split_set_record(split, *block, stored, &query->filter);
    }
    return LAKESCAN_OK;
}

ls_delta_action ls_delta_record_action(const void *stored) {
    const record *self = stored;
    return (ls_delta_action){self->path,
                             self->size,
                             self->base_row_id,
                             self->default_row_commit_version,
                             self->vector ? *self->vector : (ls_delta_vector){.offset = 0},
                             self->stats,
                             .partition_texts = self->partition_texts,
                             .stats_parsed = self->stats_parsed};
}
