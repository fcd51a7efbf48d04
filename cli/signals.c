/* Ending on a signal. The handler does not unwind: the main thread may be blocked in a write or
 * a slow read, and only the temporary file and the status line would outlast the process. */
#include "signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "console.h"

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
static _Atomic(const char *) temporary_path;

static void end_process(int number) {
    const char *path = temporary_path;
    if (path) {
        unlink(path);
    }
    cli_console_abandon_status();
    /* Dying of the signal, unlike exiting, makes a shell stop its loop too. */
    signal(number, SIG_DFL);
    raise(number);
}

void cli_signals_install(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < LS_COUNT(ending_signals); i++) {
        struct sigaction action;
        /* A signal that the caller ignores, as nohup does, stays ignored. */
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            action = (struct sigaction){.sa_handler = end_process};
            sigemptyset(&action.sa_mask);
            sigaction(ending_signals[i], &action, NULL);
        }
    }
}

int cli_signals_create_temporary(char *path) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int descriptor = mkstemp(path);
    const int reason = errno;
    if (descriptor >= 0) {
        temporary_path = path;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = reason;
    return descriptor;
}

void cli_signals_forget_temporary(void) {
    temporary_path = NULL;
}
