#include "base/library.h"

#include <string.h>

#include "os/library.h"

static bool fill(void *library, const char *const *functions, char *table) {
    for (; *functions; functions++, table += sizeof(void *)) {
        void *address = ls_library_symbol(library, *functions);
        if (!address) {
            return false;
        }
        memcpy(table, &address, sizeof address);
    }
    return true;
}

void ls_library_load(const char *const *files, const char *const *functions, void *table,
                     const char *users, const char *package, ls_error *failure) {
    for (; *files; files++) {
        void *library = **files ? ls_library_open(*files, LS_LOAD_LAZILY) : NULL;
        if (library && fill(library, functions, table)) {
            failure->code = LAKESCAN_OK;
            return;
        }
        if (**files && failure->code == LAKESCAN_OK) {
            ls_error_set(failure, LAKESCAN_UNSUPPORTED,
                         "%s need the library %s, which is in Debian's package %s: %s", users,
                         *files, package, ls_library_failure());
        }
        if (library) {
            ls_library_close(library);
        }
    }
}
