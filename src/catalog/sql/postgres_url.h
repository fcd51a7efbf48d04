/* From SQLAlchemy's or JDBC's URL of a PostgreSQL database to libpq's parameters. */
#ifndef LS_CATALOG_SQL_POSTGRES_URL_H
#define LS_CATALOG_SQL_POSTGRES_URL_H

#include "base/arena.h"
#include "store/options.h"

enum { LS_MOST_POSTGRES_PARAMETERS = 64 };

/* Start from {0}. */
typedef struct ls_postgres_url {
    const char *shown; /* only the hosts and the database */
    /* Both end with NULL. Of two with one keyword, the later counts. */
    const char *keywords[LS_MOST_POSTGRES_PARAMETERS + 1];
    const char *values[LS_MOST_POSTGRES_PARAMETERS + 1];
    size_t count;
    const char *connect_timeout; /* in seconds; NULL if it names none */
} ls_postgres_url;

/* `address` follows the colon after the scheme. No message repeats any of it. */
ls_status ls_postgres_url_parse(const char *address, bool jdbc, const ls_store_options *settings,
                                ls_arena *arena, ls_postgres_url *url, ls_error *error);

#endif
