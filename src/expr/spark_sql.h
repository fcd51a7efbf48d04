/* The little of Spark's SQL that tables keep in their schemas: constants and type names. */
#ifndef LS_EXPR_SPARK_SQL_H
#define LS_EXPR_SPARK_SQL_H

#include "base/zone.h"
#include "column/value.h"

/* Evaluates a field's `default_sql` in its type: a literal, perhaps inside casts that lose nothing.
 * Anything else is LAKESCAN_UNSUPPORTED. A timestamp without an offset is in `zone`. */
ls_status ls_spark_evaluate_default(const ls_field *field, const ls_zone *zone, ls_arena *arena,
                                    ls_value *value, bool *is_null, ls_error *error);

/* Sets `char_length` on the field, or inside it, from a type such as `array<char(5)>`. False if the
 * text is no type, or has a CHAR where the field has no string. */
bool ls_spark_apply_char_type(const char *type, ls_field *field);

#endif
