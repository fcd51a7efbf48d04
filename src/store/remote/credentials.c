#include "store/remote/credentials.h"

#include <stdlib.h>

#include "os/clock.h"
#include "store/net/http.h"

enum { MARGIN_MILLISECONDS = 5 * 60 * 1000, REST_MILLISECONDS = 1000 };

void ls_credentials_release(ls_credentials *credentials) {
    if (credentials && atomic_fetch_sub(&credentials->references, 1) == 1) {
        ls_arena_free(&credentials->arena);
        free(credentials);
    }
}

void ls_credentials_conceal(const ls_credentials *credentials, ls_error *error) {
    if (credentials) {
        ls_error_conceal(error, credentials->key);
        ls_error_conceal(error, credentials->token);
        ls_error_conceal(error, credentials->signature);
    }
}

static ls_status renew(ls_keeper *keeper, const ls_runtime *runtime, ls_error *error) {
    if (ls_wall_clock() < keeper->failed_until) {
        *error = keeper->failure;
        return error->code;
    }
    ls_credentials *found = calloc(1, sizeof *found);
    LS_TRY_ALLOCATE(found, error);
    found->references = 1;
    const ls_status status = keeper->find(keeper->state, runtime, found, error);
    const int64_t now = ls_wall_clock();
    if (status != LAKESCAN_OK) {
        ls_credentials_release(found);
        /* A missing token file must not pass for a missing table. */
        error->code =
            status == LAKESCAN_NOT_FOUND || status == LAKESCAN_CORRUPT ? LAKESCAN_DENIED : status;
        keeper->failure = *error;
        keeper->failed_until = status == LAKESCAN_CANCELLED ? 0 : now + REST_MILLISECONDS;
        return error->code;
    }
    ls_credentials *old = keeper->current;
    found->obtained = ls_clock_nanoseconds();
    keeper->renew_at = !found->expires        ? INT64_MAX
                       : found->expires > now ? found->expires - LS_MIN((found->expires - now) / 2,
                                                                        MARGIN_MILLISECONDS)
                                              : now + REST_MILLISECONDS;
    keeper->current = found;
    ls_credentials_release(old);
    return LAKESCAN_OK;
}

ls_status ls_keeper_get(ls_keeper *keeper, const ls_runtime *runtime,
                        const ls_credentials *rejected, ls_credentials **credentials,
                        ls_error *error) {
    LS_TRY(ls_latch_take(&keeper->latch, runtime, error));
    ls_status status = LAKESCAN_OK;
    if (!keeper->current || keeper->current == rejected) {
        status = renew(keeper, runtime, error);
    } else if (ls_wall_clock() >= keeper->renew_at) {
        status = renew(keeper, runtime, error);
        /* The old ones serve while they last. */
        status = ls_wall_clock() < keeper->current->expires ? LAKESCAN_OK : status;
    }
    if (status == LAKESCAN_OK && keeper->current) {
        *credentials = keeper->current;
        keeper->current->references++;
    }
    ls_latch_give(&keeper->latch);
    return status;
}

void ls_keeper_free(ls_keeper *keeper) {
    ls_credentials_release(keeper->current);
    keeper->current = NULL;
}
