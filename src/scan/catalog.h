/* What a catalog offers: names of tables, and where each lies. Threads can share one. */
#ifndef LS_SCAN_CATALOG_H
#define LS_SCAN_CATALOG_H

#include "scan/report.h"
#include "store/options.h"

struct ls_catalog_table;

/* The first member of each catalog's own struct. */
typedef struct ls_catalog {
    /* Adds rows of (namespace), or with `tables` of (namespace, name, identifier). `parent` may be
     * NULL. */
    ls_status (*list)(struct ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                      bool tables, ls_report *report, ls_error *error);
    /* `*table`, if it is set, is to be released after a failure too. */
    ls_status (*find)(struct ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                      struct ls_catalog_table **table, ls_error *error);
    /* The tables that it has found keep it alive. */
    void (*release)(struct ls_catalog *catalog);
    const char *url; /* as messages name it */
} ls_catalog;

#endif
