/* The object container file: its header, and its blocks, runs of which are the row groups. */
#ifndef LS_FILE_AVRO_CONTAINER_H
#define LS_FILE_AVRO_CONTAINER_H

#include "base/cursor.h"
#include "file/avro/schema.h"
#include "file/codec.h"
#include "file/file.h"

enum {
    LS_AVRO_SYNC_BYTES = 16,
    /* Threads share a file by row groups, so those are kept to about a batch. */
    LS_AVRO_GROUP_ROWS = 32768,
    LS_AVRO_GROUP_BYTES = 512 << 10
};

/* Where a row group's blocks lie in the file. */
typedef struct ls_avro_extent {
    int64_t offset;
    int64_t length;
} ls_avro_extent;

typedef struct ls_avro_file {
    ls_file base;
    ls_avro_schema schema;            /* its fields are also those of `base` */
    ls_codec codec;                   /* of every block */
    uint8_t sync[LS_AVRO_SYNC_BYTES]; /* what follows every block */
    ls_avro_extent *extents;          /* beside the row groups */
    int64_t cuts[2];                  /* no row group has blocks on both sides of either */
    bool framed;                      /* it is bare datums, each a block behind its length */
    bool rebase;                      /* its dates and timestamps are in the hybrid calendar */
    bool zone_unknown;                /* its writer's zone is not installed here */
    const ls_zone *zone;              /* its writer's zone */
} ls_avro_file;

typedef struct ls_avro_block {
    int64_t rows;
    ls_slice stored; /* its bytes, as the codec left them */
} ls_avro_block;

/* Reads the header of the open source, and walks the blocks to find the row groups. */
ls_status ls_avro_container_open(ls_avro_file *file, bool glance, ls_error *error);

/* The offset that puts a block in a byte range: that of the marker before it, as in Avro for Java.
 */
int64_t ls_avro_anchor(ls_avro_extent extent);

/* Adds rows to the last row group, or to a new one if that would grow too large or pass a cut. */
ls_status ls_avro_add_rows(ls_avro_file *file, int64_t rows, ls_avro_extent extent,
                           ls_error *error);

/* Takes the next block, with its sync marker, from the bytes of a row group. */
ls_status ls_avro_block_take(const ls_avro_file *file, ls_cursor *input, ls_avro_block *block,
                             ls_error *error);

/* Gives a block's datums, decompressed to `*scratch` if need be. Its bytes lie in an ls_buffer. */
ls_status ls_avro_block_open(const ls_avro_file *file, const ls_avro_block *block,
                             ls_buffer **scratch, ls_cursor *datums, ls_error *error);

#endif
