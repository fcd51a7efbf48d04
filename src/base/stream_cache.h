/* What the splits of one stream share: values that are loaded once, by whichever thread first asks,
 * and kept until the stream ends. exec/context_cache.h has the cache that outlasts streams. */
#ifndef LS_BASE_STREAM_CACHE_H
#define LS_BASE_STREAM_CACHE_H

#include <stdatomic.h>

#include "base/arena.h"
#include "base/hash_table.h"
#include "os/thread.h"

typedef struct ls_stream_cache {
    atomic_size_t added; /* see ls_stream_cache_count_added */
    ls_mutex mutex;      /* guards what follows */
    ls_condition loaded; /* broadcast when a load ends */
    ls_arena arena;      /* holds the entries */
    ls_hash_table table; /* over `entries` */
    struct ls_stream_cache_entry **entries;
} ls_stream_cache;

typedef struct ls_stream_cache_loader {
    /* Sets `*value`, which is freed with the cache after a failure too, unless it is NULL. */
    ls_status (*load)(void *state, void **value, ls_error *error);
    void (*free)(void *value);
    void *state;
} ls_stream_cache_loader;

void ls_stream_cache_start(ls_stream_cache *cache);
void ls_stream_cache_free(ls_stream_cache *cache);

/* Waits if another thread is loading the value. A failure is kept, and given to all who ask. */
ls_status ls_stream_cache_get(ls_stream_cache *cache, ls_uint128 key, ls_stream_cache_loader loader,
                              const void **value, ls_error *error);

/* A stream may add only so much to the context's cache for single files, so that a scan of very
 * many stays as quick and small as without it, and does not push everything else out. The next
 * stream finds those and adds more. Outside a stream `cache` is NULL, and there is no limit. */
bool ls_stream_cache_may_add(const ls_stream_cache *cache);
void ls_stream_cache_count_added(ls_stream_cache *cache, size_t bytes);

#endif
