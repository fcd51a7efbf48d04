/* One whole use of the public API, from making a context to releasing it. */
#ifndef LS_TEST_JOB_H
#define LS_TEST_JOB_H

#include "digest.h"

typedef enum job_kind {
    JOB_READ,     /* the rows, as a stream */
    JOB_SPLITS,   /* the same by way of a balanced plan, each split serialized and parsed */
    JOB_LISTINGS, /* columns, info, history, files, explain and count */
    JOB_KINDS
} job_kind;

/* A key whose value is a column of integers. The scan is filtered and tightened by built filters
 * that keep every row. */
#define JOB_BUILT "built"

/* A key whose value is a number of threads. The rows are read as the tasks for so many. */
#define JOB_TASKS "tasks"

typedef struct job {
    job_kind kind;
    const char *location;
    const char *const *settings; /* keys and values in turn, then NULL; see also the two above */
    const lakescan_io *io;       /* may be NULL */
} job;

/* These add what they read to `result`, and check that a failure comes with its error. */
lakescan_status job_run(const job *self, digest *result, lakescan_error *error);

/* Reads one serialized split. The job gives only its settings and its file access. */
lakescan_status job_run_split(const job *self, const char *json, size_t length, digest *result,
                              lakescan_error *error);

/* Reads the stream to its end, or as far as a digest goes, and releases it. */
lakescan_status digest_stream(struct ArrowArrayStream *stream, digest *result,
                              lakescan_error *error);

#endif
