/* A file slice that is being read: its base file and live blocks, each of which is a source of
 * rows. Its parts share it, and it does not change once they are planned. */
#ifndef LS_TABLE_HUDI_SLICE_H
#define LS_TABLE_HUDI_SLICE_H

#include "scan/format.h"
#include "table/hudi/live_blocks.h"
#include "table/hudi/row_set.h"
#include "table/hudi/rules.h"

/* Where a record's columns are: one row of one source, or a pair of origins. */
typedef uint64_t ls_hudi_origin;

enum { LS_HUDI_ROW_BITS = 40 };
#define LS_HUDI_PAIR (1ULL << 63)

/* A partial update: the winner's columns, and for those that it lacks, the loser's. */
typedef struct ls_hudi_pair {
    ls_hudi_origin winner;
    ls_hudi_origin loser;
} ls_hudi_pair;

/* Rows to give. */
typedef struct ls_hudi_selection {
    ls_hudi_rows *rows; /* by source */
    ls_buffer *pieced;  /* the origins of those that come from several rows */
    size_t pieced_count;
} ls_hudi_selection;

/* The selections of a slice. A snapshot has only the first, whose set for the base file holds the
 * rows that are not given. */
typedef enum ls_hudi_change {
    LS_HUDI_INSERT,
    LS_HUDI_DELETE,
    LS_HUDI_PREIMAGE,
    LS_HUDI_POSTIMAGE,
    LS_HUDI_CHANGE_COUNT
} ls_hudi_change;

typedef struct ls_hudi_slice {
    atomic_long references;
    const ls_runtime *runtime;
    const ls_query *query;
    ls_arena arena;
    const ls_hudi_payload *payload; /* retained */
    ls_hudi_rules rules;
    ls_avro_schema declared; /* the table's, where its timestamps may need repair; else zeroed */
    ls_hudi_log sources;     /* the live blocks in the order of the merge, then any base files */
    size_t block_count;      /* of the sources */
    ls_hudi_selection selections[LS_HUDI_CHANGE_COUNT];
    ls_buffer *pairs; /* that origins refer to */
    size_t pair_count;
    struct ls_hudi_index *index; /* of a slice of the metadata table */
} ls_hudi_slice;

/* Sweeps the logs of a split with a payload. `*slice` is to be released after a failure too. */
ls_status ls_hudi_slice_open(const ls_runtime *runtime, const ls_query *query,
                             const ls_split *split, ls_hudi_slice **slice, ls_error *error);
void ls_hudi_slice_release(ls_hudi_slice *slice);

/* Opens a source as a file, with its timestamps under the right labels. */
ls_status ls_hudi_slice_open_source(const ls_hudi_slice *slice, const ls_runtime *runtime,
                                    const ls_hudi_block *source, const ls_file_options *options,
                                    ls_file **file, ls_error *error);

/* The bytes that one slice may hold of each kind of state: keys, kept content, pieced rows. */
int64_t ls_hudi_budget(const ls_runtime *runtime);

static inline bool ls_hudi_slice_has_base(const ls_hudi_slice *slice) {
    return slice->sources.count > slice->block_count;
}

/* What a source's rows must pass to exist; NULL if all do. Spark's filters never reach Avro. */
static inline const ls_hudi_admission *ls_hudi_admission_of(const ls_hudi_slice *slice,
                                                            const ls_hudi_block *source) {
    return slice->payload->admit.given && source->file_format ? &slice->payload->admit : NULL;
}

static inline ls_hudi_origin ls_hudi_origin_of(size_t source, uint64_t row) {
    return (uint64_t)source << LS_HUDI_ROW_BITS | row;
}

static inline size_t ls_hudi_origin_source(ls_hudi_origin origin) {
    return origin >> LS_HUDI_ROW_BITS;
}

static inline size_t ls_hudi_origin_row(ls_hudi_origin origin) {
    return origin & ((1ULL << LS_HUDI_ROW_BITS) - 1);
}

/* What to read of one source, for the slice's own use. */
typedef struct ls_hudi_scan {
    const ls_hudi_block *source;
    const ls_hudi_rows *rows; /* NULL for all */
    ls_field schema;          /* an int64 column named LS_HUDI_POSITION gets the row's number */
    const char *where;        /* both may be NULL */
    const ls_filter *filter;  /* bound to the slice's query */
} ls_hudi_scan;

#define LS_HUDI_POSITION "\1position"

ls_status ls_hudi_slice_scan(const ls_hudi_slice *slice, const ls_hudi_scan *scan,
                             ls_status (*visit)(void *state, const ls_array *batch,
                                                ls_error *error),
                             void *state, ls_error *error);

void ls_hudi_prefetch_logs(const ls_runtime *runtime, const ls_split *split, ls_prefetch *prefetch);

#endif
