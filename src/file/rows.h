/* What the formats share that decode whole rows and have no statistics. */
#ifndef LS_FILE_ROWS_H
#define LS_FILE_ROWS_H

#include "file/file.h"

/* Does a column's `read` from `rows`, a struct of the file's schema with all rows of the range.
 * `*chain` is to be released after a failure too. */
ls_status ls_rows_take(const ls_file *file, const ls_array *rows, const ls_leaf *leaf,
                       const ls_batch_range *range, ls_array **chain, ls_error *error);

/* The members of ls_file_format that give bounds. */
ls_bounds ls_rows_bounds(const ls_column *column);
ls_status ls_rows_add_nothing(ls_column *column, ls_bounds *bounds, ls_error *error);
ls_status ls_rows_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                              ls_error *error);

#endif
