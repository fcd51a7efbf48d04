#include "table/delta/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/location.h"
#include "table/added_columns.h"
#include "table/delta/delta.h"
#include "table/delta/history.h"

typedef struct opening {
    const ls_runtime *runtime;
    const ls_settings *settings;
    ls_delta_table *table;
    ls_error *error;
} opening;

/* Leaves `*version` as it is if the setting is unset. */
static ls_status version_setting(opening *open, ls_setting setting, int64_t *version) {
    const char *text = open->settings->values[setting];
    if (text &&
        (!ls_slice_to_int64(ls_slice_of(text), version) || *version < 0 || *version == INT64_MAX)) {
        return LS_INVALID(open->error,
                          "%s cannot be '%s': a Delta version is a whole number from 0",
                          ls_setting_name(setting), text);
    }
    return LAKESCAN_OK;
}

static ls_status list(opening *open, int64_t from, bool with_times) {
    ls_delta_table *table = open->table;
    const char *location = table->base.location;
    const ls_status status =
        ls_delta_log_list(open->runtime, location, open->settings->entry, from, with_times,
                          &table->base.arena, &table->log, open->error);
    if (status == LAKESCAN_NOT_FOUND) {
        LS_TRY(ls_store_check_folder(open->runtime, location, open->error));
        return LS_FAIL(open->error, LAKESCAN_NOT_A_TABLE,
                       "%s is not a Delta table: it has no " LS_DELTA_LOG_FOLDER " folder",
                       location);
    }
    LS_TRY(status);
    if (from == 0 && ls_delta_log_latest(&table->log) < 0 && table->log.broken_checkpoint < 0) {
        return LS_FAIL(open->error, LAKESCAN_NOT_A_TABLE,
                       "%s is not a Delta table: its " LS_DELTA_LOG_FOLDER " holds no commit",
                       location);
    }
    return LAKESCAN_OK;
}

/* A negative version is the latest. */
static ls_status load_version(opening *open, int64_t version, ls_delta_segment *segment,
                              ls_delta_metadata *metadata) {
    ls_delta_table *table = open->table;
    const int64_t latest = LS_MAX(ls_delta_log_latest(&table->log), 0);
    LS_TRY(ls_delta_segment_build(open->runtime, &table->log, version < 0 ? latest : version,
                                  &table->base.arena, segment, open->error));
    return ls_delta_metadata_load(open->runtime, &table->log, segment, &table->base.arena, metadata,
                                  open->error);
}

/* Lists from the last checkpoint if that may do, and from the start if it turns out not to. */
static ls_status load_snapshot(opening *open, int64_t version) {
    ls_delta_table *table = open->table;
    const int64_t hint =
        open->runtime->reference
            ? 0
            : ls_delta_log_hint(open->runtime, table->base.location, &table->base.arena);
    if (hint > 0 && (version < 0 || version >= hint)) {
        LS_TRY(list(open, hint, false));
        const ls_status status = load_version(open, version, &table->segment, &table->metadata);
        if (status != LAKESCAN_NO_SUCH_VERSION && status != LAKESCAN_CORRUPT) {
            return status;
        }
    }
    LS_TRY(list(open, 0, false));
    return load_version(open, version, &table->segment, &table->metadata);
}

static ls_status load_by_time(opening *open, int64_t version) {
    ls_delta_table *table = open->table;
    const char *as_of = open->settings->values[LS_SETTING_AS_OF];
    LS_TRY(list(open, 0, true));
    LS_TRY(load_version(open, version, &table->segment, &table->metadata));
    if (!as_of) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_delta_version_as_of(open->runtime, table, as_of, &version, open->error));
    return version == table->segment.version
               ? LAKESCAN_OK
               : load_version(open, version, &table->segment, &table->metadata);
}

static ls_status load_range(opening *open) {
    ls_delta_table *table = open->table;
    const int64_t last = table->segment.version;
    int64_t after = -1;
    LS_TRY(version_setting(open, LS_SETTING_AFTER, &after));
    table->first_version = after + 1;
    LS_TRY(version_setting(open, LS_SETTING_FROM, &table->first_version));
    const int64_t named = after >= 0 ? after : table->first_version;
    if (named > ls_delta_log_latest(&table->log)) {
        return ls_delta_no_such_version(&table->log, named, open->error);
    }
    if (named > last) {
        return LS_INVALID(open->error,
                          "the commit range starts at version %" PRId64
                          ", after its end at %" PRId64,
                          named, last);
    }
    if (table->first_version > last) {
        return LAKESCAN_OK;
    }
    ls_delta_segment segment;
    return load_version(open, table->first_version, &segment, &table->first_metadata);
}

static const ls_field *add_tracking_column(ls_delta_table *table, const char *name,
                                           const char *property) {
    const ls_delta_metadata *metadata = &table->metadata;
    ls_field *field = ls_add_column(&table->schema.root, name, (ls_type){.kind = LS_INT64});
    if (!field) {
        return NULL;
    }
    field->hidden = true;
    field->physical_name = ls_delta_property(metadata, property);
    if (table->reading == LS_DELTA_CHANGES) {
        field->refusal = "a Delta change feed does not record row tracking";
    } else if (!ls_delta_has_name(metadata->writer_features, "rowTracking")) {
        field->refusal = "the table does not have row tracking (delta.enableRowTracking)";
    }
    return field->refusal ? NULL : field;
}

/* Old writers copied generation expressions into tables whose protocol does not enforce them. And
 * a commit range's earlier files may have been written under other expressions. */
static bool files_obey_generation(const ls_delta_table *table) {
    enum { FIRST_THAT_ENFORCES = 4, FIRST_WITH_FEATURES = 7 };
    const ls_delta_metadata *metadata = &table->metadata;
    return table->reading == LS_DELTA_SNAPSHOT &&
           (metadata->writer_version >= FIRST_WITH_FEATURES
                ? ls_delta_has_name(metadata->writer_features, "generatedColumns")
                : metadata->writer_version >= FIRST_THAT_ENFORCES);
}

ls_status ls_delta_build_schema(ls_delta_table *table, ls_error *error) {
    ls_field *root = &table->schema.root;
    LS_TRY(ls_delta_schema_parse(&table->metadata, &table->base.arena, &table->schema, error));
    for (size_t i = 0; !files_obey_generation(table) && i < table->schema.partition_count; i++) {
        table->schema.partitions[i].generated_by = NULL;
    }
    if (table->reading == LS_DELTA_CHANGES) {
        LS_TRY(ls_add_change_columns(root, error));
    }
    table->row_id =
        add_tracking_column(table, "_row_id", "delta.rowTracking.materializedRowIdColumnName");
    table->row_commit_version = add_tracking_column(
        table, "_row_commit_version", "delta.rowTracking.materializedRowCommitVersionColumnName");
    ls_schema_number(root);
    table->base.shape.schema = *root;
    table->base.shape.match = table->schema.mapping == LS_DELTA_BY_ID ? LS_MATCH_ID : LS_MATCH_NAME;
    table->base.has_schema = true;
    return LAKESCAN_OK;
}

static ls_status suggest_version(ls_delta_table *table, ls_error *error) {
    ls_error *refusal = &table->base.refusal;
    ls_text command = {0};
    ls_location_add_command(table->base.location, " --at ", &command);
    ls_error_set(refusal, refusal->code, "%s:%s%" PRId64, refusal->message,
                 ls_text_string(&command), table->segment.version);
    const ls_status status = ls_text_check(&command, error);
    ls_text_free(&command);
    return status;
}

static ls_status load(opening *open) {
    ls_delta_table *table = open->table;
    const ls_settings *settings = open->settings;
    int64_t version = -1;
    LS_TRY(version_setting(open, LS_SETTING_AT, &version));
    LS_TRY(version_setting(open, LS_SETTING_TO, &version));
    if (ls_settings_have_commit_range(settings)) {
        table->reading = ls_settings_number(settings, LS_SETTING_CHANGES, 0) ? LS_DELTA_CHANGES
                                                                             : LS_DELTA_APPENDS;
    }
    table->skips_changes = ls_settings_number(settings, LS_SETTING_SKIP_CHANGES, 0);
    const bool needs_times =
        table->reading != LS_DELTA_SNAPSHOT || settings->values[LS_SETTING_AS_OF];
    LS_TRY(needs_times ? load_by_time(open, version) : load_snapshot(open, version));
    if (table->reading != LS_DELTA_SNAPSHOT) {
        LS_TRY(load_range(open));
    }
    table->base.shape = (ls_shape){&ls_delta_format, table->segment.version, .rebase = true};

    /* Neither stops history or info. An unknown feature explains a schema that does not parse. */
    ls_error *refusal = &table->base.refusal;
    if (ls_delta_build_schema(table, refusal) == LAKESCAN_OUT_OF_MEMORY ||
        ls_delta_check_protocol(&table->log, &table->metadata, refusal) == LAKESCAN_OUT_OF_MEMORY) {
        return LS_OUT_OF_MEMORY(open->error);
    }
    table->may_be_stale = !settings->values[LS_SETTING_AT] &&
                          table->segment.version == ls_delta_log_latest(&table->log) &&
                          ls_delta_check_coordinator(&table->metadata, refusal) != LAKESCAN_OK;
    if (table->may_be_stale) {
        LS_TRY(suggest_version(table, open->error));
    }
    if (refusal->code != LAKESCAN_OK) {
        ls_error_prefix(refusal, "%s, version %" PRId64, table->base.location,
                        table->segment.version);
    }
    return LAKESCAN_OK;
}

ls_status ls_delta_open(const ls_runtime *runtime, const char *location,
                        const ls_settings *settings, ls_table **table, ls_error *error) {
    ls_delta_table *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.location = location;
    const ls_status status = load(&(opening){runtime, settings, made, error});
    if (status != LAKESCAN_OK) {
        ls_delta_close(&made->base);
        error->phase = LAKESCAN_PHASE_OPEN;
        return status;
    }
    *table = &made->base;
    return LAKESCAN_OK;
}

void ls_delta_close(ls_table *table) {
    ls_arena_free(&table->arena);
    free(table);
}
