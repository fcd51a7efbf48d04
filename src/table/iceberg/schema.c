#include "table/iceberg/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_index.h"
#include "scan/schema_json.h"
#include "table/json_schema.h"

typedef struct builder {
    const ls_iceberg_table *table;
    ls_arena *arena;
    ls_error *error;
} builder;

static bool parse_primitive(ls_slice name, ls_field *field) {
    static const ls_named_type TYPES[] = {
        {"boolean", {.kind = LS_BOOLEAN}},
        {"int", {.kind = LS_INT32}},
        {"long", {.kind = LS_INT64}},
        {"float", {.kind = LS_FLOAT}},
        {"double", {.kind = LS_DOUBLE}},
        {"date", {.kind = LS_DATE}},
        {"time", {LS_TIME, 0, 6}},
        {"timestamp", {LS_TIMESTAMP, 0, 6}},
        {"timestamptz", {LS_TIMESTAMP_TZ, 0, 6}},
        {"timestamp_ns", {LS_TIMESTAMP, 0, 9}},
        {"timestamptz_ns", {LS_TIMESTAMP_TZ, 0, 9}},
        {"string", {.kind = LS_STRING}},
        {"uuid", {LS_FIXED, 16, 0}},
        {"binary", {.kind = LS_BINARY}},
        {"unknown", {.kind = LS_NULL}},
    };
    for (size_t i = 0; i < LS_COUNT(TYPES); i++) {
        if (ls_slice_equal_ignoring_case(name, ls_slice_of(TYPES[i].name))) {
            field->type = TYPES[i].type;
            field->extension = field->type.kind == LS_FIXED ? LS_EXTENSION_UUID : LS_EXTENSION_NONE;
            return true;
        }
    }
    if (ls_slice_starts_with(name, "geometry") || ls_slice_starts_with(name, "geography")) {
        field->type.kind = LS_BINARY;
        field->unbounded = true; /* its bounds are the corners of a box */
        return true;
    }
    if (ls_slice_starts_with(name, "fixed[") && ls_slice_ends_with(name, "]")) {
        int64_t size = 0;
        ls_slice_to_int64((ls_slice){name.data + strlen("fixed["), name.length - strlen("fixed[]")},
                          &size);
        if (size > LS_LONGEST_FIXED) {
            field->type = (ls_type){.kind = LS_NULL};
            field->refusal = "its fixed length is over the limit of 16 MiB";
            return true;
        }
        field->type = (ls_type){LS_FIXED, (int32_t)size, 0};
        return size > 0;
    }
    return ls_slice_starts_with(name, "decimal(") && ls_type_from_name(name, &field->type);
}

/* The name mapping's entries for the children of one field. */
typedef struct mappings {
    bool given;
    ls_json_index by_id;
} mappings;

static const ls_json *mapping_of(const mappings *siblings, int32_t id) {
    char text[sizeof "-2147483648"];
    snprintf(text, sizeof text, "%" PRId32, id);
    return ls_json_index_find(&siblings->by_id, ls_slice_of(text));
}

/* The keys under which a struct's field, a list's element, or a map's key or value is described. */
typedef struct member_keys {
    const char *name; /* NULL where the JSON gives it */
    const char *id;
    const char *required;
    const char *type;
} member_keys;

typedef ls_status type_parser(builder *build, const ls_json *json, const mappings *mapped,
                              int depth, ls_field *field);

static type_parser parse_type;

static ls_status parse_mapped(type_parser *parse, builder *build, const ls_json *json,
                              const ls_json *mapping, int depth, ls_field *field) {
    const ls_json *entries = ls_json_get(mapping, "fields");
    mappings mapped = {.given = entries != NULL};
    const ls_status status = ls_json_index_build(&mapped.by_id, entries, "field-id")
                                 ? parse(build, json, &mapped, depth, field)
                                 : LS_OUT_OF_MEMORY(build->error);
    ls_json_index_free(&mapped.by_id);
    return status;
}

static ls_status parse_member(builder *build, const ls_json *json, member_keys keys,
                              const mappings *mapped, int depth, ls_field *field) {
    const int64_t id = ls_json_integer(ls_json_get(json, keys.id), LS_NO_FIELD_ID);
    *field = ls_field_of(keys.name, (ls_type){0});
    if (!keys.name) {
        LS_TRY(ls_json_copy_member(json, "name", build->arena, &field->name, build->error));
    }
    if (!field->name || id <= LS_NO_FIELD_ID || id > INT32_MAX) {
        return LS_CORRUPT(build->error, "a field of the table's schema has no name or no id");
    }
    const ls_json *mapping = mapping_of(mapped, (int32_t)id);
    field->id = (int32_t)id;
    /* Unmapped, it is null in files without ids, whatever their statistics say. */
    field->unbounded = mapped->given && !mapping;
    field->nullable = keys.required && !ls_json_boolean(ls_json_get(json, keys.required), false);
    LS_TRY(ls_field_take_aliases(field, ls_json_get(mapping, "names"), build->arena, build->error));
    LS_TRY(parse_mapped(parse_type, build, ls_json_get(json, keys.type), mapping, depth, field));
    return ls_field_take_default(field, keys.name ? NULL : ls_json_get(json, "initial-default"),
                                 build->arena, build->error);
}

static ls_status parse_struct(builder *build, const ls_json *json, const mappings *mapped,
                              int depth, ls_field *parent) {
    const ls_json *field = NULL;
    LS_TRY(ls_json_schema_struct(json, depth, build->arena, parent, &field, build->error));
    for (; field; field = field->next) {
        LS_TRY(parse_member(build, field, (member_keys){NULL, "id", "required", "type"}, mapped,
                            depth + 1, &parent->children[parent->child_count++]));
    }
    return LAKESCAN_OK;
}

static ls_status parse_type(builder *build, const ls_json *json, const mappings *mapped, int depth,
                            ls_field *field) {
    const ls_slice kind = ls_json_get_string(json, "type");
    if (depth >= LS_MOST_NESTING) {
        return LS_TOO_DEEP(build->error);
    }
    if (ls_slice_is(kind, "struct")) {
        return parse_struct(build, json, mapped, depth, field);
    }
    if (ls_slice_is(kind, "list")) {
        field->type.kind = LS_LIST;
        LS_TRY_ALLOCATE(ls_field_allocate_children(field, 1, build->arena), build->error);
        return parse_member(build, json,
                            (member_keys){"element", "element-id", "element-required", "element"},
                            mapped, depth + 1, field->children);
    }
    if (!ls_slice_is(kind, "map")) {
        return ls_json_schema_named_type(kind.data ? kind : ls_json_string(json), parse_primitive,
                                         build->arena, field, build->error);
    }
    LS_TRY_ALLOCATE(ls_field_make_map(field, build->arena), build->error);
    ls_field *pair = field->children->children;
    LS_TRY(parse_member(build, json, (member_keys){"key", "key-id", NULL, "key"}, mapped, depth + 2,
                        &pair[0]));
    return parse_member(build, json, (member_keys){"value", "value-id", "value-required", "value"},
                        mapped, depth + 2, &pair[1]);
}

int32_t ls_iceberg_source_id(const ls_json *partition_field) {
    const ls_json *sources = ls_json_get(partition_field, "source-ids");
    const ls_json *source =
        sources && sources->count == 1 ? sources->first : ls_json_get(partition_field, "source-id");
    return (int32_t)ls_json_integer(source, LS_NO_FIELD_ID);
}

/* Marks the columns that some spec partitions by as they are. */
static void mark_partitions(const ls_json *fields, ls_field *root) {
    for (const ls_json *field = ls_json_members(fields, LS_JSON_ARRAY); field;
         field = field->next) {
        const int32_t source = ls_iceberg_source_id(field);
        const bool identity = ls_slice_is(ls_json_get_string(field, "transform"), "identity");
        for (size_t i = 0; identity && i < root->child_count; i++) {
            root->children[i].partition |= root->children[i].id == source;
        }
    }
}

static ls_status parse_root(builder *build, const ls_json *schema, ls_json_parser *parser,
                            ls_field *root) {
    const ls_json *metadata = build->table->root;
    const ls_slice mapping =
        ls_json_get_string(ls_json_get(metadata, "properties"), "schema.name-mapping.default");
    const ls_json *wrapped = NULL;
    if (mapping.data) {
        /* The parser takes only objects. */
        ls_text text = {0};
        ls_text_add(&text, "{\"fields\":");
        ls_text_append(&text, mapping.data, mapping.length);
        ls_text_add(&text, "}");
        const ls_status status =
            text.failed || !parser
                ? LS_OUT_OF_MEMORY(build->error)
                : ls_json_parse(parser, ls_text_slice(&text), &wrapped, build->error);
        ls_text_free(&text);
        if (status != LAKESCAN_OK) {
            ls_error_prefix(build->error, "the table's name mapping");
            return status;
        }
    }
    *root = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    LS_TRY(parse_mapped(parse_struct, build, schema, wrapped, 0, root));
    mark_partitions(ls_json_get(metadata, "partition-spec"), root);
    for (const ls_json *spec =
             ls_json_members(ls_json_get(metadata, "partition-specs"), LS_JSON_ARRAY);
         spec; spec = spec->next) {
        mark_partitions(ls_json_get(spec, "fields"), root);
    }
    return LAKESCAN_OK;
}

static ls_status parse_schema(builder *build, const ls_json *schema, ls_field *root) {
    ls_json_parser *parser = ls_json_parser_create();
    const ls_status status = parse_root(build, schema, parser, root);
    ls_json_parser_free(parser);
    return status;
}

ls_status ls_iceberg_schema_parse(const ls_iceberg_table *table, int64_t id, ls_arena *arena,
                                  ls_field *root, ls_error *error) {
    const ls_json *schemas = ls_json_get(table->root, "schemas");
    const ls_json *schema = ls_json_members(schemas, LS_JSON_ARRAY);
    id = id < 0 ? ls_json_integer(ls_json_get(table->root, "current-schema-id"), -1) : id;
    while (schema && ls_json_integer(ls_json_get(schema, "schema-id"), 0) != id) {
        schema = schema->next;
    }
    if (!schemas || id < 0) {
        schema = ls_json_get(table->root, "schema");
    }
    return schema ? parse_schema(&(builder){table, arena, error}, schema, root)
                  : LS_CORRUPT(error, "the table has no schema with the id %" PRId64, id);
}

/* Fills `path` from `depth` on, and gives the depth of the field, or 0. */
static size_t find_in(const ls_field *parent, int32_t id, const ls_field **path, size_t depth) {
    for (size_t i = 0; parent->type.kind == LS_STRUCT && i < parent->child_count; i++) {
        path[depth] = &parent->children[i];
        const size_t found =
            path[depth]->id == id ? depth + 1 : find_in(path[depth], id, path, depth + 1);
        if (found) {
            return found;
        }
    }
    return 0;
}

static bool mentions(const ls_json *type, int32_t id) {
    for (const ls_json *field = ls_json_members(ls_json_get(type, "fields"), LS_JSON_ARRAY); field;
         field = field->next) {
        if (ls_json_integer(ls_json_get(field, "id"), LS_ICEBERG_NONE) == id ||
            mentions(ls_json_get(field, "type"), id)) {
            return true;
        }
    }
    return false;
}

struct ls_iceberg_parsed_schema {
    const ls_json *json;
    ls_field root;
    struct ls_iceberg_parsed_schema *next;
};

static ls_status parse_once(ls_iceberg_finder *finder, const ls_json *json, const ls_field **root,
                            ls_error *error) {
    struct ls_iceberg_parsed_schema *schema = finder->parsed;
    while (schema && schema->json != json) {
        schema = schema->next;
    }
    if (!schema) {
        schema = LS_ARENA_NEW(finder->arena, struct ls_iceberg_parsed_schema, 1);
        LS_TRY_ALLOCATE(schema, error);
        LS_TRY(parse_schema(&(builder){finder->table, finder->arena, error}, json, &schema->root));
        schema->json = json;
        schema->next = finder->parsed;
        finder->parsed = schema;
    }
    *root = &schema->root;
    return LAKESCAN_OK;
}

ls_status ls_iceberg_find_field(ls_iceberg_finder *finder, int32_t id, ls_filter_column *found,
                                ls_error *error) {
    const ls_iceberg_table *table = finder->table;
    const ls_field **path = LS_ARENA_NEW(finder->arena, const ls_field *, LS_MOST_NESTING + 2);
    LS_TRY_ALLOCATE(path, error);
    size_t depth = find_in(&table->base.shape.schema, id, path, 0);
    const ls_json *newest = NULL;
    for (const ls_json *schema =
             ls_json_members(ls_json_get(table->root, "schemas"), LS_JSON_ARRAY);
         schema && depth == 0; schema = schema->next) {
        newest = mentions(schema, id) ? schema : newest;
    }
    if (newest) {
        const ls_field *root = NULL;
        LS_TRY(parse_once(finder, newest, &root, error));
        depth = find_in(root, id, path, 0);
    }
    *found = (ls_filter_column){path, depth, depth ? path[depth - 1] : NULL, false};
    return LAKESCAN_OK;
}
