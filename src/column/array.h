/* Arrays in Arrow's layout, without offsets. They are reference-counted and, once finished, never
 * change. A batch is a struct array. No array is longer than INT32_MAX.
 *
 * Beyond Arrow's rules: the children of a null struct are null too, so a nested field's own
 * validity tells all. */
#ifndef LS_COLUMN_ARRAY_H
#define LS_COLUMN_ARRAY_H

#include "base/bits.h"
#include "base/runtime.h"
#include "column/value.h"

typedef enum ls_layout {
    LS_LAYOUT_PLAIN,
    /* `values` holds uint32 codes into `dictionary`. The dictionary is plain and has no nulls. Its
     * buffers hold one more, empty or zero, entry past its length: the code of every null row. */
    LS_LAYOUT_DICTIONARY,
    /* `offsets` holds Arrow's 16-byte views into `values`. Only finished output has it. */
    LS_LAYOUT_VIEW
} ls_layout;

typedef struct ls_array {
    atomic_int references;
    ls_type type;
    ls_layout layout;
    size_t length;
    size_t null_count;
    ls_buffer *validity;         /* a finished bitmap; NULL if no row is null or the type is null */
    ls_buffer *offsets;          /* length + 1 int32 from 0: of strings, binaries, lists, maps */
    ls_buffer *values;           /* fixed-width values, a finished bitmap of booleans, or bytes */
    size_t byte_count;           /* of views: the bytes in `values` */
    size_t longest;              /* of a dictionary of strings or binaries: its longest entry */
    struct ls_array *dictionary; /* of LS_LAYOUT_DICTIONARY */
    size_t child_count;
    struct ls_array *children[]; /* of a nested type */
} ls_array;

/* A plain array without buffers, whose children are NULL. */
ls_status ls_array_create(ls_type type, size_t length, size_t child_count, ls_array **array,
                          ls_error *error);

/* These accept NULL. */
ls_array *ls_array_retain(ls_array *array);
void ls_array_release(ls_array *array);

/* Releases `*array` and puts `replacement`, which may be NULL, in its place. */
static inline void ls_array_replace(ls_array **array, ls_array *replacement) {
    ls_array_release(*array);
    *array = replacement;
}

/* Hands a finished array to `*out`, or releases it if `status` is a failure. */
static inline ls_status ls_array_deliver(ls_status status, ls_array *array, ls_array **out) {
    if (status == LAKESCAN_OK) {
        *out = array;
    } else {
        ls_array_release(array);
    }
    return status;
}

/* A new array that shares the buffers of `array` and has `child_count` NULL children. */
ls_status ls_array_share(const ls_array *array, size_t child_count, ls_array **out,
                         ls_error *error);

/* Takes a finished bitmap as the validity and counts the nulls; drops it if there are none. */
void ls_array_set_validity(const ls_runtime *runtime, ls_array *array, ls_buffer *validity);

/* Sets the offsets from `dense`, which has them for the rows that are not null. */
ls_status ls_array_spread_offsets(const ls_runtime *runtime, ls_array *array, ls_buffer *dense,
                                  ls_error *error);

/* NULL if there is no bitmap. */
static inline const uint64_t *ls_array_validity(const ls_array *array) {
    return array->validity ? LS_BUFFER_AS(array->validity, const uint64_t) : NULL;
}

static inline bool ls_array_is_null(const ls_array *array, size_t row) {
    return array->validity ? !ls_bits_get(ls_array_validity(array), row)
                           : array->type.kind == LS_NULL;
}

static inline const int32_t *ls_array_offsets(const ls_array *array) {
    return LS_BUFFER_AS(array->offsets, const int32_t);
}

static inline const uint32_t *ls_array_codes(const ls_array *array) {
    return LS_BUFFER_AS(array->values, const uint32_t);
}

/* Bytes in each slot of `values`, or 0 where it is no array of slots. */
static inline size_t ls_array_slot_width(const ls_array *array) {
    return array->layout == LS_LAYOUT_DICTIONARY ? sizeof(uint32_t) : ls_type_width(array->type);
}

/* One string or binary of a plain array. */
static inline ls_slice ls_array_bytes(const ls_array *array, size_t row) {
    const int32_t *offsets = ls_array_offsets(array);
    return (ls_slice){(const char *)array->values->data + offsets[row],
                      (size_t)(offsets[row + 1] - offsets[row])};
}

/* One value of a plain or dictionary array that is not nested. Bytes are not copied. */
ls_value ls_array_value(const ls_array *array, size_t row);

/* The same, with a stand-in for a null. */
static inline int64_t ls_array_integer_or(const ls_array *array, size_t row, int64_t otherwise) {
    return ls_array_is_null(array, row) ? otherwise : (int64_t)ls_array_value(array, row).integer;
}

static inline ls_slice ls_array_bytes_or_none(const ls_array *array, size_t row) {
    return ls_array_is_null(array, row) ? (ls_slice){0} : ls_array_bytes(array, row);
}

/* The bytes that its rows take, children included. A dictionary counts only if it is its own. */
size_t ls_array_size(const ls_array *array);

#endif
