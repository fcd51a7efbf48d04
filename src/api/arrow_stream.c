#include "api/arrow_stream.h"

#include <errno.h>
#include <stdlib.h>

#include "api/handles.h"
#include "column/export.h"
#include "os/process.h"

typedef struct wrapper {
    ls_batches *batches;
    int process;    /* that made it; in any other, its threads and locks are lost */
    bool ended;     /* the source has given its last batch */
    ls_error error; /* sticks; its code is LAKESCAN_OK until something fails */
} wrapper;

static int errno_of(ls_status status) {
    switch (status) {
    case LAKESCAN_OK: return 0;
    case LAKESCAN_INVALID_ARGUMENT: return EINVAL;
    case LAKESCAN_NOT_FOUND: return ENOENT;
    case LAKESCAN_UNSUPPORTED: return ENOSYS;
    case LAKESCAN_DENIED: return EACCES;
    case LAKESCAN_OUT_OF_MEMORY: return ENOMEM;
    case LAKESCAN_CANCELLED: return ECANCELED;
    default: return EIO;
    }
}

static int note(wrapper *self, ls_status status, const ls_error *error) {
    if (status != LAKESCAN_OK) {
        self->error = *error;
        ls_error_in_phase(status, LAKESCAN_PHASE_READ, &self->error);
    }
    return errno_of(status);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    wrapper *self = stream->private_data;
    ls_error error;
    return note(self,
                ls_export_schema(self->batches->schema, self->batches->layouts, true, out, &error),
                &error);
}

static ls_status export_next(wrapper *self, struct ArrowArray *out, ls_error *error) {
    ls_array *batch = NULL;
    if (self->process != ls_process_id()) {
        return LS_INVALID(error, "a stream cannot be used across a fork; start a new one");
    }
    LS_TRY(self->batches->next(self->batches, &batch, error));
    self->ended = !batch;
    const ls_status status = batch ? ls_export_array(batch, out, error) : LAKESCAN_OK;
    ls_array_release(batch);
    return status;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    wrapper *self = stream->private_data;
    ls_error error;
    *out = (struct ArrowArray){0};
    if (self->ended || self->error.code != LAKESCAN_OK) {
        return errno_of(self->error.code);
    }
    return note(self, export_next(self, out, &error), &error);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const wrapper *self = stream->private_data;
    return self->error.code == LAKESCAN_OK ? NULL : self->error.message;
}

static void release(struct ArrowArrayStream *stream) {
    wrapper *self = stream->private_data;
    if (self->process == ls_process_id()) {
        self->batches->free(self->batches);
    }
    free(self);
    stream->release = NULL;
}

ls_status ls_arrow_stream_wrap(ls_batches *batches, struct ArrowArrayStream *stream,
                               ls_error *error) {
    wrapper *self = calloc(1, sizeof *self);
    if (!self) {
        batches->free(batches);
        return LS_OUT_OF_MEMORY(error);
    }
    self->batches = batches;
    self->process = ls_process_id();
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
    return LAKESCAN_OK;
}

lakescan_status lakescan_stream_error(const struct ArrowArrayStream *stream,
                                      lakescan_error *error) {
    LS_ENTER(error);
    if (!stream || stream->release != release) {
        return ls_leave(LAKESCAN_OK, LAKESCAN_PHASE_NONE, error);
    }
    *error = ((const wrapper *)stream->private_data)->error;
    return error->code;
}
