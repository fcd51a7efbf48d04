/* One leaf of one stripe. The functions are those of ls_file_format. */
#ifndef LS_FILE_ORC_COLUMN_H
#define LS_FILE_ORC_COLUMN_H

#include "file/orc/stripe.h"

ls_status ls_orc_column_open(const ls_file *file, size_t group, void *shared, const ls_leaf *leaf,
                             ls_column **column, ls_error *error);
void ls_orc_column_close(ls_column *column, bool finished);
ls_bounds ls_orc_column_bounds(const ls_column *column);
ls_status ls_orc_column_add_probe(ls_column *column, ls_bounds *bounds, ls_error *error);
ls_status ls_orc_column_add_dictionary(ls_column *column, ls_bounds *bounds, ls_error *error);
ls_status ls_orc_column_page_bounds(ls_column *column, ls_page_bounds **pages, size_t *count,
                                    ls_error *error);
ls_status ls_orc_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                             ls_error *error);
void ls_orc_column_want_index(const ls_column *column, ls_index_use use, ls_wants *wants);
ls_status ls_orc_column_want_rows(ls_column *column, const ls_row_range *ranges, size_t count,
                                  ls_wants *wants, ls_error *error);

#endif
