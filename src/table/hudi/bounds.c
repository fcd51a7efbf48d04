#include "table/hudi/bounds.h"

#include <stdlib.h>

#include "base/calendar.h"

enum { DATE_DIGITS = 8, SECOND_DIGITS = 14, MILLISECOND_DIGITS = 17 };

static const ls_setting BOUNDS[] = {LS_SETTING_FROM, LS_SETTING_AFTER, LS_SETTING_AT,
                                    LS_SETTING_AS_OF, LS_SETTING_TO};

/* The version of a table without commits. */
static const char NO_VERSION[] = "-1";

static bool is_start(ls_setting setting) {
    return setting == LS_SETTING_FROM || setting == LS_SETTING_AFTER;
}

static const char **bound_of(ls_hudi_table *table, ls_setting setting) {
    return is_start(setting) ? &table->start : &table->view.latest;
}

static bool is_digits(const char *text) {
    return *text && !text[ls_hudi_digits(text)];
}

/* As Hudi takes them, times without an offset are on the writer's clock; but not for as_of. */
static bool is_utc(ls_setting setting, ls_moment moment) {
    return moment.has_offset || setting == LS_SETTING_AS_OF;
}

static ls_status refuse(ls_setting setting, const char *text, ls_error *error) {
    return LS_INVALID(
        error, "%s cannot be '%s': it is an instant such as 20240131120000000, a date or a time",
        ls_setting_name(setting), text);
}

static ls_status parse_bound(ls_hudi_table *table, ls_setting setting, const char *text,
                             ls_error *error) {
    const char **bound = bound_of(table, setting);
    ls_arena *arena = &table->base.arena;
    ls_moment moment;
    if (is_digits(text)) {
        *bound = ls_arena_copy(arena, ls_slice_of(text));
    } else if (strcmp(text, NO_VERSION) == 0) {
        *bound = "0";
    } else if (ls_moment_parse(ls_slice_of(text), &moment)) {
        *bound = ls_hudi_instant_of_moment(
            moment, is_utc(setting, moment) ? table->clock.zone : NULL, arena);
    } else {
        return refuse(setting, text, error);
    }
    LS_TRY_ALLOCATE(*bound, error);
    return LAKESCAN_OK;
}

ls_status ls_hudi_bounds_parse(ls_hudi_table *table, const ls_settings *settings, ls_error *error) {
    table->has_range = ls_settings_have_commit_range(settings);
    table->start = "";
    table->start_outside = settings->values[LS_SETTING_AFTER] != NULL;
    table->view =
        (ls_hudi_view){&table->timeline, .by_end = settings->values[LS_SETTING_TO] != NULL};
    for (size_t i = 0; i < LS_COUNT(BOUNDS); i++) {
        if (settings->values[BOUNDS[i]]) {
            LS_TRY(parse_bound(table, BOUNDS[i], settings->values[BOUNDS[i]], error));
        }
    }
    return LAKESCAN_OK;
}

/* Zeros stand for the beginning and nines for the end, which no range starts at. Minutes and
 * seconds are not checked, since users step from an instant to its neighbour by adding 1. */
static bool is_instant(ls_setting setting, const char *digits) {
    const size_t length = strlen(digits);
    if (strspn(digits, "0") >= LS_MIN(length, DATE_DIGITS) ||
        (!is_start(setting) && length >= SECOND_DIGITS && strspn(digits, "9") == length)) {
        return true;
    }
    if (length != DATE_DIGITS && length != SECOND_DIGITS && length != MILLISECOND_DIGITS) {
        return false;
    }
    char date[] = "YYYY-MM-DD";
    ls_moment moment;
    memcpy(date, digits, 4);
    memcpy(date + 5, digits + 4, 2);
    memcpy(date + 8, digits + 6, 2);
    return ls_moment_parse(ls_slice_of(date), &moment) && strcmp(digits + DATE_DIGITS, "24") < 0;
}

static bool is_range_bound(ls_setting setting) {
    return setting != LS_SETTING_AT && setting != LS_SETTING_AS_OF;
}

/* A time is as good as exact if no commit lies within the clock's tolerance of it. */
static ls_status check_clock(ls_hudi_table *table, ls_setting setting, const char *text,
                             ls_error *error) {
    const int64_t bound = ls_hudi_instant_milliseconds(*bound_of(table, setting), NULL);
    for (size_t i = 0; table->clock.doubt && i < table->timeline.write_count; i++) {
        const ls_hudi_instant *write = table->timeline.writes[i];
        const char *time = is_range_bound(setting) ? write->end : write->time;
        if (llabs(ls_hudi_instant_milliseconds(time, NULL) - bound) <=
            table->clock.tolerance * 1000LL) {
            return LS_INVALID(error, "%s '%s' may be before or after commit %s: %s",
                              ls_setting_name(setting), text, write->time, table->clock.doubt);
        }
    }
    return LAKESCAN_OK;
}

static bool is_version(const ls_hudi_timeline *timeline, const char *text) {
    const ls_hudi_instant *instant = ls_hudi_timeline_find(timeline, text);
    return instant && instant->complete && ls_hudi_is_write(instant->action);
}

static ls_status resolve_bound(ls_hudi_table *table, const ls_settings *settings,
                               ls_setting setting, ls_error *error) {
    const char *text = settings->values[setting];
    const char *to = settings->values[LS_SETTING_TO];
    const ls_hudi_timeline *timeline = &table->timeline;
    ls_moment moment;
    if (is_version(timeline, text)) {
        /* A range that ends at a mere time, before this commit completed, starts at a time too. */
        const char *end = ls_hudi_timeline_end(timeline, text);
        const bool in_times =
            to && !is_version(timeline, to) && strcmp(end, table->view.latest) > 0;
        if (is_range_bound(setting) && !in_times) {
            *bound_of(table, setting) = end;
        }
    } else if (is_digits(text)) {
        if (!is_instant(setting, text) && !ls_hudi_timeline_find(timeline, text)) {
            return refuse(setting, text, error);
        }
    } else if (ls_moment_parse(ls_slice_of(text), &moment) && is_utc(setting, moment)) {
        LS_TRY(check_clock(table, setting, text, error));
    }
    return LAKESCAN_OK;
}

/* A version stands for the table until the next commit, so a commit range that ends with it may
 * start at any moment up to then. */
static ls_status check_order(const ls_hudi_table *table, const ls_settings *settings,
                             ls_error *error) {
    const ls_hudi_timeline *timeline = &table->timeline;
    const char *to = settings->values[LS_SETTING_TO];
    if (!to || strcmp(table->start, table->view.latest) <= 0) {
        return LAKESCAN_OK;
    }
    bool reversed = !is_version(timeline, to) && strcmp(to, NO_VERSION) != 0;
    for (size_t i = 0; !reversed && i < timeline->write_count; i++) {
        const char *end = timeline->writes[i]->end;
        reversed = strcmp(end, table->view.latest) > 0 && strcmp(end, table->start) <= 0;
    }
    if (!reversed) {
        return LAKESCAN_OK;
    }
    return LS_INVALID(
        error, "the commit range starts at %s, after its end at %s%s",
        settings->values[table->start_outside ? LS_SETTING_AFTER : LS_SETTING_FROM], to,
        timeline->by_completion ? "; commits are in the order of their completion" : "");
}

static ls_status find_newest(ls_hudi_table *table, const ls_settings *settings, ls_error *error) {
    const ls_hudi_timeline *timeline = &table->timeline;
    for (size_t i = timeline->write_count; !table->newest && i-- > 0;) {
        table->newest =
            ls_hudi_view_has(&table->view, timeline->writes[i]->time) ? timeline->writes[i] : NULL;
    }
    table->base.shape.version = table->newest ? ls_hudi_instant_number(table->newest->time) : -1;
    if (table->newest || !table->view.latest || table->view.by_end) {
        return LAKESCAN_OK;
    }
    const char *given =
        settings->values[settings->values[LS_SETTING_AT] ? LS_SETTING_AT : LS_SETTING_AS_OF];
    if (timeline->write_count == 0) {
        return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION, "%s has no commit at %s, nor any other",
                       table->base.location, given);
    }
    return LS_FAIL(error, LAKESCAN_NO_SUCH_VERSION,
                   "%s has no commit at %s: its instants run from %s to %s", table->base.location,
                   given, timeline->writes[0]->time,
                   timeline->writes[timeline->write_count - 1]->time);
}

ls_status ls_hudi_bounds_resolve(ls_hudi_table *table, const ls_settings *settings,
                                 ls_error *error) {
    for (size_t i = 0; i < LS_COUNT(BOUNDS); i++) {
        if (settings->values[BOUNDS[i]]) {
            LS_TRY(resolve_bound(table, settings, BOUNDS[i], error));
        }
    }
    LS_TRY(check_order(table, settings, error));
    return find_newest(table, settings, error);
}
