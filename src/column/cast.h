/* Converting a file's values to the table's type. A cast keeps the order of values, so bounds can
 * be cast too, and it fails on a value that it cannot keep. Only a finer time unit is cut. */
#ifndef LS_COLUMN_CAST_H
#define LS_COLUMN_CAST_H

#include "column/array.h"

/* For types that are not nested. */
bool ls_cast_exists(ls_type from, ls_type to);

/* Whether every ls_value of `from` stays as it is. */
bool ls_cast_keeps_values(ls_type from, ls_type to);

/* False if the value does not fit. */
bool ls_value_cast(ls_type from, ls_type to, ls_value *value);

/* Casts a plain array. A dictionary stays fit to be one. */
ls_status ls_array_cast(const ls_runtime *runtime, const ls_array *array, ls_type to,
                        ls_array **out, ls_error *error);

#endif
