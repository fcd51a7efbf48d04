/* Plans a range of commits, the oldest first: its change feed, or the rows that it appended. */
#ifndef LS_TABLE_DELTA_CHANGES_H
#define LS_TABLE_DELTA_CHANGES_H

#include "table/delta/snapshot.h"

ls_status ls_delta_plan_range(const ls_runtime *runtime, const ls_delta_table *table,
                              const ls_query *query, ls_planner **planner, ls_error *error);

#endif
