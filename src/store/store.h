/* Listing folders and reading ranges of files, from the local disk, from a remote store or through
 * the caller's callbacks. Every request and byte is counted. Errors name the location. */
#ifndef LS_STORE_STORE_H
#define LS_STORE_STORE_H

#include "base/arena.h"
#include "base/int128.h"
#include "base/runtime.h"
#include "store/local.h"

/* An open file. Threads can read it at the same time. */
typedef struct ls_source {
    const ls_runtime *runtime;
    const char *location; /* borrowed */
    int64_t size;         /* as the store gave it on opening */
    int64_t origin;       /* of a byte range of a larger file: where its first byte lies in that */
    void *handle;         /* of a file from the caller's callbacks */
    struct ls_remote_file *remote; /* of a file in a remote store */
    int descriptor;                /* of a local file */
    bool open;                     /* there is something to close */
    ls_buffer *tail;               /* the last `tail_size` bytes, if they were fetched ahead */
    size_t tail_size;
    ls_local_version version; /* of a local file */
} ls_source;

ls_status ls_source_open(const ls_runtime *runtime, const char *location, ls_source *source,
                         ls_error *error);
void ls_source_close(ls_source *source);

/* Stands for the file's location and content, and for the settings that it was reached with. 0 if a
 * later change might not show, as with the caller's callbacks. Opening always asks the store, so a
 * reader who has a file's identity may also read it. */
ls_uint128 ls_source_identity(const ls_source *source);

/* Stands for this file and for those of `others`, which is 1 for none. 0 if either is. */
ls_uint128 ls_source_join_identity(const ls_source *source, ls_uint128 others);

/* Stands for the settings of the runtime's stores, its endpoints and credentials among them. */
ls_uint128 ls_store_identity(const ls_runtime *runtime);

/* A run of a file's bytes that is a file in its own right. */
typedef struct ls_source_range {
    int64_t offset;
    int64_t length;
    ls_buffer *content; /* those bytes, if they are in memory already; else NULL */
} ls_source_range;

/* Opens just the range, or the whole file if that is NULL. */
ls_status ls_source_open_range(const ls_runtime *runtime, const char *location,
                               const ls_source_range *range, ls_source *source, ls_error *error);

/* Keeps up to `size` of the last bytes in memory, so that reads of them cost no request. */
ls_status ls_source_fetch_tail(ls_source *source, size_t size, ls_error *error);

/* Whether the range lies inside the file. */
static inline bool ls_source_holds(const ls_source *source, int64_t offset, int64_t length) {
    return offset >= 0 && length >= 0 && offset <= source->size && length <= source->size - offset;
}

/* Reads a range to `*buffer`, which may be NULL, behind its first `kept` bytes. A range outside
 * the file fails before anything is allocated. */
ls_status ls_source_read(const ls_source *source, int64_t offset, int64_t length,
                         ls_buffer **buffer, size_t kept, ls_error *error);

/* Reads a whole small file to `*buffer`, which may be NULL. */
ls_status ls_store_read(const ls_runtime *runtime, const char *location, ls_buffer **buffer,
                        ls_slice *content, ls_error *error);

typedef struct ls_entry {
    const char *name;
    bool folder;
    int64_t modified; /* milliseconds since 1970; set only if times were asked for */
    int64_t size;     /* of a file; likewise */
} ls_entry;

typedef struct ls_listing {
    ls_entry *entries; /* sorted by name */
    size_t count;
} ls_listing;

/* Lists the entries whose names are not below `first`. A folder that does not exist, or is a file,
 * is LAKESCAN_NOT_FOUND. */
ls_status ls_store_list(const ls_runtime *runtime, const char *folder, const char *first,
                        bool with_times, ls_arena *arena, ls_listing *listing, ls_error *error);

/* Whether a failure is a remote store's reply with this HTTP status. */
bool ls_store_replied(const ls_error *error, int code);

/* Succeeds if the folder exists, without listing it where the store can tell. */
ls_status ls_store_check_folder(const ls_runtime *runtime, const char *folder, ls_error *error);

#endif
