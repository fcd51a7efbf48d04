#include "store/remote/file.h"

#include <stdlib.h>

#include "base/hash_table.h"

static ls_status learn_size(ls_remote_file *file, const char *location, ls_error *error) {
    const ls_runtime *runtime = file->runtime;
    LS_TRY(
        ls_object_acquire(runtime, location, -1, ls_need_of_name(location), &file->object, error));
    LS_TRY(ls_object_wait(file->object, runtime, error));
    const ls_http_request *reply = &file->object->fetch->request;
    if (reply->code == LS_RANGE_NOT_SATISFIABLE && reply->offset != 0) {
        /* It is smaller than the table says, or the server does not count from the end. */
        LS_TRY(
            ls_fetch_range(runtime, &file->object->target, 0, reply->length, &file->first, error));
        LS_TRY(ls_fetch_wait(file->first, runtime, error));
        reply = &file->first->request;
    } else {
        file->first = ls_fetch_retain(file->object->fetch);
    }
    file->size = reply->code == LS_RANGE_NOT_SATISFIABLE ? 0 : reply->total;
    return file->size >= 0
               ? LAKESCAN_OK
               : LS_FAIL(error, LAKESCAN_IO, "the server neither serves ranges nor tells the size");
}

/* Such an object has no ranges but those of its compressed form. The label alone proves nothing,
 * and Iceberg's metadata may be compressed anyway. */
static ls_status check_encoding(ls_remote_file *file, const char *location, ls_error *error) {
    static const uint8_t GZIP_MAGIC[] = {0x1F, 0x8B};
    const ls_slice name = ls_slice_of(location);
    uint8_t start[sizeof GZIP_MAGIC];
    if (!file->first->request.gzip_encoded || file->size < (int64_t)sizeof start ||
        ls_slice_ends_with(name, ".metadata.json") ||
        ls_slice_ends_with(name, ".metadata.json.gz")) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_remote_read(file, 0, sizeof start, start, error));
    return memcmp(start, GZIP_MAGIC, sizeof start) == 0
               ? LS_UNSUPPORTED(error, "it is stored with Content-Encoding: gzip, which is not "
                                       "supported; upload it again without that")
               : LAKESCAN_OK;
}

ls_status ls_remote_open(const ls_runtime *runtime, const char *location, ls_remote_file **file,
                         ls_error *error) {
    ls_remote_file *made = calloc(1, sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    made->runtime = runtime;
    ls_mutex_start(&made->mutex);
    ls_status status = learn_size(made, location, error);
    if (status == LAKESCAN_OK) {
        made->recent_end = made->first->request.offset + made->first->request.received;
        status = check_encoding(made, location, error);
    }
    if (status != LAKESCAN_OK) {
        ls_remote_close(made);
        return status;
    }
    *file = made;
    return LAKESCAN_OK;
}

void ls_remote_close(ls_remote_file *file) {
    ls_ranges_free(file->rest);
    ls_ranges_free(file->recent);
    ls_fetch_release(file->first);
    ls_object_release(file->object);
    ls_mutex_free(&file->mutex);
    free(file);
}

ls_uint128 ls_remote_version(const ls_remote_file *file) {
    const ls_http_request *reply = &file->first->request;
    const char *endpoint = file->object->target.site->endpoint;
    const bool exact = ls_reply_has_exact_version(&file->object->target, reply);
    if (!exact && reply->received < file->size) {
        return 0;
    }
    /* A file that came whole with the first reply can stand for itself. */
    const ls_slice content = {(const char *)reply->out, (size_t)reply->received};
    const ls_uint128 parts[] = {
        ls_fingerprint(exact ? ls_slice_of(reply->version) : content, exact),
        ls_fingerprint(ls_slice_of(endpoint ? endpoint : ""), 0), file->runtime->stores->identity};
    return ls_fingerprint((ls_slice){(const char *)parts, sizeof parts}, 0);
}

bool ls_source_needs_requests(const ls_source *source) {
    return source->remote && !source->remote->rest &&
           source->remote->first->request.received < source->remote->size;
}

static bool holds(const ls_http_request *reply, int64_t offset) {
    return offset >= reply->offset && offset - reply->offset < reply->received;
}

static ls_status await(const ls_remote_file *file, ls_fetch *fetch, int64_t offset,
                       ls_error *error) {
    const ls_http_request *reply = &fetch->request;
    const ls_status status = ls_fetch_wait(fetch, file->runtime, error);
    if (status == LAKESCAN_NOT_FOUND) {
        return LS_FAIL(error, LAKESCAN_IO, "it was deleted while it was being read");
    }
    LS_TRY(status);
    if (!holds(reply, offset) || (reply->total >= 0 && reply->total != file->size) ||
        strcmp(reply->version, file->first->request.version) != 0) {
        return LS_FAIL(error, LAKESCAN_IO, "it changed while it was being read");
    }
    return LAKESCAN_OK;
}

ls_status ls_remote_read(ls_remote_file *file, int64_t offset, int64_t length, uint8_t *out,
                         ls_error *error) {
    while (length > 0) {
        ls_fetch *fetch = NULL;
        ls_status status = LAKESCAN_OK;
        if (holds(&file->first->request, offset)) {
            fetch = ls_fetch_retain(file->first);
        } else {
            LS_TRY(ls_ranges_cover(file, offset, length, &fetch, error));
            status = await(file, fetch, offset, error);
        }
        if (status == LAKESCAN_OK) {
            const int64_t skipped = offset - fetch->request.offset;
            const int64_t taken = LS_MIN(length, fetch->request.received - skipped);
            memcpy(out, fetch->buffer->data + skipped, (size_t)taken);
            out += taken;
            offset += taken;
            length -= taken;
        }
        ls_fetch_release(fetch);
        LS_TRY(status);
    }
    return LAKESCAN_OK;
}
