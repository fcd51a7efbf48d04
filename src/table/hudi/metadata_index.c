#include "table/hudi/metadata_index.h"

#include <stdlib.h>

#include "table/hudi/deletes.h"
#include "table/hudi/hfile.h"
#include "table/hudi/metadata_payload.h"
#include "table/hudi/tree_array.h"

typedef struct stored {
    ls_slice key;
    ls_slice datum;
    const ls_avro_type *type; /* NULL for a delete */
    size_t sequence;          /* the order of writing */
} stored;

/* The records of one key since it was last deleted. */
typedef struct history {
    const stored *first;
    size_t count;
} history;

struct ls_hudi_index {
    ls_arena arena;
    stored *records;
    size_t record_count;
    history *histories;
    size_t count;
    ls_slice schema_text;  /* the last that was met; blocks mostly repeat it */
    ls_avro_schema schema; /* the same, parsed */
    ls_slice block_schema; /* from the header of the block at hand */
};

static ls_status use_schema(void *state, ls_slice text, ls_error *error) {
    ls_hudi_index *index = state;
    text = text.data ? text : index->block_schema;
    if (index->schema_text.data && ls_slice_equal(text, index->schema_text)) {
        return LAKESCAN_OK;
    }
    index->schema_text = (ls_slice){ls_arena_copy(&index->arena, text), text.length};
    LS_TRY_ALLOCATE(index->schema_text.data, error);
    return ls_avro_schema_parse(text, &index->arena, &index->schema, error);
}

static ls_status add(ls_hudi_index *index, stored record, ls_error *error) {
    record.key.data = ls_arena_copy(&index->arena, record.key);
    record.datum.data = ls_arena_copy(&index->arena, record.datum);
    record.sequence = index->record_count;
    index->records =
        ls_arena_grow(&index->arena, index->records, index->record_count, sizeof record);
    LS_TRY_ALLOCATE(record.key.data && record.datum.data && index->records, error);
    index->records[index->record_count++] = record;
    return LAKESCAN_OK;
}

static ls_status add_record(void *state, ls_slice key, ls_slice value, ls_error *error) {
    return add(state, (stored){key, value, ((ls_hudi_index *)state)->schema.root, 0}, error);
}

static ls_status add_delete(void *state, ls_slice key, ls_hudi_ordering ordering, ls_error *error) {
    (void)ordering;
    return add(state, (stored){.key = key}, error);
}

static ls_status add_datum(void *state, ls_cursor datum, ls_error *error) {
    ls_arena arena = {0};
    ls_json *record = NULL;
    ls_status status =
        ls_hudi_tree_of_datum(datum, ((ls_hudi_index *)state)->schema.root, &arena, &record, error);
    if (status == LAKESCAN_OK) {
        status = add_record(state, ls_json_get_string(record, "key"),
                            (ls_slice){(const char *)datum.at, ls_cursor_left(&datum)}, error);
    }
    ls_arena_free(&arena);
    return status;
}

static ls_status load_source(ls_hudi_index *index, const ls_runtime *runtime,
                             const ls_hudi_block *source, bool merging, ls_error *error) {
    index->block_schema = source->header[LS_HUDI_SCHEMA];
    if (source->type == LS_HUDI_DELETE_BLOCK) {
        return merging ? ls_hudi_deletes_each(runtime, source, NULL, 0, add_delete, index, error)
                       : LAKESCAN_OK;
    }
    if (source->type == LS_HUDI_AVRO_BLOCK) {
        LS_TRY(ls_file_blame(use_schema(index, index->block_schema, error), source->path, error));
        return ls_hudi_block_each_datum(runtime, source, add_datum, index, error);
    }
    return ls_hudi_hfile_read(runtime, source,
                              &(ls_hudi_hfile_visitor){use_schema, add_record, index}, error);
}

static int by_key(const void *a, const void *b) {
    const stored *left = a;
    const stored *right = b;
    const int order = ls_slice_compare(left->key, right->key);
    return order ? order : (left->sequence > right->sequence) - (left->sequence < right->sequence);
}

ls_status ls_hudi_index_load(const ls_hudi_slice *slice, bool merging, ls_hudi_index **index,
                             ls_error *error) {
    ls_hudi_index *self = *index = calloc(1, sizeof *self);
    LS_TRY_ALLOCATE(self, error);
    for (size_t i = 0; i < slice->sources.count; i++) {
        const size_t source = (i + slice->block_count) % slice->sources.count;
        LS_TRY(load_source(self, slice->runtime, &slice->sources.blocks[source], merging, error));
    }
    self->histories = LS_ARENA_NEW(&self->arena, history, self->record_count);
    LS_TRY_ALLOCATE(self->histories, error);
    if (self->record_count > 1) {
        qsort(self->records, self->record_count, sizeof(stored), by_key);
    }
    for (size_t i = 0, start = 0; i < self->record_count; i++) {
        const stored *record = &self->records[i];
        start = record->type ? start : i + 1;
        if (start <= i && (!merging || i + 1 == self->record_count ||
                           !ls_slice_equal(record->key, record[1].key))) {
            self->histories[self->count++] = (history){&self->records[start], i + 1 - start};
            start = i + 1;
        }
    }
    return LAKESCAN_OK;
}

void ls_hudi_index_free(ls_hudi_index *index) {
    if (index) {
        ls_arena_free(&index->arena);
        free(index);
    }
}

size_t ls_hudi_index_count(const ls_hudi_index *index) {
    return index->count;
}

ls_status ls_hudi_index_record(const ls_hudi_index *index, size_t place, ls_arena *arena,
                               const ls_json **record, ls_error *error) {
    const history *own = &index->histories[place];
    ls_json **versions = LS_ARENA_NEW(arena, ls_json *, own->count);
    LS_TRY_ALLOCATE(versions, error);
    for (size_t i = 0; i < own->count; i++) {
        const stored *version = &own->first[i];
        LS_TRY(ls_hudi_tree_of_datum(ls_cursor_over(version->datum.data, version->datum.length),
                                     version->type, arena, &versions[i], error));
    }
    return ls_hudi_metadata_merge(own->first->key, versions, own->count, arena, record, error);
}

ls_status ls_hudi_index_rows(const ls_runtime *runtime, const ls_hudi_index *index, size_t first,
                             size_t count, const ls_field *schema, ls_array **rows,
                             ls_error *error) {
    ls_arena arena = {0};
    const ls_json **records = LS_ARENA_NEW(&arena, const ls_json *, count);
    ls_status status = records ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    size_t live = 0;
    for (size_t i = 0; status == LAKESCAN_OK && i < count; i++) {
        status = ls_hudi_index_record(index, first + i, &arena, &records[live], error);
        live += records[live] != NULL;
    }
    if (status == LAKESCAN_OK) {
        status = ls_hudi_array_of_trees(runtime, schema, records, live, &arena, rows, error);
    }
    ls_arena_free(&arena);
    return status;
}
