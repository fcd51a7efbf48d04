/* Iceberg's bounds and counts as ls_bounds. One that cannot be understood says nothing. */
#ifndef LS_TABLE_ICEBERG_STATISTICS_H
#define LS_TABLE_ICEBERG_STATISTICS_H

#include "table/iceberg/manifest.h"

/* Sets min and max from the specification's binary single-value serialization. An upper bound of at
 * least `shortest_cut` bytes may be only a prefix of the maximum. */
void ls_iceberg_decode_bounds(ls_type type, ls_slice lower, ls_slice upper, size_t shortest_cut,
                              ls_arena *scratch, ls_bounds *bounds);

/* One statistic of one field; false if the entry does not have it. */
bool ls_iceberg_statistic_of(const ls_iceberg_entry *entry, ls_iceberg_statistic statistic,
                             int32_t id, ls_value *value);

/* Sets what a data file's statistics say, for each of the columns. */
void ls_iceberg_statistics_read(const ls_iceberg_entry *entry, ls_file_statistics *statistics);

/* An ls_record_reader, of an ls_iceberg_record. */
ls_status ls_iceberg_record_read(const ls_table *table, const void *record,
                                 ls_file_statistics *statistics, ls_error *error);

#endif
