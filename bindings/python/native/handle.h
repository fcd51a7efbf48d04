/* A context, catalog, table, scan or list of tasks, with what the library calls back for it. Python
 * holds one in an object. Streams count their references without the GIL, since any thread may
 * release one. */
#ifndef PY_HANDLE_H
#define PY_HANDLE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "lakescan/lakescan.h"

typedef enum py_kind { PY_CONTEXT, PY_CATALOG, PY_TABLE, PY_SCAN, PY_TASKS } py_kind;

typedef enum py_cause { PY_LIBRARY, PY_WARNING, PY_SIGNAL_HANDLER } py_cause;

/* What ended a stream. */
typedef struct py_ending {
    lakescan_error failure; /* LAKESCAN_OK until then */
    py_cause cause;
} py_ending;

/* The status with which a probe's exception passes through the library. */
#define PY_PROBE_RAISED LAKESCAN_INVALID_ARGUMENT

/* A place in which the handler of Ctrl-C finds a cancel flag. */
typedef _Atomic(volatile int *) py_watched;

typedef struct py_handle {
    atomic_size_t references;
    struct py_handle *parent; /* what it was made from; NULL for a context */
    py_kind kind;
    union {
        lakescan_context *context;
        lakescan_catalog *catalog;
        lakescan_table *table;
        lakescan_scan *scan;
        lakescan_tasks *tasks;
    };
    PyObject *provider;                    /* of credentials; NULL if it has none of its own */
    volatile int interrupted;              /* the library's cancel flag, which Ctrl-C sets */
    _Atomic(struct py_warning *) warnings; /* not yet passed to Python, the newest first */
    bool shared;       /* an engine reads it, and makes no call that would warn */
    PyObject *probes;  /* a list of a scan's; may be NULL */
    PyObject *raised;  /* the first exception of one of those, or NULL */
    py_watched *watch; /* of tasks: where Ctrl-C finds their scan, or NULL */
    py_ending ending;  /* of a scan's stream; a task has its own */
} py_handle;

/* Once, when the module loads. It raises where it fails. */
bool py_handle_prepare(void);

/* These two need the GIL, and raise where they give NULL. */
py_handle *py_handle_create(py_kind kind, py_handle *parent);
py_handle *py_handle_of(PyObject *object, py_kind kind);

py_handle *py_handle_retain(py_handle *handle);

/* Call it without the GIL: the last release waits for threads. */
void py_handle_release(py_handle *handle);

/* Takes `handle`: gives its object, or raises. */
PyObject *py_handle_wrap(py_handle *handle);

/* Ends the making of `handle`, and takes it: gives its object, or raises. */
PyObject *py_handle_finish(py_handle *handle, lakescan_status status, const lakescan_error *error);

/* Makes the options for `handle` of a dictionary of str, and a provider that may be None. */
bool py_handle_options(py_handle *handle, PyObject *settings, PyObject *provider,
                       lakescan_options **options);

/* Tasks have the cancel flag, the warnings and the probes of their scan. This gives that scan, or
 * any other handle itself. */
py_handle *py_handle_reporter(py_handle *handle);

/* Passes waiting warnings to Python, which may raise. */
bool py_handle_warn(py_handle *handle);

/* Ends a call: raises what a signal's handler or a warning raises, else `error`. */
bool py_handle_check(py_handle *handle, lakescan_status status, const lakescan_error *error);

/* The same for whatever ended a stream of the handle. */
bool py_handle_check_stream(py_handle *handle, const py_ending *ending);

#endif
