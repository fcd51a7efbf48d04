/* Tasks, for an engine's own threads. Part of lakescan.h, which is the header to include. */
#ifndef LAKESCAN_TASKS_H
#define LAKESCAN_TASKS_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif
