#include "table/hudi/table.h"

#include <stdlib.h>

#include "table/hudi/archive.h"
#include "table/hudi/bounds.h"
#include "table/hudi/hudi.h"
#include "table/hudi/overlap.h"
#include "table/hudi/refusals.h"
#include "table/hudi/schema.h"
#include "table/hudi/settings.h"

const char *ls_hudi_locate(const ls_hudi_table *table, const char *partition, const char *name,
                           ls_arena *arena) {
    return ls_arena_format(arena, "%s%s%s%s%s", table->base.location, *partition ? "/" : "",
                           partition, *name ? "/" : "", name);
}

static ls_status read_properties(const ls_runtime *runtime, ls_hudi_table *table, const char *name,
                                 ls_error *error) {
    ls_arena *arena = &table->base.arena;
    const char *location = ls_hudi_locate(table, LS_HUDI_FOLDER, name, arena);
    ls_buffer *buffer = NULL;
    ls_slice text;
    LS_TRY_ALLOCATE(location, error);
    ls_status status = ls_store_read(runtime, location, &buffer, &text, error);
    if (status == LAKESCAN_OK) {
        status = ls_hudi_properties_parse(text, arena, &table->properties, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_hudi_clock_infer(text, arena, &table->clock, error);
    }
    ls_buffer_release(buffer);
    return ls_file_blame(status, location, error);
}

static ls_status load_properties(const ls_runtime *runtime, ls_hudi_table *table, ls_error *error) {
    ls_error ignored;
    const ls_status status = read_properties(runtime, table, "hoodie.properties", error);
    /* A writer that changes them has only the backup for a moment. */
    if (status != LAKESCAN_NOT_FOUND ||
        read_properties(runtime, table, "hoodie.properties.backup", &ignored) != LAKESCAN_OK) {
        LS_TRY(status);
    }
    const ls_json *properties = table->properties;
    ls_arena *arena = &table->base.arena;
    table->drops_partition_columns =
        ls_hudi_flag(properties, "hoodie.datasource.write.drop.partition.columns", false);
    LS_TRY(ls_hudi_names_parse(ls_json_get_string(properties, "hoodie.table.partition.fields"),
                               arena, &table->partition_columns, error));
    for (size_t i = 0; i < table->partition_columns.count; i++) {
        /* A custom key generator adds each column's kind after a colon. */
        const char **name = &table->partition_columns.names[i];
        *name = ls_arena_copy(arena, (ls_slice){*name, strcspn(*name, ":")});
        LS_TRY_ALLOCATE(*name, error);
    }
    return ls_hudi_rules_infer(properties, true, arena, &table->rules, error);
}

static const char *property_or(const ls_hudi_table *table, const char *key, const char *otherwise) {
    const ls_slice value = ls_json_get_string(table->properties, key);
    return value.length ? value.data : otherwise;
}

static bool property_is(const ls_hudi_table *table, const char *key, const char *usual) {
    return ls_slice_equal_ignoring_case(ls_slice_of(property_or(table, key, usual)),
                                        ls_slice_of(usual));
}

static ls_status take_settings(ls_hudi_table *table, const ls_settings *settings, ls_error *error) {
    const char *zone = settings->values[LS_SETTING_TIME_ZONE];
    if (!property_is(table, "hoodie.table.timeline.timezone", "LOCAL")) {
        table->clock = (ls_hudi_clock){0};
    } else if (zone) {
        table->clock = (ls_hudi_clock){0};
        LS_TRY(ls_zone_load(zone, &table->base.arena, &table->clock.zone, error));
    }
    table->changes = ls_settings_number(settings, LS_SETTING_CHANGES, false);
    table->read_optimized =
        ls_settings_format_value(settings, &LS_HUDI_SETTINGS[LS_HUDI_READ_OPTIMIZED]);
    table->skip_merge = ls_settings_format_value(settings, &LS_HUDI_SETTINGS[LS_HUDI_SKIP_MERGE]);
    table->strict = ls_settings_format_value(settings, &LS_HUDI_SETTINGS[LS_HUDI_STRICT]);
    table->metadata_listing =
        ls_settings_format_value(settings, &LS_HUDI_SETTINGS[LS_HUDI_METADATA_LISTING]);
    LS_TRY(ls_hudi_bounds_parse(table, settings, error));
    if (table->changes && (table->read_optimized || table->skip_merge)) {
        return LS_INVALID(error, "changes cannot be read with read_optimized or skip_merge");
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_add_archive(const ls_runtime *runtime, const ls_hudi_table *table,
                              ls_arena *arena, ls_hudi_timeline *timeline, ls_error *error) {
    const char *archive = ls_arena_format(
        arena, "%s/%s", timeline->folder,
        timeline->by_completion ? property_or(table, "hoodie.timeline.history.path", "history")
                                : property_or(table, "hoodie.archivelog.folder", "archived"));
    LS_TRY_ALLOCATE(archive, error);
    timeline->has_archive = true;
    return ls_hudi_archive_load(runtime, archive, arena, timeline, error);
}

static ls_status load_timeline(const ls_runtime *runtime, ls_hudi_table *table, ls_error *error) {
    ls_hudi_timeline *timeline = &table->timeline;
    ls_arena *arena = &table->base.arena;
    timeline->by_completion =
        strtol(property_or(table, "hoodie.table.version", "0"), NULL, 10) >= 8;
    timeline->folder = ls_hudi_locate(
        table, LS_HUDI_FOLDER,
        timeline->by_completion ? property_or(table, "hoodie.timeline.path", "timeline") : "",
        arena);
    LS_TRY_ALLOCATE(timeline->folder, error);
    LS_TRY(ls_hudi_timeline_list(runtime, table->start_outside && !timeline->by_completion, arena,
                                 timeline, error));
    /* Layout 2 needs the completion times in its archive to place a log in a slice. */
    const bool starts_by_commits = table->changes || (table->has_range && table->clock.doubt);
    const bool reaches_back =
        timeline->left_behind ||
        (table->view.latest && strcmp(table->view.latest, timeline->first_active) < 0) ||
        (starts_by_commits && strcmp(table->start, timeline->first_active) < 0);
    if (!timeline->by_completion && !reaches_back) {
        return LAKESCAN_OK;
    }
    return ls_hudi_add_archive(runtime, table, arena, timeline, error);
}

static ls_status check_features(const ls_hudi_table *table, ls_error *error) {
    static const char FORMAT[] = "hoodie.table.base.file.format";
    static const char *const LAYOUTS[][2] = {{"hoodie.table.format", "native"},
                                             {"hoodie.table.storage.layout", "default"}};
    const char *version = property_or(table, "hoodie.table.version", "0");
    const bool metadata = table->rules.mode == LS_HUDI_BY_METADATA_PAYLOAD;
    if (strlen(version) != 1 || !strchr("689", *version)) {
        return LS_HUDI_REFUSE(error, LS_HUDI_TABLE_VERSION, "the table has version %s", version);
    }
    for (size_t i = 0; i < LS_COUNT(LAYOUTS); i++) {
        if (!property_is(table, LAYOUTS[i][0], LAYOUTS[i][1])) {
            return LS_HUDI_REFUSE(error, LS_HUDI_TABLE_LAYOUT, "the table has %s=%s", LAYOUTS[i][0],
                                  property_or(table, LAYOUTS[i][0], ""));
        }
    }
    if (metadata ? !property_is(table, FORMAT, "HFILE")
                 : !property_is(table, FORMAT, "PARQUET") && !property_is(table, FORMAT, "ORC")) {
        return LS_HUDI_REFUSE(error, LS_HUDI_BASE_FORMAT, "the table has %s=%s", FORMAT,
                              property_or(table, FORMAT, ""));
    }
    if (property_or(table, "hoodie.bootstrap.base.path", NULL)) {
        return LS_HUDI_REFUSE(error, LS_HUDI_BOOTSTRAP, "the table has hoodie.bootstrap.base.path");
    }
    if (table->changes && !ls_hudi_flag(table->properties, "hoodie.table.cdc.enabled", false)) {
        return LS_HUDI_REFUSE(error, LS_HUDI_CHANGES_WITHOUT_CDC,
                              "the table lacks hoodie.table.cdc.enabled=true");
    }
    if (table->has_range && !table->changes && !table->rules.meta_fields) {
        return LS_HUDI_REFUSE(error, LS_HUDI_RANGE_WITHOUT_META,
                              "the table has hoodie.populate.meta.fields=false");
    }
    return LAKESCAN_OK;
}

static ls_status load(const ls_runtime *runtime, ls_hudi_table *table, const ls_settings *settings,
                      ls_error *error) {
    ls_error *refusal = &table->base.refusal;
    LS_TRY(load_properties(runtime, table, error));
    LS_TRY(take_settings(table, settings, error));
    LS_TRY(load_timeline(runtime, table, error));
    LS_TRY(ls_hudi_bounds_resolve(table, settings, error));
    LS_TRY(ls_hudi_check_overlap(runtime, table, error));
    LS_TRY(ls_hudi_view_list(&table->view, &table->base.arena, error));
    check_features(table, refusal);
    const ls_status status = ls_hudi_schema_load(runtime, table, error);
    table->base.has_schema = status == LAKESCAN_OK;
    if (refusal->code == LAKESCAN_OK && status == LAKESCAN_UNSUPPORTED) {
        *refusal = *error;
    }
    if (ls_settings_number(settings, LS_SETTING_VERBOSE, false)) {
        ls_runtime_warn(runtime, "note: %s: the merge mode is %s, from: %s", table->base.location,
                        ls_hudi_mode_name(table->rules.mode), table->rules.source);
    }
    return refusal->code == LAKESCAN_OK ? status : LAKESCAN_OK;
}

void ls_hudi_close(ls_table *table) {
    ls_arena_free(&table->arena);
    free(table);
}

ls_status ls_hudi_open(const ls_runtime *runtime, const char *location, const ls_settings *settings,
                       ls_table **table, ls_error *error) {
    ls_hudi_table *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.location = location;
    made->base.shape = (ls_shape){&ls_hudi_format, .match = LS_MATCH_NAME, .rebase = true};
    const ls_status status = load(runtime, made, settings, error);
    if (status == LAKESCAN_OK) {
        *table = &made->base;
    } else {
        ls_hudi_close(&made->base);
    }
    return status;
}
