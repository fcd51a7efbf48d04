/* Fields to and from the JSON of serialized splits. */
#ifndef LS_SCAN_SCHEMA_JSON_H
#define LS_SCAN_SCHEMA_JSON_H

#include "base/json.h"
#include "column/type.h"

void ls_field_write_json(const ls_field *field, ls_text *out);

/* Reads an array of fields as the columns of a numbered schema. */
ls_status ls_schema_parse_json(const ls_json *fields, ls_arena *arena, ls_field *schema,
                               ls_error *error);

/* Set the field's aliases from an array of names, and its default from a value as
 * ls_value_format_utf8 has it. Either JSON may be NULL. A default that does not suit the type is a
 * refusal. */
ls_status ls_field_take_aliases(ls_field *field, const ls_json *names, ls_arena *arena,
                                ls_error *error);
ls_status ls_field_take_default(ls_field *field, const ls_json *json, ls_arena *arena,
                                ls_error *error);

#endif
