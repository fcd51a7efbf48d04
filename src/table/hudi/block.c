/* The content of data blocks. An Avro block is a version, a count, and that many framed datums. */
#include <inttypes.h>

#include "file/avro/container.h"
#include "store/read_ahead.h"
#include "table/hudi/log.h"
#include "table/hudi/refusals.h"

enum { FRAME_BYTES = 4, FIRST_DATUM = 8, LOCAL_BYTES = 256 << 10, REMOTE_BYTES = 4 << 20 };

typedef ls_status (*datum_visitor)(void *state, ls_cursor datum, ls_error *error);

static ls_status walk(ls_read_ahead *reader, datum_visitor visit, void *state, ls_error *error) {
    ls_cursor input;
    int64_t offset = FIRST_DATUM;
    LS_TRY(ls_read_ahead_look(reader, 0, FIRST_DATUM, &input, error));
    const uint32_t version = ls_cursor_uint32_big_endian(&input);
    uint32_t left = ls_cursor_uint32_big_endian(&input);
    if (!input.failed && (version < 1 || version > 3)) {
        return LS_HUDI_REFUSE(error, LS_HUDI_BLOCK_FORMAT, "an Avro block has version %" PRIu32,
                              version);
    }
    for (; left > 0 && !input.failed; left--) {
        LS_TRY(ls_read_ahead_look(reader, offset, FRAME_BYTES, &input, error));
        const int64_t length = ls_cursor_uint32_big_endian(&input);
        if (input.failed || length > reader->source->size - offset - FRAME_BYTES) {
            break;
        }
        LS_TRY(ls_read_ahead_look(reader, offset + FRAME_BYTES, length, &input, error));
        LS_TRY(visit(state, input, error));
        offset += FRAME_BYTES + length;
    }
    return left > 0 || offset != reader->source->size
               ? LS_CORRUPT(error, "the records of an Avro log block do not fill it")
               : LAKESCAN_OK;
}

ls_status ls_hudi_block_each_datum(const ls_runtime *runtime, const ls_hudi_block *block,
                                   datum_visitor visit, void *state, ls_error *error) {
    ls_source source;
    LS_TRY(ls_source_open_range(runtime, block->path, &block->content, &source, error));
    ls_read_ahead reader = {&source,
                            .least = ls_source_is_remote(&source) ? REMOTE_BYTES : LOCAL_BYTES};
    const ls_status status = walk(&reader, visit, state, error);
    ls_buffer_release(reader.buffer);
    ls_source_close(&source);
    return ls_file_blame(status, block->path, error);
}

ls_status ls_hudi_block_count(const ls_runtime *runtime, ls_hudi_block *block, ls_error *error) {
    ls_source source;
    ls_buffer *buffer = NULL;
    LS_TRY(ls_source_open_range(runtime, block->path, &block->content, &source, error));
    const ls_status status = ls_source_read(&source, 0, FIRST_DATUM, &buffer, 0, error);
    if (status == LAKESCAN_OK) {
        ls_cursor count = ls_cursor_over(buffer->data + FRAME_BYTES, FRAME_BYTES);
        block->rows = ls_cursor_uint32_big_endian(&count);
    }
    ls_buffer_release(buffer);
    ls_source_close(&source);
    return ls_file_blame(status, block->path, error);
}

typedef struct indexing {
    ls_hudi_block *block;
    ls_arena *arena;
} indexing;

static ls_status add_to_run(void *state, ls_cursor datum, ls_error *error) {
    const indexing *index = state;
    ls_hudi_block *block = index->block;
    ls_avro_run *run = block->run_count ? &block->runs[block->run_count - 1] : NULL;
    if (!run || run->rows == LS_AVRO_GROUP_ROWS || run->length >= LS_AVRO_GROUP_BYTES) {
        const int64_t offset = run ? run->offset + run->length : FIRST_DATUM;
        block->runs = ls_arena_grow(index->arena, block->runs, block->run_count, sizeof *run);
        LS_TRY_ALLOCATE(block->runs, error);
        run = &block->runs[block->run_count++];
        *run = (ls_avro_run){.offset = offset};
    }
    run->length += FRAME_BYTES + (int64_t)ls_cursor_left(&datum);
    run->rows++;
    block->rows++;
    return LAKESCAN_OK;
}

ls_status ls_hudi_block_index(const ls_runtime *runtime, ls_hudi_block *block, ls_arena *arena,
                              ls_error *error) {
    return ls_hudi_block_each_datum(runtime, block, add_to_run, &(indexing){block, arena}, error);
}

ls_status ls_hudi_block_open(const ls_runtime *runtime, const ls_hudi_block *block,
                             const ls_file_options *options, ls_file **file, ls_error *error) {
    const ls_file_format *format = NULL;
    ls_file_options own = *options;
    own.byte_range = block->type == LS_HUDI_BASE_FILE ? NULL : &block->content;
    if (block->file_format) {
        LS_TRY(ls_file_format_find(block->file_format, &format, error));
        return format->open(runtime, block->path, &own, file, error);
    }
    const ls_avro_datums datums = {block->header[LS_HUDI_SCHEMA], block->runs, block->run_count};
    return ls_avro_open_datums(runtime, block->path, &own, &datums, file, error);
}
