/* A table records full paths. One that was copied or moved is read where it now lies. */
#ifndef LS_TABLE_ICEBERG_RELOCATION_H
#define LS_TABLE_ICEBERG_RELOCATION_H

#include "table/iceberg/table.h"

/* Sets the table's `relocation`, from where its metadata file lies and where it says it does. */
ls_status ls_iceberg_find_relocation(ls_iceberg_table *table, ls_error *error);

/* Appends where a recorded path lies now. */
ls_status ls_iceberg_locate(const ls_iceberg_table *table, ls_slice path, ls_text *out,
                            ls_error *error);

#endif
