#include "os/quota.h"

#include <sched.h>
#include <unistd.h>

ls_quota ls_quota_of_process(void) {
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return (ls_quota){cores > 0 ? cores : 1, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
}
