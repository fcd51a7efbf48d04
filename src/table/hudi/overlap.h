/* Table version 6 orders commits by when they were requested. Where writers overlap, a commit can
 * thus complete behind a version that a reader has already passed. */
#ifndef LS_TABLE_HUDI_OVERLAP_H
#define LS_TABLE_HUDI_OVERLAP_H

#include "table/hudi/table.h"

/* Fails if the table's range passes over a write that is under way. Warns of one that seems to
 * have failed, and of one that seems to have completed behind the range's start. */
ls_status ls_hudi_check_overlap(const ls_runtime *runtime, ls_hudi_table *table, ls_error *error);

#endif
