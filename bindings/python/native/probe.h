/* Probes that are Python functions, which the library's threads call. */
#ifndef PY_PROBE_H
#define PY_PROBE_H

#include "handle.h"

/* Once, when the module loads. */
void py_probe_prepare(void);

/* Whether this thread is inside a probe, so that it must not wait for the library's threads. */
bool py_probe_running(void);

/* The module's functions. _native.pyi describes them. */
PyObject *py_tighten_by_probe(PyObject *module, PyObject *arguments);
PyObject *py_stop_probes(PyObject *module, PyObject *arguments);

#endif
