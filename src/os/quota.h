/* How much of the machine this process may use. */
#ifndef LS_OS_QUOTA_H
#define LS_OS_QUOTA_H

#include <stdint.h>

typedef struct ls_quota {
    int64_t cores;  /* at least 1 */
    int64_t memory; /* bytes */
} ls_quota;

ls_quota ls_quota_of_process(void);

#endif
