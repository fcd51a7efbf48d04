/* A plain split is one whose rows any Parquet reader gives from the file alone, beside its
 * partition values. So an engine may read it with its own. Whatever is in doubt counts against it.
 */
#ifndef LS_SCAN_PLAIN_H
#define LS_SCAN_PLAIN_H

#include "scan/query.h"
#include "scan/split.h"

/* Both fail with LAKESCAN_UNSUPPORTED and the reason, unless they find it plain. */
ls_status ls_query_check_plain(const ls_runtime *runtime, const ls_query *query, ls_error *error);

/* Opens the file, and sets the split's size and rows to the file's. */
ls_status ls_split_check_plain(const ls_runtime *runtime, const ls_query *query, ls_split *split,
                               ls_error *error);

#endif
