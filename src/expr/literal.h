/* Which types compare with which, and what a literal is worth in a column's type. */
#ifndef LS_EXPR_LITERAL_H
#define LS_EXPR_LITERAL_H

#include "column/value_text.h"
#include "expr/expr.h"
#include "expr/keys.h"
#include "expr/parser.h"

enum { LS_UUID_BYTES = 16 };

/* Converts a literal other than NULL. `*parsed` places it among the values that the column can
 * store, or is LS_PARSED_INVALID. Bytes are copied to `arena`. Fails only when memory is out. */
ls_status ls_literal_convert(const ls_syntax *literal, const ls_field *field, ls_arena *arena,
                             ls_value *value, ls_parsed *parsed, ls_error *error);

/* Does for keys what ls_literal_convert would, without the way through text, and keeps those that
 * the column can hold. Bytes are not copied. False, with nothing done, unless the types are alike.
 */
bool ls_keys_convert(const ls_keys *keys, const ls_field *field, ls_value *values, size_t *count);

/* A narrow float equals only some doubles. */
bool ls_type_can_store(ls_type type, ls_value value);

/* Orders two literals other than NULL. False if they do not compare. */
bool ls_literal_compare(const ls_syntax *left, const ls_syntax *right, int *order);

/* Fills in the type, domain and factors. False if the columns do not compare. */
bool ls_pairing_prepare(const ls_field *left, const ls_field *right, ls_pairing *pairing);

#endif
