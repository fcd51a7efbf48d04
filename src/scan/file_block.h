/* What a table's metadata says of some of its files, as records that only the table's format reads.
 * They hold statistics as they are stored, and these become bounds only when someone asks.
 *
 * One thread fills a block; after that it is shared by the splits of its files. */
#ifndef LS_SCAN_FILE_BLOCK_H
#define LS_SCAN_FILE_BLOCK_H

#include "base/json.h"
#include "expr/prune.h"

/* What is known of a column beyond its bounds. */
typedef struct ls_column_detail {
    int64_t nulls; /* among all of the file's rows, deleted ones too; -1 if that is not known */
    bool tight;    /* both bounds are values of those rows */
} ls_column_detail;

/* One file's statistics of some columns, until the next file's are read into it. */
typedef struct ls_file_statistics {
    const ls_filter *filter;   /* names the columns */
    ls_bounds *bounds;         /* by slot */
    ls_column_detail *details; /* likewise; NULL if they are not wanted */
    int64_t rows;              /* deleted ones too; -1 if that is not known */
    int64_t deleted_rows;      /* -1 if the record does not tell */
    ls_arena scratch;          /* holds widened strings */
    ls_json_parser *parser;    /* made when it is first needed */
} ls_file_statistics;

/* It is to be freed after a failure too. */
ls_status ls_file_statistics_start(ls_file_statistics *statistics, const ls_filter *filter,
                                   bool with_details, ls_error *error);
void ls_file_statistics_clear(ls_file_statistics *statistics);
void ls_file_statistics_free(ls_file_statistics *statistics);

/* Whether writers record the very least and greatest value of this type. They cut strings and
 * times, and disagree about NaN and zeros. */
static inline bool ls_type_has_tight_bounds(ls_type type) {
    return ls_type_is_integer(type) || type.kind == LS_BOOLEAN || type.kind == LS_DATE ||
           type.kind == LS_DECIMAL;
}

struct ls_table;

/* Adds what a record says to statistics that are clear. */
typedef ls_status (*ls_record_reader)(const struct ls_table *table, const void *record,
                                      ls_file_statistics *statistics, ls_error *error);

typedef struct ls_file_block {
    atomic_long references;
    const struct ls_table *table; /* not retained: records are read only while it is open */
    ls_record_reader read;
    struct ls_file_block *older; /* retained, since records may point into it; may be NULL */
    ls_arena arena;              /* holds `arrays` */
    ls_array **arrays;           /* that records point into */
    size_t array_count;
    ls_buffer *memory; /* the newest buffer of records; each starts with the one before it */
    size_t used;       /* of that buffer */
    void *extra;       /* whatever else the format keeps here; may be NULL */
    void (*free_extra)(void *extra);
    size_t bytes; /* all that the block holds, `older` included */
} ls_file_block;

/* Makes `*block` unless there is one. */
ls_status ls_file_block_need(const struct ls_table *table, ls_record_reader read,
                             ls_file_block **block, ls_error *error);

/* Replaces `*block` by an empty one that holds on to it. */
ls_status ls_file_block_extend(ls_file_block **block, ls_error *error);

/* These accept NULL. */
ls_file_block *ls_file_block_retain(ls_file_block *block);
void ls_file_block_release(ls_file_block *block);

/* Room for a record, aligned for any type and not zeroed. */
ls_status ls_file_block_allocate(ls_file_block *block, const ls_runtime *runtime, size_t size,
                                 void **room, ls_error *error);

/* Copies the bytes to `*room`, and moves that on. A slice without data stays so. */
static inline ls_slice ls_slice_place(ls_slice slice, char **room) {
    if (slice.data) {
        slice.data = memcpy(*room, slice.data, slice.length);
        *room += slice.length;
    }
    return slice;
}

/* Retains the array, whose buffers leave their account. */
ls_status ls_file_block_hold(ls_file_block *block, ls_array *array, ls_error *error);

#endif
