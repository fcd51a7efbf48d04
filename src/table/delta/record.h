/* An add action that outlasts the log that it was read from, as a record of a file block. */
#ifndef LS_TABLE_DELTA_RECORD_H
#define LS_TABLE_DELTA_RECORD_H

#include "table/delta/action.h"
#include "table/delta/snapshot.h"

/* Makes `*block` unless there is one. Unless `whole`, the record serves only for statistics. */
ls_status ls_delta_record_make(const ls_runtime *runtime, const ls_delta_table *table,
                               const ls_delta_action *action, bool whole, ls_file_block **block,
                               const void **stored, ls_error *error);

/* Gives a split the record of its statistics, if it has any and the query may want them. */
ls_status ls_delta_keep_statistics(const ls_runtime *runtime, const ls_delta_table *table,
                                   const ls_query *query, const ls_delta_action *action,
                                   ls_file_block **block, ls_split *split, ls_error *error);

/* It borrows from the record, which is whole. */
ls_delta_action ls_delta_record_action(const void *stored);

#endif
