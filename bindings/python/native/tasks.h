/* The module's functions for tasks. _native.pyi describes them. */
#ifndef PY_TASKS_H
#define PY_TASKS_H

#include "handle.h"

PyObject *py_start_tasks(PyObject *module, PyObject *arguments);
PyObject *py_next_task(PyObject *module, PyObject *arguments);

#endif
