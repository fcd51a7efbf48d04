/* The one pruning test. Partition values, file statistics, row groups and pages are all described
 * as ls_bounds and evaluated here. It allocates nothing and cannot fail. */
#ifndef LS_EXPR_PRUNE_H
#define LS_EXPR_PRUNE_H

#include "column/array.h"
#include "expr/filter.h"

/* What is known about one column over some rows. A verdict holds for any subset of those rows, so
 * the columns of one test may describe different, overlapping sets of rows. */
typedef struct ls_bounds {
    ls_value min;     /* no value is lower; need not occur. Never NaN. In the field's type. */
    ls_value max;     /* no value but NaN is higher; likewise. Widen a truncated one first. */
    bool has_min;     /* `min` is known */
    bool has_max;     /* `max` is known */
    bool maybe_null;  /* some row may be null */
    bool maybe_nan;   /* some row may be NaN; looked at for floats only */
    bool maybe_value; /* some row may be neither null nor NaN */
    /* If not NULL, a plain array of the field's type that holds every value, NaN too. */
    const ls_array *dictionary;
    /* If not NULL, gives false only for a value that no row holds. It is never asked about NaN,
     * and is asked about both zeros of a float. */
    bool (*may_contain)(const void *state, ls_value value);
    const void *state; /* its first argument */
    int64_t nulls;     /* if above 0, exactly so many of the rows are null; pruning ignores it */
} ls_bounds;

static inline ls_bounds ls_bounds_unknown(void) {
    return (ls_bounds){.maybe_null = true, .maybe_nan = true, .maybe_value = true};
}

/* Every row holds `*value`, or null if that is NULL. */
ls_bounds ls_bounds_of_constant(ls_type type, const ls_value *value);

/* Adds what a null count says. Either count may be -1 for unknown. */
void ls_bounds_count_nulls(ls_bounds *bounds, int64_t rows, int64_t nulls);

/* Adds what `other`, which describes the same rows, knows: its min, max and three flags. */
void ls_bounds_tighten(ls_bounds *bounds, ls_domain domain, const ls_bounds *other);

/* Drops what cannot be true, such as a minimum above the maximum, since bounds come from files. */
ls_bounds ls_bounds_trusted(const ls_bounds *given, ls_type type);

/* A bound above every string that starts with `prefix`. False when memory is out. */
bool ls_bound_above_prefix(ls_slice prefix, ls_arena *arena, ls_value *bound);

/* Widens the upper bound of a CHAR's stored values so that it holds once they are padded. */
void ls_bounds_allow_padding(ls_bounds *bounds, const ls_field *field, ls_arena *arena);

typedef enum ls_verdict { LS_NO_ROW, LS_SOME_ROWS, LS_EVERY_ROW } ls_verdict;

/* `bounds` is indexed by slot; only those that the conjunct reads are looked at. LS_SOME_ROWS
 * means unknown, and is never the answer when all of them are constants, except for a probe. */
ls_verdict ls_conjunct_evaluate_bounds(const ls_conjunct *conjunct, const ls_bounds *bounds);

ls_verdict ls_filter_evaluate_bounds(const ls_filter *filter, const ls_bounds *bounds);

#endif
