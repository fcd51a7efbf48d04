/* The module's functions that make handles. _native.pyi describes them. */
#ifndef PY_OPENING_H
#define PY_OPENING_H

#include "handle.h"

PyObject *py_create_context(PyObject *module, PyObject *arguments);
PyObject *py_open_catalog(PyObject *module, PyObject *arguments);
PyObject *py_open_table(PyObject *module, PyObject *arguments);
PyObject *py_open_catalog_table(PyObject *module, PyObject *arguments);
PyObject *py_open_list(PyObject *module, PyObject *arguments);
PyObject *py_reopen_table(PyObject *module, PyObject *arguments);
PyObject *py_scan_table(PyObject *module, PyObject *arguments);
PyObject *py_scan_splits(PyObject *module, PyObject *arguments);

#endif
