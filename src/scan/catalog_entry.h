/* What a catalog says of a table beyond its location. Only the table's format reads it, from the
 * settings that it is opened with, and those keep it alive. */
#ifndef LS_SCAN_CATALOG_ENTRY_H
#define LS_SCAN_CATALOG_ENTRY_H

#include "column/type.h"

/* A Delta commit that the catalog has accepted, and that may not be in the log's folder yet. */
typedef struct ls_catalog_commit {
    int64_t version;
    int64_t timestamp; /* milliseconds since 1970 */
    int64_t size;
    const char *file_name; /* without a folder, which the format knows */
} ls_catalog_commit;

typedef struct ls_catalog_partition {
    const char *location;
    /* One for each partition column, as text without escapes; __HIVE_DEFAULT_PARTITION__ is null.
     */
    const char *const *values;
} ls_catalog_partition;

typedef struct ls_catalog_entry {
    const char *format; /* the name of a table format */

    /* Iceberg: a JSON object with the member `metadata`. If it is empty, the location is read. */
    ls_slice metadata;
    bool relative_paths; /* its paths start from some working folder, so they follow the location */

    /* Delta: */
    bool manages_commits;
    int64_t latest_version;           /* these are set only if it does */
    const ls_catalog_commit *commits; /* by rising version, up to that one */
    size_t commit_count;

    /* Plain files: */
    const ls_field *columns; /* with the partition columns last; none to take them from the files */
    size_t column_count;
    size_t partition_column_count;
    bool orc_may_go_by_position; /* as in Athena, while other engines go by name */
    bool lists_partitions;       /* the table has just these; otherwise its folders tell them */
    const ls_catalog_partition *partitions;
    size_t partition_count;
} ls_catalog_entry;

#endif
