/* An entry is in one of four states.
 *
 *   LOADING   in the table; its one reference is the loader's. Others who want it wait.
 *   IN_USE    in the table, with references.
 *   IDLE      in the table and in the idle list, without references.
 *   DETACHED  in neither. It was replaced, forgotten or evicted, or its load failed, or there is no
 *             cache. Its last release frees it.
 *
 *   get -> LOADING -> IN_USE <-> IDLE          put -> IN_USE          any state -> DETACHED
 *
 * Invariants:
 *   1. The table has at most one entry for a key.
 *   2. An entry is IDLE exactly if it has no references and is not about to be freed.
 *   3. `idle_bytes` is the sum over the idle list, and is at most `most_idle` outside the mutex.
 *   4. The account holds the bytes of every value from the end of its load until it is freed.
 *   5. No value is loaded or freed under the mutex, so each hold of it is brief, and a value may
 *      hold references to others.
 *   6. A failure is never stored.
 *
 * A forked child makes a new cache. The old one's mutex may be held for ever there, so releasing
 * one of its entries does nothing. */
#include "exec/context_cache.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/process.h"

enum { FIRST_CHAINS = 64, CANCEL_CHECK_NANOSECONDS = 20000000 };

typedef enum entry_state { LOADING, IN_USE, IDLE, DETACHED } entry_state;

typedef struct entry {
    ls_cached cached; /* what callers see */
    ls_uint128 key;
    struct context_cache *cache; /* NULL if there is none */
    entry_state state;
    size_t references;
    struct entry *next;  /* links a chain of the table, or entries that are to be freed */
    struct entry *older; /* these two link the idle list */
    struct entry *newer;
} entry;

typedef struct context_cache {
    ls_context_cache_interface interface;
    int process; /* that made it */
    ls_account account;
    int64_t most_idle;
    ls_mutex mutex;      /* guards what follows, and the entries but for their values */
    ls_condition loaded; /* woken when a load ends */
    entry **chains;
    size_t chain_count; /* a power of two */
    size_t count;       /* entries in the table */
    entry idle;         /* closes the ring of idle entries: its `newer` is the oldest */
    _Atomic int64_t idle_bytes;
} context_cache;

static context_cache *cache_of(const ls_runtime *runtime) {
    return (context_cache *)runtime->context_cache;
}

static int64_t bytes_of(const entry *item) {
    return (int64_t)(item->cached.bytes + sizeof *item);
}

static void free_entries(entry *item) {
    while (item) {
        entry *next = item->next;
        assert(item->state == DETACHED && item->references == 0);
        if (item->cached.value) {
            item->cached.free(item->cached.value);
        }
        if (item->cache) {
            ls_account_charge(&item->cache->account, -bytes_of(item));
        }
        free(item);
        item = next;
    }
}

/* ---- With the mutex held ---- */

/* The link that leads to the key's entry, or that ends its chain. */
static entry **link_of(const context_cache *cache, ls_uint128 key) {
    entry **link = &cache->chains[(size_t)key & (cache->chain_count - 1)];
    while (*link && (*link)->key != key) {
        link = &(*link)->next;
    }
    return link;
}

/* Without the memory for it, the chains only get longer. */
static void grow_table(context_cache *cache) {
    const size_t count = 2 * cache->chain_count;
    entry **chains = calloc(count, sizeof(entry *));
    if (!chains) {
        return;
    }
    for (size_t i = 0; i < cache->chain_count; i++) {
        for (entry *item = cache->chains[i], *next; item; item = next) {
            next = item->next;
            item->next = chains[(size_t)item->key & (count - 1)];
            chains[(size_t)item->key & (count - 1)] = item;
        }
    }
    free(cache->chains);
    cache->chains = chains;
    cache->chain_count = count;
}

static void insert(context_cache *cache, entry *item, entry_state state) {
    if (++cache->count > cache->chain_count) {
        grow_table(cache);
    }
    entry **link = link_of(cache, item->key);
    assert(!*link && item->state == DETACHED && item->references == 1);
    *link = item;
    item->state = state;
}

static void leave_idle_list(context_cache *cache, entry *item) {
    assert(item->state == IDLE && item->references == 0);
    item->older->newer = item->newer;
    item->newer->older = item->older;
    cache->idle_bytes -= bytes_of(item);
    assert((cache->idle_bytes == 0) == (cache->idle.newer == &cache->idle));
}

static void join_idle_list(context_cache *cache, entry *item) {
    assert(item->state == IN_USE && item->references == 0);
    item->state = IDLE;
    item->older = cache->idle.older;
    item->newer = &cache->idle;
    item->older->newer = item->newer->older = item;
    cache->idle_bytes += bytes_of(item);
}

static entry *use(context_cache *cache, entry *item) {
    assert(item->state == IDLE || (item->state == IN_USE && item->references > 0));
    if (item->state == IDLE) {
        leave_idle_list(cache, item);
    }
    item->state = IN_USE;
    item->references++;
    return item;
}

/* Takes it out of the table, and adds it to `*unused` if it has no references. */
static void detach(context_cache *cache, entry *item, entry **unused) {
    if (item->state == IDLE) {
        leave_idle_list(cache, item);
    }
    if (item->state != DETACHED) {
        entry **link = link_of(cache, item->key);
        assert(*link == item);
        *link = item->next;
        cache->count--;
    }
    item->state = DETACHED;
    item->next = NULL;
    if (item->references == 0) {
        item->next = *unused;
        *unused = item;
    }
}

static void trim(context_cache *cache, int64_t most_idle, entry **unused) {
    while (cache->idle_bytes > LS_MAX(most_idle, 0)) {
        assert(cache->idle.newer->state == IDLE);
        detach(cache, cache->idle.newer, unused);
    }
}

/* The load may be another scan's, which cancelling this one does not end. */
static ls_status await_load(context_cache *cache, const ls_runtime *runtime, ls_uint128 key,
                            entry **found, ls_error *error) {
    while ((*found = *link_of(cache, key)) && (*found)->state == LOADING) {
        LS_TRY(ls_runtime_check(runtime, error));
        ls_condition_wait_for(&cache->loaded, &cache->mutex, CANCEL_CHECK_NANOSECONDS);
    }
    return LAKESCAN_OK;
}

/* ---- Without it ---- */

static entry *create_entry(context_cache *cache, ls_uint128 key) {
    entry *item = malloc(sizeof *item);
    if (item) {
        *item = (entry){.key = key, .cache = cache, .state = DETACHED, .references = 1};
    }
    return item;
}

/* Gives the key's value with a reference, or else a new entry that the caller is to load. */
static ls_status claim(const ls_runtime *runtime, ls_uint128 key, entry **item, bool *loaded,
                       ls_error *error) {
    context_cache *cache = cache_of(runtime);
    if (!cache) {
        *item = create_entry(NULL, key);
        return LAKESCAN_OK;
    }
    ls_mutex_lock(&cache->mutex);
    const ls_status status = await_load(cache, runtime, key, item, error);
    *loaded = *item != NULL;
    if (status == LAKESCAN_OK && *loaded) {
        use(cache, *item);
    } else if (status == LAKESCAN_OK && (*item = create_entry(cache, key))) {
        insert(cache, *item, LOADING);
    }
    ls_mutex_unlock(&cache->mutex);
    return status;
}

static void end_load(context_cache *cache, entry *item, bool succeeded) {
    entry *unused = NULL;
    ls_account_charge(&cache->account, bytes_of(item));
    ls_mutex_lock(&cache->mutex);
    assert(item->references == 1 && (item->state == LOADING || item->state == DETACHED));
    if (!succeeded) {
        detach(cache, item, &unused);
    } else if (item->state == LOADING) {
        item->state = IN_USE;
    }
    ls_condition_wake_all(&cache->loaded);
    ls_mutex_unlock(&cache->mutex);
}

ls_status ls_context_cache_get(const ls_runtime *runtime, ls_uint128 key, ls_cached_load load,
                               void *state, const ls_cached **cached, ls_error *error) {
    entry *item = NULL;
    bool loaded = false;
    LS_TRY(claim(runtime, key, &item, &loaded, error));
    LS_TRY_ALLOCATE(item, error);
    if (!loaded) {
        const ls_status status = load(state, &item->cached, error);
        if (item->cache) {
            end_load(item->cache, item, status == LAKESCAN_OK);
        }
        if (status != LAKESCAN_OK) {
            ls_cached_release(&item->cached);
            return status;
        }
    }
    ls_metrics_add(runtime->metrics, LS_CACHE_HITS, loaded);
    *cached = &item->cached;
    return LAKESCAN_OK;
}

const ls_cached *ls_context_cache_find(const ls_runtime *runtime, ls_uint128 key) {
    context_cache *cache = cache_of(runtime);
    if (!cache) {
        return NULL;
    }
    ls_mutex_lock(&cache->mutex);
    entry *item = *link_of(cache, key);
    const ls_cached *found = item && item->state != LOADING ? &use(cache, item)->cached : NULL;
    ls_mutex_unlock(&cache->mutex);
    ls_metrics_add(runtime->metrics, LS_CACHE_HITS, found != NULL);
    return found;
}

const ls_cached *ls_context_cache_put(const ls_runtime *runtime, ls_uint128 key, ls_cached made) {
    context_cache *cache = cache_of(runtime);
    entry *item = create_entry(cache, key);
    if (!item) {
        made.free(made.value);
        return NULL;
    }
    item->cached = made;
    if (cache) {
        entry *unused = NULL;
        ls_account_charge(&cache->account, bytes_of(item));
        ls_mutex_lock(&cache->mutex);
        entry *old = *link_of(cache, key);
        if (old) {
            detach(cache, old, &unused);
        }
        insert(cache, item, IN_USE);
        ls_mutex_unlock(&cache->mutex);
        free_entries(unused);
    }
    return &item->cached;
}

void ls_cached_forget(const ls_cached *cached) {
    entry *item = (entry *)cached;
    context_cache *cache = item->cache;
    if (cache && cache->process == ls_process_id()) {
        entry *unused = NULL;
        ls_mutex_lock(&cache->mutex);
        detach(cache, item, &unused);
        ls_mutex_unlock(&cache->mutex);
        assert(!unused);
    }
}

void ls_cached_release(const ls_cached *cached) {
    entry *item = (entry *)cached;
    context_cache *cache = item ? item->cache : NULL;
    entry *unused = NULL;
    if (item && !cache) {
        item->references--;
        unused = item;
    } else if (item && cache->process == ls_process_id()) {
        ls_mutex_lock(&cache->mutex);
        assert(item->references > 0 && (item->state == IN_USE || item->state == DETACHED));
        const bool kept =
            item->state == IN_USE && !cached->transient && bytes_of(item) <= cache->most_idle;
        if (--item->references == 0 && kept) {
            join_idle_list(cache, item);
            trim(cache, cache->most_idle, &unused);
        } else if (item->references == 0) {
            detach(cache, item, &unused);
        }
        ls_mutex_unlock(&cache->mutex);
    }
    free_entries(unused);
}

static int64_t evict(context_cache *cache, int64_t bytes) {
    entry *unused = NULL;
    if (bytes <= 0 || cache->idle_bytes == 0) {
        return 0;
    }
    ls_mutex_lock(&cache->mutex);
    const int64_t before = cache->idle_bytes;
    trim(cache, before - bytes, &unused);
    const int64_t freed = before - cache->idle_bytes;
    ls_mutex_unlock(&cache->mutex);
    free_entries(unused);
    return freed;
}

int64_t ls_context_cache_evict(const ls_runtime *runtime, int64_t bytes) {
    return cache_of(runtime) ? evict(cache_of(runtime), bytes) : 0;
}

int64_t ls_context_cache_capacity(const ls_runtime *runtime) {
    return cache_of(runtime) ? cache_of(runtime)->most_idle : 0;
}

ls_context_cache_interface *ls_context_cache_create(ls_pool *pool, int64_t most_idle) {
    context_cache *cache = malloc(sizeof *cache);
    entry **chains = calloc(FIRST_CHAINS, sizeof(entry *));
    if (!cache || !chains) {
        free(cache);
        free(chains);
        return NULL;
    }
    *cache = (context_cache){
        .interface = {ls_context_cache_get, ls_context_cache_find, ls_cached_release},
        .process = ls_process_id(),
        .account = {.pool = pool},
        .most_idle = most_idle,
        .chains = chains,
        .chain_count = FIRST_CHAINS,
        .idle = {.older = &cache->idle, .newer = &cache->idle}};
    ls_mutex_start(&cache->mutex);
    ls_condition_start(&cache->loaded);
    return &cache->interface;
}

void ls_context_cache_free(ls_context_cache_interface *interface) {
    context_cache *cache = (context_cache *)interface;
    if (!cache) {
        return;
    }
    /* Freeing one value can leave another idle. */
    while (evict(cache, INT64_MAX) > 0) {
    }
    assert(cache->count == 0 && ls_gauge_sum(&cache->account.held) == 0);
    ls_condition_free(&cache->loaded);
    ls_mutex_free(&cache->mutex);
    free(cache->chains);
    free(cache);
}
