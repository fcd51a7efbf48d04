/* What a catalog may decide about a table's store: where it is, and who pays.
 *
 * It can't name a local path or loosen a rule. Its endpoints get none of the user's own
 * credentials, unless the user trusts them. */
#ifndef LS_CATALOG_STORE_SETTINGS_H
#define LS_CATALOG_STORE_SETTINGS_H

#include "catalog/catalog.h"

/* Adds to the user's `options`, which on success hold a reference to the table's credentials. */
ls_status ls_catalog_take_settings(ls_catalog_table *table, const ls_runtime *runtime,
                                   ls_store_options *options, ls_error *error);

#endif
