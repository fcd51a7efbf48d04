/* Python's own SIGINT handler only sets a flag, which nothing reads while a call blocks. So ours
 * stands in front of it for as long as some thread waits for the library, and cancels that work. */
#include "blocking.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "bridge.h"

/* A thread that finds no free place goes unwatched. */
enum { MOST_WATCHED = 256 };

static py_watched watched[MOST_WATCHED];
static atomic_bool handling; /* the handler is running, and may hold a flag of `watched` */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static size_t watched_count;
static struct sigaction previous;
static int (*holds_gil)(void); /* PyGILState_Check, which is not in the stable ABI; may be NULL */

static void interrupt(int number, siginfo_t *info, void *context) {
    if (atomic_exchange(&handling, true)) {
        /* A second signal, or a handler that was put in front of ours and is now behind it too. */
        PyErr_SetInterrupt();
        return;
    }
    /* Python hears first, so that whoever sees cancelled work finds KeyboardInterrupt due. */
    if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, info, context);
    } else {
        previous.sa_handler(number);
    }
    for (size_t i = 0; i < MOST_WATCHED; i++) {
        volatile int *flag = watched[i];
        if (flag) {
            *flag = true;
        }
    }
    handling = false;
}

static void install(void) {
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) == 0 && action.sa_sigaction != interrupt &&
        action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
        previous = action;
        action.sa_sigaction = interrupt;
        action.sa_flags |= SA_SIGINFO;
        sigaction(SIGINT, &action, NULL);
    }
}

static void uninstall(void) {
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) == 0 && action.sa_sigaction == interrupt) {
        sigaction(SIGINT, &previous, NULL);
    }
}

py_watched *py_watch(volatile int *flag) {
    py_watched *place = NULL;
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; !place && i < MOST_WATCHED; i++) {
        place = watched[i] ? NULL : &watched[i];
    }
    if (place) {
        *place = flag;
        watched_count++;
        install(); /* each time, since Python's own may have been put back meanwhile */
    }
    pthread_mutex_unlock(&mutex);
    return place;
}

void py_unwatch(py_watched *place, const volatile int *flag) {
    if (!place) {
        return;
    }
    pthread_mutex_lock(&mutex);
    if (*place == flag) { /* else a fork has emptied it */
        *place = NULL;
        if (--watched_count == 0) {
            uninstall();
        }
    }
    pthread_mutex_unlock(&mutex);
    while (handling) {
        sched_yield();
    }
}

static void start_child(void) {
    pthread_mutex_init(&mutex, NULL);
    for (size_t i = 0; i < MOST_WATCHED; i++) {
        watched[i] = NULL;
    }
    watched_count = 0;
    handling = false;
    uninstall();
}

void py_blocking_prepare(void) {
    *(void **)&holds_gil = dlsym(RTLD_DEFAULT, "PyGILState_Check");
    pthread_atfork(NULL, NULL, start_child);
}

bool py_blocking_choose(py_handle *handle, py_handle **watched_handle) {
    const int cancels = py_call("interrupt_cancels", PyTuple_New(0));
    *watched_handle = cancels > 0 ? handle : NULL;
    return cancels >= 0;
}

py_blocking py_blocking_begin(py_handle *handle) {
    py_blocking blocking = {.flag = handle ? &handle->interrupted : NULL};
    blocking.watch = handle ? py_watch(blocking.flag) : NULL;
    /* Taking the GIL just to drop it would be right too, but would wait for other threads. */
    if (Py_IsInitialized() && (!holds_gil || holds_gil())) {
        blocking.gil = PyGILState_Ensure();
        blocking.thread = PyEval_SaveThread();
    }
    return blocking;
}

void py_blocking_end(py_blocking blocking) {
    py_unwatch(blocking.watch, blocking.flag);
    if (blocking.thread) {
        PyEval_RestoreThread(blocking.thread);
        PyGILState_Release(blocking.gil);
    }
}
