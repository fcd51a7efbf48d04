/* The one conforming step: matches the query's fields to a file's, once per file, at any depth.
 * The result says which leaves to read, and where each field of the query comes from. All schema
 * evolution is this. */
#ifndef LS_SCAN_CONFORM_H
#define LS_SCAN_CONFORM_H

#include "scan/query.h"
#include "scan/split.h"

/* One leaf of the file to decode. */
typedef struct ls_read {
    ls_leaf leaf;
    const ls_field *target; /* the field that it is cast to; NULL if only its nesting is used */
    bool shredded;          /* part of a shredded variant, so its strings stay plain */
    bool converted;         /* by the table format, so its bounds say nothing of the result */
    bool output;            /* false if only the filter needs it */
} ls_read;

static inline const ls_field *ls_read_source(const ls_read *read) {
    return read->leaf.path[read->leaf.depth - 1];
}

typedef enum ls_provenance { LS_FROM_NOWHERE, LS_FROM_CONSTANT, LS_FROM_FILE } ls_provenance;

typedef struct ls_conformed {
    const ls_field *field; /* of the query */
    ls_provenance from;
    const ls_constant *constant; /* its value; for one from the file, what replaces nulls, if any */
    const ls_field
        *variant;  /* the query's field, where `field` is the file's shredded form of it */
    bool repeated; /* it is `constant` wherever the array of `read`, an ancestor's, is not null */
    size_t read;   /* from the file: the read whose chain holds its array */
    size_t depth;  /* its index in that read's path */
    struct ls_conformed *children; /* of a nested field that is not null; NULL in a filter's */
} ls_conformed;

typedef struct ls_conforming {
    ls_read *reads;
    size_t read_count;
    ls_conformed *columns; /* beside the columns of the query's output */
    ls_conformed *slots;   /* beside the columns of its filter, then the keys */
} ls_conforming;

/* `keys` are further inputs to match, of another schema than the query's; it may be NULL. */
ls_status ls_conform(const ls_query *query, const ls_split *split, const ls_filter *keys,
                     const ls_field *file_schema, ls_arena *arena, ls_conforming *conforming,
                     ls_error *error);

/* Puts "column a.b: " before the message of a failure, and passes `status` through. */
ls_status ls_blame_column(ls_status status, const ls_field *const *path, size_t depth,
                          ls_error *error);

#endif
