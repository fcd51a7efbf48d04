/* Gives a split for each file in the folders that the filter leaves. */
#ifndef LS_TABLE_FOLDER_PLANNER_H
#define LS_TABLE_FOLDER_PLANNER_H

#include "scan/format.h"

ls_status ls_folder_plan(const ls_runtime *runtime, const ls_table *table, const ls_query *query,
                         ls_planner **planner, ls_error *error);

#endif
