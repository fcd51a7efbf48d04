/* Block decompression, for every file format. Thread-safe: state lives in the runtime. */
#ifndef LS_FILE_CODEC_H
#define LS_FILE_CODEC_H

#include "base/runtime.h"

typedef enum ls_codec {
    LS_CODEC_NONE,
    LS_CODEC_SNAPPY,
    LS_CODEC_GZIP,    /* one or more gzip members, or a zlib stream */
    LS_CODEC_DEFLATE, /* one bare stream; bytes after its end are ignored */
    LS_CODEC_BZIP2,
    LS_CODEC_XZ,
    LS_CODEC_BROTLI,
    LS_CODEC_ZSTD,
    LS_CODEC_LZ4_RAW,   /* one bare block */
    LS_CODEC_LZ4_HADOOP /* Hadoop's framing; some writers put a bare block or an LZ4 frame here */
} ls_codec;

/* Keeps the libraries' contexts, which are costly to make, and lends one to each call: any number
 * of threads can share it. NULL when memory is out. */
typedef struct ls_decompressor ls_decompressor;

ls_decompressor *ls_decompressor_create(void);
void ls_decompressor_free(ls_decompressor *decompressor);

/* Decompresses untrusted input, which is followed by LS_PADDING readable bytes, to exactly `size`
 * bytes at the start of `*out`. That buffer may be NULL and grows as needed, but never by the
 * word of `size` alone: a size that the input cannot yield fails without a large allocation. */
ls_status ls_decompress(const ls_runtime *runtime, ls_codec codec, const uint8_t *input,
                        size_t length, size_t size, ls_buffer **out, ls_error *error);

/* The same where the size is not known; more than `most` is LAKESCAN_LIMIT_EXCEEDED, except in LZ4,
 * whose library takes it for damage. Not for LS_CODEC_LZ4_HADOOP, whose framing is told from the
 * others by the size. */
ls_status ls_decompress_bounded(const ls_runtime *runtime, ls_codec codec, const uint8_t *input,
                                size_t length, size_t most, ls_buffer **out, size_t *size,
                                ls_error *error);

#endif
