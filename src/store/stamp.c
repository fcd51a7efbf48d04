#include "store/stamp.h"

#include "base/hash_table.h"
#include "store/remote/object.h"

/* Without a version that can be relied on, the first bytes count too. */
enum { SAMPLE_BYTES = 16 << 10, LARGEST_THROUGH_CALLBACKS = 1 << 20 };

static ls_uint128 stamp_of_fetch(const ls_runtime *runtime, const ls_target *target,
                                 ls_fetch *fetch) {
    const ls_http_request *reply = &fetch->request;
    ls_error ignored;
    if (ls_fetch_wait(fetch, runtime, &ignored) != LAKESCAN_OK || reply->total <= 0 ||
        reply->code == LS_RANGE_NOT_SATISFIABLE) {
        return 0;
    }
    const int64_t sampled =
        ls_reply_has_exact_version(target, reply) ? 0 : LS_MIN(reply->total, SAMPLE_BYTES);
    if (sampled > 0 && (reply->offset != 0 || reply->received < sampled)) {
        return 0;
    }
    return ls_fingerprint(ls_slice_of(reply->version), (uint64_t)reply->total) +
           ls_fingerprint((ls_slice){(const char *)reply->out, (size_t)sampled}, 0);
}

static ls_uint128 stamp_of_held_reply(const ls_runtime *runtime, const char *location) {
    ls_object *object = ls_object_find(runtime, location, false);
    ls_error ignored;
    const ls_uint128 stamp = object && ls_object_wait(object, runtime, &ignored) == LAKESCAN_OK
                                 ? stamp_of_fetch(runtime, &object->target, object->fetch)
                                 : 0;
    ls_object_release(object);
    return stamp;
}

/* Callbacks tell nothing but the size, so all of the content has to count. */
static ls_uint128 stamp_of_near_file(const ls_runtime *runtime, const char *location) {
    ls_source source;
    ls_error ignored;
    if (ls_source_open(runtime, location, &source, &ignored) != LAKESCAN_OK) {
        return 0;
    }
    ls_uint128 stamp = source.version.stamp;
    if (runtime->io && source.size <= LARGEST_THROUGH_CALLBACKS &&
        ls_source_fetch_tail(&source, (size_t)source.size, &ignored) == LAKESCAN_OK) {
        stamp = ls_fingerprint((ls_slice){(const char *)source.tail->data, source.tail_size}, 0);
    }
    ls_source_close(&source);
    return stamp;
}

ls_uint128 ls_stamp_now(const ls_runtime *runtime, const char *location) {
    if (!ls_store_is_remote(runtime, location)) {
        return stamp_of_near_file(runtime, location);
    }
    ls_target target;
    ls_fetch *fetch = NULL;
    ls_error ignored;
    ls_uint128 stamp = 0;
    if (ls_stores_resolve(runtime->stores, location, &target, &ignored) == LAKESCAN_OK &&
        ls_fetch_range(runtime, &target, 0, SAMPLE_BYTES, &fetch, &ignored) == LAKESCAN_OK) {
        stamp = stamp_of_fetch(runtime, &target, fetch);
        ls_fetch_release(fetch);
    }
    if (!stamp || stamp != stamp_of_held_reply(runtime, location)) {
        ls_objects_forget_kept(runtime->stores);
    }
    return stamp;
}

ls_uint128 ls_stamp_for_reading(const ls_runtime *runtime, const char *location,
                                ls_prefetch *held) {
    if (!ls_store_is_remote(runtime, location)) {
        return stamp_of_near_file(runtime, location);
    }
    ls_prefetch_add(held, runtime, location, -1, ls_need_of_name(location));
    const ls_uint128 stamp = stamp_of_held_reply(runtime, location);
    if (stamp) {
        return stamp;
    }
    ls_prefetch_free(held); /* it would be older than the stamp */
    return ls_stamp_now(runtime, location);
}
