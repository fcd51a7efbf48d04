/* How the package hands a scan to an engine's compiled adapter: in a capsule named
 * "lakescan_source". The adapter copies the structure and retains `state`. It calls the package's
 * own copy of the library, so both wheels come from one release.
 *
 * Any thread may call these functions, with the GIL or without it. They may take it. */
#ifndef LAKESCAN_SOURCE_H
#define LAKESCAN_SOURCE_H

#include "lakescan/lakescan.h"

typedef struct lakescan_source {
    lakescan_scan *scan; /* to derive scans from; `state` holds it */
    void *state;         /* must outlive all that is derived: it holds the callbacks */
    void (*retain)(void *state);
    void (*release)(void *state);
    /* Call it before reading a derived scan. Python's `metrics` and `cancel` then mean that one. */
    void (*started)(void *state, lakescan_scan *derived);
} lakescan_source;

/* In a capsule named "lakescan_ctrl_c". From the one call to the other, Ctrl-C
 * sets `flag`. `watch` gives NULL if it is not to stop what this thread starts. */
typedef struct lakescan_ctrl_c {
    void *(*watch)(volatile int *flag);
    void (*unwatch)(void *place, volatile int *flag);
} lakescan_ctrl_c;

#endif
