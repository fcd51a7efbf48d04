/* The clock that a table's instants are on. Unless it is UTC, Hudi does not record its zone, but
 * the two comments atop hoodie.properties give one moment both in UTC and on that clock. */
#ifndef LS_TABLE_HUDI_CLOCK_H
#define LS_TABLE_HUDI_CLOCK_H

#include "base/zone.h"

/* {0} is UTC. */
typedef struct ls_hudi_clock {
    const ls_zone *zone;
    int32_t tolerance; /* the seconds by which `zone` may be off, as in another season */
    const char *doubt; /* says so, and what to do; NULL if `zone` is exact */
} ls_hudi_clock;

/* Takes the text of hoodie.properties. Without the comments, the clock is taken for UTC. */
ls_status ls_hudi_clock_infer(ls_slice properties, ls_arena *arena, ls_hudi_clock *clock,
                              ls_error *error);

#endif
