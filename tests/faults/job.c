#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "require.h"

typedef struct handles {
    lakescan_options *options;
    lakescan_context *context;
    lakescan_table *table;
    lakescan_scan *scan;
    lakescan_plan *plan;
    lakescan_tasks *tasks;
    lakescan_filter *filters[6];
    digest *result;
    lakescan_error *error;
} handles;

lakescan_status digest_stream(struct ArrowArrayStream *stream, digest *result,
                              lakescan_error *error) {
    struct ArrowSchema schema = {0};
    int reason = stream->get_schema(stream, &schema);
    while (reason == 0 && result->values < MOST_DIGESTED) {
        struct ArrowArray batch = {0};
        reason = stream->get_next(stream, &batch);
        if (reason != 0 || !batch.release) {
            break;
        }
        digest_batch(result, &schema, &batch);
        batch.release(&batch);
    }
    const lakescan_status status = lakescan_stream_error(stream, error);
    REQUIRE((status == LAKESCAN_OK) == (reason == 0), "a stream and its error disagree");
    if (schema.release) {
        schema.release(&schema);
    }
    stream->release(stream);
    return status;
}

static lakescan_status read_scan(handles *self, lakescan_scan *scan) {
    struct ArrowArrayStream stream;
    LS_TRY(lakescan_scan_stream(scan, &stream, self->error));
    return digest_stream(&stream, self->result, self->error);
}

static lakescan_status read_split(handles *self, const char *json, size_t length,
                                  const lakescan_options *options) {
    lakescan_split *split = NULL;
    lakescan_scan *scan = NULL;
    LS_TRY(lakescan_split_parse(json, length, &split, self->error));
    lakescan_status status = lakescan_scan_create_from_splits(
        self->context, &(const lakescan_split *){split}, 1, options, &scan, self->error);
    lakescan_split_release(split);
    status = status == LAKESCAN_OK ? read_scan(self, scan) : status;
    lakescan_scan_release(scan);
    return status;
}

static lakescan_status read_splits(handles *self) {
    LS_TRY(lakescan_scan_plan(self->scan, &self->plan, self->error));
    LS_TRY(lakescan_plan_balance(self->plan, 2, self->error));
    for (;;) {
        lakescan_split *split = NULL;
        char *json = NULL;
        LS_TRY(lakescan_plan_next(self->plan, &split, self->error));
        if (!split) {
            return LAKESCAN_OK;
        }
        lakescan_status status = lakescan_split_serialize(split, &json, self->error);
        lakescan_split_release(split);
        status = status == LAKESCAN_OK ? read_split(self, json, strlen(json), NULL) : status;
        lakescan_free(json);
        LS_TRY(status);
    }
}

static lakescan_status read_statistics(handles *self) {
    lakescan_statistics *statistics = NULL;
    struct ArrowSchema schema;
    struct ArrowArray values;
    int64_t rows = 0;
    LS_TRY(lakescan_scan_statistics(self->scan, &statistics, self->error));
    lakescan_statistics_rows(statistics, &rows);
    self->result->hash += (uint64_t)rows;
    const lakescan_status status =
        lakescan_statistics_values(statistics, &schema, &values, self->error);
    lakescan_statistics_release(statistics);
    if (status == LAKESCAN_OK) {
        schema.release(&schema);
        values.release(&values);
    }
    return status;
}

static lakescan_status read_listings(handles *self) {
    struct ArrowArrayStream stream;
    int64_t rows = 0;
    LS_TRY(read_statistics(self));
    LS_TRY(lakescan_table_columns(self->table, &stream, self->error));
    LS_TRY(digest_stream(&stream, self->result, self->error));
    LS_TRY(lakescan_table_info(self->table, &stream, self->error));
    LS_TRY(digest_stream(&stream, self->result, self->error));
    if (strcmp(lakescan_table_format(self->table), "folder") != 0) {
        LS_TRY(lakescan_table_history(self->table, &stream, self->error));
        LS_TRY(digest_stream(&stream, self->result, self->error));
    }
    LS_TRY(lakescan_scan_files(self->scan, &stream, self->error));
    LS_TRY(digest_stream(&stream, self->result, self->error));
    /* How a plan came about may differ after a failure that was got round. */
    LS_TRY(lakescan_scan_explain(self->scan, &stream, self->error));
    LS_TRY(digest_stream(&stream, &(digest){0}, self->error));
    LS_TRY(lakescan_scan_count(self->scan, &rows, self->error));
    self->result->hash += (uint64_t)rows;
    return LAKESCAN_OK;
}

static void keep_schema(struct ArrowSchema *schema) {
    (void)schema;
}

static void keep_array(struct ArrowArray *array) {
    (void)array;
}

static lakescan_status keep_all(void *state, const struct ArrowSchema *type,
                                const struct ArrowArray *values, uint8_t *keep,
                                lakescan_error *error) {
    (void)state, (void)type, (void)error;
    memset(keep, 0xFF, (size_t)(values->length + 7) / 8);
    return LAKESCAN_OK;
}

/* The scan that is read has the filter twice: its parent's, and its own. */
static lakescan_status derive_scan(handles *self, const lakescan_filter *filter) {
    lakescan_scan *parent = NULL;
    lakescan_options *own = NULL;
    LS_TRY(lakescan_scan_create(self->table, self->options, &parent, self->error));
    lakescan_status status = lakescan_options_create(&own, self->error);
    if (status == LAKESCAN_OK) {
        lakescan_options_set_filter(own, filter);
        status = lakescan_scan_derive(parent, own, &self->scan, self->error);
    }
    lakescan_options_release(own);
    lakescan_scan_release(parent);
    return status;
}

static lakescan_status create_built_scan(handles *self, const char *name) {
    const lakescan_operand column = {LAKESCAN_OPERAND_COLUMN, .content.column = {&name, 1}};
    const lakescan_operand ends[] = {{LAKESCAN_OPERAND_FLOAT, .content.real = -1e9},
                                     {LAKESCAN_OPERAND_TEXT, .content.bytes = {"1e9", 3}}};
    int64_t keys[300];
    for (size_t i = 0; i < LS_COUNT(keys); i++) {
        keys[i] = -7 - 100000 * (int64_t)i;
    }
    const struct ArrowSchema type = {.format = "l", .release = keep_schema};
    const struct ArrowArray array = {LS_COUNT(keys), .n_buffers = 2,
                                     .buffers = (const void *[]){NULL, keys},
                                     .release = keep_array};
    lakescan_filter **made = self->filters;
    lakescan_error *error = self->error;
    LS_TRY(lakescan_filter_in_array(&column, &type, &array, &made[0], error));
    LS_TRY(lakescan_filter_not(made[0], &made[1], error));
    LS_TRY(lakescan_filter_between(&column, &ends[0], &ends[1], &made[2], error));
    LS_TRY(lakescan_filter_in(&column, ends, 2, &made[3], error));
    LS_TRY(lakescan_filter_parse("_file IS NULL", &made[4], error));
    LS_TRY(lakescan_filter_or((const lakescan_filter *const *)made + 1, 4, &made[5], error));
    lakescan_options_set_filter(self->options, made[5]);
    LS_TRY(derive_scan(self, made[5]));
    for (int turn = 0; turn < 6; turn++) {
        LS_TRY(lakescan_scan_tighten(self->scan, made[1 + turn % 2], error));
    }
    const lakescan_probe probe = {sizeof probe, .test = keep_all};
    return lakescan_scan_tighten_by_probe(self->scan, &column, &probe, error);
}

static const char *setting_of(const job *work, const char *key) {
    const char *const *pair = work->settings;
    while (*pair && strcmp(pair[0], key) != 0) {
        pair += 2;
    }
    return *pair ? pair[1] : NULL;
}

static lakescan_status create_scan(handles *self, const job *work) {
    const char *column = setting_of(work, JOB_BUILT);
    if (column) {
        return create_built_scan(self, column);
    }
    LS_TRY(lakescan_scan_create(self->table, NULL, &self->scan, self->error));
    return lakescan_scan_tighten_to_top(self->scan, 10, self->error);
}

static lakescan_status read_tasks(handles *self, size_t threads) {
    LS_TRY(lakescan_scan_tasks(self->scan, threads, &self->tasks, self->error));
    for (int64_t expected = 0, index;; expected++) {
        struct ArrowArrayStream task;
        LS_TRY(lakescan_tasks_next(self->tasks, &task, &index, self->error));
        if (!task.release) {
            return LAKESCAN_OK;
        }
        REQUIRE(index == expected, "a task was skipped");
        LS_TRY(digest_stream(&task, self->result, self->error));
    }
}

static lakescan_status start(handles *self, const job *work) {
    LS_TRY(lakescan_options_create(&self->options, self->error));
    if (work->io) {
        LS_TRY(lakescan_options_set_io(self->options, work->io, self->error));
    }
    /* The kernel engine's plugin is not ours to test. */
    LS_TRY(lakescan_options_set(self->options, "engine", "native", self->error));
    LS_TRY(lakescan_options_set(self->options, "threads", "1", self->error));
    for (const char *const *pair = work->settings; *pair; pair += 2) {
        if (strcmp(pair[0], JOB_BUILT) != 0 && strcmp(pair[0], JOB_TASKS) != 0) {
            LS_TRY(lakescan_options_set(self->options, pair[0], pair[1], self->error));
        }
    }
    return lakescan_context_create(self->options, &self->context, self->error);
}

static lakescan_status run(handles *self, const job *work) {
    LS_TRY(start(self, work));
    LS_TRY(lakescan_table_open(self->context, work->location, NULL, &self->table, self->error));
    LS_TRY(create_scan(self, work));
    if (setting_of(work, JOB_TASKS)) {
        return read_tasks(self, strtoul(setting_of(work, JOB_TASKS), NULL, 10));
    }
    switch (work->kind) {
    case JOB_SPLITS: return read_splits(self);
    case JOB_LISTINGS: return read_listings(self);
    default: return read_scan(self, self->scan);
    }
}

static lakescan_status finish(handles *self, lakescan_status status) {
    REQUIRE(status == LAKESCAN_OK || (self->error->code == status && self->error->message[0]),
            "the status %s came with the error '%s'", lakescan_status_name(status),
            self->error->message);
    for (size_t i = 0; i < LS_COUNT(self->filters); i++) {
        lakescan_filter_release(self->filters[i]);
    }
    lakescan_options_release(self->options);
    lakescan_context_release(self->context);
    lakescan_table_release(self->table);
    lakescan_scan_release(self->scan);
    lakescan_plan_release(self->plan);
    lakescan_tasks_release(self->tasks);
    return status;
}

lakescan_status job_run(const job *self, digest *result, lakescan_error *error) {
    handles held = {.result = result, .error = error};
    return finish(&held, run(&held, self));
}

lakescan_status job_run_split(const job *self, const char *json, size_t length, digest *result,
                              lakescan_error *error) {
    handles held = {.result = result, .error = error};
    const lakescan_status status = start(&held, self);
    return finish(&held, status == LAKESCAN_OK ? read_split(&held, json, length, NULL) : status);
}
