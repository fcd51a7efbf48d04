/* One signed request to a store, which is under way from its creation. Whoever waits for it also
 * repeats it with new credentials or in another region, where the reply asks for that. */
#ifndef LS_STORE_REMOTE_FETCH_H
#define LS_STORE_REMOTE_FETCH_H

#include "store/remote/signing.h"

typedef struct ls_fetch {
    ls_http_request request; /* its outcome can be read once a wait has succeeded */
    ls_call call;
    atomic_long references;
    ls_stores *stores;
    ls_keeper *keeper;
    ls_arena arena;           /* holds the call's texts */
    ls_buffer *buffer;        /* of a range */
    _Atomic int64_t *fetched; /* counts its bytes; NULL if it outlives its runtime */
    ls_metrics *metrics;      /* likewise */
    ls_latch latch;           /* guards what follows, and the request */
    atomic_bool settled;
    int64_t first_denial; /* on the steady clock; 0 if there was none */
    ls_signing *signing;  /* NULL unless a catalog signs it */
    int redirections;
    int64_t counted_attempts;
    int64_t counted_bytes;
} ls_fetch;

/* A negative offset asks for the last `length` bytes. */
ls_status ls_fetch_range(const ls_runtime *runtime, const ls_target *target, int64_t offset,
                         int64_t length, ls_fetch **fetch, ls_error *error);

/* The target's key is the folder. `start`, a name in it, and `token` may be NULL. */
ls_status ls_fetch_page(const ls_runtime *runtime, const ls_target *target, int size,
                        const char *start, const char *token, ls_fetch **fetch, ls_error *error);

/* Lets it outlive the runtime that made it. Call it before sharing it. */
void ls_fetch_detach(ls_fetch *fetch);

/* Threads can wait at the same time, and again. A range past the object's end is no failure, but
 * the code 416. */
ls_status ls_fetch_wait(ls_fetch *fetch, const ls_runtime *runtime, ls_error *error);

/* The last release ends the request. It accepts NULL. */
void ls_fetch_release(ls_fetch *fetch);

static inline ls_fetch *ls_fetch_retain(ls_fetch *fetch) {
    fetch->references++;
    return fetch;
}

#endif
