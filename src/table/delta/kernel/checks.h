/* Checks for logs that the kernel would read without complaint, but wrongly. */
#ifndef LS_TABLE_DELTA_KERNEL_CHECKS_H
#define LS_TABLE_DELTA_KERNEL_CHECKS_H

#include "table/delta/snapshot.h"

/* Fails if a file action spells a partition column in another case, which the kernel takes for a
 * null. */
ls_status ls_kernel_check_partition_keys(const ls_delta_schema *schema, const ls_json *action,
                                         ls_error *error);

/* The same for each action of a change feed, whose files the kernel does not show. */
ls_status ls_kernel_check_feed(const ls_runtime *runtime, const ls_delta_table *table,
                               ls_error *error);

/* Fails unless the native replay finds as many live files, pruned ones included. The kernel takes a
 * path in two forms for two files, and so would give rows that were removed. */
ls_status ls_kernel_check_file_count(const ls_runtime *runtime, const ls_delta_table *table,
                                     const ls_query *query, int64_t count, ls_error *error);

#endif
