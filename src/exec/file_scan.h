/* Reads one file for a table format's own use: a checkpoint, a manifest, a file of deletes. It goes
 * the ordinary way, but adds only its requests and bytes to the metrics. */
#ifndef LS_EXEC_FILE_SCAN_H
#define LS_EXEC_FILE_SCAN_H

#include "exec/stream.h"

/* Must not move while it is open. Start from {0}. */
typedef struct ls_file_scan {
    ls_arena arena; /* holds the query */
    ls_query query;
    ls_split *split;
    ls_stream *stream;
} ls_file_scan;

typedef struct ls_file_request {
    ls_shape shape;        /* its schema outlives the scan */
    const ls_split *split; /* what to read; or if that is NULL, the whole of: */
    const char *location;
    const char *file_format;
    const char *columns; /* both may be NULL */
    const char *where;
    const ls_filter *filter; /* in place of `where`, if it is bound already; else NULL */
    const ls_zone *zone;     /* of times that were stored without one */
} ls_file_request;

/* The scan is to be closed after a failure too. */
ls_status ls_file_scan_open(ls_file_scan *scan, const ls_runtime *runtime,
                            const ls_file_request *request, ls_error *error);
void ls_file_scan_close(ls_file_scan *scan);

/* Opens, hands each batch to `visit`, and closes. */
ls_status ls_file_scan_each(const ls_runtime *runtime, const ls_file_request *request,
                            ls_status (*visit)(void *state, const ls_array *batch, ls_error *error),
                            void *state, ls_error *error);

#endif
