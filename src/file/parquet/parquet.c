#include "file/parquet/parquet.h"

#include "file/parquet/column.h"
#include "file/parquet/plain.h"
#include "file/parquet/statistics.h"
#include "file/parquet/wants.h"

const ls_file_format ls_parquet_format = {
    .name = "parquet",
    .magic = "PAR", /* then 1, or E if it is encrypted */
    .open = ls_parquet_open,
    .close = ls_parquet_close,
    .midpoint = ls_parquet_midpoint,
    .open_column = ls_parquet_column_open,
    .close_column = ls_parquet_column_close,
    .bounds = ls_parquet_chunk_bounds,
    .add_probe = ls_parquet_add_bloom_filter,
    .add_dictionary = ls_parquet_add_dictionary,
    .page_bounds = ls_parquet_page_bounds,
    .read = ls_parquet_column_read,
    .check_plain = ls_parquet_check_plain,
    .want_index = ls_parquet_want_index,
    .want_rows = ls_parquet_want_rows,
};
