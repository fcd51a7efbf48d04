/* Log files: runs of blocks. A sweep reads their frames and headers, and none of their content. */
#ifndef LS_TABLE_HUDI_LOG_H
#define LS_TABLE_HUDI_LOG_H

#include "base/cursor.h"
#include "file/avro/avro.h"

typedef enum ls_hudi_block_type {
    LS_HUDI_COMMAND_BLOCK = 0,
    LS_HUDI_DELETE_BLOCK = 1,
    LS_HUDI_CORRUPT_BLOCK =
        2, /* never stored; it has no header but its instant, if that is legible */
    LS_HUDI_AVRO_BLOCK = 3,
    LS_HUDI_HFILE_BLOCK = 4,
    LS_HUDI_PARQUET_BLOCK = 5,
    LS_HUDI_CDC_BLOCK = 6,
    LS_HUDI_UNKNOWN_BLOCK,
    LS_HUDI_BASE_FILE /* not a block, but read like one */
} ls_hudi_block_type;

/* The keys of a block's header. */
typedef enum ls_hudi_header {
    LS_HUDI_INSTANT,
    LS_HUDI_TARGET_INSTANT,
    LS_HUDI_SCHEMA,
    LS_HUDI_COMMAND,
    LS_HUDI_COMPACTED_INSTANTS,
    LS_HUDI_POSITIONS,
    LS_HUDI_BLOCK_IDENTIFIER,
    LS_HUDI_IS_PARTIAL,
    LS_HUDI_POSITIONS_BASE,
    LS_HUDI_HEADER_COUNT
} ls_hudi_header;

typedef struct ls_hudi_block {
    const char *path;
    ls_hudi_block_type type;
    ls_slice header[LS_HUDI_HEADER_COUNT]; /* without data where absent */
    int64_t size;                          /* in its log, with its frame */
    ls_source_range content;               /* unused for a base file */
    const char *file_format;               /* of a base file or a Parquet block */
    ls_avro_run *runs;                     /* of an Avro or CDC block, once it is indexed */
    size_t run_count;
    int64_t rows; /* likewise, of any block; only an Avro block's can be trusted */
} ls_hudi_block;

/* Start from the first four members. */
typedef struct ls_hudi_log {
    const ls_runtime *runtime;
    ls_arena *arena;     /* for the blocks */
    bool strict;         /* a corrupt block is an error */
    int64_t room;        /* bytes of content that may yet be kept, to save reading them again */
    ls_uint128 identity; /* of all files that were swept; once it is 0, it stays so */
    ls_hudi_block *blocks;
    size_t count;
} ls_hudi_log;

/* Appends a block, whose content it takes. */
ls_status ls_hudi_log_add(ls_hudi_log *log, ls_hudi_block block, ls_error *error);

/* Appends the blocks of a file. `path` must outlive the log. A log only grows, so one that is
 * under `least_size` bytes is an error: its lost blocks would pass for a write that failed. */
ls_status ls_hudi_log_sweep(ls_hudi_log *log, const char *path, int64_t least_size,
                            ls_error *error);

/* Fails unless the blocks from `first` on, which are those of `path`, hold `bytes` bytes of whole
 * blocks of a completed instant. */
ls_status ls_hudi_log_check_write(const ls_hudi_log *log, size_t first, const char *path,
                                  ls_slice instant, int64_t bytes, ls_error *error);
void ls_hudi_log_free(ls_hudi_log *log);

/* Goes through the records of an Avro or CDC block. `datum` is followed by LS_PADDING bytes. */
ls_status ls_hudi_block_each_datum(const ls_runtime *runtime, const ls_hudi_block *block,
                                   ls_status (*visit)(void *state, ls_cursor datum,
                                                      ls_error *error),
                                   void *state, ls_error *error);

/* Sets the rows of an Avro block to what it says itself, without going through them. */
ls_status ls_hudi_block_count(const ls_runtime *runtime, ls_hudi_block *block, ls_error *error);

/* Finds the runs of an Avro or CDC block. */
ls_status ls_hudi_block_index(const ls_runtime *runtime, ls_hudi_block *block, ls_arena *arena,
                              ls_error *error);

/* Opens a base file, or an indexed block of Avro or Parquet. */
ls_status ls_hudi_block_open(const ls_runtime *runtime, const ls_hudi_block *block,
                             const ls_file_options *options, ls_file **file, ls_error *error);

static inline bool ls_hudi_block_is_partial(const ls_hudi_block *block) {
    return ls_slice_is(block->header[LS_HUDI_IS_PARTIAL], "true");
}

#endif
