/* The module's functions that ask about the names of settings. _native.pyi describes them. */
#ifndef PY_SETTINGS_H
#define PY_SETTINGS_H

#include "bridge.h"

PyObject *py_knows_setting(PyObject *module, PyObject *arguments);
PyObject *py_is_setting(PyObject *module, PyObject *arguments);

#endif
