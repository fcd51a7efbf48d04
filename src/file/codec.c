/* Block decompression: Snappy by our kernel, the other codecs by their libraries.
 *
 * The size that a file claims is not trusted. The output starts no larger than the input makes
 * plausible, and doubles only when a decoder has run out of it. Those decoders start again each
 * time, which at worst doubles the work, and only for data that shrank more than usual. */
#include "file/codec.h"

#include <limits.h>
#include <stdlib.h>

#include <brotli/decode.h>
#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/cursor.h"
#include "simd/kernels.h"

enum {
    SLOTS = 64, /* idle contexts kept of each kind; threads beyond these make their own */
    TRUSTED_SIZE = 1 << 22, /* a claim is believed up to this, */
    TRUSTED_RATIO = 32,     /* or up to this many times the input */
    GUESSED_SIZE = 1 << 18, /* without a claim, the first try has this much room, */
    GUESSED_RATIO = 12,     /* or this many times the input */
    XZ_MEMORY = 1 << 27,    /* twice the dictionary of the strongest preset */
    SNAPPY_RATIO = 22,      /* at best, 3 bytes give 64 */
    LZ4_RATIO = 255         /* at best, each further byte adds 255 to a match */
};

/* Idle contexts. A thread takes one by swapping NULL in, so nobody waits, even after a fork. */
typedef _Atomic(void *) context_slot;

struct ls_decompressor {
    context_slot zstd[SLOTS];    /* ZSTD_DCtx */
    context_slot deflate[SLOTS]; /* struct libdeflate_decompressor */
};

typedef enum outcome { DECODED, NEEDS_ROOM, MALFORMED, NO_MEMORY, PAST_XZ_MEMORY } outcome;

/* One try at decoding all of the input. */
typedef struct attempt {
    ls_decompressor *decompressor; /* lends the contexts */
    const ls_kernels *kernels;     /* holds Snappy's decoder */
    ls_cursor input;               /* the compressed bytes */
    uint8_t *out;                  /* `room` bytes and the padding */
    size_t room;                   /* at most the claimed size */
    size_t written;                /* what came out, once DECODED */
} attempt;

ls_decompressor *ls_decompressor_create(void) {
    return calloc(1, sizeof(ls_decompressor));
}

void ls_decompressor_free(ls_decompressor *decompressor) {
    for (size_t slot = 0; decompressor && slot < SLOTS; slot++) {
        ZSTD_freeDCtx(atomic_load(&decompressor->zstd[slot]));
        libdeflate_free_decompressor(atomic_load(&decompressor->deflate[slot]));
    }
    free(decompressor);
}

/* NULL if none is idle. */
static void *borrow(context_slot *slots) {
    void *context = NULL;
    for (size_t slot = 0; slot < SLOTS && !context; slot++) {
        if (atomic_load_explicit(&slots[slot], memory_order_relaxed)) {
            context = atomic_exchange(&slots[slot], NULL);
        }
    }
    return context;
}

/* False if every slot is full. */
static bool give_back(context_slot *slots, void *context) {
    for (size_t slot = 0; slot < SLOTS; slot++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&slots[slot], &empty, context)) {
            return true;
        }
    }
    return false;
}

static outcome decode_none(attempt *job) {
    job->written = ls_cursor_left(&job->input);
    if (job->written > job->room) {
        return NEEDS_ROOM;
    }
    memcpy(job->out, job->input.at, job->written);
    return DECODED;
}

static outcome decode_snappy(attempt *job) {
    ls_cursor *input = &job->input;
    job->written = ls_cursor_varint(input);
    if (job->written > job->room) {
        return NEEDS_ROOM;
    }
    return !input->failed && job->kernels->snappy_decode(input->at, ls_cursor_left(input), job->out,
                                                         job->written)
               ? DECODED
               : MALFORMED;
}

static outcome inflate_members(attempt *job, struct libdeflate_decompressor *context) {
    ls_cursor *input = &job->input;
    while (ls_cursor_left(input)) {
        /* A zlib stream cannot start with gzip's first magic byte: it would name method 15. */
        const bool gzip = input->at[0] == 0x1F;
        size_t read = 0;
        size_t written = 0;
        const enum libdeflate_result result =
            (gzip ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex)(
                context, input->at, ls_cursor_left(input), job->out + job->written,
                job->room - job->written, &read, &written);
        if (result != LIBDEFLATE_SUCCESS) {
            return result == LIBDEFLATE_INSUFFICIENT_SPACE ? NEEDS_ROOM : MALFORMED;
        }
        ls_cursor_take(input, read);
        job->written += written;
    }
    return DECODED;
}

static outcome inflate_bare(attempt *job, struct libdeflate_decompressor *context) {
    switch (libdeflate_deflate_decompress(context, job->input.at, ls_cursor_left(&job->input),
                                          job->out, job->room, &job->written)) {
    case LIBDEFLATE_SUCCESS: return DECODED;
    case LIBDEFLATE_INSUFFICIENT_SPACE: return NEEDS_ROOM;
    default: return MALFORMED;
    }
}

static outcome inflate_with(attempt *job,
                            outcome (*inflate)(attempt *, struct libdeflate_decompressor *)) {
    struct libdeflate_decompressor *context = borrow(job->decompressor->deflate);
    context = context ? context : libdeflate_alloc_decompressor();
    if (!context) {
        return NO_MEMORY;
    }
    const outcome result = inflate(job, context);
    if (!give_back(job->decompressor->deflate, context)) {
        libdeflate_free_decompressor(context);
    }
    return result;
}

static outcome decode_gzip(attempt *job) {
    return inflate_with(job, inflate_members);
}

static outcome decode_deflate(attempt *job) {
    return inflate_with(job, inflate_bare);
}

static outcome decode_bzip2(attempt *job) {
    const size_t length = ls_cursor_left(&job->input);
    unsigned written = (unsigned)LS_MIN(job->room, UINT_MAX);
    if (length > UINT_MAX) {
        return MALFORMED;
    }
    const int result = BZ2_bzBuffToBuffDecompress((char *)job->out, &written, (char *)job->input.at,
                                                  (unsigned)length, 0, 0);
    job->written = written;
    switch (result) {
    case BZ_OK: return DECODED;
    case BZ_OUTBUFF_FULL: return NEEDS_ROOM;
    case BZ_MEM_ERROR: return NO_MEMORY;
    default: return MALFORMED;
    }
}

static outcome decode_xz(attempt *job) {
    uint64_t memory = XZ_MEMORY;
    size_t read = 0;
    switch (lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, NULL, job->input.at, &read,
                                      ls_cursor_left(&job->input), job->out, &job->written,
                                      job->room)) {
    case LZMA_OK: return DECODED;
    case LZMA_BUF_ERROR: return NEEDS_ROOM;
    case LZMA_MEM_ERROR: return NO_MEMORY;
    case LZMA_MEMLIMIT_ERROR: return PAST_XZ_MEMORY;
    default: return MALFORMED;
    }
}

static outcome decode_brotli(attempt *job) {
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state) {
        return NO_MEMORY;
    }
    size_t left = ls_cursor_left(&job->input);
    size_t room = job->room;
    uint8_t *out = job->out;
    const BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &left, &job->input.at, &room, &out, NULL);
    const BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
    BrotliDecoderDestroyInstance(state);
    job->written = job->room - room;
    if (code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES &&
        code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES) {
        return NO_MEMORY;
    }
    if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT) {
        return NEEDS_ROOM;
    }
    return result == BROTLI_DECODER_RESULT_SUCCESS ? DECODED : MALFORMED;
}

static outcome decode_zstd(attempt *job) {
    ZSTD_DCtx *context = borrow(job->decompressor->zstd);
    context = context ? context : ZSTD_createDCtx();
    if (!context) {
        return NO_MEMORY;
    }
    job->written = ZSTD_decompressDCtx(context, job->out, job->room, job->input.at,
                                       ls_cursor_left(&job->input));
    if (!give_back(job->decompressor->zstd, context)) {
        ZSTD_freeDCtx(context);
    }
    switch (ZSTD_getErrorCode(job->written)) {
    case ZSTD_error_no_error: return DECODED;
    case ZSTD_error_dstSize_tooSmall: return NEEDS_ROOM;
    case ZSTD_error_memory_allocation: return NO_MEMORY;
    default: return MALFORMED;
    }
}

/* Appends a bare block to the output. */
static bool append_lz4_block(attempt *job, ls_cursor block) {
    if (block.failed || ls_cursor_left(&block) > INT_MAX) {
        return false;
    }
    const int written = LZ4_decompress_safe((const char *)block.at, (char *)job->out + job->written,
                                            (int)ls_cursor_left(&block),
                                            (int)LS_MIN(job->room - job->written, INT_MAX));
    job->written += LS_MAX(written, 0);
    return written >= 0;
}

static outcome decode_lz4_raw(attempt *job) {
    return append_lz4_block(job, job->input) ? DECODED : MALFORMED;
}

/* Each group gives its decoded size, then blocks that each follow their length, all big-endian. */
static bool append_hadoop_groups(attempt *job) {
    ls_cursor input = job->input;
    while (ls_cursor_left(&input)) {
        const size_t end = job->written + ls_cursor_uint32_big_endian(&input);
        while (job->written < end) {
            const uint32_t length = ls_cursor_uint32_big_endian(&input);
            if (!append_lz4_block(job, ls_cursor_split(&input, length))) {
                return false;
            }
        }
        /* Arrow follows an empty group with an empty block, and Hadoop does not. */
        if (end == 0 && ls_cursor_left(&input) == 5 && memcmp(input.at, "\0\0\0\1\0", 5) == 0) {
            break;
        }
        if (input.failed || job->written != end) {
            return false;
        }
    }
    return job->written == job->room;
}

static outcome decode_lz4_frames(attempt *job) {
    LZ4F_dctx *context = NULL;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) {
        return NO_MEMORY;
    }
    size_t unfinished = 0;
    while (ls_cursor_left(&job->input) && !unfinished) {
        size_t read = ls_cursor_left(&job->input);
        size_t written = job->room - job->written;
        unfinished =
            LZ4F_decompress(context, job->out + job->written, &written, job->input.at, &read, NULL);
        ls_cursor_take(&job->input, read);
        job->written += written;
    }
    LZ4F_freeDecompressionContext(context);
    return unfinished ? MALFORMED : DECODED;
}

static outcome decode_lz4_hadoop(attempt *job) {
    if (append_hadoop_groups(job)) {
        return DECODED;
    }
    job->written = 0;
    /* No bare block starts with the frame's magic: its first match would have nothing to copy. */
    ls_cursor magic = job->input;
    return ls_cursor_uint32(&magic) == 0x184D2204 ? decode_lz4_frames(job) : decode_lz4_raw(job);
}

static const struct codec {
    const char *name;             /* for messages */
    outcome (*decode)(attempt *); /* starts from the beginning of the input */
    size_t best_ratio;            /* the most that a byte of input yields; 0: too much to rely on */
} codecs[] = {
    [LS_CODEC_NONE] = {"uncompressed", decode_none, 1},
    [LS_CODEC_SNAPPY] = {"Snappy", decode_snappy, SNAPPY_RATIO},
    [LS_CODEC_GZIP] = {"gzip", decode_gzip, 0},
    [LS_CODEC_DEFLATE] = {"deflate", decode_deflate, 0},
    [LS_CODEC_BZIP2] = {"bzip2", decode_bzip2, 0},
    [LS_CODEC_XZ] = {"xz", decode_xz, 0},
    [LS_CODEC_BROTLI] = {"Brotli", decode_brotli, 0},
    [LS_CODEC_ZSTD] = {"Zstandard", decode_zstd, 0},
    [LS_CODEC_LZ4_RAW] = {"LZ4", decode_lz4_raw, LZ4_RATIO},
    [LS_CODEC_LZ4_HADOOP] = {"LZ4", decode_lz4_hadoop, LZ4_RATIO},
};

/* Decodes into ever more room, from `guess` to `most` bytes. `*size` is SIZE_MAX if none does. */
static ls_status decode_growing(const ls_runtime *runtime, const struct codec *chosen,
                                ls_cursor input, size_t guess, size_t most, ls_buffer **out,
                                size_t *size, ls_error *error) {
    size_t room = chosen->best_ratio ? most : guess;
    room = LS_MAX(room, *out ? (*out)->capacity : 0);
    for (;; room *= 2) {
        room = LS_MIN(room, most);
        LS_TRY(ls_buffer_reserve(runtime->account, out, room, 0, error));
        attempt job = {runtime->decompressor, runtime->kernels, input, (*out)->data, room, 0};
        switch (chosen->decode(&job)) {
        case NO_MEMORY: return LS_OUT_OF_MEMORY(error);
        case MALFORMED: return LS_CORRUPT(error, "the %s data is malformed", chosen->name);
        case PAST_XZ_MEMORY:
            return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                           "the xz data needs more memory than the limit of 128 MiB");
        case DECODED: *size = job.written; return LAKESCAN_OK;
        case NEEDS_ROOM:
            if (room == most) {
                *size = SIZE_MAX;
                return LAKESCAN_OK;
            }
            LS_TRY(ls_runtime_check(runtime, error));
        }
    }
}

ls_status ls_decompress(const ls_runtime *runtime, ls_codec codec, const uint8_t *input,
                        size_t length, size_t size, ls_buffer **out, ls_error *error) {
    const struct codec *chosen = &codecs[codec];
    if (length == 0 && size == 0) {
        return ls_buffer_reserve(runtime->account, out, 0, 0, error);
    }
    if (length == 0 || (chosen->best_ratio && size > length * chosen->best_ratio)) {
        return LS_CORRUPT(error, "%zu bytes of %s data cannot hold the %zu bytes claimed", length,
                          chosen->name, size);
    }
    size_t written = 0;
    LS_TRY(decode_growing(runtime, chosen, ls_cursor_over(input, length),
                          LS_MAX(TRUSTED_SIZE, length * TRUSTED_RATIO), size, out, &written,
                          error));
    if (written == SIZE_MAX) {
        return LS_CORRUPT(error, "the %s data holds more than the %zu bytes claimed", chosen->name,
                          size);
    }
    if (written != size) {
        return LS_CORRUPT(error, "the %s data holds %zu bytes, not the %zu claimed", chosen->name,
                          written, size);
    }
    return LAKESCAN_OK;
}

ls_status ls_decompress_bounded(const ls_runtime *runtime, ls_codec codec, const uint8_t *input,
                                size_t length, size_t most, ls_buffer **out, size_t *size,
                                ls_error *error) {
    const struct codec *chosen = &codecs[codec];
    size_t room = chosen->best_ratio ? LS_MIN(most, length * chosen->best_ratio) : most;
    if (codec == LS_CODEC_SNAPPY) {
        ls_cursor header = ls_cursor_over(input, length);
        const uint64_t claimed = ls_cursor_varint(&header);
        room = LS_MIN(room, claimed);
    }
    LS_TRY(decode_growing(runtime, chosen, ls_cursor_over(input, length),
                          LS_MAX(GUESSED_SIZE, length * GUESSED_RATIO), room, out, size, error));
    if (*size != SIZE_MAX) {
        return LAKESCAN_OK;
    }
    return room < most
               ? LS_CORRUPT(error, "the %s data is malformed", chosen->name)
               : LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                         "the %s data holds more than the limit of %zu bytes", chosen->name, most);
}
