#include "statistics.h"

#include "blocking.h"
#include "bridge.h"
#include "values.h"

static PyObject *describe(const lakescan_statistics *statistics) {
    struct ArrowSchema schema;
    struct ArrowArray values;
    lakescan_error error;
    if (lakescan_statistics_values(statistics, &schema, &values, &error) != LAKESCAN_OK) {
        return py_raise(&error);
    }
    PyObject *columns = PyList_New(0);
    int64_t count;
    for (size_t i = 0; columns && i < (size_t)schema.n_children; i++) {
        const struct ArrowSchema *type = schema.children[i];
        const lakescan_precision nulls = lakescan_statistics_null_count(statistics, i, &count);
        py_append(&columns, Py_BuildValue("N(Ni)(Ni)(Li)", py_schema_to_tuple(type),
                                          py_stored_value(type->format, values.children[i], 0),
                                          (int)lakescan_statistics_minimum(statistics, i),
                                          py_stored_value(type->format, values.children[i], 1),
                                          (int)lakescan_statistics_maximum(statistics, i),
                                          (long long)count, (int)nulls));
    }
    values.release(&values);
    schema.release(&schema);
    const lakescan_precision rows = lakescan_statistics_rows(statistics, &count);
    return columns ? Py_BuildValue("(Li)N", (long long)count, (int)rows, columns) : NULL;
}

PyObject *py_statistics(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *scan;
    py_handle *handle =
        PyArg_ParseTuple(arguments, "O", &scan) ? py_handle_of(scan, PY_SCAN) : NULL;
    py_handle *watched;
    if (!handle || !py_blocking_choose(handle, &watched)) {
        return NULL;
    }
    lakescan_statistics *statistics = NULL;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(watched);
    const lakescan_status status = lakescan_scan_statistics(handle->scan, &statistics, &error);
    py_blocking_end(blocking);
    PyObject *described = py_handle_check(handle, status, &error) ? describe(statistics) : NULL;
    lakescan_statistics_release(statistics);
    return described;
}
