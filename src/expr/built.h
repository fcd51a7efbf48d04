/* The struct behind a public filter: a syntax tree that shares its subtrees with other filters. */
#ifndef LS_EXPR_BUILT_H
#define LS_EXPR_BUILT_H

#include <stdatomic.h>

#include "expr/parser.h"

struct lakescan_filter {
    atomic_long references;
    ls_arena arena;          /* holds all that `parts` do not */
    ls_syntax syntax;        /* the root */
    lakescan_filter **parts; /* if it combines filters: one for each child of the root */
    size_t depth;            /* of ANDs, ORs, NOTs and IS TRUEs inside one another */
    size_t size;             /* its conditions, counting a shared one each time */
};

/* An empty one with one reference. NULL when memory is out. */
lakescan_filter *ls_built_create(void);

/* These accept NULL. */
lakescan_filter *ls_built_retain(const lakescan_filter *filter);
void ls_built_release(lakescan_filter *filter);

/* Sets the depth and size of a filter that has no parts, once its syntax is whole. */
void ls_built_measure(lakescan_filter *filter);

/* Makes an empty filter the AND, OR, NOT or IS TRUE of others. */
ls_status ls_built_combine(lakescan_filter *filter, ls_syntax_kind kind,
                           const lakescan_filter *const *parts, size_t count, ls_error *error);

/* Appends SQL that binds to the same tree. */
void ls_built_format(const lakescan_filter *filter, ls_text *out);

#endif
