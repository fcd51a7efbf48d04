/* The harnesses for decoders that a checksum or another format would keep the fuzzer from. */
#include <snappy-c.h>
#include <string.h>

#include "column/variant_json.h"
#include "file/codec.h"
#include "harness.h"
#include "require.h"
#include "simd/kernels.h"
#include "table/positions.h"

enum { MOST_OUTPUT = 1 << 20 };

/* Each of our decoders must give what libsnappy gives. */
bool fuzz_snappy(const uint8_t *data, size_t size) {
    static char expected[MOST_OUTPUT];
    size_t expected_size = sizeof expected;
    const bool valid =
        snappy_uncompress((const char *)data, size, expected, &expected_size) == SNAPPY_OK;
    ls_account account = {.pool = ls_pool_create(0, 0)};
    ls_decompressor *decompressor = ls_decompressor_create();
    uint8_t *padded = calloc(size + LS_PADDING, 1);
    REQUIRE(account.pool && decompressor && padded, "out of memory");
    memcpy(padded, data, size);
    for (ls_simd widest = LS_SIMD_NONE; widest <= LS_SIMD_AVX512; widest++) {
        ls_kernels kernels;
        ls_kernels_select(widest, &kernels);
        const ls_runtime runtime = {
            .account = &account, .kernels = &kernels, .decompressor = decompressor};
        ls_buffer *out = NULL;
        size_t out_size = 0;
        ls_error error;
        const bool taken =
            ls_decompress_bounded(&runtime, LS_CODEC_SNAPPY, padded, size, MOST_OUTPUT, &out,
                                  &out_size, &error) == LAKESCAN_OK;
        REQUIRE(!valid || (taken && out_size == expected_size &&
                           (out_size == 0 || memcmp(out->data, expected, out_size) == 0)),
                "libsnappy decodes this otherwise");
        REQUIRE(valid || !taken || out_size == 0, "libsnappy refuses this");
        ls_buffer_release(out);
    }
    free(padded);
    ls_decompressor_free(decompressor);
    ls_pool_release(account.pool);
    return valid;
}

/* A deletion vector's bitmap, as Delta and Puffin files hold it within their checksums. */
bool fuzz_bitmap(const uint8_t *data, size_t size) {
    enum { WORDS = 64, ROWS = WORDS * 64 };
    ls_positions positions = {0};
    ls_error error;
    const bool taken =
        ls_positions_parse(ls_cursor_over(data, size), &positions, &error) == LAKESCAN_OK;
    if (taken && positions.cardinality > 0) {
        const uint64_t last = ls_positions_last(&positions) & INT64_MAX;
        const int64_t first = (int64_t)(last - LS_MIN(last, ROWS - 1));
        uint64_t kept[WORDS];
        uint64_t left[WORDS];
        memset(kept, 0xFF, sizeof kept);
        memset(left, 0xFF, sizeof left);
        ls_positions_keep(&positions, first, ROWS, kept);
        ls_positions_remove(&positions, first, ROWS, left);
        for (size_t i = 0; i < WORDS; i++) {
            REQUIRE(kept[i] == ~left[i], "keeping and removing disagree");
        }
    }
    ls_positions_free(&positions);
    return taken;
}

/* A byte for the length of the metadata, the metadata, and the value. */
bool fuzz_variant(const uint8_t *data, size_t size) {
    if (size == 0 || data[0] >= size) {
        return false;
    }
    /* A copy, so that reading past its end is seen. */
    char *metadata = malloc(data[0] ? data[0] : 1);
    REQUIRE(metadata, "out of memory");
    memcpy(metadata, data + 1, data[0]);
    const ls_slice value = {(const char *)data + 1 + data[0], size - 1 - data[0]};
    ls_text json = {0};
    lakescan_error error;
    const lakescan_status status =
        ls_variant_add_json(&json, (ls_slice){metadata, data[0]}, value, &error);
    ls_text_free(&json);
    free(metadata);
    return status == LAKESCAN_OK;
}
