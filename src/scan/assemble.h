/* Puts a field of the query together from decoded chains, constants and nulls. */
#ifndef LS_SCAN_ASSEMBLE_H
#define LS_SCAN_ASSEMBLE_H

#include "scan/conform.h"

typedef struct ls_parts {
    const ls_runtime *runtime;
    const ls_conforming *conforming;
    ls_array *const
        *chains; /* beside its reads; those that the field needs hold the selected rows */
    const ls_batch_range *range;
    int64_t first_row; /* of the row group */
} ls_parts;

/* A filter's input. A nested one has only its validity. */
ls_status ls_assemble_input(const ls_parts *parts, const ls_conformed *node, ls_array **array,
                            ls_error *error);

/* A finished batch of the output columns, whose chains are in the asked layout already. */
ls_status ls_assemble_batch(const ls_parts *parts, const ls_query *query, ls_array **batch,
                            ls_error *error);

/* The bytes in a row of the fields that no column of the file accounts for. */
size_t ls_filled_bytes(const ls_conformed *nodes, size_t count);

#endif
