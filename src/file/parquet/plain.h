/* Whether a column chunk can be left to another Parquet reader; see scan/plain.h. */
#ifndef LS_FILE_PARQUET_PLAIN_H
#define LS_FILE_PARQUET_PLAIN_H

#include "file/file.h"

ls_status ls_parquet_check_plain(ls_column *column, bool first, ls_error *error);

#endif
