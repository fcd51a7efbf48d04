/* Filters built from typed values. Part of lakescan.h, which is the header to include. */
#ifndef LAKESCAN_FILTER_H
#define LAKESCAN_FILTER_H

#include "lakescan.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif
