/* The module's function for a scan's statistics. _native.pyi describes it. */
#ifndef PY_STATISTICS_H
#define PY_STATISTICS_H

#include "handle.h"

PyObject *py_statistics(PyObject *module, PyObject *arguments);

#endif
