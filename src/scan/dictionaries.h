/* Which columns a scan gives as dictionaries, where it asks for the stored ones. A stream has one
 * schema, so the first row group's metadata settles it for all. */
#ifndef LS_SCAN_DICTIONARIES_H
#define LS_SCAN_DICTIONARIES_H

#include "scan/query.h"
#include "scan/split.h"

/* Whether it asks for them, and has a column that could be one. */
bool ls_query_may_have_dictionaries(const ls_query *query);

/* Marks the columns, in the output and in the schema that splits carry. Takes `first`, the first
 * split of the scan, which is NULL if there is none. */
ls_status ls_query_find_dictionaries(const ls_runtime *runtime, ls_query *query, ls_split *first,
                                     ls_error *error);

#endif
