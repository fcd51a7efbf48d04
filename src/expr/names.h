/* Finding fields by name: exactly, else ignoring case where that is unambiguous. A scope mirrors
 * one field. Its children are hashed when it is first searched, so a look-up takes constant time.
 */
#ifndef LS_EXPR_NAMES_H
#define LS_EXPR_NAMES_H

#include "column/type.h"

/* Start from {.field = schema}. */
typedef struct ls_scope {
    const ls_field *field;     /* what it mirrors */
    struct ls_scope *parent;   /* NULL for the schema */
    struct ls_scope *namesake; /* the sibling before it with the same name, ignoring case */
    struct ls_scope *children; /* one for each of the field's; NULL until it is opened */
    struct ls_scope **table;   /* the children, by the hash of their folded names */
    size_t mask;               /* entries in `table`, less one */
    size_t mark;               /* the caller's own; at first 0 */
    bool named;                /* likewise; at first false */
} ls_scope;

/* Makes `children` available. */
ls_status ls_scope_open(ls_scope *scope, ls_arena *arena, ls_error *error);

/* Searches a struct. Gives NULL if nothing has the name, and fails if several fields do. */
ls_status ls_scope_search(ls_scope *scope, ls_slice name, ls_arena *arena, ls_scope **child,
                          ls_error *error);

/* Also fails if nothing has the name, or if the scope is no plain struct. */
ls_status ls_scope_find(ls_scope *scope, ls_slice name, ls_arena *arena, ls_scope **child,
                        ls_error *error);

/* Fails if the field, one that it lies in, or one inside it has a refusal. */
ls_status ls_scope_check_readable(const ls_scope *scope, ls_error *error);

/* For messages: a dotted path, and a type. Long ones are cut. */
typedef struct ls_label {
    char text[200]; /* ends with a zero */
} ls_label;

ls_label ls_scope_path(const ls_scope *scope);
ls_label ls_scope_type(const ls_scope *scope);

#endif
