#include "command_line.h"

#include "bridge.h"
#include "program.h"
#include "values.h"

static const char STREAM_CAPSULE[] = "arrow_array_stream";

/* Takes `arguments`, which is NULL after an exception. Gives NULL and fills `error` for one. */
static PyObject *call(const char *name, PyObject *arguments, lakescan_error *error) {
    PyObject *module = arguments ? PyImport_ImportModule("lakescan._command") : NULL;
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *result = function ? PyObject_CallObject(function, arguments) : NULL;
    if (!result) {
        const bool wrong_call = PyErr_ExceptionMatches(PyExc_ValueError);
        error->code = wrong_call ? LAKESCAN_INVALID_ARGUMENT : LAKESCAN_IO;
        py_exception_to_message(error);
    }
    Py_XDECREF(function);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return result;
}

static PyObject *settings_of(const cli_request *request) {
    return PyBytes_FromStringAndSize(request->given.data, (Py_ssize_t)request->given.length);
}

static lakescan_status query(const cli_request *request, struct ArrowArrayStream *rows, bool *plan,
                             lakescan_error *error) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result =
        call("query",
             Py_BuildValue("yNLN", request->query, settings_of(request), (long long)request->limit,
                           PyBool_FromLong(request->format != &cli_arrow_format)),
             error);
    const lakescan_status status = result ? LAKESCAN_OK : error->code;
    if (result && result != Py_None) {
        struct ArrowArrayStream *made =
            PyCapsule_GetPointer(PyTuple_GetItem(result, 0), STREAM_CAPSULE);
        *rows = *made;
        made->release = NULL;
        *plan = PyTuple_GetItem(result, 1) == Py_True;
    }
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return status;
}

static void end_loan(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

static PyObject *copy_rows(const cli_request *request, struct ArrowArrayStream *rows,
                           const cli_output *output, lakescan_error *error) {
    struct ArrowSchema schema;
    if (rows->get_schema(rows, &schema) != 0) {
        (void)LS_OUT_OF_MEMORY(error);
        return NULL;
    }
    PyObject *described = py_schema_to_tuple(&schema);
    schema.release(&schema);
    /* An exception's traceback may keep the capsule beyond this call. */
    static struct ArrowArrayStream lent;
    lent = *rows;
    lent.release = end_loan;
    return call("copy_rows",
                Py_BuildValue("NNNiy", PyCapsule_New(&lent, STREAM_CAPSULE, NULL), described,
                              settings_of(request), output->descriptor, output->name),
                error);
}

static lakescan_status write_parquet(const cli_request *request, struct ArrowArrayStream *rows,
                                     const cli_output *output, lakescan_error *error) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result =
        rows ? copy_rows(request, rows, output, error)
             : call("copy_query",
                    Py_BuildValue("yNLiy", request->query, settings_of(request),
                                  (long long)request->limit, output->descriptor, output->name),
                    error);
    const lakescan_status status = result ? LAKESCAN_OK : error->code;
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return status;
}

PyObject *py_run_command(PyObject *Py_UNUSED(module), PyObject *arguments) {
    static const cli_duckdb duckdb = {query, write_parquet};
    const Py_ssize_t count = PyTuple_Size(arguments);
    char **words = PyMem_Calloc((size_t)count + 1, sizeof *words);
    if (!words) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        words[i] = PyBytes_AsString(PyTuple_GetItem(arguments, i));
        if (!words[i]) {
            PyMem_Free(words);
            return NULL;
        }
    }
    PyThreadState *thread = PyEval_SaveThread();
    const int status = cli_program_run(words, &duckdb);
    PyEval_RestoreThread(thread);
    PyMem_Free(words);
    return PyLong_FromLong(status);
}
