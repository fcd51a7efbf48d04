/* Handing a call to the Python package's copy of the command, which can reach DuckDB. */
#ifndef CLI_PYTHON_H
#define CLI_PYTHON_H

#include "base/error.h"

/* Replaces the process, and returns only if that fails. `purpose` is what needs DuckDB. */
lakescan_status cli_python_take_over(char **words, const char *purpose, lakescan_error *error);

#endif
