/* A caller's own test of a column's values. */
#ifndef LS_EXPR_PROBE_H
#define LS_EXPR_PROBE_H

#include "column/array.h"

typedef struct ls_row_probe {
    lakescan_probe callbacks;
    struct ArrowSchema schema; /* a struct of just the column; not set until that is known */
    struct ls_row_probe *next; /* its owner's list */
} ls_row_probe;

ls_status ls_row_probe_set_column(ls_row_probe *probe, const ls_field *field, ls_error *error);

/* Writes a finished bitmap of the rows of a plain array that the caller keeps. */
ls_status ls_row_probe_run(const ls_row_probe *probe, const ls_array *array, size_t rows,
                           uint64_t *out, ls_error *error);

/* Releases what it holds, the caller's state too. */
void ls_row_probe_close(ls_row_probe *probe);

#endif
