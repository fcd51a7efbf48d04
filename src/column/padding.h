/* CHAR(n): strings that are filled up with spaces to n characters. Longer ones stay as they are. */
#ifndef LS_COLUMN_PADDING_H
#define LS_COLUMN_PADDING_H

#include "column/array.h"

/* The bytes of the first `length` characters, or of all if there are fewer. */
size_t ls_char_prefix(ls_slice text, int32_t length);

/* The spaces that the text lacks. */
size_t ls_char_shortfall(ls_slice text, int32_t length);

/* Orders two strings as if the shorter were padded to the longer. */
int ls_char_compare(ls_slice a, ls_slice b);

/* Pads a value of the field into `arena`, if it is a CHAR. False when memory is out. */
bool ls_value_pad(const ls_field *field, ls_arena *arena, ls_value *value);

/* Replaces a plain array by a padded one. A dictionary stays fit to be one. To grow past
 * `most_bytes` is LAKESCAN_LIMIT_EXCEEDED. */
ls_status ls_array_pad(const ls_runtime *runtime, ls_array **array, int32_t length,
                       size_t most_bytes, ls_error *error);

#endif
