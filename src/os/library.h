/* Shared libraries that are loaded at run time. Their symbols stay private to whoever asks. */
#ifndef LS_OS_LIBRARY_H
#define LS_OS_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

typedef enum ls_loading {
    LS_LOAD_LAZILY,  /* what it calls is looked up when it is first called */
    LS_LOAD_FOR_GOOD /* that is looked up at once, and closing does not unload it */
} ls_loading;

/* Both give NULL on failure, and ls_library_failure then tells this thread why. */
void *ls_library_open(const char *file, ls_loading loading);
void *ls_library_symbol(void *library, const char *name);
const char *ls_library_failure(void);

void ls_library_close(void *library);

/* Whether the file `name` lies beside the program or shared library that holds this code. */
bool ls_library_find_beside(const char *name, char *path, size_t size);

#endif
