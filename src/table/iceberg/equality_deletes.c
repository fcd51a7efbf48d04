#include "table/iceberg/equality_deletes.h"

#include "column/row_key.h"
#include "exec/file_scan.h"
#include "scan/schema_json.h"
#include "table/iceberg/delete_cache.h"

typedef struct delete_file {
    const char *format;
    int64_t sequence;
} delete_file;

typedef struct loading {
    const ls_runtime *runtime;
    const ls_field *schema;
    const ls_json *listed; /* the payload's array of files */
    ls_arena *arena;
    const char **locations;
    delete_file *files; /* beside `locations` */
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
                                     .file_format = load->files[index].format};
    load->keys = set;
    load->sequence = load->files[index].sequence;
    return ls_file_scan_each(load->runtime, &request, take_batch, load, error);
}

static ls_status finish(void *set, size_t *bytes, ls_error *error) {
    ls_iceberg_row_set *keys = set;
    LS_TRY_ALLOCATE(ls_iceberg_row_set_seal(keys), error);
    *bytes = keys->capacity * (sizeof(ls_uint128) + sizeof(int64_t)) +
             (keys->table.mask + 1) * sizeof *keys->table.slots + keys->sieve_mask / 8;
    return LAKESCAN_OK;
}

static void free_keys(void *set) {
    ls_iceberg_row_set_free(set);
}

static ls_status list_files(void *state, const char *const **locations, size_t *count,
                            ls_error *error) {
    static const char *const KEYS[] = {"s path", "s format", "i sequence", NULL};
    loading *load = state;
    const ls_json *files = load->listed;
    ls_arena *arena = load->arena;
    *count = 0;
    load->leaves = LS_ARENA_NEW(arena, ls_array *, load->schema->child_count);
    *locations = load->locations = LS_ARENA_NEW(arena, const char *, files ? files->count : 0);
    load->files = LS_ARENA_NEW(arena, delete_file, files ? files->count : 0);
    LS_TRY_ALLOCATE(load->leaves && load->locations && load->files, error);
    for (const ls_json *json = ls_json_members(files, LS_JSON_ARRAY); json; json = json->next) {
        const char **location = &load->locations[*count];
        delete_file *file = &load->files[(*count)++];
        LS_TRY(ls_json_check_members(json, KEYS, error));
        LS_TRY(ls_json_copy_member(json, "path", arena, location, error));
        LS_TRY(ls_json_copy_member(json, "format", arena, &file->format, error));
        file->sequence = ls_json_integer(ls_json_get(json, "sequence"), -1);
        if (!*location || !file->format || file->sequence < 0) {
            return LS_INVALID(error, "an equality delete file has no path, format or sequence");
        }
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
    for (const ls_json *file = ls_json_members(load->listed, LS_JSON_ARRAY); file;
         file = file->next) {
        for (const ls_json *member = ls_json_members(file, LS_JSON_OBJECT); member;
             member = member->next) {
            ls_text_append(name, member->text.data, member->text.length);
            ls_text_append(name, "", 1);
        }
    }
    LS_TRY(ls_text_check(name, error));
    const ls_iceberg_set_request request = {
        &TYPE, load, ls_fingerprint(ls_text_slice(name), LS_CACHED_EQUALITY_DELETES),
        .shared = true};
    const ls_cached *none = NULL;
    return ls_iceberg_set_get(load->runtime, &request, keys, &none, error);
}

/* Each column must lead, through structs of one field, to a plain one. */
static bool is_key(const ls_field *schema) {
    for (size_t i = 0; i < schema->child_count; i++) {
        const ls_field *field = &schema->children[i];
        while (field->type.kind == LS_STRUCT && field->child_count == 1) {
            field = field->children;
        }
        if (ls_type_is_nested(field->type)) {
            return false;
        }
    }
    return schema->child_count > 0;
}

ls_status ls_iceberg_equality_load(const ls_runtime *runtime, const ls_json *group, ls_arena *arena,
                                   ls_iceberg_equality *equality, ls_error *error) {
    loading load = {runtime, &equality->schema, ls_json_get(group, "files"), .arena = arena};
    LS_TRY(ls_schema_parse_json(ls_json_get(group, "keys"), arena, &equality->schema, error));
    if (!is_key(&equality->schema)) {
        return LS_INVALID(error, "the keys of an equality delete are not plain columns");
    }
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
