/* The log has a file for each batch, named by its number: a version, then a line of JSON for each
 * data file. N.compact stands for all batches up to N. */
#include "table/folder/stream_log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash_table.h"
#include "base/json.h"
#include "base/location.h"

#define LOG_FOLDER "_spark_metadata"
#define COMPACT ".compact"

typedef struct reader {
    const ls_runtime *runtime;
    ls_arena *arena;
    ls_stream_log log;
    bool versioned; /* some batch starts as Spark's do */
    ls_json_parser *parser;
    ls_buffer *buffer;
    ls_text path;
    ls_error *error;
} reader;

static ls_status take_line(reader *read, ls_slice line) {
    const ls_json *root = NULL;
    LS_TRY(ls_json_parse(read->parser, line, &root, read->error));
    ls_text_clear(&read->path);
    ls_percent_decode(ls_json_get_string(root, "path"), &read->path);
    LS_TRY(ls_text_check(&read->path, read->error));
    if (read->path.length == 0 || !ls_slice_is(ls_json_get_string(root, "action"), "add")) {
        return LS_CORRUPT(read->error, "an entry adds no file");
    }
    ls_stream_log *log = &read->log;
    log->names = ls_arena_grow(read->arena, log->names, log->count, sizeof *log->names);
    LS_TRY_ALLOCATE(log->names, read->error);
    log->names[log->count++] = ls_fingerprint(ls_slice_of(ls_location_name(read->path.data)), 0);
    return LAKESCAN_OK;
}

static ls_status take_batch(reader *read, const char *location) {
    ls_slice content;
    LS_TRY_ALLOCATE(location, read->error);
    LS_TRY(ls_store_read(read->runtime, location, &read->buffer, &content, read->error));
    if (read->versioned && !ls_slice_starts_with(content, "v1")) {
        return LS_CORRUPT(read->error, "%s does not start with the version v1", location);
    }
    read->versioned = ls_slice_starts_with(content, "v1");
    const char *end = content.data + content.length;
    const char *at = read->versioned ? memchr(content.data, '\n', content.length) : NULL;
    while (at && ++at < end) {
        const char *next = memchr(at, '\n', (size_t)(end - at));
        if (take_line(read, (ls_slice){at, (size_t)((next ? next : end) - at)}) != LAKESCAN_OK) {
            ls_error_prefix(read->error, "%s", location);
            return read->error->code;
        }
        at = next;
    }
    return LAKESCAN_OK;
}

static ls_status take_batches(reader *read, const char *folder) {
    ls_listing listing;
    LS_TRY(ls_store_list(read->runtime, folder, "", false, read->arena, &listing, read->error));
    int64_t compacted = -1;
    int64_t last = -1;
    for (size_t i = 0; i < listing.count; i++) {
        ls_slice name = ls_slice_of(listing.entries[i].name);
        const bool compact = ls_slice_ends_with(name, COMPACT);
        int64_t batch = -1;
        name.length -= compact ? strlen(COMPACT) : 0;
        if (ls_slice_to_int64(name, &batch)) {
            last = LS_MAX(last, batch);
            compacted = compact ? LS_MAX(compacted, batch) : compacted;
        }
    }
    for (int64_t batch = LS_MAX(compacted, 0); batch <= last && batch < INT64_MAX; batch++) {
        LS_TRY(take_batch(read, ls_arena_format(read->arena, "%s/%" PRId64 "%s", folder, batch,
                                                batch == compacted ? COMPACT : "")));
    }
    return LAKESCAN_OK;
}

static int compare_names(const void *a, const void *b) {
    const ls_uint128 left = *(const ls_uint128 *)a;
    const ls_uint128 right = *(const ls_uint128 *)b;
    return (left > right) - (left < right);
}

ls_status ls_stream_log_read(const ls_runtime *runtime, const char *folder, ls_listing listing,
                             ls_arena *arena, ls_stream_log **log, ls_error *error) {
    bool marked = false;
    *log = NULL;
    for (size_t i = 0; i < listing.count; i++) {
        marked |= listing.entries[i].folder && strcmp(listing.entries[i].name, LOG_FOLDER) == 0;
    }
    if (!marked) {
        return LAKESCAN_OK;
    }
    const char *location = ls_arena_format(arena, "%s/" LOG_FOLDER, folder);
    reader read = {runtime, arena, .parser = ls_json_parser_create(), .error = error};
    const ls_status status =
        location && read.parser ? take_batches(&read, location) : LS_OUT_OF_MEMORY(error);
    ls_json_parser_free(read.parser);
    ls_buffer_release(read.buffer);
    ls_text_free(&read.path);
    LS_TRY(status);
    if (!read.versioned) {
        ls_runtime_warn(runtime, "%s has no batch of a Spark stream, so all files are read",
                        location);
        return LAKESCAN_OK;
    }
    *log = ls_stream_log_copy(&read.log, arena);
    LS_TRY_ALLOCATE(*log, error);
    qsort((*log)->names, (*log)->count, sizeof *(*log)->names, compare_names);
    return LAKESCAN_OK;
}

ls_stream_log *ls_stream_log_copy(const ls_stream_log *log, ls_arena *arena) {
    ls_stream_log *copy = LS_ARENA_NEW(arena, ls_stream_log, 1);
    ls_uint128 *names = LS_ARENA_NEW(arena, ls_uint128, log->count);
    if (!copy || !names) {
        return NULL;
    }
    for (size_t i = 0; i < log->count; i++) {
        names[i] = log->names[i];
    }
    *copy = (ls_stream_log){names, log->count};
    return copy;
}

bool ls_stream_log_has(const ls_stream_log *log, const char *name) {
    const ls_uint128 wanted = ls_fingerprint(ls_slice_of(name), 0);
    return bsearch(&wanted, log->names, log->count, sizeof wanted, compare_names) != NULL;
}
