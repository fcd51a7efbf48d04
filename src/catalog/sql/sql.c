/* Iceberg tables in a database, as pyiceberg's SqlCatalog and Java's JdbcCatalog keep them.
 *
 * iceberg_tables has a row for each table and view. A namespace is its levels joined by dots, and
 * exists if it or one within it has a row there or in iceberg_namespace_properties. Several
 * catalogs can share both tables. Version 0 of the schema has no views, and no iceberg_type. */
#include <stdlib.h>

#include "base/location.h"
#include "catalog/catalog.h"
#include "catalog/sql/database.h"
#include "os/disk.h"
#include "store/remote/stores.h"

#define CATALOGS                                                                                   \
    "SELECT catalog_name FROM iceberg_tables UNION "                                               \
    "SELECT catalog_name FROM iceberg_namespace_properties ORDER BY 1"
/* Those that start with $2. LIKE would need escapes, and ignores case in SQLite. */
#define NAMESPACES                                                                                 \
    "SELECT table_namespace FROM iceberg_tables "                                                  \
    "WHERE catalog_name = $1 AND substr(table_namespace || '.', 1, length($2)) = $2 UNION "        \
    "SELECT namespace FROM iceberg_namespace_properties "                                          \
    "WHERE catalog_name = $1 AND substr(namespace || '.', 1, length($2)) = $2"
#define TABLES "SELECT * FROM iceberg_tables WHERE catalog_name = $1 AND table_namespace = $2"
#define TABLE TABLES " AND table_name = $3"

typedef struct sql_catalog {
    ls_catalog base;
    ls_sql_database *database;
    const char *name; /* NULL if none was given and the database was empty */
} sql_catalog;

static ls_status refuse_name(const char *wanted, const ls_sql_rows *rows, ls_error *error) {
    ls_text names = {0};
    for (size_t i = 0; i < ls_sql_rows_count(rows); i++) {
        ls_text_format(&names, "%s'%s'", i ? ", " : "", ls_sql_rows_get(rows, i, "catalog_name"));
    }
    if (wanted) {
        ls_error_set(error, LAKESCAN_NOT_FOUND,
                     "the database has no catalog '%s'; set catalog_name to one of: %s", wanted,
                     ls_text_string(&names));
    } else {
        ls_error_set(error, LAKESCAN_INVALID_ARGUMENT,
                     "the database has several catalogs; set catalog_name to one of: %s",
                     ls_text_string(&names));
    }
    ls_text_free(&names);
    return error->code;
}

/* `*name` is the one that is wanted, or NULL for the only one. It stays so in an empty database. */
static ls_status choose_name(const sql_catalog *self, const ls_runtime *runtime, ls_arena *arena,
                             const char **name, ls_error *error) {
    ls_sql_rows rows = {.width = 0};
    ls_status status = self->database->query(self->database, runtime,
                                             &(ls_sql_query){.text = CATALOGS}, &rows, error);
    const size_t count = status == LAKESCAN_OK ? ls_sql_rows_count(&rows) : 0;
    const char *chosen = count == 0 ? *name : NULL;
    for (size_t i = 0; i < count; i++) {
        const char *found = ls_sql_rows_get(&rows, i, "catalog_name");
        chosen = (*name ? strcmp(*name, found) == 0 : count == 1) ? found : chosen;
    }
    if (chosen) {
        *name = ls_arena_copy(arena, ls_slice_of(chosen));
        status = *name ? status : LS_OUT_OF_MEMORY(error);
    } else if (count > 0) {
        status = refuse_name(*name, &rows, error);
    }
    ls_sql_rows_free(&rows);
    return status;
}

static ls_status open_sql(ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                          ls_error *error) {
    sql_catalog *self = (sql_catalog *)catalog;
    const bool jdbc = ls_slice_starts_ignoring_case(ls_slice_of(url), ls_slice_of("jdbc:"));
    url += jdbc ? strlen("jdbc:") : 0;
    const ls_slice scheme = {url, strcspn(url, ":+")}; /* without SQLAlchemy's driver */
    const char *colon = strchr(url, ':');
    if (colon && ls_slice_equal_ignoring_case(scheme, ls_slice_of("sqlite"))) {
        LS_TRY(ls_sqlite_open(colon + 1, jdbc, &catalog->arena, &self->database, error));
    } else if (colon &&
               ls_has_word("postgresql postgres", " ", scheme, ls_slice_equal_ignoring_case)) {
        LS_TRY(ls_postgres_open(runtime, colon + 1, jdbc, &catalog->arena, &self->database, error));
    } else {
        return LS_UNSUPPORTED(error, "a SQL catalog can be in SQLite or PostgreSQL only, and its "
                                     "URL starts with sqlite:// or postgresql://");
    }
    catalog->url = self->database->url;
    catalog->local = self->database->folder != NULL;
    self->name = runtime->stores->given.values[LS_CATALOG_SQL_NAME];
    return choose_name(self, runtime, &catalog->arena, &self->name, error);
}

static void close_sql(ls_catalog *catalog) {
    ls_sql_database *database = ((sql_catalog *)catalog)->database;
    if (database && database->close) {
        database->close(database);
    }
}

/* One call to the catalog. */
typedef struct call {
    const sql_catalog *catalog;
    const ls_runtime *runtime;
    ls_error *error;
    ls_arena arena;
    const char *namespace;
    const char *prefix; /* of the namespaces within that */
    ls_sql_rows rows;
} call;

static ls_status start_call(call *self, const ls_name *name, size_t depth) {
    ls_text text = {0};
    for (size_t i = 0; i < depth; i++) {
        ls_text_add(&text, i ? "." : "");
        ls_text_append(&text, name->levels[i].data, name->levels[i].length);
    }
    self->namespace = ls_arena_adopt(&self->arena, &text);
    LS_TRY_ALLOCATE(self->namespace, self->error);
    self->prefix = depth ? ls_arena_format(&self->arena, "%s.", self->namespace) : "";
    LS_TRY_ALLOCATE(self->prefix, self->error);
    return LAKESCAN_OK;
}

static void end_call(call *self) {
    ls_sql_rows_free(&self->rows);
    ls_arena_free(&self->arena);
}

/* The first parameter is the catalog's name. `third` may be NULL. */
static ls_status ask(call *self, const char *text, const char *second, const char *third) {
    ls_sql_database *database = self->catalog->database;
    const char *name = self->catalog->name;
    ls_sql_rows_free(&self->rows);
    LS_TRY(ls_runtime_check(self->runtime, self->error));
    if (!name) {
        LS_TRY(choose_name(self->catalog, self->runtime, &self->arena, &name, self->error));
    }
    const ls_sql_query query = {text, {name ? name : "", second, third, NULL}};
    return database->query(database, self->runtime, &query, &self->rows, self->error);
}

static ls_status ask_for_namespaces(call *self) {
    LS_TRY(ask(self, NAMESPACES, self->prefix, NULL));
    return ls_sql_rows_count(&self->rows) == 0 && *self->prefix
               ? LS_FAIL(self->error, LAKESCAN_NOT_FOUND, "there is no namespace %s",
                         self->namespace)
               : LAKESCAN_OK;
}

static bool is_table(const ls_sql_rows *rows, size_t row) {
    const char *type = ls_sql_rows_get(rows, row, "iceberg_type");
    return !*type || strcmp(type, "TABLE") == 0;
}

/* The level below the call's namespace in a row's; empty if it has none. */
static ls_slice next_level(const call *self, size_t row) {
    const char *whole = ls_sql_rows_get(&self->rows, row, "table_namespace");
    if (*whole && strcmp(whole, self->namespace) == 0) {
        return ls_slice_of("");
    }
    const char *rest = whole + LS_MIN(strlen(self->prefix), strlen(whole));
    const ls_slice level = {rest, strcspn(rest, ".")};
    if (level.length == 0) {
        ls_runtime_warn(self->runtime, "the namespace '%s' is left out: a level of it has no name",
                        whole);
    }
    return level;
}

static int compare_levels(const void *a, const void *b) {
    return ls_slice_compare(*(const ls_slice *)a, *(const ls_slice *)b);
}

/* In the order of their bytes, whatever the database's collation. */
static ls_status list_levels(call *self, ls_catalog_listing *listing) {
    const ls_sql_rows *rows = &self->rows;
    LS_TRY(start_call(self, listing->parent, listing->parent->depth));
    if (listing->tables) {
        LS_TRY(ask(self, TABLES, self->namespace, NULL));
        if (ls_sql_rows_count(rows) == 0) {
            return ask_for_namespaces(self);
        }
    } else {
        LS_TRY(ask_for_namespaces(self));
    }
    const size_t count = ls_sql_rows_count(rows);
    ls_slice *levels = LS_ARENA_NEW(&self->arena, ls_slice, count);
    LS_TRY_ALLOCATE(levels, self->error);
    for (size_t i = 0; i < count; i++) {
        const char *table = is_table(rows, i) ? ls_sql_rows_get(rows, i, "table_name") : "";
        levels[i] = listing->tables ? ls_slice_of(table) : next_level(self, i);
    }
    qsort(levels, count, sizeof *levels, compare_levels);
    for (size_t i = 0; i < count; i++) {
        if (levels[i].length > 0 && (i == 0 || !ls_slice_equal(levels[i], levels[i - 1]))) {
            LS_TRY(ls_catalog_listing_add(listing, levels[i], self->error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status list_sql(ls_catalog *catalog, const ls_runtime *runtime,
                          ls_catalog_listing *listing, ls_error *error) {
    call self = {(sql_catalog *)catalog, runtime, .error = error};
    const ls_status status = list_levels(&self, listing);
    end_call(&self);
    return status;
}

/* pyiceberg records a relative warehouse as it was given, and takes file://a/b for the path a/b. */
static const char *relative_path(const char *location) {
    const char *path = ls_location_local_path(location);
    if (!path) {
        return strncmp(location, "file://", 7) == 0 ? location + 7 : NULL;
    }
    return *path == '/' ? NULL : path + (strncmp(path, "file:", 5) == 0 ? 5 : 0);
}

/* The writer's working folder is not recorded. It is often ours, or that of its SQLite file. The
 * name of a metadata file holds a UUID, so no other table's can be found in its place. */
static ls_status locate(const char *recorded, const char *folder, ls_catalog_table *table,
                        ls_error *error) {
    const char *relative = relative_path(recorded);
    table->entry.relative_paths = relative != NULL;
    if (!relative) {
        table->location = ls_arena_copy(&table->arena, ls_slice_of(recorded));
    } else if (!folder || ls_disk_kind_of(relative) == LS_DISK_FILE) {
        LS_TRY(ls_location_from_user(relative, &table->arena, &table->location, error));
    } else {
        table->location = ls_arena_format(&table->arena, "%s/%s", folder, relative);
    }
    LS_TRY_ALLOCATE(table->location, error);
    return LAKESCAN_OK;
}

static ls_status find_table(call *self, const ls_name *name, ls_catalog_table *table) {
    const ls_sql_rows *rows = &self->rows;
    LS_TRY(start_call(self, name, name->depth - 1));
    LS_TRY(ask(self, TABLE, self->namespace, name->levels[name->depth - 1].data));
    if (ls_sql_rows_count(rows) == 0) {
        return LS_FAIL(self->error, LAKESCAN_NOT_FOUND, "there is no such table");
    }
    if (ls_sql_rows_count(rows) > 1) {
        return LS_CORRUPT(self->error, "iceberg_tables has several rows for it");
    }
    if (!is_table(rows, 0)) {
        const char *type = ls_sql_rows_get(rows, 0, "iceberg_type");
        return LS_UNSUPPORTED(self->error, "it is a %s, and only tables can be read",
                              strcmp(type, "VIEW") == 0 ? "view" : type);
    }
    const char *location = ls_sql_rows_get(rows, 0, "metadata_location");
    if (!*location) {
        return LS_CORRUPT(self->error, "it has no metadata_location");
    }
    table->entry.format = "iceberg";
    return locate(location, self->catalog->database->folder, table, self->error);
}

static ls_status find_sql(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                          ls_catalog_table *table, ls_error *error) {
    call self = {(sql_catalog *)catalog, runtime, .error = error};
    const ls_status status = find_table(&self, name, table);
    end_call(&self);
    return status;
}

const ls_catalog_kind ls_sql_catalog = {
    .size = sizeof(sql_catalog),
    .table_size = sizeof(ls_catalog_table),
    .open = open_sql,
    .close = close_sql,
    .list = list_sql,
    .find = find_sql,
};
