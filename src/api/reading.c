/* Reading a scan as a stream, or counting its rows. */
#include "api/reading.h"

#include <stdlib.h>

#include "api/handles.h"
#include "exec/stream.h"

/* One reading of a scan. */
typedef struct reading {
    ls_batches base;
    lakescan_scan *scan;
    ls_session session;
    ls_query query;
    ls_stream *stream;               /* NULL once it has ended */
    ls_engine_stream *engine_stream; /* in its place, where the scan has an engine */
} reading;

static void end_reading(reading *self) {
    ls_stream_free(self->stream);
    ls_engine_stream_free(self->engine_stream);
    self->stream = NULL;
    self->engine_stream = NULL;
}

static ls_status next_batch(ls_batches *batches, ls_array **batch, ls_error *error) {
    reading *self = (reading *)batches;
    const ls_status status = self->engine_stream
                                 ? ls_engine_stream_next(self->engine_stream, batch, error)
                                 : ls_stream_next(self->stream, batch, error);
    if (!*batch) {
        end_reading(self); /* so that files and memory do not wait for the release */
    }
    return status;
}

static void free_reading(ls_batches *batches) {
    reading *self = (reading *)batches;
    end_reading(self);
    lakescan_scan_release(self->scan);
    free(self);
}

static ls_status start_stream(reading *self, ls_reading_mode mode, ls_error *error) {
    ls_planner *planner = NULL;
    LS_TRY(ls_session_start_scan(self->scan, &self->session, error));
    if (mode == LS_READ_ALONE) {
        self->session.runtime.workers = NULL;
        self->session.runtime.threads = 1;
    }
    const ls_gate gate = {ls_scan_wants, self->scan};
    if (self->scan->engine) {
        return ls_engine_stream_create(self->scan->engine, &self->session.runtime, &self->query,
                                       gate, &self->engine_stream, error);
    }
    LS_TRY(
        ls_stream_create(&self->session.runtime, &self->query, gate, false, &self->stream, error));
    LS_TRY(
        ls_scan_plan(self->scan, ls_stream_runtime(self->stream), &self->query, &planner, error));
    ls_stream_set_planner(self->stream, planner);
    return LAKESCAN_OK;
}

ls_status ls_reading_start(lakescan_scan *scan, ls_reading_mode mode, ls_batches **batches,
                           ls_error *error) {
    reading *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    *made = (reading){{&scan->query.output, scan->query.layouts, next_batch, free_reading},
                      lakescan_scan_retain(scan),
                      .query = scan->query};
    if (mode == LS_READ_COUNT) {
        made->query.counting = true;
        made->query.tightened = NULL; /* a count would heed it in some files and not in others */
        made->query.output.child_count = 0;
    }
    const ls_status status = start_stream(made, mode, error);
    if (status != LAKESCAN_OK) {
        free_reading(&made->base);
        return status;
    }
    *batches = &made->base;
    return LAKESCAN_OK;
}

lakescan_status lakescan_scan_stream(lakescan_scan *scan, struct ArrowArrayStream *stream,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && stream, error);
    ls_batches *batches = NULL;
    ls_status status = ls_reading_start(scan, LS_READ_ROWS, &batches, error);
    if (status == LAKESCAN_OK) {
        status = ls_arrow_stream_wrap(batches, stream, error);
    }
    return ls_leave(status, LAKESCAN_PHASE_READ, error);
}

static ls_status count_rows(lakescan_scan *scan, int64_t *rows, ls_error *error) {
    ls_batches *batches = NULL;
    ls_array *batch = NULL;
    ls_status status;
    int64_t total = 0;
    LS_TRY(ls_reading_start(scan, LS_READ_COUNT, &batches, error));
    while ((status = batches->next(batches, &batch, error)) == LAKESCAN_OK && batch) {
        total += (int64_t)batch->length;
        ls_array_release(batch);
    }
    batches->free(batches);
    *rows = status == LAKESCAN_OK ? total : 0;
    return status;
}

lakescan_status lakescan_scan_count(lakescan_scan *scan, int64_t *rows, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && rows, error);
    return ls_leave(count_rows(scan, rows, error), LAKESCAN_PHASE_READ, error);
}
