/* A filter that gains conjuncts while other threads use it.
 *
 * Each change publishes a new ls_filter, and readers take no lock. Every version stays valid until
 * the end, so they share all they can: a change costs its own nodes, and a copy of the list of
 * conjuncts only if it replaces one. */
#ifndef LS_EXPR_TIGHTENING_H
#define LS_EXPR_TIGHTENING_H

#include "expr/filter.h"
#include "expr/probe.h"
#include "os/thread.h"

typedef struct ls_tightening {
    _Atomic(const ls_filter *) latest; /* NULL until something is added */
    bool forgetful;                    /* a conjunct may take the place of one that it resembles */
    ls_mutex mutex;                    /* for those who add; guards the rest */
    ls_arena arena;                    /* holds every version */
    size_t node_count;                 /* numbers given to nodes so far */
    ls_row_probe *probes;              /* all that it has taken */
} ls_tightening;

void ls_tightening_start(ls_tightening *tightening, bool forgetful);
void ls_tightening_free(ls_tightening *tightening);

/* Every version has the columns and conjuncts of `base` first. That was bound to `schema`, and both
 * are the same in every call. A failure publishes nothing. */
ls_status ls_tightening_add(ls_tightening *tightening, const ls_filter *base,
                            const ls_field *schema, const ls_syntax *condition, ls_error *error);

/* Takes the probe over only if it succeeds. */
ls_status ls_tightening_add_probe(ls_tightening *tightening, const ls_filter *base,
                                  const ls_field *schema, const ls_syntax *column,
                                  const lakescan_probe *callbacks, ls_error *error);

#endif
