/* The lines of descent among the metadata files of a folder. Failed commits, a numbering that
 * started again and a dropped table each leave a line of their own, so the highest number need not
 * be the newest file. Only a file that may end a line is read: usually one or two. */
#ifndef LS_TABLE_ICEBERG_DESCENT_H
#define LS_TABLE_ICEBERG_DESCENT_H

#include "table/iceberg/table.h"

typedef struct ls_iceberg_version {
    const char *name;
    int64_t number; /* -1 if its name has none */
    bool hadoop;    /* named vN: the rename to that name was its commit */
    bool hinted;    /* version-hint.text names it */
    bool continued; /* a later file descends from it */
    bool read;      /* the rest is known */
    ls_slice uuid;
    int64_t time;        /* of its last update */
    int64_t parent_time; /* that of the file before it in its log; INT64_MIN without one */
} ls_iceberg_version;

typedef struct ls_iceberg_descent {
    const char *folder;
    ls_iceberg_version *versions;
    size_t count;
    const ls_iceberg_version *newest; /* the table's `root` is this one's */
    const ls_iceberg_version *rival;  /* one that may be current in its place, or NULL */
    bool hint_unmet;                  /* the hint names a later file than the folder has */
} ls_iceberg_descent;

/* Sets the table's `metadata_file` and `root` to the newest file's. */
ls_status ls_iceberg_trace_descent(const ls_runtime *runtime, ls_iceberg_table *table,
                                   ls_iceberg_descent *descent, ls_error *error);

bool ls_iceberg_same_table(const ls_iceberg_version *a, const ls_iceberg_version *b);

#endif
