#include "file/parquet/chunk.h"

#include "file/parquet/thrift.h"

/* Only the old list of encodings can tell: RLE_DICTIONARY always comes with PLAIN. */
static void parse_encodings(ls_cursor *cursor, ls_parquet_chunk *chunk) {
    bool other = false;
    for (size_t left = ls_thrift_list(cursor); left; left--) {
        const int32_t encoding = ls_thrift_int32(cursor);
        chunk->any_dictionary |= ls_encoding_uses_dictionary(encoding);
        chunk->rare_encoding |=
            encoding > LS_ENCODING_BIT_PACKED && encoding != LS_ENCODING_RLE_DICTIONARY;
        other |= encoding != LS_ENCODING_PLAIN_DICTIONARY && encoding != LS_ENCODING_RLE &&
                 encoding != LS_ENCODING_BIT_PACKED;
    }
    chunk->all_dictionary = chunk->any_dictionary && !other;
}

static void parse_encoding_stats(ls_cursor *cursor, ls_parquet_chunk *chunk) {
    bool other = false;
    for (size_t left = ls_thrift_list(cursor); left; left--) {
        int32_t members[3] = {0}; /* page type, encoding, count */
        for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
            if (field.id >= 1 && field.id <= 3 && field.key == LS_THRIFT_INTEGER(field.id)) {
                members[field.id - 1] = ls_thrift_int32(cursor);
            } else {
                ls_thrift_skip(cursor, field);
            }
        }
        if ((members[0] == LS_DATA_PAGE || members[0] == LS_DATA_PAGE_V2) && members[2] > 0) {
            chunk->data_page_count += members[2];
            other |= !ls_encoding_uses_dictionary(members[1]);
        }
    }
    chunk->all_dictionary = chunk->data_page_count > 0 && !other;
}

static void parse_column_metadata(ls_cursor *cursor, ls_parquet_chunk *chunk) {
    int64_t dictionary_offset = 0;
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): chunk->physical = ls_thrift_int32(cursor); break;
        case LS_THRIFT_LIST(2): parse_encodings(cursor, chunk); break;
        case LS_THRIFT_INTEGER(4): chunk->codec = ls_thrift_int32(cursor); break;
        case LS_THRIFT_INTEGER(5): chunk->level_count = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(6): chunk->uncompressed_size = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(7): chunk->pages.length = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(9): chunk->pages.offset = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(11): dictionary_offset = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_STRUCT(12):
            chunk->statistics = *cursor;
            ls_thrift_skip_struct(cursor);
            break;
        case LS_THRIFT_LIST(13): parse_encoding_stats(cursor, chunk); break;
        case LS_THRIFT_INTEGER(14): chunk->bloom_filter.offset = ls_cursor_zigzag(cursor); break;
        case LS_THRIFT_INTEGER(15): chunk->bloom_filter.length = ls_thrift_int32(cursor); break;
        default: ls_thrift_skip(cursor, field);
        }
    }
    /* Writers put 0 for either offset where there is no such page. */
    if (dictionary_offset > 0 &&
        (dictionary_offset < chunk->pages.offset || chunk->pages.offset == 0)) {
        chunk->dictionary_bytes =
            chunk->pages.offset > 0 ? chunk->pages.offset - dictionary_offset : 0;
        chunk->pages.offset = dictionary_offset;
    }
}

ls_status ls_parquet_chunk_parse(const ls_parquet_file *file, size_t group, size_t leaf,
                                 ls_parquet_chunk *chunk, ls_error *error) {
    const uint32_t start = file->groups[group].chunks[leaf];
    ls_cursor cursor = ls_cursor_over(file->footer->data + start, file->footer_size - start);
    ls_slice other_file = {0};
    *chunk = (ls_parquet_chunk){.physical = -1};
    for (ls_thrift_field field = {0}; ls_thrift_next(&cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_BINARY(1): other_file = ls_thrift_binary(&cursor); break;
        case LS_THRIFT_STRUCT(3): parse_column_metadata(&cursor, chunk); break;
        case LS_THRIFT_INTEGER(4): chunk->offset_index.offset = ls_cursor_zigzag(&cursor); break;
        case LS_THRIFT_INTEGER(5): chunk->offset_index.length = ls_thrift_int32(&cursor); break;
        case LS_THRIFT_INTEGER(6): chunk->column_index.offset = ls_cursor_zigzag(&cursor); break;
        case LS_THRIFT_INTEGER(7): chunk->column_index.length = ls_thrift_int32(&cursor); break;
        default: ls_thrift_skip(&cursor, field);
        }
    }
    if (other_file.length > 0) {
        return LS_UNSUPPORTED(error, "its data lies in another file, %.*s",
                              LS_SLICE_SHOWN(other_file));
    }
    if (cursor.failed || chunk->physical != (int32_t)file->schema.leaves[leaf].physical) {
        return LS_CORRUPT(error, "the metadata of its chunk in row group %zu is malformed", group);
    }
    if (!ls_source_holds(&file->base.source, chunk->pages.offset, chunk->pages.length)) {
        return LS_CORRUPT(error, "its chunk in row group %zu lies outside the file", group);
    }
    return LAKESCAN_OK;
}

ls_status ls_parquet_chunk_codec(const ls_parquet_chunk *chunk, ls_codec *codec, ls_error *error) {
    enum { LZO = 3 };
    static const ls_codec CODECS[] = {LS_CODEC_NONE, LS_CODEC_SNAPPY, LS_CODEC_GZIP,
                                      LS_CODEC_NONE, LS_CODEC_BROTLI, LS_CODEC_LZ4_HADOOP,
                                      LS_CODEC_ZSTD, LS_CODEC_LZ4_RAW};
    if (chunk->codec == LZO) {
        return LS_UNSUPPORTED(error, "LZO compression is not supported");
    }
    if (chunk->codec < 0 || chunk->codec >= (int32_t)LS_COUNT(CODECS)) {
        return LS_UNSUPPORTED(error, "compression codec %d is not supported", chunk->codec);
    }
    *codec = CODECS[chunk->codec];
    return LAKESCAN_OK;
}
