/* A partition spec, bound to a query. */
#ifndef LS_TABLE_ICEBERG_SPEC_H
#define LS_TABLE_ICEBERG_SPEC_H

#include "table/iceberg/schema.h"
#include "table/iceberg/transform.h"

typedef struct ls_iceberg_partition_field {
    ls_slice name;
    int32_t id;
    bool is_void;
    ls_iceberg_transform transform;
    size_t slot;            /* its source's in the query's filter, or SIZE_MAX */
    const ls_field *column; /* the top-level column that it holds the value of, or NULL */
    ls_filter_column inner; /* or the field inside structs; without depth if there is none */
} ls_iceberg_partition_field;

typedef struct ls_iceberg_spec {
    int64_t id;
    ls_iceberg_partition_field *fields;
    size_t field_count;
    bool unpartitioned; /* it has no field but void ones */
} ls_iceberg_spec;

/* The spec lies in the finder's arena. */
ls_status ls_iceberg_spec_bind(ls_iceberg_finder *finder, const ls_query *query, int64_t id,
                               ls_iceberg_spec *spec, ls_error *error);

#endif
