#include "table/iceberg/commit_range.h"

#include <inttypes.h>
#include <stdlib.h>

#include "table/added_columns.h"
#include "table/iceberg/difference.h"
#include "table/iceberg/planner.h"
#include "table/iceberg/range_prefetch.h"
#include "table/iceberg/summary.h"

typedef struct range_planner {
    ls_planner base;
    const ls_runtime *runtime;
    const ls_iceberg_table *table;
    const ls_query *query;
    size_t left;    /* snapshots of the range not yet started */
    size_t unasked; /* those of them whose metadata has not been asked for */
    ls_prefetch ahead;
    const ls_iceberg_snapshot *snapshot; /* the one at hand */
    ls_planner *appended;                /* its files, if it is an append */
    ls_arena arena;                      /* holds `changes` */
    ls_iceberg_changes changes;          /* otherwise, those of its changes still to be given */
} range_planner;

static void end_snapshot(range_planner *self) {
    if (self->appended) {
        self->appended->free(self->appended);
        self->appended = NULL;
    }
    for (; self->changes.count > 0; self->changes.count--) {
        ls_split_free(self->changes.items++->split);
    }
    ls_arena_free(&self->arena);
}

static ls_status start_snapshot(range_planner *self, ls_error *error) {
    if (self->left == self->unasked) {
        self->unasked = ls_iceberg_prefetch_range(self->runtime, self->table, self->query,
                                                  self->left, &self->ahead);
    }
    const ls_iceberg_snapshot *snapshot = self->snapshot = self->table->range[--self->left];
    const ls_iceberg_effect effect = ls_iceberg_effect_of(self->table, snapshot);
    if (effect == LS_ICEBERG_ADDS) {
        return ls_iceberg_plan(self->runtime, self->table, self->query, snapshot, true,
                               &self->appended, error);
    }
    if (effect == LS_ICEBERG_CHANGES && self->table->changes) {
        return ls_iceberg_difference(self->runtime, self->table, self->query, snapshot,
                                     &self->arena, &self->changes, error);
    }
    return LAKESCAN_OK;
}

/* The next change of the snapshot at hand; its split is NULL after the last. */
static ls_status next_change(range_planner *self, ls_iceberg_change *change, ls_error *error) {
    *change = (ls_iceberg_change){.insert = true};
    if (self->changes.count > 0) {
        self->changes.count--;
        *change = *self->changes.items++;
        ls_metrics_add(self->runtime->metrics, LS_FILES_KEPT, 1);
    }
    return self->appended ? self->appended->next(self->appended, &change->split, error)
                          : LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    range_planner *self = (range_planner *)planner;
    ls_iceberg_change change;
    *split = NULL;
    LS_TRY(next_change(self, &change, error));
    while (!change.split && self->left > 0) {
        end_snapshot(self);
        LS_TRY(start_snapshot(self, error));
        LS_TRY(next_change(self, &change, error));
    }
    const ls_status status =
        change.split && self->table->changes
            ? ls_label_change(change.split, change.insert ? "insert" : "delete",
                              self->snapshot->sequence, self->snapshot->time, error)
            : LAKESCAN_OK;
    if (status != LAKESCAN_OK) {
        ls_split_free(change.split);
        return status;
    }
    *split = change.split;
    return LAKESCAN_OK;
}

static void free_planner(ls_planner *planner) {
    end_snapshot((range_planner *)planner);
    ls_prefetch_free(&((range_planner *)planner)->ahead);
    free(planner);
}

/* Before the first row, so that no part of the range is delivered. */
static ls_status check_only_adds(const ls_iceberg_table *table, ls_error *error) {
    for (size_t i = table->range_count; i-- > 0;) {
        const ls_iceberg_snapshot *snapshot = table->range[i];
        if (ls_iceberg_effect_of(table, snapshot) == LS_ICEBERG_CHANGES) {
            return LS_UNSUPPORTED(error,
                                  "snapshot %" PRId64 " ('%.*s') removes or changes rows, which an "
                                  "incremental read cannot show; read the `changes`, or pass over "
                                  "such snapshots with --skip-changes (the setting skip_changes)",
                                  snapshot->id, LS_SLICE_SHOWN(snapshot->operation));
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_iceberg_plan_range(const ls_runtime *runtime, const ls_iceberg_table *table,
                                const ls_query *query, ls_planner **planner, ls_error *error) {
    if (!table->changes && !table->skip_changes) {
        LS_TRY(check_only_adds(table, error));
    }
    range_planner *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (range_planner){
        {next_split, free_planner},   runtime, table, query, .left = table->range_count,
        .unasked = table->range_count};
    *planner = &made->base;
    return LAKESCAN_OK;
}
