#include "table/iceberg/iceberg.h"

#include <stdlib.h>

#include "table/iceberg/commit_range.h"
#include "table/iceberg/mask.h"
#include "table/iceberg/metadata_file.h"
#include "table/iceberg/payload.h"
#include "table/iceberg/planner.h"
#include "table/iceberg/relocation.h"
#include "table/iceberg/settings.h"

static ls_status plan(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                      ls_planner **planner, ls_error *error) {
    const ls_iceberg_table *iceberg = (const ls_iceberg_table *)table;
    return iceberg->has_range
               ? ls_iceberg_plan_range(runtime, iceberg, query, planner, error)
               : ls_iceberg_plan(runtime, iceberg, query, iceberg->snapshot, false, planner, error);
}

static void report_json(ls_report *report, const char *property, const ls_json *value) {
    if (!value) {
        return;
    }
    ls_text text = {0};
    if (value->kind == LS_JSON_STRING) {
        ls_text_append(&text, value->text.data, value->text.length);
    } else {
        ls_json_write(value, &text);
    }
    ls_report_text(report, ls_slice_of(property));
    ls_report_adopt(report, &text);
}

static void describe(const ls_table *table, ls_report *report) {
    const ls_iceberg_table *iceberg = (const ls_iceberg_table *)table;
    const ls_json *root = iceberg->root;
    ls_report_property(report, "metadata file", "%s", iceberg->metadata_file);
    report_json(report, "format version", ls_json_get(root, "format-version"));
    report_json(report, "id", ls_json_get(root, "table-uuid"));
    report_json(report, "recorded location", ls_json_get(root, "location"));
    report_json(report, "sequence number",
                ls_json_get(iceberg->snapshot ? iceberg->snapshot->json : NULL, "sequence-number"));
    report_json(
        report, "partition spec",
        ls_iceberg_spec_fields(iceberg, ls_json_integer(ls_json_get(root, "default-spec-id"), 0)));
    for (const ls_json *ref = ls_json_members(ls_json_get(root, "refs"), LS_JSON_OBJECT); ref;
         ref = ref->next) {
        ls_text name = {0};
        ls_text_format(&name, "%.*s %.*s", LS_SLICE_SHOWN(ls_json_get_string(ref, "type")),
                       LS_SLICE_SHOWN(ref->key));
        if (ls_text_check(&name, &report->error) == LAKESCAN_OK) {
            report_json(report, ls_text_string(&name), ls_json_get(ref, "snapshot-id"));
        }
        ls_text_free(&name);
    }
}

static int newest_first(const void *a, const void *b) {
    const ls_iceberg_snapshot *left = a;
    const ls_iceberg_snapshot *right = b;
    if (left->sequence != right->sequence) {
        return left->sequence < right->sequence ? 1 : -1;
    }
    return left->time != right->time ? (left->time < right->time ? 1 : -1)
                                     : (left->id < right->id) - (left->id > right->id);
}

/* Every snapshot, of any branch, unless a version was chosen: then that one and its ancestors. */
static ls_status history(const ls_runtime *runtime, const ls_table *table, ls_report *report,
                         ls_error *error) {
    const ls_iceberg_table *iceberg = (const ls_iceberg_table *)table;
    ls_iceberg_snapshot *listed = malloc((iceberg->snapshot_count + 1) * sizeof *listed);
    size_t count = 0;
    (void)runtime;
    LS_TRY_ALLOCATE(listed, error);
    for (const ls_iceberg_snapshot *at = iceberg->is_current ? iceberg->snapshots
                                                             : iceberg->snapshot;
         at && count < iceberg->snapshot_count;
         at = iceberg->is_current ? at + 1 : ls_iceberg_find_snapshot(iceberg, at->parent)) {
        listed[count++] = *at;
    }
    qsort(listed, count, sizeof *listed, newest_first);
    for (size_t i = 0; i < count; i++) {
        ls_text details = {0};
        ls_json_write(listed[i].json, &details);
        ls_report_integer(report, listed[i].id);
        ls_report_integer(report, listed[i].time);
        ls_report_text(report, listed[i].operation);
        ls_report_adopt(report, &details);
    }
    free(listed);
    return LAKESCAN_OK;
}

static void locate_version_file(const ls_table *table, ls_text *location) {
    const ls_iceberg_table *iceberg = (const ls_iceberg_table *)table;
    const ls_slice path =
        ls_json_get_string(iceberg->snapshot ? iceberg->snapshot->json : NULL, "manifest-list");
    ls_error ignored;
    if (path.data && ls_iceberg_locate(iceberg, path, location, &ignored) != LAKESCAN_OK) {
        ls_text_clear(location);
    }
}

/* A metadata file never changes, and holds the current schema and the branches too. */
static ls_status pin(const ls_table *table, bool range, const char **location, ls_settings *pinned,
                     ls_error *error) {
    (void)range, (void)pinned, (void)error;
    *location = ((const ls_iceberg_table *)table)->metadata_file;
    return LAKESCAN_OK;
}

const ls_table_format ls_iceberg_format = {
    .name = "iceberg",
    .marker = LS_ICEBERG_METADATA_FOLDER,
    .common_marker = true,
    .first_file = "version-hint.text",
    .settings = LS_ICEBERG_SETTINGS,
    .last_resort = &LS_ICEBERG_SETTINGS[LS_ICEBERG_GUESS_LATEST],
    .claims_file = ls_iceberg_is_metadata_file,
    .open = ls_iceberg_open,
    .close = ls_iceberg_close,
    .pin = pin,
    .plan = plan,
    .locate_version_file = locate_version_file,
    .parse_payload = ls_iceberg_parse_payload,
    .open_payload = ls_iceberg_open_payload,
    .prefetch_payload = ls_iceberg_prefetch_payload,
    .describe = describe,
    .history = history,
};
