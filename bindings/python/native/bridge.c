#include "bridge.h"

#include <stdio.h>
#include <string.h>

int py_call(const char *name, PyObject *arguments) {
    PyObject *module = arguments ? PyImport_ImportModule("lakescan._errors") : NULL;
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    const int truth = result ? PyObject_IsTrue(result) : -1;
    Py_XDECREF(result);
    Py_XDECREF(function);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return truth;
}

PyObject *py_raise(const lakescan_error *error) {
    py_call("fail", Py_BuildValue("ssN", lakescan_status_name(error->code),
                                  lakescan_phase_name(error->phase),
                                  py_text(error->message, strlen(error->message))));
    return NULL;
}

PyObject *py_text(const char *text, size_t length) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "backslashreplace");
}

static PyObject *take_exception(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback) {
        PyException_SetTraceback(value, traceback);
    }
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return value;
}

/* Takes `text`, which is NULL after an exception. */
static void write_message(PyObject *text, lakescan_error *error) {
    const char *message = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    snprintf(error->message, sizeof error->message, "%s", message ? message : "an exception");
    PyErr_Clear();
    Py_XDECREF(text);
}

void py_exception_to_message(lakescan_error *error) {
    PyObject *exception = take_exception();
    write_message(PyObject_Str(exception), error);
    Py_XDECREF(exception);
}

void py_exception_keep(PyObject **kept, lakescan_error *error) {
    PyObject *exception = take_exception();
    write_message(PyObject_Repr(exception), error);
    if (*kept) {
        Py_XDECREF(exception);
    } else {
        *kept = exception;
    }
}

static int raise_again(void *exception) {
    PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)exception), exception);
    Py_DECREF((PyObject *)exception);
    return -1;
}

void py_exception_postpone(void) {
    PyObject *exception = take_exception();
    if (Py_AddPendingCall(raise_again, exception) < 0) {
        Py_DECREF(exception);
    }
}
