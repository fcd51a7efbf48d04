/* What a commit's metadata says. */
#ifndef LS_TABLE_HUDI_COMMIT_H
#define LS_TABLE_HUDI_COMMIT_H

#include "table/hudi/tree.h"

/* Goes through the write statistics, one for each file written, partition by partition. */
typedef struct ls_hudi_stats {
    const ls_json *partition; /* its key is the partition's path */
    const ls_json *stat;      /* NULL before the first */
} ls_hudi_stats;

static inline ls_hudi_stats ls_hudi_stats_of(const ls_json *commit) {
    return (ls_hudi_stats){
        ls_json_members(ls_json_get(commit, "partitionToWriteStats"), LS_JSON_OBJECT), NULL};
}

static inline bool ls_hudi_stats_next(ls_hudi_stats *stats) {
    stats->stat =
        stats->stat ? stats->stat->next : ls_json_members(stats->partition, LS_JSON_ARRAY);
    while (!stats->stat && stats->partition) {
        stats->partition = stats->partition->next;
        stats->stat = ls_json_members(stats->partition, LS_JSON_ARRAY);
    }
    return stats->partition && stats->stat;
}

/* The instant of the slice that the file follows; empty for a new group, which has "null". */
static inline ls_slice ls_hudi_previous(const ls_json *stat) {
    const ls_slice instant = ls_json_get_string(stat, "prevCommit");
    return instant.length > 0 && *instant.data <= '9' ? instant : ls_slice_of("");
}

/* The bytes of blocks that it added to a log, or 1 if it does not say. It is 0 for a log that a
 * failed task left, which some writers list so that it is cleaned. */
static inline int64_t ls_hudi_appended_bytes(const ls_json *stat) {
    const bool no_records = ls_json_integer(ls_json_get(stat, "numWrites"), 1) == 0 &&
                            ls_json_integer(ls_json_get(stat, "numDeletes"), 1) == 0;
    return no_records ? 0 : ls_json_integer(ls_json_get(stat, "totalWriteBytes"), 1);
}

/* The first of the partitions in which it replaces groups, each an array of their ids. */
static inline const ls_json *ls_hudi_replaced(const ls_json *commit) {
    return ls_json_members(ls_json_get(commit, "partitionToReplaceFileIds"), LS_JSON_OBJECT);
}

/* Whether it only moves rows about. */
static inline bool ls_hudi_is_table_service(const ls_json *commit) {
    const ls_slice operation = ls_json_get_string(commit, "operationType");
    return ls_slice_is(operation, "COMPACT") || ls_slice_is(operation, "LOG_COMPACT") ||
           ls_slice_is(operation, "CLUSTER") ||
           ls_json_boolean(ls_json_get(commit, "compacted"), false);
}

#endif
