/* Which of a file slice's blocks count, and in what order. */
#ifndef LS_TABLE_HUDI_LIVE_BLOCKS_H
#define LS_TABLE_HUDI_LIVE_BLOCKS_H

#include "table/hudi/log.h"
#include "table/hudi/payload.h"

/* Leaves the data and delete blocks to merge, in order: without those of instants that the split's
 * payload does not give as complete, those rolled back, retried, compacted or corrupt. Fails on a
 * corrupt block that may be an archived commit's. */
ls_status ls_hudi_keep_live_blocks(ls_hudi_log *log, const ls_hudi_payload *payload,
                                   ls_error *error);

#endif
