/* The list of an IN, taken from an Arrow array. */
#ifndef LS_EXPR_KEYS_H
#define LS_EXPR_KEYS_H

#include "column/value.h"

typedef struct ls_keys {
    ls_type type;     /* as ls_typed_literal takes it */
    ls_value *values; /* those that are not null, in the array's order */
    size_t count;     /* entries in `values` */
    bool has_null;    /* the array had a null */
} ls_keys;

/* Copies everything to `arena`. */
ls_status ls_keys_import(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         ls_arena *arena, ls_keys *keys, ls_error *error);

#endif
