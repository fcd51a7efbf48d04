/* The files that a Spark stream has committed to its folder. A batch that failed leaves others
 * there, whose rows were written again. */
#ifndef LS_TABLE_FOLDER_STREAM_LOG_H
#define LS_TABLE_FOLDER_STREAM_LOG_H

#include "store/store.h"

/* A stream names each file with a UUID, so the name alone tells it, wherever the folder has moved.
 */
typedef struct ls_stream_log {
    ls_uint128 *names; /* their fingerprints, in order */
    size_t count;
} ls_stream_log;

/* `*log` is NULL unless the folder with this listing has one. */
ls_status ls_stream_log_read(const ls_runtime *runtime, const char *folder, ls_listing listing,
                             ls_arena *arena, ls_stream_log **log, ls_error *error);

/* NULL when memory is out. */
ls_stream_log *ls_stream_log_copy(const ls_stream_log *log, ls_arena *arena);

bool ls_stream_log_has(const ls_stream_log *log, const char *name);

#endif
