/* Which of a file slice's blocks count, and in what order. */
#ifndef LS_TABLE_HUDI_LIVE_BLOCKS_H
#define LS_TABLE_HUDI_LIVE_BLOCKS_H

#include "base/json.h"
#include "table/hudi/log.h"

/* Leaves the data and delete blocks to merge, in order: without those of instants that the split's
 * payload does not give as complete, those rolled back, retried, compacted or corrupt. Fails on a
 * corrupt block that may be an archived commit's. */
ls_status ls_hudi_keep_live_blocks(ls_hudi_log *log, const ls_json *payload, ls_error *error);

/* Sorted instants. */
typedef struct ls_hudi_times {
    ls_slice *times;
    size_t count;
} ls_hudi_times;

/* Takes an array of strings, or NULL, and points into it. */
ls_status ls_hudi_times_parse(const ls_json *array, ls_arena *arena, ls_hudi_times *times,
                              ls_error *error);
bool ls_hudi_times_have(const ls_hudi_times *times, ls_slice time);

#endif
