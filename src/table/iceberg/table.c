#include "table/iceberg/table.h"
#include "scan/catalog_entry.h"
#include "table/iceberg/metadata_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/calendar.h"
#include "column/value_text.h"
#include "table/added_columns.h"
#include "table/iceberg/discovery.h"
#include "table/iceberg/iceberg.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/schema.h"
#include "table/iceberg/settings.h"
#include "table/iceberg/summary.h"

enum { NEWEST_FORMAT_VERSION = 3, ROW_ID = 2147483540, LAST_UPDATED_SEQUENCE_NUMBER = 2147483539 };

/* Some writers use all 64 bits without a sign; such an id reads as a negative one. */
static int64_t parse_id(ls_slice text, int64_t otherwise) {
    ls_value value;
    const bool exact =
        ls_value_parse((ls_type){LS_DECIMAL, 20, 0}, text, NULL, &value) == LS_PARSED_EXACT;
    return exact && value.integer >= INT64_MIN && value.integer <= UINT64_MAX
               ? (int64_t)(uint64_t)value.integer
               : otherwise;
}

static int64_t id_in(const ls_json *json, int64_t otherwise) {
    return json ? parse_id(json->text, otherwise) : otherwise;
}

static int by_id(const void *a, const void *b) {
    const int64_t left = ((const ls_iceberg_snapshot *)a)->id;
    const int64_t right = ((const ls_iceberg_snapshot *)b)->id;
    return (left > right) - (left < right);
}

const ls_iceberg_snapshot *ls_iceberg_find_snapshot(const ls_iceberg_table *table, int64_t id) {
    const ls_iceberg_snapshot wanted = {.id = id};
    return bsearch(&wanted, table->snapshots, table->snapshot_count, sizeof wanted, by_id);
}

const ls_json *ls_iceberg_spec_fields(const ls_iceberg_table *table, int64_t id) {
    const ls_json *specs = ls_json_get(table->root, "partition-specs");
    for (const ls_json *spec = ls_json_members(specs, LS_JSON_ARRAY); spec; spec = spec->next) {
        if (ls_json_integer(ls_json_get(spec, "spec-id"), 0) == id) {
            return ls_json_get(spec, "fields");
        }
    }
    return specs || id != 0 ? NULL : ls_json_get(table->root, "partition-spec");
}

static ls_status index_snapshots(ls_iceberg_table *table, ls_error *error) {
    const ls_json *snapshots = ls_json_get(table->root, "snapshots");
    table->snapshots =
        LS_ARENA_NEW(&table->base.arena, ls_iceberg_snapshot, snapshots ? snapshots->count : 0);
    LS_TRY_ALLOCATE(table->snapshots, error);
    for (const ls_json *json = ls_json_members(snapshots, LS_JSON_ARRAY); json; json = json->next) {
        const ls_iceberg_snapshot snapshot = {
            json,
            id_in(ls_json_get(json, "snapshot-id"), LS_ICEBERG_NONE),
            id_in(ls_json_get(json, "parent-snapshot-id"), LS_ICEBERG_NONE),
            ls_json_integer(ls_json_get(json, "sequence-number"), 0),
            ls_json_integer(ls_json_get(json, "timestamp-ms"), 0),
            ls_json_get_string(ls_json_get(json, "summary"), "operation")};
        if (snapshot.id == LS_ICEBERG_NONE) {
            return LS_CORRUPT(error, "a snapshot has no id");
        }
        table->snapshots[table->snapshot_count++] = snapshot;
    }
    qsort(table->snapshots, table->snapshot_count, sizeof *table->snapshots, by_id);
    return LAKESCAN_OK;
}

static ls_status need_snapshot(const ls_iceberg_table *table, int64_t id, const char *named,
                               const ls_iceberg_snapshot **snapshot, ls_error *error) {
    *snapshot = ls_iceberg_find_snapshot(table, id);
    if (*snapshot) {
        return LAKESCAN_OK;
    }
    ls_text known = {0};
    for (const ls_json *ref = ls_json_members(ls_json_get(table->root, "refs"), LS_JSON_OBJECT);
         ref; ref = ref->next) {
        ls_text_format(&known, "%s%.*s", known.length ? ", " : ", and the refs ",
                       LS_SLICE_SHOWN(ref->key));
    }
    ls_error_set(error, LAKESCAN_NO_SUCH_VERSION,
                 "there is no snapshot, branch or tag %s; the table has %zu snapshots, which its "
                 "history lists%s",
                 named, table->snapshot_count, ls_text_string(&known));
    ls_text_free(&known);
    return LAKESCAN_NO_SUCH_VERSION;
}

static int64_t current_id(const ls_iceberg_table *table) {
    const int64_t id = id_in(ls_json_get(table->root, "current-snapshot-id"), -1);
    return id == -1 ? LS_ICEBERG_NONE : id;
}

/* A ref's name wins over a number, as in Spark. `branch` may be NULL. */
static int64_t id_named(const ls_iceberg_table *table, const char *name, bool *branch) {
    const ls_json *ref = ls_json_get(ls_json_get(table->root, "refs"), name);
    const bool main = strcmp(name, "main") == 0;
    int64_t id = main ? current_id(table) : LS_ICEBERG_NONE;
    if (branch) {
        *branch = main || ls_slice_is(ls_json_get_string(ref, "type"), "branch");
    }
    id = parse_id(ls_slice_of(name), id);
    return id_in(ls_json_get(ref, "snapshot-id"), id);
}

/* By the snapshot log, which unlike parent links shows rollbacks. */
static ls_status choose_by_time(ls_iceberg_table *table, const char *time, ls_error *error) {
    const ls_json *first = ls_json_members(ls_json_get(table->root, "snapshot-log"), LS_JSON_ARRAY);
    const ls_json *found = NULL;
    ls_moment moment = {0};
    ls_moment_parse(ls_slice_of(time), &moment);
    for (const ls_json *entry = first; entry; entry = entry->next) {
        const ls_int128 at = ls_json_integer(ls_json_get(entry, "timestamp-ms"), INT64_MAX);
        found = at * 1000000 <= ls_moment_nanoseconds(moment) ? entry : found;
    }
    if (found) {
        const ls_json *id = ls_json_get(found, "snapshot-id");
        const char *named = ls_arena_format(&table->base.arena, "%.*s, which was current as of %s",
                                            LS_SLICE_SHOWN(id ? id->text : (ls_slice){0}), time);
        LS_TRY_ALLOCATE(named, error);
        return need_snapshot(table, id_in(id, LS_ICEBERG_NONE), named, &table->snapshot, error);
    }
    ls_text oldest = {0};
    ls_timestamp_format((ls_int128)ls_json_integer(ls_json_get(first, "timestamp-ms"), 0) * 1000000,
                        true, &oldest);
    ls_error_set(error, LAKESCAN_NO_SUCH_VERSION, "the table has no snapshot as of %s; %s%s", time,
                 first ? "the oldest in its log is of " : "its snapshot log is empty",
                 first ? ls_text_string(&oldest) : "");
    ls_text_free(&oldest);
    return LAKESCAN_NO_SUCH_VERSION;
}

/* `*current_schema`: the table's schema applies, and not the snapshot's. */
static ls_status choose_snapshot(ls_iceberg_table *table, const ls_settings *settings,
                                 bool *current_schema, ls_error *error) {
    const char *named = settings->values[LS_SETTING_AT] ? settings->values[LS_SETTING_AT]
                                                        : settings->values[LS_SETTING_TO];
    const ls_json *current = ls_json_get(table->root, "current-snapshot-id");
    *current_schema = false;
    if (current && id_in(current, LS_ICEBERG_NONE) == LS_ICEBERG_NONE) {
        return LS_CORRUPT(error, "the current-snapshot-id of %s is not a snapshot's id",
                          table->metadata_file);
    }
    if (settings->values[LS_SETTING_AS_OF]) {
        return choose_by_time(table, settings->values[LS_SETTING_AS_OF], error);
    }
    if (named && (strcmp(named, "main") != 0 || current_id(table) != LS_ICEBERG_NONE)) {
        return need_snapshot(table, id_named(table, named, current_schema), named, &table->snapshot,
                             error);
    }
    *current_schema = table->is_current = true;
    table->snapshot = ls_iceberg_find_snapshot(table, current_id(table));
    if (!table->snapshot && current_id(table) != LS_ICEBERG_NONE) {
        return LS_CORRUPT(error, "the current snapshot, %" PRId64 ", is not among the table's",
                          current_id(table));
    }
    return LAKESCAN_OK;
}

/* A commit range without a start is all that the table was ever given. */
static ls_status check_whole_history(const ls_iceberg_snapshot *oldest, ls_error *error) {
    if (!ls_iceberg_had_parent(oldest)) {
        return LAKESCAN_OK;
    }
    return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                   "the snapshots before %" PRId64
                   " have expired, so a commit range needs a start; "
                   "the earliest is --from %" PRId64,
                   oldest->id, oldest->id);
}

static ls_status choose_range(ls_iceberg_table *table, const ls_settings *settings,
                              ls_error *error) {
    const bool inclusive = settings->values[LS_SETTING_FROM] != NULL;
    const char *named = settings->values[inclusive ? LS_SETTING_FROM : LS_SETTING_AFTER];
    if (!inclusive && named && strcmp(named, "-1") == 0) {
        named = NULL; /* the version of a table without snapshots */
    }
    const int64_t start = named ? id_named(table, named, NULL) : LS_ICEBERG_NONE;
    table->has_range = true;
    table->changes = ls_settings_number(settings, LS_SETTING_CHANGES, 0);
    table->skip_changes = ls_settings_number(settings, LS_SETTING_SKIP_CHANGES, 0);
    table->range =
        LS_ARENA_NEW(&table->base.arena, const ls_iceberg_snapshot *, table->snapshot_count);
    LS_TRY_ALLOCATE(table->range, error);
    int64_t id = table->snapshot ? table->snapshot->id : LS_ICEBERG_NONE;
    for (const ls_iceberg_snapshot *at;
         (at = ls_iceberg_find_snapshot(table, id)) && (id != start || inclusive);
         id = at->parent) {
        if (table->range_count == table->snapshot_count) {
            return LS_CORRUPT(error, "snapshot %" PRId64 " is its own ancestor", id);
        }
        table->range[table->range_count++] = at;
        if (id == start) {
            return LAKESCAN_OK;
        }
    }
    if (!named && table->range_count > 0) {
        return check_whole_history(table->range[table->range_count - 1], error);
    }
    /* An exclusive start may itself have expired. */
    if (!named || (!inclusive && id == start && start != LS_ICEBERG_NONE)) {
        return LAKESCAN_OK;
    }
    const ls_iceberg_snapshot *unrelated = NULL;
    LS_TRY(need_snapshot(table, start, named, &unrelated, error));
    return LS_INVALID(
        error, "the commit range's start, %s, is not an ancestor of its end, snapshot %" PRId64,
        named, table->base.shape.version);
}

static const ls_field *add_lineage_column(ls_iceberg_table *table, int64_t version,
                                          const char *name, const char *stored_name, int32_t id) {
    ls_field *field = ls_add_column(&table->base.shape.schema, name, (ls_type){.kind = LS_INT64});
    if (field) {
        field->hidden = true;
        field->id = id;
        field->physical_name = stored_name;
        field->refusal = version < 3 ? "row lineage needs Iceberg format version 3" : NULL;
    }
    return field && !field->refusal ? field : NULL;
}

static ls_status build_schema(ls_iceberg_table *table, int64_t version, bool current,
                              ls_error *error) {
    ls_field *root = &table->base.shape.schema;
    const ls_json *id = current ? NULL : ls_json_get(table->snapshot->json, "schema-id");
    LS_TRY(
        ls_iceberg_schema_parse(table, ls_json_integer(id, -1), &table->base.arena, root, error));
    if (table->changes) {
        LS_TRY(ls_add_change_columns(root, error));
    }
    table->row_id = add_lineage_column(table, version, "_row_id", "_row_id", ROW_ID);
    table->row_commit_version =
        add_lineage_column(table, version, "_row_commit_version", "_last_updated_sequence_number",
                           LAST_UPDATED_SEQUENCE_NUMBER);
    ls_schema_number(root);
    table->base.has_schema = true;
    return LAKESCAN_OK;
}

/* The catalog has named the metadata, and vouches for the paths in it. */
static ls_status take_from_catalog(const ls_runtime *runtime, const ls_catalog_entry *entry,
                                   ls_iceberg_table *table, ls_error *error) {
    const ls_json *reply = NULL;
    table->metadata_file = table->base.location;
    if (entry->metadata.length == 0) {
        LS_TRY(ls_iceberg_read_metadata(runtime, table->metadata_file, table->parser, &table->root,
                                        error));
        return entry->relative_paths ? ls_iceberg_find_relocation(table, error) : LAKESCAN_OK;
    }
    LS_TRY(ls_json_parse(table->parser, entry->metadata, &reply, error));
    table->root = ls_json_get(reply, "metadata");
    return LAKESCAN_OK;
}

static ls_status load(const ls_runtime *runtime, const ls_settings *settings,
                      ls_iceberg_table *table, ls_error *error) {
    table->parser = ls_json_parser_create();
    LS_TRY_ALLOCATE(table->parser, error);
    if (settings->entry) {
        LS_TRY(take_from_catalog(runtime, settings->entry, table, error));
    } else {
        LS_TRY(ls_iceberg_discover(runtime, settings, table, error));
        if (ls_settings_format_value(settings, &LS_ICEBERG_SETTINGS[LS_ICEBERG_RELOCATE])) {
            LS_TRY(ls_iceberg_find_relocation(table, error));
        }
    }
    const int64_t version = ls_json_integer(ls_json_get(table->root, "format-version"), 0);
    if (version < 1) {
        return LS_CORRUPT(error, "%s is not Iceberg table metadata: it has no format-version",
                          table->metadata_file);
    }
    if (version > NEWEST_FORMAT_VERSION) {
        return LS_UNSUPPORTED(
            error, "%s has the Iceberg format version %" PRId64 ", which lakescan does not support",
            table->metadata_file, version);
    }
    bool current_schema = true;
    LS_TRY(ls_file_blame(index_snapshots(table, error), table->metadata_file, error));
    LS_TRY(choose_snapshot(table, settings, &current_schema, error));
    table->base.shape = (ls_shape){&ls_iceberg_format, table->snapshot ? table->snapshot->id : -1,
                                   .match = LS_MATCH_ID};
    if (ls_settings_have_commit_range(settings)) {
        LS_TRY(choose_range(table, settings, error));
    }
    ls_error *refusal = &table->base.refusal;
    const ls_status status = build_schema(table, version, current_schema, refusal);
    LS_TRY_ALLOCATE(ls_file_blame(status, table->metadata_file, refusal) != LAKESCAN_OUT_OF_MEMORY,
                    error);
    if (table->snapshot && ls_json_get(table->snapshot->json, "key-id")) {
        ls_error_set(refusal, LAKESCAN_UNSUPPORTED, "%s: Iceberg encryption is not supported",
                     table->base.location);
    }
    return LAKESCAN_OK;
}

ls_status ls_iceberg_open(const ls_runtime *runtime, const char *location,
                          const ls_settings *settings, ls_table **table, ls_error *error) {
    ls_iceberg_table *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->base.location = location;
    const ls_status status = load(runtime, settings, made, error);
    if (status != LAKESCAN_OK) {
        ls_iceberg_close(&made->base);
        return status;
    }
    *table = &made->base;
    return LAKESCAN_OK;
}

void ls_iceberg_close(ls_table *table) {
    ls_json_parser_free(((ls_iceberg_table *)table)->parser);
    ls_arena_free(&table->arena);
    free(table);
}
