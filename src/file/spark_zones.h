/* Spark rebases by a table that was made in 2020, whatever the zone database has said since. */
#ifndef LS_FILE_SPARK_ZONES_H
#define LS_FILE_SPARK_ZONES_H

#include "base/zone.h"

/* Replaces a zone that has been revised by one that is good for rebasing, and for nothing else. */
ls_status ls_spark_zone_of_2020(const ls_zone **zone, ls_arena *arena, ls_error *error);

#endif
