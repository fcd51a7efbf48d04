#include "store/remote/object.h"

#include <stdlib.h>

#include "base/hash_table.h"

enum {
    LARGEST_WHOLE = 8 << 20,   /* of a file that is needed whole */
    GUESS = 256 << 10,         /* of a file of unknown size */
    LEAST_TAIL = 64 << 10,     /* the footer and the page index, */
    BYTES_PER_TAIL_BYTE = 256, /* which grow with the file */
    LARGEST_TAIL = 1 << 20,
    PROBE_SIZE = 100,
    MOST_KEPT_BYTES = 32 << 20,
    OVERHEAD_BYTES = 8 << 10
};

ls_need ls_need_of_name(const char *location) {
    const ls_slice name = ls_slice_of(location);
    const bool footer = ls_slice_ends_with(name, ".parquet") || ls_slice_ends_with(name, ".orc");
    return footer ? LS_NEED_END : LS_NEED_ALL;
}

bool ls_reply_has_exact_version(const ls_target *target, const ls_http_request *reply) {
    const size_t length = strlen(reply->version);
    return target->site->cloud->read_page && length > 0 && length < sizeof reply->version - 1 &&
           !strchr(reply->version, ' ') && !ls_slice_starts_with(ls_slice_of(reply->version), "W/");
}

static size_t chain_of(const char *location) {
    return ls_hash(ls_slice_of(location)) % LS_OBJECT_CHAINS;
}

ls_object *ls_object_find(const ls_runtime *runtime, const char *location, bool folder) {
    ls_stores *stores = runtime->stores;
    ls_mutex_lock(&stores->mutex);
    ls_object *object = stores->objects[chain_of(location)];
    while (object && (object->forgotten || object->folder != folder ||
                      (object->user && object->user != runtime->account) ||
                      strcmp(object->location, location) != 0)) {
        object = object->next;
    }
    if (object) {
        object->references++;
    }
    ls_mutex_unlock(&stores->mutex);
    return object;
}

static ls_status start(const ls_runtime *runtime, ls_object *object, int64_t size, ls_need need,
                       ls_error *error) {
    ls_target resolved;
    LS_TRY(ls_stores_resolve(runtime->stores, object->location, &resolved, error));
    object->target = resolved;
    const ls_target *target = &object->target;
    const ls_cloud *cloud = target->site->cloud;
    if (object->folder) {
        return cloud->read_page ? ls_fetch_page(runtime, target,
                                                need == LS_NEED_PROBE ? PROBE_SIZE : LS_PAGE_SIZE,
                                                NULL, NULL, &object->fetch, error)
                                : LS_UNSUPPORTED(error, "plain HTTP cannot list a folder");
    }
    if (!*target->key && cloud->read_page) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "the bucket is empty, or does not exist");
    }
    int64_t offset = 0;
    int64_t length = size > 0 ? LS_MIN(size, LARGEST_WHOLE) : GUESS;
    const bool end = need == LS_NEED_END || need == LS_NEED_FOOTER;
    if (end && size > (need == LS_NEED_END ? LS_SMALL_FILE : LEAST_TAIL)) {
        length = LS_MIN(LS_MAX(size / BYTES_PER_TAIL_BYTE, LEAST_TAIL), LARGEST_TAIL);
        offset = cloud->suffix_ranges ? -1 : size - length;
    } else if (end && size <= 0 && cloud->suffix_ranges) {
        offset = -1;
    }
    return ls_fetch_range(runtime, target, offset, length, &object->fetch, error);
}

static int64_t bytes_of(const ls_object *object) {
    return object->fetch->request.length + OVERHEAD_BYTES;
}

static void enter(ls_stores *stores, ls_object *object) {
    const int64_t bytes = bytes_of(object);
    ls_mutex_lock(&stores->mutex);
    if (object->until_read || (stores->opening && stores->kept_bytes + bytes <= MOST_KEPT_BYTES)) {
        stores->kept_bytes += bytes;
        ls_fetch_detach(object->fetch);
        object->user = NULL;
        object->references++;
    }
    object->next = stores->objects[object->chain];
    stores->objects[object->chain] = object;
    ls_mutex_unlock(&stores->mutex);
}

static ls_status acquire(const ls_runtime *runtime, const char *location, int64_t size,
                         ls_need need, bool until_read, ls_object **object, ls_error *error) {
    const bool folder = need == LS_NEED_LISTING || need == LS_NEED_PROBE;
    *object = ls_object_find(runtime, location, folder);
    if (*object) {
        return LAKESCAN_OK;
    }
    const size_t length = strlen(location) + 1;
    ls_object *made = malloc(sizeof *made + length);
    LS_TRY_ALLOCATE(made, error);
    *made = (ls_object){.folder = folder,
                        .chain = chain_of(location),
                        .references = 1,
                        .until_read = until_read,
                        .user = runtime->account};
    memcpy(made->location, location, length);
    const ls_status status = start(runtime, made, size, need, error);
    if (status != LAKESCAN_OK) {
        free(made);
        return status;
    }
    enter(runtime->stores, made);
    *object = made;
    return LAKESCAN_OK;
}

ls_status ls_object_acquire(const ls_runtime *runtime, const char *location, int64_t size,
                            ls_need need, ls_object **object, ls_error *error) {
    return acquire(runtime, location, size, need, false, object, error);
}

bool ls_object_keep(const ls_runtime *runtime, const char *location, int64_t size, ls_need need) {
    ls_stores *stores = runtime->stores;
    ls_object *object = NULL;
    ls_error ignored; /* whoever needs the file meets the failure again */
    ls_mutex_lock(&stores->mutex);
    const bool room = stores->kept_bytes < ls_pool_limit(runtime->account->pool) / 2;
    ls_mutex_unlock(&stores->mutex);
    if (room && acquire(runtime, location, size, need, true, &object, &ignored) == LAKESCAN_OK) {
        ls_object_release(object);
    }
    return room;
}

void ls_object_stop_keeping(ls_object *object) {
    ls_stores *stores = object->fetch->stores;
    ls_mutex_lock(&stores->mutex);
    if (object->until_read) {
        assert(object->references > 1);
        object->until_read = false;
        object->references--;
        stores->kept_bytes -= bytes_of(object);
    }
    ls_mutex_unlock(&stores->mutex);
}

ls_status ls_object_wait(ls_object *object, const ls_runtime *runtime, ls_error *error) {
    const ls_status status = ls_fetch_wait(object->fetch, runtime, error);
    if (status != LAKESCAN_OK && status != LAKESCAN_CANCELLED && status != LAKESCAN_NOT_FOUND) {
        ls_mutex_lock(&runtime->stores->mutex);
        object->forgotten = true;
        ls_mutex_unlock(&runtime->stores->mutex);
    }
    return status;
}

void ls_object_release(ls_object *object) {
    if (!object) {
        return;
    }
    ls_stores *stores = object->fetch->stores;
    ls_mutex_lock(&stores->mutex);
    const bool last = --object->references == 0;
    ls_object **link = &stores->objects[object->chain];
    while (last && *link != object) {
        link = &(*link)->next;
    }
    *link = last ? object->next : *link;
    ls_mutex_unlock(&stores->mutex);
    if (last) {
        ls_fetch_release(object->fetch);
        free(object);
    }
}

void ls_objects_forget_kept(ls_stores *stores) {
    ls_mutex_lock(&stores->mutex);
    for (size_t i = 0; i < LS_OBJECT_CHAINS; i++) {
        for (ls_object *object = stores->objects[i]; object; object = object->next) {
            object->forgotten |= !object->user;
        }
    }
    ls_mutex_unlock(&stores->mutex);
}

void ls_objects_free(ls_stores *stores) {
    for (size_t i = 0; i < LS_OBJECT_CHAINS; i++) {
        for (ls_object *object = stores->objects[i], *next; object; object = next) {
            next = object->next;
            ls_fetch_release(object->fetch);
            free(object);
        }
    }
}
