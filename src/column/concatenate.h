/* Joining arrays end to end. */
#ifndef LS_COLUMN_CONCATENATE_H
#define LS_COLUMN_CONCATENATE_H

#include "column/array.h"

/* Joins one or more arrays of one type and layout, which have all their children. A dictionary
 * in the result is only fit for output. */
ls_status ls_array_concatenate(const ls_runtime *runtime, ls_array *const *arrays, size_t count,
                               ls_array **out, ls_error *error);

/* The bytes that joining it copies, which include what it shares with other arrays. */
size_t ls_array_size_to_concatenate(const ls_array *array);

#endif
