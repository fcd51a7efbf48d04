#include "settings.h"

/* Whether the library takes the key with this value, and then has `name`, unless that is NULL. */
static PyObject *try_setting(const char *key, const char *value, const char *name) {
    lakescan_options *options = NULL;
    lakescan_status status = lakescan_options_create(&options, NULL);
    if (status == LAKESCAN_OK) {
        status = lakescan_options_set(options, key, value, NULL);
    }
    const bool taken = status == LAKESCAN_OK && (!name || lakescan_options_has(options, name));
    lakescan_options_release(options);
    return status == LAKESCAN_OUT_OF_MEMORY ? PyErr_NoMemory() : PyBool_FromLong(taken);
}

PyObject *py_knows_setting(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *key;
    return PyArg_ParseTuple(arguments, "s", &key) ? try_setting(key, NULL, NULL) : NULL;
}

PyObject *py_is_setting(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *key, *value, *name;
    return PyArg_ParseTuple(arguments, "sss", &key, &value, &name) ? try_setting(key, value, name)
                                                                   : NULL;
}
