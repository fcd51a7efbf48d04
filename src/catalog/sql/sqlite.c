/* A SQLite file, through libsqlite3. Each query opens it anew, which costs little and leaves
 * nothing for threads or a forked child to share. */
#include <stdio.h>

#include <sqlite3.h>

#include "base/library.h"
#include "base/location.h"
#include "catalog/sql/database.h"
#include "os/clock.h"
#include "os/disk.h"
#include "os/once.h"
#include "store/net/url.h"
#include "store/remote/stores.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(sqlite3_open_v2) X(sqlite3_close) X(sqlite3_busy_handler) X(sqlite3_progress_handler) \
    X(sqlite3_prepare_v2) X(sqlite3_bind_text) X(sqlite3_step) X(sqlite3_finalize) \
    X(sqlite3_column_count) X(sqlite3_column_name) X(sqlite3_column_text) X(sqlite3_column_bytes) \
    X(sqlite3_errcode) X(sqlite3_errmsg) X(sqlite3_system_errno) X(sqlite3_file_control) \
    X(sqlite3_db_filename)
/* clang-format on */

enum { PAUSE_NANOSECONDS = 5000000, STEPS_BETWEEN_CHECKS = 10000 };
enum { READ_VERSION_OFFSET = 19, WAL_VERSION = 2 }; /* in the file's header */

static struct { FUNCTIONS(LS_FUNCTION_MEMBER) } sqlite;
static ls_error failure;

static void load(void) {
    static const char *const FILES[] = {LS_SQLITE_LIBRARY, "libsqlite3.so.0", "libsqlite3.dylib",
                                        NULL};
    static const char *const NAMES[] = {FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &sqlite, "SQLite catalogs", "libsqlite3-0", &failure);
}

typedef struct sqlite_file {
    ls_sql_database base;
    const char *path;
    const char *immutable; /* a URI that opens it without locks or a log */
    bool relative;         /* as the user gave it */
} sqlite_file;

typedef struct reading {
    const ls_sql_query *query;
    ls_sql_rows *rows;
    ls_sql_deadline deadline;
    ls_status stopped; /* why a handler has ended the query; `error` has the rest */
    ls_error *error;
} reading;

static int wait_for_lock(void *state, int attempts) {
    reading *read = state;
    (void)attempts;
    ls_sleep(PAUSE_NANOSECONDS);
    read->stopped = ls_sql_deadline_check(
        &read->deadline, "a writer has kept the database locked for longer than the timeout",
        read->error);
    return read->stopped == LAKESCAN_OK;
}

static int check_progress(void *state) {
    reading *read = state;
    read->stopped = ls_sql_deadline_check(
        &read->deadline, "the database did not answer within the timeout", read->error);
    return read->stopped != LAKESCAN_OK;
}

static ls_status fail(const reading *read, sqlite3 *connection) {
    LS_TRY(read->stopped);
    const char *message = sqlite.sqlite3_errmsg_(connection);
    const int cause = sqlite.sqlite3_system_errno_(connection);
    switch (sqlite.sqlite3_errcode_(connection)) {
    case SQLITE_NOMEM: return LS_OUT_OF_MEMORY(read->error);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return LS_CORRUPT(read->error, "%s", message);
    case SQLITE_ERROR: return LS_SQL_NO_TABLES(read->error, message);
    case SQLITE_READONLY:
        return LS_FAIL(read->error, LAKESCAN_IO,
                       "its journal needs recovery, which only a program that writes to it can do");
    default:
        return LS_FAIL(read->error, LAKESCAN_IO, "%s%s%s", message, cause ? ": " : "",
                       cause ? strerror(cause) : "");
    }
}

static ls_status take_rows(reading *read, sqlite3 *connection, sqlite3_stmt *statement) {
    const char *const *parameters = read->query->parameters;
    for (int i = 0; parameters[i]; i++) {
        if (sqlite.sqlite3_bind_text_(statement, i + 1, parameters[i], -1, NULL) != SQLITE_OK) {
            return fail(read, connection);
        }
    }
    /* The first step prepares it again if a writer has changed the columns. */
    int result = sqlite.sqlite3_step_(statement);
    const int width = sqlite.sqlite3_column_count_(statement);
    read->rows->width = (size_t)width;
    for (int i = 0; result == SQLITE_ROW && i < width; i++) {
        const char *name = sqlite.sqlite3_column_name_(statement, i);
        LS_TRY_ALLOCATE(name, read->error);
        LS_TRY(ls_sql_rows_add(read->rows, ls_slice_of(name), read->error));
    }
    for (; result == SQLITE_ROW; result = sqlite.sqlite3_step_(statement)) {
        for (int i = 0; i < width; i++) {
            const char *text = (const char *)sqlite.sqlite3_column_text_(statement, i);
            LS_TRY_ALLOCATE(text || sqlite.sqlite3_errcode_(connection) != SQLITE_NOMEM,
                            read->error);
            const size_t length = (size_t)sqlite.sqlite3_column_bytes_(statement, i);
            LS_TRY(ls_sql_rows_add(read->rows, text ? (ls_slice){text, length} : ls_slice_of(""),
                                   read->error));
        }
    }
    return result == SQLITE_DONE ? LAKESCAN_OK : fail(read, connection);
}

static ls_status run(reading *read, sqlite3 *connection) {
    sqlite3_stmt *statement = NULL;
    sqlite.sqlite3_busy_handler_(connection, wait_for_lock, read);
    sqlite.sqlite3_progress_handler_(connection, STEPS_BETWEEN_CHECKS, check_progress, read);
    const ls_status status =
        sqlite.sqlite3_prepare_v2_(connection, read->query->text, -1, &statement, NULL) == SQLITE_OK
            ? take_rows(read, connection, statement)
            : fail(read, connection);
    sqlite.sqlite3_finalize_(statement);
    return status;
}

/* `*connection` is to be closed after a failure too. */
static ls_status connect_to(const reading *read, const char *name, sqlite3 **connection) {
    return sqlite.sqlite3_open_v2_(name, connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
                                   NULL) == SQLITE_OK
               ? LAKESCAN_OK
               : fail(read, *connection);
}

static bool has_log(sqlite3 *connection) {
    char path[LS_PATH_BYTES];
    snprintf(path, sizeof path, "%s-wal", sqlite.sqlite3_db_filename_(connection, "main"));
    return ls_disk_kind_of(path) != LS_DISK_UNKNOWN;
}

/* A database in WAL mode that nobody has open has no log. SQLite would make one, which a reader
 * cannot remove, and which fails in a read-only folder. So that file is read as immutable. A shared
 * lock keeps a writer who comes meanwhile from removing its log, which then shows that it came. */
static bool run_if_at_rest(const sqlite_file *self, reading *read, sqlite3 *connection,
                           ls_status *status) {
    sqlite3_file *file = NULL;
    uint8_t version = 0;
    sqlite.sqlite3_file_control_(connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    while (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) == SQLITE_BUSY) {
        if (!wait_for_lock(read, 0)) {
            *status = read->stopped;
            return true;
        }
    }
    bool at_rest = file->pMethods->xRead(file, &version, 1, READ_VERSION_OFFSET) == SQLITE_OK &&
                   version == WAL_VERSION && !has_log(connection);
    if (at_rest) {
        sqlite3 *immutable = NULL;
        *status = connect_to(read, self->immutable, &immutable);
        *status = *status == LAKESCAN_OK ? run(read, immutable) : *status;
        at_rest = !has_log(connection);
        sqlite.sqlite3_close_(immutable);
    }
    /* The lock stays, and the connection takes it over or drops it on closing. */
    return at_rest;
}

static ls_status query_file(ls_sql_database *database, const ls_runtime *runtime,
                            const ls_sql_query *query, ls_sql_rows *rows, ls_error *error) {
    const sqlite_file *self = (sqlite_file *)database;
    const ls_disk_kind kind = ls_disk_kind_of(self->path);
    if (kind == LS_DISK_UNKNOWN) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "there is no such file%s",
                       self->relative ? "; an absolute path takes four slashes" : "");
    }
    if (kind != LS_DISK_FILE) {
        return LS_FAIL(error, LAKESCAN_IO, "it is not a file");
    }
    reading read = {query, rows,
                    ls_sql_deadline_in(runtime, runtime->stores->policy.stall_milliseconds),
                    .error = error};
    sqlite3 *connection = NULL;
    ls_status status = connect_to(&read, self->path, &connection);
    if (status == LAKESCAN_OK && !run_if_at_rest(self, &read, connection, &status)) {
        ls_sql_rows_free(rows);
        status = run(&read, connection);
    }
    sqlite.sqlite3_close_(connection);
    return status;
}

/* The parameters after it only tune a writer's connection. */
static ls_status take_path(const char *address, bool jdbc, ls_text *path, ls_error *error) {
    if (!jdbc && *address && strcmp(address, "//") != 0 && strncmp(address, "///", 3) != 0) {
        return LS_INVALID(error, "a SQLite catalog is like sqlite:///relative/catalog.db or "
                                 "sqlite:////absolute/catalog.db");
    }
    const char *start = address + (jdbc ? 0 : LS_MIN(strlen(address), 3));
    const bool uri = strncmp(start, "file:", 5) == 0;
    if (uri) {
        const char *absolute = ls_location_local_path(start);
        start = absolute && absolute != start ? absolute : start + 5;
    }
    const ls_slice given = {start, strcspn(start, "?")};
    if (jdbc && !uri) {
        ls_text_append(path, given.data, given.length);
    } else {
        ls_percent_decode(given, path);
    }
    LS_TRY(ls_text_check(path, error));
    if (path->length == 0 || ls_slice_is(ls_text_slice(path), ":memory:")) {
        return LS_INVALID(error, "a SQLite catalog in memory can be read only by its own program");
    }
    return strlen(path->data) == path->length
               ? LAKESCAN_OK
               : LS_INVALID(error, "the path of the SQLite catalog holds a zero byte");
}

ls_status ls_sqlite_open(const char *address, bool jdbc, ls_arena *arena,
                         ls_sql_database **database, ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    sqlite_file *self = LS_ARENA_NEW(arena, sqlite_file, 1);
    LS_TRY_ALLOCATE(self, error);
    ls_text text = {0};
    const ls_status status = take_path(address, jdbc, &text, error);
    const char *given = ls_arena_adopt(arena, &text);
    LS_TRY(status);
    LS_TRY_ALLOCATE(given, error);
    self->relative = !jdbc && *given != '/';
    LS_TRY(ls_location_from_user(given, arena, &self->path, error));
    if (*self->path != '/') {
        return LS_INVALID(error, "a SQLite catalog must be a local file");
    }
    ls_text_add(&text, "file://");
    ls_url_encode(ls_slice_of(self->path), "/", &text);
    ls_text_add(&text, "?immutable=1");
    self->immutable = ls_arena_adopt(arena, &text);
    const ls_slice folder = {self->path, (size_t)(ls_location_name(self->path) - self->path - 1)};
    self->base = (ls_sql_database){ls_arena_format(arena, "sqlite:///%s", self->path),
                                   ls_arena_copy(arena, folder), .query = query_file};
    LS_TRY_ALLOCATE(self->immutable && self->base.url && self->base.folder, error);
    *database = &self->base;
    ls_once_run(&once, load);
    return ls_library_check(&failure, error);
}
