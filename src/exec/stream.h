/* Runs a queue's tasks on the context's threads, and gives their batches in order. */
#ifndef LS_EXEC_STREAM_H
#define LS_EXEC_STREAM_H

#include "scan/format.h"

typedef struct ls_stream ls_stream;

/* Copies `runtime`. `query` must outlive the stream. An `internal` one reads a file for a table
 * format's own use, perhaps inside a step of another stream. */
ls_status ls_stream_create(const ls_runtime *runtime, const ls_query *query, ls_gate gate,
                           bool internal, ls_stream **stream, ls_error *error);

/* The runtime to make the planner with: it is cancelled when the stream is freed. */
const ls_runtime *ls_stream_runtime(const ls_stream *stream);

/* Takes the planner. Call it once, before the first batch is asked for. */
void ls_stream_set_planner(ls_stream *stream, ls_planner *planner);

/* Gives the next batch, or NULL at the end. After a failure it can only be freed. */
ls_status ls_stream_next(ls_stream *stream, ls_array **batch, ls_error *error);

/* Returns once no thread works for it any more. */
void ls_stream_free(ls_stream *stream);

#endif
