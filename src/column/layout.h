/* The layouts that a caller can ask for strings and binaries. */
#ifndef LS_COLUMN_LAYOUT_H
#define LS_COLUMN_LAYOUT_H

#include "column/array.h"

/* Arrow's view of a string. A short one stands in place of the last three members. */
typedef struct ls_view {
    uint32_t length;
    uint8_t prefix[4];
    uint32_t buffer;
    uint32_t offset;
} ls_view;

enum { LS_VIEW_INLINE_BYTES = 12 };

/* The layout of a field, given the one that the scan asks for. Dictionaries are for top-level
 * columns only. */
static inline ls_layout ls_layout_of(ls_type type, bool top_level, ls_layout asked) {
    const bool applies = ls_type_is_variable(type) && (top_level || asked == LS_LAYOUT_VIEW);
    return applies ? asked : LS_LAYOUT_PLAIN;
}

/* Replaces a column by one in the asked layout, at every depth. Strings that would pass
 * `most_bytes` once spelt out are LAKESCAN_LIMIT_EXCEEDED. */
ls_status ls_array_lay_out(const ls_runtime *runtime, ls_array **array, bool top_level,
                           ls_layout asked, size_t most_bytes, ls_error *error);

#endif
