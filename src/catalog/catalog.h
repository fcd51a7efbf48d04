/* A catalog turns a name into a table: its format, its location or metadata, and credentials. It
 * only reports what its server says. store_settings.h decides what of that is obeyed, in the same
 * way for every catalog.
 *
 * A kind of catalog is a folder here that fills in ls_catalog, and is listed in catalog.c. */
#ifndef LS_CATALOG_CATALOG_H
#define LS_CATALOG_CATALOG_H

#include "scan/report.h"
#include "store/address.h"
#include "store/options.h"

/* What a catalog says of one cloud. */
typedef struct ls_catalog_store {
    ls_slice endpoint;    /* empty for the cloud's own */
    bool has_credentials; /* it vends some for the table's location there */
    bool anonymous;       /* where it vends none, requests go without the user's own too */
} ls_catalog_store;

/* What a catalog says of one table; the first member of each catalog's own struct. It starts with
 * one reference, and stores hold more for as long as they may need to renew credentials. A slice
 * is empty where the catalog says nothing. */
typedef struct ls_catalog_table {
    ls_vended_credentials credentials; /* its `free` frees the whole struct */
    const char *format;    /* the name of a table format; NULL to tell it from the files */
    const char *location;  /* of the table's folder, or of its metadata file */
    ls_slice metadata;     /* a document that the format reads in place of that file */
    ls_slice region;       /* S3's */
    ls_slice path_style;   /* S3's: "true" or "false" */
    ls_slice account;      /* Azure's, if the location names none */
    ls_slice user_project; /* Google's, which pays for requests */
    ls_catalog_store stores[LS_STORE_KINDS];
} ls_catalog_table;

/* The first member of each catalog's own struct. Threads can share one. */
typedef struct ls_catalog {
    /* Adds rows of (namespace), or with `tables` of (namespace, name, identifier). `parent` may be
     * NULL. */
    ls_status (*list)(struct ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                      bool tables, ls_report *report, ls_error *error);
    /* `*table`, if it is set, is to be released after a failure too. */
    ls_status (*find)(struct ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                      ls_catalog_table **table, ls_error *error);
    /* The tables that it has found keep it alive. */
    void (*release)(struct ls_catalog *catalog);
    const char *url; /* as messages name it */
} ls_catalog;

/* Connects to the kind of catalog that the setting `type` names. */
ls_status ls_catalog_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                          ls_error *error);

/* It accepts NULL. */
void ls_catalog_table_release(ls_catalog_table *table);

#endif
