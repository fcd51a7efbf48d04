/* A split's payload: the deletion vectors of its file. */
#ifndef LS_TABLE_DELTA_DELETION_VECTOR_H
#define LS_TABLE_DELTA_DELETION_VECTOR_H

#include "scan/format.h"
#include "table/delta/action.h"

/* The split gives the rows of `only`, or all rows if that is NULL, less those of `deleted`. */
ls_status ls_delta_payload_create(ls_slice table, const ls_delta_vector *deleted,
                                  const ls_delta_vector *only, const ls_payload **out,
                                  ls_error *error);
ls_status ls_delta_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error);

ls_status ls_delta_open_payload(const ls_runtime *runtime, const ls_split *split, ls_row_mask *mask,
                                ls_error *error);

void ls_delta_prefetch_payload(const ls_runtime *runtime, const ls_split *split,
                               ls_prefetch *prefetch);

#endif
