/* Loads a zone from its TZif file and looks offsets up by binary search. The C library's own zone
 * functions are of no use here, because they work on one zone per process. */
#include "base/zone.h"

#include <stdlib.h>

#include "base/calendar.h"
#include "base/cursor.h"
#include "base/zone_alias.h"
#include "base/zone_rule.h"
#include "os/disk.h"

enum { LONGEST_NAME = 255, LARGEST_FILE = 1 << 20, TYPE_RECORD_BYTES = 6, MOST_OFFSET = 26 * 3600 };

/* Times are cut to this distance from 1970, so that adding an offset cannot overflow. */
static const int64_t FARTHEST = INT64_C(1) << 60;

static const char SYSTEM_V[] = "SystemV/";

#define NO_ZONE_NAME(error, name)                                                                  \
    LS_INVALID(error, "'%.*s' is not the name of a time zone", LS_SLICE_SHOWN(ls_slice_of(name)))

typedef struct transition {
    int64_t instant; /* when the clocks change */
    int32_t before;  /* the offset until then */
    int32_t after;   /* the offset from then on */
} transition;

struct ls_zone {
    const char *name;        /* as it was asked for */
    int32_t standard;        /* see ls_zone_standard_offset */
    transition *transitions; /* in order of time */
    size_t count;            /* entries in `transitions` */
    int32_t first;           /* the offset before them all */
    ls_zone_rule rule;       /* for the times after them all */
};

/* The counts in a TZif header. */
typedef struct header {
    uint8_t version;      /* 0 for version 1, else its digit */
    uint64_t indicators;  /* UT/local and standard/wall indicators together */
    uint64_t leaps;       /* leap-second records */
    uint64_t transitions; /* transition times */
    uint64_t types;       /* local time type records */
    uint64_t characters;  /* bytes of time zone designations */
} header;

static void list_changes(const ls_zone_rule *rule, int64_t year, transition changes[2]) {
    changes[0] = (transition){ls_zone_change_local(&rule->start, year) - rule->standard,
                              rule->standard, rule->daylight};
    changes[1] = (transition){ls_zone_change_local(&rule->end, year) - rule->daylight,
                              rule->daylight, rule->standard};
}

static header read_header(ls_cursor *cursor) {
    const uint8_t *magic = ls_cursor_take(cursor, 4);
    if (magic && memcmp(magic, "TZif", 4) != 0) {
        ls_cursor_fail(cursor);
    }
    header counts = {.version = ls_cursor_byte(cursor)};
    ls_cursor_take(cursor, 15);
    counts.indicators = ls_cursor_uint32_big_endian(cursor);
    counts.indicators += ls_cursor_uint32_big_endian(cursor);
    counts.leaps = ls_cursor_uint32_big_endian(cursor);
    counts.transitions = ls_cursor_uint32_big_endian(cursor);
    counts.types = ls_cursor_uint32_big_endian(cursor);
    counts.characters = ls_cursor_uint32_big_endian(cursor);
    return counts;
}

static ls_cursor split_block(ls_cursor *cursor, header counts, size_t time_bytes) {
    return ls_cursor_split(cursor, counts.transitions * (time_bytes + 1) +
                                       counts.types * TYPE_RECORD_BYTES + counts.characters +
                                       counts.leaps * (time_bytes + 4) + counts.indicators);
}

static bool read_type(ls_cursor types, size_t index, int32_t *offset, bool *daylight) {
    ls_cursor_take(&types, index * TYPE_RECORD_BYTES);
    *offset = (int32_t)ls_cursor_uint32_big_endian(&types);
    *daylight = ls_cursor_byte(&types);
    return !types.failed && *offset > -MOST_OFFSET && *offset < MOST_OFFSET;
}

/* Also sets a rule without changes, for a file that has none of its own. */
static bool read_transitions(ls_cursor block, header counts, size_t time_bytes, ls_zone *zone) {
    ls_cursor times = ls_cursor_split(&block, counts.transitions * time_bytes);
    ls_cursor indices = ls_cursor_split(&block, counts.transitions);
    const ls_cursor types = ls_cursor_split(&block, counts.types * TYPE_RECORD_BYTES);
    bool daylight;
    bool valid = read_type(types, 0, &zone->first, &daylight);
    int32_t standard = zone->first;
    for (size_t i = 0; valid && i < zone->count; i++) {
        transition *change = &zone->transitions[i];
        const int64_t instant = time_bytes == 4
                                    ? (int32_t)ls_cursor_uint32_big_endian(&times)
                                    : (int64_t)__builtin_bswap64(ls_cursor_unsigned(&times, 8));
        change->instant = LS_MAX(LS_MIN(instant, FARTHEST), -FARTHEST);
        change->before = i ? change[-1].after : zone->first;
        valid = read_type(types, ls_cursor_byte(&indices), &change->after, &daylight) &&
                (i == 0 || change[-1].instant <= change->instant);
        standard = daylight ? standard : change->after;
    }
    zone->rule = (ls_zone_rule){.standard = standard, .daylight = standard};
    return valid;
}

static bool read_footer(ls_cursor cursor, ls_zone *zone) {
    const bool opens = ls_cursor_byte(&cursor) == '\n';
    const ls_slice line = {(const char *)cursor.at, ls_cursor_left(&cursor)};
    if (!opens || !ls_slice_ends_with(line, "\n")) {
        return false;
    }
    const ls_slice rule = {line.data, line.length - 1};
    return rule.length == 0 || ls_zone_rule_parse(rule, &zone->rule);
}

static ls_status parse_file(ls_slice file, ls_arena *arena, ls_zone *zone, ls_error *error) {
    ls_cursor cursor = ls_cursor_over(file.data, file.length);
    header counts = read_header(&cursor);
    const size_t time_bytes = counts.version ? 8 : 4;
    if (counts.version) {
        split_block(&cursor, counts, 4);
        counts = read_header(&cursor);
    }
    const ls_cursor block = split_block(&cursor, counts, time_bytes);
    if (cursor.failed) {
        return LS_CORRUPT(error, "not a whole TZif file");
    }
    if (counts.leaps > 0) {
        return LS_UNSUPPORTED(error, "it counts leap seconds, which timestamps do not");
    }
    zone->count = counts.transitions;
    zone->transitions = LS_ARENA_NEW(arena, transition, zone->count);
    LS_TRY_ALLOCATE(zone->transitions, error);
    if (!read_transitions(block, counts, time_bytes, zone)) {
        return LS_CORRUPT(error, "its transitions are malformed");
    }
    if (time_bytes == 8 && !read_footer(cursor, zone)) {
        return LS_CORRUPT(error, "its closing rule is malformed");
    }
    return LAKESCAN_OK;
}

static ls_status read_file(const char *path, ls_text *content, ls_error *error) {
    int descriptor;
    ls_disk_status about;
    int failure = ls_disk_open(path, &descriptor, &about);
    if (!failure) {
        char chunk[4096];
        for (size_t got = sizeof chunk; !failure && got == sizeof chunk && !content->failed &&
                                        content->length <= LARGEST_FILE;) {
            failure = ls_disk_read(descriptor, (int64_t)content->length, sizeof chunk, chunk, &got);
            ls_text_append(content, chunk, got);
        }
        ls_disk_close(descriptor);
    }
    if (failure) {
        return LS_FAIL(error, LAKESCAN_IO, "%s", strerror(failure));
    }
    if (content->length > LARGEST_FILE) {
        return LS_CORRUPT(error, "too large for a TZif file");
    }
    return ls_text_check(content, error);
}

/* Without dots and without a leading slash, a name cannot leave the database's folder. */
static bool is_safe_name(const char *name) {
    const size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/");
    return length > 0 && length <= LONGEST_NAME && name[length] == '\0' && name[0] != '/';
}

static ls_status load_named(const char *name, ls_arena *arena, ls_zone *zone, ls_error *error) {
    if (!is_safe_name(name)) {
        return NO_ZONE_NAME(error, name);
    }
    const char *folder = getenv("TZDIR");
    folder = folder && *folder ? folder : "/usr/share/zoneinfo";
    const char *path = ls_arena_format(arena, "%s/%s", folder, name);
    LS_TRY_ALLOCATE(path, error);
    if (ls_disk_kind_of(path) != LS_DISK_FILE) {
        return LS_INVALID(error, "the time zone '%s' is not in the zone database at %s", name,
                          folder);
    }
    ls_text content = {0};
    ls_status status = read_file(path, &content, error);
    if (status == LAKESCAN_OK) {
        status = parse_file(ls_text_slice(&content), arena, zone, error);
    }
    ls_text_free(&content);
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "time zone file %s", path);
    }
    return status;
}

/* Java alone still has the zones "SystemV/EST5" and "SystemV/EST5EDT". Their summer time lasts from
 * April to October in every year from 1900 on, but for the oil crisis. */
static ls_status load_system_v(const char *name, ls_arena *arena, ls_zone *zone, ls_error *error) {
    enum { FIRST_YEAR = 1900, LAST_ODD_YEAR = 1975 };
    const char *posix = name + strlen(SYSTEM_V);
    const bool changes = ls_slice_ends_with(ls_slice_of(posix), "DT");
    const char *rule = ls_arena_format(arena, "%s%s", posix, changes ? ",M4.5.0,M10.5.0" : "");
    LS_TRY_ALLOCATE(rule, error);
    if (!is_safe_name(name) || !ls_zone_rule_parse(ls_slice_of(rule), &zone->rule)) {
        return NO_ZONE_NAME(error, name);
    }
    if (!changes) {
        return LAKESCAN_OK;
    }
    zone->transitions = LS_ARENA_NEW(arena, transition, 2 * (LAST_ODD_YEAR - FIRST_YEAR + 1));
    LS_TRY_ALLOCATE(zone->transitions, error);
    for (int64_t year = FIRST_YEAR; year <= LAST_ODD_YEAR; year++, zone->count += 2) {
        ls_zone_rule then = zone->rule;
        if (year == 1974) {
            then.start.month = then.start.week = 1;
            then.end.month = 11;
        } else if (year == 1975) {
            then.start.month = 2;
        }
        list_changes(&then, year, &zone->transitions[zone->count]);
    }
    return LAKESCAN_OK;
}

/* As in Java, and unlike in POSIX, "GMT+2" is east of UTC. */
static bool parse_fixed(const char *name, int32_t *offset) {
    static const char *const UTC_NAMES[] = {"UTC", "UCT",  "UT",        "GMT",      "GMT0",
                                            "Z",   "Zulu", "Universal", "Greenwich"};
    static const char *const PREFIXES[] = {"", "UTC", "UT", "GMT"};
    const ls_slice whole = ls_slice_of(name);
    const char *bare = ls_slice_starts_with(whole, "Etc/") ? name + strlen("Etc/") : name;
    for (size_t i = 0; i < LS_COUNT(UTC_NAMES); i++) {
        if (ls_slice_equal_ignoring_case(ls_slice_of(bare), ls_slice_of(UTC_NAMES[i]))) {
            *offset = 0;
            return true;
        }
    }
    for (size_t i = 0; i < LS_COUNT(PREFIXES); i++) {
        if (ls_slice_starts_with(whole, PREFIXES[i]) &&
            ls_offset_parse(ls_slice_of(name + strlen(PREFIXES[i])), offset)) {
            return true;
        }
    }
    return false;
}

/* Java knows no negative saving. Where the database calls summer time standard and takes an hour
 * off for winter or Ramadan, as in Ireland, Morocco and once Namibia, Java takes the lower offset.
 */
static int32_t standard_of(const char *name, const ls_zone_rule *rule) {
    if (ls_zone_is_listed(name, "Africa/Casablanca Africa/El_Aaiun")) {
        return 0;
    }
    return strcmp(name, "Africa/Windhoek") == 0 ? 3600 : LS_MIN(rule->standard, rule->daylight);
}

ls_status ls_zone_load(const char *name, ls_arena *arena, const ls_zone **zone, ls_error *error) {
    *zone = NULL;
    const ls_slice given = ls_slice_of(name);
    name = ls_zone_resolve_alias(name);
    int32_t offset;
    const bool fixed = parse_fixed(name, &offset);
    if (fixed && offset == 0) {
        return LAKESCAN_OK;
    }
    ls_zone *loaded = LS_ARENA_NEW(arena, ls_zone, 1);
    LS_TRY_ALLOCATE(loaded, error);
    if (fixed) {
        loaded->rule = (ls_zone_rule){.standard = offset, .daylight = offset};
    } else if (ls_slice_starts_with(ls_slice_of(name), SYSTEM_V)) {
        LS_TRY(load_system_v(name, arena, loaded, error));
    } else {
        LS_TRY(load_named(name, arena, loaded, error));
    }
    loaded->name = ls_arena_copy(arena, given);
    LS_TRY_ALLOCATE(loaded->name, error);
    loaded->standard = standard_of(name, &loaded->rule);
    *zone = loaded;
    return LAKESCAN_OK;
}

const char *ls_zone_name(const ls_zone *zone) {
    return zone ? zone->name : "UTC";
}

const ls_zone *ls_zone_create(int32_t standard, int32_t first, const ls_zone_step *steps,
                              size_t count, ls_arena *arena) {
    ls_zone *zone = LS_ARENA_NEW(arena, ls_zone, 1);
    transition *transitions = LS_ARENA_NEW(arena, transition, count);
    if (!zone || !transitions) {
        return NULL;
    }
    int32_t last = first;
    for (size_t i = 0; i < count; last = steps[i++].offset) {
        transitions[i] = (transition){steps[i].instant, last, steps[i].offset};
    }
    *zone =
        (ls_zone){"", standard, transitions, count, first, {.standard = last, .daylight = last}};
    return zone;
}

/* On the wall clock, a change counts only once its gap or overlap is over. */
static bool has_happened(transition change, int64_t time, bool local) {
    return time >= change.instant + (local ? LS_MAX(change.before, change.after) : 0);
}

/* `latest` is the last transition before the rule takes over. */
static int32_t offset_by_rule(const ls_zone_rule *rule, transition latest, int64_t time,
                              bool local) {
    if (rule->standard == rule->daylight) {
        return latest.after;
    }
    /* A change may be a week outside its own year. */
    const int64_t now = ls_date_from_days(time / LS_SECONDS_PER_DAY).year;
    for (int64_t year = now - 1; year <= now + 1; year++) {
        transition changes[2];
        list_changes(rule, year, changes);
        for (size_t i = 0; i < LS_COUNT(changes); i++) {
            if (changes[i].instant >= latest.instant && has_happened(changes[i], time, local)) {
                latest = changes[i];
            }
        }
    }
    return latest.after;
}

static int32_t find_offset(const ls_zone *zone, int64_t time, bool local) {
    if (!zone) {
        return 0;
    }
    time = LS_MAX(LS_MIN(time, FARTHEST), -FARTHEST);
    if (zone->count == 0) {
        const transition always = {.instant = INT64_MIN, .after = zone->rule.standard};
        return offset_by_rule(&zone->rule, always, time, local);
    }
    size_t happened = 0;
    for (size_t end = zone->count; happened < end;) {
        const size_t middle = happened + (end - happened) / 2;
        if (has_happened(zone->transitions[middle], time, local)) {
            happened = middle + 1;
        } else {
            end = middle;
        }
    }
    if (happened < zone->count) {
        return zone->transitions[happened].before;
    }
    return offset_by_rule(&zone->rule, zone->transitions[zone->count - 1], time, local);
}

int32_t ls_zone_offset_at(const ls_zone *zone, int64_t instant) {
    return find_offset(zone, instant, false);
}

int32_t ls_zone_offset_of_local(const ls_zone *zone, int64_t local) {
    return find_offset(zone, local, true);
}

int32_t ls_zone_standard_offset(const ls_zone *zone) {
    return zone ? zone->standard : 0;
}
