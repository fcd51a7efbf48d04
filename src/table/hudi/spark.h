/* Under the payload's `as_spark`, refuses what Hudi's reader for Spark would give otherwise than
 * we do. That is found out before a slice's first row, so the caller can still turn to Hudi. */
#ifndef LS_TABLE_HUDI_SPARK_H
#define LS_TABLE_HUDI_SPARK_H

#include "table/hudi/slice.h"

/* For a partial update that is to be given with no row under it. Spark misplaces its columns. */
ls_status ls_hudi_spark_allow_partial(const ls_hudi_slice *slice, ls_error *error);

/* For an Avro block that has been indexed. Spark replaces what is not UTF-8 in the values that
 * pass through Java's strings: where the block's schema asks for those, or has bytes for a string.
 */
ls_status ls_hudi_spark_check_strings(const ls_hudi_slice *slice, const ls_hudi_block *block,
                                      ls_error *error);

#endif
