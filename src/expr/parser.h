/* A filter as it was written or built, before any name or type is looked at. */
#ifndef LS_EXPR_PARSER_H
#define LS_EXPR_PARSER_H

#include "base/arena.h"

/* Parentheses inside one another. This bounds every recursion over a filter. */
enum { LS_MOST_FILTER_NESTING = 200 };

enum { LS_LONGEST_FILTER = 16 << 20 };

typedef enum ls_syntax_kind {
    /* Operands. The literals come first. */
    LS_SYNTAX_NULL,
    LS_SYNTAX_BOOLEAN,
    LS_SYNTAX_NUMBER,
    LS_SYNTAX_STRING,
    LS_SYNTAX_BYTES,
    LS_SYNTAX_MOMENT, /* DATE or TIMESTAMP */
    LS_SYNTAX_TIME,
    LS_SYNTAX_COLUMN,
    /* Conditions, and their children. BETWEEN is parsed as two comparisons. */
    LS_SYNTAX_AND,     /* conditions */
    LS_SYNTAX_OR,      /* likewise */
    LS_SYNTAX_NOT,     /* a condition */
    LS_SYNTAX_IS_TRUE, /* a condition */
    LS_SYNTAX_IS_NULL, /* an operand */
    LS_SYNTAX_COMPARE, /* two operands */
    LS_SYNTAX_IN,      /* a column, then literals; other lists are parsed as an OR */
    LS_SYNTAX_LIKE,    /* an operand, a string, bytes or NULL, and perhaps the escape character */
    /* These are only built, and their child is a column. */
    LS_SYNTAX_IN_KEYS,
    LS_SYNTAX_PROBE /* only at the root */
} ls_syntax_kind;

typedef struct ls_syntax {
    ls_syntax_kind kind; /* what it is; an operand may stand for a condition */
    unsigned orders;     /* of a comparison: the ls_order bits that satisfy it */
    ls_slice written;    /* of an operand: its place in the text */
    ls_slice content;    /* of a literal: without keyword, quotes or encoding */
    union {
        ls_slice *names;                  /* of a column: its path, without quotes */
        const struct ls_keys *keys;       /* of LS_SYNTAX_IN_KEYS */
        const struct ls_row_probe *probe; /* of LS_SYNTAX_PROBE */
    };
    const struct ls_syntax **children; /* of a condition */
    size_t count;                      /* entries in `names` or `children` */
} ls_syntax;

static inline bool ls_syntax_is_literal(const ls_syntax *syntax) {
    return syntax->kind < LS_SYNTAX_COLUMN;
}

/* The tree lives in `arena` and points into `text`. */
ls_status ls_syntax_parse(const char *text, ls_arena *arena, const ls_syntax **tree,
                          ls_error *error);

#endif
