/* A plan's statistics. Part of lakescan.h, which is the header to include. */
#ifndef LAKESCAN_STATISTICS_H
#define LAKESCAN_STATISTICS_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif
