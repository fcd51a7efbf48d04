/* Typed values as literals. The binder goes by a literal's text, which holds any of them exactly,
 * so a value means the same whether it was built, written, or carried by a split. */
#ifndef LS_EXPR_TYPED_H
#define LS_EXPR_TYPED_H

#include "column/value.h"
#include "expr/parser.h"

/* Refuses a scale, date or time that no literal has. A time's scale may also be 0. */
ls_status ls_typed_check_scale(ls_type type, ls_error *error);
ls_status ls_typed_check(ls_type type, ls_value value, ls_error *error);

/* Appends the value as SQL. Text that could not stand between quotes is written as bytes. */
void ls_typed_format(ls_type type, ls_value value, ls_text *out);

/* The same, so that a float which is a whole number also stays that number for an integer. */
void ls_typed_format_exactly(ls_type type, ls_value value, ls_text *out);

/* Makes the literal of a checked value, in `arena`. False when memory is out. */
bool ls_typed_literal(ls_type type, ls_value value, ls_arena *arena, ls_syntax *literal);

#endif
