#include "catalog/metastore/table.h"

#include "base/location.h"
#include "catalog/metastore/columns.h"
#include "catalog/metastore/parameters.h"
#include "store/net/url.h"

static bool mentions(ls_slice text, const char *word) {
    for (size_t at = 0; at < text.length; at++) {
        if (ls_slice_starts_ignoring_case((ls_slice){text.data + at, text.length - at},
                                          ls_slice_of(word))) {
            return true;
        }
    }
    return false;
}

static ls_slice storage_member(const ls_json *record, const char *key) {
    return ls_json_get_string(ls_json_get(record, "StorageDescriptor"), key);
}

static ls_status copy_location(ls_slice location, const char *owner, ls_arena *arena,
                               const char **copy, ls_error *error) {
    location = ls_without_end_slashes(location);
    if (location.length == 0 || memchr(location.data, 0, location.length)) {
        return LS_FAIL(error, LAKESCAN_IO, "%s has no location", owner);
    }
    *copy = ls_arena_copy(arena, location);
    LS_TRY_ALLOCATE(*copy, error);
    return LAKESCAN_OK;
}

static ls_slice spark_path(const ls_json *record) {
    return ls_metastore_parameter(ls_metastore_serde(record), "path");
}

/* Spark may leave a placeholder as the location, beside a path of its own. */
static ls_slice real_location(const ls_json *record) {
    const ls_slice location = storage_member(record, "Location");
    return location.length == 0 || mentions(location, "__PLACEHOLDER__") ? spark_path(record)
                                                                         : location;
}

static ls_status take_folder(ls_slice location, const char *format, ls_catalog_table *table,
                             ls_error *error) {
    table->entry.format = format;
    return copy_location(location, "it", &table->arena, &table->location, error);
}

static ls_slice without_scheme(ls_slice location) {
    const size_t scheme = ls_location_scheme_length(location);
    size_t skipped = scheme ? scheme + 1 : 0;
    while (skipped < location.length && location.data[skipped] == '/') {
        skipped++;
    }
    return ls_without_end_slashes((ls_slice){location.data + skipped, location.length - skipped});
}

/* Spark reads its own path, and knows options that choose among the files there. */
static ls_status check_sparks_files(const ls_json *record, ls_error *error) {
    static const char *const OPTIONS[] = {"pathGlobFilter", "modifiedBefore", "modifiedAfter"};
    for (size_t i = 0; i < LS_COUNT(OPTIONS); i++) {
        if (ls_metastore_property(record, OPTIONS[i]).length > 0) {
            return LS_UNSUPPORTED(error, "Spark's option %s is not supported", OPTIONS[i]);
        }
    }
    const ls_slice path = spark_path(record);
    const ls_slice location = real_location(record);
    if (path.length > 0 && !ls_slice_equal(without_scheme(path), without_scheme(location))) {
        return LS_UNSUPPORTED(error, "it has two locations: Spark reads %.*s, and others %.*s",
                              LS_SLICE_SHOWN(path), LS_SLICE_SHOWN(location));
    }
    return LAKESCAN_OK;
}

static ls_status take_iceberg(const ls_json *record, ls_catalog_table *table, ls_error *error) {
    const ls_slice metadata = ls_metastore_parameter(record, "metadata_location");
    if (metadata.length == 0) {
        return LS_UNSUPPORTED(error,
                              "it is an Iceberg table without a metadata_location, which another "
                              "catalog keeps; its folder is %.*s",
                              LS_SLICE_SHOWN(storage_member(record, "Location")));
    }
    table->entry.format = "iceberg";
    return copy_location(metadata, "it", &table->arena, &table->location, error);
}

/* Before the parameter came, only the name and the input format told the two listings apart. */
static bool is_read_optimized(const ls_json *record) {
    const ls_slice declared = ls_metastore_property(record, "hoodie.query.as.ro.table");
    return declared.data ? ls_slice_equal_ignoring_case(declared, ls_slice_of("true"))
                         : ls_slice_ends_with(ls_json_get_string(record, "Name"), "_ro") &&
                               !mentions(storage_member(record, "InputFormat"), "Realtime");
}

/* Those whose files are not simply its rows, with columns of the same names. */
static ls_status check_plain(const ls_json *record, ls_error *error) {
    static const char *const SWITCHES[][2] = {
        {"transactional", "transactional Hive tables"},
        {"projection.enabled", "tables with Athena's partition projection"},
        {"parquet.column.index.access", "tables that match columns by position"},
        {"orc.column.index.access", "tables that match columns by position"},
        {"orc.force.positional.evolution", "tables that match columns by position"}};
    for (size_t i = 0; i < LS_COUNT(SWITCHES); i++) {
        if (ls_slice_equal_ignoring_case(ls_metastore_property(record, SWITCHES[i][0]),
                                         ls_slice_of("true"))) {
            return LS_UNSUPPORTED(error, "%s (%s=true) are not supported", SWITCHES[i][1],
                                  SWITCHES[i][0]);
        }
    }
    if (mentions(ls_json_get_string(record, "TableType"), "GOVERNED")) {
        return LS_UNSUPPORTED(error, "Lake Formation's governed tables are not supported");
    }
    const ls_slice handler = ls_metastore_parameter(record, "storage_handler");
    if (handler.length > 0) {
        return LS_UNSUPPORTED(error, "its storage handler, %.*s, is not supported",
                              LS_SLICE_SHOWN(handler));
    }
    const ls_slice serde = ls_json_get_string(ls_metastore_serde(record), "SerializationLibrary");
    const ls_slice reader = ls_metastore_is_sparks(record)
                                ? ls_metastore_parameter(record, LS_SPARK_PROVIDER)
                            : serde.length ? serde
                                           : storage_member(record, "InputFormat");
    if (!mentions(reader, "parquet") && !mentions(reader, "avro") && !mentions(reader, ".orc") &&
        !ls_slice_equal_ignoring_case(reader, ls_slice_of("orc"))) {
        return LS_UNSUPPORTED(
            error, "its files are read by %.*s%s, and only Parquet, ORC and Avro are supported",
            LS_SLICE_SHOWN(reader.length ? reader : ls_slice_of("no SerDe")),
            mentions(reader, "LazySimple") ? " as text" : "");
    }
    return ls_metastore_is_sparks(record) ? check_sparks_files(record, error) : LAKESCAN_OK;
}

bool ls_metastore_is_view(const ls_json *record) {
    return mentions(ls_json_get_string(record, "TableType"), "VIEW") ||
           mentions(ls_metastore_parameter(record, "table_type"), "VIEW") ||
           ls_metastore_says(record, "presto_view", "true");
}

ls_status ls_metastore_describe(const ls_json *record, ls_catalog_table *table, ls_error *error) {
    const ls_slice type = ls_metastore_parameter(record, "table_type");
    const ls_slice provider = ls_metastore_parameter(record, LS_SPARK_PROVIDER);
    const ls_slice handler = ls_metastore_parameter(record, "storage_handler");
    const ls_slice input = storage_member(record, "InputFormat");
    if (ls_metastore_is_view(record)) {
        return LS_UNSUPPORTED(error, "it is a view, and only tables can be read");
    }
    if (mentions(type, "iceberg") || mentions(handler, "iceberg")) {
        return take_iceberg(record, table, error);
    }
    if (mentions(input, "SymlinkTextInputFormat")) {
        return LS_UNSUPPORTED(error, "tables of symlink manifests (SymlinkTextInputFormat) are not "
                                     "supported; read the table that they were made from");
    }
    if (mentions(provider, "delta") || mentions(type, "delta") || mentions(handler, "delta")) {
        const ls_slice path = spark_path(record);
        return take_folder(path.length ? path : real_location(record), "delta", table, error);
    }
    if (mentions(provider, "hudi") || mentions(type, "hudi") || mentions(input, "hoodie")) {
        table->read_optimized = is_read_optimized(record);
        return take_folder(real_location(record), "hudi", table, error);
    }
    if (type.length > 0 && !mentions(type, "hive") && !mentions(type, "external")) {
        return LS_UNSUPPORTED(error, "its table_type, %.*s, is not supported",
                              LS_SLICE_SHOWN(type));
    }
    LS_TRY(check_plain(record, error));
    LS_TRY(take_folder(real_location(record), "folder", table, error));
    table->entry.orc_may_go_by_position =
        !ls_metastore_is_sparks(record) &&
        !ls_metastore_property(record, "orc.column.index.access").data;
    return ls_metastore_take_columns(record, &table->arena, &table->entry, error);
}

ls_status ls_metastore_add_partition(const ls_json *record, ls_catalog_table *table,
                                     ls_error *error) {
    ls_catalog_entry *entry = &table->entry;
    const size_t count = entry->partition_column_count;
    ls_catalog_partition *partitions = ls_arena_grow(&table->arena, (void *)entry->partitions,
                                                     entry->partition_count, sizeof *partitions);
    const char **values = LS_ARENA_NEW(&table->arena, const char *, count);
    LS_TRY_ALLOCATE(partitions && values, error);
    entry->partitions = partitions;
    ls_catalog_partition *partition = &partitions[entry->partition_count];
    partition->values = values;
    LS_TRY(copy_location(storage_member(record, "Location"), "one of its partitions", &table->arena,
                         &partition->location, error));
    const ls_json *value = ls_json_members(ls_json_get(record, "Values"), LS_JSON_ARRAY);
    size_t taken = 0;
    for (; value && value->kind == LS_JSON_STRING && taken < count; value = value->next) {
        values[taken] = ls_arena_copy(&table->arena, value->text);
        LS_TRY_ALLOCATE(values[taken++], error);
    }
    if (value || taken < count) {
        return LS_FAIL(error, LAKESCAN_IO,
                       "its partition at %s does not have one value for each of %zu columns",
                       partition->location, count);
    }
    entry->partition_count++;
    return LAKESCAN_OK;
}
