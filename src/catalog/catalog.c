#include "catalog/catalog.h"

#include "catalog/rest/client.h"
#include "store/remote/stores.h"

/* The first is the default. */
static const struct {
    const char *type;
    ls_status (*open)(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                      ls_error *error);
} KINDS[] = {{"rest", ls_rest_open}};

ls_status ls_catalog_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                          ls_error *error) {
    const char *type = runtime->stores->given.values[LS_CATALOG_TYPE];
    for (size_t i = 0; i < LS_COUNT(KINDS); i++) {
        if (!type || ls_option_is(type, KINDS[i].type)) {
            return KINDS[i].open(runtime, url, catalog, error);
        }
    }
    return LS_UNSUPPORTED(error, "this build has no catalog of the type '%s'", type);
}

void ls_catalog_table_release(ls_catalog_table *table) {
    if (table && atomic_fetch_sub(&table->credentials.references, 1) == 1) {
        table->credentials.free(&table->credentials);
    }
}
