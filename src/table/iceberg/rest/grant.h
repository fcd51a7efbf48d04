/* Loading a table from the catalog, with the credentials that it vends. */
#ifndef LS_TABLE_ICEBERG_REST_GRANT_H
#define LS_TABLE_ICEBERG_REST_GRANT_H

#include "table/iceberg/rest/client.h"
#include "table/iceberg/rest/vended.h"

typedef struct ls_rest_grant {
    ls_grant base;
    ls_rest *rest;
    ls_text url; /* of the table */
    ls_rest_reply reply;
    ls_arena arena;
    const char *location; /* of its metadata file */
    ls_slice account;     /* of that location, in Azure */
    /* Where nothing is vended, requests to that cloud go without the user's own credentials. */
    bool anonymous[LS_STORE_KINDS];
} ls_rest_grant;

ls_status ls_rest_find(ls_catalog *catalog, const ls_runtime *runtime, const char *identifier,
                       ls_store_options *options, const char **location, ls_error *error);

/* The table's own place in that cloud. */
static inline ls_recipient ls_rest_home(const ls_rest_grant *self, ls_store_kind kind) {
    return (ls_recipient){kind, self->account, .own = true};
}

/* The config that has the credentials for that place, or NULL. */
const ls_json *ls_rest_home_config(const ls_rest_grant *self, ls_store_kind kind);

/* What the catalog says beside those credentials or, if there are none, for the longest prefix of
 * the table's location; or else of the table, or else of all. */
ls_slice ls_rest_store_setting(const ls_rest_grant *self, ls_store_kind kind, const char *key);

#endif
