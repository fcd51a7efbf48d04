/* Reading the files and row groups with a column's highest or lowest values first, so that a
 * top-N's threshold soon rules out the others. Only the order changes, so wrong bounds do no harm.
 */
#ifndef LS_SCAN_READ_ORDER_H
#define LS_SCAN_READ_ORDER_H

#include "scan/reader.h"

/* Where the query has a read order, replaces `*planner` by one that follows it and owns the other.
 * After a failure both are freed. */
ls_status ls_planner_follow_read_order(const ls_query *query, ls_planner **planner,
                                       ls_error *error);

/* Reverses the reader's row groups if its last one is the more promising. */
ls_status ls_reader_follow_read_order(ls_reader *reader, ls_error *error);

#endif
