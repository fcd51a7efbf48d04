/* What to read: everything that is the same for all splits of a scan. Immutable once bound. */
#ifndef LS_SCAN_QUERY_H
#define LS_SCAN_QUERY_H

#include "column/layout.h"
#include "file/file.h"
#include "scan/settings.h"

/* How a table's fields are found in a file. */
typedef enum ls_match {
    LS_MATCH_NAME, /* by physical name: exactly, else ignoring case */
    LS_MATCH_ID    /* by field id; a field that has none goes by name */
} ls_match;

/* The part that comes from the table. */
typedef struct ls_shape {
    const struct ls_table_format *format; /* reads the splits' payloads; may be NULL */
    int64_t version;                      /* for messages; -1 if there is none */
    ls_field schema;                      /* every column that can be named */
    ls_match match;
    bool rebase;          /* see ls_file_options */
    bool unchecked_pages; /* see ls_runtime; only splits can ask for these two */
    bool unchecked_strings;
} ls_shape;

/* See scan/read_order.h. */
typedef struct ls_read_order {
    const ls_field *column; /* of the schema; NULL for the table's order */
    bool descending;
} ls_read_order;

typedef struct ls_query {
    ls_shape shape;
    const ls_zone *zone; /* of times that were stored without one */
    bool zone_given;     /* the caller named it, so it is more than a guess */
    ls_field output;     /* the columns to give */
    ls_filter filter;
    /* If not NULL, where a tighter filter may be put while the scan runs. It has the columns and
     * conjuncts of `filter` first, and it lasts as long as the query. */
    _Atomic(const ls_filter *) *tightened;
    bool exact;        /* false: the filter only prunes */
    bool ordered;      /* false: batches may overtake each other */
    bool splits_apart; /* no batch may have rows of two splits */
    bool counting;     /* only row counts matter, so planners should find them */
    bool describing;   /* the splits go to the caller, or into statistics */
    bool guessing;     /* the splits are only prefetched, so a cached file list needs no check */
    ls_read_order read_order;
    ls_layouts layouts; /* of the output */
    size_t batch_rows;  /* the most rows in a batch */
    int64_t limit;      /* -1 for none */
} ls_query;

/* For the key of a cached value that depends on the zone, as partition values do. */
static inline const char *ls_query_zone_key(const ls_query *query) {
    return query->zone ? ls_zone_name(query->zone) : query->zone_given ? "UTC" : "";
}

/* The tightest filter so far. */
static inline const ls_filter *ls_query_filter(const ls_query *query) {
    const ls_filter *tightened = query->tightened ? *query->tightened : NULL;
    return tightened ? tightened : &query->filter;
}

/* Binds `columns` and the AND of the texts in `where` (see ls_filter_bind) to a copy of the shape's
 * schema that has `_file` and `_pos` too. The rest comes from `settings`, which may be NULL; their
 * built filter counts too, unless `where` is NULL. The query lives in `arena` and points into the
 * shape's schema. */
ls_status ls_query_bind(const ls_shape *shape, const char *columns, const char *const *where,
                        size_t where_count, const ls_settings *settings, ls_arena *arena,
                        ls_query *query, ls_error *error);

#endif
