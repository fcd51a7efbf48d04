/* A Parquet file's footer. Opening only notes where each column chunk's metadata starts, so a scan
 * of a few columns parses only theirs. */
#ifndef LS_FILE_PARQUET_FOOTER_H
#define LS_FILE_PARQUET_FOOTER_H

#include "file/footer_cache.h"
#include "file/parquet/schema.h"

typedef struct ls_parquet_group {
    uint32_t *chunks;        /* for each leaf, where in the footer its ColumnChunk starts */
    int64_t compressed_size; /* 0 if the footer does not say */
} ls_parquet_group;

typedef struct ls_parquet_file {
    ls_file base;
    const ls_cached *cached; /* what it shares with other readers; may be NULL */
    ls_buffer *footer;       /* the FileMetaData, which slices point into */
    size_t footer_size;      /* its bytes */
    int64_t data_end;        /* where it starts in the file */
    ls_parquet_schema schema;
    ls_parquet_group *groups; /* beside base.groups */
    ls_slice created_by;
    int32_t version;        /* of the format, as the writer saw it */
    bool short_chunks;      /* its writer left the dictionary page's header out of a chunk's size */
    bool always_compressed; /* it compressed version 2 pages whose headers say otherwise */
} ls_parquet_file;

ls_status ls_parquet_open(const ls_runtime *runtime, const char *location,
                          const ls_file_options *options, ls_file **file, ls_error *error);
void ls_parquet_close(ls_file *file);
ls_status ls_parquet_midpoint(const ls_file *file, size_t group, int64_t *offset, ls_error *error);

#endif
