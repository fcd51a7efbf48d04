#include "table/delta/schema.h"

#include <stdlib.h>

#include "expr/spark_sql.h"
#include "table/json_schema.h"

typedef struct builder {
    ls_arena *arena;
    ls_delta_schema *schema;
    ls_error *error;
} builder;

static bool parse_primitive(ls_slice name, ls_type *type) {
    static const ls_named_type TYPES[] = {
        {"string", {.kind = LS_STRING}},
        {"long", {.kind = LS_INT64}},
        {"integer", {.kind = LS_INT32}},
        {"short", {.kind = LS_INT16}},
        {"byte", {.kind = LS_INT8}},
        {"float", {.kind = LS_FLOAT}},
        {"double", {.kind = LS_DOUBLE}},
        {"boolean", {.kind = LS_BOOLEAN}},
        {"binary", {.kind = LS_BINARY}},
        {"date", {.kind = LS_DATE}},
        {"timestamp", {LS_TIMESTAMP_TZ, 0, 6}},
        {"timestamp_ntz", {LS_TIMESTAMP, 0, 6}},
        {"void", {.kind = LS_NULL}},
        {"null", {.kind = LS_NULL}},
        {"decimal", {LS_DECIMAL, 10, 0}},
        {"char", {.kind = LS_STRING}},
        {"varchar", {.kind = LS_STRING}},
        {"geometry", {.kind = LS_BINARY}},
        {"geography", {.kind = LS_BINARY}},
    };
    if (ls_slice_starts_with(name, "decimal(")) {
        return ls_type_from_name(name, type);
    }
    /* Of the others, only those whose parameters change nothing have any. */
    const char *open = name.length ? memchr(name.data, '(', name.length) : NULL;
    name.length = open ? (size_t)(open - name.data) : name.length;
    for (size_t i = 0; i < LS_COUNT(TYPES); i++) {
        if (ls_slice_is(name, TYPES[i].name)) {
            *type = TYPES[i].type;
            return !open || ls_type_is_variable(*type);
        }
    }
    return false;
}

bool ls_delta_is_widening(ls_type from, ls_type to) {
    if (ls_type_is_integer(from) && to.kind == LS_DECIMAL) {
        from = (ls_type){LS_DECIMAL, from.kind == LS_INT64 ? 20 : 10, 0};
    }
    if (ls_type_is_integer(from)) {
        return ls_type_is_integer(to) ? to.kind >= from.kind
                                      : to.kind == LS_DOUBLE && from.kind != LS_INT64;
    }
    if (from.kind == LS_DECIMAL) {
        return to.kind == LS_DECIMAL && to.scale >= from.scale &&
               to.size - to.scale >= from.size - from.scale;
    }
    return ls_type_equal(from, to) || (from.kind == LS_FLOAT && to.kind == LS_DOUBLE) ||
           (from.kind == LS_DATE && to.kind == LS_TIMESTAMP);
}

bool ls_delta_was_float(const ls_delta_schema *schema, const ls_field *field) {
    for (size_t i = 0; i < schema->former_float_count; i++) {
        if (schema->former_floats[i]->origin == field->origin) {
            return true;
        }
    }
    return false;
}

static ls_status check_type_changes(builder *build, const ls_json *changes, const ls_field *field) {
    ls_delta_schema *schema = build->schema;
    for (const ls_json *change = ls_json_members(changes, LS_JSON_ARRAY); change;
         change = change->next) {
        const ls_slice from_name = ls_json_get_string(change, "fromType");
        const ls_slice to_name = ls_json_get_string(change, "toType");
        ls_type from;
        ls_type to;
        if (!parse_primitive(from_name, &from) || !parse_primitive(to_name, &to) ||
            !ls_delta_is_widening(from, to)) {
            return LS_UNSUPPORTED(build->error,
                                  "column %s has a type change from %.*s to %.*s, which is not a "
                                  "supported type widening",
                                  field->name, LS_SLICE_SHOWN(from_name), LS_SLICE_SHOWN(to_name));
        }
        if (from.kind == LS_FLOAT) {
            schema->former_floats = ls_arena_grow(build->arena, schema->former_floats,
                                                  schema->former_float_count, sizeof field);
            LS_TRY_ALLOCATE(schema->former_floats, build->error);
            schema->former_floats[schema->former_float_count++] = field;
        }
    }
    return LAKESCAN_OK;
}

static ls_status copy_name(builder *build, ls_slice text, const char **name) {
    if (!text.data || memchr(text.data, 0, text.length)) {
        return LS_CORRUPT(build->error, "a field of the table's schema has no usable name");
    }
    *name = ls_arena_copy(build->arena, text);
    LS_TRY_ALLOCATE(*name, build->error);
    return LAKESCAN_OK;
}

static bool parse_leaf(ls_slice name, ls_field *field) {
    return parse_primitive(name, &field->type);
}

/* An identifier is [provider.]name[.version], and only UTF8_BINARY compares by bytes. */
static ls_status take_collation(builder *build, ls_slice identifier, ls_field *field) {
    const char *text = ls_arena_copy(build->arena, identifier);
    LS_TRY_ALLOCATE(text, build->error);
    const char *name = strchr(text, '.') ? strchr(text, '.') + 1 : text;
    if (!ls_slice_equal_ignoring_case((ls_slice){name, strcspn(name, ".")},
                                      ls_slice_of("UTF8_BINARY"))) {
        field->collation = text;
    }
    return LAKESCAN_OK;
}

/* The key is the field's name when it was written, which may since have changed, and then the way
 * through lists and maps: `suffix`, such as ".value.element". */
static ls_status take_collations(builder *build, const ls_json *collations, const char *suffix,
                                 ls_field *field) {
    const ls_kind kind = field->type.kind;
    for (const ls_json *member = collations; member && kind == LS_STRING; member = member->next) {
        if (ls_slice_ends_with(member->key, suffix)) {
            return take_collation(build, ls_json_string(member), field);
        }
    }
    const ls_field *parent = kind == LS_MAP ? field->children : field;
    for (size_t i = 0; collations && kind != LS_STRUCT && i < parent->child_count; i++) {
        const char *longer =
            ls_arena_format(build->arena, "%s.%s", suffix, parent->children[i].name);
        LS_TRY_ALLOCATE(longer, build->error);
        LS_TRY(take_collations(build, collations, longer, &parent->children[i]));
    }
    return LAKESCAN_OK;
}

/* `declared` is the field's type in Spark's SQL, which alone tells a CHAR from a string. */
static ls_status take_char_type(builder *build, ls_slice declared, ls_field *field) {
    const char *text = ls_arena_copy(build->arena, declared);
    LS_TRY_ALLOCATE(text, build->error);
    if (!ls_spark_apply_char_type(text, field) && !field->refusal) {
        field->refusal = ls_arena_format(build->arena, "its declared type '%.*s' is not supported",
                                         LS_SLICE_SHOWN(declared));
        LS_TRY_ALLOCATE(field->refusal, build->error);
    }
    return LAKESCAN_OK;
}

static ls_status parse_named_type(builder *build, ls_slice name, ls_field *field) {
    const size_t collated = strlen("string collate ");
    if (ls_slice_starts_with(name, "string collate ")) {
        field->type.kind = LS_STRING;
        return take_collation(build, (ls_slice){name.data + collated, name.length - collated},
                              field);
    }
    LS_TRY(ls_json_schema_named_type(name, parse_leaf, build->arena, field, build->error));
    return ls_slice_starts_with(name, "char(") ? take_char_type(build, name, field) : LAKESCAN_OK;
}

static ls_status parse_struct(builder *build, const ls_json *json, int depth, ls_field *parent);

static ls_status parse_type(builder *build, const ls_json *json, int depth, ls_field *field) {
    const ls_slice kind = ls_json_get_string(json, "type");
    if (depth >= LS_MOST_NESTING) {
        return LS_TOO_DEEP(build->error);
    }
    if (ls_slice_is(kind, "struct")) {
        return parse_struct(build, json, depth, field);
    }
    if (ls_slice_is(kind, "udt") && ls_json_get(json, "sqlType")) {
        return parse_type(build, ls_json_get(json, "sqlType"), depth + 1, field);
    }
    if (ls_slice_is(kind, "array")) {
        field->type.kind = LS_LIST;
        LS_TRY_ALLOCATE(ls_field_allocate_children(field, 1, build->arena), build->error);
        *field->children = ls_field_of("element", (ls_type){0});
        field->children->nullable = ls_json_boolean(ls_json_get(json, "containsNull"), true);
        return parse_type(build, ls_json_get(json, "elementType"), depth + 1, field->children);
    }
    if (!ls_slice_is(kind, "map")) {
        return parse_named_type(build, kind.data ? kind : ls_json_string(json), field);
    }
    LS_TRY_ALLOCATE(ls_field_make_map(field, build->arena), build->error);
    ls_field *pair = field->children->children;
    pair[0] = (ls_field){"key", .id = LS_NO_FIELD_ID};
    pair[1] = ls_field_of("value", (ls_type){0});
    pair[1].nullable = ls_json_boolean(ls_json_get(json, "valueContainsNull"), true);
    LS_TRY(parse_type(build, ls_json_get(json, "keyType"), depth + 2, &pair[0]));
    return parse_type(build, ls_json_get(json, "valueType"), depth + 2, &pair[1]);
}

static ls_status take_mapping(builder *build, const ls_json *metadata, ls_field *field) {
    const ls_slice name = ls_json_get_string(metadata, "delta.columnMapping.physicalName");
    const int64_t id = ls_json_integer(ls_json_get(metadata, "delta.columnMapping.id"), INT64_MIN);
    const bool has_id = id > LS_NO_FIELD_ID && id <= INT32_MAX;
    if (!name.data || (!has_id && build->schema->mapping == LS_DELTA_BY_ID)) {
        return LS_CORRUPT(build->error, "column mapping is on, but column %s has no %s",
                          field->name, name.data ? "id" : "physical name");
    }
    field->id = has_id ? (int32_t)id : LS_NO_FIELD_ID;
    return copy_name(build, name, &field->physical_name);
}

static ls_status parse_field(builder *build, const ls_json *json, int depth, ls_field *field) {
    const ls_json *metadata = ls_json_get(json, "metadata");
    *field = ls_field_of("", (ls_type){0});
    field->nullable = ls_json_boolean(ls_json_get(json, "nullable"), true);
    LS_TRY(copy_name(build, ls_json_get_string(json, "name"), &field->name));
    LS_TRY(parse_type(build, ls_json_get(json, "type"), depth, field));
    if (build->schema->mapping != LS_DELTA_UNMAPPED) {
        LS_TRY(take_mapping(build, metadata, field));
    }
    LS_TRY(take_collations(
        build, ls_json_members(ls_json_get(metadata, "__COLLATIONS"), LS_JSON_OBJECT), "", field));
    /* As in Spark, only columns have a declared type or a default; fields of structs don't. */
    const ls_slice declared = ls_json_get_string(metadata, "__CHAR_VARCHAR_TYPE_STRING");
    if (depth == 1 && declared.data) {
        LS_TRY(take_char_type(build, declared, field));
    }
    const ls_json *existing = depth == 1 ? ls_json_get(metadata, "EXISTS_DEFAULT") : NULL;
    if (existing) {
        field->default_sql = ls_arena_copy(build->arena, existing->text);
        LS_TRY_ALLOCATE(field->default_sql, build->error);
    }
    return check_type_changes(build, ls_json_get(metadata, "delta.typeChanges"), field);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Two fields of one name would both be read from one column. */
static ls_status check_distinct(builder *build, const ls_field *parent, bool physical) {
    const char **names = LS_ARENA_NEW(build->arena, const char *, parent->child_count);
    LS_TRY_ALLOCATE(names, build->error);
    for (size_t i = 0; i < parent->child_count; i++) {
        const ls_field *field = &parent->children[i];
        names[i] = physical ? field->physical_name : field->name;
    }
    qsort(names, parent->child_count, sizeof *names, compare_names);
    for (size_t i = 1; i < parent->child_count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0) {
            return LS_CORRUPT(build->error, "two fields of the table's schema have the %sname %s",
                              physical ? "physical " : "", names[i]);
        }
    }
    return LAKESCAN_OK;
}

static ls_status parse_struct(builder *build, const ls_json *json, int depth, ls_field *parent) {
    const ls_json *field = NULL;
    LS_TRY(ls_json_schema_struct(json, depth, build->arena, parent, &field, build->error));
    for (; field; field = field->next) {
        LS_TRY(parse_field(build, field, depth + 1, &parent->children[parent->child_count++]));
    }
    LS_TRY(check_distinct(build, parent, false));
    return build->schema->mapping == LS_DELTA_UNMAPPED ? LAKESCAN_OK
                                                       : check_distinct(build, parent, true);
}

static ls_status add_partition(builder *build, const ls_json *fields, const char *name) {
    ls_delta_schema *schema = build->schema;
    ls_field *root = &schema->root;
    const bool exact = ls_field_child(root, name) != NULL;
    ls_field *column = root->children;
    for (const ls_json *json = ls_json_members(fields, LS_JSON_ARRAY); json;
         json = json->next, column++) {
        if (exact ? strcmp(column->name, name) != 0
                  : !ls_slice_equal_ignoring_case(ls_slice_of(column->name), ls_slice_of(name))) {
            continue;
        }
        if (column->partition) {
            return LAKESCAN_OK; /* it is listed twice */
        }
        if (ls_type_is_nested(column->type)) {
            return LS_UNSUPPORTED(build->error, "the partition column %s has a nested type", name);
        }
        const ls_slice expression =
            ls_json_get_string(ls_json_get(json, "metadata"), "delta.generationExpression");
        ls_delta_partition *partition = &schema->partitions[schema->partition_count++];
        column->partition = true;
        partition->column = column;
        partition->generated_by = expression.data ? ls_arena_copy(build->arena, expression) : NULL;
        LS_TRY_ALLOCATE(partition->generated_by || !expression.data, build->error);
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(build->error, "the partition column %s is not in the table's schema", name);
}

static ls_status choose_mapping(const ls_delta_metadata *metadata, ls_delta_mapping *mapping,
                                ls_error *error) {
    static const char KEY[] = "delta.columnMapping.mode";
    const bool supported = metadata->reader_version == 2 ||
                           ls_delta_has_name(metadata->reader_features, "columnMapping") ||
                           ls_delta_has_name(metadata->writer_features, "columnMapping");
    /* Without the feature the property is void, unless the writer went by it all the same. */
    const bool applies = supported || strstr(metadata->schema, "delta.columnMapping.physicalName");
    if (!applies || !ls_delta_property(metadata, KEY) ||
        ls_delta_property_is(metadata, KEY, "none")) {
        *mapping = LS_DELTA_UNMAPPED;
    } else if (ls_delta_property_is(metadata, KEY, "name")) {
        *mapping = LS_DELTA_BY_NAME;
    } else if (ls_delta_property_is(metadata, KEY, "id")) {
        *mapping = LS_DELTA_BY_ID;
    } else {
        return LS_UNSUPPORTED(error, "the column mapping mode '%s' is not supported",
                              ls_delta_property(metadata, KEY));
    }
    return LAKESCAN_OK;
}

static ls_status parse_schema(builder *build, const ls_delta_metadata *metadata,
                              ls_json_parser *parser) {
    ls_delta_schema *schema = build->schema;
    const ls_json *root = NULL;
    const ls_status status =
        ls_json_parse(parser, ls_slice_of(metadata->schema), &root, build->error);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(build->error, "the table's schema");
        return status;
    }
    LS_TRY(choose_mapping(metadata, &schema->mapping, build->error));
    LS_TRY(parse_struct(build, root, 0, &schema->root));
    const ls_delta_names names = metadata->partition_columns;
    schema->partitions = LS_ARENA_NEW(build->arena, ls_delta_partition, names.count);
    LS_TRY_ALLOCATE(schema->partitions, build->error);
    for (size_t i = 0; i < names.count; i++) {
        LS_TRY(add_partition(build, ls_json_get(root, "fields"), names.items[i]));
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_schema_parse(const ls_delta_metadata *metadata, ls_arena *arena,
                                ls_delta_schema *schema, ls_error *error) {
    *schema = (ls_delta_schema){.root = ls_field_of("", (ls_type){.kind = LS_STRUCT})};
    if (!metadata->schema) {
        return LS_CORRUPT(error, "the table's metaData has no schema");
    }
    ls_json_parser *parser = ls_json_parser_create();
    LS_TRY_ALLOCATE(parser, error);
    const ls_status status = parse_schema(&(builder){arena, schema, error}, metadata, parser);
    ls_json_parser_free(parser);
    return status;
}
