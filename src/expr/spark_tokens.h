/* The tokens of Spark's and Hive's types and constants. A function with `at` reads from there,
 * after any blanks, and moves it past what it consumes. */
#ifndef LS_EXPR_SPARK_TOKENS_H
#define LS_EXPR_SPARK_TOKENS_H

#include "column/type.h"

void ls_spark_skip_blanks(const char **at);

/* Whether the symbol is next; a zero stands for the end. */
bool ls_spark_take(const char **at, char symbol);
ls_slice ls_spark_take_until(const char **at, const char *stops);

/* A keyword or a number. */
ls_slice ls_spark_take_word(const char **at);
bool ls_spark_is_word(ls_slice text, const char *word);

/* Passes over the rest of a type: up to a comma or closing bracket that is not its own. */
void ls_spark_skip_rest(const char **at);
bool ls_spark_take_size(const char **at, int32_t most, int32_t *size);

/* A decimal's precision and scale, if they follow. False if they are malformed. */
bool ls_spark_take_digits(const char **at, ls_type *type);

/* The type, not a nested one, that has this name in Spark. */
bool ls_spark_find_type(ls_slice name, ls_type *type);

#endif
