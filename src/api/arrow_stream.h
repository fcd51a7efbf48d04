/* Any source of batches behind Arrow's C stream interface. */
#ifndef LS_API_ARROW_STREAM_H
#define LS_API_ARROW_STREAM_H

#include "column/layout.h"

/* The first member of each source's own struct. */
typedef struct ls_batches {
    const ls_field *schema;
    ls_layouts layouts;
    /* Gives the next batch, or NULL at the end. Not called again after either that or a failure. */
    ls_status (*next)(struct ls_batches *batches, ls_array **batch, ls_error *error);
    void (*free)(struct ls_batches *batches);
} ls_batches;

/* Takes `batches`, whether or not it succeeds. */
ls_status ls_arrow_stream_wrap(ls_batches *batches, struct ArrowArrayStream *stream,
                               ls_error *error);

#endif
