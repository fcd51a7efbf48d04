/* The last steps on a freshly decoded array, which the file formats share. */
#ifndef LS_COLUMN_DECODED_H
#define LS_COLUMN_DECODED_H

#include "column/array.h"

/* Whether every value of a plain array of strings or binaries is UTF-8. */
bool ls_array_is_utf8(const ls_runtime *runtime, const ls_array *array);

/* Fails unless it is, or the runtime leaves strings unchecked. */
ls_status ls_array_check_utf8(const ls_runtime *runtime, const ls_array *array, ls_error *error);

/* Finishes a boolean array whose values were decoded as a byte each. */
ls_status ls_array_pack_booleans(const ls_runtime *runtime, ls_array *array, ls_error *error);

#endif
