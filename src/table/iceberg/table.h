/* An open Iceberg table: its metadata file, and the snapshot and schema chosen from it. */
#ifndef LS_TABLE_ICEBERG_TABLE_H
#define LS_TABLE_ICEBERG_TABLE_H

#include "base/json.h"
#include "scan/format.h"

/* Stands for no snapshot, and for a snapshot id that is not recorded. */
#define LS_ICEBERG_NONE INT64_MIN

typedef struct ls_iceberg_snapshot {
    const ls_json *json;
    int64_t id;
    int64_t parent;
    int64_t sequence;
    int64_t time;       /* milliseconds since 1970 */
    ls_slice operation; /* without data if it is not recorded */
} ls_iceberg_snapshot;

/* Which recorded paths are read from another folder. All zero: none. */
typedef struct ls_iceberg_relocation {
    ls_slice recorded;           /* the table's location */
    const char *folder;          /* where that lies now; NULL if that cannot be told */
    bool moved;                  /* else `folder` is only another way to write it */
    ls_slice recorded_metadata;  /* its write.metadata.path */
    const char *metadata_folder; /* where that lies now, or NULL */
    ls_slice foreign_data;       /* its write.data.path, if that is in another bucket */
} ls_iceberg_relocation;

typedef struct ls_iceberg_table {
    ls_table base;
    ls_json_parser *parser; /* holds `root` */
    const ls_json *root;    /* the table metadata */
    const char *metadata_file;
    ls_iceberg_relocation relocation;
    ls_iceberg_snapshot *snapshots; /* by id */
    size_t snapshot_count;
    const ls_iceberg_snapshot *snapshot; /* the one read, or a commit range's last; may be NULL */
    bool is_current;                     /* no setting chose it */
    const ls_field *row_id; /* the row lineage columns; NULL where they cannot be read */
    const ls_field *row_commit_version;
    bool has_range;                    /* a range of snapshots is read */
    bool changes;                      /* its changes, and not just its appends */
    bool skip_changes;                 /* its appends, even if it has other changes */
    const ls_iceberg_snapshot **range; /* its snapshots, the newest first */
    size_t range_count;
} ls_iceberg_table;

ls_status ls_iceberg_open(const ls_runtime *runtime, const char *location,
                          const ls_settings *settings, ls_table **table, ls_error *error);
void ls_iceberg_close(ls_table *table);

/* NULL if the table does not have it, or no longer does. */
const ls_iceberg_snapshot *ls_iceberg_find_snapshot(const ls_iceberg_table *table, int64_t id);

/* The array of a partition spec's fields, or NULL. */
const ls_json *ls_iceberg_spec_fields(const ls_iceberg_table *table, int64_t id);

#endif
