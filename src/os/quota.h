/* How much of the machine this process may use. */
#ifndef LS_OS_QUOTA_H
#define LS_OS_QUOTA_H

#include <stdint.h>

typedef struct ls_quota {
    int64_t cores;  /* at least 1 */
    int64_t memory; /* bytes */
} ls_quota;

/* The least of what the machine has, the affinity mask allows and the control groups give. It
 * reads a few small files each time, since limits can change. */
ls_quota ls_quota_of_process(void);

/* Lowers `quota` to the limits of this process's control groups and of their ancestors. `root`
 * stands before every path, and is "" but in tests. What cannot be read limits nothing. */
ls_quota ls_quota_within_cgroups(ls_quota quota, const char *root);

#endif
