/* Shared libraries that are loaded on first use, so that local reads do not pay for them. Their
 * tables of functions are the only global state, and never change once they are filled. */
#ifndef LS_BASE_LIBRARY_H
#define LS_BASE_LIBRARY_H

#include "base/error.h"

/* For lists of functions: a member of a table, and its name beside it. */
#define LS_FUNCTION_MEMBER(name) __typeof__(name) *name##_;
#define LS_FUNCTION_NAME(name) #name,

/* Fills `table`, a struct of function pointers, from the first of `files` that has all `functions`.
 * Both lists end with NULL, and empty names are passed over. If none does, `failure` says that
 * `users`, such as "remote files", need the library, and names Debian's `package` of it. */
void ls_library_load(const char *const *files, const char *const *functions, void *table,
                     const char *users, const char *package, ls_error *failure);

/* Passes on what ls_library_load left in `failure`. */
static inline ls_status ls_library_check(const ls_error *failure, ls_error *error) {
    if (failure->code != LAKESCAN_OK) {
        *error = *failure;
    }
    return failure->code;
}

#endif
