/* Globs, matched one folder at a time. A segment has *, ? and [...], or is ** for any depth. */
#ifndef LS_TABLE_FOLDER_GLOB_H
#define LS_TABLE_FOLDER_GLOB_H

#include "table/folder/table.h"

/* Parts a glob into the folder where matching starts, and the rest. */
ls_status ls_glob_parse(const ls_runtime *runtime, const char *location, ls_arena *arena,
                        const char **folder, ls_glob *glob, ls_error *error);

/* The glob that is left inside the entry; its `next` is 0 if nothing there can match. A `hidden`
 * entry matches only a segment that starts as it does. */
ls_glob ls_glob_enter(ls_glob glob, const char *name, bool hidden);

/* Whether the entry that was entered last is a match. All that lies in one matches too. */
static inline bool ls_glob_is_matched(ls_glob glob) {
    return glob.next >> glob.count & 1;
}

#endif
