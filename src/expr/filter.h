/* A filter, bound to a schema.
 *
 * Binding pushes every NOT down to the leaves and converts literals to their column's type. What
 * is left needs no third truth value: a row matches or it does not. Filters are immutable and can
 * be shared between threads. */
#ifndef LS_EXPR_FILTER_H
#define LS_EXPR_FILTER_H

#include "column/value.h"
#include "expr/parser.h"

typedef struct ls_expr ls_expr;

/* A column, or a field inside structs, that the filter reads. Its index is called its slot. */
typedef struct ls_filter_column {
    const ls_field *const *path; /* from the top-level column down to the field itself */
    size_t depth;                /* entries in `path` */
    const ls_field *field;       /* the last of them; if nested, it is only tested for null */
    bool wants_probe;            /* it is tested for equality, so a Bloom filter can help */
} ls_filter_column;

/* One operand of the top-level AND. */
typedef struct ls_conjunct {
    const ls_expr *expr;
    const size_t *slots; /* the columns that it reads, each once; none for a constant */
    size_t slot_count;
} ls_conjunct;

typedef struct ls_filter {
    const ls_filter_column *columns; /* indexed by slot; no field stands twice */
    size_t column_count;
    const ls_conjunct *conjuncts; /* none if every row matches */
    size_t conjunct_count;
} ls_filter;

/* What to bind. Any member may be NULL. */
typedef struct ls_filter_source {
    const char *const *texts; /* each a whole filter; NULL texts are passed over */
    size_t text_count;
    const ls_syntax *condition; /* ANDed with the texts; the filter does not point into it */
    const ls_filter *earlier;   /* its columns keep their slots, but its conjuncts are not taken */
    /* The columns' types may yet widen, so the filter can only prune, and a test counts only where
     * its columns are known to be null or known not to be. */
    bool provisional;
} ls_filter_source;

/* Binds the AND of it all. Hidden fields can be named. The filter lives in `arena` and points into
 * `schema`. */
ls_status ls_filter_bind(const ls_filter_source *source, const ls_field *schema, ls_arena *arena,
                         ls_filter *filter, ls_error *error);

/* Appends the conjunct as SQL, for people to read. */
void ls_conjunct_describe(const ls_filter *filter, const ls_conjunct *conjunct, ls_text *out);

#endif
