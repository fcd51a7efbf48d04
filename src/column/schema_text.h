/* Schemas that are fixed in the code, written as short text. */
#ifndef LS_COLUMN_SCHEMA_TEXT_H
#define LS_COLUMN_SCHEMA_TEXT_H

#include "column/type.h"

/* Builds a numbered schema from text such as "a{b@7:string,c:[int32],d:<string>}": braces make a
 * struct, brackets a list, and angles a map from strings. After @ comes a field id, which leaves
 * the name as an alias. False when memory is out. */
bool ls_schema_from_text(const char *text, ls_arena *arena, ls_field *schema);

#endif
