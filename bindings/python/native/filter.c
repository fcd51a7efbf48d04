#include "filter.h"

#include <stdlib.h>
#include <string.h>

#include "blocking.h"
#include "bridge.h"
#include "values.h"

static const char FILTER[] = "lakescan.filter";

static void destroy_filter(PyObject *capsule) {
    lakescan_filter_release(PyCapsule_GetPointer(capsule, FILTER));
}

static PyObject *finish(lakescan_status status, lakescan_filter *filter,
                        const lakescan_error *error) {
    if (status != LAKESCAN_OK) {
        return py_raise(error);
    }
    PyObject *capsule = PyCapsule_New(filter, FILTER, destroy_filter);
    if (!capsule) {
        lakescan_filter_release(filter);
    }
    return capsule;
}

int py_to_filter(PyObject *object, void *filter) {
    lakescan_filter **out = filter;
    *out = object == Py_None ? NULL : PyCapsule_GetPointer(object, FILTER);
    return *out || object == Py_None;
}

/* ---- Operands ---- */

static bool take_path(PyObject *path, lakescan_operand *operand) {
    const Py_ssize_t depth = PyTuple_Size(path);
    const char **names = depth < 0 ? NULL : calloc((size_t)depth + 1, sizeof *names);
    operand->content.column.names = names;
    operand->content.column.depth = (size_t)depth;
    bool taken = names || (depth >= 0 && PyErr_NoMemory());
    for (Py_ssize_t i = 0; taken && i < depth; i++) {
        taken = PyArg_Parse(PyTuple_GetItem(path, i), "s", &names[i]);
    }
    return taken;
}

int py_to_operand(PyObject *object, void *operand) {
    lakescan_operand *out = operand;
    int kind;
    PyObject *content;
    if (!PyArg_ParseTuple(object, "iOi", &kind, &content, &out->scale)) {
        return false;
    }
    out->kind = (lakescan_operand_kind)kind;
    switch (out->kind) {
    case LAKESCAN_OPERAND_NULL: return true;
    case LAKESCAN_OPERAND_COLUMN: return take_path(content, out);
    case LAKESCAN_OPERAND_FLOAT: return PyArg_Parse(content, "d", &out->content.real);
    case LAKESCAN_OPERAND_DECIMAL:
        return PyArg_ParseTuple(content, "LK", &out->content.decimal.high,
                                &out->content.decimal.low);
    case LAKESCAN_OPERAND_TEXT:
    case LAKESCAN_OPERAND_BYTES:
        return PyArg_Parse(content, "s#", &out->content.bytes.data, &out->content.bytes.length);
    default: return PyArg_Parse(content, "L", &out->content.integer);
    }
}

void py_operand_free(lakescan_operand *operand) {
    if (operand->kind == LAKESCAN_OPERAND_COLUMN) {
        free((void *)operand->content.column.names);
    }
}

/* ---- Tests ---- */

static lakescan_status build_test(const char *name, const lakescan_operand *operands, size_t count,
                                  int choice, const char *escape, lakescan_filter **filter,
                                  lakescan_error *error) {
    const lakescan_operand *subject = operands, *others = operands + 1;
    if (strcmp(name, "compare") == 0) {
        return lakescan_filter_compare(subject, (lakescan_comparison)choice, others, filter, error);
    }
    if (strcmp(name, "between") == 0) {
        return lakescan_filter_between(subject, others, others + 1, filter, error);
    }
    if (strcmp(name, "in") == 0) {
        return lakescan_filter_in(subject, others, count ? count - 1 : 0, filter, error);
    }
    if (strcmp(name, "like") == 0) {
        return lakescan_filter_like(subject, others, escape, filter, error);
    }
    if (strcmp(name, "contains") == 0) {
        return lakescan_filter_contains(subject, (lakescan_place)choice, others, filter, error);
    }
    return lakescan_filter_is_null(subject, filter, error);
}

PyObject *py_filter_test(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name, *escape = NULL;
    PyObject *given, *made = NULL;
    int choice = 0;
    if (!PyArg_ParseTuple(arguments, "sO!|iz", &name, &PyTuple_Type, &given, &choice, &escape)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(given);
    lakescan_operand *operands = calloc(count + 3, sizeof *operands); /* missing ones are null */
    if (!operands) {
        return PyErr_NoMemory();
    }
    bool taken = true;
    for (size_t i = 0; taken && i < count; i++) {
        taken = py_to_operand(PyTuple_GetItem(given, (Py_ssize_t)i), &operands[i]);
    }
    if (taken) {
        lakescan_filter *filter = NULL;
        lakescan_error error;
        const lakescan_status status =
            build_test(name, operands, count, choice, escape, &filter, &error);
        made = finish(status, filter, &error);
    }
    for (size_t i = 0; i < count; i++) {
        py_operand_free(&operands[i]);
    }
    free(operands);
    return made;
}

static PyObject *in_array(const lakescan_operand *column, const struct ArrowSchema *type,
                          const struct ArrowArray *keys) {
    lakescan_filter *filter = NULL;
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(NULL);
    const lakescan_status status = lakescan_filter_in_array(column, type, keys, &filter, &error);
    py_blocking_end(blocking);
    return finish(status, filter, &error);
}

static PyObject *in_stream(const lakescan_operand *column, struct ArrowArrayStream *stream) {
    if (!stream->release) {
        return PyErr_Format(PyExc_ValueError, "the stream has been consumed");
    }
    struct ArrowSchema type = {0};
    struct ArrowArray keys;
    PyObject *filters = PyList_New(0);
    int failed = stream->get_schema(stream, &type);
    while (filters && !failed && (failed = stream->get_next(stream, &keys)) == 0 && keys.release) {
        py_append(&filters, in_array(column, &type, &keys));
        keys.release(&keys);
    }
    if (failed) {
        const char *message = stream->get_last_error(stream);
        PyErr_Format(PyExc_OSError, "the keys cannot be read: %s",
                     message ? message : strerror(failed));
        Py_CLEAR(filters);
    }
    if (type.release) {
        type.release(&type);
    }
    return filters;
}

PyObject *py_filter_in_arrow(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lakescan_operand column = {0};
    PyObject *first, *second = NULL, *made = NULL;
    const bool parsed =
        PyArg_ParseTuple(arguments, "O&O|O", py_to_operand, &column, &first, &second);
    if (parsed && second) {
        const struct ArrowSchema *type = PyCapsule_GetPointer(first, "arrow_schema");
        const struct ArrowArray *keys = type ? PyCapsule_GetPointer(second, "arrow_array") : NULL;
        made = keys ? Py_BuildValue("[N]", in_array(&column, type, keys)) : NULL;
    } else if (parsed) {
        struct ArrowArrayStream *stream = PyCapsule_GetPointer(first, "arrow_array_stream");
        made = stream ? in_stream(&column, stream) : NULL;
    }
    py_operand_free(&column);
    return made;
}

/* ---- Filters of filters ---- */

PyObject *py_filter_logic(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    PyObject *given, *made = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!", &name, &PyList_Type, &given)) {
        return NULL;
    }
    const size_t count = (size_t)PyList_Size(given);
    const lakescan_filter **parts = calloc(count + 1, sizeof(lakescan_filter *));
    if (!parts) {
        return PyErr_NoMemory();
    }
    bool taken = true;
    for (size_t i = 0; taken && i < count; i++) {
        taken = py_to_filter(PyList_GetItem(given, (Py_ssize_t)i), &parts[i]);
    }
    if (taken) {
        lakescan_filter *filter = NULL;
        lakescan_error error;
        const lakescan_status status =
            strcmp(name, "and") == 0   ? lakescan_filter_and(parts, count, &filter, &error)
            : strcmp(name, "or") == 0  ? lakescan_filter_or(parts, count, &filter, &error)
            : strcmp(name, "not") == 0 ? lakescan_filter_not(*parts, &filter, &error)
                                       : lakescan_filter_is_true(*parts, &filter, &error);
        made = finish(status, filter, &error);
    }
    free(parts);
    return made;
}

PyObject *py_filter_parse(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *sql;
    if (!PyArg_ParseTuple(arguments, "s", &sql)) {
        return NULL;
    }
    lakescan_filter *filter = NULL;
    lakescan_error error;
    const lakescan_status status = lakescan_filter_parse(sql, &filter, &error);
    return finish(status, filter, &error);
}

PyObject *py_filter_format(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lakescan_filter *filter;
    char *sql;
    lakescan_error error;
    if (!PyArg_ParseTuple(arguments, "O&", py_to_filter, &filter)) {
        return NULL;
    }
    if (lakescan_filter_format(filter, &sql, &error) != LAKESCAN_OK) {
        return py_raise(&error);
    }
    PyObject *text = py_text(sql, strlen(sql));
    lakescan_free(sql);
    return text;
}

PyObject *py_tighten(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *scan;
    lakescan_filter *filter;
    const py_handle *handle = PyArg_ParseTuple(arguments, "OO&", &scan, py_to_filter, &filter)
                                  ? py_handle_of(scan, PY_SCAN)
                                  : NULL;
    if (!handle) {
        return NULL;
    }
    lakescan_error error;
    const py_blocking blocking = py_blocking_begin(NULL);
    const lakescan_status status = lakescan_scan_tighten(handle->scan, filter, &error);
    py_blocking_end(blocking);
    return status == LAKESCAN_OK ? Py_NewRef(Py_None) : py_raise(&error);
}
