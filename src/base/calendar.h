/* The proleptic Gregorian calendar and ISO 8601 text. Nothing here looks at the host's zone. */
#ifndef LS_BASE_CALENDAR_H
#define LS_BASE_CALENDAR_H

#include "base/int128.h"
#include "base/text.h"

enum { LS_SECONDS_PER_DAY = 86400, LS_NANOSECONDS_PER_SECOND = 1000000000 };

enum { LS_DAYS_BEFORE_1970 = 719468 }; /* from 0000-03-01 */

typedef struct ls_date {
    int64_t year; /* 0 is 1 BC */
    int month;    /* 1 to 12 */
    int day;      /* 1 to 31 */
} ls_date;

/* Days since 1970-01-01. A day past its month's end runs on into the next month. */
int64_t ls_date_to_days(ls_date date);

/* Divides by a positive number, rounding down, so that the remainder is never negative. */
static inline int64_t ls_floor_split(int64_t value, int64_t divisor, int64_t *remainder) {
    const bool below = value % divisor < 0;
    *remainder = value % divisor + (below ? divisor : 0);
    return value / divisor - below;
}

/* Inline, since an export calls it for each value. */
static inline ls_date ls_date_from_days(int64_t days) {
    /* Years are counted from 1 March, so that a leap day is the last day of its year, of its four
     * years, of its century and of its era of 400 years. */
    enum { ERA_DAYS = 146097, FOUR_YEAR_DAYS = 1461 };
    int64_t day_of_era;
    const int64_t era = ls_floor_split(days + LS_DAYS_BEFORE_1970, ERA_DAYS, &day_of_era);
    const uint32_t era_quarters = 4 * (uint32_t)day_of_era + 3;
    const uint32_t century_quarters = era_quarters % ERA_DAYS | 3;
    const uint32_t day_of_year = century_quarters % FOUR_YEAR_DAYS / 4;
    /* From March on, every five months have 153 days. */
    const uint32_t month_fifths = 5 * day_of_year + 2;
    const uint32_t month = month_fifths / 153 + 3;
    const bool next_year = month > 12;
    const uint32_t year_of_era = era_quarters / ERA_DAYS * 100 + century_quarters / FOUR_YEAR_DAYS;
    return (ls_date){era * 400 + year_of_era + next_year, (int)(next_year ? month - 12 : month),
                     (int)(month_fifths % 153 / 5 + 1)};
}

/* A date with an optional time and offset, as it was written. */
typedef struct ls_moment {
    int64_t days;        /* since 1970-01-01 */
    int64_t nanoseconds; /* since that day's midnight */
    int32_t offset;      /* seconds east of UTC; 0 unless `has_offset` */
    bool has_time;       /* more than a date was given */
    bool has_offset;     /* it ended in Z, UTC or an offset */
} ls_moment;

/* [+-]YYYY-MM-DD, then optionally T or a space, HH:MM[:SS[.fffffffff]], and Z, UTC or
 * +HH[[:]MM[:SS]]. False for anything else, and for a date that does not exist. */
bool ls_moment_parse(ls_slice text, ls_moment *moment);

/* HH:MM[:SS[.fffffffff]] as nanoseconds since midnight. */
bool ls_time_parse(ls_slice text, int64_t *nanoseconds);

/* +H[H], +HH:MM[:SS] or +HHMM[SS], with either sign, as seconds east of UTC. */
bool ls_offset_parse(ls_slice text, int32_t *seconds);

/* Nanoseconds since 1970-01-01 00:00 UTC. */
static inline ls_int128 ls_moment_nanoseconds(ls_moment moment) {
    return ((ls_int128)moment.days * LS_SECONDS_PER_DAY - moment.offset) *
               LS_NANOSECONDS_PER_SECOND +
           moment.nanoseconds;
}

/* These append what the parsers above read back; a fraction comes only where there is one. */
void ls_date_format(int64_t days, ls_text *out);
void ls_time_format(int64_t nanoseconds, ls_text *out);
void ls_timestamp_format(ls_int128 nanoseconds, bool utc, ls_text *out);

#endif
