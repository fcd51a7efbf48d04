#include "store/prefetch.h"

#include <stdlib.h>

#include "store/remote/file.h"

enum { AHEAD_BYTES_PER_THREAD = 24 << 20, MOST_IN_SEQUENCE = 128, SEQUENCE_SHARE = 4 };

struct ls_held {
    ls_object *object;
    size_t index; /* in a sequence */
    struct ls_held *next;
};

bool ls_store_is_remote(const ls_runtime *runtime, const char *location) {
    return runtime->stores && !runtime->io && *location != '/' &&
           ls_address_of(location).kind >= LS_STORE_WEB;
}

/* Enough to keep the decoders fed over a round trip. More only delays the first bytes, and takes
 * fresh pages. */
static int64_t budget_of(const ls_runtime *runtime) {
    const int64_t threads = (int64_t)LS_MAX(runtime->threads, 2);
    return LS_MIN(ls_pool_limit(runtime->account->pool) / 4, threads * AHEAD_BYTES_PER_THREAD);
}

bool ls_store_has_room(const ls_runtime *runtime) {
    return *runtime->fetched < budget_of(runtime) && !ls_pool_over_limit(runtime->account->pool);
}

void ls_prefetch_add(ls_prefetch *prefetch, const ls_runtime *runtime, const char *location,
                     int64_t size, ls_need need) {
    ls_object *object = NULL;
    ls_error ignored; /* whoever needs the file meets the failure again */
    if (!location || !ls_store_is_remote(runtime, location) ||
        ls_object_acquire(runtime, location, size, need, &object, &ignored) != LAKESCAN_OK) {
        return;
    }
    struct ls_held *held = prefetch ? malloc(sizeof *held) : NULL;
    if (!held) {
        ls_object_release(object);
        return;
    }
    *held = (struct ls_held){object, prefetch->next, NULL};
    *(prefetch->oldest ? &prefetch->newest->next : &prefetch->oldest) = held;
    prefetch->newest = held;
    prefetch->count++;
    prefetch->bytes += object->fetch->request.length;
}

bool ls_prefetch_keep(const ls_runtime *runtime, const char *location, int64_t size, ls_need need) {
    return !ls_store_is_remote(runtime, location) || ls_object_keep(runtime, location, size, need);
}

void ls_source_stop_keeping(const ls_source *source) {
    if (source->remote) {
        ls_object_stop_keeping(source->remote->object);
    }
}

static void drop_before(ls_prefetch *prefetch, size_t first) {
    while (prefetch->oldest && prefetch->oldest->index < first) {
        struct ls_held *held = prefetch->oldest;
        prefetch->oldest = held->next;
        prefetch->count--;
        prefetch->bytes -= held->object->fetch->request.length;
        ls_object_release(held->object);
        free(held);
    }
}

void ls_prefetch_slide(ls_prefetch *prefetch, const ls_runtime *runtime, ls_sequence sequence,
                       size_t first) {
    const char *origin = runtime->stores ? runtime->stores->given.values[LS_OPTION_ORIGIN] : "";
    if (origin && !ls_store_is_remote(runtime, origin)) {
        return;
    }
    ls_text location = {0};
    drop_before(prefetch, first);
    for (prefetch->next = LS_MAX(prefetch->next, first);
         prefetch->next < sequence.count && prefetch->count < MOST_IN_SEQUENCE &&
         prefetch->bytes <= budget_of(runtime) / SEQUENCE_SHARE;
         prefetch->next++) {
        const size_t before = prefetch->count;
        ls_text_clear(&location);
        const int64_t size = sequence.name(sequence.state, prefetch->next, &location);
        if (location.length > 0 && !location.failed) {
            ls_prefetch_add(prefetch, runtime, location.data, size, sequence.need);
            if (prefetch->count == before) {
                break; /* the rest would fail too, and perhaps as slowly */
            }
        }
    }
    ls_text_free(&location);
}

void ls_prefetch_free(ls_prefetch *prefetch) {
    drop_before(prefetch, SIZE_MAX);
    *prefetch = (ls_prefetch){0};
}
