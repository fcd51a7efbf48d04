/* A block, with big-endian integers:
 *
 *   "#HUDI#" | i64 L | i32 format | i32 type | header | i64 n | content | footer | i64 L + 6
 *
 * L counts the bytes after itself. */
#include "table/hudi/log.h"

#include <inttypes.h>

#include "store/read_ahead.h"
#include "table/hudi/refusals.h"

static const char MAGIC[] = "#HUDI#";

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    START_BYTES = MAGIC_BYTES + 8,
    TRAILER_BYTES = 8,
    FIRST_HEADER_BYTES = 8 << 10,
    MOST_HEADER_BYTES = 128 << 20,
    SMALL_FILE_BYTES = 64 << 10, /* a local file up to this size is read once, whole */
    REMOTE_READ_BYTES = 1 << 20,
    MOST_BLOCKS = 1 << 22
};

typedef struct sweeper {
    ls_hudi_log *log;
    ls_source source;
    ls_read_ahead reader;
    bool whole; /* the file is in memory */
    ls_error *error;
} sweeper;

static int64_t read_long(ls_cursor *input) {
    return (int64_t)__builtin_bswap64(ls_cursor_unsigned(input, 8));
}

static bool takes_magic(ls_cursor *input) {
    const uint8_t *bytes = ls_cursor_take(input, MAGIC_BYTES);
    return bytes && memcmp(bytes, MAGIC, MAGIC_BYTES) == 0;
}

/* Sets `*end` to the end of the block at `offset`, or to 0 if it is corrupt. */
static ls_status find_end(sweeper *sweep, int64_t offset, int64_t *end) {
    ls_cursor input;
    *end = 0;
    LS_TRY(ls_read_ahead_look(&sweep->reader, offset, START_BYTES, &input, sweep->error));
    if (!takes_magic(&input)) {
        return LS_CORRUPT(sweep->error, "not a Hudi log file: it does not start with %s", MAGIC);
    }
    const int64_t length = read_long(&input);
    if (length < TRAILER_BYTES || length > sweep->source.size - offset - START_BYTES) {
        return LAKESCAN_OK;
    }
    const int64_t trailer = offset + START_BYTES + length - TRAILER_BYTES;
    LS_TRY(ls_read_ahead_look(&sweep->reader, trailer, TRAILER_BYTES + MAGIC_BYTES, &input,
                              sweep->error));
    if (read_long(&input) == length + MAGIC_BYTES &&
        (ls_cursor_left(&input) < MAGIC_BYTES || takes_magic(&input))) {
        *end = trailer + TRAILER_BYTES;
    }
    return LAKESCAN_OK;
}

/* Moves `*offset` to the next magic, or to the file's end. */
static ls_status find_magic(sweeper *sweep, int64_t *offset) {
    for (; sweep->source.size - *offset >= MAGIC_BYTES; ++*offset) {
        ls_cursor input;
        LS_TRY(ls_read_ahead_look(&sweep->reader, *offset, MAGIC_BYTES, &input, sweep->error));
        if (takes_magic(&input)) {
            return LAKESCAN_OK;
        }
    }
    *offset = sweep->source.size;
    return LAKESCAN_OK;
}

/* Leaves the cursor at the content. The header points into its bytes. */
static void read_header(ls_cursor *input, uint32_t *format, ls_hudi_block *block) {
    *format = ls_cursor_uint32_big_endian(input);
    const uint32_t type = ls_cursor_uint32_big_endian(input);
    block->type = type < LS_HUDI_UNKNOWN_BLOCK && type != LS_HUDI_CORRUPT_BLOCK
                      ? (ls_hudi_block_type)type
                      : LS_HUDI_UNKNOWN_BLOCK;
    for (uint32_t left = ls_cursor_uint32_big_endian(input); left > 0 && !input->failed; left--) {
        const uint32_t key = ls_cursor_uint32_big_endian(input);
        const ls_slice text = ls_cursor_slice(input, ls_cursor_uint32_big_endian(input));
        if (key < LS_HUDI_HEADER_COUNT) {
            block->header[key] = text;
        }
    }
    block->content.length = read_long(input);
}

static ls_status keep_block(sweeper *sweep, ls_hudi_block block) {
    ls_hudi_log *log = sweep->log;
    for (size_t key = 0; key < LS_HUDI_HEADER_COUNT; key++) {
        ls_slice *value = &block.header[key];
        const ls_slice before =
            log->count ? log->blocks[log->count - 1].header[key] : (ls_slice){0};
        if (value->data) {
            value->data = before.data && ls_slice_equal(before, *value)
                              ? before.data
                              : ls_arena_copy(log->arena, *value);
            LS_TRY_ALLOCATE(value->data, sweep->error);
        }
    }
    block.file_format = block.type == LS_HUDI_PARQUET_BLOCK ? "parquet" : NULL;
    if (sweep->whole && block.type != LS_HUDI_CORRUPT_BLOCK) {
        const ls_status status =
            ls_source_read(&sweep->source, block.content.offset, block.content.length,
                           &block.content.content, 0, sweep->error);
        if (status != LAKESCAN_OK) {
            ls_buffer_release(block.content.content);
            return status;
        }
    }
    return ls_hudi_log_add(log, block, sweep->error);
}

/* The header does not say how long it is, so ever more is read until it fits. */
static ls_status read_block(sweeper *sweep, int64_t offset, int64_t end) {
    const int64_t start = offset + START_BYTES;
    const int64_t room = end - TRAILER_BYTES - start;
    for (int64_t length = FIRST_HEADER_BYTES; length <= MOST_HEADER_BYTES; length *= 4) {
        ls_hudi_block block = {.path = sweep->source.location, .size = end - offset};
        ls_cursor input;
        uint32_t format = 0;
        LS_TRY(
            ls_read_ahead_look(&sweep->reader, start, LS_MIN(length, room), &input, sweep->error));
        const uint8_t *first = input.at;
        read_header(&input, &format, &block);
        if (format != 1) {
            return LS_HUDI_REFUSE(sweep->error, LS_HUDI_BLOCK_FORMAT,
                                  "a log block has format version %" PRIu32, format);
        }
        block.content.offset = start + (input.at - first);
        if (!input.failed && block.content.length >= 0 &&
            block.content.length <= start + room - block.content.offset) {
            return keep_block(sweep, block);
        }
        if (!input.failed || length >= room) {
            return LS_CORRUPT(sweep->error,
                              "the header of the log block at offset %" PRId64 " is malformed",
                              offset);
        }
    }
    return LS_FAIL(sweep->error, LAKESCAN_LIMIT_EXCEEDED,
                   "the header of the log block at offset %" PRId64 " is over the limit of 128 MiB",
                   offset);
}

/* Notes whose block it was, as far as that can be told. */
static ls_status keep_corrupt(sweeper *sweep, int64_t offset, int64_t end) {
    const ls_hudi_log *log = sweep->log;
    const ls_hudi_block *last = log->count ? &log->blocks[log->count - 1] : NULL;
    ls_hudi_block torn = {0};
    ls_cursor input;
    uint32_t format = 0;
    int64_t digits = 0;
    LS_TRY(ls_read_ahead_look(&sweep->reader, offset, LS_MIN(end - offset, FIRST_HEADER_BYTES),
                              &input, sweep->error));
    ls_cursor_take(&input, START_BYTES);
    read_header(&input, &format, &torn);
    ls_hudi_block block = {sweep->source.location, LS_HUDI_CORRUPT_BLOCK, .size = end - offset};
    if (ls_slice_to_int64(torn.header[LS_HUDI_INSTANT], &digits)) {
        block.header[LS_HUDI_INSTANT] = torn.header[LS_HUDI_INSTANT];
    } else if (last && last->type == LS_HUDI_CORRUPT_BLOCK && last->path == block.path) {
        return LAKESCAN_OK; /* it counts as part of that one */
    }
    return keep_block(sweep, block);
}

static ls_status skip_corrupt(sweeper *sweep, int64_t *offset) {
    const ls_runtime *runtime = sweep->log->runtime;
    const int64_t start = *offset;
    if (sweep->log->strict) {
        return LS_CORRUPT(sweep->error, "the log block at offset %" PRId64 " is corrupt", start);
    }
    *offset += MAGIC_BYTES;
    LS_TRY(find_magic(sweep, offset));
    ls_metrics_add(runtime->metrics, LS_CORRUPT_BLOCKS, 1);
    ls_runtime_warn(runtime,
                    "%s: skipped a corrupt log block of %" PRId64 " bytes at offset %" PRId64,
                    sweep->source.location, *offset - start, start);
    return keep_corrupt(sweep, start, *offset);
}

static ls_status sweep_file(sweeper *sweep) {
    ls_source *source = &sweep->source;
    ls_hudi_log *log = sweep->log;
    /* Until its blocks are cut out of it, the file is held twice. */
    sweep->whole = source->size <= log->room / 2 &&
                   (source->size <= SMALL_FILE_BYTES || ls_source_is_remote(source));
    if (sweep->whole) {
        log->room -= source->size;
        LS_TRY(ls_source_fetch_tail(source, (size_t)source->size, sweep->error));
    } else if (ls_source_is_remote(source)) {
        sweep->reader.least = REMOTE_READ_BYTES;
    }
    for (int64_t offset = 0, end = 0; source->size - offset >= MAGIC_BYTES;) {
        LS_TRY(find_end(sweep, offset, &end));
        if (end == 0) {
            LS_TRY(skip_corrupt(sweep, &offset));
        } else {
            LS_TRY(read_block(sweep, offset, end));
            offset = end;
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_hudi_log_sweep(ls_hudi_log *log, const char *path, int64_t least_size,
                            ls_error *error) {
    sweeper sweep = {log, .reader = {&sweep.source, .least = 2L * FIRST_HEADER_BYTES},
                     .error = error};
    LS_TRY(ls_source_open(log->runtime, path, &sweep.source, error));
    log->identity = ls_source_join_identity(&sweep.source, log->identity);
    const ls_status status = sweep.source.size < least_size
                                 ? LS_CORRUPT(error,
                                              "the log has shrunk from %" PRId64 " to %" PRId64
                                              " bytes since it was listed",
                                              least_size, sweep.source.size)
                                 : sweep_file(&sweep);
    ls_buffer_release(sweep.reader.buffer);
    ls_source_close(&sweep.source);
    return ls_file_blame(status, path, error);
}

ls_status ls_hudi_log_check_write(const ls_hudi_log *log, size_t first, const char *path,
                                  ls_slice instant, int64_t bytes, ls_error *error) {
    int64_t whole = 0;
    for (size_t i = first; i < log->count; i++) {
        const ls_hudi_block *block = &log->blocks[i];
        if (block->type != LS_HUDI_CORRUPT_BLOCK &&
            ls_slice_equal(block->header[LS_HUDI_INSTANT], instant)) {
            whole += block->size;
        }
    }
    if (whole >= bytes) {
        return LAKESCAN_OK;
    }
    return LS_CORRUPT(
        error,
        "%s: the log is damaged: it lacks %s blocks that the completed commit %.*s wrote to it",
        path, whole > 0 ? "some of the" : "the", LS_SLICE_SHOWN(instant));
}

ls_status ls_hudi_log_add(ls_hudi_log *log, ls_hudi_block block, ls_error *error) {
    const bool full = log->count == MOST_BLOCKS;
    ls_hudi_block *blocks =
        full ? NULL : ls_arena_grow(log->arena, log->blocks, log->count, sizeof block);
    if (!blocks) {
        ls_buffer_release(block.content.content);
        return full ? LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                              "a file slice has more than the limit of %d log blocks", MOST_BLOCKS)
                    : LS_OUT_OF_MEMORY(error);
    }
    log->blocks = blocks;
    blocks[log->count++] = block;
    return LAKESCAN_OK;
}

void ls_hudi_log_free(ls_hudi_log *log) {
    for (size_t i = 0; i < log->count; i++) {
        ls_buffer_drop(&log->blocks[i].content.content);
    }
    log->count = 0;
}
