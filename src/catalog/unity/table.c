#include "catalog/unity/table.h"

#include "base/location.h"
#include "catalog/unity/columns.h"
#include "catalog/unity/commits.h"
#include "catalog/unity/vended.h"
#include "store/net/url.h"

static bool is_among(ls_slice word, const char *list) {
    return ls_has_word(list, " ", word, ls_slice_equal_ignoring_case);
}

static ls_status check_type(const ls_json *info, ls_error *error) {
    const ls_slice type = ls_json_get_string(info, "table_type");
    if (is_among(type, "MANAGED EXTERNAL MANAGED_SHALLOW_CLONE EXTERNAL_SHALLOW_CLONE")) {
        return LAKESCAN_OK;
    }
    if (type.length == 0) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no table_type");
    }
    if (is_among(type, "MATERIALIZED_VIEW STREAMING_TABLE")) {
        return LS_UNSUPPORTED(error,
                              "it is a %s, which can be read only once Databricks shows it as a "
                              "managed table: enable external data access for it",
                              is_among(type, "STREAMING_TABLE") ? "streaming table"
                                                                : "materialized view");
    }
    if (ls_slice_ends_with(type, "VIEW")) {
        return LS_UNSUPPORTED(error, "it is a view, and only tables can be read");
    }
    return LS_UNSUPPORTED(error, "its type, %.*s, is not supported", LS_SLICE_SHOWN(type));
}

/* One that was set on the table itself, or any that a policy brings. */
static bool has_rule(const ls_json *object, const char *own, const char *effective) {
    return ls_json_get(object, own) ||
           ls_json_members(ls_json_get(object, effective), LS_JSON_ARRAY);
}

/* Reading the files as they are would show rows or values that the catalog withholds. */
static ls_status check_unrestricted(const ls_json *info, ls_error *error) {
    if (has_rule(info, "row_filter", "effective_row_filters")) {
        return LS_UNSUPPORTED(error, "it has a row filter, which only Databricks can apply");
    }
    for (const ls_json *column = ls_json_members(ls_json_get(info, "columns"), LS_JSON_ARRAY);
         column; column = column->next) {
        if (has_rule(column, "mask", "effective_masks")) {
            return LS_UNSUPPORTED(
                error, "its column %.*s has a column mask, which only Databricks can apply",
                LS_SLICE_SHOWN(ls_json_get_string(column, "name")));
        }
    }
    return LAKESCAN_OK;
}

/* Databricks gives DELTA as the format of a managed Iceberg table. */
static bool is_iceberg(const ls_json *info) {
    return is_among(ls_json_get_string(info, "data_source_format"),
                    "ICEBERG DELTA_UNIFORM_ICEBERG") ||
           is_among(ls_json_get_string(info, "securable_kind"),
                    "TABLE_DELTA_ICEBERG_MANAGED TABLE_ICEBERG_UNIFORM_MANAGED");
}

static ls_status refuse_iceberg(const ls_unity *unity, const ls_name *name, ls_error *error) {
    const ls_name inner = {{name->levels[1], name->levels[2]}, 2};
    ls_text identifier = {0};
    ls_text command = {0};
    ls_name_format(&inner, inner.depth, &identifier);
    ls_location_add_command(ls_text_string(&identifier), " --catalog ", &command);
    ls_unity_add_root(unity, &command);
    ls_error_set(error, LAKESCAN_UNSUPPORTED,
                 "it is an Iceberg table, which the server's Iceberg REST catalog "
                 "serves:%s/iceberg-rest --set warehouse=%.*s",
                 ls_text_string(&command), LS_SLICE_SHOWN(name->levels[0]));
    ls_text_free(&identifier);
    ls_text_free(&command);
    return LAKESCAN_UNSUPPORTED;
}

static bool has_property(const ls_json *info, const char *key, const char *values) {
    return is_among(ls_json_get_string(ls_json_get(info, "properties"), key), values);
}

static ls_status take_format(ls_unity_table *table, const ls_name *name, const ls_json *info,
                             ls_error *error) {
    const ls_slice format = ls_json_get_string(info, "data_source_format");
    if (is_iceberg(info)) {
        return refuse_iceberg(table->unity, name, error);
    }
    if (is_among(format, "DELTA")) {
        table->base.entry.format = "delta";
        return LAKESCAN_OK;
    }
    if (!is_among(format, "PARQUET ORC AVRO")) {
        return format.length ? LS_UNSUPPORTED(error, "its format, %.*s, is not supported",
                                              LS_SLICE_SHOWN(format))
                             : LS_FAIL(error, LAKESCAN_IO, "the reply has no data_source_format");
    }
    if (has_property(info, "partitionMetadataEnabled", "true")) {
        return LS_UNSUPPORTED(
            error,
            "its partitions are in a log that only Databricks reads (partitionMetadataEnabled)");
    }
    table->base.entry.format = "folder";
    return ls_unity_take_columns(ls_json_get(info, "columns"), &table->base, error);
}

static ls_status take_location(ls_catalog_table *table, ls_slice uri, ls_error *error) {
    const ls_slice folder = ls_without_end_slashes(uri);
    if (folder.length == 0 || memchr(folder.data, 0, folder.length)) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no storage_location");
    }
    table->location = ls_arena_copy(&table->arena, folder);
    LS_TRY_ALLOCATE(table->location, error);
    /* The open-source server turns a path into a URL, with its escapes. */
    if (ls_slice_starts_with(folder, "file:")) {
        return ls_location_from_user(table->location, &table->arena, &table->location, error);
    }
    return LAKESCAN_OK;
}

static ls_status take_table(ls_unity_table *table, const ls_runtime *runtime, const ls_name *name,
                            const ls_json *info, ls_error *error) {
    const ls_slice uri = ls_json_get_string(info, "storage_location");
    LS_TRY(check_type(info, error));
    LS_TRY(check_unrestricted(info, error));
    LS_TRY(take_format(table, name, info, error));
    LS_TRY(take_location(&table->base, uri, error));
    LS_TRY(ls_json_copy_member(info, "table_id", &table->base.arena, &table->id, error));
    if (!table->id) {
        return LS_FAIL(error, LAKESCAN_IO, "the reply has no table_id");
    }
    LS_TRY(ls_unity_take_credentials(table, runtime, error));
    if (has_property(info, "delta.feature.catalogManaged", "supported enabled") ||
        has_property(info, "delta.feature.catalogOwned-preview", "supported enabled")) {
        return ls_unity_take_commits(table, runtime, name, uri, error);
    }
    return LAKESCAN_OK;
}

static void close_table(ls_catalog_table *table) {
    ls_catalog_reply_free(&((ls_unity_table *)table)->vended);
}

ls_status ls_unity_find(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                        ls_catalog_table *table, ls_error *error) {
    ls_unity_table *self = (ls_unity_table *)table;
    self->unity = (ls_unity *)catalog;
    table->close = close_table;
    ls_text url = {0};
    ls_unity_add_root(self->unity, &url);
    for (size_t i = 0; i < name->depth; i++) {
        ls_text_add(&url, i ? "." : "/tables/");
        ls_url_encode(name->levels[i], "", &url);
    }
    ls_catalog_reply reply = {0};
    ls_status status =
        ls_unity_call(self->unity, runtime, &(ls_catalog_call){.url = &url}, &reply, error);
    if (status == LAKESCAN_OK) {
        status = take_table(self, runtime, name, reply.root, error);
    }
    ls_text_free(&url);
    ls_catalog_reply_free(&reply);
    return status;
}
