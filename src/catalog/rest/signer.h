/* Asking a REST catalog to sign the requests for a table's files in S3. */
#ifndef LS_CATALOG_REST_SIGNER_H
#define LS_CATALOG_REST_SIGNER_H

#include "catalog/rest/rest.h"
#include "store/remote/signing.h"

typedef struct ls_rest_signer {
    ls_signer base;
    ls_catalog_client *client;
    ls_text url;
    const ls_json *config; /* the table's remote-signing-config, or NULL */
    bool foreign;          /* it is at a host that the user's credentials are not meant for */
    const char *token;     /* that the catalog has vended for such a one; may be NULL */
} ls_rest_signer;

struct ls_rest_table;

/* Gives the table's credentials a signer, if the catalog or the user asks for one. */
ls_status ls_rest_choose_signer(struct ls_rest_table *table, const ls_store_options *given,
                                ls_error *error);

#endif
