/* The comments are like these:
 *
 *   #Updated at 2024-03-01T01:00:00.250Z, host=...
 *   #Fri Mar 01 10:00:00 JST 2024 */
#include "table/hudi/clock.h"

#include <stdlib.h>

#include "base/calendar.h"
#include "table/hudi/properties.h"

enum { MINUTE = 60, HOUR = 3600, OFFSET_STEP = 15 * MINUTE, GREATEST_OFFSET = 14 * HOUR };

static ls_slice next_item(ls_slice *list, char separator) {
    ls_slice item = {0};
    ls_hudi_list_next(list, separator, &item);
    item.length -= ls_slice_ends_with(item, "\r") || ls_slice_ends_with(item, ",");
    return item;
}

/* Finds an ISO 8601 time among the words, in seconds since 1970. */
static bool parse_utc(ls_slice line, int64_t *seconds) {
    while (line.length > 0) {
        ls_moment moment;
        if (ls_moment_parse(next_item(&line, ' '), &moment) && moment.has_offset) {
            *seconds = (int64_t)(ls_moment_nanoseconds(moment) / LS_NANOSECONDS_PER_SECOND);
            return true;
        }
    }
    return false;
}

/* As java.util.Date prints itself. */
static bool parse_local(ls_slice line, int64_t *seconds, ls_slice *zone) {
    static const char MONTHS[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    enum { WEEKDAY, MONTH, DAY, TIME, ZONE, YEAR, WORDS };
    ls_slice words[WORDS];
    int64_t year = 0;
    int64_t day = 0;
    int64_t time = 0;
    size_t month = 0;
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = next_item(&line, ' ');
    }
    while (month < 12 && !ls_slice_equal(words[MONTH], (ls_slice){MONTHS + 3 * month, 3})) {
        month++;
    }
    if (month == 12 || words[YEAR].length != 4 || words[DAY].length != 2 ||
        !ls_slice_to_int64(words[YEAR], &year) || !ls_slice_to_int64(words[DAY], &day) ||
        !ls_time_parse(words[TIME], &time)) {
        return false;
    }
    *seconds = ls_date_to_days((ls_date){year, (int)month + 1, (int)day}) * LS_SECONDS_PER_DAY +
               time / LS_NANOSECONDS_PER_SECOND;
    *zone = words[ZONE];
    return true;
}

/* No zone from four to nine hours ahead of UTC has had summer time since Hudi 0.14, and a name
 * such as GMT+02:00 stands for a fixed offset. */
static bool is_fixed(ls_slice name, int64_t offset) {
    return (offset >= 4L * HOUR && offset <= 9L * HOUR) || ls_slice_starts_with(name, "GMT+") ||
           ls_slice_starts_with(name, "GMT-");
}

ls_status ls_hudi_clock_infer(ls_slice properties, ls_arena *arena, ls_hudi_clock *clock,
                              ls_error *error) {
    ls_slice name = {0};
    int64_t utc = 0;
    int64_t local = 0;
    while (!name.data && ls_slice_starts_with(properties, "#")) {
        const ls_slice line = next_item(&properties, '\n');
        if (!parse_local(line, &local, &name)) {
            parse_utc(line, &utc);
        }
    }
    *clock = (ls_hudi_clock){0};
    if (!name.data || ls_slice_is(name, "UTC")) {
        return LAKESCAN_OK;
    }
    /* The two were read from the clock a moment apart. */
    const int64_t offset =
        (int64_t)ls_floor_divide(local - utc + MINUTE, OFFSET_STEP) * OFFSET_STEP;
    if (llabs(offset) > GREATEST_OFFSET || llabs(local - utc - offset) > MINUTE) {
        clock->tolerance = GREATEST_OFFSET;
    } else {
        const char *zone =
            ls_arena_format(arena, "%c%02d:%02d", offset < 0 ? '-' : '+', abs((int)offset) / HOUR,
                            abs((int)offset) % HOUR / MINUTE);
        LS_TRY_ALLOCATE(zone, error);
        LS_TRY(ls_zone_load(zone, arena, &clock->zone, error));
        clock->tolerance = is_fixed(name, offset) ? 0 : HOUR;
    }
    if (clock->tolerance > 0) {
        clock->doubt = ls_arena_format(
            arena,
            "the table's instants are on its writer's clock (%.*s), whose offset from UTC is not "
            "known for every date; set time_zone to the writer's zone, such as America/Chicago",
            LS_SLICE_SHOWN(name));
        LS_TRY_ALLOCATE(clock->doubt, error);
    }
    return LAKESCAN_OK;
}
