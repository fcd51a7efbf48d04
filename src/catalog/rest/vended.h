/* The credentials in one of a catalog's `config` objects, under the keys of Iceberg's Java client
 * and of pyiceberg. */
#ifndef LS_CATALOG_REST_VENDED_H
#define LS_CATALOG_REST_VENDED_H

#include "base/json.h"
#include "store/address.h"

/* Whom credentials are wanted for. */
typedef struct ls_recipient {
    ls_store_kind kind;
    ls_slice account; /* Azure's; without data, any */
    bool own;         /* it is the table's, which keys that name no account are for */
} ls_recipient;

/* The slices point into the config. */
typedef struct ls_vended {
    ls_slice values[LS_OPTION_COUNT]; /* empty where it has none */
    int64_t expires;                  /* milliseconds since 1970; 0 for never */
    bool usable;                      /* they end a search for credentials */
} ls_vended;

/* `config` may be NULL. */
ls_vended ls_vended_in(const ls_json *config, const ls_recipient *recipient);

/* Where the config says that an Azure account is served; empty if that is at Microsoft's host. */
ls_slice ls_vended_azure_endpoint(const ls_json *config, const ls_recipient *recipient);

#endif
