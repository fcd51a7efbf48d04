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

/* What earlier queries on a schema found, for each of its columns. Start from 0. Threads share it.
 */
typedef _Atomic uint8_t ls_known_dictionary;

void ls_query_remember_dictionaries(const ls_query *query, ls_known_dictionary *known);

/* Marks the columns by what is known, and returns whether that was enough for all of them. */
bool ls_query_recall_dictionaries(ls_query *query, const ls_known_dictionary *known);

#endif
