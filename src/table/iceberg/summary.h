/* What a snapshot's summary proves about it. */
#ifndef LS_TABLE_ICEBERG_SUMMARY_H
#define LS_TABLE_ICEBERG_SUMMARY_H

#include "table/iceberg/table.h"

typedef enum ls_iceberg_effect {
    LS_ICEBERG_ADDS,     /* the rows of the files that it adds, and nothing else */
    LS_ICEBERG_COMPACTS, /* no row changes */
    LS_ICEBERG_CHANGES   /* it may remove or change rows */
} ls_iceberg_effect;

ls_iceberg_effect ls_iceberg_effect_of(const ls_iceberg_table *table,
                                       const ls_iceberg_snapshot *snapshot);

/* One of the summary's counts, such as "total-data-files". */
int64_t ls_iceberg_summary_count(const ls_iceberg_snapshot *snapshot, const char *key,
                                 int64_t otherwise);

/* Also where the writer that expired the parent removed its id, as pyiceberg does. */
bool ls_iceberg_had_parent(const ls_iceberg_snapshot *snapshot);

#endif
