/* The object container file. It has no footer, so opening one visits the start and the end of
 * every block: that gives the row numbers, and finds a cut or misplaced block before any row is
 * output. A small file, as most manifests are, is fetched whole in one request. */
#include "file/avro/container.h"

#include <inttypes.h>

#include <libdeflate.h>

#include "file/avro/encoding.h"
#include "store/read_ahead.h"

enum {
    WHOLE_FILE_BYTES = 4 << 20,  /* up to this size, a file is fetched at once */
    LOCAL_READ_BYTES = 4 << 10,  /* what the walk reads at a time from a disk, */
    REMOTE_READ_BYTES = 4 << 20, /* and from where each request is costly */
    FIRST_HEADER_BYTES = 16 << 10,
    MOST_HEADER_BYTES = 64 << 20,
    MOST_PROPERTIES = 100000,
    MOST_BLOCK_BYTES = 512 << 20, /* stored or decompressed; also the most rows */
    BLOCK_START_BYTES = 20        /* two longs at their longest */
};

static const struct {
    const char *name;
    ls_codec codec;
} CODECS[] = {{"null", LS_CODEC_NONE},     {"deflate", LS_CODEC_DEFLATE},
              {"snappy", LS_CODEC_SNAPPY}, {"zstandard", LS_CODEC_ZSTD},
              {"bzip2", LS_CODEC_BZIP2},   {"xz", LS_CODEC_XZ}};

typedef struct walker {
    ls_avro_file *file;
    ls_read_ahead reader;
    ls_error *error;
} walker;

/* Steps over the metadata and counts its entries; lists them too unless `properties` is NULL. */
static size_t read_metadata(ls_cursor *input, ls_property *properties) {
    size_t count = 0;
    for (uint64_t left = 0; !input->failed; left--, count++) {
        left = left ? left : ls_avro_next_items(input, false).count;
        if (left == 0) {
            break;
        }
        const ls_slice key = ls_avro_bytes(input);
        const ls_slice value = ls_avro_bytes(input);
        if (properties) {
            properties[count] = (ls_property){key, value};
        }
    }
    return count;
}

static ls_status keep_metadata(ls_file *file, ls_cursor input, size_t count, ls_error *error) {
    if (count > MOST_PROPERTIES) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "the Avro header has more than the limit of %d entries", MOST_PROPERTIES);
    }
    file->properties = LS_ARENA_NEW(&file->arena, ls_property, count);
    LS_TRY_ALLOCATE(file->properties, error);
    file->property_count = read_metadata(&input, file->properties);
    for (size_t i = 0; i < count; i++) {
        ls_property *property = &file->properties[i];
        property->key.data = ls_arena_copy(&file->arena, property->key);
        property->value.data = ls_arena_copy(&file->arena, property->value);
        LS_TRY_ALLOCATE(property->key.data && property->value.data, error);
    }
    return LAKESCAN_OK;
}

/* The header does not say how long it is, so ever more is read until it fits. */
static ls_status read_header(walker *walk, int64_t *end) {
    ls_avro_file *file = walk->file;
    for (int64_t length = FIRST_HEADER_BYTES; length <= MOST_HEADER_BYTES; length *= 8) {
        ls_cursor input;
        LS_TRY(ls_read_ahead_look(&walk->reader, 0, length, &input, walk->error));
        const uint8_t *start = input.at;
        if (!ls_slice_is(ls_avro_fixed(&input, 4), "Obj\1")) {
            return LS_CORRUPT(walk->error, "not an Avro file: it does not start with 'Obj' and 1");
        }
        const ls_cursor metadata = input;
        const size_t count = read_metadata(&input, NULL);
        const uint8_t *sync = ls_cursor_take(&input, LS_AVRO_SYNC_BYTES);
        if (sync) {
            memcpy(file->sync, sync, LS_AVRO_SYNC_BYTES);
            *end = input.at - start;
            return keep_metadata(&file->base, metadata, count, walk->error);
        }
        if (length >= file->base.source.size) {
            return LS_CORRUPT(walk->error, "the Avro header is malformed or truncated");
        }
    }
    return LS_FAIL(walk->error, LAKESCAN_LIMIT_EXCEEDED,
                   "the Avro header is malformed or over the limit of 64 MiB");
}

static ls_status interpret_header(ls_avro_file *file, ls_error *error) {
    const ls_slice *schema = ls_file_property(&file->base, "avro.schema");
    const ls_slice *codec = ls_file_property(&file->base, "avro.codec");
    size_t index = 0;
    while (codec && !ls_slice_is(*codec, CODECS[index].name)) {
        if (++index == LS_COUNT(CODECS)) {
            return LS_UNSUPPORTED(error, "the Avro codec '%.*s' is not supported",
                                  LS_SLICE_SHOWN(*codec));
        }
    }
    file->codec = CODECS[index].codec;
    if (!schema) {
        return LS_CORRUPT(error, "the Avro header has no schema");
    }
    return ls_avro_schema_parse(*schema, &file->base.arena, &file->schema, error);
}

int64_t ls_avro_anchor(ls_avro_extent extent) {
    return LS_MAX(extent.offset - LS_AVRO_SYNC_BYTES, 0);
}

static bool is_cut(const ls_avro_file *file, ls_avro_extent first, ls_avro_extent next) {
    for (size_t i = 0; i < LS_COUNT(file->cuts); i++) {
        if (ls_avro_anchor(first) < file->cuts[i] && file->cuts[i] <= ls_avro_anchor(next)) {
            return true;
        }
    }
    return false;
}

ls_status ls_avro_add_rows(ls_avro_file *file, int64_t rows, ls_avro_extent extent,
                           ls_error *error) {
    ls_file *base = &file->base;
    const size_t count = base->group_count;
    if (count == 0 || base->groups[count - 1].rows + rows > LS_AVRO_GROUP_ROWS ||
        file->extents[count - 1].length + extent.length > LS_AVRO_GROUP_BYTES ||
        is_cut(file, file->extents[count - 1], extent)) {
        base->groups = ls_arena_grow(&base->arena, base->groups, count, sizeof *base->groups);
        file->extents = ls_arena_grow(&base->arena, file->extents, count, sizeof *file->extents);
        LS_TRY_ALLOCATE(base->groups && file->extents, error);
        base->groups[count] = (ls_row_group){base->rows, 0};
        file->extents[count] = (ls_avro_extent){extent.offset, 0};
        base->group_count++;
    }
    base->groups[base->group_count - 1].rows += rows;
    file->extents[base->group_count - 1].length += extent.length;
    base->rows += rows;
    return LAKESCAN_OK;
}

/* Reads the two numbers that start a block, which has `room` bytes at most. */
static ls_status read_block_start(const ls_avro_file *file, ls_cursor *input, int64_t room,
                                  int64_t *rows, int64_t *size, ls_error *error) {
    const uint8_t *start = input->at;
    *rows = ls_avro_long(input);
    *size = ls_avro_long(input);
    if (input->failed || *size > room - (input->at - start) - LS_AVRO_SYNC_BYTES) {
        return LS_CORRUPT(error, "an Avro block runs past the end of the file; is it truncated?");
    }
    const bool a_byte_each = file->codec == LS_CODEC_NONE && file->schema.root->width != 0;
    if (*rows < 0 || *size < 0 || (a_byte_each && *rows > *size)) {
        return LS_CORRUPT(error, "an Avro block claims %" PRId64 " records in %" PRId64 " bytes",
                          *rows, *size);
    }
    if (*rows > MOST_BLOCK_BYTES || *size > MOST_BLOCK_BYTES) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "an Avro block is over the limit of %d bytes or records", MOST_BLOCK_BYTES);
    }
    return LAKESCAN_OK;
}

static ls_status check_sync(const ls_avro_file *file, ls_cursor *input, ls_error *error) {
    const uint8_t *sync = ls_cursor_take(input, LS_AVRO_SYNC_BYTES);
    return sync && memcmp(sync, file->sync, LS_AVRO_SYNC_BYTES) == 0
               ? LAKESCAN_OK
               : LS_CORRUPT(error, "an Avro block does not end with the file's sync marker");
}

ls_status ls_avro_block_take(const ls_avro_file *file, ls_cursor *input, ls_avro_block *block,
                             ls_error *error) {
    int64_t size = 0;
    LS_TRY(
        read_block_start(file, input, (int64_t)ls_cursor_left(input), &block->rows, &size, error));
    block->stored = ls_avro_fixed(input, size);
    return check_sync(file, input, error);
}

ls_status ls_avro_block_open(const ls_avro_file *file, const ls_avro_block *block,
                             ls_buffer **scratch, ls_cursor *datums, ls_error *error) {
    const ls_runtime *runtime = file->base.runtime;
    ls_cursor stored = ls_cursor_over(block->stored.data, block->stored.length);
    if (file->codec == LS_CODEC_NONE || block->stored.length == 0) {
        *datums = stored;
        return LAKESCAN_OK;
    }
    const size_t checksum_bytes = file->codec == LS_CODEC_SNAPPY ? sizeof(uint32_t) : 0;
    const size_t length = block->stored.length - LS_MIN(checksum_bytes, block->stored.length);
    size_t size = 0;
    LS_TRY(ls_decompress_bounded(runtime, file->codec, ls_cursor_take(&stored, length), length,
                                 MOST_BLOCK_BYTES, scratch, &size, error));
    if (checksum_bytes > 0 &&
        ls_cursor_uint32_big_endian(&stored) != libdeflate_crc32(0, (*scratch)->data, size)) {
        return LS_CORRUPT(error, "an Avro block does not match its checksum");
    }
    *datums = ls_cursor_over((*scratch)->data, size);
    return LAKESCAN_OK;
}

/* No scan would ever look inside such a block, and so notice that its count is wrong. */
static ls_status check_empty(walker *walk, int64_t offset, int64_t size) {
    ls_cursor bytes;
    ls_buffer *scratch = NULL;
    LS_TRY(ls_read_ahead_look(&walk->reader, offset, size, &bytes, walk->error));
    const ls_avro_block block = {0, ls_avro_fixed(&bytes, size)};
    const ls_status status = ls_avro_block_open(walk->file, &block, &scratch, &bytes, walk->error);
    ls_buffer_release(scratch);
    LS_TRY(status);
    return ls_cursor_left(&bytes) == 0
               ? LAKESCAN_OK
               : LS_CORRUPT(walk->error, "an Avro block of no records is not empty");
}

static ls_status walk_block(walker *walk, int64_t *offset) {
    ls_avro_file *file = walk->file;
    ls_cursor input;
    int64_t rows = 0;
    int64_t size = 0;
    LS_TRY(ls_read_ahead_look(&walk->reader, *offset, BLOCK_START_BYTES, &input, walk->error));
    const uint8_t *start = input.at;
    LS_TRY(read_block_start(file, &input, file->base.source.size - *offset, &rows, &size,
                            walk->error));
    const int64_t data_offset = *offset + (input.at - start);
    if (rows <= 0) {
        LS_TRY(check_empty(walk, data_offset, size));
    }
    LS_TRY(ls_read_ahead_look(&walk->reader, data_offset + size,
                              LS_AVRO_SYNC_BYTES + BLOCK_START_BYTES, &input, walk->error));
    LS_TRY(check_sync(file, &input, walk->error));
    const ls_avro_extent extent = {*offset, data_offset + size + LS_AVRO_SYNC_BYTES - *offset};
    *offset += extent.length;
    return ls_avro_add_rows(file, rows, extent, walk->error);
}

static ls_status walk_file(walker *walk, bool glance) {
    ls_source *source = &walk->file->base.source;
    int64_t offset = 0;
    if (glance && source->size > LS_SMALL_FILE) {
        walk->file->base.rows = -1;
        LS_TRY(read_header(walk, &offset));
        return interpret_header(walk->file, walk->error);
    }
    if (source->size <= WHOLE_FILE_BYTES) {
        LS_TRY(ls_source_fetch_tail(source, WHOLE_FILE_BYTES, walk->error));
    } else if (ls_source_is_remote(source)) {
        walk->reader.least = REMOTE_READ_BYTES;
        ls_source_hold_all(source); /* or the scan would fetch it again */
    }
    LS_TRY(read_header(walk, &offset));
    LS_TRY(interpret_header(walk->file, walk->error));
    while (offset < source->size) {
        LS_TRY(walk_block(walk, &offset));
    }
    return LAKESCAN_OK;
}

ls_status ls_avro_container_open(ls_avro_file *file, bool glance, ls_error *error) {
    walker walk = {file, {&file->base.source, .least = LOCAL_READ_BYTES}, .error = error};
    const ls_status status = walk_file(&walk, glance);
    ls_buffer_release(walk.reader.buffer);
    return status;
}
