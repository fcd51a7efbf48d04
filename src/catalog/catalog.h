/* A catalog turns a name into a table: its format, its location or metadata, and credentials. It
 * only reports what its server says. store_settings.h decides what of that is obeyed, in the same
 * way for every catalog.
 *
 * A kind of catalog is a folder here that fills in ls_catalog_kind. It is listed in catalog.c, and
 * has an option in cmake/Catalogs.cmake. */
#ifndef LS_CATALOG_CATALOG_H
#define LS_CATALOG_CATALOG_H

#include "catalog/name.h"
#include "scan/catalog_entry.h"
#include "store/address.h"
#include "store/options.h"

/* What a catalog says of one cloud. */
typedef struct ls_catalog_store {
    ls_slice endpoint;    /* empty for the cloud's own */
    bool has_credentials; /* it vends some for the table's location there */
    bool anonymous;       /* where it vends none, requests go without the user's own too */
} ls_catalog_store;

/* What a catalog says of one table; the first member of a kind's own struct, if it has one. Stores
 * hold references to it for as long as they may need to renew credentials. A slice is empty where
 * the catalog says nothing. */
typedef struct ls_catalog_table {
    ls_vended_credentials credentials; /* without a provider where the catalog vends none */
    struct ls_catalog *catalog;        /* retained */
    ls_arena arena;                    /* for whatever it holds */
    void (*close)(struct ls_catalog_table *table); /* optional: frees the kind's own members */
    const char *location; /* of the table's folder, or of its metadata file */
    ls_catalog_entry entry;
    bool read_optimized;   /* the name stands for a Hudi table's base files */
    ls_slice region;       /* S3's */
    ls_slice path_style;   /* S3's: "true" or "false" */
    ls_slice account;      /* Azure's, if the location names none */
    ls_slice user_project; /* Google's, which pays for requests */
    ls_catalog_store stores[LS_STORE_KINDS];
} ls_catalog_table;

/* A question for the tables or the namespaces directly in one namespace. */
typedef struct ls_catalog_listing {
    const ls_name *parent; /* of depth 0 for the top */
    bool tables;
    /* Takes a whole name, which it does not keep. It may list again, and its failure ends all. */
    ls_status (*take)(struct ls_catalog_listing *listing, const ls_name *name, ls_error *error);
    bool forbidden;    /* set beside a failure: the user may not list `parent` itself */
    bool unanswerable; /* likewise: the server has no namespaces within namespaces */
} ls_catalog_listing;

/* Gives `take` the name of this level in the parent. */
ls_status ls_catalog_listing_add(ls_catalog_listing *listing, ls_slice level, ls_error *error);

/* Callers check names against `depth`, put the catalog's name before a message, and suggest the
 * nearest name after LAKESCAN_NOT_FOUND. */
typedef struct ls_catalog_kind {
    size_t size;       /* of its own struct, which starts zeroed */
    size_t table_size; /* likewise */
    size_t depth;      /* the levels of a table's namespace; 0 for any number */
    /* Sets the catalog's `url`. It copies whatever it keeps of `url` and of the runtime's options.
     */
    ls_status (*open)(struct ls_catalog *catalog, const ls_runtime *runtime, const char *url,
                      ls_error *error);
    /* Frees its own members, also after a failure to open. May be NULL. */
    void (*close)(struct ls_catalog *catalog);
    ls_status (*list)(struct ls_catalog *catalog, const ls_runtime *runtime,
                      ls_catalog_listing *listing, ls_error *error);
    /* Fills in the location and the entry, at least. */
    ls_status (*find)(struct ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                      ls_catalog_table *table, ls_error *error);
} ls_catalog_kind;

/* The first member of each kind's own struct. Threads can share one, and so can a forked child. */
typedef struct ls_catalog {
    const ls_catalog_kind *kind;
    atomic_long references;
    ls_arena arena;  /* for whatever it holds; filled only on opening */
    const char *url; /* as messages name it, so without a secret */
    bool local;      /* it is a file on this machine, so its tables may be too */
} ls_catalog;

/* Connects to the kind of catalog that the setting `type` names, or else the URL. */
ls_status ls_catalog_open(const ls_runtime *runtime, const char *url, ls_catalog **catalog,
                          ls_error *error);

/* `*table`, if it is set, is to be released after a failure too. */
ls_status ls_catalog_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                          ls_catalog_table **table, ls_error *error);

/* Both accept NULL. */
void ls_catalog_release(ls_catalog *catalog);
void ls_catalog_table_release(ls_catalog_table *table);

#endif
