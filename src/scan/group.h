/* Reads one row group, a batch at a time. Between batches it holds no thread, so any can go on.
 *
 * Each batch starts as a window of rows. Page pruning, the split's mask and each conjunct in turn
 * narrow its one selection, and every column is decoded only for the rows that are left by then. */
#ifndef LS_SCAN_GROUP_H
#define LS_SCAN_GROUP_H

#include "scan/reader.h"

typedef struct ls_group ls_group;

/* Reads nothing yet. `reader` must outlive it. It is to be freed after a failure too. */
ls_status ls_group_create(const ls_reader *reader, size_t index, ls_group **group, ls_error *error);
void ls_group_free(ls_group *group);

/* How far something is from having its bytes under way. A local file is always supplied. */
typedef enum ls_supply {
    LS_SUPPLIED,
    LS_UNASKED,  /* it has asked a remote store for nothing yet */
    LS_AWAITING, /* it must see a reply before it can ask for more */
    LS_SHORT     /* it knows all that it needs, but the budget has held some requests back */
} ls_supply;

/* Prunes, so the group may be finished at once. For a remote file it stops where it would wait for
 * what it has just asked for; call it until the group is short or supplied, before reading. */
ls_status ls_group_prepare(ls_group *group, ls_supply *supply, ls_error *error);

/* Reads the next window. `*batch` is NULL if none of its rows is left. */
ls_status ls_group_next(ls_group *group, ls_array **batch, ls_error *error);

/* Whether sharing out its batches' columns keeps all threads busy. */
bool ls_group_fills_threads(const ls_group *group);

/* The rows that are behind it; all of them once it is finished. */
int64_t ls_group_progress(const ls_group *group);

#endif
