/* Watching and steering a scan while it runs, from any thread. */
#include "api/filter.h"
#include "api/handles.h"
#include "expr/built.h"

/* In the order of ls_metric, then the one that accounts keep. */
static const char *const METRICS[LS_METRIC_COUNT + 1] = {
    "files_kept",     "files_pruned", "files_opened",  "row_groups_kept", "row_groups_pruned",
    "pages_kept",     "pages_pruned", "bytes_read",    "requests",        "rows",
    "rows_deleted",   "batches",      "bytes_planned", "bytes_finished",  "plans_finished",
    "corrupt_blocks", "cache_hits",   "tasks",         "peak_memory"};

const char *lakescan_metric_name(size_t index) {
    return index < LS_COUNT(METRICS) ? METRICS[index] : NULL;
}

int64_t lakescan_scan_metric(const lakescan_scan *scan, const char *name) {
    for (size_t i = 0; scan && name && i < LS_COUNT(METRICS); i++) {
        if (strcmp(METRICS[i], name) == 0) {
            return i < LS_METRIC_COUNT ? scan->metrics.values[i] : scan->peak_memory;
        }
    }
    return -1;
}

void lakescan_scan_cancel(lakescan_scan *scan) {
    if (scan) {
        scan->cancelled = true;
    }
}

lakescan_status lakescan_scan_narrow(lakescan_scan *scan, const char *where,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && where, error);
    ls_arena scratch = {0};
    const ls_syntax *condition;
    ls_status status = ls_syntax_parse(where, &scratch, &condition, error);
    if (status == LAKESCAN_OK) {
        status = ls_tightening_add(&scan->narrowed, &(ls_filter){0}, &scan->query.shape.schema,
                                   condition, error);
    }
    ls_arena_free(&scratch);
    return ls_leave(status, LAKESCAN_PHASE_BIND, error);
}

lakescan_status lakescan_scan_tighten(lakescan_scan *scan, const lakescan_filter *filter,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && filter, error);
    return ls_leave(ls_tightening_add(&scan->tightened, &scan->query.filter,
                                      &scan->query.shape.schema, &filter->syntax, error),
                    LAKESCAN_PHASE_BIND, error);
}

static ls_status add_probe(lakescan_scan *scan, const lakescan_operand *operand,
                           const lakescan_probe *probe, ls_arena *scratch, ls_error *error) {
    if (!scan || !operand || !probe->test) {
        return LS_INVALID(error, "a probe needs a scan, a column, struct_size and test");
    }
    const ls_syntax *column;
    LS_TRY(ls_operand_take_column(operand, scratch, &column, error));
    return ls_tightening_add_probe(&scan->tightened, &scan->query.filter, &scan->query.shape.schema,
                                   column, probe, error);
}

lakescan_status lakescan_scan_tighten_by_probe(lakescan_scan *scan, const lakescan_operand *column,
                                               const lakescan_probe *probe, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(probe, error);
    lakescan_probe copy = {0};
    memcpy(&copy, probe, LS_MIN(probe->struct_size, sizeof copy));
    ls_arena scratch = {0};
    const ls_status status = add_probe(scan, column, &copy, &scratch, error);
    ls_arena_free(&scratch);
    if (status != LAKESCAN_OK && copy.release) {
        copy.release(copy.state);
    }
    return ls_leave(status, LAKESCAN_PHASE_BIND, error);
}

static bool passes(lakescan_scan *scan, const ls_split *split, const ls_filter *filter) {
    if (!filter || !ls_split_ruled_out(split, filter)) {
        return true;
    }
    ls_metrics_add(&scan->metrics, LS_FILES_KEPT, -1);
    ls_metrics_add(&scan->metrics, LS_FILES_PRUNED, 1);
    return false;
}

bool ls_scan_wants(void *scan, const ls_split *split) {
    lakescan_scan *self = scan;
    return passes(self, split, self->narrowed.latest);
}

bool ls_scan_wants_planned(lakescan_scan *scan, const ls_split *split) {
    return ls_scan_wants(scan, split) &&
           (!scan->query.tightened || passes(scan, split, *scan->query.tightened));
}
