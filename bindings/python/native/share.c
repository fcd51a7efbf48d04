#include "share.h"

#include <stdlib.h>

#include "blocking.h"
#include "bridge.h"
#include "source.h"

static const char CAPSULE[] = "lakescan_source";

/* The function is not the handle's: it keeps the handles of derived scans, which keep this one. */
typedef struct shared {
    lakescan_source source;
    atomic_size_t references;
    py_handle *handle;
    PyObject *on_start;
} shared;

static void retain(void *state) {
    ((shared *)state)->references++;
}

static void release(void *state) {
    shared *self = state;
    if (atomic_fetch_sub(&self->references, 1) != 1) {
        return;
    }
    const py_blocking blocking = py_blocking_begin(NULL);
    py_handle_release(self->handle);
    py_blocking_end(blocking);
    if (Py_IsInitialized()) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(self->on_start);
        PyGILState_Release(gil);
    }
    free(self);
}

static void started(void *state, lakescan_scan *derived) {
    const shared *self = state;
    if (!Py_IsInitialized()) {
        return;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    py_handle *made = py_handle_create(PY_SCAN, self->handle);
    if (made) {
        made->scan = lakescan_scan_retain(derived);
    }
    PyObject *object = made ? py_handle_wrap(made) : NULL;
    PyObject *result = object ? PyObject_CallFunction(self->on_start, "N", object) : NULL;
    if (!result) { /* such as KeyboardInterrupt */
        py_exception_postpone();
    }
    Py_XDECREF(result);
    PyGILState_Release(gil);
}

static void destroy_capsule(PyObject *capsule) {
    release(PyCapsule_GetPointer(capsule, CAPSULE));
}

PyObject *py_share(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object, *on_start;
    py_handle *handle = PyArg_ParseTuple(arguments, "OO", &object, &on_start)
                            ? py_handle_of(object, PY_SCAN)
                            : NULL;
    if (!handle) {
        return NULL;
    }
    shared *self = malloc(sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    handle->shared = true;
    *self = (shared){{handle->scan, self, retain, release, started},
                     1,
                     py_handle_retain(handle),
                     Py_NewRef(on_start)};
    PyObject *capsule = PyCapsule_New(self, CAPSULE, destroy_capsule);
    if (!capsule) {
        release(self);
    }
    return capsule;
}

static void *watch(volatile int *flag) {
    if (!Py_IsInitialized()) {
        return NULL;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int cancels = py_call("interrupt_cancels", PyTuple_New(0));
    if (cancels < 0) {
        py_exception_postpone();
    }
    PyGILState_Release(gil);
    return cancels > 0 ? py_watch(flag) : NULL;
}

static void unwatch(void *place, volatile int *flag) {
    py_unwatch(place, flag);
}

PyObject *py_share_ctrl_c(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    static lakescan_ctrl_c ctrl_c = {watch, unwatch};
    return PyCapsule_New(&ctrl_c, "lakescan_ctrl_c", NULL);
}
