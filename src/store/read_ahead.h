/* Goes forwards through a source, a byte range at a time. */
#ifndef LS_STORE_READ_AHEAD_H
#define LS_STORE_READ_AHEAD_H

#include "base/cursor.h"
#include "store/store.h"

/* Start from {source, least}, and release the buffer in the end. */
typedef struct ls_read_ahead {
    const ls_source *source;
    int64_t least;     /* the least to read at a time */
    ls_buffer *buffer; /* holds the range */
    int64_t offset;    /* where the range lies in the source */
    int64_t length;
} ls_read_ahead;

/* Gives `length` bytes from `offset` on, or fewer where the source ends. They last until the next
 * call. */
ls_status ls_read_ahead_look(ls_read_ahead *reader, int64_t offset, int64_t length,
                             ls_cursor *bytes, ls_error *error);

/* Whether each request is costly, as it is to anything but a local disk. */
static inline bool ls_source_is_remote(const ls_source *source) {
    return source->runtime->io || source->remote;
}

#endif
