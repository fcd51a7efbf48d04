/* Columns, info, history, files, explain and a catalog's names, each as a stream of rows. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/arrow_stream.h"
#include "api/handles.h"
#include "base/location.h"
#include "catalog/listing.h"
#include "column/value_text.h"
#include "exec/workers.h"
#include "scan/plain.h"
#include "scan/split_json.h"

enum { FILES_PER_BATCH = 4096 };

typedef struct listing {
    ls_batches base;
    lakescan_table *table; /* one of these three is set */
    lakescan_scan *scan;
    lakescan_catalog *catalog;
    const char *parent; /* the namespace in it, while the report is filled */
    ls_session session;
    ls_field schema;
    ls_field columns[LS_MOST_REPORT_COLUMNS];
    ls_report report;
    ls_query query;      /* what `planner` plans */
    ls_planner *planner; /* while the listing goes through splits */
    /* Adds more rows; NULL once all are in the report. */
    ls_status (*refill)(struct listing *self, ls_error *error);
    ls_status (*report_split)(struct listing *self, ls_split *split, ls_error *error);
} listing;

typedef struct heading {
    const char *name;
    ls_kind kind;
} heading;

static const heading PROPERTIES[] = {{"property", LS_STRING}, {"value", LS_STRING}, {0}};

static ls_status next_rows(ls_batches *batches, ls_array **batch, ls_error *error) {
    listing *self = (listing *)batches;
    if (self->refill) {
        LS_TRY(ls_error_in_phase(self->refill(self, error), LAKESCAN_PHASE_PLAN, error));
    }
    return ls_report_finish(&self->report, batch, error);
}

static void free_listing(ls_batches *batches) {
    listing *self = (listing *)batches;
    if (self->planner) {
        self->planner->free(self->planner);
    }
    ls_report_free(&self->report);
    lakescan_scan_release(self->scan);
    lakescan_table_release(self->table);
    lakescan_catalog_release(self->catalog);
    free(self);
}

/* What is listed. */
typedef struct subject {
    const lakescan_table *table;
    lakescan_scan *scan;
    const lakescan_catalog *catalog;
    const char *parent;
} subject;

static ls_status start_session(listing *self, ls_error *error) {
    if (self->catalog) {
        return ls_session_start(self->catalog->context, &self->catalog->settings, &self->session,
                                error);
    }
    return self->table ? ls_session_start(self->table->context, &self->table->settings,
                                          &self->session, error)
                       : ls_session_start_scan(self->scan, &self->session, error);
}

/* `fill` runs at once, so that most failures come before there is a stream. */
static ls_status make_listing(subject of, const heading *headings,
                              ls_status (*fill)(listing *, ls_error *),
                              struct ArrowArrayStream *stream, ls_error *error) {
    listing *self = calloc(1, sizeof *self);
    LS_TRY_ALLOCATE(self, error);
    self->base = (ls_batches){&self->schema, {0}, next_rows, free_listing};
    self->table = of.table ? ls_table_retain(of.table) : NULL;
    self->scan = of.scan ? lakescan_scan_retain(of.scan) : NULL;
    self->catalog = of.catalog ? ls_catalog_retain(of.catalog) : NULL;
    self->parent = of.parent;
    self->schema = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    self->schema.children = self->columns;
    for (; headings->name; headings++) {
        const ls_type type = {headings->kind, 0, headings->kind == LS_TIMESTAMP_TZ ? 3 : 0};
        self->columns[self->schema.child_count++] = ls_field_of(headings->name, type);
    }
    ls_report_start(&self->report, &self->session.runtime, &self->schema);
    ls_status status = start_session(self, error);
    if (status == LAKESCAN_OK) {
        status = fill(self, error);
    }
    if (status != LAKESCAN_OK) {
        free_listing(&self->base);
        return status;
    }
    return ls_arrow_stream_wrap(&self->base, stream, error);
}

static ls_status fill_columns(listing *self, ls_error *error) {
    ls_shape shape;
    LS_TRY(ls_table_whole_shape(self->table, &shape, error));
    for (size_t i = 0; i < shape.schema.child_count; i++) {
        const ls_field *column = &shape.schema.children[i];
        ls_text type = {0};
        if (!column->hidden) {
            ls_report_text(&self->report, ls_slice_of(column->name));
            ls_field_describe(column, &type);
            ls_report_adopt(&self->report, &type);
            ls_report_integer(&self->report, column->nullable);
            ls_report_integer(&self->report, column->partition);
        }
    }
    return LAKESCAN_OK;
}

lakescan_status lakescan_table_columns(const lakescan_table *table, struct ArrowArrayStream *stream,
                                       lakescan_error *error) {
    static const heading HEADINGS[] = {{"name", LS_STRING},
                                       {"type", LS_STRING},
                                       {"nullable", LS_BOOLEAN},
                                       {"partition", LS_BOOLEAN},
                                       {0}};
    LS_ENTER(error);
    LS_REQUIRE(table && stream, error);
    return ls_leave(make_listing((subject){.table = table}, HEADINGS, fill_columns, stream, error),
                    LAKESCAN_PHASE_OPEN, error);
}

/* Sums over splits. A sum is -1 once a split does not know its share. */
typedef struct totals {
    int64_t files;
    int64_t bytes;
    int64_t rows;
} totals;

static void add_up(int64_t *sum, int64_t share) {
    if (*sum < 0 || share < 0 || __builtin_add_overflow(*sum, share, sum)) {
        *sum = -1;
    }
}

/* Drains the planner and frees it. */
static ls_status total_splits(ls_planner *planner, totals *sum, ls_error *error) {
    ls_split *split = NULL;
    ls_status status;
    while ((status = planner->next(planner, &split, error)) == LAKESCAN_OK && split) {
        sum->files++;
        add_up(&sum->bytes, ls_split_bytes(split));
        add_up(&sum->rows, split->rows);
        ls_split_free(split);
    }
    planner->free(planner);
    return status;
}

static void report_number(ls_report *report, const char *property, int64_t value) {
    ls_report_property(report, property, value < 0 ? "unknown" : "%" PRId64, value);
}

static void report_table(const lakescan_table *table, ls_report *report) {
    ls_report_property(report, "format", "%s", lakescan_table_format(table));
    ls_report_property(report, "location", "%s", table->location);
    if (lakescan_table_version(table) >= 0) {
        report_number(report, "version", lakescan_table_version(table));
    }
}

static ls_status total_table(listing *self, ls_arena *arena, totals *sum, ls_error *error) {
    const ls_table *table = self->table->table;
    ls_query *query = &self->query;
    ls_shape shape;
    LS_TRY(ls_table_whole_shape(self->table, &shape, error));
    LS_TRY(ls_query_bind(&shape, "", NULL, 0, &self->table->settings, arena, query, error));
    query->counting = true;
    ls_planner *planner = NULL;
    LS_TRY(table->shape.format->plan(&self->session.runtime, table, query, &planner, error));
    return total_splits(planner, sum, error);
}

static ls_status fill_info(listing *self, ls_error *error) {
    const ls_table *table = self->table->table;
    report_table(self->table, &self->report);
    if (table->refusal.code != LAKESCAN_OK) {
        ls_report_property(&self->report, "unreadable", "%s", table->refusal.message);
    } else {
        ls_arena arena = {0};
        totals sum = {0};
        const ls_status status = total_table(self, &arena, &sum, error);
        ls_arena_free(&arena);
        LS_TRY(status);
        report_number(&self->report, "files", sum.files);
        report_number(&self->report, "size", sum.bytes);
        report_number(&self->report, "rows", sum.rows);
    }
    table->shape.format->describe(table, &self->report);
    return LAKESCAN_OK;
}

lakescan_status lakescan_table_info(const lakescan_table *table, struct ArrowArrayStream *stream,
                                    lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(table && stream, error);
    return ls_leave(make_listing((subject){.table = table}, PROPERTIES, fill_info, stream, error),
                    LAKESCAN_PHASE_PLAN, error);
}

static ls_status fill_history(listing *self, ls_error *error) {
    const ls_table *table = self->table->table;
    if (!table->shape.format->history) {
        return LS_INVALID(error, "%s is %s no history", table->location,
                          table->shape.format == &ls_single_file_format
                              ? "a single file, which has"
                              : "read as plain files, which have");
    }
    return table->shape.format->history(&self->session.runtime, table, &self->report, error);
}

lakescan_status lakescan_table_history(const lakescan_table *table, struct ArrowArrayStream *stream,
                                       lakescan_error *error) {
    static const heading HEADINGS[] = {{"version", LS_INT64},
                                       {"timestamp", LS_TIMESTAMP_TZ},
                                       {"operation", LS_STRING},
                                       {"details", LS_STRING},
                                       {0}};
    LS_ENTER(error);
    LS_REQUIRE(table && stream, error);
    return ls_leave(make_listing((subject){.table = table}, HEADINGS, fill_history, stream, error),
                    LAKESCAN_PHASE_OPEN, error);
}

static void report_if_known(ls_report *report, int64_t value) {
    if (value < 0) {
        ls_report_null(report);
    } else {
        ls_report_integer(report, value);
    }
}

static ls_status report_file(listing *self, ls_split *split, ls_error *error) {
    (void)error;
    const ls_field *schema = &self->query.shape.schema;
    ls_report *report = &self->report;
    ls_text partition = {0};
    ls_text_add(&partition, split->partition ? split->partition : "");
    for (size_t i = 0; !split->partition && i < split->constant_count; i++) {
        const ls_constant *constant = &split->constants[i];
        const ls_field *column = ls_field_child(schema, constant->column);
        if (column && column->partition) {
            ls_text_format(&partition, "%s%s=%s", partition.length ? ", " : "", constant->column,
                           constant->is_null ? "NULL" : "");
            if (!constant->is_null) {
                ls_value_format_utf8(constant->type, constant->value, &partition);
            }
        }
    }
    ls_report_text(report, ls_slice_of(split->path));
    report_if_known(report, split->size);
    report_if_known(report, split->rows);
    ls_report_adopt(report, &partition);
    return LAKESCAN_OK;
}

static ls_status more_files(listing *self, ls_error *error) {
    for (size_t i = 0; self->refill && i < FILES_PER_BATCH; i++) {
        ls_split *split = NULL;
        LS_TRY(self->planner->next(self->planner, &split, error));
        if (split) {
            const ls_status status = self->report_split(self, split, error);
            ls_split_free(split);
            LS_TRY(status);
        } else {
            self->refill = NULL;
        }
    }
    return LAKESCAN_OK;
}

static ls_status fill_files(listing *self, ls_error *error) {
    self->query = self->scan->query;
    self->query.counting = true;
    self->refill = more_files;
    self->report_split = report_file;
    LS_TRY(ls_scan_plan(self->scan, &self->session.runtime, &self->query, &self->planner, error));
    return self->planner ? LAKESCAN_OK
                         : LS_UNSUPPORTED(error, "the %s engine cannot list the files of this scan",
                                          lakescan_scan_engine(self->scan));
}

lakescan_status lakescan_scan_files(lakescan_scan *scan, struct ArrowArrayStream *stream,
                                    lakescan_error *error) {
    static const heading HEADINGS[] = {
        {"path", LS_STRING}, {"size", LS_INT64}, {"rows", LS_INT64}, {"partition", LS_STRING}, {0}};
    LS_ENTER(error);
    LS_REQUIRE(scan && stream, error);
    return ls_leave(make_listing((subject){.scan = scan}, HEADINGS, fill_files, stream, error),
                    LAKESCAN_PHASE_PLAN, error);
}

static ls_status report_plain_file(listing *self, ls_split *split, ls_error *error) {
    LS_TRY(ls_split_check_plain(&self->session.runtime, &self->query, split, error));
    ls_text values = {0};
    ls_split_write_partition_values(split, &self->query.output, &values);
    ls_report_text(&self->report, ls_slice_of(ls_location_local_path(split->path)));
    ls_report_integer(&self->report, split->size);
    ls_report_integer(&self->report, split->rows);
    ls_report_adopt(&self->report, &values);
    return LAKESCAN_OK;
}

static ls_status fill_plain_files(listing *self, ls_error *error) {
    LS_TRY(ls_scan_check_splittable(self->scan, error));
    self->query = self->scan->query;
    self->refill = more_files;
    self->report_split = report_plain_file;
    LS_TRY(ls_query_check_plain(&self->session.runtime, &self->query, error));
    return ls_scan_plan(self->scan, &self->session.runtime, &self->query, &self->planner, error);
}

lakescan_status lakescan_scan_plain_files(lakescan_scan *scan, struct ArrowArrayStream *stream,
                                          lakescan_error *error) {
    static const heading HEADINGS[] = {
        {"path", LS_STRING}, {"size", LS_INT64}, {"rows", LS_INT64}, {"values", LS_STRING}, {0}};
    LS_ENTER(error);
    LS_REQUIRE(scan && stream, error);
    const subject of = {.scan = scan};
    return ls_leave(make_listing(of, HEADINGS, fill_plain_files, stream, error),
                    LAKESCAN_PHASE_PLAN, error);
}

static void explain_engine(const listing *self, ls_report *report) {
    const ls_runtime *runtime = &self->session.runtime;
    ls_scan_explain_engine(self->scan, report);
    ls_report_property(report, "kernels", "%s", runtime->kernels->name);
    ls_report_property(report, "threads", "%zu",
                       self->scan->engine ? 1 : ls_workers_count(runtime->workers) + 1);
}

static void explain_query(const ls_query *query, ls_report *report) {
    ls_text text = {0};
    for (size_t i = 0; i < query->output.child_count; i++) {
        ls_text_format(&text, "%s%s", i ? ", " : "", query->output.children[i].name);
    }
    ls_report_text(report, ls_slice_of("columns"));
    ls_report_adopt(report, &text);
    for (size_t i = 0; i < query->filter.conjunct_count; i++) {
        ls_conjunct_describe(&query->filter, &query->filter.conjuncts[i], &text);
        ls_report_text(report, ls_slice_of(query->exact ? "filter" : "pruning filter"));
        ls_report_adopt(report, &text);
    }
    if (query->limit >= 0) {
        report_number(report, "limit", query->limit);
    }
}

static ls_status fill_explain(listing *self, ls_error *error) {
    lakescan_scan *scan = self->scan;
    ls_metrics counted = {0};
    ls_runtime runtime = self->session.runtime;
    runtime.metrics = runtime.decode_metrics = &counted;
    ls_query query = scan->query;
    query.counting = true;
    ls_planner *planner = NULL;
    LS_TRY(ls_scan_plan(scan, &runtime, &query, &planner, error));
    totals sum = planner ? (totals){0} : (totals){-1, -1, -1};
    if (planner) {
        LS_TRY(total_splits(planner, &sum, error));
    }
    for (size_t i = 0; i < LS_METRIC_COUNT; i++) {
        ls_metrics_add(&scan->metrics, (ls_metric)i, counted.values[i]);
    }
    if (scan->table) {
        report_table(scan->table, &self->report);
    }
    explain_engine(self, &self->report);
    if (scan->table && query.shape.format->explain) {
        query.shape.format->explain(scan->table->table, &self->report);
    }
    explain_query(&scan->query, &self->report);
    report_number(&self->report, "files kept", sum.files);
    report_number(&self->report, "files pruned", counted.values[LS_FILES_PRUNED]);
    report_number(&self->report, "bytes in kept files", sum.bytes);
    report_number(&self->report, "rows in kept files", sum.rows);
    return LAKESCAN_OK;
}

lakescan_status lakescan_scan_explain(lakescan_scan *scan, struct ArrowArrayStream *stream,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && stream, error);
    return ls_leave(make_listing((subject){.scan = scan}, PROPERTIES, fill_explain, stream, error),
                    LAKESCAN_PHASE_PLAN, error);
}

static ls_status fill_names(listing *self, ls_error *error) {
    ls_catalog *catalog = self->catalog->catalog;
    const bool tables = self->schema.child_count > 1;
    return ls_catalog_list(catalog, &self->session.runtime, self->parent, tables, &self->report,
                           error);
}

lakescan_status lakescan_catalog_namespaces(const lakescan_catalog *catalog, const char *parent,
                                            struct ArrowArrayStream *stream,
                                            lakescan_error *error) {
    static const heading HEADINGS[] = {{"namespace", LS_STRING}, {0}};
    LS_ENTER(error);
    LS_REQUIRE(catalog && stream, error);
    const subject of = {.catalog = catalog, .parent = parent};
    return ls_leave(make_listing(of, HEADINGS, fill_names, stream, error), LAKESCAN_PHASE_OPEN,
                    error);
}

lakescan_status lakescan_catalog_tables(const lakescan_catalog *catalog, const char *parent,
                                        struct ArrowArrayStream *stream, lakescan_error *error) {
    static const heading HEADINGS[] = {
        {"namespace", LS_STRING}, {"name", LS_STRING}, {"identifier", LS_STRING}, {0}};
    LS_ENTER(error);
    LS_REQUIRE(catalog && stream, error);
    const subject of = {.catalog = catalog, .parent = parent};
    return ls_leave(make_listing(of, HEADINGS, fill_names, stream, error), LAKESCAN_PHASE_OPEN,
                    error);
}
