/* What Delta and Iceberg write alike in the JSON of their schemas. */
#ifndef LS_TABLE_JSON_SCHEMA_H
#define LS_TABLE_JSON_SCHEMA_H

#include "base/json.h"
#include "column/type.h"

/* A format's name for a type. */
typedef struct ls_named_type {
    const char *name;
    ls_type type;
} ls_named_type;

/* Makes `parent` a struct without children yet, with room for the `fields` of `json`, and at depth
 * 0 for the added columns too. Gives the first of those fields, or NULL. */
ls_status ls_json_schema_struct(const ls_json *json, int depth, ls_arena *arena, ls_field *parent,
                                const ls_json **first, ls_error *error);

/* Gives a field the type that is only a name: a variant, or what `parse` makes of it. Any other
 * name is a refusal, which fails only the scans that use the field. */
ls_status ls_json_schema_named_type(ls_slice name, bool (*parse)(ls_slice name, ls_field *field),
                                    ls_arena *arena, ls_field *field, ls_error *error);

#endif
