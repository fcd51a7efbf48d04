/* Calls from the extension to the package's Python code, and exceptions. All need the GIL. */
#ifndef PY_BRIDGE_H
#define PY_BRIDGE_H

#include "handle.h"

/* Calls a function of lakescan._errors, and gives 1 or 0 for its result's truth, or -1 for an
 * exception. It takes `arguments`, which is NULL after an exception. */
int py_call(const char *name, PyObject *arguments);

/* Raises the exception for `error`, and gives NULL. */
PyObject *py_raise(const lakescan_error *error);

/* Messages may quote bytes that are not UTF-8. */
PyObject *py_text(const char *text, size_t length);

/* An exception cannot pass through C code. This clears the current one, and writes its text. */
void py_exception_to_message(lakescan_error *error);

/* The same, with its class, and stores the exception in `*kept` unless one is there already. */
void py_exception_keep(PyObject **kept, lakescan_error *error);

/* This clears it, and raises it again as soon as the main thread is back in Python. */
void py_exception_postpone(void);

#endif
