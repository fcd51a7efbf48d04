#include "table/iceberg/equality_deletes.h"

#include "column/row_key.h"
#include "exec/file_scan.h"
#include "scan/schema_json.h"
#include "table/iceberg/delete_cache.h"

typedef struct loading {
    const ls_runtime *runtime;
    const ls_field *schema;
    const ls_iceberg_delete_file *listed; /* the group's files */
    ls_arena *arena;
    const char **locations;
    const ls_iceberg_delete_file **files; /* beside `locations` */
    ls_iceberg_row_set *keys;
    int64_t sequence;  /* of the file being read */
    ls_array **leaves; /* of the batch being read */
    ls_text scratch;
} loading;

enum { BLOCK = 64 };

static bool is_one_integer(const ls_field *schema) {
    const ls_field *leaf = schema->children;
    while (leaf->child_count > 0) {
        leaf = leaf->children;
    }
    return schema->child_count == 1 && (leaf->type.kind == LS_INT32 || leaf->type.kind == LS_INT64);
}

static inline int64_t integer_at(const ls_array *column, size_t row) {
    const ls_array *values = column->dictionary ? column->dictionary : column;
    const size_t at = column->dictionary ? ls_array_codes(column)[row] : row;
    return values->type.kind == LS_INT32 ? LS_BUFFER_AS(values->values, const int32_t)[at]
                                         : LS_BUFFER_AS(values->values, const int64_t)[at];
}

/* The keys of up to BLOCK rows from `first` on; gives their number. The usual key is one integer,
 * which needs no fingerprint. */
static size_t keys_of(const ls_field *schema, ls_array *const *columns, size_t first,
                      ls_uint128 keys[BLOCK], ls_text *scratch) {
    const size_t rows = LS_MIN(columns[0]->length - first, BLOCK);
    if (!is_one_integer(schema)) {
        for (size_t i = 0; i < rows; i++) {
            keys[i] = ls_row_fingerprint(columns, schema->child_count, first + i, scratch);
        }
        return rows;
    }
    for (size_t i = 0; i < rows; i++) {
        const bool null = ls_array_is_null(columns[0], first + i);
        const uint64_t value = null ? 0 : (uint64_t)integer_at(columns[0], first + i);
        keys[i] = (ls_uint128)null << 64 | ls_hash_integer(value);
    }
    return rows;
}

static ls_status take_batch(void *state, const ls_array *batch, ls_error *error) {
    loading *load = state;
    ls_uint128 keys[BLOCK];
    for (size_t i = 0; i < batch->child_count; i++) {
        for (load->leaves[i] = batch->children[i]; load->leaves[i]->child_count > 0;) {
            load->leaves[i] = load->leaves[i]->children[0];
        }
    }
    for (size_t first = 0; first < batch->length; first += BLOCK) {
        const size_t rows = keys_of(load->schema, load->leaves, first, keys, &load->scratch);
        ls_iceberg_row_set_prefetch(load->keys, keys, rows);
        for (size_t i = 0; i < rows; i++) {
            int64_t *newest = ls_iceberg_row_set_add(load->keys, keys[i], load->sequence);
            LS_TRY_ALLOCATE(newest, error);
            *newest = LS_MAX(*newest, load->sequence);
        }
    }
    return ls_text_check(&load->scratch, error);
}

static ls_status read_file(void *set, void *state, size_t index, ls_error *error) {
    loading *load = state;
    const ls_file_request request = {{.version = -1, .schema = *load->schema, .match = LS_MATCH_ID},
                                     .location = load->locations[index],
                                     .file_format = load->files[index]->format};
    load->keys = set;
    load->sequence = load->files[index]->sequence;
    return ls_file_scan_each(load->runtime, &request, take_batch, load, error);
}

static ls_status finish(void *set, size_t *bytes, ls_error *error) {
    ls_iceberg_row_set *keys = set;
    LS_TRY_ALLOCATE(ls_iceberg_row_set_seal(keys), error);
    *bytes = keys->capacity * (sizeof(ls_uint128) + sizeof(int64_t)) +
             ls_hash_table_bytes(&keys->table) + keys->sieve_mask / 8;
    return LAKESCAN_OK;
}

static void free_keys(void *set) {
    ls_iceberg_row_set_free(set);
}

static ls_status list_files(void *state, const char *const **locations, size_t *count,
                            ls_error *error) {
    loading *load = state;
    *count = 0;
    for (const ls_iceberg_delete_file *file = load->listed; file; file = file->next) {
        (*count)++;
    }
    load->leaves = LS_ARENA_NEW(load->arena, ls_array *, load->schema->child_count);
    *locations = load->locations = LS_ARENA_NEW(load->arena, const char *, *count);
    load->files = LS_ARENA_NEW(load->arena, const ls_iceberg_delete_file *, *count);
    LS_TRY_ALLOCATE(load->leaves && load->locations && load->files, error);
    for (size_t i = 0; i < *count; i++) {
        load->files[i] = i ? load->files[i - 1]->next : load->listed;
        load->locations[i] = load->files[i]->location;
    }
    return LAKESCAN_OK;
}

static ls_status get_keys(loading *load, const void **keys, ls_error *error) {
    static const ls_iceberg_set_type TYPE = {sizeof(ls_iceberg_row_set), list_files, read_file,
                                             finish, free_keys};
    ls_text *name = &load->scratch;
    for (size_t i = 0; i < load->schema->child_count; i++) {
        ls_field_write_json(&load->schema->children[i], name);
    }
    for (const ls_iceberg_delete_file *file = load->listed; file; file = file->next) {
        ls_text_append(name, file->location, strlen(file->location) + 1);
        ls_text_append(name, file->format, strlen(file->format) + 1);
        ls_text_append(name, &file->sequence, sizeof file->sequence);
    }
    LS_TRY(ls_text_check(name, error));
    const ls_iceberg_set_request request = {
        &TYPE, load, ls_fingerprint(ls_text_slice(name), LS_CACHED_EQUALITY_DELETES),
        .shared = true};
    const ls_cached *none = NULL;
    return ls_iceberg_set_get(load->runtime, &request, keys, &none, error);
}

ls_status ls_iceberg_equality_load(const ls_runtime *runtime, const ls_iceberg_delete_group *group,
                                   ls_arena *arena, ls_iceberg_equality *equality,
                                   ls_error *error) {
    loading load = {runtime, &equality->schema, group->files, .arena = arena};
    equality->schema = group->keys;
    const void *keys = NULL;
    const ls_status status = get_keys(&load, &keys, error);
    ls_text_free(&load.scratch);
    equality->keys = keys;
    return status;
}

ls_status ls_iceberg_equality_apply(const ls_iceberg_equality *equality, int64_t sequence,
                                    ls_array *const *inputs, size_t rows, uint64_t *kept,
                                    ls_error *error) {
    ls_text scratch = {0};
    for (size_t first = 0; first < rows; first += BLOCK) {
        ls_uint128 keys[BLOCK];
        uint8_t places[BLOCK];
        const size_t count = keys_of(&equality->schema, inputs, first, keys, &scratch);
        size_t suspects = 0;
        for (size_t i = 0; i < count; i++) {
            keys[suspects] = keys[i];
            places[suspects] = (uint8_t)i;
            suspects += ls_iceberg_row_set_may_hold(equality->keys, keys[i]) ? 1 : 0;
        }
        ls_iceberg_row_set_prefetch(equality->keys, keys, suspects);
        for (size_t i = 0; i < suspects; i++) {
            const int64_t *newest = ls_iceberg_row_set_find(equality->keys, keys[i]);
            if (newest && *newest > sequence) {
                ls_bits_clear(kept, first + places[i]);
            }
        }
    }
    const ls_status status = ls_text_check(&scratch, error);
    ls_text_free(&scratch);
    return status;
}
