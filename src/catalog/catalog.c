#include "catalog/catalog.h"

#include <stdlib.h>

#include "catalog/listing.h"
#include "store/remote/stores.h"

extern const ls_catalog_kind ls_rest_catalog, ls_glue_catalog, ls_unity_catalog, ls_sql_catalog,
    ls_hive_catalog;

typedef struct known_kind {
    const char *type;
    const char *option;  /* in CMake */
    const char *schemes; /* of the URLs that are of this type unless the settings name another */
} known_kind;

enum { REST, GLUE, UNITY, SQL, HIVE, KIND_COUNT };

static const known_kind KNOWN[KIND_COUNT] = {
    [REST] = {"rest", "REST", "http https"},
    [GLUE] = {"glue", "GLUE", "glue"},
    [UNITY] = {"unity", "UNITY", ""},
    [SQL] = {"sql", "SQL", "sqlite postgresql postgres jdbc"},
    [HIVE] = {"hive", "HIVE", "thrift"}};

static const ls_catalog_kind *const BUILT[KIND_COUNT + 1] = {
#if LS_WITH_REST
    [REST] = &ls_rest_catalog,
#endif
#if LS_WITH_GLUE
    [GLUE] = &ls_glue_catalog,
#endif
#if LS_WITH_UNITY
    [UNITY] = &ls_unity_catalog,
#endif
#if LS_WITH_SQL
    [SQL] = &ls_sql_catalog,
#endif
#if LS_WITH_HIVE
    [HIVE] = &ls_hive_catalog,
#endif
    [KIND_COUNT] = NULL};

static ls_status choose_kind(const char *type, const char *url, const ls_catalog_kind **kind,
                             ls_error *error) {
    const ls_slice scheme = {url, strcspn(url, ":+")};
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (type ? ls_option_is(type, KNOWN[i].type)
                 : ls_has_word(KNOWN[i].schemes, " ", scheme, ls_slice_equal_ignoring_case)) {
            *kind = BUILT[i];
            return *kind ? LAKESCAN_OK
                         : LS_UNSUPPORTED(error, "this build was made without LAKESCAN_%s",
                                          KNOWN[i].option);
        }
    }
    return LS_INVALID(error, "a catalog is glue, or an http:// or https:// URL, or one that starts "
                             "with thrift://, sqlite:// or postgresql://");
}

ls_status ls_catalog_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                          ls_error *error) {
    const ls_catalog_kind *kind = NULL;
    LS_TRY(choose_kind(runtime->stores->given.values[LS_CATALOG_TYPE], url, &kind, error));
    ls_catalog *made = calloc(1, kind->size);
    LS_TRY_ALLOCATE(made, error);
    made->kind = kind;
    made->references = 1;
    const ls_status status = kind->open(made, runtime, url, error);
    if (status != LAKESCAN_OK) {
        if (made->url) {
            ls_error_prefix(error, "the catalog at %s", made->url);
        }
        ls_catalog_release(made);
        return status;
    }
    *catalog = made;
    return LAKESCAN_OK;
}

void ls_catalog_release(ls_catalog *catalog) {
    if (catalog && atomic_fetch_sub(&catalog->references, 1) == 1) {
        if (catalog->kind->close) {
            catalog->kind->close(catalog);
        }
        ls_arena_free(&catalog->arena);
        free(catalog);
    }
}

static void free_table(ls_vended_credentials *credentials) {
    ls_catalog_table *table = (ls_catalog_table *)credentials;
    if (table->close) {
        table->close(table);
    }
    ls_catalog_release(table->catalog);
    ls_arena_free(&table->arena);
    free(table);
}

static ls_status check_depth(const ls_catalog_kind *kind, const ls_name *name,
                             const char *identifier, ls_error *error) {
    const char *example = kind->depth == 2 ? "main.sales.orders" : "sales.orders";
    if (name->depth < 2) {
        return LS_INVALID(error, "'%s' has no namespace: a table's name is like %s", identifier,
                          example);
    }
    if (kind->depth && name->depth != kind->depth + 1) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "a table's name there has %zu levels, like %s",
                       kind->depth + 1, example);
    }
    return LAKESCAN_OK;
}

ls_status ls_catalog_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                          ls_catalog_table **table, ls_error *error) {
    ls_catalog_table *made = *table = calloc(1, catalog->kind->table_size);
    LS_TRY_ALLOCATE(made, error);
    made->credentials.references = 1;
    made->credentials.free = free_table;
    made->catalog = catalog;
    catalog->references++;
    ls_name name;
    LS_TRY(ls_name_parse(identifier, &made->arena, &name, error));
    LS_TRY(check_depth(catalog->kind, &name, identifier, error));
    const ls_status status = catalog->kind->find(catalog, runtime, &name, made, error);
    if (status == LAKESCAN_NOT_FOUND) {
        ls_catalog_suggest(catalog, runtime, &name, true, error);
    }
    return status;
}

void ls_catalog_table_release(ls_catalog_table *table) {
    if (table && atomic_fetch_sub(&table->credentials.references, 1) == 1) {
        free_table(&table->credentials);
    }
}
