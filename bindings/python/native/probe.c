/* A finalizing Python ends or parks each thread that asks for the GIL, and a stream would wait for
 * that thread for ever. So probes stop before then, and from there on keep every row. */
#include "probe.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "blocking.h"
#include "bridge.h"
#include "filter.h"
#include "stream.h"

typedef struct probe {
    py_handle *handle;
    PyObject *function; /* the handle holds the reference */
} probe;

static atomic_bool stopped;
static atomic_int running;
static _Thread_local int running_here;

static void start_child(void) {
    running = running_here;
}

void py_probe_prepare(void) {
    pthread_atfork(NULL, NULL, start_child);
}

bool py_probe_running(void) {
    return running_here > 0;
}

static void end_schema_loan(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void end_array_loan(struct ArrowArray *array) {
    array->release = NULL;
}

static bool call(PyObject *function, struct ArrowSchema type, struct ArrowArray values,
                 uint8_t *keep) {
    type.release = end_schema_loan;
    values.release = end_array_loan;
    PyObject *schema = py_schema_capsule(&type);
    PyObject *mask =
        schema ? PyObject_CallFunction(function, "NN", schema, py_array_capsule(&values)) : NULL;
    char *bits;
    Py_ssize_t size;
    const bool given = mask && PyBytes_AsStringAndSize(mask, &bits, &size) == 0;
    for (Py_ssize_t i = 0; given && i < size && i * 8 < values.length; i++) {
        keep[i] &= (uint8_t)bits[i];
    }
    Py_XDECREF(mask);
    return given;
}

static lakescan_status test(void *state, const struct ArrowSchema *type,
                            const struct ArrowArray *values, uint8_t *keep, lakescan_error *error) {
    const probe *self = state;
    lakescan_status status = LAKESCAN_OK;
    running++;
    running_here++;
    if (!stopped) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        const bool failed = !call(self->function, *type, *values, keep);
        if (failed && PyErr_ExceptionMatches(PyExc_Exception)) {
            status = PY_PROBE_RAISED;
            py_exception_keep(&self->handle->raised, error);
        } else if (failed) { /* such as KeyboardInterrupt */
            status = LAKESCAN_CANCELLED;
            py_exception_postpone();
        }
        PyGILState_Release(gil);
    }
    running_here--;
    running--;
    return status;
}

static PyObject *add_probe(py_handle *handle, const lakescan_operand *column, PyObject *function) {
    if (!handle->probes) {
        handle->probes = PyList_New(0);
    }
    if (!handle->probes || PyList_Append(handle->probes, function) < 0) {
        return NULL;
    }
    probe *state = malloc(sizeof *state);
    if (!state) {
        return PyErr_NoMemory();
    }
    *state = (probe){handle, function};
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(NULL);
    const lakescan_status status = lakescan_scan_tighten_by_probe(
        handle->scan, column, &(lakescan_probe){sizeof(lakescan_probe), state, test, free}, &error);
    py_blocking_end(blocking);
    return status == LAKESCAN_OK ? Py_NewRef(Py_None) : py_raise(&error);
}

PyObject *py_tighten_by_probe(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *scan, *function;
    lakescan_operand column = {0};
    py_handle *handle =
        PyArg_ParseTuple(arguments, "OO&O", &scan, py_to_operand, &column, &function)
            ? py_handle_of(scan, PY_SCAN)
            : NULL;
    PyObject *result = handle ? add_probe(handle, &column, function) : NULL;
    py_operand_free(&column);
    return result;
}

PyObject *py_stop_probes(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    stopped = true;
    while (running > running_here) {
        const py_blocking blocking = py_blocking_begin(NULL);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        py_blocking_end(blocking);
        if (PyErr_CheckSignals() < 0) {
            return NULL;
        }
    }
    Py_RETURN_NONE;
}
