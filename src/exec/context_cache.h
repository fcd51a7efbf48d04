/* The context's cache of immutable values: file lists, footers, delete sets and merges.
 *
 * A key is a fingerprint, seeded with an ls_cached_kind, of everything that the value depends on.
 * The cache knows nothing of files or readers: it is for the caller to make sure that the key
 * stands for what is in the store now, and that this reader may see it.
 *
 * A runtime may have no cache, as that of the reference engine hasn't. Then nothing is found, and
 * what is loaded or put belongs to the caller alone, so callers need no second path. */
#ifndef LS_EXEC_CONTEXT_CACHE_H
#define LS_EXEC_CONTEXT_CACHE_H

#include "base/context_cache_interface.h"

/* It charges `pool`, which must outlive it, and keeps at most `most_idle` bytes that nobody is
 * using. NULL when memory is out. Every reference must be released before it is freed. */
ls_context_cache_interface *ls_context_cache_create(ls_pool *pool, int64_t most_idle);
void ls_context_cache_free(ls_context_cache_interface *interface);

/* Gives a reference to the value, which this thread loads unless another has or is doing so. A
 * failure is only ever this thread's own: if another's load fails, this one tries for itself. */
ls_status ls_context_cache_get(const ls_runtime *runtime, ls_uint128 key, ls_cached_load load,
                               void *state, const ls_cached **cached, ls_error *error);

/* A reference, or NULL. It never waits for a load. */
const ls_cached *ls_context_cache_find(const ls_runtime *runtime, ls_uint128 key);

/* Takes over `made`, which replaces any value of that key, and gives a reference to it. When
 * memory is out it frees the value and gives NULL. */
const ls_cached *ls_context_cache_put(const ls_runtime *runtime, ls_uint128 key, ls_cached made);

/* Nobody is to find this value again. Those who hold it can go on using it. */
void ls_cached_forget(const ls_cached *cached);

/* It accepts NULL, and references from before a fork. */
void ls_cached_release(const ls_cached *cached);

/* A value of more bytes than this is freed after its last use. 0 without a cache. */
int64_t ls_context_cache_capacity(const ls_runtime *runtime);

/* Frees values that nobody is using, the least recently used first, until `bytes` are freed or
 * none is left. Returns the bytes freed. It costs no lock if there is nothing to free. */
int64_t ls_context_cache_evict(const ls_runtime *runtime, int64_t bytes);

#endif
