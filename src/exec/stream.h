/* Turns a planner's splits into batches, on as many threads as the runtime has.
 *
 * The consumer pulls, and works while it waits. Units stand in a list in the order of the output.
 * The first always gets to run; the next few run ahead only while little is waiting to be taken and
 * the context is under its memory limit. A failure is reported when the output reaches it, so the
 * result does not depend on timing.
 *
 * For remote files a wider stretch of the list has its requests under way, within a share of that
 * limit, however few threads there are. */
#ifndef LS_EXEC_STREAM_H
#define LS_EXEC_STREAM_H

#include "scan/format.h"

typedef struct ls_stream ls_stream;

/* Copies `runtime`. `query` must outlive the stream. */
ls_status ls_stream_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                           ls_stream **stream, ls_error *error);

/* The runtime to make the planner with: it is cancelled when the stream is freed. */
const ls_runtime *ls_stream_runtime(const ls_stream *stream);

/* Takes the planner. Call it once, before the first batch is asked for. */
void ls_stream_set_planner(ls_stream *stream, ls_planner *planner);

/* Gives the next batch, or NULL at the end. After a failure it fails the same way again. */
ls_status ls_stream_next(ls_stream *stream, ls_array **batch, ls_error *error);

/* Returns once no thread works for it any more. */
void ls_stream_free(ls_stream *stream);

#endif
