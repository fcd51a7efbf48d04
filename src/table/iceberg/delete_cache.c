#include "table/iceberg/delete_cache.h"

#include <stdlib.h>

#include "base/stream_cache.h"
#include "exec/context_cache.h"
#include "store/prefetch.h"

typedef struct delete_set {
    const ls_iceberg_set_type *type;
    ls_uint128 identity; /* of all its files; 0 if that of any is not known */
    max_align_t set[];
} delete_set;

typedef struct lookup {
    const ls_runtime *runtime;
    const ls_iceberg_set_request *request;
    const char *const *locations;
    size_t count;
    bool loaded; /* by this thread, so it needs no check */
} lookup;

static int64_t name_file(const void *state, size_t index, ls_text *location) {
    ls_text_add(location, ((const char *const *)state)[index]);
    return -1;
}

/* Opens each file for its identity, and reads it too unless `set` is NULL. The identity is taken
 * first, so a file that is replaced meanwhile can only make the set look older than it is. */
static ls_status visit_files(const lookup *look, void *set, ls_uint128 *identity, ls_error *error) {
    const ls_iceberg_set_request *request = look->request;
    const ls_sequence files = {look->count, LS_NEED_END, name_file, look->locations};
    ls_prefetch ahead = {0};
    ls_status status = LAKESCAN_OK;
    *identity = 1;
    for (size_t i = 0; status == LAKESCAN_OK && i < look->count && (set || *identity); i++) {
        ls_source source;
        ls_prefetch_slide(&ahead, look->runtime, files, i);
        status = ls_source_open(look->runtime, look->locations[i], &source, error);
        if (status == LAKESCAN_OK) {
            *identity = ls_source_join_identity(&source, *identity);
        }
        if (status == LAKESCAN_OK && set) {
            status = request->type->read_file(set, request->state, i, error);
        }
        ls_source_close(&source);
    }
    ls_prefetch_free(&ahead);
    return status;
}

static void free_set(void *value) {
    delete_set *self = value;
    self->type->free(self->set);
    free(self);
}

static ls_status load(void *state, ls_cached *made, ls_error *error) {
    lookup *look = state;
    const ls_iceberg_set_type *type = look->request->type;
    delete_set *self = calloc(1, sizeof *self + type->size);
    LS_TRY_ALLOCATE(self, error);
    self->type = type;
    *made = (ls_cached){self, .free = free_set};
    look->loaded = true;
    LS_TRY(visit_files(look, self->set, &self->identity, error));
    LS_TRY(type->finish(self->set, &made->bytes, error));
    made->bytes += sizeof *self + type->size;
    made->transient = !self->identity;
    if (!look->request->shared) {
        made->transient |= !ls_stream_cache_may_add(look->runtime->stream_cache);
        ls_stream_cache_count_added(look->runtime->stream_cache, made->bytes);
    }
    return LAKESCAN_OK;
}

static ls_status replace(lookup *look, const ls_runtime *cache, ls_uint128 key,
                         const ls_cached **held, ls_error *error) {
    ls_cached made = {0};
    ls_cached_forget(*held);
    ls_cached_release(*held);
    *held = NULL;
    const ls_status status = load(look, &made, error);
    if (status != LAKESCAN_OK && made.value) {
        made.free(made.value);
    }
    LS_TRY(status);
    *held = ls_context_cache_put(cache, key, made);
    LS_TRY_ALLOCATE(*held, error);
    return LAKESCAN_OK;
}

/* `*held` is to be released after a failure too. */
static ls_status acquire(lookup *look, const ls_cached **held, ls_error *error) {
    const ls_runtime *runtime = look->runtime;
    const ls_uint128 key = look->request->name ^ ls_store_identity(runtime);
    LS_TRY(look->request->type->list_files(look->request->state, &look->locations, &look->count,
                                           error));
    ls_runtime cache = *runtime;
    cache.metrics = NULL; /* it is no hit until it has been checked */
    cache.context_cache = runtime->io ? NULL : runtime->context_cache;
    LS_TRY(ls_context_cache_get(&cache, key, load, look, held, error));
    if (look->loaded) {
        return LAKESCAN_OK;
    }
    const ls_uint128 then = ((const delete_set *)(*held)->value)->identity;
    ls_uint128 now = 0;
    if (then) {
        LS_TRY(visit_files(look, NULL, &now, error));
    }
    if (!now || now != then) {
        return replace(look, &cache, key, held, error);
    }
    ls_metrics_add(runtime->metrics, LS_CACHE_HITS, 1);
    return LAKESCAN_OK;
}

static ls_status acquire_for_stream(void *state, void **value, ls_error *error) {
    const ls_cached *held = NULL;
    const ls_status status = acquire(state, &held, error);
    *value = (void *)held;
    return status;
}

static void release_for_stream(void *value) {
    ls_cached_release(value);
}

ls_status ls_iceberg_set_get(const ls_runtime *runtime, const ls_iceberg_set_request *request,
                             const void **set, const ls_cached **held, ls_error *error) {
    lookup look = {runtime, .request = request};
    const void *cached = NULL;
    *held = NULL;
    if (request->shared) {
        const ls_stream_cache_loader loader = {acquire_for_stream, release_for_stream, &look};
        LS_TRY(ls_stream_cache_get(runtime->stream_cache, request->name, loader, &cached, error));
    } else {
        LS_TRY(acquire(&look, held, error));
        cached = *held;
    }
    *set = ((const delete_set *)((const ls_cached *)cached)->value)->set;
    return LAKESCAN_OK;
}
