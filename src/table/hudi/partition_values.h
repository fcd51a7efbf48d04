/* What a partition's path says of its rows. */
#ifndef LS_TABLE_HUDI_PARTITION_VALUES_H
#define LS_TABLE_HUDI_PARTITION_VALUES_H

#include "table/hudi/table.h"

/* Gives the split the values that the files lack, those of which the path is a certain sign, and as
 * a hint the path itself. It needs room for one more than the table has partition columns. */
ls_status ls_hudi_add_partition_values(const ls_hudi_table *table, const char *path,
                                       ls_split *split, ls_error *error);

#endif
