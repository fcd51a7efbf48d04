/* The settings that choose commits: at, as_of, from, after and to. */
#ifndef LS_TABLE_HUDI_BOUNDS_H
#define LS_TABLE_HUDI_BOUNDS_H

#include "table/hudi/table.h"

/* Sets the table's view and the start of its commit range, as they were given. */
ls_status ls_hudi_bounds_parse(ls_hudi_table *table, const ls_settings *settings, ls_error *error);

/* Once the timeline is loaded, checks them against it, moves a version that bounds a commit range
 * to where its commit completed, and finds the newest commit in the view. */
ls_status ls_hudi_bounds_resolve(ls_hudi_table *table, const ls_settings *settings,
                                 ls_error *error);

#endif
