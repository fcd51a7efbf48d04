/* Credentials, and keeping them fresh. */
#ifndef LS_STORE_REMOTE_CREDENTIALS_H
#define LS_STORE_REMOTE_CREDENTIALS_H

#include "base/arena.h"
#include "os/clock.h"
#include "store/remote/latch.h"

/* Immutable once found. Without any of the four texts or a signer, requests are anonymous. */
typedef struct ls_credentials {
    atomic_long references;
    ls_arena arena;
    const char *key_id;
    const char *key;
    const char *token;              /* a bearer token, or the session token of a key */
    const char *signature;          /* a query that grants access */
    const struct ls_signer *signer; /* a catalog that signs each request */
    const char *source;             /* where they came from, for messages */
    bool fixed;                     /* looking again would find the same */
    int64_t expires;                /* milliseconds since 1970; 0 for never */
    int64_t obtained;               /* on the steady clock */
} ls_credentials;

void ls_credentials_release(ls_credentials *credentials);

/* Blanks whatever of them a server has echoed. */
void ls_credentials_conceal(const ls_credentials *credentials, ls_error *error);

/* Holds the current credentials of one scope. Start from {.find, .state}. */
typedef struct ls_keeper {
    ls_status (*find)(void *state, const ls_runtime *runtime, ls_credentials *found,
                      ls_error *error);
    void *state;
    ls_latch latch; /* guards what follows, so that all threads share one refresh */
    ls_credentials *current;
    int64_t renew_at;     /* milliseconds since 1970 */
    int64_t failed_until; /* until then, `failure` is the answer to looking again */
    ls_error failure;
} ls_keeper;

/* Gives credentials that are not about to expire, and are not `rejected`, which may be NULL. */
ls_status ls_keeper_get(ls_keeper *keeper, const ls_runtime *runtime,
                        const ls_credentials *rejected, ls_credentials **credentials,
                        ls_error *error);
void ls_keeper_free(ls_keeper *keeper);

#endif
