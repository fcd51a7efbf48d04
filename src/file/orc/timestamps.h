/* Timestamps: seconds since 2015 began in the writer's zone, and nanoseconds. */
#ifndef LS_FILE_ORC_TIMESTAMPS_H
#define LS_FILE_ORC_TIMESTAMPS_H

#include "file/orc/values.h"

/* The arguments are those of ls_orc_values_append. Values come in the unit of their type. */
ls_status ls_orc_timestamps_read(ls_orc_values *values, size_t count, const uint64_t *keep,
                                 size_t kept, int64_t *out, ls_error *error);

/* What the timestamps of a column ask of its unit. */
typedef struct ls_orc_needs {
    bool range;  /* years that nanoseconds cannot hold */
    bool digits; /* fractions that microseconds cannot */
} ls_orc_needs;

/* Reads the rest of the stripe's values, and adds what they need. */
ls_status ls_orc_timestamps_survey(ls_orc_values *values, ls_orc_needs *needs, ls_error *error);

#endif
