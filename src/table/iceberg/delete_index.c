#include "table/iceberg/delete_index.h"

#include <inttypes.h>

#include "column/row_key.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/schema.h"
#include "table/iceberg/statistics.h"

enum { FILE_SCOPE, PARTITION_SCOPE };

typedef struct equality_group {
    ls_iceberg_delete_group base;
    ls_uint128 ids; /* stands for the key's field ids */
    int64_t newest; /* the highest sequence number among its files */
    struct equality_group *next;
} equality_group;

struct ls_iceberg_scope {
    ls_uint128 key;
    const ls_iceberg_delete_file *vectors;
    const ls_iceberg_delete_file *positions;
    equality_group *groups;
};

static struct ls_iceberg_scope *find_scope(const ls_iceberg_delete_index *index, ls_uint128 key) {
    ls_probe probe = ls_hash_table_probe(&index->scopes, (uint64_t)key);
    for (size_t item; ls_probe_next(&probe, &item);) {
        if (index->heads[item].key == key) {
            return &index->heads[item];
        }
    }
    return NULL;
}

/* A NULL `spec` gives the key of the deletes that apply everywhere. */
static ls_uint128 partition_key(const ls_iceberg_spec *spec, const ls_constant *values,
                                ls_text *scratch) {
    ls_text_clear(scratch);
    ls_text_append(scratch, spec ? &spec->id : NULL, spec ? sizeof spec->id : 0);
    for (size_t i = 0; spec && i < spec->field_count; i++) {
        ls_value_append_key(values[i].type, values[i].is_null ? NULL : &values[i].value, scratch);
    }
    return ls_fingerprint(ls_text_slice(scratch), PARTITION_SCOPE);
}

static ls_status need_scope(ls_iceberg_delete_index *index, ls_uint128 key,
                            struct ls_iceberg_scope **scope, ls_error *error) {
    *scope = find_scope(index, key);
    if (*scope) {
        return LAKESCAN_OK;
    }
    const size_t count = index->scopes.count;
    struct ls_iceberg_scope *heads =
        ls_arena_grow(&index->arena, index->heads, count, sizeof *heads);
    LS_TRY_ALLOCATE(heads && ls_hash_table_add(&index->scopes, (uint64_t)key, count), error);
    index->heads = heads;
    *scope = &heads[count];
    (*scope)->key = key;
    return LAKESCAN_OK;
}

/* Copies what a field of the table points to, but for its children. False when memory is out. */
static bool detach(ls_field *field, ls_arena *arena) {
    field->name = ls_arena_copy(arena, ls_slice_of(field->name));
    field->aliases.data = ls_arena_copy(arena, field->aliases);
    if (!field->initial_default) {
        return field->name && field->aliases.data;
    }
    ls_value *value = LS_ARENA_NEW(arena, ls_value, 1);
    if (!value) {
        return false;
    }
    *value = *field->initial_default;
    field->initial_default = value;
    return field->name && field->aliases.data &&
           (ls_type_domain(field->type) != LS_DOMAIN_BYTES ||
            (value->bytes.data = ls_arena_copy(arena, value->bytes)) != NULL);
}

/* The key's field, inside just the structs that lead to it. */
static ls_status make_key(ls_iceberg_delete_index *index, int64_t id, ls_field *key,
                          ls_error *error) {
    ls_filter_column found;
    LS_TRY(ls_iceberg_find_field(&index->finder, (int32_t)id, &found, error));
    if (found.depth == 0 || ls_type_is_nested(found.field->type) || found.field->refusal) {
        return LS_CORRUPT(error,
                          "an equality delete names the field id %" PRId64
                          ", which no schema has as a plain column",
                          id);
    }
    ls_field *chain = LS_ARENA_NEW(&index->arena, ls_field, found.depth);
    LS_TRY_ALLOCATE(chain, error);
    for (size_t i = 0; i < found.depth; i++) {
        chain[i] = *found.path[i];
        chain[i].nullable = true;
        chain[i].child_count = i + 1 < found.depth;
        chain[i].children = chain + i + 1;
        assert(!chain[i].physical_name && !chain[i].default_sql && !chain[i].collation);
        chain[i].refusal = NULL;
        LS_TRY_ALLOCATE(detach(&chain[i], &index->arena), error);
    }
    /* A column that was dropped must not pass for one that took its name. */
    if (ls_field_child(&index->table->base.shape.schema, chain->name) != found.path[0]) {
        chain->name = ls_arena_format(&index->arena, "%s (field %d)", chain->name, chain->id);
        LS_TRY_ALLOCATE(chain->name, error);
    }
    *key = *chain;
    return LAKESCAN_OK;
}

static ls_status need_group(ls_iceberg_delete_index *index, struct ls_iceberg_scope *scope,
                            const ls_iceberg_entry *entry, equality_group **group,
                            ls_error *error) {
    const ls_uint128 ids = ls_fingerprint(
        (ls_slice){(const char *)entry->equality_ids, entry->equality_count * sizeof(int64_t)}, 0);
    for (*group = scope->groups; *group; *group = (*group)->next) {
        if ((*group)->ids == ids) {
            return LAKESCAN_OK;
        }
    }
    if (entry->equality_count == 0) {
        return LS_CORRUPT(error, "the equality delete file %.*s has no equality_ids",
                          LS_SLICE_SHOWN(entry->path));
    }
    equality_group *made = LS_ARENA_NEW(&index->arena, equality_group, 1);
    LS_TRY_ALLOCATE(made, error);
    *made = (equality_group){
        {.keys = ls_field_of("", (ls_type){.kind = LS_STRUCT})}, ids, INT64_MIN, scope->groups};
    ls_field *keys = &made->base.keys;
    LS_TRY_ALLOCATE(ls_field_allocate_children(keys, entry->equality_count, &index->arena), error);
    for (size_t i = 0; i < entry->equality_count; i++) {
        LS_TRY(make_key(index, entry->equality_ids[i], &keys->children[i], error));
    }
    ls_schema_number(keys);
    scope->groups = *group = made;
    return LAKESCAN_OK;
}

static ls_status describe_file(ls_iceberg_delete_index *index, const ls_iceberg_entry *entry,
                               bool shared, ls_iceberg_delete_file *file, ls_error *error) {
    ls_text *text = &index->text;
    ls_text_clear(text);
    LS_TRY(ls_iceberg_locate(index->table, entry->path, text, error));
    const char *location = ls_arena_copy(&index->arena, ls_text_slice(text));
    LS_TRY_ALLOCATE(location, error);
    const bool vector = strcmp(entry->format, "puffin") == 0;
    *file = (ls_iceberg_delete_file){location,
                                     vector ? NULL : entry->format,
                                     entry->sequence,
                                     shared,
                                     entry->content_offset,
                                     entry->content_size,
                                     .cardinality = entry->rows};
    return LAKESCAN_OK;
}

static ls_slice path_bound(const ls_iceberg_entry *entry, ls_iceberg_statistic statistic) {
    ls_value value = {.bytes = {0}};
    ls_iceberg_statistic_of(entry, statistic, LS_ICEBERG_DELETED_PATH_ID, &value);
    return value.bytes;
}

/* The one data file that position deletes name, if that is known. As in Java, unequal bounds say
 * nothing: writers get them wrong. Equal ones without an extension may be a prefix that was cut. */
static ls_slice only_file_of(const ls_iceberg_entry *entry) {
    if (entry->referenced_file.length > 0) {
        return entry->referenced_file;
    }
    const ls_slice lowest = path_bound(entry, LS_ICEBERG_LOWER_BOUNDS);
    const bool whole = ls_slice_ends_with(lowest, ".parquet") ||
                       ls_slice_ends_with(lowest, ".orc") || ls_slice_ends_with(lowest, ".avro");
    return whole && ls_slice_equal(lowest, path_bound(entry, LS_ICEBERG_UPPER_BOUNDS))
               ? lowest
               : (ls_slice){0};
}

static ls_status need_sequence(const ls_iceberg_entry *entry, ls_error *error) {
    return entry->sequence < 0
               ? LS_CORRUPT(error, "%.*s has no sequence number, which applying deletes needs",
                            LS_SLICE_SHOWN(entry->path))
               : LAKESCAN_OK;
}

void ls_iceberg_index_start(ls_iceberg_delete_index *index, const ls_iceberg_table *table) {
    *index = (ls_iceberg_delete_index){table, .finder = {table, &index->arena, NULL}};
}

ls_status ls_iceberg_index_add(ls_iceberg_delete_index *index, const ls_iceberg_spec *spec,
                               const ls_iceberg_entry *entry, ls_error *error) {
    const bool equality = entry->content == LS_ICEBERG_EQUALITY_DELETES;
    const bool vector = strcmp(entry->format, "puffin") == 0;
    const ls_slice referenced = equality ? (ls_slice){0} : only_file_of(entry);
    LS_TRY(need_sequence(entry, error));
    if (vector && referenced.length == 0) {
        return LS_CORRUPT(error, "the deletion vector in %.*s names no data file",
                          LS_SLICE_SHOWN(entry->path));
    }
    const ls_uint128 key = referenced.length
                               ? ls_fingerprint(referenced, FILE_SCOPE)
                               : partition_key(equality && spec->unpartitioned ? NULL : spec,
                                               entry->partition, &index->text);
    struct ls_iceberg_scope *scope = NULL;
    ls_iceberg_delete_file *file = LS_ARENA_NEW(&index->arena, ls_iceberg_delete_file, 1);
    LS_TRY_ALLOCATE(file && !index->text.failed, error);
    LS_TRY(need_scope(index, key, &scope, error));
    LS_TRY(describe_file(index, entry, !equality && referenced.length == 0, file, error));
    const ls_iceberg_delete_file **list = vector ? &scope->vectors : &scope->positions;
    if (equality) {
        equality_group *group = NULL;
        LS_TRY(need_group(index, scope, entry, &group, error));
        group->newest = LS_MAX(group->newest, entry->sequence);
        list = &group->base.files;
    }
    file->next = *list;
    *list = file;
    return LAKESCAN_OK;
}

void ls_iceberg_index_free(ls_iceberg_delete_index *index) {
    ls_hash_table_free(&index->scopes);
    ls_text_free(&index->text);
    ls_arena_free(&index->arena);
}

static void add_files(const ls_iceberg_delete_file *file, ls_iceberg_payload *payload) {
    for (; file; file = file->next) {
        if (file->sequence >= payload->sequence) {
            ls_iceberg_payload_add_file(payload, file);
        }
    }
}

static void add_groups(const struct ls_iceberg_scope *scope, ls_iceberg_payload *payload) {
    for (const equality_group *group = scope ? scope->groups : NULL; group; group = group->next) {
        if (group->newest > payload->sequence) {
            ls_iceberg_payload_add_group(payload, &group->base);
        }
    }
}

ls_status ls_iceberg_index_look_up(const ls_iceberg_delete_index *index, ls_file_block *owner,
                                   const ls_iceberg_spec *spec, const ls_iceberg_entry *entry,
                                   ls_text *scratch, const ls_payload **out, int64_t *deleted,
                                   ls_error *error) {
    *deleted = 0;
    if (index->scopes.count == 0) {
        return LAKESCAN_OK;
    }
    LS_TRY(need_sequence(entry, error));
    const struct ls_iceberg_scope *own = find_scope(index, ls_fingerprint(entry->path, FILE_SCOPE));
    const struct ls_iceberg_scope *partition =
        find_scope(index, partition_key(spec, entry->partition, scratch));
    LS_TRY(ls_text_check(scratch, error));
    ls_iceberg_payload *payload = ls_iceberg_payload_create();
    LS_TRY_ALLOCATE(payload, error);
    payload->sequence = entry->sequence;
    add_files(own ? own->vectors : NULL, payload);
    const size_t vectors = payload->file_count;
    /* A vector holds the deletes of the position delete files before it. */
    if (vectors == 0) {
        add_files(own ? own->positions : NULL, payload);
        add_files(partition ? partition->positions : NULL, payload);
    }
    add_groups(partition, payload);
    add_groups(find_scope(index, partition_key(NULL, NULL, scratch)), payload);
    if (payload->file_count + payload->group_count == 0 && !payload->base.failed) {
        ls_payload_release(&payload->base);
        return LAKESCAN_OK;
    }
    *deleted = vectors == 1 && own && !own->vectors->next && payload->group_count == 0
                   ? own->vectors->cardinality
                   : -1;
    payload->file = ls_payload_copy(&payload->base, entry->path);
    payload->base.shared = ls_file_block_retain(owner);
    return ls_payload_deliver(LAKESCAN_OK, &payload->base, out, error);
}
