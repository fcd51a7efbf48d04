/* Brackets a call into the library: other Python threads run meanwhile, and Ctrl-C reaches it. */
#ifndef PY_BLOCKING_H
#define PY_BLOCKING_H

#include "handle.h"

typedef struct py_blocking {
    PyGILState_STATE gil;  /* to be restored, if `thread` is set */
    PyThreadState *thread; /* NULL if the GIL was not held */
    py_watched *watch;     /* where the signal handler finds the flag; may be NULL */
    volatile int *flag;
} py_blocking;

/* Once, when the module loads. */
void py_blocking_prepare(void);

/* Gives `handle` if Ctrl-C is to cancel what this thread starts, else NULL. It needs the GIL. */
bool py_blocking_choose(py_handle *handle, py_handle **watched_handle);

/* Ctrl-C sets `flag` from the one call to the other. The place may be NULL. */
py_watched *py_watch(volatile int *flag);
void py_unwatch(py_watched *place, const volatile int *flag);

/* For any thread, with or without the GIL: Arrow's consumers differ. Ctrl-C cancels the work of
 * `handle`, which may be NULL. */
py_blocking py_blocking_begin(py_handle *handle);
void py_blocking_end(py_blocking blocking);

#endif
