/* The metadata of one column chunk. */
#ifndef LS_FILE_PARQUET_CHUNK_H
#define LS_FILE_PARQUET_CHUNK_H

#include "file/codec.h"
#include "file/parquet/footer.h"

typedef enum ls_encoding {
    LS_ENCODING_PLAIN = 0,
    LS_ENCODING_PLAIN_DICTIONARY = 2,
    LS_ENCODING_RLE = 3,
    LS_ENCODING_BIT_PACKED = 4,
    LS_ENCODING_DELTA_BINARY_PACKED = 5,
    LS_ENCODING_DELTA_LENGTH_BYTE_ARRAY = 6,
    LS_ENCODING_DELTA_BYTE_ARRAY = 7,
    LS_ENCODING_RLE_DICTIONARY = 8,
    LS_ENCODING_BYTE_STREAM_SPLIT = 9
} ls_encoding;

typedef enum ls_page_type {
    LS_DATA_PAGE,
    LS_INDEX_PAGE,
    LS_DICTIONARY_PAGE,
    LS_DATA_PAGE_V2
} ls_page_type;

static inline bool ls_encoding_uses_dictionary(int32_t encoding) {
    return encoding == LS_ENCODING_PLAIN_DICTIONARY || encoding == LS_ENCODING_RLE_DICTIONARY;
}

typedef struct ls_byte_range {
    int64_t offset; /* 0 if there is none */
    int64_t length; /* 0 if it is not known */
} ls_byte_range;

typedef struct ls_parquet_chunk {
    int32_t physical; /* an ls_physical */
    int32_t codec;    /* Parquet's CompressionCodec */
    int64_t level_count;
    int64_t uncompressed_size;
    ls_byte_range pages;      /* the dictionary page, if any, and the data pages */
    int64_t dictionary_bytes; /* 0 if there is no such page, or that is not known */
    ls_byte_range offset_index;
    ls_byte_range column_index;
    ls_byte_range bloom_filter;
    ls_cursor statistics;    /* at the Statistics struct; empty if there is none */
    int64_t data_page_count; /* 0 if it is not known */
    bool any_dictionary;     /* its list of encodings names a dictionary */
    bool all_dictionary;     /* every data page is known to use the dictionary */
    bool rare_encoding;      /* the list names a delta encoding, byte stream split or a later one */
} ls_parquet_chunk;

ls_status ls_parquet_chunk_parse(const ls_parquet_file *file, size_t group, size_t leaf,
                                 ls_parquet_chunk *chunk, ls_error *error);

/* Whether an index or Bloom filter is there, inside the file, and small enough to be of use. */
static inline bool ls_parquet_index_usable(const ls_parquet_file *file, ls_byte_range range) {
    enum { LARGEST = 16 << 20 };
    return range.offset > 0 && range.length > 0 && range.length <= LARGEST &&
           ls_source_holds(&file->base.source, range.offset, range.length);
}

ls_status ls_parquet_chunk_codec(const ls_parquet_chunk *chunk, ls_codec *codec, ls_error *error);

#endif
