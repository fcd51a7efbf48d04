#include "base/stream_cache.h"

/* A small value is hardly quicker to find than to make again, so few of those are added. */
enum { MOST_ADDED = 16 << 20, SMALL_VALUE = 16 << 10, MOST_SMALL_VALUES = 256 };

struct ls_stream_cache_entry {
    ls_uint128 key;
    void *value;
    void (*free)(void *value);
    bool loading;
    ls_status status;
    const char *message; /* of a failure; NULL if there was no memory to keep it */
};

void ls_stream_cache_start(ls_stream_cache *cache) {
    *cache = (ls_stream_cache){.entries = NULL};
    ls_mutex_start(&cache->mutex);
    ls_condition_start(&cache->loaded);
}

void ls_stream_cache_free(ls_stream_cache *cache) {
    for (size_t i = 0; i < cache->table.count; i++) {
        if (cache->entries[i]->value) {
            cache->entries[i]->free(cache->entries[i]->value);
        }
    }
    ls_hash_table_free(&cache->table);
    ls_arena_free(&cache->arena);
    ls_condition_free(&cache->loaded);
    ls_mutex_free(&cache->mutex);
}

/* Called, and returns, with the mutex held. NULL when memory is out. */
static struct ls_stream_cache_entry *find_or_load(ls_stream_cache *cache, ls_uint128 key,
                                                  ls_stream_cache_loader loader, ls_error *error) {
    ls_probe probe = ls_hash_table_probe(&cache->table, (uint64_t)key);
    for (size_t item; ls_probe_next(&probe, &item);) {
        if (cache->entries[item]->key == key) {
            return cache->entries[item];
        }
    }
    const size_t count = cache->table.count;
    struct ls_stream_cache_entry *entry =
        LS_ARENA_NEW(&cache->arena, struct ls_stream_cache_entry, 1);
    struct ls_stream_cache_entry **entries =
        ls_arena_grow(&cache->arena, cache->entries, count, sizeof entry);
    if (!entry || !entries || !ls_hash_table_add(&cache->table, (uint64_t)key, count)) {
        return NULL;
    }
    *entry = (struct ls_stream_cache_entry){key, .free = loader.free, .loading = true};
    cache->entries = entries;
    entries[count] = entry;
    ls_mutex_unlock(&cache->mutex);
    const ls_status status = loader.load(loader.state, &entry->value, error);
    ls_mutex_lock(&cache->mutex);
    entry->status = status;
    entry->message =
        status == LAKESCAN_OK ? NULL : ls_arena_copy(&cache->arena, ls_slice_of(error->message));
    entry->loading = false;
    ls_condition_wake_all(&cache->loaded);
    return entry;
}

ls_status ls_stream_cache_get(ls_stream_cache *cache, ls_uint128 key, ls_stream_cache_loader loader,
                              const void **value, ls_error *error) {
    ls_mutex_lock(&cache->mutex);
    const struct ls_stream_cache_entry *entry = find_or_load(cache, key, loader, error);
    while (entry && entry->loading) {
        ls_condition_wait(&cache->loaded, &cache->mutex);
    }
    ls_mutex_unlock(&cache->mutex);
    LS_TRY_ALLOCATE(entry && (entry->status == LAKESCAN_OK || entry->message), error);
    *value = entry->value;
    return entry->status == LAKESCAN_OK ? LAKESCAN_OK
                                        : LS_FAIL(error, entry->status, "%s", entry->message);
}

bool ls_stream_cache_may_add(const ls_stream_cache *cache) {
    return !cache || cache->added < MOST_ADDED;
}

void ls_stream_cache_count_added(ls_stream_cache *cache, size_t bytes) {
    if (cache) {
        cache->added += bytes < SMALL_VALUE ? MOST_ADDED / MOST_SMALL_VALUES : bytes;
    }
}
