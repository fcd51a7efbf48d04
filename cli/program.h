/* The whole command. `main` calls it, and so does the Python package. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "duckdb.h"

/* Gives the exit status. `words` follow the program's name and end with NULL. It takes over the
 * process's signals and standard output. Without `duckdb`, a call that needs it replaces the
 * process with Python. */
int cli_program_run(char **words, const cli_duckdb *duckdb);

#endif
