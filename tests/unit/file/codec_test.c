/* Every codec, on what its library's compressor makes, with true and false sizes. */
#include <string.h>

#include <brotli/encode.h>
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <snappy-c.h>
#include <zstd.h>

#include "file/codec.h"
#include "simd/kernels.h"
#include "testing.h"

/* LARGE is more than a claimed size is trusted for. */
enum { SMALL = 50000, LARGE = 9 << 20, ROOM = 2 * LARGE };

static char original[LARGE];
static char packed[ROOM + LS_PADDING];

static size_t pack_none(size_t size) {
    memcpy(packed, original, size);
    return size;
}

static size_t pack_snappy(size_t size) {
    size_t length = ROOM;
    snappy_compress(original, size, packed, &length);
    return length;
}

static size_t pack_zlib(size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t length = libdeflate_zlib_compress(compressor, original, size, packed, ROOM);
    libdeflate_free_compressor(compressor);
    return length;
}

static size_t pack_two_gzip_members(size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t length = libdeflate_gzip_compress(compressor, original, size / 2, packed, ROOM);
    length += libdeflate_gzip_compress(compressor, original + size / 2, size - size / 2,
                                       packed + length, ROOM - length);
    libdeflate_free_compressor(compressor);
    return length;
}

static size_t pack_deflate(size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t length = libdeflate_deflate_compress(compressor, original, size, packed, ROOM);
    libdeflate_free_compressor(compressor);
    return length;
}

static size_t pack_bzip2(size_t size) {
    unsigned length = ROOM;
    BZ2_bzBuffToBuffCompress(packed, &length, original, (unsigned)size, 1, 0, 0);
    return length;
}

static size_t pack_xz(size_t size) {
    size_t length = 0;
    const lzma_ret result = lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)original,
                                                    size, (uint8_t *)packed, &length, ROOM);
    assert_int_equal(result, LZMA_OK);
    return length;
}

static size_t pack_brotli(size_t size) {
    size_t length = ROOM;
    BrotliEncoderCompress(2, 22, BROTLI_MODE_GENERIC, size, (uint8_t *)original, &length,
                          (uint8_t *)packed);
    return length;
}

static size_t pack_zstd(size_t size) {
    return ZSTD_compress(packed, ROOM, original, size, 1);
}

static size_t pack_lz4_block(size_t size) {
    return LZ4_compress_default(original, packed, (int)size, ROOM);
}

static size_t pack_lz4_frame(size_t size) {
    return LZ4F_compressFrame(packed, ROOM, original, size, NULL);
}

static void put_big_endian(size_t at, uint32_t value) {
    value = __builtin_bswap32(value);
    memcpy(packed + at, &value, sizeof value);
}

/* Groups of up to three blocks. */
static size_t pack_lz4_hadoop(size_t size) {
    enum { BLOCK = 10000, GROUP = 3 * BLOCK };
    size_t length = 0;
    for (size_t at = 0; at < size; at += BLOCK) {
        if (at % GROUP == 0) {
            put_big_endian(length, LS_MIN(GROUP, size - at));
            length += 4;
        }
        const int written = LZ4_compress_default(original + at, packed + length + 4,
                                                 (int)LS_MIN(BLOCK, size - at), 2 * BLOCK);
        put_big_endian(length, written);
        length += 4 + written;
    }
    return length;
}

static const struct {
    ls_codec codec;
    size_t (*pack)(size_t size);
} forms[] = {{LS_CODEC_NONE, pack_none},
             {LS_CODEC_SNAPPY, pack_snappy},
             {LS_CODEC_GZIP, pack_zlib},
             {LS_CODEC_GZIP, pack_two_gzip_members},
             {LS_CODEC_DEFLATE, pack_deflate},
             {LS_CODEC_BZIP2, pack_bzip2},
             {LS_CODEC_XZ, pack_xz},
             {LS_CODEC_BROTLI, pack_brotli},
             {LS_CODEC_ZSTD, pack_zstd},
             {LS_CODEC_LZ4_RAW, pack_lz4_block},
             {LS_CODEC_LZ4_HADOOP, pack_lz4_block},
             {LS_CODEC_LZ4_HADOOP, pack_lz4_frame},
             {LS_CODEC_LZ4_HADOOP, pack_lz4_hadoop}};

static int set_up(void **state) {
    uint64_t seed = 1;
    for (size_t i = 0; i < LARGE; i++) {
        original[i] = (char)(i < SMALL ? random_below(&seed, 4) : i / 5000);
    }
    *state = ls_decompressor_create();
    return !*state;
}

static int tear_down(void **state) {
    ls_decompressor_free(*state);
    return 0;
}

/* Also checks the output of a success, and that no claim made the buffer huge. */
static ls_status unpack(ls_decompressor *decompressor, size_t form, size_t length, size_t size) {
    ls_kernels kernels;
    ls_kernels_select(LS_SIMD_AVX512, &kernels);
    _Atomic int64_t peak = 0;
    ls_account account = {.pool = ls_pool_create(INT64_MAX, 0), .peak = &peak};
    const ls_runtime runtime = {
        .account = &account, .kernels = &kernels, .decompressor = decompressor};
    ls_buffer *out = NULL;
    ls_error error = {0};
    const ls_status status =
        ls_decompress(&runtime, forms[form].codec, (uint8_t *)packed, length, size, &out, &error);
    assert_true(status != LAKESCAN_OK || memcmp(out->data, original, size) == 0);
    assert_true(peak < 4 * LARGE);
    ls_buffer_release(out);
    ls_pool_release(account.pool);
    return status;
}

static void every_form_comes_back(void **state) {
    static const size_t sizes[] = {0, 1, 300, SMALL, LARGE};
    for (size_t form = 0; form < LS_COUNT(forms); form++) {
        assert_int_equal(unpack(*state, form, 0, 0), LAKESCAN_OK);
        for (size_t i = 0; i < LS_COUNT(sizes); i++) {
            const size_t length = forms[form].pack(sizes[i]);
            assert_int_equal(unpack(*state, form, length, sizes[i]), LAKESCAN_OK);
        }
    }
}

static void false_sizes_are_corrupt(void **state) {
    static const size_t claims[] = {0, SMALL - 1, SMALL + 1, LARGE, INT32_MAX, SIZE_MAX};
    for (size_t form = 0; form < LS_COUNT(forms); form++) {
        const size_t length = forms[form].pack(SMALL);
        for (size_t i = 0; i < LS_COUNT(claims); i++) {
            assert_int_equal(unpack(*state, form, length, claims[i]), LAKESCAN_CORRUPT);
        }
    }
}

static void truncated_input_is_corrupt(void **state) {
    for (size_t form = 0; form < LS_COUNT(forms); form++) {
        for (size_t length = forms[form].pack(300); length-- > 0;) {
            assert_int_equal(unpack(*state, form, length, 300), LAKESCAN_CORRUPT);
        }
    }
}

static void a_bound_does_for_the_size(void **state) {
    static const size_t bounds[] = {SMALL - 1, SMALL, ROOM};
    ls_kernels kernels;
    ls_kernels_select(LS_SIMD_AVX512, &kernels);
    ls_account account = {.pool = ls_pool_create(INT64_MAX, 0)};
    const ls_runtime runtime = {.account = &account, .kernels = &kernels, .decompressor = *state};
    for (size_t form = 0; forms[form].codec != LS_CODEC_LZ4_HADOOP; form++) {
        const size_t length = forms[form].pack(SMALL);
        const ls_status too_long =
            forms[form].codec == LS_CODEC_LZ4_RAW ? LAKESCAN_CORRUPT : LAKESCAN_LIMIT_EXCEEDED;
        for (size_t i = 0; i < LS_COUNT(bounds); i++) {
            ls_buffer *out = NULL;
            ls_error error = {0};
            size_t size = 0;
            const ls_status status =
                ls_decompress_bounded(&runtime, forms[form].codec, (uint8_t *)packed, length,
                                      bounds[i], &out, &size, &error);
            assert_int_equal(status, bounds[i] < SMALL ? too_long : LAKESCAN_OK);
            assert_true(status != LAKESCAN_OK ||
                        (size == SMALL && memcmp(out->data, original, size) == 0));
            ls_buffer_release(out);
        }
    }
    ls_pool_release(account.pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_comes_back),
        cmocka_unit_test(false_sizes_are_corrupt),
        cmocka_unit_test(truncated_input_is_corrupt),
        cmocka_unit_test(a_bound_does_for_the_size),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
