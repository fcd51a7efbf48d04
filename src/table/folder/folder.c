#include "table/folder/folder.h"

#include <stdlib.h>

#include "table/folder/planner.h"
#include "table/folder/roots.h"
#include "table/folder/schema.h"
#include "table/folder/settings.h"

static void close_folder(ls_table *base) {
    ls_folder_table *table = ls_folder_table_of(base);
    ls_hash_table_free(&table->checked);
    ls_hash_table_free(&table->schema_index);
    ls_arena_free(&base->arena);
    free(table);
}

static ls_status create(const char *location, const ls_settings *settings, ls_folder_table **table,
                        ls_error *error) {
    if (settings->values[LS_SETTING_AT] || settings->values[LS_SETTING_AS_OF] ||
        ls_settings_have_commit_range(settings)) {
        return LS_INVALID(error, "%s is read as plain files, which have no versions", location);
    }
    ls_folder_table *made = *table = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.location = location;
    made->base.shape = (ls_shape){&ls_folder_format, -1, .rebase = true};
    made->base.has_schema = true;
    made->merge_schemas =
        ls_settings_format_value(settings, &LS_FOLDER_SETTINGS[LS_FOLDER_MERGE_SCHEMAS]);
    made->hive_partitioning =
        ls_settings_format_value(settings, &LS_FOLDER_SETTINGS[LS_FOLDER_HIVE_PARTITIONING]);
    return LAKESCAN_OK;
}

/* Nobody else has the table yet, which is as good as holding its latch. */
static ls_status finish(ls_status status, const ls_runtime *runtime, ls_folder_table *made,
                        ls_table **table, ls_error *error) {
    if (status == LAKESCAN_OK) {
        status = ls_folder_start_schema(runtime, made, error);
    }
    if (status == LAKESCAN_OK) {
        *table = &made->base;
    } else {
        close_folder(&made->base);
    }
    return status;
}

static ls_status open_folder(const ls_runtime *runtime, const char *location,
                             const ls_settings *settings, ls_table **table, ls_error *error) {
    const ls_catalog_entry *entry = settings->entry;
    ls_folder_table *made = NULL;
    LS_TRY(create(location, settings, &made, error));
    if (entry && entry->column_count > 0) {
        made->entry = entry;
        made->hive_partitioning = !entry->lists_partitions;
    }
    const ls_status status = made->entry && entry->lists_partitions
                                 ? ls_folder_start_at_partitions(runtime, made, error)
                                 : ls_folder_start_at_location(runtime, made, error);
    return finish(status, runtime, made, table, error);
}

static ls_status open_list(const ls_runtime *runtime, const char *const *locations, size_t count,
                           const ls_settings *settings, ls_table **table, ls_error *error) {
    ls_folder_table *made = NULL;
    LS_TRY(create(locations[0], settings, &made, error));
    return finish(ls_folder_start_at_list(runtime, made, locations, count, error), runtime, made,
                  table, error);
}

/* The schema is complete by now, since the totals come first. */
static void describe(const ls_table *base, ls_report *report) {
    const ls_folder_table *table = ls_folder_table_of(base);
    ls_text names = {0};
    for (size_t i = 0; i < table->schema.child_count; i++) {
        if (table->schema.children[i].partition) {
            ls_text_format(&names, "%s%s", names.length ? ", " : "",
                           table->schema.children[i].name);
        }
    }
    ls_report_text(report, ls_slice_of("partition columns"));
    ls_report_adopt(report, &names);
    ls_report_property(report, "schema from", "%s",
                       table->entry           ? "the catalog"
                       : table->merge_schemas ? "all files"
                                              : "the first and the last file");
}

const ls_table_format ls_folder_format = {
    .name = "folder",
    .settings = LS_FOLDER_SETTINGS,
    .open = open_folder,
    .open_list = open_list,
    .close = close_folder,
    .find_schema = ls_folder_find_schema,
    .plan = ls_folder_plan,
    .statistics_in_footers = true,
    .mutable_files = true,
    .describe = describe,
};
