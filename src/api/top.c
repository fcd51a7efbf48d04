/* A first threshold for a top-N. An engine's own comes only from the rows that it has seen, which
 * in a table that is sorted the other way are the worst. This guesses one from the column's range,
 * and takes it if a count finds enough rows beyond it. */
#include <inttypes.h>
#include <stdio.h>

#include "api/handles.h"

/* Reading fewer rows than this costs less than the search. Counting more than this is slow, as a
 * count with a limit has one thread. */
enum { LEAST_SEARCHED_ROWS = 1 << 16, MOST_WANTED_ROWS = 1 << 16 };

/* Each guess keeps one part in so many of the range. */
static const int64_t PARTS[] = {1024, 32};

typedef struct search {
    lakescan_scan *scan;
    int64_t wanted;
    int64_t most_rows;
    lakescan_operand column;
    lakescan_options *options;
    lakescan_filter *threshold;
} search;

static lakescan_operand operand_of(ls_type type, ls_int128 value) {
    if (type.kind == LS_DATE || ls_type_is_timestamp(type)) {
        return (lakescan_operand){type.kind == LS_DATE ? LAKESCAN_OPERAND_DATE
                                                       : LAKESCAN_OPERAND_TIMESTAMP,
                                  type.scale, .content.integer = (int64_t)value};
    }
    return (lakescan_operand){LAKESCAN_OPERAND_DECIMAL, type.scale,
                              .content.decimal = {(uint64_t)value, (int64_t)(value >> 64)}};
}

static bool is_numeric(ls_type type) {
    return ls_type_is_integer(type) || type.kind == LS_DECIMAL || type.kind == LS_DATE ||
           ls_type_is_timestamp(type);
}

static bool is_known(const ls_extreme *extreme) {
    return extreme->state == LS_ATTAINED || extreme->state == LS_BOUNDED;
}

/* A store's bytes are too costly to read twice, so there the guess must rule out most files. */
static ls_status is_worth_counting(const search *self, lakescan_scan *beyond, bool *worth,
                                   ls_error *error) {
    *worth = lakescan_scan_is_local(beyond);
    if (!*worth) {
        lakescan_statistics *statistics = NULL;
        LS_TRY(lakescan_scan_statistics(beyond, &statistics, error));
        *worth = statistics->summary.rows.most <= self->most_rows / 3 * 2 &&
                 statistics->summary.rows.most >= self->wanted;
        lakescan_statistics_release(statistics);
    }
    return LAKESCAN_OK;
}

static ls_status count_beyond(const search *self, int64_t *rows, ls_error *error) {
    char limit[24];
    lakescan_scan *beyond = NULL, *first = NULL;
    bool worth = false;
    snprintf(limit, sizeof limit, "%" PRId64, self->wanted);
    LS_TRY(lakescan_options_set(self->options, "limit", NULL, error));
    lakescan_options_set_filter(self->options, self->threshold);
    LS_TRY(lakescan_scan_derive(self->scan, self->options, &beyond, error));
    lakescan_options_set_filter(self->options, NULL);
    ls_status status = is_worth_counting(self, beyond, &worth, error);
    if (status == LAKESCAN_OK && worth) {
        status = lakescan_options_set(self->options, "limit", limit, error);
    }
    if (status == LAKESCAN_OK && worth) {
        status = lakescan_scan_derive(beyond, self->options, &first, error);
    }
    if (first) {
        status = lakescan_scan_count(first, rows, error);
        ls_metrics_add_reads(&self->scan->metrics, &first->metrics);
    }
    lakescan_scan_release(first);
    lakescan_scan_release(beyond);
    return status;
}

/* Nulls may sort first, so they are kept. */
static ls_status tighten(const search *self, ls_error *error) {
    lakescan_filter *nulls = NULL, *either = NULL;
    LS_TRY(lakescan_filter_is_null(&self->column, &nulls, error));
    ls_status status =
        lakescan_filter_or((const lakescan_filter *[]){self->threshold, nulls}, 2, &either, error);
    if (status == LAKESCAN_OK) {
        status = lakescan_scan_tighten(self->scan, either, error);
    }
    lakescan_filter_release(either);
    lakescan_filter_release(nulls);
    return status;
}

static ls_status guess(search *self, const ls_extreme *extremes, ls_error *error) {
    const ls_read_order *order = &self->scan->query.read_order;
    const ls_int128 best = extremes[order->descending ? LS_MAXIMUM : LS_MINIMUM].value.integer;
    const ls_int128 worst = extremes[order->descending ? LS_MINIMUM : LS_MAXIMUM].value.integer;
    const lakescan_comparison comparison =
        order->descending ? LAKESCAN_GREATER_OR_EQUAL : LAKESCAN_LESS_OR_EQUAL;
    LS_TRY(lakescan_options_create(&self->options, error));
    LS_TRY(lakescan_options_set(self->options, "columns", "", error));
    for (size_t i = 0; i < LS_COUNT(PARTS); i++) {
        if (self->most_rows / PARTS[i] < 2 * self->wanted) {
            continue;
        }
        const lakescan_operand value =
            operand_of(order->column->type, best + (worst / PARTS[i] - best / PARTS[i]));
        int64_t rows = 0;
        lakescan_filter_release(self->threshold);
        self->threshold = NULL;
        LS_TRY(lakescan_filter_compare(&self->column, comparison, &value, &self->threshold, error));
        LS_TRY(count_beyond(self, &rows, error));
        if (rows == self->wanted) {
            return tighten(self, error);
        }
    }
    return LAKESCAN_OK;
}

static ls_status search_column(lakescan_scan *scan, size_t place, int64_t rows, ls_error *error) {
    lakescan_statistics *statistics = NULL;
    LS_TRY(lakescan_scan_statistics(scan, &statistics, error));
    const ls_extreme *extremes = statistics->summary.columns[place].extremes;
    search self = {
        scan, rows, statistics->summary.rows.most,
        .column = {LAKESCAN_OPERAND_COLUMN,
                   .content.column = {&scan->query.read_order.column->name, .depth = 1}}};
    ls_status status = LAKESCAN_OK;
    if (self.most_rows >= LEAST_SEARCHED_ROWS && is_known(&extremes[LS_MINIMUM]) &&
        is_known(&extremes[LS_MAXIMUM])) {
        status = guess(&self, extremes, error);
    }
    lakescan_filter_release(self.threshold);
    lakescan_options_release(self.options);
    lakescan_statistics_release(statistics);
    return status;
}

lakescan_status lakescan_scan_tighten_to_top(lakescan_scan *scan, int64_t rows,
                                             lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && rows >= 0, error);
    const ls_query *query = &scan->query;
    const ls_field *column = query->read_order.column;
    /* The rows that a count finds might be among those that an earlier promise has given up. */
    const bool promised = scan->narrowed.latest || ls_query_filter(query) != &query->filter;
    const bool suits = column && is_numeric(column->type) && !promised && rows > 0 &&
                       rows <= MOST_WANTED_ROWS && lakescan_scan_takes_filters(scan);
    for (size_t i = 0; suits && i < query->output.child_count; i++) {
        if (query->output.children[i].origin == column->origin) {
            return ls_leave(search_column(scan, i, rows, error), LAKESCAN_PHASE_PLAN, error);
        }
    }
    return ls_leave(LAKESCAN_OK, LAKESCAN_PHASE_PLAN, error);
}
