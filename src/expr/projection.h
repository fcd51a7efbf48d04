/* Choosing columns: `a,b,"odd name",s.x`. */
#ifndef LS_EXPR_PROJECTION_H
#define LS_EXPR_PROJECTION_H

#include "column/type.h"

/* Builds the schema of the named columns, in their order, in `arena`. NULL text gives every column
 * that is not hidden, and empty text gives none.
 *
 * `s.x` keeps `s` with only `x`, also where `s` is a list of structs or a map to structs; several
 * paths into one column merge, at the place of the first. A variant is kept whole or not at all.
 * The result's fields are copies, `origin` included, and may point into `schema`. */
ls_status ls_projection_bind(const char *text, const ls_field *schema, ls_arena *arena,
                             ls_field *projected, ls_error *error);

/* Appends the text that binds to `projected`, which was chosen from `schema` in any steps. */
void ls_projection_format(const ls_field *projected, const ls_field *schema, ls_text *out);

#endif
