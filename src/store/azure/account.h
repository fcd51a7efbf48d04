/* Azure storage accounts: which one the settings mean, and credentials for it. */
#ifndef LS_STORE_AZURE_ACCOUNT_H
#define LS_STORE_AZURE_ACCOUNT_H

#include "store/remote/stores.h"

#define LS_AZURE_RESOURCE "https://storage.azure.com/"

/* Finds the site's account and endpoint. */
ls_status ls_azure_settle(ls_stores *stores, const ls_address *address, ls_site *site,
                          ls_error *error);

/* A key or a SAS is taken only for the account that it belongs to. */
ls_status ls_azure_take(ls_search *search, const ls_store_options *options, bool *taken);

/* Whether azure_credential_type lets this type of credentials be taken from `options`. As a
 * variable, it does not rule out the settings. */
bool ls_azure_allows(const ls_stores *stores, const ls_store_options *options, const char *type);

/* Asks the identity of the machine or the service that we run on. Unless it is `required`, the
 * search goes on where there is none. */
ls_status ls_azure_use_managed_identity(ls_search *search, bool required);

/* Tokens from Microsoft Entra ID, in the order of Azure's default credential. */
ls_status ls_azure_search(ls_search *search);

#endif
