#include "os/thread.h"

#include <sched.h>
#include <signal.h>

enum { LOCK_TRIES = 100, STACK_BYTES = 4 << 20 };

bool ls_thread_start(ls_thread *thread, void *(*run)(void *state), void *state) {
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(thread, &attributes, run, state) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

unsigned ls_thread_processor(void) {
    return (unsigned)sched_getcpu();
}

void ls_thread_yield(void) {
    sched_yield();
}

void ls_mutex_lock(ls_mutex *mutex) {
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (pthread_mutex_trylock(mutex) == 0) {
            return;
        }
    }
    pthread_mutex_lock(mutex);
}
