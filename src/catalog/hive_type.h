/* A column's type as Hive and Spark write it, such as array<struct<price:decimal(10,2)>>. */
#ifndef LS_CATALOG_HIVE_TYPE_H
#define LS_CATALOG_HIVE_TYPE_H

#include "column/type.h"

/* Makes a nullable column. `zoned`: a plain timestamp has a zone, as in Spark and not in Hive. A
 * type that is unknown or malformed gives the column a refusal, which fails only the scans that use
 * it.
 */
ls_status ls_hive_type_parse(ls_slice name, ls_slice type, bool zoned, ls_arena *arena,
                             ls_field *column, ls_error *error);

#endif
