/* An open Delta table. Opening finds the version, its log files and its schema; the list of data
 * files is left to the planners. */
#ifndef LS_TABLE_DELTA_SNAPSHOT_H
#define LS_TABLE_DELTA_SNAPSHOT_H

#include "scan/format.h"
#include "table/delta/schema.h"

typedef enum ls_delta_reading {
    LS_DELTA_SNAPSHOT, /* the rows of one version */
    LS_DELTA_APPENDS,  /* the rows that a range of commits added */
    LS_DELTA_CHANGES   /* its change feed */
} ls_delta_reading;

typedef struct ls_delta_table {
    ls_table base;
    ls_delta_log log;
    ls_delta_segment segment; /* of the version read, or of a commit range's last */
    ls_delta_metadata metadata;
    ls_delta_schema schema;
    const ls_field *row_id; /* the row tracking columns; NULL where they cannot be read */
    const ls_field *row_commit_version;
    ls_delta_reading reading;
    bool skips_changes;    /* of appends: commits that change rows are passed over */
    bool may_be_stale;     /* it is refused, as later commits may lie elsewhere */
    int64_t first_version; /* of a commit range, which is empty if that is past its last */
    ls_delta_metadata first_metadata; /* in force there */
} ls_delta_table;

ls_status ls_delta_open(const ls_runtime *runtime, const char *location,
                        const ls_settings *settings, ls_table **table, ls_error *error);
void ls_delta_close(ls_table *table);

/* Makes the table's schema and shape from its metadata. */
ls_status ls_delta_build_schema(ls_delta_table *table, ls_error *error);

#endif
