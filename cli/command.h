/* Carrying out a command. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "duckdb.h"

/* Writes the answer to `output`, which it leaves uncommitted. It adds to the request's settings.
 * `duckdb` may be NULL unless the request has a query or asks for Parquet. */
lakescan_status cli_command_run(const cli_request *request, const cli_duckdb *duckdb,
                                cli_output *output, lakescan_error *error);

#endif
