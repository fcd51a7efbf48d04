/* The tree of a bound filter, for those who translate or inspect one.
 *
 * There is no NOT: a predicate carries `negated`. Only the null test and a probe ever match a null
 * row, negated or not. A constant is an AND (true) or an OR (false) of nothing, and stands only at
 * the root. Values are in the column's own type, and ordered by ls_value_compare. */
#ifndef LS_EXPR_EXPR_H
#define LS_EXPR_EXPR_H

#include "expr/filter.h"
#include "expr/like.h"
#include "expr/set.h"

#define LS_NO_SLOT SIZE_MAX

/* How one value stands to another. A comparison is the set of the orders that satisfy it. */
typedef enum ls_order { LS_LESS = 1, LS_EQUAL = 2, LS_GREATER = 4, LS_ANY_ORDER = 7 } ls_order;

static inline unsigned ls_order_of(int comparison) {
    return comparison < 0 ? LS_LESS : comparison > 0 ? LS_GREATER : LS_EQUAL;
}

/* Such as " <= ", for any orders but none and all. */
const char *ls_orders_symbol(unsigned orders);

typedef enum ls_expr_kind {
    LS_EXPR_AND,
    LS_EXPR_OR,
    LS_EXPR_IS_NULL,
    LS_EXPR_RANGE,   /* < <= > >= and BETWEEN */
    LS_EXPR_IN,      /* = and <> too */
    LS_EXPR_LIKE,    /* with at least one wildcard, or on a CHAR */
    LS_EXPR_COLUMNS, /* one column against another */
    LS_EXPR_PROBE    /* a whole conjunct, which is optional: any row may pass it */
} ls_expr_kind;

/* One end of a range. */
typedef struct ls_limit {
    ls_value value; /* any double, for a narrower float too; a decimal may exceed its precision */
    bool present;   /* otherwise the range is open on this side */
    bool strict;    /* `value` itself is outside */
} ls_limit;

typedef struct ls_range {
    ls_limit low;  /* its lower end */
    ls_limit high; /* its upper end; it may be below the lower */
} ls_range;

/* The right-hand column of a comparison, and what brings both columns to one unit. */
typedef struct ls_pairing {
    size_t slot;            /* that column */
    ls_type type;           /* its type */
    unsigned orders;        /* the ls_order bits of left against right that satisfy it */
    ls_domain domain;       /* where the two are compared */
    bool padded;            /* they are CHARs of different lengths */
    ls_int128 left_factor;  /* in the integer domain, multiplies the left value */
    ls_int128 right_factor; /* likewise; at most one of the two can overflow */
} ls_pairing;

struct ls_expr {
    ls_expr_kind kind;  /* chooses the member of the union */
    bool negated;       /* of a predicate: it matches the values that fail its test */
    size_t slot;        /* the (left) column; of an AND or OR, the only one read, or LS_NO_SLOT */
    ls_type type;       /* that column's type */
    size_t number;      /* tells it from the filter's other nodes; they are counted from 0 */
    ls_expr **operands; /* of an AND or OR; none is of its own kind */
    size_t count;       /* entries in `operands` */
    union {
        ls_range range;                   /* at least one end is present */
        ls_set set;                       /* not empty */
        ls_like like;                     /* the pattern */
        ls_pairing pairing;               /* the other column */
        const struct ls_row_probe *probe; /* the caller's test */
    };
};

static inline bool ls_expr_is_junction(const ls_expr *expr) {
    return expr->kind == LS_EXPR_AND || expr->kind == LS_EXPR_OR;
}

/* Whether the node reads the column `slot` and no other. */
static inline bool ls_expr_has_one_column(const ls_expr *expr) {
    return expr->slot != LS_NO_SLOT && expr->kind != LS_EXPR_COLUMNS;
}

/* Whether `value` is on the inner side of a lower or an upper limit. */
bool ls_limit_admits_above(const ls_limit *low, ls_domain domain, ls_value value);
bool ls_limit_admits_below(const ls_limit *high, ls_domain domain, ls_value value);

/* Whether a value passes the test of a range, IN or LIKE, before `negated` is applied. */
bool ls_expr_test(const ls_expr *expr, ls_value value);

/* Orders a value of the left column of LS_EXPR_COLUMNS against one of its right column. */
int ls_expr_compare(const ls_expr *expr, ls_value left, ls_value right);

#endif
