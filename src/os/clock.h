/* Clocks, and waiting for time to pass. */
#ifndef LS_OS_CLOCK_H
#define LS_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "os/thread.h"

/* A steady clock, for measuring how long work takes. */
static inline int64_t ls_clock_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Milliseconds since 1970. It jumps when the system's time is set. */
int64_t ls_wall_clock(void);

/* The date and time in UTC of such a reading. */
struct tm ls_clock_utc(int64_t milliseconds);

/* Both may return early. */
void ls_sleep(int64_t nanoseconds);
void ls_condition_wait_for(ls_condition *condition, ls_mutex *mutex, int64_t nanoseconds);

#endif
