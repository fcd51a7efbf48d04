/* A table's schemas as fields, with their defaults and the names that its name mapping gives them.
 */
#ifndef LS_TABLE_ICEBERG_SCHEMA_H
#define LS_TABLE_ICEBERG_SCHEMA_H

#include "table/iceberg/table.h"

/* The schema of this id, or the current one if that is negative. The root has room for
 * LS_ADDED_COLUMNS more children. A type that is not known gives just its field a refusal. */
ls_status ls_iceberg_schema_parse(const ls_iceberg_table *table, int64_t id, ls_arena *arena,
                                  ls_field *root, ls_error *error);

/* Finds fields by id, and parses no earlier schema twice for that. */
typedef struct ls_iceberg_finder {
    const ls_iceberg_table *table;
    ls_arena *arena;                         /* holds what is found */
    struct ls_iceberg_parsed_schema *parsed; /* the earlier schemas needed so far; starts as NULL */
} ls_iceberg_finder;

/* Finds a field outside lists and maps in the schema being read, else in the newest that has it.
 * The result's `depth` is 0 if none does. */
ls_status ls_iceberg_find_field(ls_iceberg_finder *finder, int32_t id, ls_filter_column *found,
                                ls_error *error);

/* The id of a partition field's one source, under either key; else LS_NO_FIELD_ID. */
int32_t ls_iceberg_source_id(const ls_json *partition_field);

#endif
