/* The deletes that a split's payload names, as a row mask. */
#ifndef LS_TABLE_ICEBERG_MASK_H
#define LS_TABLE_ICEBERG_MASK_H

#include "scan/format.h"

ls_status ls_iceberg_open_payload(const ls_runtime *runtime, const ls_split *split,
                                  ls_row_mask *mask, ls_error *error);

void ls_iceberg_prefetch_payload(const ls_runtime *runtime, const ls_split *split,
                                 ls_prefetch *prefetch);

#endif
