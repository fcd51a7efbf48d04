/* Parquet's split-block Bloom filter, over the XXH64 of a value's plain encoding. */
#include <xxhash.h>

#include "file/parquet/column.h"
#include "file/parquet/convert.h"
#include "file/parquet/statistics.h"
#include "file/parquet/thrift.h"

enum { BLOCK_WORDS = 8, BLOCK_BYTES = 32, HEADER_GUESS = 64 };

static bool may_hold_bytes(const ls_parquet_column *column, const void *bytes, size_t length) {
    static const uint32_t SALT[BLOCK_WORDS] = {0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D,
                                               0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31};
    const uint64_t hash = XXH64(bytes, length, 0);
    const uint32_t *block = LS_BUFFER_AS(column->bloom_filter, const uint32_t) +
                            ((hash >> 32) * column->bloom_blocks >> 32) * BLOCK_WORDS;
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        if (!(block[i] >> ((uint32_t)hash * SALT[i] >> 27) & 1)) {
            return false;
        }
    }
    return true;
}

static bool may_contain(const void *state, ls_value value) {
    const ls_parquet_column *column = state;
    const ls_parquet_leaf *leaf = column->leaf;
    uint8_t bytes[sizeof(ls_int128)];
    if (ls_type_domain(leaf->type) == LS_DOMAIN_BYTES) {
        return may_hold_bytes(column, value.bytes.data, value.bytes.length);
    }
    if (ls_type_domain(leaf->type) == LS_DOMAIN_REAL) {
        ls_value_store(leaf->type, value, bytes);
    } else {
        const bool big_endian = leaf->physical == LS_PHYSICAL_FIXED_LEN_BYTE_ARRAY;
        for (size_t i = 0; i < leaf->width; i++) {
            bytes[big_endian ? leaf->width - 1 - i : i] = (uint8_t)(value.integer >> (8 * i));
        }
    }
    return may_hold_bytes(column, bytes, leaf->width);
}

/* Whether a value has just one plain encoding, and may_contain knows it. */
static bool can_probe(const ls_parquet_column *column) {
    const ls_parquet_leaf *leaf = column->leaf;
    if (ls_parquet_narrows(leaf)) {
        /* Only bounds show that no value was hashed with other high bits. */
        return ls_parquet_chunk_bounds(&column->base).has_min;
    }
    switch (leaf->type.kind) {
    case LS_NULL:
    case LS_BOOLEAN: return false;
    case LS_DECIMAL: return leaf->width > 0 && leaf->width <= sizeof(ls_int128);
    case LS_TIME: return leaf->physical == LS_PHYSICAL_INT64;
    default: return leaf->physical != LS_PHYSICAL_INT96 && !leaf->rebase;
    }
}

/* The bitset's size, or 0 unless algorithm, hash and compression are the ones defined so far. */
static int32_t parse_header(ls_cursor *cursor) {
    int32_t size = 0;
    int known = 0;
    for (ls_thrift_field field = {0}; ls_thrift_next(cursor, &field);) {
        switch (field.key) {
        case LS_THRIFT_INTEGER(1): size = ls_thrift_int32(cursor); break;
        case LS_THRIFT_STRUCT(2):
        case LS_THRIFT_STRUCT(3):
        case LS_THRIFT_STRUCT(4): known += ls_thrift_union(cursor) == 1; break;
        default: ls_thrift_skip(cursor, field);
        }
    }
    return !cursor->failed && known == 3 && size % BLOCK_BYTES == 0 ? size : 0;
}

ls_status ls_parquet_add_bloom_filter(ls_column *column, ls_bounds *bounds, ls_error *error) {
    ls_parquet_column *self = (ls_parquet_column *)column;
    const ls_source *source = &self->file->base.source;
    ls_byte_range range = {self->chunk.bloom_filter.offset, HEADER_GUESS};
    if (!can_probe(self) || !ls_parquet_index_usable(self->file, range)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_source_read(source, range.offset, range.length, &self->bloom_filter, 0, error));
    ls_cursor header = ls_cursor_over(self->bloom_filter->data, HEADER_GUESS);
    range.length = parse_header(&header);
    range.offset += header.at - self->bloom_filter->data;
    if (!ls_parquet_index_usable(self->file, range)) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_source_read(source, range.offset, range.length, &self->bloom_filter, 0, error));
    self->bloom_blocks = (size_t)range.length / BLOCK_BYTES;
    bounds->may_contain = may_contain;
    bounds->state = self;
    return LAKESCAN_OK;
}
