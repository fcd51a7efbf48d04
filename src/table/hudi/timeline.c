#include "table/hudi/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SECOND_DIGITS = 14, MILLISECOND_DIGITS = 17 };

bool ls_hudi_is_write(const char *action) {
    return strcmp(action, "commit") == 0 || strcmp(action, "deltacommit") == 0 ||
           strcmp(action, "replacecommit") == 0;
}

ls_status ls_hudi_timeline_add(ls_hudi_timeline *timeline, ls_hudi_instant instant, ls_arena *arena,
                               ls_error *error) {
    timeline->instants = ls_arena_grow(arena, timeline->instants, timeline->count, sizeof instant);
    LS_TRY_ALLOCATE(timeline->instants && instant.time && instant.end && instant.action, error);
    timeline->instants[timeline->count++] = instant;
    return LAKESCAN_OK;
}

/* Of the states of one time, the one that says most comes first. */
static int rank_of(const ls_hudi_instant *instant) {
    const bool write = ls_hudi_is_write(instant->action);
    return instant->complete ? !write * 2 + instant->archived : 4 + write;
}

static int by_time(const void *a, const void *b) {
    const int order =
        strcmp(((const ls_hudi_instant *)a)->time, ((const ls_hudi_instant *)b)->time);
    return order ? order : rank_of(a) - rank_of(b);
}

static int by_end(const void *a, const void *b) {
    const ls_hudi_instant *left = *(const ls_hudi_instant *const *)a;
    const ls_hudi_instant *right = *(const ls_hudi_instant *const *)b;
    const int order = strcmp(left->end, right->end);
    return order ? order : strcmp(left->time, right->time);
}

ls_status ls_hudi_timeline_settle(ls_hudi_timeline *timeline, ls_arena *arena, ls_error *error) {
    const size_t count = timeline->count;
    timeline->writes = LS_ARENA_NEW(arena, const ls_hudi_instant *, count);
    LS_TRY_ALLOCATE(timeline->writes, error);
    if (count > 1) {
        qsort(timeline->instants, count, sizeof(ls_hudi_instant), by_time);
    }
    timeline->count = timeline->write_count = 0;
    for (size_t i = 0; i < count; i++) {
        ls_hudi_instant *kept = &timeline->instants[timeline->count];
        if (i > 0 && strcmp(kept[-1].time, timeline->instants[i].time) == 0) {
            continue;
        }
        *kept = timeline->instants[i];
        timeline->count++;
        if (kept->complete && ls_hudi_is_write(kept->action)) {
            timeline->writes[timeline->write_count++] = kept;
        }
    }
    qsort(timeline->writes, timeline->write_count, sizeof(ls_hudi_instant *), by_end);
    return LAKESCAN_OK;
}

/* T[_END].ACTION[.requested|.inflight], or T.inflight for a commit. */
static ls_status add_file(ls_hudi_timeline *timeline, const ls_entry *entry, ls_arena *arena,
                          ls_hudi_timeline *savepoints, ls_error *error) {
    const char *name = entry->name;
    const size_t digits = ls_hudi_digits(name);
    const size_t end_digits = name[digits] == '_' ? ls_hudi_digits(name + digits + 1) : 0;
    const char *dot = name + digits + (end_digits ? end_digits + 1 : 0);
    if (digits == 0 || *dot != '.') {
        return LAKESCAN_OK;
    }
    const ls_slice action = {dot + 1, strcspn(dot + 1, ".")};
    const char *state = action.data + action.length;
    const bool bare = ls_slice_is(action, "inflight");
    if (*state && strcmp(state, ".requested") != 0 && strcmp(state, ".inflight") != 0) {
        return LAKESCAN_OK;
    }
    ls_hudi_instant instant = {.time = ls_arena_copy(arena, (ls_slice){name, digits}),
                               .action = bare ? "commit" : ls_arena_copy(arena, action),
                               .modified = entry->modified,
                               .complete = !*state && !bare};
    instant.end = end_digits && timeline->by_completion
                      ? ls_arena_copy(arena, (ls_slice){name + digits + 1, end_digits})
                      : instant.time;
    if (instant.complete) {
        instant.file = ls_arena_format(arena, "%s/%s", timeline->folder, name);
        LS_TRY_ALLOCATE(instant.file, error);
    }
    return ls_hudi_timeline_add(ls_slice_is(action, "savepoint") ? savepoints : timeline, instant,
                                arena, error);
}

ls_status ls_hudi_timeline_list(const ls_runtime *runtime, bool with_times, ls_arena *arena,
                                ls_hudi_timeline *timeline, ls_error *error) {
    ls_hudi_timeline savepoints = {0};
    ls_listing listing = {0};
    const ls_status status =
        ls_store_list(runtime, timeline->folder, "", with_times, arena, &listing, error);
    /* An object store has no folder for a timeline without instants. */
    if (status != LAKESCAN_OK && status != LAKESCAN_NOT_FOUND) {
        return status;
    }
    for (size_t i = 0; i < listing.count; i++) {
        LS_TRY(add_file(timeline, &listing.entries[i], arena, &savepoints, error));
    }
    LS_TRY(ls_hudi_timeline_settle(timeline, arena, error));
    LS_TRY(ls_hudi_timeline_settle(&savepoints, arena, error));
    /* Archiving goes on past a savepointed commit, and leaves it behind. */
    timeline->first_active = "";
    for (size_t i = 0; i < timeline->count; i++) {
        const ls_hudi_instant *instant = &timeline->instants[i];
        if (instant->complete && ls_hudi_is_write(instant->action)) {
            if (*timeline->first_active && !timeline->left_behind) {
                timeline->left_behind = timeline->first_active;
            }
            timeline->first_active = instant->time;
            if (!ls_hudi_timeline_find(&savepoints, instant->time)) {
                break;
            }
        }
    }
    return LAKESCAN_OK;
}

static int compare_time(const void *time, const void *instant) {
    return strcmp(time, ((const ls_hudi_instant *)instant)->time);
}

const ls_hudi_instant *ls_hudi_timeline_find(const ls_hudi_timeline *timeline, const char *time) {
    return timeline->count == 0 ? NULL
                                : bsearch(time, timeline->instants, timeline->count,
                                          sizeof(ls_hudi_instant), compare_time);
}

const char *ls_hudi_timeline_end(const ls_hudi_timeline *timeline, const char *time) {
    const ls_hudi_instant *instant = ls_hudi_timeline_find(timeline, time);
    return instant ? instant->end : time;
}

static bool is_within(const ls_hudi_view *view, const char *time) {
    return !view->latest || strcmp(time, view->latest) <= 0;
}

static bool has_instant(const ls_hudi_view *view, const ls_hudi_instant *instant) {
    return instant->complete && ls_hudi_is_write(instant->action) &&
           is_within(view, view->by_end ? instant->end : instant->time);
}

bool ls_hudi_view_has(const ls_hudi_view *view, const char *time) {
    const ls_hudi_instant *instant = ls_hudi_timeline_find(view->timeline, time);
    return instant ? has_instant(view, instant)
                   : strcmp(time, view->timeline->first_active) < 0 && is_within(view, time);
}

int ls_hudi_compare_times(const void *a, const void *b) {
    return ls_slice_compare(*(const ls_slice *)a, *(const ls_slice *)b);
}

void ls_hudi_times_sort(ls_hudi_times *times) {
    if (times->count > 1) {
        qsort(times->times, times->count, sizeof(ls_slice), ls_hudi_compare_times);
    }
}

bool ls_hudi_times_have(const ls_hudi_times *times, ls_slice time) {
    return times->count > 0 &&
           bsearch(&time, times->times, times->count, sizeof time, ls_hudi_compare_times) != NULL;
}

bool ls_hudi_times_add(ls_hudi_times *times, const char *time, ls_arena *arena) {
    ls_slice *grown = ls_arena_grow(arena, times->times, times->count, sizeof *grown);
    if (grown) {
        times->times = grown;
        grown[times->count++] = ls_slice_of(time);
    }
    return grown != NULL;
}

/* Active instants are listed if they count, and archived ones if they do not. */
ls_status ls_hudi_view_list(ls_hudi_view *view, ls_arena *arena, ls_error *error) {
    const ls_hudi_timeline *timeline = view->timeline;
    ls_hudi_commits *commits = &view->commits;
    *commits =
        (ls_hudi_commits){true, .latest = view->latest ? ls_slice_of(view->latest) : (ls_slice){0},
                          .archived_before = ls_slice_of(timeline->first_active)};
    for (size_t i = 0; i < timeline->count && is_within(view, timeline->instants[i].time); i++) {
        const ls_hudi_instant *instant = &timeline->instants[i];
        const bool old = strcmp(instant->time, timeline->first_active) < 0;
        if (old != has_instant(view, instant) &&
            (!instant->complete || ls_hudi_is_write(instant->action))) {
            LS_TRY_ALLOCATE(ls_hudi_times_add(old ? &commits->excluded : &commits->active,
                                              instant->time, arena),
                            error);
        }
    }
    return LAKESCAN_OK;
}

static int64_t number_at(const char *time, size_t start, size_t length) {
    int64_t number = 0;
    ls_slice_to_int64((ls_slice){time + start, length}, &number);
    return number;
}

int64_t ls_hudi_instant_number(const char *time) {
    return number_at(time, 0, LS_MIN(ls_hudi_digits(time), MILLISECOND_DIGITS));
}

int64_t ls_hudi_instant_milliseconds(const char *time, const ls_zone *zone) {
    const size_t digits = ls_hudi_digits(time);
    const int month = digits < SECOND_DIGITS ? 0 : (int)number_at(time, 4, 2);
    if (month < 1 || month > 12) {
        return 0;
    }
    const ls_date date = {number_at(time, 0, 4), month, (int)number_at(time, 6, 2)};
    const int64_t local = ls_date_to_days(date) * LS_SECONDS_PER_DAY +
                          number_at(time, 8, 2) * 3600 + number_at(time, 10, 2) * 60 +
                          number_at(time, 12, 2);
    return (local - ls_zone_offset_of_local(zone, local)) * 1000 +
           (digits >= MILLISECOND_DIGITS ? number_at(time, SECOND_DIGITS, 3) : 0);
}

const char *ls_hudi_instant_of_moment(ls_moment moment, const ls_zone *zone, ls_arena *arena) {
    const int64_t day = (int64_t)LS_SECONDS_PER_DAY * 1000;
    ls_int128 clock = ls_floor_divide(ls_moment_nanoseconds(moment), 1000000);
    clock += (ls_int128)ls_zone_offset_at(zone, (int64_t)ls_floor_divide(clock, 1000)) * 1000;
    const int64_t days = (int64_t)ls_floor_divide(clock, day);
    const int rest = (int)(clock - (ls_int128)days * day);
    const ls_date date = ls_date_from_days(days);
    return ls_arena_format(arena, "%04" PRId64 "%02d%02d%02d%02d%05d",
                           LS_MIN(LS_MAX(date.year, 0), 9999), date.month, date.day, rest / 3600000,
                           rest / 60000 % 60, rest % 60000);
}
