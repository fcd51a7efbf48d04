#include "table/hudi/hudi.h"

#include "table/hudi/archive.h"
#include "table/hudi/changes.h"
#include "table/hudi/parts.h"
#include "table/hudi/planner.h"
#include "table/hudi/promotion.h"
#include "table/hudi/settings.h"
#include "table/hudi/slice.h"

static ls_status plan(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                      ls_planner **planner, ls_error *error) {
    const ls_hudi_table *hudi = (const ls_hudi_table *)table;
    return (hudi->changes ? ls_hudi_plan_changes : ls_hudi_plan)(runtime, hudi, query, planner,
                                                                 error);
}

static void locate_version_file(const ls_table *table, ls_text *location) {
    const ls_hudi_timeline *timeline = &((const ls_hudi_table *)table)->timeline;
    const ls_hudi_instant *last =
        timeline->write_count > 0 ? timeline->writes[timeline->write_count - 1] : NULL;
    if (last && last->file && !last->archived) {
        ls_text_add(location, last->file);
    }
}

static void report_merge(const ls_hudi_table *table, ls_report *report) {
    ls_report_property(report, "merge mode", "%s", ls_hudi_mode_name(table->rules.mode));
    ls_report_property(report, "merge mode source", "%s", table->rules.source);
    for (size_t i = 0; i < table->rules.ordering.count; i++) {
        ls_report_property(report, "ordering field", "%s", table->rules.ordering.names[i]);
    }
}

static void explain(const ls_table *table, ls_report *report) {
    const ls_hudi_table *hudi = (const ls_hudi_table *)table;
    ls_report_property(report, "log files", "%s",
                       hudi->read_optimized ? "left out"
                       : hudi->skip_merge   ? "read without merging"
                                            : "merged");
    report_merge(hudi, report);
}

static void describe(const ls_table *table, ls_report *report) {
    static const char *const SHOWN[][2] = {{"name", "hoodie.table.name"},
                                           {"table type", "hoodie.table.type"},
                                           {"table version", "hoodie.table.version"},
                                           {"base file format", "hoodie.table.base.file.format"},
                                           {"record key", "hoodie.table.recordkey.fields"},
                                           {"partition columns", "hoodie.table.partition.fields"},
                                           {"change data capture", "hoodie.table.cdc.enabled"},
                                           {"metadata table", "hoodie.table.metadata.partitions"}};
    const ls_hudi_table *hudi = (const ls_hudi_table *)table;
    for (size_t i = 0; i < LS_COUNT(SHOWN); i++) {
        const ls_slice value = ls_json_get_string(hudi->properties, SHOWN[i][1]);
        if (value.length > 0) {
            ls_report_property(report, SHOWN[i][0], "%s", value.data);
        }
    }
    report_merge(hudi, report);
}

static void report_commit(const ls_hudi_table *table, const ls_hudi_instant *instant,
                          const ls_json *commit, ls_report *report) {
    const ls_slice operation = ls_json_get_string(commit, "operationType");
    ls_text details = {0};
    ls_text_format(&details, "{\"instant\":\"%s\",\"action\":\"%s\"", instant->time,
                   instant->action);
    if (table->timeline.by_completion) {
        ls_text_format(&details, ",\"completed\":\"%s\"", instant->end);
    }
    ls_text_add(&details, instant->archived ? ",\"archived\":true}" : "}");
    ls_report_integer(report, ls_hudi_instant_number(instant->time));
    if (table->clock.doubt) {
        ls_report_null(report);
    } else {
        ls_report_integer(report, ls_hudi_instant_milliseconds(instant->time, table->clock.zone));
    }
    ls_report_text(report, operation.length ? operation : ls_slice_of(instant->action));
    ls_report_adopt(report, &details);
}

/* Fetching each archived commit's metadata would read the whole archive once for every commit. */
static ls_status report_commits(const ls_runtime *runtime, const ls_hudi_table *table,
                                const ls_hudi_timeline *timeline, ls_report *report,
                                ls_error *error) {
    for (size_t i = timeline->write_count; i-- > 0;) {
        const ls_hudi_instant *instant = timeline->writes[i];
        ls_hudi_document commit = {.root = instant->stored};
        if (!ls_hudi_view_has(&table->view, instant->time)) {
            continue;
        }
        const ls_status status =
            instant->archived ? LAKESCAN_OK : ls_hudi_commit_read(runtime, instant, &commit, error);
        report_commit(table, instant, commit.root, report);
        ls_hudi_document_free(&commit);
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}

static ls_status history(const ls_runtime *runtime, const ls_table *table, ls_report *report,
                         ls_error *error) {
    const ls_hudi_table *hudi = (const ls_hudi_table *)table;
    if (hudi->clock.doubt) {
        ls_runtime_warn(runtime, "the commits have no timestamps: %s", hudi->clock.doubt);
    }
    if (hudi->timeline.has_archive) {
        return report_commits(runtime, hudi, &hudi->timeline, report, error);
    }
    ls_arena arena = {0};
    ls_hudi_timeline whole = {.folder = hudi->timeline.folder};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < hudi->timeline.count; i++) {
        status = ls_hudi_timeline_add(&whole, hudi->timeline.instants[i], &arena, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_hudi_add_archive(runtime, hudi, &arena, &whole, error);
    }
    if (status == LAKESCAN_OK) {
        status = report_commits(runtime, hudi, &whole, report, error);
    }
    ls_arena_free(&arena);
    return status;
}

/* A snapshot goes by requested times, and the last commit to complete need not be the last to be
 * requested. */
static ls_status pin(const ls_table *table, bool range, const char **location, ls_settings *pinned,
                     ls_error *error) {
    const ls_hudi_table *hudi = (const ls_hudi_table *)table;
    (void)location;
    if (range || !hudi->newest) {
        return ls_settings_set(pinned, "to", hudi->newest ? hudi->newest->time : "-1", error);
    }
    const char *last = hudi->newest->time;
    for (size_t i = 0; i < hudi->timeline.write_count; i++) {
        const char *time = hudi->timeline.writes[i]->time;
        last = strcmp(time, last) > 0 && ls_hudi_view_has(&hudi->view, time) ? time : last;
    }
    return ls_settings_set(pinned, "at", last, error);
}

const ls_table_format ls_hudi_format = {
    .name = "hudi",
    .marker = LS_HUDI_FOLDER,
    .first_file = "hoodie.properties",
    .settings = LS_HUDI_SETTINGS,
    .open = ls_hudi_open,
    .close = ls_hudi_close,
    .pin = pin,
    .plan = plan,
    .locate_version_file = locate_version_file,
    .statistics_in_footers = true,
    .most_rows = ls_hudi_most_rows,
    .parse_payload = ls_hudi_parse_payload,
    .prefetch_payload = ls_hudi_prefetch_logs,
    .expand = ls_hudi_expand,
    .converts = ls_hudi_promotes,
    .convert = ls_hudi_promote,
    .describe = describe,
    .explain = explain,
    .history = history,
};
