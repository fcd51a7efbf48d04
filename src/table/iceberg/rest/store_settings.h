/* What a catalog's reply may decide about a table's store: where it is, and who pays.
 *
 * It can't name a local path or loosen a rule. Its endpoints get none of the user's own
 * credentials, unless the user trusts them. */
#ifndef LS_TABLE_ICEBERG_REST_STORE_SETTINGS_H
#define LS_TABLE_ICEBERG_REST_STORE_SETTINGS_H

#include "table/iceberg/rest/grant.h"

/* Adds to the user's `options`, and on success leaves the grant in them. */
ls_status ls_rest_take_settings(ls_rest_grant *self, const ls_runtime *runtime,
                                ls_store_options *options, ls_error *error);

#endif
