#include "table/delta/delta.h"

#include <inttypes.h>
#include <stdio.h>

#include "table/delta/changes.h"
#include "table/delta/deletion_vector.h"
#include "table/delta/history.h"
#include "table/delta/replay.h"

static ls_status plan(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                      ls_planner **planner, ls_error *error) {
    const ls_delta_table *delta = (const ls_delta_table *)table;
    return delta->reading == LS_DELTA_SNAPSHOT
               ? ls_delta_plan_snapshot(runtime, delta, query, planner, error)
               : ls_delta_plan_range(runtime, delta, query, planner, error);
}

static void locate_version_file(const ls_table *table, ls_text *location) {
    const ls_delta_table *delta = (const ls_delta_table *)table;
    const ls_delta_segment *segment = &delta->segment;
    const ls_delta_log_file *newest =
        segment->commit_count > 0 ? segment->commits[0] : segment->checkpoint;
    if (newest) {
        ls_delta_log_locate(&delta->log, newest, location);
    }
}

static void report_names(ls_report *report, const char *property, ls_delta_names names) {
    ls_text text = {0};
    for (size_t i = 0; i < names.count; i++) {
        ls_text_format(&text, "%s%s", i ? ", " : "", names.items[i]);
    }
    ls_report_text(report, ls_slice_of(property));
    ls_report_adopt(report, &text);
}

static void describe(const ls_table *table, ls_report *report) {
    const ls_delta_table *delta = (const ls_delta_table *)table;
    const ls_delta_metadata *metadata = &delta->metadata;
    const char *const texts[][2] = {
        {"id", metadata->id}, {"name", metadata->name}, {"description", metadata->description}};
    for (size_t i = 0; i < LS_COUNT(texts); i++) {
        if (texts[i][1]) {
            ls_report_property(report, texts[i][0], "%s", texts[i][1]);
        }
    }
    report_names(report, "partition columns", metadata->partition_columns);
    ls_report_property(report, "reader version", "%d", metadata->reader_version);
    ls_report_property(report, "writer version", "%d", metadata->writer_version);
    report_names(report, "reader features", metadata->reader_features);
    report_names(report, "writer features", metadata->writer_features);
    if (delta->segment.checkpoint_parts > 0) {
        ls_report_text(report, ls_slice_of("checkpoint"));
        ls_report_text(report, ls_slice_of(delta->segment.checkpoint[0].name));
    }
    for (size_t i = 0; i < metadata->property_keys.count; i++) {
        /* Other keys are free-form, and some tools keep storage credentials in them. */
        const char *key = metadata->property_keys.items[i];
        const bool shown = ls_slice_starts_with(ls_slice_of(key), "delta.");
        ls_report_property(report, key, "%s",
                           shown ? metadata->property_values.items[i] : "(not shown)");
    }
}

static ls_status pin(const ls_table *table, bool range, const char **location, ls_settings *pinned,
                     ls_error *error) {
    char version[24];
    (void)location;
    /* Naming a version vouches for it, which would lift a refusal of the latest. */
    if (!range && table->refusal.code != LAKESCAN_OK) {
        return LAKESCAN_OK;
    }
    snprintf(version, sizeof version, "%" PRId64, table->shape.version);
    return ls_settings_set(pinned, range ? "to" : "at", version, error);
}

/* UniForm lists its formats with commas between them. */
static bool leads(const ls_table *table, const char *format) {
    const char *list = ls_delta_property(&((const ls_delta_table *)table)->metadata,
                                         "delta.universalFormat.enabledFormats");
    return list && ls_has_word(list, ", ", ls_slice_of(format), ls_slice_equal_ignoring_case);
}

const ls_table_format ls_delta_format = {
    .name = "delta",
    .marker = LS_DELTA_LOG_FOLDER,
    .first_file = "_last_checkpoint",
    .open = ls_delta_open,
    .close = ls_delta_close,
    .pin = pin,
    .leads = leads,
    .plan = plan,
    .locate_version_file = locate_version_file,
    .parse_payload = ls_delta_parse_payload,
    .open_payload = ls_delta_open_payload,
    .prefetch_payload = ls_delta_prefetch_payload,
    .describe = describe,
    .history = ls_delta_history,
};
