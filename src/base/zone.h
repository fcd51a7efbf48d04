/* Time zones: UTC, fixed offsets, and names from the system's zone database. */
#ifndef LS_BASE_ZONE_H
#define LS_BASE_ZONE_H

#include "base/arena.h"

/* Immutable. Wherever one is taken, NULL means UTC. */
typedef struct ls_zone ls_zone;

/* "UTC" and its aliases give NULL without touching the database. Also takes "+02:00", "GMT+2" and
 * "Europe/Paris", and Java's own ids such as "PST". The name may come from an untrusted file. */
ls_status ls_zone_load(const char *name, ls_arena *arena, const ls_zone **zone, ls_error *error);

/* The name that it was loaded by. */
const char *ls_zone_name(const ls_zone *zone);

typedef struct ls_zone_step {
    int64_t instant; /* in seconds since 1970 */
    int32_t offset;  /* from then on */
} ls_zone_step;

/* A zone without a name, whose offset is `first` until the steps. NULL when memory is out. */
const ls_zone *ls_zone_create(int32_t standard, int32_t first, const ls_zone_step *steps,
                              size_t count, ls_arena *arena);

/* Seconds east of UTC at an instant, given in seconds since 1970. */
int32_t ls_zone_offset_at(const ls_zone *zone, int64_t instant);

/* Seconds east of UTC for a wall-clock time. As in java.time, a time in a gap or an overlap gets
 * the offset from before the change. */
int32_t ls_zone_offset_of_local(const ls_zone *zone, int64_t local);

/* The standard (winter) offset under the zone's latest rule: Java's raw offset. */
int32_t ls_zone_standard_offset(const ls_zone *zone);

#endif
