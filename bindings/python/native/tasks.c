#include "tasks.h"

#include "blocking.h"
#include "stream.h"

PyObject *py_start_tasks(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object;
    Py_ssize_t threads;
    py_handle *scan =
        PyArg_ParseTuple(arguments, "On", &object, &threads) ? py_handle_of(object, PY_SCAN) : NULL;
    py_handle *watched;
    py_handle *made =
        scan && py_blocking_choose(scan, &watched) ? py_handle_create(PY_TASKS, scan) : NULL;
    if (!made) {
        return NULL;
    }
    /* Ctrl-C raises only on the main thread, and must also stop those that are between calls. */
    made->watch = watched ? py_watch(&watched->interrupted) : NULL;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(NULL);
    const lakescan_status status =
        lakescan_scan_tasks(scan->scan, (size_t)threads, &made->tasks, &error);
    py_blocking_end(blocking);
    return py_handle_finish(made, status, &error);
}

PyObject *py_next_task(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object;
    py_handle *handle =
        PyArg_ParseTuple(arguments, "O", &object) ? py_handle_of(object, PY_TASKS) : NULL;
    if (!handle) {
        return NULL;
    }
    struct ArrowArrayStream task = {0};
    int64_t index = 0;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(NULL);
    const lakescan_status status = lakescan_tasks_next(handle->tasks, &task, &index, &error);
    py_blocking_end(blocking);
    PyObject *made =
        task.release ? Py_BuildValue("LN", (long long)index, py_stream_capsule(handle, NULL, &task))
                     : Py_NewRef(Py_None);
    if (made && !py_handle_check(handle, status, &error)) {
        Py_CLEAR(made);
    }
    return made;
}
