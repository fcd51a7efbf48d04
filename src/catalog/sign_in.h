/* How the user proves who they are to a catalog, by the setting auth.type. */
#ifndef LS_CATALOG_SIGN_IN_H
#define LS_CATALOG_SIGN_IN_H

#include "catalog/client.h"

/* Sets the client's `auth` and its keeper, from its options. */
ls_status ls_sign_in_choose(ls_catalog_client *client, ls_error *error);

/* Whether auth.type asks for SigV4. */
bool ls_sign_in_names_sigv4(const ls_store_options *options);

/* Adds the Authorization header, if there is a token. */
void ls_sign_in_authorize(const ls_catalog_client *client, const ls_credentials *credentials,
                          ls_http_message *message);

/* Adds to a failure what the token server was not told. */
void ls_sign_in_explain(const ls_catalog_client *client, ls_status status, ls_error *error);

#endif
