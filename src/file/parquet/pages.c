#include "file/parquet/pages.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "file/parquet/thrift.h"

enum {
    HEADER_GUESS = 256,
    LARGEST_HEADER = 32 << 20, /* its statistics can hold two whole values */
    LARGEST_PAGE = 1 << 30,    /* stored or decompressed */
    SMALL_PAGE = 8 << 10,      /* pages below this are fetched several at a time, */
    READ_AHEAD = 32 << 10,     /* so many bytes of them */
    SHORT_CHUNK_SLACK = 100
};

void ls_pages_start(ls_pages *pages, const ls_parquet_file *file, const ls_parquet_chunk *chunk) {
    const int64_t end =
        chunk->pages.offset + chunk->pages.length + (file->short_chunks ? SHORT_CHUNK_SLACK : 0);
    *pages = (ls_pages){file, chunk, chunk->pages.offset, LS_MIN(end, file->data_end),
                        .read_ahead = chunk->pages.length <= READ_AHEAD ? READ_AHEAD : 0};
}

void ls_pages_free(ls_pages *pages) {
    ls_buffer_drop(&pages->input);
    ls_buffer_drop(&pages->plain);
    ls_buffer_drop(&pages->index);
}

/* Gives at least `size` bytes from the next page's start, which the chunk must have. */
static ls_status fetch(ls_pages *pages, size_t size, size_t ahead, ls_cursor *bytes,
                       ls_error *error) {
    const int64_t skipped = pages->offset - pages->input_offset;
    size_t held = 0;
    if (pages->input && skipped >= 0 && (size_t)skipped < pages->input_size) {
        held = pages->input_size - (size_t)skipped;
    }
    if (!pages->input || held < size) {
        const int64_t length =
            LS_MIN((int64_t)(size + ahead), pages->end - pages->offset) - (int64_t)held;
        if (held > 0) {
            memmove(pages->input->data, pages->input->data + skipped, held);
        }
        pages->input_size = 0;
        LS_TRY(ls_source_read(&pages->file->base.source, pages->offset + (int64_t)held, length,
                              &pages->input, held, error));
        pages->input_offset = pages->offset;
        pages->input_size = held += (size_t)length;
    }
    *bytes = ls_cursor_over(pages->input->data + pages->input_size - held, held);
    return LAKESCAN_OK;
}

/* A dictionary page's header starts like that of a version 1 data page. */
static void parse_details_v1(ls_cursor *cursor, ls_page_header *header) {
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): header->count = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(2): header->encoding = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(3): header->definition_encoding = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(4): header->repetition_encoding = ls_thrift_int32(cursor); break;
        default: ls_thrift_skip(cursor, field);
        }
    }
}

static void parse_details_v2(ls_cursor *cursor, ls_page_header *header) {
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): header->count = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(4): header->encoding = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(5): header->definition_bytes = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(6): header->repetition_bytes = ls_thrift_int32(cursor); break;
        case LS_THRIFT_BOOLEAN(7): header->compressed = field.truth; break;
        default: ls_thrift_skip(cursor, field);
        }
    }
}

static bool parse_header(ls_cursor cursor, ls_page_header *header) {
    const uint8_t *start = cursor.at;
    *header = (ls_page_header){-1, -1, -1, .count = -1, .compressed = true};
    for (ls_thrift_field field = {0}; ls_thrift_next(&cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): header->type = ls_thrift_int32(&cursor); break;
        case LS_THRIFT_INTEGER(2): header->uncompressed_size = ls_thrift_int32(&cursor); break;
        case LS_THRIFT_INTEGER(3): header->compressed_size = ls_thrift_int32(&cursor); break;
        case LS_THRIFT_INTEGER(4):
            header->checksum = (uint32_t)ls_cursor_zigzag(&cursor);
            header->has_checksum = true;
            break;
        case LS_THRIFT_STRUCT(5):
        case LS_THRIFT_STRUCT(7): parse_details_v1(&cursor, header); break;
        case LS_THRIFT_STRUCT(8): parse_details_v2(&cursor, header); break;
        default: ls_thrift_skip(&cursor, field);
        }
    }
    header->size = (size_t)(cursor.at - start);
    return !cursor.failed;
}

static bool makes_sense(const ls_page_header *header, int64_t room) {
    const int64_t level_bytes = (int64_t)header->definition_bytes + header->repetition_bytes;
    return header->type >= 0 && header->type <= LS_DATA_PAGE_V2 &&
           (header->count >= 0 || header->type == LS_INDEX_PAGE) && header->definition_bytes >= 0 &&
           header->repetition_bytes >= 0 && level_bytes <= header->compressed_size &&
           level_bytes <= header->uncompressed_size &&
           (int64_t)header->size + header->compressed_size <= room;
}

ls_status ls_pages_peek(ls_pages *pages, ls_error *error) {
    if (pages->peeked) {
        return LAKESCAN_OK;
    }
    const int64_t room = pages->end - pages->offset;
    if (room <= 0) {
        return LS_CORRUPT(error, "its pages end before its rows do");
    }
    /* A header does not say how long it is, so try what is at hand, then ever more. */
    for (size_t wanted = 1; !pages->peeked;) {
        ls_cursor bytes;
        LS_TRY(fetch(pages, wanted, LS_MAX(pages->read_ahead, HEADER_GUESS), &bytes, error));
        pages->peeked = parse_header(bytes, &pages->header);
        const size_t tried = ls_cursor_left(&bytes);
        if (tried >= (size_t)LS_MIN(room, LARGEST_HEADER)) {
            break;
        }
        wanted = LS_MIN(tried * 2, (size_t)room);
    }
    if (!pages->peeked || !makes_sense(&pages->header, room)) {
        const bool may_go_on = !pages->peeked && room > LARGEST_HEADER;
        return LS_CORRUPT(error, "the page header at offset %" PRId64 " is malformed%s",
                          pages->offset, may_go_on ? ", or over the limit of 32 MiB" : "");
    }
    return LAKESCAN_OK;
}

void ls_pages_skip(ls_pages *pages) {
    pages->offset += (int64_t)pages->header.size + pages->header.compressed_size;
    pages->peeked = false;
}

ls_status ls_pages_load(ls_pages *pages, ls_cursor *stored, ls_error *error) {
    const ls_page_header *header = &pages->header;
    const size_t size = (size_t)header->compressed_size;
    if (LS_MAX(header->compressed_size, header->uncompressed_size) > LARGEST_PAGE) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "the page at offset %" PRId64 " is over the limit of 1 GiB", pages->offset);
    }
    ls_cursor bytes;
    /* The next header comes along with this page. */
    LS_TRY(
        fetch(pages, header->size + size, LS_MAX(pages->read_ahead, HEADER_GUESS), &bytes, error));
    *stored = ls_cursor_over(bytes.at + header->size, size);
    if (header->has_checksum && !pages->file->base.runtime->unchecked_pages &&
        libdeflate_crc32(0, stored->at, size) != header->checksum) {
        return LS_CORRUPT(error, "the page at offset %" PRId64 " fails its CRC checksum",
                          pages->offset);
    }
    if (header->type != LS_DICTIONARY_PAGE) {
        pages->read_ahead = size < SMALL_PAGE && !pages->index ? READ_AHEAD : 0;
    }
    ls_pages_skip(pages);
    return LAKESCAN_OK;
}

/* Gives a large input buffer back while it is warm, keeping only what was read ahead. */
static ls_status shrink_input(ls_pages *pages, ls_error *error) {
    const size_t used = (size_t)(pages->offset - pages->input_offset);
    const size_t rest = pages->input_size - used;
    if (pages->input->capacity <= 2 * READ_AHEAD || rest > READ_AHEAD) {
        return LAKESCAN_OK;
    }
    ls_buffer *small = NULL;
    LS_TRY(ls_buffer_create(pages->file->base.runtime->account, rest, &small, error));
    memcpy(small->data, pages->input->data + used, rest);
    ls_buffer_release(pages->input);
    pages->input = small;
    pages->input_offset = pages->offset;
    pages->input_size = rest;
    return LAKESCAN_OK;
}

ls_status ls_pages_decompress(ls_pages *pages, ls_cursor stored, size_t size, ls_cursor *plain,
                              ls_error *error) {
    const ls_runtime *runtime = pages->file->base.runtime;
    ls_codec codec = LS_CODEC_NONE;
    LS_TRY(ls_parquet_chunk_codec(pages->chunk, &codec, error));
    const bool compressed = pages->header.compressed || pages->file->always_compressed ||
                            ls_cursor_left(&stored) != size;
    if (codec == LS_CODEC_NONE || !compressed || size == 0) {
        *plain = size ? stored : ls_cursor_over(stored.at, 0);
        return LAKESCAN_OK;
    }
    LS_TRY(ls_decompress(runtime, codec, stored.at, ls_cursor_left(&stored), size, &pages->plain,
                         error));
    *plain = ls_cursor_over(pages->plain->data, size);
    /* The levels of a version 2 page are read from the input. */
    return pages->header.type == LS_DATA_PAGE_V2 ? LAKESCAN_OK : shrink_input(pages, error);
}

static bool parse_locations(const ls_pages *pages, ls_cursor *cursor, int64_t rows,
                            ls_page_location *out, size_t count) {
    ls_page_location before = {pages->chunk->pages.offset - 1, -1};
    for (size_t i = 0; i < count; before = out[i++]) {
        out[i] = (ls_page_location){-1, -1};
        for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
            switch (field.key) {
            case LS_THRIFT_INTEGER(1): out[i].offset = ls_cursor_zigzag(cursor); break;
            case LS_THRIFT_INTEGER(3): out[i].first_row = ls_cursor_zigzag(cursor); break;
            default: ls_thrift_skip(cursor, field);
            }
        }
        if (out[i].offset <= before.offset || out[i].offset >= pages->end ||
            out[i].first_row <= before.first_row || out[i].first_row >= rows) {
            return false;
        }
    }
    return !cursor->failed && count > 0 && out[0].first_row == 0;
}

static ls_status parse_index(ls_pages *pages, ls_cursor cursor, int64_t rows, ls_error *error) {
    ls_thrift_field field = {0};
    if (!ls_thrift_next(&cursor, &field) || field.key != LS_THRIFT_LIST(1)) {
        return LAKESCAN_OK;
    }
    const size_t count = ls_thrift_list(&cursor);
    LS_TRY(ls_buffer_create(pages->file->base.runtime->account, count * sizeof(ls_page_location),
                            &pages->index, error));
    if (parse_locations(pages, &cursor, rows, LS_BUFFER_AS(pages->index, ls_page_location),
                        count)) {
        pages->index_count = count;
    } else {
        ls_buffer_drop(&pages->index);
    }
    return LAKESCAN_OK;
}

ls_status ls_pages_load_index(ls_pages *pages, int64_t rows, ls_error *error) {
    const ls_source *source = &pages->file->base.source;
    const ls_byte_range range = pages->chunk->offset_index;
    const bool tried = pages->index_tried;
    pages->index_tried = true;
    if (tried || !ls_parquet_index_usable(pages->file, range)) {
        return LAKESCAN_OK;
    }
    ls_buffer *bytes = NULL;
    ls_status status = ls_source_read(source, range.offset, range.length, &bytes, 0, error);
    if (status == LAKESCAN_OK) {
        status = parse_index(pages, ls_cursor_over(bytes->data, (size_t)range.length), rows, error);
    }
    ls_buffer_release(bytes);
    return status;
}

void ls_pages_jump(ls_pages *pages, size_t page) {
    pages->offset = ls_pages_locations(pages)[page].offset;
    pages->peeked = false;
    pages->read_ahead = 0;
}
