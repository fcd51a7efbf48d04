#include "exec/file_scan.h"

/* Planners make the splits of a whole batch before they hand out the first. */
enum { BATCH_ROWS = 8192 };

ls_status ls_file_scan_open(ls_file_scan *scan, const ls_runtime *runtime,
                            const ls_file_request *request, ls_error *error) {
    ls_runtime uncounted = *runtime;
    uncounted.decode_metrics = NULL;
    ls_planner *planner = NULL;
    LS_TRY(ls_query_bind(&request->shape, request->columns, &request->where, 1, NULL, &scan->arena,
                         &scan->query, error));
    scan->query.batch_rows = BATCH_ROWS;
    scan->query.filter = request->filter ? *request->filter : scan->query.filter;
    scan->query.zone = request->zone;
    if (request->split) {
        LS_TRY(ls_split_copy(request->split, &scan->split, error));
    } else {
        LS_TRY(ls_split_create(ls_slice_of(request->location), 0, &scan->split, error));
        scan->split->file_format = request->file_format;
    }
    LS_TRY(ls_stream_create(&uncounted, &scan->query, (ls_gate){0}, true, &scan->stream, error));
    LS_TRY(ls_planner_of_splits(NULL, &scan->split, 1, &planner, error));
    ls_stream_set_planner(scan->stream, planner);
    return LAKESCAN_OK;
}

void ls_file_scan_close(ls_file_scan *scan) {
    ls_stream_free(scan->stream);
    ls_split_free(scan->split);
    ls_arena_free(&scan->arena);
    *scan = (ls_file_scan){0};
}

ls_status ls_file_scan_each(const ls_runtime *runtime, const ls_file_request *request,
                            ls_status (*visit)(void *state, const ls_array *batch, ls_error *error),
                            void *state, ls_error *error) {
    ls_file_scan scan = {0};
    ls_array *batch = NULL;
    ls_status status = ls_file_scan_open(&scan, runtime, request, error);
    while (status == LAKESCAN_OK &&
           (status = ls_stream_next(scan.stream, &batch, error)) == LAKESCAN_OK && batch) {
        status = ls_file_blame(visit(state, batch, error), scan.split->path, error);
        ls_array_release(batch);
    }
    ls_file_scan_close(&scan);
    return status;
}
