/* A scan's statistics: its plan is drained, and the splits are summed up in parallel. */
#include <stdlib.h>

#include "api/handles.h"
#include "base/hash_table.h"
#include "column/export.h"
#include "exec/context_cache.h"
#include "exec/file_list.h"
#include "exec/parallel_map.h"

/* Beyond so many files, opening each would cost more than its statistics are worth. */
enum { SPLITS_AT_ONCE = 1024, MOST_FOOTERS = SPLITS_AT_ONCE, FOOTERS_AT_ONCE = 4 };

typedef struct share {
    ls_map_item base;
    ls_summary summary;
    size_t count;
    ls_split *splits[];
} share;

typedef struct summing {
    ls_runtime runtime;
    ls_query query; /* what is planned */
    ls_arena arena; /* holds the columns */
    ls_filter columns;
    ls_planner *planner; /* NULL once it has ended */
    ls_split *waiting[MOST_FOOTERS + 1];
    size_t waiting_count;
    size_t next_waiting;
    bool from_footers;
    ls_prefetch footers;
    ls_parallel_map map;
} summing;

static void free_share(ls_map_item *item) {
    share *self = (share *)item;
    for (size_t i = 0; i < self->count; i++) {
        ls_split_free(self->splits[i]);
    }
    ls_summary_free(&self->summary);
    free(self);
}

static ls_status sum_share(void *state, ls_map_item *item, ls_error *error) {
    const summing *self = state;
    share *part = (share *)item;
    ls_file_statistics scratch;
    LS_TRY(ls_summary_start(&part->summary, &self->query, error));
    ls_status status = ls_file_statistics_start(&scratch, &self->columns, true, error);
    for (size_t i = 0; status == LAKESCAN_OK && i < part->count; i++) {
        const ls_split *split = part->splits[i];
        status = self->from_footers
                     ? ls_summary_add_footer(&part->summary, &self->runtime, &self->query, split,
                                             &scratch, error)
                     : ls_summary_add_split(&part->summary, &self->query, split, &scratch, error);
    }
    ls_file_statistics_free(&scratch);
    return status;
}

static ls_status plan_more(summing *self, ls_error *error) {
    self->waiting_count = self->next_waiting = 0;
    while (self->planner && self->waiting_count < LS_COUNT(self->waiting)) {
        ls_split *split = NULL;
        LS_TRY(self->planner->next(self->planner, &split, error));
        if (split) {
            self->waiting[self->waiting_count++] = split;
        } else {
            self->planner->free(self->planner);
            self->planner = NULL;
        }
    }
    self->from_footers &= !self->planner;
    return LAKESCAN_OK;
}

static ls_status add_share(void *state, ls_error *error) {
    summing *self = state;
    if (self->next_waiting == self->waiting_count) {
        LS_TRY(plan_more(self, error));
    }
    const size_t left = self->waiting_count - self->next_waiting;
    const size_t count = self->from_footers ? LS_MIN(left, FOOTERS_AT_ONCE) : left;
    if (count == 0) {
        return LAKESCAN_OK;
    }
    share *made = calloc(1, sizeof *made + count * sizeof(ls_split *));
    LS_TRY_ALLOCATE(made, error);
    if (self->map.count == 0) {
        ls_prefetch_free(&self->footers);
    }
    while (made->count < count) {
        ls_split *split = made->splits[made->count++] = self->waiting[self->next_waiting++];
        if (self->from_footers) {
            ls_prefetch_add(&self->footers, &self->runtime, split->path, split->size, LS_NEED_END);
        }
    }
    ls_parallel_map_add(&self->map, &made->base);
    return LAKESCAN_OK;
}

static ls_status sum_plan(summing *self, const lakescan_scan *scan, ls_summary *summary,
                          ls_error *error) {
    ls_query *query = &self->query;
    LS_TRY_ALLOCATE(ls_statistics_columns(query, &self->arena, &self->columns), error);
    /* Planners keep the statistics of the filter's columns, or without a filter the output's. */
    query->filter = query->filter.column_count > 0 ? self->columns : query->filter;
    query->limit = -1;
    query->describing = true;
    self->from_footers = scan->table && query->shape.format->statistics_in_footers;
    LS_TRY(ls_scan_plan(scan, &self->runtime, query, &self->planner, error));
    const size_t width =
        self->from_footers ? 16 : LS_MIN(2 * self->runtime.threads, LS_WIDEST_WAVE);
    self->map = (ls_parallel_map){&self->runtime, self,  add_share,      sum_share,
                                  free_share,     width, .widest = width};
    for (ls_map_item *item;;) {
        LS_TRY(ls_parallel_map_next(&self->map, &item, error));
        if (!item) {
            return LAKESCAN_OK;
        }
        LS_TRY(ls_summary_merge(summary, query, &((share *)item)->summary, error));
    }
}

static ls_status sum_scan(lakescan_scan *scan, const ls_runtime *runtime, ls_summary *summary,
                          ls_error *error) {
    ls_metrics counted = {0};
    summing *self = malloc(sizeof *self);
    LS_TRY_ALLOCATE(self, error);
    *self = (summing){*runtime, .query = scan->query};
    self->runtime.metrics = self->runtime.decode_metrics = &counted;
    const ls_status status = sum_plan(self, scan, summary, error);
    ls_parallel_map_free(&self->map);
    while (self->next_waiting < self->waiting_count) {
        ls_split_free(self->waiting[self->next_waiting++]);
    }
    if (self->planner) {
        self->planner->free(self->planner);
    }
    ls_prefetch_free(&self->footers);
    ls_arena_free(&self->arena);
    free(self);
    ls_metrics_add_reads(&scan->metrics, &counted);
    return status;
}

typedef struct request {
    lakescan_scan *scan;
    const ls_runtime *runtime;
    bool loaded;
} request;

typedef struct stamped_summary {
    ls_summary summary;
    ls_uint128 stamp;
} stamped_summary;

static void free_summary(void *value) {
    ls_summary_free(&((stamped_summary *)value)->summary);
    free(value);
}

static ls_status load_summary(void *state, ls_cached *made, ls_error *error) {
    request *asked = state;
    stamped_summary *value = malloc(sizeof *value);
    LS_TRY_ALLOCATE(value, error);
    ls_summary *summary = &value->summary;
    *made = (ls_cached){value, free_summary, .bytes = sizeof *value};
    asked->loaded = true;
    LS_TRY(ls_summary_start(summary, &asked->scan->query, error));
    ls_prefetch held = {0};
    value->stamp = ls_table_stamp_for_reading(asked->runtime, asked->scan->table->table, &held);
    made->transient = !value->stamp;
    const ls_status status = sum_scan(asked->scan, asked->runtime, summary, error);
    ls_prefetch_free(&held);
    LS_TRY(status);
    for (size_t i = 0; i < summary->column_count; i++) {
        const ls_extreme *extremes = summary->columns[i].extremes;
        made->bytes += sizeof *summary->columns + extremes[LS_MINIMUM].bytes.capacity +
                       extremes[LS_MAXIMUM].bytes.capacity;
    }
    return LAKESCAN_OK;
}

/* Engines ask for the statistics of a whole table at each query. Footers are not the table's to
 * vouch for, so what comes from them is not kept. */
static bool is_worth_caching(const lakescan_scan *scan, const ls_runtime *runtime) {
    return scan->table && ls_table_shares_cache(scan->table->table, runtime) &&
           !scan->query.shape.format->statistics_in_footers &&
           scan->query.filter.conjunct_count == 0;
}

static ls_status sum_cached(lakescan_scan *scan, const ls_runtime *runtime, ls_summary *summary,
                            ls_error *error) {
    const ls_query *query = &scan->query;
    const ls_cached *cached = NULL;
    ls_text text = {0};
    ls_text_append(&text, &scan->table->table->opening, sizeof(ls_uint128));
    ls_text_format(&text, "statistics in %s of", ls_query_zone_key(query));
    for (size_t i = 0; i < query->output.child_count; i++) {
        ls_text_format(&text, " %d", query->output.children[i].origin);
    }
    const ls_uint128 key = ls_fingerprint(ls_text_slice(&text), LS_CACHED_FILE_LIST);
    ls_status status = ls_text_check(&text, error);
    ls_text_free(&text);
    LS_TRY(status);
    request asked = {scan, runtime, .loaded = false};
    LS_TRY(ls_context_cache_get(runtime, key, load_summary, &asked, &cached, error));
    const stamped_summary *value = cached->value;
    if (asked.loaded ||
        (value->stamp && value->stamp == ls_table_stamp_now(runtime, scan->table->table))) {
        status = ls_summary_merge(summary, query, &value->summary, error);
    } else {
        ls_cached_forget(cached);
        status = sum_scan(scan, runtime, summary, error);
    }
    ls_cached_release(cached);
    return status;
}

static ls_status summarize(lakescan_scan *scan, ls_summary *summary, ls_error *error) {
    const ls_query *query = &scan->query;
    ls_session session;
    LS_TRY(ls_session_start_scan(scan, &session, error));
    LS_TRY(ls_summary_start(summary, query, error));
    if (scan->table) {
        scan->table->table->planned = true; /* a stream is likely to follow */
    }
    /* The other engines take nothing from metadata. */
    if (scan->engine || session.runtime.reference) {
        ls_summary_know_nothing(summary);
    } else if (is_worth_caching(scan, &session.runtime)) {
        LS_TRY(sum_cached(scan, &session.runtime, summary, error));
    } else {
        LS_TRY(sum_scan(scan, &session.runtime, summary, error));
    }
    if (scan->narrowed.latest || ls_query_filter(query) != &query->filter) {
        ls_summary_keep(summary, (ls_count){0, INT64_MAX});
    }
    if (query->limit >= 0) {
        ls_summary_keep(summary, (ls_count){query->limit, query->limit});
    }
    return ls_summary_finish(summary, query, error);
}

lakescan_status lakescan_scan_statistics(lakescan_scan *scan, lakescan_statistics **statistics,
                                         lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && statistics, error);
    *statistics = calloc(1, sizeof **statistics);
    ls_status status = *statistics ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (*statistics) {
        (*statistics)->scan = lakescan_scan_retain(scan);
        status = summarize(scan, &(*statistics)->summary, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_statistics_release(*statistics);
        *statistics = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_PLAN, error);
}

void lakescan_statistics_release(lakescan_statistics *statistics) {
    if (statistics) {
        ls_summary_free(&statistics->summary);
        lakescan_scan_release(statistics->scan);
        free(statistics);
    }
}

static lakescan_precision give_count(ls_count count, int64_t *out) {
    if (out) {
        *out = count.most == INT64_MAX ? -1 : count.most;
    }
    return count.most == INT64_MAX     ? LAKESCAN_PRECISION_UNKNOWN
           : count.least == count.most ? LAKESCAN_PRECISION_EXACT
                                       : LAKESCAN_PRECISION_BOUND;
}

static const ls_count NO_COUNT = {0, INT64_MAX};

lakescan_precision lakescan_statistics_rows(const lakescan_statistics *statistics, int64_t *rows) {
    return give_count(statistics ? statistics->summary.rows : NO_COUNT, rows);
}

static const ls_column_summary *column_of(const lakescan_statistics *statistics, size_t column) {
    static const ls_column_summary NOTHING = {{0, INT64_MAX},
                                              {{.state = LS_UNBOUNDED}, {.state = LS_UNBOUNDED}}};
    return statistics && column < statistics->summary.column_count
               ? &statistics->summary.columns[column]
               : &NOTHING;
}

lakescan_precision lakescan_statistics_null_count(const lakescan_statistics *statistics,
                                                  size_t column, int64_t *nulls) {
    const ls_count count = column_of(statistics, column)->nulls;
    /* That there are no more nulls than rows says nothing of the column. */
    const bool idle =
        statistics && count.least < count.most && count.most >= statistics->summary.rows.most;
    return give_count(idle ? NO_COUNT : count, nulls);
}

static const lakescan_precision PRECISIONS[] = {[LS_NO_VALUE] = LAKESCAN_PRECISION_EXACT,
                                                [LS_ATTAINED] = LAKESCAN_PRECISION_EXACT,
                                                [LS_BOUNDED] = LAKESCAN_PRECISION_BOUND,
                                                [LS_UNBOUNDED] = LAKESCAN_PRECISION_UNKNOWN};

lakescan_precision lakescan_statistics_minimum(const lakescan_statistics *statistics,
                                               size_t column) {
    return PRECISIONS[column_of(statistics, column)->extremes[LS_MINIMUM].state];
}

lakescan_precision lakescan_statistics_maximum(const lakescan_statistics *statistics,
                                               size_t column) {
    return PRECISIONS[column_of(statistics, column)->extremes[LS_MAXIMUM].state];
}

static ls_status build_extremes(const ls_runtime *runtime, const ls_field *field,
                                const ls_column_summary *column, ls_array **array,
                                ls_error *error) {
    if (ls_type_domain(field->type) == LS_DOMAIN_NONE) {
        return ls_array_nulls(runtime, field, LS_EXTREMES, array, error);
    }
    ls_builder builder = {.runtime = runtime, .type = field->type};
    ls_status status = LAKESCAN_OK;
    for (size_t side = 0; status == LAKESCAN_OK && side < LS_EXTREMES; side++) {
        const ls_extreme *extreme = &column->extremes[side];
        const bool known = extreme->state == LS_ATTAINED || extreme->state == LS_BOUNDED;
        status = ls_builder_append(&builder, known ? &extreme->value : NULL, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_builder_finish(&builder, array, error);
    }
    ls_builder_free(&builder);
    return status;
}

/* `fields` and `batch` are the caller's to free. */
static ls_status export_values(const lakescan_statistics *statistics, const ls_runtime *runtime,
                               ls_field *fields, ls_array **batch, struct ArrowSchema *schema,
                               struct ArrowArray *values, ls_error *error) {
    ls_field root = statistics->scan->query.output;
    LS_TRY_ALLOCATE(fields, error);
    LS_TRY(ls_array_create(root.type, LS_EXTREMES, root.child_count, batch, error));
    for (size_t i = 0; i < root.child_count; i++) {
        fields[i] = root.children[i];
        fields[i].nullable = true;
        LS_TRY(build_extremes(runtime, &fields[i], &statistics->summary.columns[i],
                              &(*batch)->children[i], error));
    }
    root.children = fields;
    LS_TRY(ls_export_schema(&root, (ls_layouts){0}, true, schema, error));
    const ls_status status = ls_export_array(*batch, values, error);
    if (status != LAKESCAN_OK) {
        schema->release(schema);
    }
    return status;
}

lakescan_status lakescan_statistics_values(const lakescan_statistics *statistics,
                                           struct ArrowSchema *schema, struct ArrowArray *values,
                                           lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(statistics && schema && values, error);
    ls_session session;
    ls_array *batch = NULL;
    ls_field *fields = calloc(statistics->summary.column_count + 1, sizeof *fields);
    ls_status status = ls_session_start_scan(statistics->scan, &session, error);
    if (status == LAKESCAN_OK) {
        status = export_values(statistics, &session.runtime, fields, &batch, schema, values, error);
    }
    ls_array_release(batch);
    free(fields);
    return ls_leave(status, LAKESCAN_PHASE_PLAN, error);
}
