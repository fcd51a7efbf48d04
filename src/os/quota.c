#include "os/quota.h"

#include <sched.h>
#include <unistd.h>

static int64_t allowed_cores(void) {
    /* One set holds 1,024 processors, and the kernel refuses a mask smaller than its own. */
    cpu_set_t allowed[32];
    const long cores = sched_getaffinity(0, sizeof allowed, allowed) == 0
                           ? CPU_COUNT_S(sizeof allowed, allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? cores : 1;
}

ls_quota ls_quota_of_process(void) {
    const int64_t pages = sysconf(_SC_PHYS_PAGES);
    const int64_t memory = pages > 0 ? pages * sysconf(_SC_PAGESIZE) : INT64_MAX;
    return ls_quota_within_cgroups((ls_quota){allowed_cores(), memory}, "");
}
