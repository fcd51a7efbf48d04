/* A record has up to three schemas. Hive's columns are in lower case, and are only a placeholder
 * where Spark has types that Hive lacks. Spark and Avro keep their own in parameters. */
#include "catalog/metastore/columns.h"

#include <stdio.h>

#include "catalog/hive_type.h"
#include "catalog/metastore/parameters.h"
#include "column/value_text.h"
#include "file/avro/schema.h"
#include "scan/schema_json.h"
#include "table/delta/schema.h"

#define SPARK_SCHEMA "spark.sql.sources.schema"

typedef struct builder {
    const ls_json *record;
    ls_arena *arena;
    ls_field *columns;
    size_t count;
    ls_error *error;
} builder;

static ls_status add_columns(builder *build, const ls_json *list) {
    for (const ls_json *item = ls_json_members(list, LS_JSON_ARRAY); item; item = item->next) {
        const ls_slice name = ls_json_get_string(item, "Name");
        if (name.length == 0) {
            return LS_FAIL(build->error, LAKESCAN_IO, "one of its columns has no name");
        }
        build->columns =
            ls_arena_grow(build->arena, build->columns, build->count, sizeof(ls_field));
        LS_TRY_ALLOCATE(build->columns, build->error);
        LS_TRY(ls_hive_type_parse(name, ls_json_get_string(item, "Type"),
                                  ls_metastore_is_sparks(build->record), build->arena,
                                  &build->columns[build->count++], build->error));
    }
    return LAKESCAN_OK;
}

static bool have_same_name(const ls_field *a, const ls_field *b) {
    return ls_slice_equal_ignoring_case(ls_slice_of(a->name), ls_slice_of(b->name));
}

/* Glue's crawlers list a column twice if it is in both the files and the folders' names. */
static void drop_repeated_keys(builder *build, size_t keys) {
    const ls_field *first_key = build->columns + build->count - keys;
    size_t kept = 0;
    for (const ls_field *column = build->columns; column < first_key; column++) {
        bool repeated = false;
        for (size_t i = 0; i < keys; i++) {
            repeated |= have_same_name(column, &first_key[i]);
        }
        build->columns[kept] = *column;
        kept += !repeated;
    }
    memmove(build->columns + kept, first_key, keys * sizeof *first_key);
    build->count = kept + keys;
}

/* A long one is cut into numbered parts. */
static void join_spark_schema(const ls_json *record, ls_text *out) {
    ls_slice part = ls_metastore_parameter(record, SPARK_SCHEMA);
    const bool whole = part.data;
    ls_text_append(out, part.data, part.length);
    for (int i = 0; !whole; i++) {
        char key[64];
        snprintf(key, sizeof key, SPARK_SCHEMA ".part.%d", i);
        part = ls_metastore_parameter(record, key);
        if (!part.data) {
            break;
        }
        ls_text_append(out, part.data, part.length);
    }
}

/* Delta's schemas are Spark's. */
static ls_status parse_spark_schema(builder *build, const char *json, ls_field *root) {
#if LS_WITH_DELTA
    ls_delta_schema schema;
    LS_TRY(ls_delta_schema_parse(&(ls_delta_metadata){.schema = json}, build->arena, &schema,
                                 build->error));
    *root = schema.root;
    return LAKESCAN_OK;
#else
    (void)json, (void)root;
    return LS_UNSUPPORTED(build->error, "it has a schema of Spark's, which needs LAKESCAN_DELTA");
#endif
}

static bool is_placeholder(const builder *build, size_t keys) {
    return build->count == keys ||
           (build->count == keys + 1 && build->columns->type.kind == LS_LIST &&
            strcmp(build->columns->name, "col") == 0);
}

/* Whether the lists have the same names at every depth. Another engine that changes a table's
 * columns may leave one of its schemas stale. */
static bool agree(const ls_field *a, size_t count, const ls_field *parent) {
    bool same = parent->child_count == count;
    for (size_t i = 0; same && i < count; i++) {
        const ls_field *b = &parent->children[i];
        same = (parent->type.kind != LS_STRUCT || have_same_name(&a[i], b)) &&
               (a[i].refusal || agree(a[i].children, a[i].child_count, b));
    }
    return same;
}

static ls_status take_spark_schema(builder *build, const char *json, ls_catalog_entry *entry) {
    ls_field root;
    LS_TRY(parse_spark_schema(build, json, &root));
    /* Its partition columns come last too, but Hive may not know of them. */
    int64_t keys = (int64_t)entry->partition_column_count;
    const ls_slice declared = ls_metastore_parameter(build->record, SPARK_SCHEMA ".numPartCols");
    entry->lists_partitions &=
        ls_metastore_says(build->record, "spark.sql.partitionProvider", "catalog");
    if (!is_placeholder(build, entry->partition_column_count) &&
        !agree(build->columns, build->count, &root)) {
        return LAKESCAN_OK;
    }
    if ((declared.data && !ls_slice_to_int64(declared, &keys)) || keys < 0 ||
        (size_t)keys > root.child_count) {
        return LS_FAIL(build->error, LAKESCAN_IO, "its number of partition columns is malformed");
    }
    for (size_t i = 0; i < root.child_count; i++) {
        root.children[i].nullable = true; /* as Spark reads any files */
    }
    build->columns = root.children;
    build->count = root.child_count;
    entry->partition_column_count = (size_t)keys;
    return LAKESCAN_OK;
}

/* Hive goes by the literal, and its own columns tell only the types that it shows. */
static ls_status take_avro_columns(builder *build, ls_slice literal, size_t keys) {
    ls_avro_schema schema;
    LS_TRY(ls_avro_schema_parse(literal, build->arena, &schema, build->error));
    if (agree(build->columns, build->count - keys, &schema.fields)) {
        return LAKESCAN_OK;
    }
    const size_t count = schema.fields.child_count;
    ls_field *columns = LS_ARENA_NEW(build->arena, ls_field, count + keys);
    LS_TRY_ALLOCATE(columns, build->error);
    for (size_t i = 0; i < count + keys; i++) {
        columns[i] = i < count ? schema.fields.children[i]
                               : build->columns[build->count - keys + (i - count)];
    }
    build->columns = columns;
    build->count = count + keys;
    if (keys > 0) {
        drop_repeated_keys(build, keys);
    }
    return LAKESCAN_OK;
}

static ls_status take_avro_default(builder *build, const ls_json *given, ls_field *column) {
    ls_value *value = LS_ARENA_NEW(build->arena, ls_value, 1);
    const ls_slice text = {ls_arena_copy(build->arena, given->text), given->text.length};
    LS_TRY_ALLOCATE(value && text.data, build->error);
    const ls_kind kind = column->type.kind;
    if ((kind == LS_STRING || (kind >= LS_BOOLEAN && kind <= LS_DOUBLE)) &&
        ls_value_parse(column->type, text, NULL, value) == LS_PARSED_EXACT) {
        column->initial_default = value;
    } else {
        column->default_sql = "its default in avro.schema.literal"; /* fails where it is needed */
    }
    return LAKESCAN_OK;
}

/* A field's aliases and its default serve the files that were written before it had its name. */
static ls_status take_avro_fields(builder *build, const ls_json *type, ls_field *fields,
                                  size_t count) {
    for (const ls_json *branch = ls_json_members(type, LS_JSON_ARRAY); branch;
         branch = branch->next) {
        LS_TRY(take_avro_fields(build, branch, fields, count));
    }
    const ls_json *inner = ls_json_get(type, count == 2 ? "values" : "items");
    if (inner && count > 0) {
        return take_avro_fields(build, inner, fields[count - 1].children,
                                fields[count - 1].child_count);
    }
    size_t next = 0;
    for (const ls_json *json = ls_json_members(ls_json_get(type, "fields"), LS_JSON_ARRAY);
         json && next < count; json = json->next) {
        ls_field *field = &fields[next];
        if (!ls_slice_equal_ignoring_case(ls_json_get_string(json, "name"),
                                          ls_slice_of(field->name))) {
            continue; /* it is a partition column */
        }
        next++;
        const ls_field *parent =
            field->type.kind == LS_MAP && field->child_count ? field->children : field;
        LS_TRY(
            ls_field_take_aliases(field, ls_json_get(json, "aliases"), build->arena, build->error));
        if (ls_json_get(json, "default")) {
            LS_TRY(take_avro_default(build, ls_json_get(json, "default"), field));
        }
        LS_TRY(take_avro_fields(build, ls_json_get(json, "type"), parent->children,
                                parent->child_count));
    }
    return LAKESCAN_OK;
}

static ls_status take_avro_schema(builder *build, ls_slice literal, size_t keys) {
    ls_json_parser *parser = ls_json_parser_create();
    const ls_json *root = NULL;
    LS_TRY_ALLOCATE(parser, build->error);
    ls_status status = take_avro_columns(build, literal, keys);
    if (status == LAKESCAN_OK) {
        status = ls_json_parse(parser, literal, &root, build->error);
    }
    if (status == LAKESCAN_OK) {
        status = take_avro_fields(build, root, build->columns, build->count - keys);
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(build->error, "its avro.schema.literal");
    }
    ls_json_parser_free(parser);
    return status;
}

ls_status ls_metastore_take_columns(const ls_json *record, ls_arena *arena, ls_catalog_entry *entry,
                                    ls_error *error) {
    builder build = {record, arena, .error = error};
    LS_TRY(add_columns(&build, ls_json_get(ls_json_get(record, "StorageDescriptor"), "Columns")));
    const size_t stored = build.count;
    LS_TRY(add_columns(&build, ls_json_get(record, "PartitionKeys")));
    entry->partition_column_count = build.count - stored;
    entry->lists_partitions = build.count > stored;
    if (entry->lists_partitions) {
        drop_repeated_keys(&build, entry->partition_column_count);
    }
    ls_text text = {0};
    if (ls_metastore_is_sparks(record)) {
        join_spark_schema(record, &text);
    }
    const char *json = ls_arena_adopt(arena, &text);
    LS_TRY_ALLOCATE(json, error);
    const ls_slice literal = ls_metastore_property(record, "avro.schema.literal");
    if (*json) {
        LS_TRY(take_spark_schema(&build, json, entry));
    } else if (literal.length > 0 && !ls_slice_is(literal, "none")) {
        LS_TRY(take_avro_schema(&build, literal, entry->partition_column_count));
    } else if (stored == 0 || (ls_metastore_is_sparks(record) &&
                               is_placeholder(&build, entry->partition_column_count))) {
        if (entry->lists_partitions) {
            return LS_UNSUPPORTED(error, "the catalog lists only its partition columns, as it does "
                                         "where avro.schema.url has the others");
        }
        build.count = 0;
    }
    entry->columns = build.columns;
    entry->column_count = build.count;
    return LAKESCAN_OK;
}
