/* A steady clock, for measuring how long work takes. */
#ifndef LS_OS_CLOCK_H
#define LS_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t ls_clock_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

#endif
