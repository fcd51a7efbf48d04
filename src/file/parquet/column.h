/* Reads one leaf of one row group under a row selection.
 *
 * Long gaps in the selection are skipped: whole pages unread, the rest of a page by its levels
 * alone. Where the selection is fragmented, a block is decoded whole and compacted. */
#ifndef LS_FILE_PARQUET_COLUMN_H
#define LS_FILE_PARQUET_COLUMN_H

#include "file/parquet/data_page.h"
#include "file/parquet/nesting.h"
#include "file/parquet/output.h"

typedef struct ls_parquet_column {
    ls_column base;
    const ls_parquet_file *file;
    const ls_leaf *path;
    const ls_parquet_node *node; /* the leaf's, so its levels are the greatest */
    const ls_parquet_leaf *leaf;
    ls_parquet_leaf decoded; /* the same, but a decimal may be narrow */
    int64_t rows;            /* in the row group */
    ls_parquet_chunk chunk;
    ls_pages pages;
    ls_data_page page;
    bool started;             /* the dictionary page, if any, is behind */
    bool dictionary_deferred; /* but it is loaded only once a page needs it */
    int64_t row;              /* rows begun by the levels consumed so far */
    int64_t levels_seen;      /* in the pages so far; too few after a jump */
    size_t pages_seen;        /* data pages loaded or passed over */
    size_t pages_kept;        /* those of them that were loaded */
    ls_buffer *pending;       /* inside lists: a block of both levels, decoded ahead */
    size_t pending_at;        /* the first of them that is not consumed */
    size_t pending_end;       /* one past the last */
    ls_levels levels;         /* of the batch under way */
    ls_output output;         /* its values */
    ls_buffer *bloom_filter;  /* the bitset, once it is loaded */
    size_t bloom_blocks;      /* its blocks of 32 bytes */
    ls_buffer *column_index;  /* its bytes, which page bounds point into */
    ls_buffer *page_bounds;   /* what they say */
} ls_parquet_column;

ls_status ls_parquet_column_open(const ls_file *file, size_t group, void *shared,
                                 const ls_leaf *leaf, ls_column **column, ls_error *error);
void ls_parquet_column_close(ls_column *column, bool finished);

/* Loads the dictionary, if there is one and that has not happened yet. */
ls_status ls_parquet_column_start(ls_parquet_column *column, ls_error *error);

/* Loads the next data page that holds anything of `row` or of a later row. */
ls_status ls_parquet_column_next_page(ls_parquet_column *column, int64_t row, ls_error *error);

/* Whether the row that was begun last may go on in the next page. */
bool ls_parquet_column_row_may_continue(const ls_parquet_column *column);

ls_status ls_parquet_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                                 ls_error *error);

#endif
