/* The merge of a file slice. */
#ifndef LS_TABLE_HUDI_MERGE_H
#define LS_TABLE_HUDI_MERGE_H

#include "table/hudi/slice.h"

/* Fills the slice's selections. Its blocks must have their `rows`. `*whole` is false if the query's
 * filter has kept some keys out. */
ls_status ls_hudi_merge(ls_hudi_slice *slice, bool *whole, ls_error *error);

#endif
