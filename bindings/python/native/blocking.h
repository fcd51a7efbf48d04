/* Brackets a call into the library: other Python threads run meanwhile, and Ctrl-C reaches it. */
#ifndef PY_BLOCKING_H
#define PY_BLOCKING_H

#include "handle.h"

typedef struct py_blocking {
    PyGILState_STATE gil;        /* to be restored, if `thread` is set */
    PyThreadState *thread;       /* NULL if the GIL was not held */
    _Atomic(py_handle *) *watch; /* where the signal handler finds the handle; may be NULL */
    py_handle *handle;
} py_blocking;

/* Once, when the module loads. */
void py_blocking_prepare(void);

/* Gives `handle` if Ctrl-C is to cancel what this thread starts, else NULL. It needs the GIL. */
bool py_blocking_choose(py_handle *handle, py_handle **watched_handle);

/* Ctrl-C cancels the work of `handle` from the one call to the other. The place may be NULL. */
_Atomic(py_handle *) *py_watch(py_handle *handle);
void py_unwatch(_Atomic(py_handle *) *place, const py_handle *handle);

/* For any thread, with or without the GIL: Arrow's consumers differ. Ctrl-C cancels the work of
 * `handle`, which may be NULL. */
py_blocking py_blocking_begin(py_handle *handle);
void py_blocking_end(py_blocking blocking);

#endif
