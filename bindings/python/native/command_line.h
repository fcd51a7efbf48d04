/* The lakescan command, with lakescan._command as its DuckDB. */
#ifndef PY_COMMAND_LINE_H
#define PY_COMMAND_LINE_H

#include "handle.h"

PyObject *py_run_command(PyObject *module, PyObject *arguments);

#endif
