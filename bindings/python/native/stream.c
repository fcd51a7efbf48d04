#include "stream.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "blocking.h"
#include "bridge.h"
#include "probe.h"

/* Looking for signals takes the GIL, which may mean waiting for another thread. */
enum { SIGNAL_MILLISECONDS = 50 };

typedef struct wrapper {
    struct ArrowArrayStream inner;
    py_handle *handle;
    py_handle *watched; /* `handle` if Ctrl-C cancels the stream, else NULL */
    pthread_t creator;  /* no other thread can be the one that runs Python's signal handlers */
    int64_t looked;     /* when it last ran them, in milliseconds */
    int failed;         /* the errno that ended the stream, or 0 */
    py_ending *ending;  /* the handle's, or the next */
    py_ending of_task;  /* a scan's tasks are read at the same time */
} wrapper;

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The stream fails in place of the exception from a warning or from a signal's handler. */
static int stop_for_exception(py_ending *ending) {
    ending->cause = PyErr_ExceptionMatches(PyExc_Warning) ? PY_WARNING : PY_SIGNAL_HANDLER;
    ending->failure =
        (lakescan_error){LAKESCAN_CANCELLED, LAKESCAN_PHASE_READ, "the scan was interrupted"};
    if (ending->cause == PY_WARNING) {
        py_exception_to_message(&ending->failure);
    } else {
        py_exception_postpone();
    }
    return ECANCELED;
}

/* Lets Python see the warnings and signals that have come meanwhile. */
static int consult_python(wrapper *self) {
    py_handle *reporter = py_handle_reporter(self->handle);
    const int64_t now = milliseconds();
    const bool due =
        now - self->looked >= SIGNAL_MILLISECONDS && pthread_equal(self->creator, pthread_self());
    if (!(due || reporter->warnings) || !Py_IsInitialized()) {
        return 0;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int failed = PyErr_CheckSignals() == 0 && py_handle_warn(reporter)
                           ? 0
                           : stop_for_exception(self->ending);
    PyGILState_Release(gil);
    self->looked = milliseconds();
    return failed;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    wrapper *self = stream->private_data;
    const int failed = self->inner.get_schema(&self->inner, out);
    if (failed && !self->failed) {
        self->failed = failed;
        lakescan_stream_error(&self->inner, &self->ending->failure);
    }
    return failed;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    wrapper *self = stream->private_data;
    *out = (struct ArrowArray){0};
    if (self->failed) {
        return self->failed;
    }
    const py_blocking blocking = py_blocking_begin(self->watched);
    self->failed = self->inner.get_next(&self->inner, out);
    py_blocking_end(blocking);
    if (self->failed) {
        lakescan_stream_error(&self->inner, &self->ending->failure);
    } else if ((self->failed = consult_python(self)) != 0 && out->release) {
        out->release(out);
    }
    return self->failed;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const wrapper *self = stream->private_data;
    return self->failed ? self->ending->failure.message : NULL;
}

/* pyarrow.table() releases an interrupted stream while its own OSError is on the way out. Raising
 * now, as a `finally` block could, lets the caller catch the KeyboardInterrupt that caused it. */
static void prefer_interrupt(void) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (PyErr_Occurred()) {
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        if (Py_MakePendingCalls() == 0) {
            PyErr_Restore(type, value, traceback);
        } else {
            Py_XDECREF(type);
            Py_XDECREF(value);
            Py_XDECREF(traceback);
        }
    }
    PyGILState_Release(gil);
}

static void *free_wrapper(void *state) {
    wrapper *self = state;
    self->inner.release(&self->inner);
    py_handle_release(self->handle);
    free(self);
    return NULL;
}

static void release(struct ArrowArrayStream *stream) {
    wrapper *self = stream->private_data;
    stream->release = NULL;
    /* The garbage collector can run within a probe, on a thread that the stream would wait for. */
    pthread_t thread;
    if (py_probe_running() && pthread_create(&thread, NULL, free_wrapper, self) == 0) {
        pthread_detach(thread);
        return;
    }
    const bool interrupted =
        self->failed == ECANCELED && pthread_equal(self->creator, pthread_self());
    const py_blocking blocking = py_blocking_begin(NULL);
    free_wrapper(self);
    py_blocking_end(blocking);
    if (interrupted && Py_IsInitialized()) {
        prefer_interrupt();
    }
}

/* Defines a function that moves an Arrow structure to the heap, and into a capsule. */
#define DEFINE_CAPSULE(function, structure, name)                                                  \
    static void function##_destroy(PyObject *capsule) {                                            \
        struct structure *held = PyCapsule_GetPointer(capsule, name);                              \
        if (held->release) {                                                                       \
            held->release(held);                                                                   \
        }                                                                                          \
        free(held);                                                                                \
    }                                                                                              \
    static PyObject *function(struct structure *given) {                                           \
        struct structure *held = malloc(sizeof *held);                                             \
        PyObject *capsule = held ? PyCapsule_New(held, name, function##_destroy) : NULL;           \
        if (!capsule) {                                                                            \
            given->release(given);                                                                 \
            free(held);                                                                            \
            return PyErr_NoMemory();                                                               \
        }                                                                                          \
        *held = *given;                                                                            \
        return capsule;                                                                            \
    }

DEFINE_CAPSULE(hold_schema, ArrowSchema, "arrow_schema")
DEFINE_CAPSULE(hold_array, ArrowArray, "arrow_array")
DEFINE_CAPSULE(hold_stream, ArrowArrayStream, "arrow_array_stream")

PyObject *py_schema_capsule(struct ArrowSchema *schema) {
    return hold_schema(schema);
}

PyObject *py_array_capsule(struct ArrowArray *array) {
    return hold_array(array);
}

PyObject *py_stream_capsule(py_handle *handle, py_handle *watched,
                            struct ArrowArrayStream *stream) {
    wrapper *self = malloc(sizeof *self);
    if (!self) {
        stream->release(stream);
        return PyErr_NoMemory();
    }
    *self = (wrapper){
        *stream,        py_handle_retain(handle),
        watched,        pthread_self(),
        milliseconds(), .ending = handle->kind == PY_TASKS ? &self->of_task : &handle->ending};
    return hold_stream(
        &(struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self});
}

struct ArrowArrayStream *py_stream_of(PyObject *capsule) {
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (stream && stream->release != release) {
        PyErr_SetString(PyExc_ValueError, "the stream has been consumed, or is not lakescan's");
        return NULL;
    }
    return stream;
}

static bool check(const wrapper *self) {
    return py_handle_check_stream(self->handle, self->ending);
}

bool py_stream_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    *schema = (struct ArrowSchema){0};
    return get_schema(stream, schema) == 0 || check(stream->private_data);
}

bool py_stream_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    return get_next(stream, batch) == 0 || check(stream->private_data);
}
