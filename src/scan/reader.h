/* A split that has been opened: its file, conformed to the query, and its mask. Immutable, so its
 * row groups can be read by different threads. */
#ifndef LS_SCAN_READER_H
#define LS_SCAN_READER_H

#include "scan/conform.h"
#include "scan/format.h"

typedef struct ls_reader {
    atomic_long references;
    const ls_runtime *runtime;
    const ls_query *original; /* the scan's */
    const ls_filter *latest;  /* its tightest filter when this reader was made */
    ls_query query;           /* a copy, which has that filter if it applies to the split */
    struct ls_reader *owner;  /* of the next three, if that is another reader; retained */
    ls_split *split;
    ls_file *file;
    ls_row_mask mask;
    int64_t bytes;  /* of its metadata, which are charged to the account */
    ls_arena arena; /* holds what follows */
    ls_conforming conforming;
    size_t *groups;     /* the row groups in the split's range that have rows */
    size_t group_count; /* entries in `groups` */
} ls_reader;

/* Takes `split`, whether or not it succeeds. The reader starts with one reference. */
ls_status ls_reader_open(const ls_runtime *runtime, const ls_query *query, ls_split *split,
                         ls_reader **reader, ls_error *error);
ls_reader *ls_reader_retain(ls_reader *reader);
void ls_reader_release(ls_reader *reader);

/* Whether the scan's filter has been tightened since. */
static inline bool ls_reader_is_outdated(const ls_reader *reader) {
    return reader->latest != ls_query_filter(reader->original);
}

/* A reader of the same file under the tightest filter, which may be this one again. `reader` must
 * be one that was opened. */
ls_status ls_reader_renew(ls_reader *reader, ls_reader **renewed, ls_error *error);

#endif
