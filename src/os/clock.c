#include "os/clock.h"

enum { SECOND = 1000000000 };

static int64_t wall_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t ls_wall_clock(void) {
    return wall_nanoseconds() / 1000000;
}

struct tm ls_clock_utc(int64_t milliseconds) {
    struct tm parts = {0};
    gmtime_r(&(time_t){milliseconds / 1000}, &parts);
    return parts;
}

void ls_sleep(int64_t nanoseconds) {
    nanosleep(&(struct timespec){nanoseconds / SECOND, nanoseconds % SECOND}, NULL);
}

void ls_condition_wait_for(ls_condition *condition, ls_mutex *mutex, int64_t nanoseconds) {
    const int64_t end = wall_nanoseconds() + nanoseconds;
    pthread_cond_timedwait(condition, mutex, &(struct timespec){end / SECOND, end % SECOND});
}
