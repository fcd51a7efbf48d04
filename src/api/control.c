/* Watching and steering a scan while it runs, from any thread. */
#include <stdlib.h>

#include "api/handles.h"

/* In the order of ls_metric, then the one that accounts keep. */
static const char *const METRICS[LS_METRIC_COUNT + 1] = {
    "files_kept",     "files_pruned", "files_opened",  "row_groups_kept", "row_groups_pruned",
    "pages_kept",     "pages_pruned", "bytes_read",    "requests",        "rows",
    "rows_deleted",   "batches",      "bytes_planned", "bytes_finished",  "plans_finished",
    "corrupt_blocks", "cache_hits",   "peak_memory"};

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

static ls_status narrow(lakescan_scan *scan, const char *where, ls_error *error) {
    ls_narrowing *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    const ls_status status =
        ls_filter_bind(&where, 1, &scan->query.shape.schema, &made->arena, &made->filter, error);
    if (status != LAKESCAN_OK) {
        ls_arena_free(&made->arena);
        free(made);
        return status;
    }
    made->next = scan->narrowings;
    while (!atomic_compare_exchange_weak(&scan->narrowings, &made->next, made)) {
    }
    return LAKESCAN_OK;
}

lakescan_status lakescan_scan_narrow(lakescan_scan *scan, const char *where,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && where, error);
    return ls_leave(narrow(scan, where, error), LAKESCAN_PHASE_BIND, error);
}

bool ls_scan_wants(void *scan, const ls_split *split) {
    lakescan_scan *self = scan;
    for (const ls_narrowing *narrowing = self->narrowings; narrowing; narrowing = narrowing->next) {
        if (ls_split_ruled_out(split, &narrowing->filter)) {
            ls_metrics_add(&self->metrics, LS_FILES_KEPT, -1);
            ls_metrics_add(&self->metrics, LS_FILES_PRUNED, 1);
            return false;
        }
    }
    return true;
}
