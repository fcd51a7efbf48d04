#include "store/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash_table.h"
#include "store/remote/file.h"

/* A callback gets an empty message, and need not write one. */
static ls_error *cleared(ls_error *error) {
    error->message[0] = '\0';
    return error;
}

static ls_status located(ls_status status, const char *location, ls_error *error) {
    if (status != LAKESCAN_OK) {
        error->message[sizeof error->message - 1] = '\0';
        ls_error_set(error, status, "%s: %s", location,
                     error->message[0] ? error->message : "the caller's file access failed");
    }
    return status;
}

static ls_status check_local(const ls_runtime *runtime, const char *location, ls_error *error) {
    return ls_address_check_reach(
        runtime->stores ? runtime->stores->given.values[LS_OPTION_ORIGIN] : NULL, location, error);
}

static ls_status open_built_in(ls_source *source, ls_error *error) {
    if (ls_store_is_remote(source->runtime, source->location)) {
        LS_TRY(ls_remote_open(source->runtime, source->location, &source->remote, error));
        source->size = source->remote->size;
        return LAKESCAN_OK;
    }
    LS_TRY(check_local(source->runtime, source->location, error));
    return ls_local_open_version(source->location, &source->descriptor, &source->size,
                                 &source->version, error);
}

ls_status ls_source_open(const ls_runtime *runtime, const char *location, ls_source *source,
                         ls_error *error) {
    const lakescan_io *io = runtime->io;
    *source = (ls_source){.runtime = runtime, .location = location};
    LS_TRY(ls_runtime_check(runtime, error));
    ls_status status = io ? io->open(io->state, location, &source->handle, cleared(error))
                          : open_built_in(source, error);
    source->open = status == LAKESCAN_OK;
    if (io && source->open) {
        status = io->size(io->state, source->handle, &source->size, cleared(error));
    }
    if (status == LAKESCAN_OK && source->size < 0) {
        status = LS_FAIL(error, LAKESCAN_IO, "its size is negative");
    }
    if (status != LAKESCAN_OK) {
        ls_source_close(source);
    }
    return located(status, location, error);
}

ls_status ls_source_open_range(const ls_runtime *runtime, const char *location,
                               const ls_source_range *range, ls_source *source, ls_error *error) {
    if (range && range->content) {
        *source =
            (ls_source){runtime, location, range->length, .tail = ls_buffer_retain(range->content),
                        .tail_size = (size_t)range->length};
        return LAKESCAN_OK;
    }
    LS_TRY(ls_source_open(runtime, location, source, error));
    if (range && !ls_source_holds(source, range->offset, range->length)) {
        ls_source_close(source);
        return LS_CORRUPT(error, "%s has shrunk while it was being read", location);
    }
    if (range) {
        source->origin = range->offset;
        source->size = range->length;
    }
    return LAKESCAN_OK;
}

ls_uint128 ls_store_identity(const ls_runtime *runtime) {
    return runtime->stores ? runtime->stores->identity : 0;
}

ls_uint128 ls_source_identity(const ls_source *source) {
    const ls_uint128 version = source->remote            ? ls_remote_version(source->remote)
                               : source->version.settled ? source->version.stamp
                                                         : 0;
    if (!version) {
        return 0;
    }
    const ls_uint128 parts[] = {version, ls_fingerprint(ls_slice_of(source->location), 0),
                                (ls_uint128)source->origin << 64 | (uint64_t)source->size};
    return ls_fingerprint((ls_slice){(const char *)parts, sizeof parts}, 0);
}

ls_uint128 ls_source_join_identity(const ls_source *source, ls_uint128 others) {
    const ls_uint128 both[] = {others, others ? ls_source_identity(source) : 0};
    return both[1] ? ls_fingerprint((ls_slice){(const char *)both, sizeof both}, 0) : 0;
}

void ls_source_close(ls_source *source) {
    if (source->open && source->runtime->io) {
        source->runtime->io->close(source->runtime->io->state, source->handle);
    } else if (source->remote) {
        ls_remote_close(source->remote);
    } else if (source->open) {
        ls_local_close(source->descriptor);
    }
    source->open = false;
    source->remote = NULL;
    ls_buffer_drop(&source->tail);
    source->tail_size = 0;
}

static ls_status request(const ls_source *source, int64_t offset, size_t length, void *out,
                         ls_error *error) {
    const ls_runtime *runtime = source->runtime;
    const lakescan_io *io = runtime->io;
    LS_TRY(ls_runtime_check(runtime, error));
    if (source->remote) {
        return located(ls_remote_read(source->remote, offset, (int64_t)length, out, error),
                       source->location, error);
    }
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    ls_metrics_add(runtime->metrics, LS_BYTES_READ, (int64_t)length);
    return located(io ? io->read_at(io->state, source->handle, offset, length, out, cleared(error))
                      : ls_local_read(source->descriptor, offset, length, out, error),
                   source->location, error);
}

ls_status ls_source_read(const ls_source *source, int64_t offset, int64_t length,
                         ls_buffer **buffer, size_t kept, ls_error *error) {
    if (!ls_source_holds(source, offset, length)) {
        return LS_CORRUPT(error,
                          "%" PRId64 " bytes at offset %" PRId64
                          " lie outside the file, which has %" PRId64 "; is it truncated?",
                          length, offset, source->size);
    }
    LS_TRY(ls_buffer_reserve(source->runtime->account, buffer, kept + (size_t)length, kept, error));
    uint8_t *out = (*buffer)->data + kept;
    const int64_t tail_start = source->size - (int64_t)source->tail_size;
    const int64_t before_tail = LS_MIN(length, LS_MAX(tail_start - offset, 0));
    if (before_tail > 0) {
        LS_TRY(request(source, source->origin + offset, (size_t)before_tail, out, error));
    }
    if (source->tail && before_tail < length) {
        memcpy(out + before_tail, source->tail->data + (offset + before_tail - tail_start),
               (size_t)(length - before_tail));
    }
    return LAKESCAN_OK;
}

ls_status ls_source_fetch_tail(ls_source *source, size_t size, ls_error *error) {
    const int64_t length = LS_MIN((int64_t)size, source->size);
    ls_buffer *tail = NULL;
    if (source->tail && (int64_t)source->tail_size >= length) {
        return LAKESCAN_OK;
    }
    const ls_status status = ls_source_read(source, source->size - length, length, &tail, 0, error);
    ls_buffer_release(source->tail);
    source->tail = tail;
    source->tail_size = status == LAKESCAN_OK ? (size_t)length : 0;
    return status;
}

ls_status ls_store_read(const ls_runtime *runtime, const char *location, ls_buffer **buffer,
                        ls_slice *content, ls_error *error) {
    enum { LARGEST = 256 << 20 };
    ls_source source;
    LS_TRY(ls_source_open(runtime, location, &source, error));
    const ls_status status =
        source.size > LARGEST
            ? LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                      "%s is over the limit of 256 MiB for a metadata file", location)
            : ls_source_read(&source, 0, source.size, buffer, 0, error);
    ls_source_close(&source);
    LS_TRY(status);
    *content = (ls_slice){(const char *)(*buffer)->data, (size_t)source.size};
    return LAKESCAN_OK;
}

typedef struct collector {
    const char *first; /* the lowest name wanted */
    ls_arena *arena;
    ls_listing listing; /* so far */
    ls_error *error;
} collector;

static ls_status collect(void *state, const char *name, int64_t size, int64_t modified) {
    collector *to = state;
    ls_listing *listing = &to->listing;
    if (strcmp(name, to->first) < 0) {
        return LAKESCAN_OK;
    }
    ls_entry *entries = ls_arena_grow(to->arena, listing->entries, listing->count, sizeof *entries);
    const char *copy = ls_arena_copy(to->arena, ls_slice_of(name));
    LS_TRY_ALLOCATE(entries && copy, to->error);
    listing->entries = entries;
    entries[listing->count++] = (ls_entry){copy, size < 0, modified, size};
    return LAKESCAN_OK;
}

static int compare_entries(const void *a, const void *b) {
    const ls_entry *left = a;
    const ls_entry *right = b;
    const int order = strcmp(left->name, right->name);
    return order ? order : right->folder - left->folder;
}

/* A folder can come on several pages, and some writers mark it by an empty file of its name. */
static void tidy(ls_listing *listing, const char *first) {
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const ls_entry entry = listing->entries[i];
        const ls_entry *before = kept ? &listing->entries[kept - 1] : NULL;
        const bool repeated = before && strcmp(before->name, entry.name) == 0 &&
                              (before->folder == entry.folder || entry.size == 0);
        if (!repeated && strcmp(entry.name, first) >= 0) {
            listing->entries[kept++] = entry;
        }
    }
    listing->count = kept;
}

static ls_status list_near(const ls_runtime *runtime, const char *folder, bool with_times,
                           collector *to) {
    const lakescan_io *io = runtime->io;
    if (!io) {
        LS_TRY(check_local(runtime, folder, to->error));
    }
    ls_metrics_add(runtime->metrics, LS_REQUESTS, 1);
    return io ? io->list(io->state, folder, collect, to, cleared(to->error))
              : ls_local_list(folder, to->first, with_times, collect, to, to->error);
}

ls_status ls_store_list(const ls_runtime *runtime, const char *folder, const char *first,
                        bool with_times, ls_arena *arena, ls_listing *listing, ls_error *error) {
    const lakescan_io *io = runtime->io;
    if (io && !io->list) {
        return LS_INVALID(error, "%s: the caller's file access has no `list`, which tables need",
                          folder);
    }
    LS_TRY(ls_runtime_check(runtime, error));
    const bool remote = ls_store_is_remote(runtime, folder);
    collector to = {first, arena, .error = error};
    LS_TRY(located(remote ? ls_remote_list(runtime, folder, first, arena, &to.listing, error)
                          : list_near(runtime, folder, with_times, &to),
                   folder, error));
    if (to.listing.count > 1) {
        qsort(to.listing.entries, to.listing.count, sizeof(ls_entry), compare_entries);
    }
    if (remote) {
        tidy(&to.listing, first);
    }
    *listing = to.listing;
    return LAKESCAN_OK;
}

bool ls_store_replied(const ls_error *error, int code) {
    char text[32];
    snprintf(text, sizeof text, " (HTTP %d", code);
    return strstr(error->message, text) != NULL;
}

ls_status ls_store_check_folder(const ls_runtime *runtime, const char *folder, ls_error *error) {
    if (ls_store_is_remote(runtime, folder)) {
        return located(ls_remote_check_folder(runtime, folder, error), folder, error);
    }
    if (!runtime->io) {
        LS_TRY(located(check_local(runtime, folder, error), folder, error));
        return located(ls_local_check_folder(folder, error), folder, error);
    }
    ls_arena arena = {0};
    ls_listing listing = {0};
    const ls_status status = ls_store_list(runtime, folder, "", false, &arena, &listing, error);
    ls_arena_free(&arena);
    LS_TRY(status);
    /* Object stores have no folders, only names that start alike. */
    return listing.count ? LAKESCAN_OK : LS_FAIL(error, LAKESCAN_NOT_FOUND, "%s is empty", folder);
}
