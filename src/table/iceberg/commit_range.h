/* Plans a range of snapshots, the oldest first: its changes, or the rows that it appended. */
#ifndef LS_TABLE_ICEBERG_COMMIT_RANGE_H
#define LS_TABLE_ICEBERG_COMMIT_RANGE_H

#include "table/iceberg/table.h"

ls_status ls_iceberg_plan_range(const ls_runtime *runtime, const ls_iceberg_table *table,
                                const ls_query *query, ls_planner **planner, ls_error *error);

#endif
