/* A plan's statistics. Part of lakescan.h, which is the header to include.
 *
 * They are promises about the rows that the scan's stream gives, with its filter, limit and commit
 * range, and come from the table's metadata or the files' footers. docs/statistics.md says when
 * each is exact. A filter that is added to the scan later removes rows, so an exact figure is then
 * only a bound. Statistics never change, and threads can share them. */
#ifndef LAKESCAN_STATISTICS_H
#define LAKESCAN_STATISTICS_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lakescan_statistics lakescan_statistics;

/* The numbers never change. */
typedef enum lakescan_precision {
    LAKESCAN_PRECISION_UNKNOWN = 0,
    /* A count is at most this. No value is below such a minimum, or above such a maximum. */
    LAKESCAN_PRECISION_BOUND = 1,
    /* It is the answer of count(), min() or max(). The last two are null if every row is. */
    LAKESCAN_PRECISION_EXACT = 2
} lakescan_precision;

/* Plans the scan, but reads no rows. Only its requests and bytes count in the scan's metrics. */
LAKESCAN_API lakescan_status lakescan_scan_statistics(lakescan_scan *scan,
                                                      lakescan_statistics **statistics,
                                                      lakescan_error *error);
LAKESCAN_API void lakescan_statistics_release(lakescan_statistics *statistics);

/* Counts are -1 where they are unknown. `column` is an index into the scan's schema; nothing is
 * known of one past its end. */
LAKESCAN_API lakescan_precision lakescan_statistics_rows(const lakescan_statistics *statistics,
                                                         int64_t *rows);
LAKESCAN_API lakescan_precision lakescan_statistics_null_count(
    const lakescan_statistics *statistics, size_t column, int64_t *nulls);

/* How far the two rows of lakescan_statistics_values can be trusted. Values are in the order of
 * filters: strings by their bytes, -0.0 equal to 0.0, and NaN above every number. So the maximum of
 * a column that may hold a NaN is unknown. */
LAKESCAN_API lakescan_precision lakescan_statistics_minimum(const lakescan_statistics *statistics,
                                                            size_t column);
LAKESCAN_API lakescan_precision lakescan_statistics_maximum(const lakescan_statistics *statistics,
                                                            size_t column);

/* A batch of two rows with the scan's columns: their minimums, then their maximums. An unknown one
 * is null, so every column is nullable. Strings are in the plain layout. */
LAKESCAN_API lakescan_status lakescan_statistics_values(const lakescan_statistics *statistics,
                                                        struct ArrowSchema *schema,
                                                        struct ArrowArray *values,
                                                        lakescan_error *error);

#ifdef __cplusplus
}
#endif

#endif
