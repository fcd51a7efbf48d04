/* Corrects a writer that gave a Parquet column the wrong logical type. */
#ifndef LS_FILE_PARQUET_RELABEL_H
#define LS_FILE_PARQUET_RELABEL_H

#include "file/file.h"

/* Has a leaf of the file's schema read as `type`, which is a count of 64 bits, if it is stored as
 * INT64. Its statistics are then of that type too. No column may be open yet. */
void ls_parquet_relabel(ls_file *file, ls_field *field, ls_type type);

#endif
