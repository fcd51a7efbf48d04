/* Asks a remote store for a row group's bytes before they are decoded. What is needed shows only in
 * stages: the group's own metadata, then what pruning consults, then the pages that it leaves. */
#ifndef LS_EXEC_PREFETCH_H
#define LS_EXEC_PREFETCH_H

#include "scan/group.h"

/* How far something is from having all its requests under way. A local file needs none. */
typedef enum ls_prefetch_state {
    LS_PREFETCH_DONE,
    LS_PREFETCH_NEW,      /* it has asked for nothing yet */
    LS_PREFETCH_WAITING,  /* it must see a reply before it can ask for more */
    LS_PREFETCH_THROTTLED /* it knows all that it needs, but the budget holds requests back */
} ls_prefetch_state;

/* Start from {0}. Each of the ranges is NULL where nothing had to be fetched. */
typedef struct ls_group_prefetch {
    enum {
        LS_STAGE_METADATA,
        LS_STAGE_INDEXES,
        LS_STAGE_PAGES,
        LS_STAGE_PAST
    } stage; /* the next */
    ls_ranges *metadata;
    ls_ranges *indexes;
    ls_ranges *pages;
    bool whole;    /* the group is so small that its pages came with the indexes */
    bool yielding; /* its pages are so many that the groups before it get to ask first */
} ls_group_prefetch;

/* Goes on until it would wait for what it has just asked for. Once the state is no longer waiting,
 * the group has been pruned. */
ls_status ls_group_prefetch_step(ls_group_prefetch *prefetch, ls_group *group,
                                 ls_prefetch_state *state, ls_error *error);

/* Free it before the file is closed. */
void ls_group_prefetch_free(ls_group_prefetch *prefetch);

#endif
