/* Which store a location is in, and where there. Each store goes by several schemes. */
#ifndef LS_STORE_ADDRESS_H
#define LS_STORE_ADDRESS_H

#include "base/arena.h"
#include "store/options.h"

typedef enum ls_store_kind {
    LS_STORE_LOCAL,
    LS_STORE_UNKNOWN,
    LS_STORE_WEB,
    LS_STORE_S3, /* the clouds, from here on */
    LS_STORE_AZURE,
    LS_STORE_GCS,
    LS_STORE_KINDS
} ls_store_kind;

typedef struct ls_address {
    ls_store_kind kind;
    ls_slice root;    /* the location up to the slash before the key */
    ls_slice bucket;  /* or container; on the web, the same as `root` */
    ls_slice host;    /* Azure's, if the location names it */
    ls_slice account; /* that host's first label */
    const char *key;  /* the rest, which may be empty */
} ls_address;

ls_address ls_address_of(const char *location);

static inline bool ls_address_is_remote(const ls_address *address) {
    return address->kind >= LS_STORE_WEB;
}

/* Whether both are in one bucket, however they name it. */
bool ls_address_same_bucket(const ls_address *a, const ls_address *b);

/* Whether Microsoft serves storage at this host. */
bool ls_is_azure_host(ls_slice host);

/* The value of that name among an Azure connection string's pairs; without data if it has none. */
ls_slice ls_connection_string_part(ls_slice text, const char *name);

/* Fails if a table whose metadata comes from `origin`, which may be NULL, may not name `location`.
 */
ls_status ls_address_check_reach(const char *origin, const char *location, ls_error *error);

/* Turns a location that the user gave into the library's form, and sets it as the origin in
 * `options`. A URL's query may be a secret, so it moves there too. */
ls_status ls_address_from_user(const char *given, ls_store_options *options, ls_arena *arena,
                               const char **location, ls_error *error);

/* A text that is the same for all forms of `location`: relative if it lies in `folder`. It
 * points into `location` or `scratch`. */
ls_slice ls_address_identity(const char *folder, const char *location, ls_text *scratch);

#endif
