/* Whether the commits of a range can all be read with the schema of its last. */
#ifndef LS_TABLE_DELTA_COMMIT_RANGE_H
#define LS_TABLE_DELTA_COMMIT_RANGE_H

#include "table/delta/snapshot.h"

/* `metadata` is in force at `version`. A failure names that version and the cause. */
ls_status ls_delta_check_range(const ls_delta_table *table, const ls_delta_metadata *metadata,
                               int64_t version, ls_error *error);

#endif
