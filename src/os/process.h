/* This process, and programs that it runs. */
#ifndef LS_OS_PROCESS_H
#define LS_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* Never 0. A forked child has another. */
int ls_process_id(void);

/* An environment variable, or NULL; always NULL with more rights than the user who set it has. */
const char *ls_process_trusted_variable(const char *name);

/* All environment variables, as NAME=VALUE. The list ends with NULL. */
char *const *ls_process_variables(void);

/* A program whose standard output is read. */
typedef struct ls_child {
    int id;
    int output;    /* the pipe's reading end; -1 once it is closed */
    bool ended;    /* the program has */
    bool finished; /* it has ended, and what it printed has been read */
    int status;    /* once it has ended: its exit status, or 128 plus the signal that ended it */
} ls_child;

/* Looks for arguments[0] on the PATH. It gets no input, and our standard error only if
 * `shows_errors`. Returns an error number, or 0; only then must the child be closed. */
int ls_child_start(ls_child *child, const char *const *arguments, bool shows_errors);

/* Waits a while for output, and returns how many bytes came. Call it until `finished`. */
size_t ls_child_read(ls_child *child, void *out, size_t size, int milliseconds);

/* Kills the program if it still runs. */
void ls_child_close(ls_child *child);

#endif
