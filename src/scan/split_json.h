/* Splits to and from the JSON that docs/splits.md describes. It has two parts: the split's own
 * members, and those that all splits of a scan share. */
#ifndef LS_SCAN_SPLIT_JSON_H
#define LS_SCAN_SPLIT_JSON_H

#include "base/json.h"
#include "scan/query.h"
#include "scan/split.h"

enum { LS_SPLIT_VERSION = 1 };

typedef struct ls_shared {
    ls_shape shape;           /* its `format` is not stored; see `table_format` */
    bool has_schema;          /* false: the file's own schema is to be used */
    const char *table_format; /* each of these texts may be NULL */
    const char *time_zone;
    const char *columns;
    const char *where;
    const char *filter_mode;
    const char *origin; /* of a remote table */
    bool from_catalog;  /* so the setting `token` is not the store's */
} ls_shared;

/* Appends members, each followed by a comma. With `query`, only the columns that it needs. */
void ls_shared_write(const ls_shared *shared, const ls_query *query, ls_text *out);
ls_status ls_shared_parse(const ls_json *root, ls_arena *arena, ls_shared *shared, ls_error *error);

/* Appends a whole object, around `shared_members`. */
void ls_split_write(const ls_split *split, const char *shared_members, ls_text *out);

/* Appends an object like the member `values`, for the partition columns among `columns`. */
void ls_split_write_partition_values(const ls_split *split, const ls_field *columns, ls_text *out);

/* The format of the shape, which may be NULL, takes the payload. */
ls_status ls_split_parse(const ls_json *root, const ls_shared *shared, ls_split **split,
                         ls_error *error);

#endif
