/* A table's schemaString as fields, with what its column metadata says. */
#ifndef LS_TABLE_DELTA_SCHEMA_H
#define LS_TABLE_DELTA_SCHEMA_H

#include "column/type.h"
#include "table/delta/metadata.h"

typedef enum ls_delta_mapping {
    LS_DELTA_UNMAPPED,
    LS_DELTA_BY_NAME,
    LS_DELTA_BY_ID
} ls_delta_mapping;

typedef struct ls_delta_partition {
    const ls_field *column;
    const char *generated_by; /* the generation expression that all files obey, or NULL */
} ls_delta_partition;

typedef struct ls_delta_schema {
    ls_field root; /* with room for LS_ADDED_COLUMNS more children */
    ls_delta_mapping mapping;
    ls_delta_partition *partitions;
    size_t partition_count;
    const ls_field **former_floats; /* doubles whose older files and statistics hold floats */
    size_t former_float_count;
} ls_delta_schema;

/* Whether the protocol lists the change under "Type Widening", or it is no change. */
bool ls_delta_is_widening(ls_type from, ls_type to);

/* Whether a numbered schema records a change from float for the field, or for its elements. */
bool ls_delta_was_float(const ls_delta_schema *schema, const ls_field *field);

/* A type that is not known gives just its field a refusal. */
ls_status ls_delta_schema_parse(const ls_delta_metadata *metadata, ls_arena *arena,
                                ls_delta_schema *schema, ls_error *error);

#endif
