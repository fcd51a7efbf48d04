#include "handle.h"

#include <stdlib.h>
#include <string.h>

#include "blocking.h"
#include "bridge.h"

typedef struct py_warning {
    struct py_warning *next;
    char message[];
} py_warning;

typedef struct holder {
    PyObject base;
    py_handle *handle;
} holder;

static PyTypeObject *holder_type;

py_handle *py_handle_create(py_kind kind, py_handle *parent) {
    py_handle *handle = calloc(1, sizeof *handle);
    if (!handle) {
        PyErr_NoMemory();
        return NULL;
    }
    handle->references = 1;
    handle->kind = kind;
    handle->parent = parent ? py_handle_retain(parent) : NULL;
    return handle;
}

py_handle *py_handle_of(PyObject *object, py_kind kind) {
    if (Py_TYPE(object) != holder_type || ((holder *)object)->handle->kind != kind) {
        PyErr_SetString(PyExc_TypeError, "the object is no handle of the right kind");
        return NULL;
    }
    return ((holder *)object)->handle;
}

py_handle *py_handle_reporter(py_handle *handle) {
    return handle->kind == PY_TASKS ? handle->parent : handle;
}

py_handle *py_handle_retain(py_handle *handle) {
    handle->references++;
    return handle;
}

static void free_warnings(py_warning *warning) {
    for (py_warning *next; warning; warning = next) {
        next = warning->next;
        free(warning);
    }
}

void py_handle_release(py_handle *handle) {
    if (!handle || atomic_fetch_sub(&handle->references, 1) != 1) {
        return;
    }
    switch (handle->kind) {
    case PY_CONTEXT: lakescan_context_release(handle->context); break;
    case PY_CATALOG: lakescan_catalog_release(handle->catalog); break;
    case PY_TABLE: lakescan_table_release(handle->table); break;
    case PY_SCAN: lakescan_scan_release(handle->scan); break;
    case PY_TASKS:
        lakescan_tasks_release(handle->tasks);
        py_unwatch(handle->watch, &handle->parent->interrupted);
        break;
    }
    if ((handle->provider || handle->probes) && Py_IsInitialized()) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        Py_XDECREF(handle->provider);
        Py_XDECREF(handle->probes);
        Py_XDECREF(handle->raised);
        PyGILState_Release(gil);
    }
    free_warnings(handle->warnings);
    py_handle_release(handle->parent);
    free(handle);
}

static void release_outside(py_handle *handle) {
    const py_blocking blocking = py_blocking_begin(NULL);
    py_handle_release(handle);
    py_blocking_end(blocking);
}

static void destroy_holder(PyObject *object) {
    PyObject_GC_UnTrack(object);
    release_outside(((holder *)object)->handle);
    PyObject_GC_Del(object);
    Py_DECREF((PyObject *)holder_type);
}

/* A probe may refer to its own scan. That cycle is garbage once no stream holds the handle. */
static int traverse_holder(PyObject *object, visitproc visit, void *arg) {
    const py_handle *handle = ((holder *)object)->handle;
    if (handle->references == 1) {
        Py_VISIT(handle->probes);
        Py_VISIT(handle->raised);
    }
    return 0;
}

bool py_handle_prepare(void) {
    /* ISO C has no cast from a function to the slots' void *. */
    const union {
        destructor destroy;
        traverseproc traverse;
        void *slot;
    } destroy = {.destroy = destroy_holder}, traverse = {.traverse = traverse_holder};
    PyType_Slot slots[] = {{Py_tp_dealloc, destroy.slot}, {Py_tp_traverse, traverse.slot}, {0}};
    PyType_Spec spec = {"lakescan._native.Handle", sizeof(holder), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    holder_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return holder_type != NULL;
}

PyObject *py_handle_wrap(py_handle *handle) {
    holder *made = PyObject_GC_New(holder, holder_type);
    if (!made) {
        release_outside(handle);
        return NULL;
    }
    made->handle = handle;
    PyObject_GC_Track(made);
    return &made->base;
}

PyObject *py_handle_finish(py_handle *handle, lakescan_status status, const lakescan_error *error) {
    if (PyErr_Occurred() || !py_handle_check(handle, status, error)) {
        release_outside(handle);
        return NULL;
    }
    return py_handle_wrap(handle);
}

static int warn_pending(void *handle) {
    const bool passed = py_handle_warn(handle);
    release_outside(handle);
    return passed ? 0 : -1;
}

/* Decoding threads call this, so it only queues the message. */
static void queue_warning(void *state, const char *message) {
    py_handle *handle = state;
    const size_t size = strlen(message) + 1;
    py_warning *warning = malloc(sizeof *warning + size);
    if (!warning) {
        return;
    }
    memcpy(warning->message, message, size);
    py_warning *before = handle->warnings;
    do {
        warning->next = before;
    } while (!atomic_compare_exchange_weak(&handle->warnings, &before, warning));
    if (handle->shared && !before && Py_IsInitialized() &&
        Py_AddPendingCall(warn_pending, py_handle_retain(handle)) < 0) {
        handle->references--; /* the engine holds another */
    }
}

static bool set_all(lakescan_options *options, PyObject *settings) {
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(settings, &at, &key, &value);) {
        const char *name, *text;
        lakescan_error error;
        if (!PyArg_Parse(key, "s", &name) || !PyArg_Parse(value, "s", &text)) {
            return false;
        }
        if (lakescan_options_set(options, name, text, &error) != LAKESCAN_OK) {
            return py_raise(&error);
        }
    }
    return true;
}

static lakescan_status provide(void *provider, const char *location, lakescan_options *credentials,
                               int64_t *expires, lakescan_error *error) {
    if (!Py_IsInitialized()) {
        return LAKESCAN_CANCELLED;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(provider, "(N)", py_text(location, strlen(location)));
    PyObject *settings;
    long long milliseconds;
    lakescan_status status = LAKESCAN_OK;
    if (result && PyArg_ParseTuple(result, "O!L", &PyDict_Type, &settings, &milliseconds) &&
        set_all(credentials, settings)) {
        *expires = milliseconds;
    } else if (PyErr_ExceptionMatches(PyExc_Exception)) {
        status = LAKESCAN_DENIED;
        py_exception_to_message(error);
    } else { /* such as KeyboardInterrupt */
        status = LAKESCAN_CANCELLED;
        py_exception_postpone();
    }
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return status;
}

bool py_handle_options(py_handle *handle, PyObject *settings, PyObject *provider,
                       lakescan_options **options) {
    lakescan_error error;
    if (lakescan_options_create(options, &error) != LAKESCAN_OK) {
        return py_raise(&error);
    }
    lakescan_options_set_warning_handler(*options, queue_warning, handle);
    lakescan_options_set_cancel_flag(*options, &handle->interrupted);
    if (provider != Py_None) {
        handle->provider = Py_NewRef(provider);
        lakescan_options_set_credential_provider(*options, provide, provider);
    }
    return set_all(*options, settings);
}

bool py_handle_warn(py_handle *handle) {
    py_warning *oldest = NULL;
    for (py_warning *warning = atomic_exchange(&handle->warnings, NULL), *next; warning;
         warning = next) {
        next = warning->next;
        warning->next = oldest;
        oldest = warning;
    }
    bool passed = true;
    for (const py_warning *warning = oldest; passed && warning; warning = warning->next) {
        passed =
            py_call("warn",
                    Py_BuildValue("(N)", py_text(warning->message, strlen(warning->message)))) >= 0;
    }
    free_warnings(oldest);
    return passed;
}

bool py_handle_check(py_handle *handle, lakescan_status status, const lakescan_error *error) {
    handle = py_handle_reporter(handle);
    const bool interrupted = handle->interrupted;
    if (handle->kind != PY_SCAN) {
        handle->interrupted = false; /* a scan serves one read, but the others live on */
    }
    if (Py_MakePendingCalls() < 0 || !py_handle_warn(handle)) {
        return false;
    }
    if (status == LAKESCAN_CANCELLED && interrupted) {
        /* On an engine's thread, where Python itself raises nothing. */
        PyErr_SetNone(PyExc_KeyboardInterrupt);
        return false;
    }
    if (status == PY_PROBE_RAISED && handle->raised) {
        PyErr_SetObject((PyObject *)Py_TYPE(handle->raised), handle->raised);
        return false;
    }
    return status == LAKESCAN_OK || py_raise(error);
}

bool py_handle_check_stream(py_handle *handle, const py_ending *ending) {
    const lakescan_error *failure = &ending->failure;
    if (ending->cause == PY_WARNING) {
        PyObject *message = py_text(failure->message, strlen(failure->message));
        return py_call("fail_by_warning", Py_BuildValue("(N)", message)) >= 0;
    }
    return py_handle_check(handle, failure->code, failure);
}
