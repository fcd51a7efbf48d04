/* Equality deletes as an anti-join. All files of a group go into one table, which maps each key to
 * the highest sequence number that deletes it, and which splits and scans share. */
#ifndef LS_TABLE_ICEBERG_EQUALITY_DELETES_H
#define LS_TABLE_ICEBERG_EQUALITY_DELETES_H

#include "table/iceberg/payload.h"
#include "table/iceberg/row_set.h"

typedef struct ls_iceberg_equality {
    ls_field schema; /* the group's keys */
    const ls_iceberg_row_set *keys;
} ls_iceberg_equality;

ls_status ls_iceberg_equality_load(const ls_runtime *runtime, const ls_iceberg_delete_group *group,
                                   ls_arena *arena, ls_iceberg_equality *equality, ls_error *error);

/* Clears the bits of `kept` for rows of a file with this sequence number whose key is deleted.
 * `inputs` stands beside the schema's columns. */
ls_status ls_iceberg_equality_apply(const ls_iceberg_equality *equality, int64_t sequence,
                                    ls_array *const *inputs, size_t rows, uint64_t *kept,
                                    ls_error *error);

#endif
