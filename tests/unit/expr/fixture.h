/* A small table built by hand, to run filters on. */
#ifndef LS_TESTS_EXPR_FIXTURE_H
#define LS_TESTS_EXPR_FIXTURE_H

#include "testing.h"

#include "expr/evaluate.h"
#include "expr/prune.h"
#include "simd/kernels.h"

enum { MOST_COLUMNS = 16, MOST_ROWS = 200 };

typedef struct fixture {
    ls_account account;              /* what the arrays are charged to */
    ls_kernels kernels;              /* the best that this processor runs */
    ls_runtime runtime;              /* points at those two */
    ls_arena arena;                  /* holds filters and cell texts */
    ls_field fields[MOST_COLUMNS];   /* the columns */
    ls_field schema;                 /* points at them */
    ls_array *plain[MOST_COLUMNS];   /* each column's rows */
    ls_array *encoded[MOST_COLUMNS]; /* the same rows, with a dictionary */
    size_t rows;                     /* how many each column has */
    ls_error error;                  /* the last failure */
} fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Removes all columns. */
void fixture_clear(fixture *table);

/* `cells` are as ls_value_parse reads them, or NULL. A decimal may exceed its precision. */
ls_field *add_cells(fixture *table, const char *name, const char *type, const char *const *cells,
                    size_t rows);

/* The same from one text, such as "1|NULL|3". */
ls_field *add_column(fixture *table, const char *name, const char *type, const char *cells);

/* A field without rows. A nested one takes copies of `children`. */
ls_field field_of(fixture *table, const char *name, const char *type, const ls_field *children,
                  size_t count);

ls_filter bind_filter(fixture *table, const char *text);
ls_status bind_texts(fixture *table, const char *const *texts, size_t count, ls_filter *filter);
const char *describe_filter(fixture *table, const ls_filter *filter);

/* The place in the schema of the top-level column that has this slot. */
size_t column_of_slot(const fixture *table, const ls_filter *filter, size_t slot);

/* `expected` has a 1 or a 0 for each row. It is checked on plain and dictionary arrays, on the
 * reference path, by evaluating each row as constants, and after describing and binding again. */
void expect_rows(fixture *table, const char *text, const char *expected);

/* Binding must fail with `status` and a message that contains `part`. */
void expect_failure(fixture *table, const char *text, ls_status status, const char *part);
void expect_contains(const char *message, const char *part);

#endif
