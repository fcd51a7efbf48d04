#include "table/delta/kernel/rows.h"

#include <stdlib.h>

#include "column/import.h"
#include "table/delta/kernel/checks.h"
#include "table/delta/kernel/host.h"
#include "table/delta/pruner.h"

/* One pass of the plugin over the table, behind either interface. */
typedef struct pass {
    union {
        ls_planner planner;
        ls_engine_rows rows;
    };
    const ls_kernel_engine *engine;
    const ls_query *query;
    const ls_field *columns;
    ls_gate gate;
    ls_kernel_host host;
    ls_kernel_reading *reading;
    ls_delta_pruner *pruner;
    ls_json_parser *parser;
    int64_t file_count;      /* live files so far */
    bool in_file;            /* the plugin may have more batches before the next file */
    int64_t file_bytes;      /* of that file, for the progress */
    int64_t file_deleted;    /* the rows in the deletion vector of the file last given */
    struct ArrowArray batch; /* the plugin's latest */
    size_t taken;            /* how many of its rows have been given */
} pass;

static bool is_feed(const ls_kernel_engine *engine) {
    return engine->table.reading == LS_DELTA_CHANGES;
}

static void drop_batch(pass *self) {
    if (self->batch.release) {
        self->batch.release(&self->batch);
    }
    self->batch = (struct ArrowArray){0};
    self->taken = 0;
}

static void free_pass(pass *self) {
    drop_batch(self);
    if (self->reading) {
        self->engine->plugin->stop(self->reading);
    }
    ls_delta_pruner_free(self->pruner);
    ls_json_parser_free(self->parser);
    free(self);
}

static ls_status start_reading(pass *self, ls_error *error) {
    const ls_kernel_engine *engine = self->engine;
    const size_t count = self->columns ? self->columns->child_count : 0;
    self->parser = ls_json_parser_create();
    LS_TRY_ALLOCATE(self->parser, error);
    LS_TRY(ls_delta_pruner_create(self->host.runtime, &engine->table, self->query, &self->pruner,
                                  error));
    const char **names = calloc(count + 1, sizeof *names);
    LS_TRY_ALLOCATE(names, error);
    for (size_t i = 0; i < count; i++) {
        names[i] = self->columns->children[i].name;
    }
    const ls_status status =
        engine->plugin->start(engine->opened, &self->host.io, names, count, &self->reading, error);
    free(names);
    return status;
}

static ls_status create_pass(const ls_engine *engine, const ls_runtime *runtime,
                             const ls_query *query, const ls_field *columns, pass **out,
                             ls_error *error) {
    pass *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (pass){.engine = (const ls_kernel_engine *)engine, .query = query, .columns = columns};
    ls_kernel_host_start(&made->host, runtime, is_feed(made->engine));
    const ls_status status = start_reading(made, error);
    if (status != LAKESCAN_OK) {
        free_pass(made);
        return status;
    }
    *out = made;
    return LAKESCAN_OK;
}

static ls_status next_split(ls_planner *planner, ls_split **split, ls_error *error) {
    pass *self = (pass *)planner;
    const ls_delta_table *table = &self->engine->table;
    for (*split = NULL; !*split;) {
        const char *text = NULL;
        const ls_json *json = NULL;
        ls_delta_action action;
        LS_TRY(ls_runtime_check(self->host.runtime, error));
        LS_TRY(self->engine->plugin->next_file(self->reading, &text, error));
        if (!text) {
            return ls_kernel_check_file_count(self->host.runtime, table, self->query,
                                              self->file_count, error);
        }
        self->file_count++;
        LS_TRY(ls_json_parse(self->parser, ls_slice_of(text), &json, error));
        LS_TRY(ls_kernel_check_partition_keys(&table->schema, json, error));
        LS_TRY(ls_delta_action_from_json(json, &action, error));
        LS_TRY(ls_delta_prune(self->pruner, &action, NULL, split, error));
        ls_metrics_add(self->host.runtime->metrics, *split ? LS_FILES_KEPT : LS_FILES_PRUNED, 1);
        self->file_deleted = action.vector.cardinality;
    }
    return LAKESCAN_OK;
}

static void free_planner(ls_planner *planner) {
    free_pass((pass *)planner);
}

ls_status ls_kernel_plan(const ls_engine *engine, const ls_runtime *runtime, const ls_query *query,
                         ls_planner **planner, ls_error *error) {
    pass *made = NULL;
    *planner = NULL;
    if (!is_feed((const ls_kernel_engine *)engine)) {
        LS_TRY(create_pass(engine, runtime, query, NULL, &made, error));
        made->planner = (ls_planner){next_split, free_planner};
        *planner = &made->planner;
    }
    return LAKESCAN_OK;
}

/* Enters the split's file, unless its metadata gives the count that is all the query wants. */
static ls_status enter(pass *self, const ls_split *split, ls_array **batch, ls_error *error) {
    const ls_query *query = self->query;
    ls_metrics *metrics = self->host.runtime->metrics;
    self->file_bytes = LS_MAX(ls_split_bytes(split), 0);
    ls_metrics_add(metrics, LS_BYTES_PLANNED, self->file_bytes);
    ls_metrics_add(metrics, LS_ROWS_DELETED, self->file_deleted);
    self->in_file = !query->counting || split->rows < 0 || !split->every_row;
    if (self->in_file) {
        ls_metrics_add(metrics, LS_FILES_OPENED, 1);
        return LAKESCAN_OK;
    }
    ls_metrics_add(metrics, LS_BYTES_FINISHED, self->file_bytes);
    return ls_array_create((ls_type){.kind = LS_STRUCT}, (size_t)split->rows, 0, batch, error);
}

/* Fetches a batch or moves to a file. */
static ls_status advance(pass *self, ls_array **batch, bool *ended, ls_error *error) {
    ls_metrics *metrics = self->host.runtime->metrics;
    drop_batch(self);
    if (self->in_file) {
        LS_TRY(self->engine->plugin->next_batch(self->reading, &self->batch, error));
        self->in_file = self->batch.release != NULL;
        ls_metrics_add(metrics, LS_BYTES_FINISHED, self->in_file ? 0 : self->file_bytes);
        return LAKESCAN_OK;
    }
    ls_split *split = NULL;
    if (!is_feed(self->engine)) {
        LS_TRY(ls_error_in_phase(next_split(&self->planner, &split, error), LAKESCAN_PHASE_PLAN,
                                 error));
    }
    *ended = !split;
    ls_metrics_add(metrics, LS_PLANS_FINISHED, *ended);
    const bool wanted = split && (!self->gate.wanted || self->gate.wanted(self->gate.state, split));
    const ls_status status = wanted ? enter(self, split, batch, error) : LAKESCAN_OK;
    ls_split_free(split);
    return status;
}

static ls_status next_rows(ls_engine_rows *rows, ls_array **batch, ls_error *error) {
    pass *self = (pass *)rows;
    *batch = NULL;
    for (bool ended = false; self->taken == (size_t)self->batch.length;) {
        LS_TRY(advance(self, batch, &ended, error));
        if (ended || *batch) {
            return LAKESCAN_OK;
        }
    }
    const size_t start = self->taken;
    const size_t count = LS_MIN((size_t)self->batch.length - start, self->query->batch_rows);
    self->taken += count;
    return ls_import_array(self->host.runtime, self->columns, &self->batch, start, count, batch,
                           error);
}

static void free_rows(ls_engine_rows *rows) {
    free_pass((pass *)rows);
}

ls_status ls_kernel_read(const ls_engine *engine, const ls_runtime *runtime, const ls_query *query,
                         const ls_field *columns, ls_gate gate, ls_engine_rows **rows,
                         ls_error *error) {
    pass *made = NULL;
    LS_TRY(create_pass(engine, runtime, query, columns, &made, error));
    const ls_delta_table *table = &made->engine->table;
    made->rows = (ls_engine_rows){next_rows, free_rows};
    made->gate = gate;
    made->in_file = is_feed(made->engine) && table->first_version <= table->segment.version;
    *rows = &made->rows;
    return LAKESCAN_OK;
}
