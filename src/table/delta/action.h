/* An add, remove or cdc action, from a commit or from a checkpoint. It borrows from either. */
#ifndef LS_TABLE_DELTA_ACTION_H
#define LS_TABLE_DELTA_ACTION_H

#include "base/json.h"
#include "column/array.h"
#include "table/delta/schema.h"

/* A deletion vector descriptor. */
typedef struct ls_delta_vector {
    ls_slice storage_type; /* u, i or p; without data if there is no vector */
    ls_slice path_or_inline;
    int64_t offset; /* -1 if it has none */
    int64_t size;
    int64_t cardinality;
} ls_delta_vector;

/* One column of a checkpoint's stats_parsed. */
typedef struct ls_delta_parsed_column {
    ls_value min;
    ls_value max;
    int64_t nulls;  /* -1 if it is not given */
    int32_t origin; /* the field's */
    bool has_min;
    bool has_max;
    bool has_bytes; /* its values are in that domain */
} ls_delta_parsed_column;

/* As much of stats_parsed as was read. */
typedef struct ls_delta_parsed {
    int64_t rows; /* -1 if it is not given */
    bool tight;
    size_t count;
    ls_delta_parsed_column columns[];
} ls_delta_parsed;

typedef struct ls_delta_action {
    ls_slice path; /* a URI */
    int64_t size;  /* -1 if it is not given; so are the next two */
    int64_t base_row_id;
    int64_t default_row_commit_version;
    ls_delta_vector vector;
    ls_slice stats;                /* JSON */
    const ls_json *partition_json; /* the partition values of a commit's action */
    const ls_array *partition_map; /* those of a checkpoint's, in its row `row` */
    size_t row;
    const ls_slice *partition_texts;     /* those of a record, beside the partition columns */
    const ls_delta_parsed *stats_parsed; /* may be NULL */
} ls_delta_action;

ls_delta_vector ls_delta_vector_from_json(const ls_json *descriptor);
void ls_delta_vector_write_json(const ls_delta_vector *vector, ls_text *out);

ls_status ls_delta_action_from_json(const ls_json *body, ls_delta_action *action, ls_error *error);

/* The value of the partition column at `index`. It is empty for a null, and if it is not there. */
ls_slice ls_delta_partition_text(const ls_delta_action *action, const ls_delta_schema *schema,
                                 size_t index);

/* The columns of a checkpoint that actions are made from, for ls_schema_from_text. Statistics
 * are costly to decode, so the last two fields of `add` can be cut off. */
#define LS_DELTA_ACTION_SCHEMA                                                                     \
    "add{path:string,size:int64,baseRowId:int64,defaultRowCommitVersion:int64,"                    \
    "deletionVector{storageType:string,pathOrInlineDv:string,offset:int64,sizeInBytes:int64,"      \
    "cardinality:int64},partitionValues:<string>,stats:string,stats_parsed{}},"                    \
    "sidecar{path:string}"

enum { LS_DELTA_STATS_FIELD = 6, LS_DELTA_STATS_PARSED_FIELD = 7 };

/* False if the row holds no add action. It leaves out stats_parsed; see statistics.h. */
bool ls_delta_action_from_row(const ls_array *add, size_t row, ls_delta_action *action);

#endif
