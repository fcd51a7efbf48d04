/* Manifest lists and manifests, with what their entries inherit filled in. */
#ifndef LS_TABLE_ICEBERG_MANIFEST_H
#define LS_TABLE_ICEBERG_MANIFEST_H

#include "table/iceberg/spec.h"

typedef struct ls_iceberg_manifest {
    const char *location;
    int64_t size; /* a hint; negative if it is not recorded */
    const ls_iceberg_spec *spec;
    bool deletes; /* it lists delete files */
    bool pruned;  /* its partition summaries rule out every row */
    int64_t sequence;
    int64_t snapshot;     /* that added it */
    int64_t first_row_id; /* negative if it has none */
    int64_t live_files;   /* negative if that is not recorded */
} ls_iceberg_manifest;

typedef struct ls_iceberg_manifests {
    ls_iceberg_manifest *items;
    size_t count;
    int64_t removed_files; /* the data files that their snapshot removed */
} ls_iceberg_manifests;

/* `batches` may be NULL. If that block holds the manifest list, nothing is read; else it is given
 * what is read. */
ls_status ls_iceberg_list_manifests(const ls_runtime *runtime, const ls_iceberg_table *table,
                                    const ls_query *query, const ls_iceberg_snapshot *snapshot,
                                    ls_file_block *batches, ls_arena *arena,
                                    ls_iceberg_manifests *manifests, ls_error *error);

typedef enum ls_iceberg_content {
    LS_ICEBERG_DATA,
    LS_ICEBERG_POSITION_DELETES,
    LS_ICEBERG_EQUALITY_DELETES
} ls_iceberg_content;

/* The maps of a file's statistics, each from field ids. */
typedef enum ls_iceberg_statistic {
    LS_ICEBERG_LOWER_BOUNDS,
    LS_ICEBERG_UPPER_BOUNDS,
    LS_ICEBERG_VALUE_COUNTS,
    LS_ICEBERG_NULL_COUNTS,
    LS_ICEBERG_NAN_COUNTS,
    LS_ICEBERG_STATISTICS
} ls_iceberg_statistic;

/* A live file. It borrows from the batch being read. Numbers that are not recorded are negative. */
typedef struct ls_iceberg_entry {
    bool added; /* by `snapshot`, which wrote this manifest; else it is only carried over */
    int64_t snapshot;
    int64_t sequence;   /* its data sequence number */
    int64_t content;    /* an ls_iceberg_content */
    ls_slice path;      /* as recorded */
    const char *format; /* "parquet", "orc", "avro" or "puffin" */
    int64_t rows;
    int64_t size;
    int64_t first_row_id;
    ls_slice referenced_file;
    int64_t content_offset;
    int64_t content_size;
    const ls_constant *partition; /* beside the spec's fields */
    const int64_t *equality_ids;
    size_t equality_count;
    ls_array *const *statistics; /* by ls_iceberg_statistic; NULL unless they were asked for */
    size_t row_groups;           /* beside those; 0 if it is not recorded */
    size_t row;                  /* its place in the statistics, and in the batch */
    ls_array *batch;
} ls_iceberg_entry;

/* An entry as a file block holds it. The block holds the batch too. */
typedef struct ls_iceberg_record {
    ls_array *batch;
    size_t row;
    int64_t first_row_id;
} ls_iceberg_record;

/* An entry of which only the rows and the statistics are set. */
ls_iceberg_entry ls_iceberg_record_statistics(const ls_iceberg_record *record);

typedef ls_status (*ls_iceberg_visitor)(void *state, const ls_iceberg_entry *entry,
                                        ls_error *error);

ls_status ls_iceberg_read_manifest(const ls_runtime *runtime, const ls_iceberg_manifest *manifest,
                                   bool with_statistics, ls_iceberg_visitor visit, void *state,
                                   ls_error *error);

/* Visits the entries of a manifest that has been read before: those whose records `next` gives,
 * until it gives NULL. */
ls_status ls_iceberg_read_records(const ls_iceberg_manifest *manifest,
                                  const ls_iceberg_record *(*next)(void *state),
                                  ls_iceberg_visitor visit, void *state, ls_error *error);

#endif
