/* What a column's metadata says about its values. Whatever is malformed, or in an order that is
 * not ours, says nothing: it can cost speed, but no row. */
#ifndef LS_FILE_PARQUET_STATISTICS_H
#define LS_FILE_PARQUET_STATISTICS_H

#include "file/file.h"

ls_bounds ls_parquet_chunk_bounds(const ls_column *column);

/* Whether those leave out none of the bounds and null count that the chunk records. */
bool ls_parquet_chunk_is_believed(const ls_column *column);

ls_status ls_parquet_add_bloom_filter(ls_column *column, ls_bounds *bounds, ls_error *error);
ls_status ls_parquet_add_dictionary(ls_column *column, ls_bounds *bounds, ls_error *error);
ls_status ls_parquet_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                                 ls_error *error);

#endif
