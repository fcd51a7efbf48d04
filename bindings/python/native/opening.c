#include "opening.h"

#include <stdlib.h>
#include <string.h>

#include "blocking.h"
#include "filter.h"

typedef lakescan_status (*maker)(py_handle *made, const char *from, const lakescan_options *options,
                                 lakescan_error *error);

static PyObject *make_handle(py_kind kind, py_handle *parent, const char *from, PyObject *settings,
                             PyObject *provider, const lakescan_filter *filter, maker make) {
    py_handle *made = py_handle_create(kind, parent);
    if (!made) {
        return NULL;
    }
    lakescan_options *options = NULL;
    lakescan_error error;
    lakescan_status status = LAKESCAN_OK;
    py_handle *watched;
    if (py_handle_options(made, settings, provider, &options) &&
        py_blocking_choose(made, &watched)) {
        lakescan_options_set_filter(options, filter);
        const py_blocking blocking = py_blocking_begin(watched);
        status = make(made, from, options, &error);
        py_blocking_end(blocking);
    }
    lakescan_options_release(options);
    return py_handle_finish(made, status, &error);
}

/* The arguments are a handle of the kind `parent`, bytes, settings, a provider and perhaps a
 * filter. */
static PyObject *make_from(py_kind parent, py_kind kind, maker make, PyObject *arguments) {
    PyObject *object, *settings, *provider;
    const char *from;
    lakescan_filter *filter = NULL;
    if (!PyArg_ParseTuple(arguments, "OyO!O|O&", &object, &from, &PyDict_Type, &settings, &provider,
                          py_to_filter, &filter)) {
        return NULL;
    }
    py_handle *handle = py_handle_of(object, parent);
    return handle ? make_handle(kind, handle, from, settings, provider, filter, make) : NULL;
}

static lakescan_status make_context(py_handle *made, const char *Py_UNUSED(from),
                                    const lakescan_options *options, lakescan_error *error) {
    return lakescan_context_create(options, &made->context, error);
}

PyObject *py_create_context(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *settings;
    return PyArg_ParseTuple(arguments, "O!", &PyDict_Type, &settings)
               ? make_handle(PY_CONTEXT, NULL, NULL, settings, Py_None, NULL, make_context)
               : NULL;
}

static lakescan_status make_catalog(py_handle *made, const char *url,
                                    const lakescan_options *options, lakescan_error *error) {
    return lakescan_catalog_open(made->parent->context, url, options, &made->catalog, error);
}

PyObject *py_open_catalog(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from(PY_CONTEXT, PY_CATALOG, make_catalog, arguments);
}

static lakescan_status make_table(py_handle *made, const char *location,
                                  const lakescan_options *options, lakescan_error *error) {
    return lakescan_table_open(made->parent->context, location, options, &made->table, error);
}

PyObject *py_open_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from(PY_CONTEXT, PY_TABLE, make_table, arguments);
}

/* Each location in `from` ends with a zero, and an empty one ends them all. */
static lakescan_status make_list_table(py_handle *made, const char *from,
                                       const lakescan_options *options, lakescan_error *error) {
    size_t count = 0;
    for (const char *at = from; *at; at += strlen(at) + 1) {
        count++;
    }
    const char **locations = calloc(count + 1, sizeof *locations);
    if (!locations) {
        *error = (lakescan_error){LAKESCAN_OUT_OF_MEMORY, LAKESCAN_PHASE_OPEN, "out of memory"};
        return error->code;
    }
    for (size_t i = 0; i < count; i++, from += strlen(from) + 1) {
        locations[i] = from;
    }
    const lakescan_status status = lakescan_table_open_list(made->parent->context, locations, count,
                                                            options, &made->table, error);
    free(locations);
    return status;
}

PyObject *py_open_list(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *object, *locations, *settings, *provider;
    py_handle *context = PyArg_ParseTuple(arguments, "OSO!O", &object, &locations, &PyDict_Type,
                                          &settings, &provider)
                             ? py_handle_of(object, PY_CONTEXT)
                             : NULL;
    return context ? make_handle(PY_TABLE, context, PyBytes_AsString(locations), settings, provider,
                                 NULL, make_list_table)
                   : NULL;
}

static lakescan_status make_catalog_table(py_handle *made, const char *identifier,
                                          const lakescan_options *options, lakescan_error *error) {
    return lakescan_catalog_open_table(made->parent->catalog, identifier, options, &made->table,
                                       error);
}

PyObject *py_open_catalog_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from(PY_CATALOG, PY_TABLE, make_catalog_table, arguments);
}

static lakescan_status make_reopened(py_handle *made, const char *Py_UNUSED(from),
                                     const lakescan_options *options, lakescan_error *error) {
    return lakescan_table_reopen(made->parent->table, options, &made->table, error);
}

static lakescan_status make_scan(py_handle *made, const char *Py_UNUSED(from),
                                 const lakescan_options *options, lakescan_error *error) {
    return lakescan_scan_create(made->parent->table, options, &made->scan, error);
}

/* The arguments are a table, settings and perhaps a filter. */
static PyObject *make_from_table(py_kind kind, maker make, PyObject *arguments) {
    PyObject *object, *settings;
    lakescan_filter *filter = NULL;
    py_handle *table = PyArg_ParseTuple(arguments, "OO!|O&", &object, &PyDict_Type, &settings,
                                        py_to_filter, &filter)
                           ? py_handle_of(object, PY_TABLE)
                           : NULL;
    return table ? make_handle(kind, table, NULL, settings, Py_None, filter, make) : NULL;
}

PyObject *py_reopen_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from_table(PY_TABLE, make_reopened, arguments);
}

PyObject *py_scan_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from_table(PY_SCAN, make_scan, arguments);
}

/* `from` has a split's JSON on each line. */
static lakescan_status make_split_scan(py_handle *made, const char *from,
                                       const lakescan_options *options, lakescan_error *error) {
    size_t count = 1;
    for (const char *at = from; (at = strchr(at, '\n')) != NULL; at++) {
        count++;
    }
    lakescan_split **splits = calloc(count, sizeof *splits);
    if (!splits) {
        *error = (lakescan_error){LAKESCAN_OUT_OF_MEMORY, LAKESCAN_PHASE_BIND, "out of memory"};
        return error->code;
    }
    lakescan_status status = LAKESCAN_OK;
    const char *line = from;
    for (size_t i = 0; status == LAKESCAN_OK && i < count; i++) {
        const size_t length = strcspn(line, "\n");
        status = lakescan_split_parse(line, length, &splits[i], error);
        line += length + 1;
    }
    if (status == LAKESCAN_OK) {
        status = lakescan_scan_create_from_splits(made->parent->context,
                                                  (const lakescan_split *const *)splits, count,
                                                  options, &made->scan, error);
    }
    for (size_t i = 0; i < count; i++) {
        lakescan_split_release(splits[i]);
    }
    free(splits);
    return status;
}

PyObject *py_scan_splits(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return make_from(PY_CONTEXT, PY_SCAN, make_split_scan, arguments);
}
