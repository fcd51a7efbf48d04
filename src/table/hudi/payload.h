/* A split's payload, as docs/splits.md describes it: a file slice, and how to merge it. */
#ifndef LS_TABLE_HUDI_PAYLOAD_H
#define LS_TABLE_HUDI_PAYLOAD_H

#include "scan/payload.h"
#include "table/hudi/timeline.h"

/* The bytes of blocks that a completed instant wrote to a log. */
typedef struct ls_hudi_append {
    ls_slice instant;
    int64_t bytes;
} ls_hudi_append;

typedef struct ls_hudi_log_file {
    const char *path;
    int64_t size; /* when it was listed; 0 if that is not known */
    ls_hudi_append *appends;
    size_t append_count;
} ls_hudi_log_file;

/* A filter on the commit time. Slices without data are absent. */
typedef struct ls_hudi_admission {
    bool given;
    ls_slice from, after, to;
    bool listed; /* else any instant will do */
    ls_hudi_times instants;
} ls_hudi_admission;

/* Slices without data are absent. */
typedef struct ls_hudi_payload {
    ls_payload base;
    ls_hudi_log_file *logs; /* oldest first */
    size_t log_count;
    bool cdc; /* they are CDC files, and the split's path is the base file that was written */
    ls_hudi_commits commits;
    ls_slice change;         /* the instant whose changes are wanted; absent for a snapshot */
    ls_slice before;         /* with `cdc`, the base file before that */
    bool has_range;          /* this is an incremental read */
    ls_slice range_start;    /* of its commit times */
    ls_hudi_times outside;   /* later instants that are not in the range */
    ls_slice declared;       /* the table's Avro schema, where its timestamps may need repair */
    ls_hudi_admission admit; /* other rows of base files and Parquet blocks do not exist */
    const ls_json *properties;
    bool hudi_0;
    bool as_spark; /* the rows are to be those of Hudi's reader for Spark, or refused */
    bool skip_merge;
    bool strict;
    bool sorted; /* which is refused */
} ls_hudi_payload;

/* Makes a payload that has copies of all that `draft` points to. Its instants need not be sorted.
 */
ls_status ls_hudi_payload_create(const ls_hudi_payload *draft, const ls_payload **out,
                                 ls_error *error);

/* `time` is without data for a null, which never passes. */
bool ls_hudi_admits(const ls_hudi_admission *admit, ls_slice time);

ls_status ls_hudi_parse_payload(const ls_json *json, const ls_payload **out, ls_error *error);

#endif
