/* The calendar rebase of Spark's Parquet and Avro files, which name their writer's zone alike. */
#ifndef LS_FILE_SPARK_H
#define LS_FILE_SPARK_H

#include "file/file.h"

/* Replaces `*zone` by the one to rebase with: the file's if it names one, as Spark knows it. Sets
 * `*unknown` if that is not installed here. */
ls_status ls_spark_load_zone(ls_file *file, const ls_zone **zone, bool *unknown, ls_error *error);

/* As ls_rebase, but refuses the timestamps that would need an unknown zone. */
ls_status ls_spark_rebase(ls_type type, const ls_zone *zone, bool zone_unknown, void *values,
                          size_t count, ls_error *error);

#endif
