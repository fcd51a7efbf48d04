/* Threads, and the means to make them wait for each other. */
#ifndef LS_OS_THREAD_H
#define LS_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_t ls_thread;
typedef pthread_mutex_t ls_mutex;
typedef pthread_cond_t ls_condition;

/* The thread takes no signals, which are for the program's own threads. False if it can't start. */
bool ls_thread_start(ls_thread *thread, void *(*run)(void *state), void *state);

static inline void ls_thread_join(ls_thread thread) {
    pthread_join(thread, NULL);
}

/* The number of the processor that this thread is on at the moment. */
unsigned ls_thread_processor(void);

/* Lets another thread have this processor, if one is waiting for it. */
void ls_thread_yield(void);

static inline void ls_mutex_start(ls_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

static inline void ls_mutex_free(ls_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

/* Tries for a moment before it sleeps, since most mutexes are held only briefly. */
void ls_mutex_lock(ls_mutex *mutex);

static inline void ls_mutex_unlock(ls_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

static inline void ls_condition_start(ls_condition *condition) {
    pthread_cond_init(condition, NULL);
}

static inline void ls_condition_free(ls_condition *condition) {
    pthread_cond_destroy(condition);
}

/* It may return without cause, so call it in a loop. */
static inline void ls_condition_wait(ls_condition *condition, ls_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

static inline void ls_condition_wake_one(ls_condition *condition) {
    pthread_cond_signal(condition);
}

static inline void ls_condition_wake_all(ls_condition *condition) {
    pthread_cond_broadcast(condition);
}

#endif
