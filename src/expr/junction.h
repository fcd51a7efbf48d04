/* Building an AND or an OR, simplified as it grows: constants fold, chains stay flat, and
 * neighbouring ranges on one column become one range. Start from {.kind = ...}. */
#ifndef LS_EXPR_JUNCTION_H
#define LS_EXPR_JUNCTION_H

#include "expr/expr.h"

typedef struct ls_junction {
    ls_expr_kind kind;  /* LS_EXPR_AND or LS_EXPR_OR */
    ls_expr **operands; /* those so far */
    size_t count;       /* entries in `operands` */
    ls_expr *decisive;  /* a constant operand that settles the whole; else NULL */
} ls_junction;

/* If it can, makes `into` the one range that is the AND of the two or, if `negated`, their OR. */
bool ls_ranges_merge(ls_expr *into, const ls_expr *other, bool negated);

/* The junction takes the operand over, and may change it. */
ls_status ls_junction_add(ls_junction *junction, ls_expr *operand, ls_arena *arena,
                          ls_error *error);

/* Without operands it gives a constant, and with one, that operand. */
ls_status ls_junction_finish(const ls_junction *junction, ls_arena *arena, ls_expr **out,
                             ls_error *error);

#endif
