/* The layouts that a caller can ask for strings, binaries and decimals. */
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

/* What a scan asks for. {0} is the plainest. */
typedef struct ls_layouts {
    ls_layout strings;
    bool stored_dictionaries; /* a field that is marked as a dictionary is given as one */
    int32_t decimal_bits;     /* the least width of a decimal; 0 stands for 128 */
} ls_layouts;

/* What applies to this field and to all below it. */
static inline ls_layouts ls_layouts_for(const ls_field *field, ls_layouts asked) {
    if (asked.stored_dictionaries && field->dictionary && ls_type_is_variable(field->type)) {
        asked.strings = LS_LAYOUT_DICTIONARY;
    }
    return asked;
}

/* The type of the arrays that are given for a type: for a decimal, the narrowest that may be. */
ls_type ls_laid_out_type(ls_type type, ls_layouts asked);

/* The layout of a field, given the one that the scan asks for. Dictionaries are for top-level
 * columns only. */
static inline ls_layout ls_layout_of(ls_type type, bool top_level, ls_layout asked) {
    const bool applies = ls_type_is_variable(type) && (top_level || asked == LS_LAYOUT_VIEW);
    return applies ? asked : LS_LAYOUT_PLAIN;
}

/* Replaces a column by one in the asked layout, at every depth. Strings that would pass
 * `most_bytes` once expanded are LAKESCAN_LIMIT_EXCEEDED, and a decimal that does not fit its
 * width is LAKESCAN_CORRUPT. */
ls_status ls_array_lay_out(const ls_runtime *runtime, ls_array **array, bool top_level,
                           ls_layouts asked, size_t most_bytes, ls_error *error);

#endif
