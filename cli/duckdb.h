/* What the command asks of DuckDB, which the Python package provides. */
#ifndef CLI_DUCKDB_H
#define CLI_DUCKDB_H

#include "arguments.h"

typedef struct cli_duckdb {
    /* Starts the request's query. `rows` stays released if the query has no result. `plan` tells
     * that they are the lines of an EXPLAIN. */
    lakescan_status (*query)(const cli_request *request, struct ArrowArrayStream *rows, bool *plan,
                             lakescan_error *error);
    /* Writes `rows`, or with NULL the result of the request's query. It only borrows the stream. */
    lakescan_status (*write_parquet)(const cli_request *request, struct ArrowArrayStream *rows,
                                     const cli_output *output, lakescan_error *error);
} cli_duckdb;

#endif
