/* Schemas and listings as plain Python values, so that neither needs an Arrow library. */
#ifndef PY_VALUES_H
#define PY_VALUES_H

#include "handle.h"

/* (name, format, nullable, metadata, children). The metadata is a list of pairs of bytes, in which
 * keys may repeat. A dictionary-encoded field has the format of its values. */
PyObject *py_schema_to_tuple(const struct ArrowSchema *schema);

/* Drains one of the library's listings into a list of tuples. Timestamps stay integers. */
PyObject *py_listing_to_rows(struct ArrowArrayStream *stream, const struct ArrowSchema *schema);

/* The bytes that store a value, with one for a boolean; None for a null. It raises for a nested
 * value. The array is in the plain layout. */
PyObject *py_stored_value(const char *format, const struct ArrowArray *column, int64_t row);

/* Takes `item`, which is NULL after an exception. On failure it drops the list too. */
void py_append(PyObject **list, PyObject *item);

#endif
