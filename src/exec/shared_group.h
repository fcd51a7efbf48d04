/* What the tasks of one row group share: its file, its metrics, and the decoders that none is
 * using.
 *
 * A decoder that starts in the middle loads the dictionaries and decompresses a page that another
 * has too. So a task leaves its decoder for a later one, and a row group has no more of them than
 * there are threads at work on it. Tasks that run one after the other lose nothing to the cut. */
#ifndef LS_EXEC_SHARED_GROUP_H
#define LS_EXEC_SHARED_GROUP_H

#include "scan/group.h"

typedef struct ls_shared_group ls_shared_group;

/* It retains the reader, and starts with one reference. */
ls_status ls_shared_group_create(ls_reader *reader, size_t index, ls_shared_group **shared,
                                 ls_error *error);
ls_shared_group *ls_shared_group_retain(ls_shared_group *shared);
void ls_shared_group_release(ls_shared_group *shared);

const ls_reader *ls_shared_group_reader(const ls_shared_group *shared);

/* The idle decoder that is nearest before `row`, or NULL. */
ls_group *ls_shared_group_take(ls_shared_group *shared, int64_t row);

/* A new decoder, under the scan's tightest filter. It is to be retired after a failure too. */
ls_status ls_shared_group_open(ls_shared_group *shared, ls_group **group, ls_error *error);

/* Counts the row group as kept or pruned, once. A tighter filter can still prune one of which no
 * row has been read. */
void ls_shared_group_count(ls_shared_group *shared, bool kept, bool read);

/* These two take the decoder: for a later task, or to free it. The second accepts NULL. */
void ls_shared_group_park(ls_shared_group *shared, ls_group *group);
void ls_shared_group_retire(ls_shared_group *shared, ls_group *group, bool finished);

/* Frees the idle decoders. */
void ls_shared_group_suspend(ls_shared_group *shared);

#endif
