/* Delete sets in the context's cache.
 *
 * A set is found by the names of its files, and holds the identity that they had when it was read.
 * A stream that finds one opens those files again before it uses the set, which shows both that
 * they are the same and that this reader may read them. */
#ifndef LS_TABLE_ICEBERG_DELETE_CACHE_H
#define LS_TABLE_ICEBERG_DELETE_CACHE_H

#include "base/context_cache_interface.h"
#include "base/text.h"

/* How a kind of set is built. It starts as `size` zeroed bytes, and keeps no pointer to `state`. */
typedef struct ls_iceberg_set_type {
    size_t size;
    /* Called once at most, and not if the stream holds the set already. */
    ls_status (*list_files)(void *state, const char *const **locations, size_t *count,
                            ls_error *error);
    ls_status (*read_file)(void *set, void *state, size_t index, ls_error *error);
    /* Gives the bytes that it holds. */
    ls_status (*finish)(void *set, size_t *bytes, ls_error *error);
    void (*free)(void *set); /* what it holds, not itself */
} ls_iceberg_set_type;

typedef struct ls_iceberg_set_request {
    const ls_iceberg_set_type *type;
    void *state;
    ls_uint128 name; /* a fingerprint of the locations, and of how they are read */
    bool shared;     /* other splits may need it, so the stream holds it until it ends */
} ls_iceberg_set_request;

/* The caller releases `*held`, after a failure too. It is NULL for a shared set. */
ls_status ls_iceberg_set_get(const ls_runtime *runtime, const ls_iceberg_set_request *request,
                             const void **set, const ls_cached **held, ls_error *error);

#endif
