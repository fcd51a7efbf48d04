#include "values.h"

#include <stdlib.h>
#include <string.h>

#include "bridge.h"
#include "stream.h"

void py_append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

static int32_t take_length(const char **at) {
    int32_t length;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    return length;
}

static PyObject *metadata_to_list(const char *at) {
    PyObject *pairs = PyList_New(0);
    for (int32_t left = at ? take_length(&at) : 0; pairs && left > 0; left--) {
        const Py_ssize_t key_length = take_length(&at);
        const char *key = at;
        at += key_length;
        const Py_ssize_t value_length = take_length(&at);
        py_append(&pairs, Py_BuildValue("y#y#", key, key_length, at, value_length));
        at += value_length;
    }
    return pairs;
}

PyObject *py_schema_to_tuple(const struct ArrowSchema *schema) {
    PyObject *children = PyList_New(0);
    for (int64_t i = 0; children && i < schema->n_children; i++) {
        py_append(&children, py_schema_to_tuple(schema->children[i]));
    }
    if (!children) {
        return NULL;
    }
    const char *name = schema->name ? schema->name : "";
    return Py_BuildValue("NsNNN", py_text(name, strlen(name)),
                         (schema->dictionary ? schema->dictionary : schema)->format,
                         PyBool_FromLong(schema->flags & ARROW_FLAG_NULLABLE),
                         metadata_to_list(schema->metadata), children);
}

static bool bit_at(const void *bits, int64_t index) {
    return ((const uint8_t *)bits)[index / 8] >> (index % 8) & 1;
}

/* The library's arrays have no offset. */
static bool is_null(const struct ArrowArray *column, int64_t row) {
    return column->n_buffers == 0 || (column->null_count != 0 && !bit_at(column->buffers[0], row));
}

/* In bytes, or 0 if it is not fixed. */
static long width_of(const char *format) {
    if (format[0] == 'w') {
        return strtol(format + 2, NULL, 10);
    }
    if (format[0] == 'd') {
        const char *bits = strchr(strchr(format, ',') + 1, ',');
        return bits ? strtol(bits + 1, NULL, 10) / 8 : 16;
    }
    if (format[0] == 't') {
        return strlen(format) == 3 && strstr("tdD tts ttm tiM", format) ? 4 : 8;
    }
    return strchr("cC", *format)    ? 1
           : strchr("sSe", *format) ? 2
           : strchr("iIf", *format) ? 4
           : strchr("lLg", *format) ? 8
                                    : 0;
}

PyObject *py_stored_value(const char *format, const struct ArrowArray *column, int64_t row) {
    if (is_null(column, row)) {
        Py_RETURN_NONE;
    }
    if (*format == 'b') {
        return Py_BuildValue("c", bit_at(column->buffers[1], row));
    }
    if (*format == 'u' || *format == 'z') {
        const int32_t *offsets = column->buffers[1];
        return PyBytes_FromStringAndSize((const char *)column->buffers[2] + offsets[row],
                                         offsets[row + 1] - offsets[row]);
    }
    const long width = width_of(format);
    return width ? PyBytes_FromStringAndSize((const char *)column->buffers[1] + row * width, width)
                 : PyErr_Format(PyExc_NotImplementedError, "a value of Arrow format %s", format);
}

static PyObject *value_at(const char *format, const struct ArrowArray *column, int64_t row) {
    if (is_null(column, row)) {
        Py_RETURN_NONE;
    }
    if (strcmp(format, "b") == 0) {
        return PyBool_FromLong(bit_at(column->buffers[1], row));
    }
    if (strcmp(format, "l") == 0 || strncmp(format, "ts", 2) == 0) {
        return PyLong_FromLongLong(((const int64_t *)column->buffers[1])[row]);
    }
    if (strcmp(format, "u") == 0) {
        const int32_t *offsets = column->buffers[1];
        return py_text((const char *)column->buffers[2] + offsets[row],
                       (size_t)(offsets[row + 1] - offsets[row]));
    }
    return PyErr_Format(PyExc_NotImplementedError, "a listing's column of Arrow format %s", format);
}

static PyObject *row_at(const struct ArrowSchema *schema, const struct ArrowArray *batch,
                        int64_t row) {
    PyObject *values = PyTuple_New(batch->n_children);
    for (int64_t i = 0; values && i < batch->n_children; i++) {
        PyObject *value = value_at(schema->children[i]->format, batch->children[i], row);
        if (!value || PyTuple_SetItem(values, i, value) < 0) {
            Py_CLEAR(values);
        }
    }
    return values;
}

PyObject *py_listing_to_rows(struct ArrowArrayStream *stream, const struct ArrowSchema *schema) {
    PyObject *rows = PyList_New(0);
    while (rows) {
        struct ArrowArray batch;
        if (!py_stream_next(stream, &batch)) {
            Py_CLEAR(rows);
        }
        if (!batch.release) {
            break;
        }
        for (int64_t row = 0; rows && row < batch.length; row++) {
            py_append(&rows, row_at(schema, &batch, row));
        }
        batch.release(&batch);
    }
    return rows;
}
