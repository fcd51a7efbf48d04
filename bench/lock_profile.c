/* Preloaded into a program: makes it see 32 cores, and profiles its mutexes.
 *
 * At exit it prints how often the busiest mutex was taken, and for how many nanoseconds it was
 * held. Those are the holder's own processor time, so being descheduled does not count. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { CORES = 32, PLACES = 1 << 16, CLOCK_SAMPLES = 1000 };

/* But for `mutex`, an entry is guarded by the mutex that it describes. */
static struct entry {
    _Atomic(pthread_mutex_t *) mutex;
    int64_t taken;
    int64_t since;
    int64_t held;
} entries[PLACES];

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct entry *entry_of(pthread_mutex_t *mutex) {
    for (uintptr_t at = (uintptr_t)mutex / 8;; at++) {
        pthread_mutex_t *found = NULL;
        struct entry *entry = &entries[at % PLACES];
        if (atomic_compare_exchange_strong(&entry->mutex, &found, mutex) || found == mutex) {
            return entry;
        }
    }
}

/* Calls the C library's function of this name, which is found on first use. */
static int call(_Atomic(void *) *function, const char *name, pthread_mutex_t *mutex) {
    union {
        void *address;
        int (*call)(pthread_mutex_t *mutex);
    } found = {*function};
    if (!found.address) {
        *function = found.address = dlsym(RTLD_NEXT, name);
    }
    return found.call(mutex);
}

static int note_taking(pthread_mutex_t *mutex, int failure) {
    if (!failure) {
        struct entry *entry = entry_of(mutex);
        entry->taken++;
        entry->since = now();
    }
    return failure;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    static _Atomic(void *) function;
    return note_taking(mutex, call(&function, "pthread_mutex_lock", mutex));
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    static _Atomic(void *) function;
    return note_taking(mutex, call(&function, "pthread_mutex_trylock", mutex));
}

static void note_leaving(pthread_mutex_t *mutex) {
    const int64_t until = now();
    struct entry *entry = entry_of(mutex);
    entry->held += until - entry->since;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    static _Atomic(void *) function;
    note_leaving(mutex);
    return call(&function, "pthread_mutex_unlock", mutex);
}

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    union {
        void *address;
        int (*call)(pthread_cond_t *cond, pthread_mutex_t *mutex);
    } found;
    note_leaving(mutex);
    found.address = dlsym(RTLD_NEXT, "pthread_cond_wait");
    return note_taking(mutex, found.call(cond, mutex));
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
    (void)pid;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (size_t core = 0; core < CORES; core++) {
        CPU_SET_S(core, cpusetsize, cpuset);
    }
    return 0;
}

__attribute__((destructor)) static void report(void) {
    const int64_t start = now();
    for (int i = 1; i < CLOCK_SAMPLES; i++) {
        now();
    }
    const int64_t clock_cost = (now() - start) / CLOCK_SAMPLES;
    struct entry *busiest = entries;
    for (struct entry *entry = entries; entry < entries + PLACES; entry++) {
        entry->held -= entry->taken * clock_cost;
        busiest = entry->held > busiest->held ? entry : busiest;
    }
    fprintf(stderr, "%lld %lld\n", (long long)busiest->taken, (long long)busiest->held);
}
