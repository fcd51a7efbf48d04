/* Blocks, then a trailer of fixed size. A scan needs no index: it steps from block to block. */
#include "table/hudi/hfile.h"

#include <inttypes.h>

#include "file/codec.h"
#include "file/orc/protobuf.h"
#include "store/read_ahead.h"
#include "table/hudi/refusals.h"

enum {
    TRAILER_BYTES = 4096,
    MAGIC_BYTES = 8,
    HEADER_BYTES = 33,
    READ_BYTES = 1 << 20,
    MOST_BLOCK_BYTES = 512 << 20,
    GZIP = 1,
    UNCOMPRESSED = 2
};

typedef struct hfile {
    ls_source source;
    ls_read_ahead reader;
    ls_buffer *scratch;
    uint64_t info_offset;
    uint64_t index_offset; /* where the blocks that a scan passes end */
    uint64_t entries;      /* that are yet to be read */
    uint64_t codec;
    bool has_versions; /* each entry ends in its MVCC timestamp */
    ls_error *error;
} hfile;

static ls_status read_trailer(hfile *self) {
    ls_cursor input = {.failed = true};
    if (self->source.size >= TRAILER_BYTES) {
        LS_TRY(ls_read_ahead_look(&self->reader, self->source.size - TRAILER_BYTES, TRAILER_BYTES,
                                  &input, self->error));
    }
    if (!ls_slice_is(ls_cursor_slice(&input, MAGIC_BYTES), "TRABLK\"$")) {
        return LS_CORRUPT(self->error, "not an HFile of version 3: it has no such trailer");
    }
    ls_cursor message = ls_cursor_split(&input, ls_cursor_varint(&input));
    self->codec = UNCOMPRESSED;
    for (ls_protobuf_field field; ls_protobuf_next(&message, &field);) {
        switch (field.key) {
        case LS_PROTOBUF_VARINT(1): self->info_offset = field.number; break;
        case LS_PROTOBUF_VARINT(2): self->index_offset = field.number; break;
        case LS_PROTOBUF_VARINT(7): self->entries = field.number; break;
        case LS_PROTOBUF_VARINT(12): self->codec = field.number; break;
        case LS_PROTOBUF_BYTES(13):
            return LS_HUDI_REFUSE(self->error, LS_HUDI_HFILE_FEATURE, "it is encrypted");
        default: break;
        }
    }
    if (self->codec != GZIP && self->codec != UNCOMPRESSED) {
        return LS_HUDI_REFUSE(self->error, LS_HUDI_HFILE_FEATURE, "it has codec %" PRIu64,
                              self->codec);
    }
    return message.failed ? LS_CORRUPT(self->error, "its trailer is malformed") : LAKESCAN_OK;
}

/* Steps over the block at `*offset`. Gives its data if it has this magic, else a failed cursor. */
static ls_status read_block(hfile *self, uint64_t *offset, const char *magic, ls_cursor *data) {
    const ls_runtime *runtime = self->source.runtime;
    const uint64_t start = LS_MIN(*offset, (uint64_t)self->source.size);
    ls_cursor input;
    LS_TRY(ls_read_ahead_look(&self->reader, (int64_t)start, HEADER_BYTES, &input, self->error));
    const ls_slice own = ls_cursor_slice(&input, MAGIC_BYTES);
    const int64_t whole = HEADER_BYTES + (int64_t)ls_cursor_uint32_big_endian(&input);
    const size_t size = ls_cursor_uint32_big_endian(&input);
    ls_cursor_take(&input, 13);
    const int64_t stored = (int64_t)ls_cursor_uint32_big_endian(&input) - HEADER_BYTES;
    if (input.failed || stored < 0 || stored > whole - HEADER_BYTES ||
        !ls_source_holds(&self->source, (int64_t)start, whole)) {
        return LS_CORRUPT(self->error, "its block at offset %" PRIu64 " is malformed", start);
    }
    if (size > MOST_BLOCK_BYTES) {
        return LS_FAIL(self->error, LAKESCAN_LIMIT_EXCEEDED,
                       "its block at offset %" PRIu64 " is over the limit of 512 MiB", start);
    }
    if (ls_slice_is(own, "DATABLKE")) {
        return LS_HUDI_REFUSE(self->error, LS_HUDI_HFILE_FEATURE, "it has an encoded block");
    }
    *offset += (uint64_t)whole;
    *data = (ls_cursor){.failed = true};
    if (!ls_slice_is(own, magic)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_read_ahead_look(&self->reader, (int64_t)start + HEADER_BYTES, stored, data,
                              self->error));
    if (self->codec == GZIP) {
        LS_TRY(ls_decompress(runtime, LS_CODEC_GZIP, data->at, (size_t)stored, size, &self->scratch,
                             self->error));
        *data = ls_cursor_over(self->scratch->data, size);
    }
    return LAKESCAN_OK;
}

static ls_status read_info(hfile *self, const ls_hudi_hfile_visitor *visitor) {
    ls_cursor input;
    ls_slice schema = {0};
    LS_TRY(read_block(self, &self->info_offset, "FILEINF2", &input));
    const bool sound = ls_slice_is(ls_cursor_slice(&input, 4), "PBUF");
    ls_cursor message = ls_cursor_split(&input, ls_cursor_varint(&input));
    for (ls_protobuf_field pair, key, value; ls_protobuf_next(&message, &pair);) {
        if (ls_protobuf_next(&pair.bytes, &key) && ls_protobuf_next(&pair.bytes, &value)) {
            schema =
                ls_slice_is(ls_protobuf_text(key), "schema") ? ls_protobuf_text(value) : schema;
            self->has_versions |= ls_slice_is(ls_protobuf_text(key), "KEY_VALUE_VERSION") &&
                                  ls_cursor_uint32_big_endian(&value.bytes) == 1;
        }
    }
    return sound && !message.failed ? visitor->start(visitor->state, schema, self->error)
                                    : LS_CORRUPT(self->error, "its file info is malformed");
}

static ls_status read_entries(hfile *self, ls_cursor input, const ls_hudi_hfile_visitor *visitor) {
    for (; ls_cursor_left(&input) > 0; self->entries--) {
        const uint32_t key_length = ls_cursor_uint32_big_endian(&input);
        const uint32_t value_length = ls_cursor_uint32_big_endian(&input);
        ls_cursor whole_key = ls_cursor_split(&input, key_length);
        const ls_slice key = ls_cursor_slice(
            &whole_key, __builtin_bswap16((uint16_t)ls_cursor_unsigned(&whole_key, 2)));
        const ls_slice value = ls_cursor_slice(&input, value_length);
        if ((self->has_versions && ls_cursor_byte(&input) != 0) || input.failed ||
            whole_key.failed) {
            return LS_CORRUPT(self->error, "one of its entries is malformed");
        }
        LS_TRY(visitor->visit(visitor->state, key, value, self->error));
    }
    return LAKESCAN_OK;
}

static ls_status read_file(hfile *self, const ls_hudi_hfile_visitor *visitor) {
    LS_TRY(read_trailer(self));
    LS_TRY(read_info(self, visitor));
    for (uint64_t offset = 0; offset < self->index_offset && self->entries > 0;) {
        ls_cursor data;
        LS_TRY(read_block(self, &offset, "DATABLK*", &data));
        LS_TRY(read_entries(self, data, visitor));
    }
    return self->entries == 0
               ? LAKESCAN_OK
               : LS_CORRUPT(self->error, "its trailer and its blocks disagree on its entries");
}

ls_status ls_hudi_hfile_read(const ls_runtime *runtime, const ls_hudi_block *source,
                             const ls_hudi_hfile_visitor *visitor, ls_error *error) {
    hfile self = {.reader = {&self.source, .least = READ_BYTES}, .error = error};
    LS_TRY(ls_source_open_range(runtime, source->path,
                                source->type == LS_HUDI_BASE_FILE ? NULL : &source->content,
                                &self.source, error));
    const ls_status status = read_file(&self, visitor);
    ls_buffer_release(self.scratch);
    ls_buffer_release(self.reader.buffer);
    ls_source_close(&self.source);
    return ls_file_blame(status, source->path, error);
}
