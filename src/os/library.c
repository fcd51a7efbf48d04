#include "os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *ls_library_open(const char *file, ls_loading loading) {
    return dlopen(file,
                  RTLD_LOCAL | (loading == LS_LOAD_LAZILY ? RTLD_LAZY : RTLD_NOW | RTLD_NODELETE));
}

void *ls_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

const char *ls_library_failure(void) {
    const char *reason = dlerror();
    return reason ? reason : "it cannot be loaded";
}

void ls_library_close(void *library) {
    dlclose(library);
}

bool ls_library_find_beside(const char *name, char *path, size_t size) {
    static const char PROGRAM[] = "/proc/self/exe";
    Dl_info info;
    struct link_map *map = NULL;
    char own[PATH_MAX];
    /* Any address of ours tells which file we are in. */
    if (!dladdr1(PROGRAM, &info, (void **)&map, RTLD_DL_LINKMAP) ||
        !realpath(*map->l_name ? map->l_name : PROGRAM, own)) {
        return false;
    }
    const int folder = (int)(strrchr(own, '/') - own);
    return (size_t)snprintf(path, size, "%.*s/%s", folder, own, name) < size &&
           access(path, F_OK) == 0;
}
