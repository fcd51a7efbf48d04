/* Reading a row group of an Avro file. These are members of its ls_file_format. */
#ifndef LS_FILE_AVRO_GROUP_H
#define LS_FILE_AVRO_GROUP_H

#include "file/file.h"

ls_status ls_avro_group_open(const ls_file *file, size_t index, const ls_leaf *const *leaves,
                             size_t leaf_count, void **shared, ls_error *error);
void ls_avro_group_close(void *shared);
ls_status ls_avro_group_read(void *shared, const ls_batch_range *range, ls_error *error);

ls_status ls_avro_column_open(const ls_file *file, size_t index, void *shared, const ls_leaf *leaf,
                              ls_column **column, ls_error *error);
void ls_avro_column_close(ls_column *column, bool finished);
ls_status ls_avro_column_read(ls_column *column, const ls_batch_range *range, ls_array **chain,
                              ls_error *error);

#endif
