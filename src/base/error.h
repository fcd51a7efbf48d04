/* Failing and passing failures up. The text travels in the caller's struct, which inside the
 * library is never NULL. The phase is stamped by whoever knows it first. */
#ifndef LS_BASE_ERROR_H
#define LS_BASE_ERROR_H

#include <assert.h>
#include <stdbool.h>

#include "lakescan/lakescan.h"

typedef lakescan_status ls_status;
typedef lakescan_error ls_error;

#define LS_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#define LS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define LS_TRY(call)                                                                               \
    do {                                                                                           \
        const ls_status tried_ = (call);                                                           \
        if (tried_ != LAKESCAN_OK) {                                                               \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Returns from the calling function if an allocation gave NULL or false. */
#define LS_TRY_ALLOCATE(result, error)                                                             \
    do {                                                                                           \
        if (!(result)) {                                                                           \
            return LS_OUT_OF_MEMORY(error);                                                        \
        }                                                                                          \
    } while (0)

/* Fills `error` and evaluates to `code`. A macro, so that analysers see that it is no success. */
#define LS_FAIL(error, code, ...) (ls_error_set((error), (code), __VA_ARGS__), (code))
#define LS_CORRUPT(error, ...) LS_FAIL(error, LAKESCAN_CORRUPT, __VA_ARGS__)
#define LS_INVALID(error, ...) LS_FAIL(error, LAKESCAN_INVALID_ARGUMENT, __VA_ARGS__)
#define LS_UNSUPPORTED(error, ...) LS_FAIL(error, LAKESCAN_UNSUPPORTED, __VA_ARGS__)
#define LS_OUT_OF_MEMORY(error) LS_FAIL(error, LAKESCAN_OUT_OF_MEMORY, "out of memory")

void ls_error_set(ls_error *error, ls_status code, const char *format, ...) LS_PRINTF(3);

/* Puts "context: " before the message. */
void ls_error_prefix(ls_error *error, const char *format, ...) LS_PRINTF(2);

/* Stamps `phase` on a failure that has none yet, and passes `status` through. */
static inline ls_status ls_error_in_phase(ls_status status, lakescan_phase phase, ls_error *error) {
    if (status != LAKESCAN_OK && error->phase == LAKESCAN_PHASE_NONE) {
        error->phase = phase;
    }
    return status;
}

#endif
