/* The little that a SQL catalog needs of a database: queries of text, whose rows are text. */
#ifndef LS_CATALOG_SQL_DATABASE_H
#define LS_CATALOG_SQL_DATABASE_H

#include "base/arena.h"
#include "base/runtime.h"

typedef struct ls_sql_query {
    const char *text;          /* its parameters first appear in the order $1, $2, ... */
    const char *parameters[4]; /* ends with NULL */
} ls_sql_query;

/* Start from {0}. */
typedef struct ls_sql_rows {
    ls_arena arena;
    size_t width;
    const char **cells; /* the columns' names, then row after row; a null is empty */
    size_t cell_count;
    size_t bytes;
} ls_sql_rows;

ls_status ls_sql_rows_add(ls_sql_rows *rows, ls_slice cell, ls_error *error);
void ls_sql_rows_free(ls_sql_rows *rows);

static inline size_t ls_sql_rows_count(const ls_sql_rows *rows) {
    return rows->cell_count ? rows->cell_count / rows->width - 1 : 0;
}

/* Empty if there is no such column. */
const char *ls_sql_rows_get(const ls_sql_rows *rows, size_t row, const char *column);

/* The first member of each kind's own struct, which lies in the catalog's arena. Threads can query
 * one at the same time, and so can a forked child. */
typedef struct ls_sql_database {
    const char *url;    /* as messages name it, so without a secret */
    const char *folder; /* that holds it, if it is a local file; else NULL */
    ls_status (*query)(struct ls_sql_database *database, const ls_runtime *runtime,
                       const ls_sql_query *query, ls_sql_rows *rows, ls_error *error);
    void (*close)(struct ls_sql_database *database); /* may be NULL */
} ls_sql_database;

/* `address` is what follows the colon after the scheme, in SQLAlchemy's form or else in JDBC's.
 * Neither connects. */
ls_status ls_sqlite_open(const char *address, bool jdbc, ls_arena *arena,
                         ls_sql_database **database, ls_error *error);
ls_status ls_postgres_open(const ls_runtime *runtime, const char *address, bool jdbc,
                           ls_arena *arena, ls_sql_database **database, ls_error *error);

/* How long to wait, and for what. */
typedef struct ls_sql_deadline {
    const ls_runtime *runtime;
    int64_t end; /* on the steady clock */
} ls_sql_deadline;

ls_sql_deadline ls_sql_deadline_in(const ls_runtime *runtime, int64_t milliseconds);

/* Fails with the message `late` once it has passed, or sooner if the call is cancelled. */
ls_status ls_sql_deadline_check(const ls_sql_deadline *deadline, const char *late, ls_error *error);

#define LS_SQL_NO_TABLES(error, cause)                                                             \
    LS_FAIL(error, LAKESCAN_IO, "the database holds no Iceberg catalog: %s", cause)

#endif
