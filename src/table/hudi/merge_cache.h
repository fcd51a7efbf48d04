/* What a snapshot's merge of a slice decided, in the context's cache: where the blocks' records
 * lie, and which rows survive. Later scans then read the logs once, and no keys. */
#ifndef LS_TABLE_HUDI_MERGE_CACHE_H
#define LS_TABLE_HUDI_MERGE_CACHE_H

#include "table/hudi/slice.h"

/* Stands for all that the merge depends on; 0 if it cannot be cached. It opens the base file. */
ls_status ls_hudi_merge_key(const ls_hudi_slice *slice, ls_uint128 *key, ls_error *error);

/* If the merge is found, leaves the slice as indexing its blocks and merging them would. */
ls_status ls_hudi_merge_restore(ls_hudi_slice *slice, ls_uint128 key, bool *found, ls_error *error);

/* For a slice whose keys have all been merged. */
ls_status ls_hudi_merge_keep(const ls_hudi_slice *slice, ls_uint128 key, ls_error *error);

#endif
