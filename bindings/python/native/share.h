/* Lending a scan to an engine's compiled adapter, as source.h describes. */
#ifndef PY_SHARE_H
#define PY_SHARE_H

#include "handle.h"

PyObject *py_share(PyObject *module, PyObject *arguments);
PyObject *py_share_ctrl_c(PyObject *module, PyObject *arguments);

#endif
