#include "table/delta/generated.h"

#include "base/calendar.h"

enum { HOUR = 3600, DAY = LS_SECONDS_PER_DAY, WIDEST_OFFSET = 18 * HOUR, MICROSECONDS = 1000000 };
enum { CLOCK_PARTS = LS_DELTA_HOUR + 1, UNKNOWN_PART = -1, LAST_YEAR = 9999 };

/* Seconds since 1970, from `start` up to `end`. */
typedef struct span {
    int64_t start;
    int64_t end;
} span;

static int64_t start_of_month(int64_t year, int months_later) {
    return ls_date_to_days((ls_date){year + months_later / 12, months_later % 12 + 1, 1}) * DAY;
}

static span span_from(int64_t start, ls_delta_unit unit) {
    static const int SECONDS[] = {[LS_DELTA_DAY] = DAY,
                                  [LS_DELTA_HOUR] = HOUR,
                                  [LS_DELTA_MINUTE] = 60,
                                  [LS_DELTA_SECOND] = 1,
                                  [LS_DELTA_WEEK] = 7 * DAY};
    if (SECONDS[unit]) {
        return (span){start, start + SECONDS[unit]};
    }
    /* Whatever zone `start` was cut in, two days later is in the same month. */
    const ls_date date = ls_date_from_days((int64_t)ls_floor_divide(start, DAY) + 2);
    const int months = unit == LS_DELTA_YEAR ? 12 : unit == LS_DELTA_QUARTER ? 3 : 1;
    const int first = (date.month - 1) / months * months;
    return (span){start_of_month(date.year, first), start_of_month(date.year, first + months)};
}

/* Uses as many of year, month, day and hour as are known, in that order. */
static bool span_of_parts(const int64_t parts[CLOCK_PARTS], span *result) {
    static const int64_t LEAST[CLOCK_PARTS] = {1, 1, 1, 0};
    static const int64_t GREATEST[CLOCK_PARTS] = {LAST_YEAR, 12, 31, 23};
    int64_t used[CLOCK_PARTS] = {1, 1, 1, 0};
    size_t known = 0;
    for (; known < CLOCK_PARTS && parts[known] >= LEAST[known] && parts[known] <= GREATEST[known];
         known++) {
        used[known] = parts[known];
    }
    if (known == 0) {
        return false;
    }
    const int64_t days = ls_date_to_days((ls_date){used[0], (int)used[1], (int)used[2]});
    *result = span_from(days * DAY + used[3] * HOUR, (ls_delta_unit)(known - 1));
    return true;
}

/* Reads text by a pattern of yyyy, MM, dd, HH and punctuation; any other gives no parts. */
static void read_formatted(ls_slice pattern, ls_slice text, int64_t parts[CLOCK_PARTS]) {
    static const char *const LETTERS[CLOCK_PARTS] = {"yyyy", "MM", "dd", "HH"};
    int64_t found[CLOCK_PARTS];
    memcpy(found, parts, sizeof found);
    for (size_t at = 0; at < pattern.length && text.length == pattern.length;) {
        const ls_slice rest = {pattern.data + at, pattern.length - at};
        size_t part = 0;
        while (part < CLOCK_PARTS && !ls_slice_starts_with(rest, LETTERS[part])) {
            part++;
        }
        const size_t length = part < CLOCK_PARTS ? strlen(LETTERS[part]) : 1;
        if (part < CLOCK_PARTS
                ? !ls_slice_to_int64((ls_slice){text.data + at, length}, &found[part])
                : !strchr("-/_.: ", *rest.data)) {
            return;
        }
        at += length;
        if (at == pattern.length) {
            memcpy(parts, found, sizeof found);
        }
    }
}

static span pad(span time, int64_t seconds) {
    return (span){time.start - seconds, time.end + seconds};
}

/* From the wall clock to instants, allowing for a change of offset nearby. */
static span to_instants(const ls_query *query, span local) {
    if (!query->zone_given) {
        return pad(local, WIDEST_OFFSET);
    }
    const ls_zone *zone = query->zone;
    return (span){local.start - LS_MAX(ls_zone_offset_at(zone, local.start - DAY),
                                       ls_zone_offset_at(zone, local.start + DAY)),
                  local.end - LS_MIN(ls_zone_offset_at(zone, local.end - DAY),
                                     ls_zone_offset_at(zone, local.end + DAY))};
}

static void tighten(ls_domain domain, ls_value min, ls_value max, ls_bounds *bounds) {
    const ls_bounds known = {min, max, .has_min = true, .has_max = true, .maybe_value = true};
    ls_bounds_tighten(bounds, domain, &known);
}

static void tighten_time(ls_type type, span time, ls_bounds *bounds) {
    /* Older times may have been cut in the hybrid calendar, and are not worth the risk. */
    if (time.start < start_of_month(1901, 0) || time.end > start_of_month(LAST_YEAR, 0)) {
        return;
    }
    const bool date = type.kind == LS_DATE;
    const ls_int128 start = (ls_int128)time.start * MICROSECONDS;
    const ls_int128 last = (ls_int128)time.end * MICROSECONDS - 1;
    const ls_int128 unit = date ? (ls_int128)DAY * MICROSECONDS : 1;
    tighten(LS_DOMAIN_INTEGER, (ls_value){.integer = ls_floor_divide(start, unit)},
            (ls_value){.integer = ls_floor_divide(last, unit)}, bounds);
}

static void tighten_local(const ls_query *query, size_t slot, span local, ls_bounds *bounds) {
    const ls_type type = query->filter.columns[slot].field->type;
    tighten_time(type, type.kind == LS_TIMESTAMP_TZ ? to_instants(query, local) : local,
                 &bounds[slot]);
}

static void apply_truncation(const ls_query *query, const ls_delta_generation *generation,
                             const ls_constant *value, ls_bounds *bounds) {
    const ls_delta_unit unit = generation->unit;
    if (value->type.kind == LS_DATE) {
        /* A date is never finer than a day, whatever was cast to it. */
        const bool fine = unit > LS_DELTA_DAY && unit < LS_DELTA_QUARTER;
        tighten_local(query, generation->slot,
                      span_from((int64_t)value->value.integer * DAY, fine ? LS_DELTA_DAY : unit),
                      bounds);
    } else if (ls_type_is_timestamp(value->type)) {
        /* The log gives it either as an instant or by the writer's wall clock. */
        const int64_t start = (int64_t)ls_floor_divide(value->value.integer, MICROSECONDS);
        const bool utc = query->zone_given && !query->zone;
        tighten_time(query->filter.columns[generation->slot].field->type,
                     pad(span_from(start, unit), utc ? 0 : WIDEST_OFFSET),
                     &bounds[generation->slot]);
    }
}

static void apply_to_slot(const ls_query *query, const ls_delta_generation *generations,
                          const ls_constant *values, size_t count, size_t slot, ls_arena *scratch,
                          ls_bounds *bounds) {
    int64_t parts[CLOCK_PARTS] = {UNKNOWN_PART, UNKNOWN_PART, UNKNOWN_PART, UNKNOWN_PART};
    for (size_t i = 0; i < count; i++) {
        const ls_delta_generation *generation = &generations[i];
        const ls_value value = values[i].value;
        const bool text = values[i].type.kind == LS_STRING;
        ls_value above;
        if (generation->function == LS_DELTA_OTHER || generation->slot != slot ||
            values[i].is_null) {
            continue;
        }
        if (generation->function == LS_DELTA_TRUNCATED) {
            apply_truncation(query, generation, &values[i], bounds);
        } else if (generation->function == LS_DELTA_PART && ls_type_is_integer(values[i].type)) {
            parts[generation->unit] = (int64_t)value.integer;
        } else if (generation->function == LS_DELTA_FORMATTED && text) {
            read_formatted(generation->pattern, value.bytes, parts);
        } else if (generation->function == LS_DELTA_PREFIX && text &&
                   ls_bound_above_prefix(value.bytes, scratch, &above)) {
            const bool whole = (int64_t)value.bytes.length < generation->length;
            tighten(LS_DOMAIN_BYTES, value, whole ? value : above, &bounds[slot]);
        }
    }
    span local;
    if (span_of_parts(parts, &local)) {
        tighten_local(query, slot, local, bounds);
    }
}

void ls_delta_generated_apply(const ls_query *query, const ls_delta_generation *generations,
                              const ls_constant *values, size_t count, ls_arena *scratch,
                              ls_bounds *bounds) {
    for (size_t slot = 0; slot < query->filter.column_count; slot++) {
        if (!query->filter.columns[slot].field->partition) {
            apply_to_slot(query, generations, values, count, slot, scratch, bounds);
        }
    }
}
