/* The struct behind a public split. */
#ifndef LS_API_SPLIT_HANDLE_H
#define LS_API_SPLIT_HANDLE_H

#include "api/handles.h"
#include "scan/split_json.h"

/* What the splits of one plan share, as JSON members. Equal scans give equal text. */
typedef struct ls_shared_text {
    atomic_long references;
    ls_text members;
    bool from_catalog;
    ls_store_options storage; /* access that only the table had; never serialized */
} ls_shared_text;

struct lakescan_split {
    ls_split *split; /* its arena holds this struct too */
    ls_shared_text *shared;
    size_t partition;
    size_t value_count;  /* the split's constants that are partition values */
    const char **names;  /* their columns */
    const char **values; /* their text; NULL for a null */
};

/* `query` may be NULL; see ls_shared_write. */
ls_status ls_shared_text_create(const ls_shared *shared, const ls_query *query,
                                ls_shared_text **text, ls_error *error);
void ls_shared_text_release(ls_shared_text *text);

/* Takes `split`, whether or not it succeeds, and retains `shared`. */
ls_status ls_split_handle_create(ls_split *split, ls_shared_text *shared, const ls_field *schema,
                                 lakescan_split **handle, ls_error *error);

#endif
