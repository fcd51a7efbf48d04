/* A PostgreSQL database, through libpq's calls that do not block, so that waiting can end.
 *
 * One idle connection is kept. A query takes it, or makes its own while another thread has it. */
#include <stdlib.h>

#include <libpq-fe.h>

#include "base/library.h"
#include "catalog/sql/database.h"
#include "catalog/sql/postgres_url.h"
#include "os/once.h"
#include "os/process.h"
#include "os/socket.h"
#include "store/remote/stores.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(PQconnectStartParams) X(PQconnectPoll) X(PQstatus) X(PQsocket) X(PQfinish) \
    X(PQerrorMessage) X(PQconnectionNeedsPassword) X(PQsetNoticeProcessor) X(PQsetnonblocking) \
    X(PQsendQueryParams) X(PQflush) X(PQconsumeInput) X(PQisBusy) X(PQgetResult) \
    X(PQresultStatus) X(PQresultErrorField) X(PQntuples) X(PQnfields) X(PQfname) X(PQgetvalue) \
    X(PQclear)
/* clang-format on */

enum { MILLISECONDS_BETWEEN_CHECKS = 20 };

static struct { FUNCTIONS(LS_FUNCTION_MEMBER) } pq;
static ls_error failure;

static void load(void) {
    static const char *const FILES[] = {LS_PQ_LIBRARY, "libpq.so.5", "libpq.5.dylib", NULL};
    static const char *const NAMES[] = {FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &pq, "PostgreSQL catalogs", "libpq5", &failure);
}

typedef struct connection {
    PGconn *handle;
    int process; /* that made it */
} connection;

typedef struct postgres {
    ls_sql_database base;
    ls_postgres_url url;
    _Atomic(connection *) idle;
} postgres;

/* A forked child abandons its parent's, since finishing it would end it for both. */
static void disconnect(connection *link) {
    if (link && link->process == ls_process_id()) {
        pq.PQfinish_(link->handle);
    }
    free(link);
}

/* libpq's own message, in one line. */
static ls_status fail(const PGconn *handle, ls_status code, ls_error *error) {
    ls_text line = {0};
    for (const char *rest = pq.PQerrorMessage_(handle); *rest;) {
        const ls_slice word = ls_next_word(&rest, " \t\n");
        ls_text_add(&line, line.length && word.length ? " " : "");
        ls_text_append(&line, word.data, word.length);
    }
    ls_error_set(error, code, "%s", ls_text_string(&line));
    ls_text_free(&line);
    return code;
}

static ls_status wait_for(const PGconn *handle, bool writing, const ls_sql_deadline *deadline,
                          const char *late, ls_error *error) {
    do {
        LS_TRY(ls_sql_deadline_check(deadline, late, error));
    } while (!ls_socket_wait(pq.PQsocket_(handle), !writing, MILLISECONDS_BETWEEN_CHECKS));
    return LAKESCAN_OK;
}

/* They would go to the standard error of whatever program we are in. */
static void ignore_notice(void *state, const char *message) {
    (void)state, (void)message;
}

static ls_status complete_connection(const postgres *self, const ls_runtime *runtime,
                                     PGconn *handle, ls_error *error) {
    const ls_stores *stores = runtime->stores;
    const char *named = stores->given.values[LS_OPTION_CONNECT_TIMEOUT];
    const ls_sql_deadline deadline = ls_sql_deadline_in(
        runtime, ls_option_milliseconds(named ? named : self->url.connect_timeout,
                                        stores->policy.connect_milliseconds));
    pq.PQsetNoticeProcessor_(handle, ignore_notice, NULL);
    PostgresPollingStatusType state =
        pq.PQstatus_(handle) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED) {
        LS_TRY(wait_for(handle, state == PGRES_POLLING_WRITING, &deadline,
                        "the server did not answer within the connect_timeout", error));
        state = pq.PQconnectPoll_(handle);
    }
    if (state == PGRES_POLLING_OK && pq.PQsetnonblocking_(handle, true) == 0) {
        return LAKESCAN_OK;
    }
    /* libpq gives no code for a failure to connect. */
    const bool denied = pq.PQconnectionNeedsPassword_(handle) ||
                        strstr(pq.PQerrorMessage_(handle), "authentication failed");
    return fail(handle, denied ? LAKESCAN_DENIED : LAKESCAN_IO, error);
}

/* `*link` is to be disconnected after a failure too. */
static ls_status connect_to(const postgres *self, const ls_runtime *runtime, connection **link,
                            ls_error *error) {
    *link = malloc(sizeof **link);
    LS_TRY_ALLOCATE(*link, error);
    **link = (connection){pq.PQconnectStartParams_(self->url.keywords, self->url.values, true),
                          ls_process_id()};
    LS_TRY_ALLOCATE((*link)->handle, error);
    return complete_connection(self, runtime, (*link)->handle, error);
}

static ls_status refuse(const PGconn *handle, const PGresult *result, ls_error *error) {
    const char *state = pq.PQresultErrorField_(result, PG_DIAG_SQLSTATE);
    const char *message = pq.PQresultErrorField_(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !message) {
        return fail(handle, LAKESCAN_IO, error);
    }
    if (strcmp(state, "42P01") == 0) { /* undefined_table */
        return LS_SQL_NO_TABLES(error, message);
    }
    const bool denied = strcmp(state, "42501") == 0; /* insufficient_privilege */
    ls_error_set(error, denied ? LAKESCAN_DENIED : LAKESCAN_IO, "%s", message);
    return error->code;
}

static ls_status take_rows(const PGconn *handle, const PGresult *result, ls_sql_rows *rows,
                           ls_error *error) {
    if (pq.PQresultStatus_(result) != PGRES_TUPLES_OK) {
        return refuse(handle, result, error);
    }
    const int width = pq.PQnfields_(result);
    rows->width = (size_t)width;
    for (int row = -1; row < pq.PQntuples_(result); row++) {
        for (int i = 0; i < width; i++) {
            const char *cell = row < 0 ? pq.PQfname_(result, i) : pq.PQgetvalue_(result, row, i);
            LS_TRY(ls_sql_rows_add(rows, ls_slice_of(cell), error));
        }
    }
    return LAKESCAN_OK;
}

/* `*result` is NULL once the server is ready for another query. */
static ls_status receive(PGconn *handle, const ls_sql_deadline *deadline, PGresult **result,
                         ls_error *error) {
    while (pq.PQisBusy_(handle)) {
        const int unsent = pq.PQflush_(handle);
        if (unsent < 0) {
            return fail(handle, LAKESCAN_IO, error);
        }
        LS_TRY(wait_for(handle, unsent, deadline, "the database did not answer within the timeout",
                        error));
        if (!pq.PQconsumeInput_(handle)) {
            return fail(handle, LAKESCAN_IO, error);
        }
    }
    *result = pq.PQgetResult_(handle);
    return LAKESCAN_OK;
}

static ls_status run(PGconn *handle, const ls_runtime *runtime, const ls_sql_query *query,
                     ls_sql_rows *rows, ls_error *error) {
    const ls_sql_deadline deadline =
        ls_sql_deadline_in(runtime, runtime->stores->policy.stall_milliseconds);
    int count = 0;
    while (query->parameters[count]) {
        count++;
    }
    if (!pq.PQsendQueryParams_(handle, query->text, count, NULL, query->parameters, NULL, NULL,
                               0)) {
        return fail(handle, LAKESCAN_IO, error);
    }
    PGresult *result = NULL;
    PGresult *extra = NULL;
    LS_TRY(receive(handle, &deadline, &result, error));
    /* Reading on also finds that a server which has sent an error has hung up. */
    ls_status status = receive(handle, &deadline, &extra, error);
    if (status == LAKESCAN_OK) {
        status = take_rows(handle, extra ? extra : result, rows, error);
    }
    pq.PQclear_(result);
    pq.PQclear_(extra);
    return status;
}

static ls_status query_server(ls_sql_database *database, const ls_runtime *runtime,
                              const ls_sql_query *query, ls_sql_rows *rows, ls_error *error) {
    postgres *self = (postgres *)database;
    connection *link = atomic_exchange(&self->idle, NULL);
    ls_status status = LAKESCAN_OK;
    /* A server may drop an idle connection, which shows only when it is used. */
    bool answered = false;
    if (link && link->process == ls_process_id()) {
        status = run(link->handle, runtime, query, rows, error);
        answered = status == LAKESCAN_OK || pq.PQstatus_(link->handle) != CONNECTION_BAD;
    }
    if (!answered) {
        disconnect(link);
        status = connect_to(self, runtime, &link, error);
        if (status == LAKESCAN_OK) {
            status = run(link->handle, runtime, query, rows, error);
        }
    }
    disconnect(status == LAKESCAN_OK ? atomic_exchange(&self->idle, link) : link);
    return status;
}

static void close_server(ls_sql_database *database) {
    disconnect(((postgres *)database)->idle);
}

ls_status ls_postgres_open(const ls_runtime *runtime, const char *address, bool jdbc,
                           ls_arena *arena, ls_sql_database **database, ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    postgres *self = LS_ARENA_NEW(arena, postgres, 1);
    LS_TRY_ALLOCATE(self, error);
    LS_TRY(ls_postgres_url_parse(address, jdbc, &runtime->stores->given, arena, &self->url, error));
    self->base = (ls_sql_database){self->url.shown, .query = query_server, .close = close_server};
    *database = &self->base;
    ls_once_run(&once, load);
    return ls_library_check(&failure, error);
}
