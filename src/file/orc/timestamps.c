/* Joins seconds and nanoseconds straight in the unit wanted, so that microseconds can hold the
 * years that nanoseconds cannot. */
#include "file/orc/timestamps.h"

#include <inttypes.h>

#include "base/calendar.h"
#include "column/rebase.h"

static const int64_t START_OF_2015 = 1420070400;
static const int64_t START_OF_1900 = -2208988800;

#define BAD_FRACTION(error) LS_CORRUPT(error, "a timestamp's fraction is a second or more")

/* The low three bits count the zeros that were cut off. Arrow writes negative fractions. */
static inline bool decode_nanoseconds(uint64_t stored, int64_t *nanoseconds) {
    static const int64_t FACTORS[] = {1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    return !__builtin_mul_overflow((int64_t)stored >> 3, FACTORS[stored & 7], nanoseconds) &&
           *nanoseconds > -LS_NANOSECONDS_PER_SECOND && *nanoseconds < LS_NANOSECONDS_PER_SECOND;
}

/* Java's old time classes know no history before 1900. */
static int32_t offset_at(const ls_orc_values *values, int64_t instant) {
    return instant < START_OF_1900 && values->stripe->file->writer == LS_ORC_JAVA
               ? ls_zone_standard_offset(values->zone)
               : ls_zone_offset_at(values->zone, instant);
}

static inline int64_t fraction_in_unit(int64_t nanoseconds, int32_t scale) {
    switch (scale) {
    case 9: return nanoseconds;
    case 6: return nanoseconds / 1000 - (nanoseconds % 1000 < 0);
    default: return (int64_t)ls_floor_divide(nanoseconds, ls_power_of_ten(9 - scale));
    }
}

static int64_t epoch_of(const ls_orc_values *values) {
    return START_OF_2015 - ls_zone_offset_of_local(values->zone, START_OF_2015);
}

/* Since 1970, on the wall clock if there is one. `stored` counts from `epoch`. */
static inline ls_int128 decode_seconds(const ls_orc_values *values, int64_t epoch, int64_t stored,
                                       int64_t nanoseconds) {
    ls_int128 seconds = (ls_int128)stored + epoch;
    /* Writers round the milliseconds before 1970 towards zero to get their seconds. */
    seconds -= seconds < 0 && nanoseconds > 999999;
    return seconds + (values->zone ? offset_at(values, (int64_t)seconds) : 0);
}

ls_status ls_orc_timestamps_read(ls_orc_values *values, size_t count, const uint64_t *keep,
                                 size_t kept, int64_t *out, ls_error *error) {
    LS_ORC_BLOCK_OF(uint64_t, fractions);
    LS_TRY(ls_orc_integers_select(&values->integers, count, keep, (uint64_t *)out, error));
    LS_TRY(ls_orc_integers_select(&values->extras, count, keep, fractions, error));
    const int32_t scale = values->type.scale;
    const int64_t per_second = (int64_t)ls_power_of_ten(scale);
    const int64_t epoch = epoch_of(values);
    for (size_t i = 0; i < kept; i++) {
        int64_t nanoseconds;
        if (!decode_nanoseconds(fractions[i], &nanoseconds)) {
            return BAD_FRACTION(error);
        }
        const ls_int128 seconds = decode_seconds(values, epoch, out[i], nanoseconds);
        const ls_int128 time = seconds * per_second + fraction_in_unit(nanoseconds, scale);
        if (time != (int64_t)time) {
            return LS_UNSUPPORTED(error,
                                  "a timestamp in the year %" PRId64 " does not fit the type %s",
                                  ls_date_from_days((int64_t)(seconds / LS_SECONDS_PER_DAY)).year,
                                  ls_type_to_name(values->type).text);
        }
        out[i] = (int64_t)time;
    }
    if (values->stripe->file->hybrid_calendar) {
        ls_rebase(values->type, NULL, out, kept);
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_timestamps_survey(ls_orc_values *values, ls_orc_needs *needs, ls_error *error) {
    LS_ORC_BLOCK_OF(uint64_t, stored);
    LS_ORC_BLOCK_OF(uint64_t, fractions);
    const int64_t epoch = epoch_of(values);
    for (size_t count;;) {
        LS_TRY(ls_runtime_check(values->runtime, error));
        LS_TRY(ls_orc_integers_peek(&values->integers, &count, error));
        if (count == 0) {
            return LAKESCAN_OK;
        }
        LS_TRY(ls_orc_integers_read(&values->integers, count, stored, error));
        LS_TRY(ls_orc_integers_read(&values->extras, count, fractions, error));
        for (size_t i = 0; i < count; i++) {
            int64_t nanoseconds;
            if (!decode_nanoseconds(fractions[i], &nanoseconds)) {
                return BAD_FRACTION(error);
            }
            const ls_int128 seconds =
                decode_seconds(values, epoch, (int64_t)stored[i], nanoseconds);
            const ls_int128 time = seconds * LS_NANOSECONDS_PER_SECOND + nanoseconds;
            needs->range |= time != (int64_t)time;
            needs->digits |= nanoseconds % 1000 != 0;
        }
    }
}
