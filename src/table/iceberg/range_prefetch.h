/* Asks a remote store for the metadata of a commit range's next snapshots, many at a time. */
#ifndef LS_TABLE_ICEBERG_RANGE_PREFETCH_H
#define LS_TABLE_ICEBERG_RANGE_PREFETCH_H

#include "store/prefetch.h"
#include "table/iceberg/table.h"

/* Covers some of the `left` snapshots that remain, and returns how many then are not covered. What
 * `ahead` held is let go, unless it is needed again. */
size_t ls_iceberg_prefetch_range(const ls_runtime *runtime, const ls_iceberg_table *table,
                                 const ls_query *query, size_t left, ls_prefetch *ahead);

#endif
