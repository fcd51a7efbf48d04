/* The module's functions that build filters and tighten scans. _native.pyi describes them. */
#ifndef PY_FILTER_H
#define PY_FILTER_H

#include "handle.h"

/* Converters for PyArg_Parse's "O&": to a lakescan_filter *, which is NULL for None, and to a
 * lakescan_operand. Both borrow from the object. Free an operand with py_operand_free. */
int py_to_filter(PyObject *object, void *filter);
int py_to_operand(PyObject *object, void *operand);
void py_operand_free(lakescan_operand *operand);

PyObject *py_filter_test(PyObject *module, PyObject *arguments);
PyObject *py_filter_in_arrow(PyObject *module, PyObject *arguments);
PyObject *py_filter_logic(PyObject *module, PyObject *arguments);
PyObject *py_filter_parse(PyObject *module, PyObject *arguments);
PyObject *py_filter_format(PyObject *module, PyObject *arguments);
PyObject *py_tighten(PyObject *module, PyObject *arguments);

#endif
