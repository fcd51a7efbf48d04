/* Signing requests to a catalog with the user's AWS identity. */
#ifndef LS_CATALOG_SIGV4_H
#define LS_CATALOG_SIGV4_H

#include "store/net/http.h"
#include "store/options.h"
#include "store/remote/credentials.h"

/* Start from {0}, or with the region that the catalog's URL names. It must not move. */
typedef struct ls_catalog_sigv4 {
    const char *service; /* NULL until it is open */
    const char *region;
    ls_arena arena;
    ls_store_options options;
    ls_keeper keeper;
} ls_catalog_sigv4;

/* It makes no request. `service` must outlive it. Glue's endpoint is appended to `glue_endpoint`,
 * unless that is NULL. */
ls_status ls_catalog_sigv4_open(ls_catalog_sigv4 *sigv4, const ls_runtime *runtime,
                                const char *service, ls_text *glue_endpoint, ls_error *error);
void ls_catalog_sigv4_free(ls_catalog_sigv4 *sigv4);

/* `keys` are the keeper's. `target` may be NULL. Any Authorization header is renamed. */
void ls_catalog_sigv4_sign(const ls_catalog_sigv4 *sigv4, const ls_credentials *keys,
                           const char *target, ls_http_message *message);

#endif
