/* Doing something once in a process, however many threads ask. */
#ifndef LS_OS_ONCE_H
#define LS_OS_ONCE_H

#include <pthread.h>

typedef pthread_once_t ls_once;

#define LS_ONCE_INIT PTHREAD_ONCE_INIT

/* Returns when `run` has, in this thread or in another. */
static inline void ls_once_run(ls_once *once, void (*run)(void)) {
    pthread_once(once, run);
}

#endif
