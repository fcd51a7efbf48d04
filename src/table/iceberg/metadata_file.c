#include "table/iceberg/metadata_file.h"

#include "base/cursor.h"
#include "file/codec.h"
#include "file/file.h"

enum { UUID_LENGTH = 36, LARGEST_METADATA = 1 << 30 };

/* Java knows only .gz. ClickHouse writes the name of whichever codec it is set to. */
static ls_slice without_codec(ls_slice name) {
    static const char *const CODECS[] = {".gz", ".gzip", ".zst",    ".zstd",    ".lz4",    ".xz",
                                         ".br", ".bz2",  ".brotli", ".deflate", ".snappy", ".lzma"};
    for (size_t i = 0; i < LS_COUNT(CODECS); i++) {
        if (ls_slice_ends_with(name, CODECS[i])) {
            return (ls_slice){name.data, name.length - strlen(CODECS[i])};
        }
    }
    return name;
}

ls_slice ls_iceberg_metadata_stem(const char *name) {
    static const char ENDING[] = ".metadata.json";
    const ls_slice plain = without_codec(ls_slice_of(name));
    return ls_slice_ends_with(plain, ENDING)
               ? without_codec((ls_slice){name, plain.length - strlen(ENDING)})
               : (ls_slice){0};
}

bool ls_iceberg_is_metadata_file(const char *location) {
    return ls_iceberg_metadata_stem(location).data != NULL;
}

/* A bare UUID names a commit under way, even if it starts with eight digits. */
int64_t ls_iceberg_metadata_number(ls_slice stem) {
    const size_t skipped = ls_slice_starts_with(stem, "v");
    size_t end = skipped;
    while (end < stem.length && stem.data[end] >= '0' && stem.data[end] <= '9') {
        end++;
    }
    int64_t number = -1;
    if (end == stem.length ||
        (stem.data[end] == '-' && !(end == 8 && stem.length == UUID_LENGTH))) {
        ls_slice_to_int64((ls_slice){stem.data ? stem.data + skipped : NULL, end - skipped},
                          &number);
    }
    return number;
}

static ls_status inflate_gzip(const ls_runtime *runtime, ls_slice content, ls_buffer **plain,
                              size_t *size, ls_error *error) {
    /* A gzip file ends with its size. */
    ls_cursor trailer = ls_cursor_over(content.data + content.length - 4, 4);
    *size = ls_cursor_uint32(&trailer);
    if (*size > LARGEST_METADATA) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "it is damaged, or over the limit of 1 GiB");
    }
    return ls_decompress(runtime, LS_CODEC_GZIP, (const uint8_t *)content.data, content.length,
                         *size, plain, error);
}

static ls_status parse_content(const ls_runtime *runtime, ls_slice content, ls_json_parser *parser,
                               const ls_json **root, ls_error *error) {
    const bool gzip = ls_slice_starts_with(content, "\x1F\x8B") && content.length >= 8;
    if (!gzip && !ls_slice_starts_with(content, "\x28\xB5\x2F\xFD")) {
        return ls_json_parse(parser, content, root, error);
    }
    ls_buffer *plain = NULL;
    size_t size = 0;
    ls_status status =
        gzip ? inflate_gzip(runtime, content, &plain, &size, error)
             : ls_decompress_bounded(runtime, LS_CODEC_ZSTD, (const uint8_t *)content.data,
                                     content.length, LARGEST_METADATA, &plain, &size, error);
    if (status == LAKESCAN_OK) {
        status = ls_json_parse(parser, (ls_slice){(const char *)plain->data, size}, root, error);
    }
    ls_buffer_release(plain);
    return status;
}

ls_status ls_iceberg_read_metadata(const ls_runtime *runtime, const char *location,
                                   ls_json_parser *parser, const ls_json **root, ls_error *error) {
    ls_buffer *buffer = NULL;
    ls_slice content;
    ls_status status = ls_store_read(runtime, location, &buffer, &content, error);
    if (status == LAKESCAN_OK) {
        status = parse_content(runtime, content, parser, root, error);
    }
    ls_buffer_release(buffer);
    return ls_file_blame(status, location, error);
}
