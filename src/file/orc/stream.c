/* Finds a stream's chunks in the bytes read ahead, decompresses them, and joins their ends. */
#include "file/orc/stream.h"

enum { READ_AHEAD = 128 << 10, CHUNK_HEADER = 3, MOST_OPTIONAL_MEBIBYTES = 16 };

/* Gives `size` stored bytes from `start`. Earlier ones may be gone afterwards. */
static ls_status fetch(ls_orc_stream *stream, int64_t start, int64_t size, const uint8_t **bytes,
                       ls_error *error) {
    if (size > stream->range.length - start) {
        return LS_CORRUPT(error, "a compressed chunk runs past the end of its stream");
    }
    if (!stream->stored || start < stream->stored_start || start + size > stream->stored_end) {
        int64_t kept = 0;
        if (stream->stored && start >= stream->stored_start && start < stream->stored_end) {
            kept = stream->stored_end - start;
            memmove(stream->stored->data, stream->stored->data + (start - stream->stored_start),
                    (size_t)kept);
        }
        /* The next header comes along, so that a large chunk costs one request. */
        const int64_t ahead = size > READ_AHEAD ? size + CHUNK_HEADER : READ_AHEAD;
        const int64_t length = LS_MIN(ahead, stream->range.length - start);
        LS_TRY(ls_source_read(stream->storage->source, stream->range.offset + start + kept,
                              length - kept, &stream->stored, (size_t)kept, error));
        stream->stored_start = start;
        stream->stored_end = start + length;
    }
    *bytes = stream->stored->data + (start - stream->stored_start);
    return LAKESCAN_OK;
}

static ls_status load_chunk(ls_orc_stream *stream, ls_error *error) {
    assert(stream->unseen == 0);
    const ls_orc_storage *storage = stream->storage;
    const ls_runtime *runtime = storage->source->runtime;
    const uint8_t *bytes = NULL;
    int64_t start = stream->next_start;
    int64_t length = LS_MIN(READ_AHEAD, stream->range.length - start);
    bool original = true;
    if (storage->codec != LS_CODEC_NONE) {
        LS_TRY(fetch(stream, start, CHUNK_HEADER, &bytes, error));
        ls_cursor header = ls_cursor_over(bytes, CHUNK_HEADER);
        const uint64_t word = ls_cursor_unsigned(&header, CHUNK_HEADER);
        original = word & 1;
        length = (int64_t)(word >> 1);
        start += CHUNK_HEADER;
    }
    LS_TRY(fetch(stream, start, length, &bytes, error));
    size_t size = (size_t)length;
    if (!original) {
        const ls_status status =
            ls_decompress_bounded(runtime, storage->codec, bytes, (size_t)length,
                                  storage->block_size, &stream->decompressed, &size, error);
        /* The bound is the file's own word, and no limit of ours. */
        LS_TRY(status == LAKESCAN_LIMIT_EXCEEDED
                   ? LS_CORRUPT(error, "a chunk holds more than the file's block size")
                   : status);
        bytes = stream->decompressed->data;
    }
    stream->chunk = ls_cursor_over(bytes, size);
    stream->unseen = size;
    stream->chunk_start = stream->next_start;
    stream->next_start = start + length;
    return LAKESCAN_OK;
}

static bool has_more(const ls_orc_stream *stream) {
    return stream->unseen > 0 || stream->next_start < stream->range.length;
}

/* Covers the unseen bytes of the chunk, and the `left` bytes before them. */
static void cover_chunk(ls_orc_stream *stream, size_t left) {
    assert(stream->unseen + left <= ls_cursor_left(&stream->chunk));
    stream->bytes =
        (ls_cursor){stream->chunk.end - stream->unseen - left, stream->chunk.end, false};
    stream->unseen = 0;
}

static ls_status fill_bridge(ls_orc_stream *stream, size_t size, ls_error *error) {
    assert(ls_cursor_left(&stream->bytes) < size && size <= LS_ORC_LONGEST_RUN);
    size_t held = ls_cursor_left(&stream->bytes);
    LS_TRY(ls_buffer_reserve(stream->storage->source->runtime->account, &stream->bridge,
                             2 * LS_ORC_LONGEST_RUN, 0, error));
    uint8_t *bridge = stream->bridge->data;
    memmove(bridge, stream->bytes.at, held);
    while (held < size && has_more(stream)) {
        if (stream->unseen == 0) {
            LS_TRY(load_chunk(stream, error));
        }
        const size_t taken = LS_MIN(stream->unseen, size);
        memcpy(bridge + held, stream->chunk.end - stream->unseen, taken);
        stream->unseen -= taken;
        held += taken;
    }
    stream->bytes = ls_cursor_over(bridge, held);
    return LAKESCAN_OK;
}

ls_status ls_orc_stream_refill(ls_orc_stream *stream, size_t size, ls_error *error) {
    for (size_t left; (left = ls_cursor_left(&stream->bytes)) < size && has_more(stream);) {
        if (stream->unseen > 0 && left <= ls_cursor_left(&stream->chunk) - stream->unseen) {
            cover_chunk(stream, left);
        } else if (left == 0) {
            LS_TRY(load_chunk(stream, error));
        } else {
            return fill_bridge(stream, size, error);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_stream_take(ls_orc_stream *stream, uint64_t most, ls_slice *piece,
                             ls_error *error) {
    assert(most > 0);
    LS_TRY(ls_orc_stream_need(stream, 1, error));
    piece->length = LS_MIN(most, ls_cursor_left(&stream->bytes));
    if (piece->length == 0) {
        return LS_ORC_ENDS_EARLY(error);
    }
    piece->data = (const char *)ls_cursor_take(&stream->bytes, piece->length);
    return LAKESCAN_OK;
}

ls_status ls_orc_stream_copy(ls_orc_stream *stream, uint64_t size, void *out, ls_error *error) {
    ls_slice piece;
    for (uint64_t done = 0; done < size; done += piece.length) {
        LS_TRY(ls_orc_stream_take(stream, size - done, &piece, error));
        if (out) {
            memcpy((char *)out + done, piece.data, piece.length);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_stream_seek(ls_orc_stream *stream, ls_protobuf_list *positions, ls_error *error) {
    const bool chunked = stream->storage->codec != LS_CODEC_NONE;
    const uint64_t start = ls_orc_next_position(positions);
    uint64_t skipped = chunked ? ls_orc_next_position(positions) : 0;
    if (start > (uint64_t)stream->range.length) {
        return LS_CORRUPT(error, "the row index points outside a stream");
    }
    const int64_t into = (int64_t)start - stream->chunk_start;
    const size_t loaded = ls_cursor_left(&stream->chunk);
    if (loaded > 0 && (chunked ? into == 0 : into >= 0 && (size_t)into < loaded)) {
        stream->bytes = stream->chunk;
        skipped += (uint64_t)into;
    } else {
        stream->bytes = stream->chunk = (ls_cursor){0};
        stream->next_start = (int64_t)start;
    }
    stream->unseen = 0;
    return ls_orc_stream_copy(stream, skipped, NULL, error);
}

void ls_orc_stream_free(ls_orc_stream *stream) {
    ls_buffer_drop(&stream->stored);
    ls_buffer_drop(&stream->decompressed);
    ls_buffer_drop(&stream->bridge);
}

static ls_status read_whole(ls_orc_stream *stream, size_t most_mebibytes, ls_buffer **buffer,
                            ls_cursor *message, ls_error *error) {
    ls_account *account = stream->storage->source->runtime->account;
    *message = (ls_cursor){0};
    for (size_t size = 0; has_more(stream);) {
        LS_TRY(load_chunk(stream, error));
        if (size + stream->unseen > most_mebibytes << 20) {
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "it is over the limit of %zu MiB",
                           most_mebibytes);
        }
        LS_TRY(ls_buffer_reserve(account, buffer, size + stream->unseen, size, error));
        memcpy((*buffer)->data + size, stream->chunk.at, stream->unseen);
        size += stream->unseen;
        stream->unseen = 0;
        *message = ls_cursor_over((*buffer)->data, size);
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_read_message(const ls_orc_storage *storage, ls_orc_range range, const char *name,
                              size_t most_mebibytes, ls_buffer **buffer, ls_cursor *message,
                              ls_error *error) {
    ls_orc_stream stream = {storage, .range = range};
    const ls_status status = read_whole(&stream, most_mebibytes, buffer, message, error);
    ls_orc_stream_free(&stream);
    if (status == LAKESCAN_CORRUPT || status == LAKESCAN_LIMIT_EXCEEDED) {
        ls_error_prefix(error, "%s", name);
    }
    return status;
}

ls_status ls_orc_read_optional(const ls_orc_storage *storage, ls_orc_range range,
                               ls_buffer **buffer, ls_cursor *message, ls_error *error) {
    const ls_status status = ls_orc_read_message(storage, range, "an index",
                                                 MOST_OPTIONAL_MEBIBYTES, buffer, message, error);
    if (status != LAKESCAN_CORRUPT && status != LAKESCAN_LIMIT_EXCEEDED) {
        return status;
    }
    ls_buffer_drop(buffer);
    *message = (ls_cursor){0};
    return LAKESCAN_OK;
}
