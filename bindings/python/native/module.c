/* lakescan._native: the C API as functions over handles. _native.pyi describes each. */
#include "blocking.h"

#include <string.h>

#include "bridge.h"
#include "command_line.h"
#include "filter.h"
#include "opening.h"
#include "probe.h"
#include "settings.h"
#include "share.h"
#include "statistics.h"
#include "stream.h"
#include "tasks.h"
#include "values.h"

/* ---- Tables ---- */

static PyObject *describe_table(PyObject *Py_UNUSED(module), PyObject *object) {
    const py_handle *handle = py_handle_of(object, PY_TABLE);
    return handle ? Py_BuildValue("sL", lakescan_table_format(handle->table),
                                  (long long)lakescan_table_version(handle->table))
                  : NULL;
}

static PyObject *table_schema(PyObject *Py_UNUSED(module), PyObject *object) {
    const py_handle *handle = py_handle_of(object, PY_TABLE);
    struct ArrowSchema schema;
    lakescan_error error;
    if (!handle) {
        return NULL;
    }
    return lakescan_table_schema(handle->table, &schema, &error) == LAKESCAN_OK
               ? py_schema_capsule(&schema)
               : py_raise(&error);
}

/* ---- Scans ---- */

static PyObject *scan_schema(PyObject *Py_UNUSED(module), PyObject *object) {
    const py_handle *handle = py_handle_of(object, PY_SCAN);
    struct ArrowSchema schema;
    lakescan_error error;
    if (!handle) {
        return NULL;
    }
    return lakescan_scan_schema(handle->scan, &schema, &error) == LAKESCAN_OK
               ? py_schema_capsule(&schema)
               : py_raise(&error);
}

static PyObject *cancel(PyObject *Py_UNUSED(module), PyObject *object) {
    const py_handle *handle = py_handle_of(object, PY_SCAN);
    if (!handle) {
        return NULL;
    }
    lakescan_scan_cancel(handle->scan);
    Py_RETURN_NONE;
}

static PyObject *count(PyObject *Py_UNUSED(module), PyObject *object) {
    py_handle *handle = py_handle_of(object, PY_SCAN), *watched;
    if (!handle || !py_blocking_choose(handle, &watched)) {
        return NULL;
    }
    int64_t rows = 0;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(watched);
    const lakescan_status status = lakescan_scan_count(handle->scan, &rows, &error);
    py_blocking_end(blocking);
    return py_handle_check(handle, status, &error) ? PyLong_FromLongLong(rows) : NULL;
}

static PyObject *metrics(PyObject *Py_UNUSED(module), PyObject *object) {
    const py_handle *handle = py_handle_of(object, PY_SCAN);
    PyObject *pairs = handle ? PyList_New(0) : NULL;
    const char *name;
    for (size_t i = 0; pairs && (name = lakescan_metric_name(i)) != NULL; i++) {
        py_append(&pairs,
                  Py_BuildValue("sL", name, (long long)lakescan_scan_metric(handle->scan, name)));
    }
    return pairs;
}

static PyObject *split_to_tuple(const lakescan_split *split) {
    char *json = NULL;
    lakescan_error error;
    if (lakescan_split_serialize(split, &json, &error) != LAKESCAN_OK) {
        return py_raise(&error);
    }
    const char *path = lakescan_split_path(split);
    PyObject *tuple =
        Py_BuildValue("nyNL", (Py_ssize_t)lakescan_split_partition(split), json,
                      PyUnicode_DecodeFSDefault(path), (long long)lakescan_split_size(split));
    lakescan_free(json);
    return tuple;
}

static PyObject *plan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object;
    Py_ssize_t partitions;
    if (!PyArg_ParseTuple(arguments, "On", &object, &partitions)) {
        return NULL;
    }
    py_handle *handle = py_handle_of(object, PY_SCAN), *watched;
    if (!handle || !py_blocking_choose(handle, &watched)) {
        return NULL;
    }
    lakescan_plan *made = NULL;
    lakescan_error error;
    py_blocking blocking = py_blocking_begin(watched);
    lakescan_status status = lakescan_scan_plan(handle->scan, &made, &error);
    if (status == LAKESCAN_OK && partitions > 0) {
        status = lakescan_plan_balance(made, (size_t)partitions, &error);
    }
    py_blocking_end(blocking);
    PyObject *splits = py_handle_check(handle, status, &error) ? PyList_New(0) : NULL;
    for (bool more = true; splits && more;) {
        lakescan_split *split = NULL;
        blocking = py_blocking_begin(watched);
        status = lakescan_plan_next(made, &split, &error);
        py_blocking_end(blocking);
        more = split != NULL;
        if (!py_handle_check(handle, status, &error)) {
            Py_CLEAR(splits);
        } else if (more) {
            py_append(&splits, split_to_tuple(split));
        }
        lakescan_split_release(split);
    }
    blocking = py_blocking_begin(NULL);
    lakescan_plan_release(made);
    py_blocking_end(blocking);
    return splits;
}

/* ---- Streams ---- */

typedef struct starter {
    const char *name;
    py_kind kind;
    union {
        lakescan_status (*of_catalog)(const lakescan_catalog *, const char *,
                                      struct ArrowArrayStream *, lakescan_error *);
        lakescan_status (*of_table)(const lakescan_table *, struct ArrowArrayStream *,
                                    lakescan_error *);
        lakescan_status (*of_scan)(lakescan_scan *, struct ArrowArrayStream *, lakescan_error *);
    };
} starter;

static const starter STARTERS[] = {
    {"namespaces", PY_CATALOG, .of_catalog = lakescan_catalog_namespaces},
    {"tables", PY_CATALOG, .of_catalog = lakescan_catalog_tables},
    {"columns", PY_TABLE, .of_table = lakescan_table_columns},
    {"info", PY_TABLE, .of_table = lakescan_table_info},
    {"history", PY_TABLE, .of_table = lakescan_table_history},
    {"rows", PY_SCAN, .of_scan = lakescan_scan_stream},
    {"files", PY_SCAN, .of_scan = lakescan_scan_files},
    {"plain_files", PY_SCAN, .of_scan = lakescan_scan_plain_files},
    {"explain", PY_SCAN, .of_scan = lakescan_scan_explain},
};

static PyObject *start(const starter *how, PyObject *object, const char *parent) {
    py_handle *handle = py_handle_of(object, how->kind), *watched;
    if (!handle || !py_blocking_choose(handle, &watched)) {
        return NULL;
    }
    struct ArrowArrayStream stream;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(watched);
    const lakescan_status status =
        how->kind == PY_SCAN    ? how->of_scan(handle->scan, &stream, &error)
        : how->kind == PY_TABLE ? how->of_table(handle->table, &stream, &error)
                                : how->of_catalog(handle->catalog, parent, &stream, &error);
    py_blocking_end(blocking);
    /* Only a scan's streams have work left to do. */
    watched = how->kind == PY_SCAN ? watched : NULL;
    PyObject *made = status == LAKESCAN_OK ? py_stream_capsule(handle, watched, &stream) : NULL;
    if (!PyErr_Occurred() && !py_handle_check(handle, status, &error)) {
        Py_CLEAR(made);
    }
    return made;
}

static PyObject *stream(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object;
    const char *name, *parent = NULL;
    if (!PyArg_ParseTuple(arguments, "Os|z", &object, &name, &parent)) {
        return NULL;
    }
    for (size_t i = 0; i < sizeof STARTERS / sizeof *STARTERS; i++) {
        if (strcmp(name, STARTERS[i].name) == 0) {
            return start(&STARTERS[i], object, parent);
        }
    }
    return PyErr_Format(PyExc_ValueError, "no stream is called %s", name);
}

static PyObject *check_stream(PyObject *Py_UNUSED(module), PyObject *object) {
    py_handle *handle = py_handle_of(object, PY_SCAN);
    if (handle && handle->ending.cause == PY_SIGNAL_HANDLER) {
        /* The handler's exception is due, or is the one that the caller has in hand. */
        return Py_MakePendingCalls() == 0 ? Py_NewRef(Py_None) : NULL;
    }
    return handle && py_handle_check_stream(handle, &handle->ending) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *next_batch(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream *from = py_stream_of(capsule);
    struct ArrowArray batch;
    if (!from || !py_stream_next(from, &batch)) {
        return NULL;
    }
    return batch.release ? py_array_capsule(&batch) : Py_NewRef(Py_None);
}

static PyObject *read_listing(PyObject *Py_UNUSED(module), PyObject *capsule) {
    struct ArrowArrayStream *from = py_stream_of(capsule);
    struct ArrowSchema schema;
    if (!from || !py_stream_schema(from, &schema)) {
        return NULL;
    }
    PyObject *rows = py_listing_to_rows(from, &schema);
    PyObject *both = rows ? Py_BuildValue("NN", py_schema_to_tuple(&schema), rows) : NULL;
    schema.release(&schema);
    return both;
}

static PyObject *describe_schema(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, "arrow_schema");
    if (schema && !schema->release) {
        return PyErr_Format(PyExc_ValueError, "the schema has been consumed");
    }
    return schema ? py_schema_to_tuple(schema) : NULL;
}

/* ---- The module ---- */

#define FUNCTION(name, flags)                                                                      \
    { #name, name, flags, NULL }
#define EXTERNAL(name)                                                                             \
    { #name, py_##name, METH_VARARGS, NULL }

static PyMethodDef FUNCTIONS[] = {
    EXTERNAL(knows_setting),
    EXTERNAL(is_setting),
    EXTERNAL(create_context),
    EXTERNAL(open_catalog),
    EXTERNAL(open_table),
    EXTERNAL(open_list),
    EXTERNAL(open_catalog_table),
    EXTERNAL(reopen_table),
    EXTERNAL(scan_table),
    EXTERNAL(scan_splits),
    EXTERNAL(filter_test),
    EXTERNAL(filter_in_arrow),
    EXTERNAL(filter_logic),
    EXTERNAL(filter_parse),
    EXTERNAL(filter_format),
    EXTERNAL(tighten),
    EXTERNAL(tighten_by_probe),
    EXTERNAL(stop_probes),
    EXTERNAL(start_tasks),
    EXTERNAL(next_task),
    EXTERNAL(statistics),
    EXTERNAL(share),
    EXTERNAL(share_ctrl_c),
    EXTERNAL(run_command),
    FUNCTION(describe_table, METH_O),
    FUNCTION(table_schema, METH_O),
    FUNCTION(scan_schema, METH_O),
    FUNCTION(cancel, METH_O),
    FUNCTION(count, METH_O),
    FUNCTION(metrics, METH_O),
    FUNCTION(plan, METH_VARARGS),
    FUNCTION(stream, METH_VARARGS),
    FUNCTION(check_stream, METH_O),
    FUNCTION(next_batch, METH_O),
    FUNCTION(read_listing, METH_O),
    FUNCTION(describe_schema, METH_O),
    {0},
};

static PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "lakescan._native", .m_size = -1,
                             .m_methods = FUNCTIONS};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = py_handle_prepare() ? PyModule_Create(&MODULE) : NULL;
    if (module && PyModule_AddStringConstant(module, "version", lakescan_version()) < 0) {
        Py_CLEAR(module);
    }
    py_blocking_prepare();
    py_probe_prepare();
    return module;
}
