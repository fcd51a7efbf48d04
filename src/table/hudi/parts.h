/* The file group reader: turns a split into parts that the scan reads like any file. */
#ifndef LS_TABLE_HUDI_PARTS_H
#define LS_TABLE_HUDI_PARTS_H

#include "scan/format.h"

/* As `expand` of ls_table_format. */
ls_status ls_hudi_expand(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                         ls_planner **parts, ls_error *error);

/* As `most_rows`: those of the base file and of the live data blocks, as if no key stood twice. */
ls_status ls_hudi_most_rows(const ls_runtime *runtime, const ls_query *query, const ls_split *split,
                            int64_t *rows, ls_error *error);

#endif
