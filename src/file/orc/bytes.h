/* Byte run-length encoding, and the boolean encoding on top of it. */
#ifndef LS_FILE_ORC_BYTES_H
#define LS_FILE_ORC_BYTES_H

#include "file/orc/stream.h"

/* The most values that are decoded in one step: few enough for the first-level cache. */
enum { LS_ORC_BLOCK = 2048 };

/* Room for a block, or a bitmap of one, that kernels may overrun. */
#define LS_ORC_BLOCK_OF(type, name) type name[LS_ORC_BLOCK + LS_PADDING / sizeof(type)]
#define LS_ORC_BLOCK_BITS(name) uint64_t name[(LS_ORC_BLOCK / 8 + LS_PADDING) / 8]

/* Start from {stream}. Reads either bytes or booleans. */
typedef struct ls_orc_bytes {
    ls_orc_stream *stream; /* the encoded runs */
    size_t left;           /* bytes that the run at hand has yet to give */
    bool repeats;          /* they all are `value`; else they are next in the stream */
    uint8_t value;         /* of a run that repeats */
    uint8_t spare;         /* booleans that were decoded ahead, the next one lowest */
    size_t spare_count;    /* how many those are */
} ls_orc_bytes;

/* Skips them if `out` is NULL. */
ls_status ls_orc_bytes_read(ls_orc_bytes *bytes, uint64_t count, uint8_t *out, ls_error *error);
ls_status ls_orc_bytes_seek(ls_orc_bytes *bytes, ls_protobuf_list *positions, ls_error *error);

/* Up to a block of them, as a finished bitmap. */
ls_status ls_orc_booleans_read(ls_orc_bytes *bytes, size_t count, uint64_t *out, ls_error *error);
ls_status ls_orc_booleans_seek(ls_orc_bytes *bytes, ls_protobuf_list *positions, ls_error *error);

#endif
