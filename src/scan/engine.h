/* An engine that reads a table by itself, as one serial run of batches. The filter, projection,
 * limit and string layout are applied here, so they mean the same as on the native path. */
#ifndef LS_SCAN_ENGINE_H
#define LS_SCAN_ENGINE_H

#include "scan/format.h"

/* The first member of each engine's own struct. For one thread at a time. */
typedef struct ls_engine_rows {
    /* Gives plain, unfiltered rows, or NULL at the end. When the query is counting, a batch without
     * the columns that were asked for stands for rows that all match. */
    ls_status (*next)(struct ls_engine_rows *rows, ls_array **batch, ls_error *error);
    void (*free)(struct ls_engine_rows *rows);
} ls_engine_rows;

/* A table as an engine has opened it; the first member of the engine's own struct. Immutable. The
 * arguments of its functions outlive what those make. */
typedef struct ls_engine {
    ls_shape shape;
    /* The files that the query keeps, for listings: their splits cannot be read. `*planner` is NULL
     * if the engine cannot tell. */
    ls_status (*plan)(const struct ls_engine *engine, const ls_runtime *runtime,
                      const ls_query *query, ls_planner **planner, ls_error *error);
    /* `columns` are whole top-level columns of the query's schema. */
    ls_status (*read)(const struct ls_engine *engine, const ls_runtime *runtime,
                      const ls_query *query, const ls_field *columns, ls_gate gate,
                      ls_engine_rows **rows, ls_error *error);
    void (*free)(struct ls_engine *engine);
} ls_engine;

typedef struct ls_engine_stream ls_engine_stream;

/* The first three arguments must outlive the stream. Nothing is read yet. */
ls_status ls_engine_stream_create(const ls_engine *engine, const ls_runtime *runtime,
                                  const ls_query *query, ls_gate gate, ls_engine_stream **stream,
                                  ls_error *error);

/* Gives the next batch, or NULL at the end. Not to be called again after that or a failure. */
ls_status ls_engine_stream_next(ls_engine_stream *stream, ls_array **batch, ls_error *error);
void ls_engine_stream_free(ls_engine_stream *stream);

#endif
