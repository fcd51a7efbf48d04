#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int ls_process_id(void) {
    return getpid();
}

char *const *ls_process_variables(void) {
    static char *const NONE[] = {NULL};
    return environ ? environ : NONE;
}

const char *ls_process_trusted_variable(const char *name) {
    return secure_getenv(name);
}

static int spawn(const char *const *arguments, bool shows_errors, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!shows_errors) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    /* A worker has all signals blocked, which the program would inherit. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int failure =
        posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int ls_child_start(ls_child *child, const char *const *arguments, bool shows_errors) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    *child = (ls_child){.output = ends[0]};
    const int failure = spawn(arguments, shows_errors, ends[1], &child->id);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
    }
    return failure;
}

static void notice_end(ls_child *child) {
    int outcome = 0;
    child->ended = waitpid(child->id, &outcome, WNOHANG) != 0;
    child->status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
}

/* The end of the program counts, not that of the pipe, which one that it started may hold open. */
size_t ls_child_read(ls_child *child, void *out, size_t size, int milliseconds) {
    struct pollfd waiting = {child->output, POLLIN, 0};
    if (poll(&waiting, 1, child->ended ? 0 : milliseconds) > 0) {
        const ssize_t got = read(child->output, out, size);
        if (got == 0) {
            close(child->output);
            child->output = -1;
        }
        return got > 0 ? (size_t)got : 0;
    }
    child->finished = child->ended;
    if (!child->ended) {
        notice_end(child);
    }
    return 0;
}

void ls_child_close(ls_child *child) {
    if (child->output >= 0) {
        close(child->output);
    }
    if (!child->ended && waitpid(child->id, NULL, WNOHANG) == 0) {
        kill(child->id, SIGKILL);
        waitpid(child->id, NULL, 0);
    }
}
