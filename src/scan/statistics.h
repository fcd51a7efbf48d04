/* Adds up what is known of each split into the statistics of a scan. Counts are kept as intervals,
 * and an extreme is exact if some split is known to give a row that has it. */
#ifndef LS_SCAN_STATISTICS_H
#define LS_SCAN_STATISTICS_H

#include "scan/query.h"
#include "scan/split.h"

typedef struct ls_count {
    int64_t least;
    int64_t most; /* INT64_MAX if there is no bound */
} ls_count;

typedef enum ls_extreme_state {
    LS_NO_VALUE, /* every row so far is null */
    LS_ATTAINED,
    LS_BOUNDED,
    LS_UNBOUNDED
} ls_extreme_state;

typedef struct ls_extreme {
    ls_extreme_state state;
    ls_value value;
    ls_text bytes; /* holds those of `value` */
} ls_extreme;

enum { LS_MINIMUM, LS_MAXIMUM, LS_EXTREMES };

typedef struct ls_column_summary {
    ls_count nulls;
    ls_extreme extremes[LS_EXTREMES];
} ls_column_summary;

typedef struct ls_summary {
    ls_count rows;
    ls_column_summary *columns; /* beside those of the query's output */
    size_t column_count;
} ls_summary;

/* The summary of no rows. It is to be freed after a failure too. */
ls_status ls_summary_start(ls_summary *summary, const ls_query *query, ls_error *error);
void ls_summary_know_nothing(ls_summary *summary);
void ls_summary_free(ls_summary *summary);

/* The columns of the query's filter, followed by those of its output, with the same conjuncts.
 * False when memory is out. */
bool ls_statistics_columns(const ls_query *query, ls_arena *arena, ls_filter *columns);

/* Whether its splits are to have records, where the planner has read statistics. */
static inline bool ls_query_takes_records(const ls_runtime *runtime, const ls_query *query) {
    return !runtime->reference && !query->counting;
}

/* Whether planners should read statistics only for the sake of those records, as a filter may come
 * later. That costs little where every file is to be opened. */
static inline bool ls_query_wants_records(const ls_runtime *runtime, const ls_query *query) {
    return ls_query_takes_records(runtime, query) && query->limit < 0 &&
           query->filter.column_count == 0;
}

/* Some rows that the scan may give: a split, or one of its row groups. */
typedef struct ls_summand {
    const ls_split *split;
    const ls_file_statistics *statistics; /* of the columns of ls_statistics_columns */
    int64_t live_rows;                    /* those that are not deleted; -1 if that is not known */
    bool every_row;                       /* all of those match the filter */
} ls_summand;

ls_status ls_summary_add(ls_summary *summary, const ls_query *query, ls_summand rows,
                         ls_error *error);

/* Adds a split by its constants and its record. `statistics` are scratch, with details. */
ls_status ls_summary_add_split(ls_summary *summary, const ls_query *query, const ls_split *split,
                               ls_file_statistics *statistics, ls_error *error);

/* Adds a split by the footer of its file, or with a payload by its format's `most_rows`. */
ls_status ls_summary_add_footer(ls_summary *summary, const ls_runtime *runtime,
                                const ls_query *query, const ls_split *split,
                                ls_file_statistics *statistics, ls_error *error);

ls_status ls_summary_merge(ls_summary *summary, const ls_query *query, const ls_summary *other,
                           ls_error *error);

/* Only `kept` of the rows are given, and it is not known which. */
void ls_summary_keep(ls_summary *summary, ls_count kept);

/* Makes each bound a value of its column's type, or else drops it. */
ls_status ls_summary_finish(ls_summary *summary, const ls_query *query, ls_error *error);

#endif
