#include "file/spark_zones.h"

#include "base/zone_alias.h"

enum { MOST_STEPS = 2 };

/* The zones whose standard offset, or history before 1900, has been revised up to version 2025b. */
static const struct {
    const char *names; /* between spaces */
    int32_t standard;  /* the offset in 2020 */
    int32_t first;     /* the local mean time */
    size_t step_count;
    ls_zone_step steps[MOST_STEPS]; /* before 1900 */
} REVISED[] = {
    {"Africa/Blantyre Africa/Bujumbura Africa/Gaborone Africa/Harare Africa/Kigali "
     "Africa/Lubumbashi Africa/Lusaka Africa/Maputo",
     7200,
     7820,
     0,
     {{0}}},
    {"Africa/Windhoek", 7200, 4104, 1, {{-2458170504, 5400}}},
    {"America/Asuncion", -14400, -13840, 0, {{0}}},
    {"America/Chihuahua", -25200, -25460, 0, {{0}}},
    {"America/Godthab America/Nuuk", -10800, -12416, 0, {{0}}},
    {"America/Matamoros", -21600, -24000, 0, {{0}}},
    {"America/Nipigon", -18000, -21184, 1, {{-2366734016, -18000}}},
    {"America/Ojinaga", -25200, -25060, 0, {{0}}},
    {"America/Rainy_River", -21600, -22696, 1, {{-2366732504, -21600}}},
    {"America/Scoresbysund", -3600, -5272, 0, {{0}}},
    {"America/Thunder_Bay", -18000, -21420, 1, {{-2366733780, -21600}}},
    {"America/Yellowknife", -25200, 0, 0, {{0}}},
    {"Antarctica/Casey", 39600, 0, 0, {{0}}},
    {"Antarctica/Vostok", 21600, 21020, 0, {{0}}},
    {"Asia/Almaty", 21600, 18468, 0, {{0}}},
    {"Asia/Amman", 7200, 8624, 0, {{0}}},
    {"Asia/Choibalsan", 28800, 27480, 0, {{0}}},
    {"Asia/Damascus", 7200, 8712, 0, {{0}}},
    {"Asia/Manila", 28800, -57360, 2, {{-3944621040, 29040}, {-2229321840, 28800}}},
    {"Asia/Qostanay", 21600, 15268, 0, {{0}}},
    {"CET MET", 3600, 3600, 0, {{0}}},
    {"CST6CDT", -21600, -21600, 0, {{0}}},
    {"EET", 7200, 7200, 0, {{0}}},
    {"EST5EDT", -18000, -18000, 0, {{0}}},
    {"Europe/Uzhgorod", 7200, 5352, 1, {{-2500939752, 3600}}},
    {"Europe/Zaporozhye", 7200, 8440, 1, {{-2840149240, 8400}}},
    {"MST7MDT", -25200, -25200, 0, {{0}}},
    {"PST8PDT", -28800, -28800, 0, {{0}}},
    {"WET", 0, 0, 0, {{0}}},
};

ls_status ls_spark_zone_of_2020(const ls_zone **zone, ls_arena *arena, ls_error *error) {
    for (size_t i = 0; i < LS_COUNT(REVISED); i++) {
        if (ls_zone_is_listed(ls_zone_name(*zone), REVISED[i].names)) {
            *zone = ls_zone_create(REVISED[i].standard, REVISED[i].first, REVISED[i].steps,
                                   REVISED[i].step_count, arena);
            LS_TRY_ALLOCATE(*zone, error);
            break;
        }
    }
    return LAKESCAN_OK;
}
