/* From a filter's syntax to its bound tree. */
#ifndef LS_EXPR_BIND_H
#define LS_EXPR_BIND_H

#include "expr/expr.h"
#include "expr/names.h"
#include "expr/parser.h"

/* Start from the schema as `root.field`, `arena` and `error`, and free `scratch` in the end. */
typedef struct ls_binder {
    ls_scope root;       /* the schema; a scope's mark is its place in `columns` plus one */
    ls_scope **columns;  /* every column named so far, even in parts that were folded away */
    size_t column_count; /* entries in `columns` */
    ls_arena scratch;    /* holds what the bound tree does not point to */
    ls_arena *arena;     /* holds the bound tree */
    bool provisional;    /* see ls_filter_source */
    ls_error *error;     /* the caller's */
} ls_binder;

/* The tree's slots are places in `columns`. Its nodes have no numbers yet, nor junctions slots. */
ls_status ls_bind(ls_binder *binder, const ls_syntax *condition, ls_expr **out);

#endif
