/* A position delete file, as sorted positions for each data file that it names. */
#ifndef LS_TABLE_ICEBERG_POSITION_DELETES_H
#define LS_TABLE_ICEBERG_POSITION_DELETES_H

#include "base/context_cache_interface.h"
#include "table/iceberg/payload.h"

/* Gives the rows that it deletes from `data_file`, which is named as the table recorded it. They
 * last until `*held`, which may be NULL, is released; that is due after a failure too. */
ls_status ls_iceberg_positions_load(const ls_runtime *runtime, const ls_iceberg_delete_file *file,
                                    ls_slice data_file, ls_iceberg_rows *rows,
                                    const ls_cached **held, ls_error *error);

/* The index of the first position that is not below `position`. */
size_t ls_iceberg_rows_rank(ls_iceberg_rows rows, int64_t position);

#endif
