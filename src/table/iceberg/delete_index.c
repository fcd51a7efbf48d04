#include "table/iceberg/delete_index.h"

#include <inttypes.h>

#include "column/row_key.h"
#include "scan/schema_json.h"
#include "table/iceberg/payload.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/schema.h"
#include "table/iceberg/statistics.h"

enum { FILE_SCOPE, PARTITION_SCOPE };

typedef struct delete_file {
    const char *json; /* its object in a payload */
    int64_t sequence;
    int64_t rows;
    struct delete_file *next;
} delete_file;

/* The equality deletes of one scope that have the same key. They are loaded into one table, so
 * that a row is looked up once however many commits there were. */
typedef struct equality_group {
    ls_uint128 ids;   /* stands for the key's field ids */
    const char *keys; /* their fields, as a JSON array */
    int64_t newest;   /* the highest sequence number among `files` */
    delete_file *files;
    struct equality_group *next;
} equality_group;

struct ls_iceberg_scope {
    ls_uint128 key;
    delete_file *vectors;
    delete_file *positions;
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

/* The key's field, inside just the structs that lead to it. */
static ls_status write_key(ls_iceberg_delete_index *index, int64_t id, ls_text *out,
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
    }
    /* A column that was dropped must not pass for one that took its name. */
    if (ls_field_child(&index->table->base.shape.schema, chain->name) != found.path[0]) {
        chain->name = ls_arena_format(&index->arena, "%s (field %d)", chain->name, chain->id);
        LS_TRY_ALLOCATE(chain->name, error);
    }
    ls_field_write_json(chain, out);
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
    ls_text *text = &index->text;
    ls_text_clear(text);
    for (size_t i = 0; i < entry->equality_count; i++) {
        ls_text_add(text, i ? "," : "[");
        LS_TRY(write_key(index, entry->equality_ids[i], text, error));
    }
    ls_text_add(text, "]");
    *group = LS_ARENA_NEW(&index->arena, equality_group, 1);
    const char *keys = ls_arena_copy(&index->arena, ls_text_slice(text));
    LS_TRY_ALLOCATE(*group && keys && !text->failed, error);
    **group = (equality_group){ids, keys, INT64_MIN, .next = scope->groups};
    scope->groups = *group;
    return LAKESCAN_OK;
}

static ls_status describe_file(ls_iceberg_delete_index *index, const ls_iceberg_entry *entry,
                               bool shared, delete_file *file, ls_error *error) {
    ls_text *text = &index->text;
    ls_text_clear(text);
    LS_TRY(ls_iceberg_locate(index->table, entry->path, text, error));
    const char *location = ls_arena_copy(&index->arena, ls_text_slice(text));
    LS_TRY_ALLOCATE(location, error);
    ls_text_clear(text);
    ls_text_add(text, "{");
    ls_json_write_member("path", location, text);
    if (strcmp(entry->format, "puffin") == 0) {
        ls_text_format(text,
                       "\"offset\":%" PRId64 ",\"size\":%" PRId64 ",\"cardinality\":%" PRId64 "}",
                       entry->content_offset, entry->content_size, entry->rows);
    } else {
        ls_text_format(text, "%s\"format\":\"%s\",\"sequence\":%" PRId64 "}",
                       shared ? "\"shared\":true," : "", entry->format, entry->sequence);
    }
    *file = (delete_file){ls_arena_copy(&index->arena, ls_text_slice(text)), entry->sequence,
                          .rows = entry->rows};
    LS_TRY_ALLOCATE(file->json && !text->failed, error);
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

ls_status ls_iceberg_need_sequence(const ls_iceberg_entry *entry, ls_error *error) {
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
    LS_TRY(ls_iceberg_need_sequence(entry, error));
    if (vector && referenced.length == 0) {
        return LS_CORRUPT(error, "the deletion vector in %.*s names no data file",
                          LS_SLICE_SHOWN(entry->path));
    }
    const ls_uint128 key = referenced.length
                               ? ls_fingerprint(referenced, FILE_SCOPE)
                               : partition_key(equality && spec->unpartitioned ? NULL : spec,
                                               entry->partition, &index->text);
    struct ls_iceberg_scope *scope = NULL;
    delete_file *file = LS_ARENA_NEW(&index->arena, delete_file, 1);
    LS_TRY_ALLOCATE(file && !index->text.failed, error);
    LS_TRY(need_scope(index, key, &scope, error));
    LS_TRY(describe_file(index, entry, !equality && referenced.length == 0, file, error));
    delete_file **list = vector ? &scope->vectors : &scope->positions;
    if (equality) {
        equality_group *group = NULL;
        LS_TRY(need_group(index, scope, entry, &group, error));
        group->newest = LS_MAX(group->newest, entry->sequence);
        list = &group->files;
    }
    index->bytes += 2 * (sizeof *scope + sizeof *file + 2 * entry->path.length);
    file->next = *list;
    *list = file;
    return LAKESCAN_OK;
}

void ls_iceberg_index_free(ls_iceberg_delete_index *index) {
    ls_hash_table_free(&index->scopes);
    ls_text_free(&index->text);
    ls_arena_free(&index->arena);
}

/* Starts the array `member` before its first item. */
static void start_item(const char *member, size_t *count, ls_text *out) {
    if ((*count)++ == 0) {
        ls_text_format(out, "%s\"%s\":[", out->length ? "," : "{", member);
    } else {
        ls_text_add(out, ",");
    }
}

static void write_positions(const char *member, const delete_file *file,
                            const ls_iceberg_entry *entry, size_t *count, ls_text *out) {
    for (; file; file = file->next) {
        if (file->sequence >= entry->sequence) {
            start_item(member, count, out);
            ls_text_add(out, file->json);
        }
    }
}

static void write_groups(const struct ls_iceberg_scope *scope, const ls_iceberg_entry *entry,
                         size_t *count, ls_text *out) {
    for (const equality_group *group = scope ? scope->groups : NULL; group; group = group->next) {
        if (group->newest <= entry->sequence) {
            continue;
        }
        start_item("equality", count, out);
        ls_text_format(out, "{\"keys\":%s,\"files\":[", group->keys);
        for (const delete_file *file = group->files; file; file = file->next) {
            ls_text_add(out, file->json);
            ls_text_add(out, file->next ? "," : "]}");
        }
    }
}

void ls_iceberg_index_look_up(const ls_iceberg_delete_index *index, const ls_iceberg_spec *spec,
                              const ls_iceberg_entry *entry, ls_text *out, int64_t *deleted) {
    *deleted = 0;
    ls_text_clear(out);
    if (index->scopes.count == 0) {
        return;
    }
    const struct ls_iceberg_scope *own = find_scope(index, ls_fingerprint(entry->path, FILE_SCOPE));
    const struct ls_iceberg_scope *partition =
        find_scope(index, partition_key(spec, entry->partition, out));
    const struct ls_iceberg_scope *global = find_scope(index, partition_key(NULL, NULL, out));
    size_t vectors = 0;
    size_t positions = 0;
    size_t groups = 0;
    ls_text_clear(out);
    write_positions("vectors", own ? own->vectors : NULL, entry, &vectors, out);
    /* A vector holds the deletes of the position delete files before it. */
    if (vectors == 0) {
        write_positions("positions", own ? own->positions : NULL, entry, &positions, out);
        write_positions("positions", partition ? partition->positions : NULL, entry, &positions,
                        out);
    }
    ls_text_add(out, vectors + positions ? "]" : "");
    write_groups(partition, entry, &groups, out);
    write_groups(global, entry, &groups, out);
    ls_text_add(out, groups ? "]" : "");
    if (vectors + positions + groups > 0) {
        *deleted = own && own->vectors && !own->vectors->next && vectors == 1 && groups == 0
                       ? own->vectors->rows
                       : -1;
        ls_text_format(out, ",\"sequence\":%" PRId64 ",\"file\":", entry->sequence);
        ls_json_write_string(entry->path, out);
        ls_text_add(out, "}");
    }
}
