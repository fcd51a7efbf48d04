/* Dates and times to and from day counts and text. The arithmetic counts years from March, which
 * puts the leap day last. */
#include "base/calendar.h"

#include "base/cursor.h"
#include "base/format.h"

enum { MOST_YEAR_DIGITS = 9 };

static int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* From March on, every five months have 153 days. */
static int days_before_month(int months_after_march) {
    return (153 * months_after_march + 2) / 5;
}

int64_t ls_date_to_days(ls_date date) {
    const int64_t year = date.year - (date.month < 3);
    const int64_t leap_days =
        floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    return year * 365 + leap_days + days_before_month((date.month + 9) % 12) + date.day - 1 -
           LS_DAYS_BEFORE_1970;
}

static int days_in_month(ls_date date) {
    if (date.month == 2) {
        return 28 + (date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0));
    }
    return date.month == 4 || date.month == 6 || date.month == 9 || date.month == 11 ? 30 : 31;
}

static bool accept(ls_cursor *cursor, char wanted) {
    const bool found = ls_cursor_left(cursor) > 0 && *cursor->at == (uint8_t)wanted;
    cursor->at += found;
    return found;
}

static void require(ls_cursor *cursor, bool condition) {
    if (!condition) {
        ls_cursor_fail(cursor);
    }
}

static bool finished(const ls_cursor *cursor) {
    return !cursor->failed && ls_cursor_left(cursor) == 0;
}

static int read_digits(ls_cursor *cursor, int fewest, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && ls_cursor_left(cursor) > 0 && *cursor->at >= '0' && *cursor->at <= '9';
         count++) {
        value = value * 10 + (*cursor->at++ - '0');
    }
    require(cursor, count >= fewest);
    return value;
}

static int read_two_digits(ls_cursor *cursor, int least, int greatest) {
    const int value = read_digits(cursor, 2, 2);
    require(cursor, value >= least && value <= greatest);
    return value;
}

static int64_t read_date(ls_cursor *cursor) {
    const bool negative = !accept(cursor, '+') && accept(cursor, '-');
    const int year = read_digits(cursor, 4, MOST_YEAR_DIGITS);
    ls_date date = {.year = negative ? -year : year};
    require(cursor, accept(cursor, '-'));
    date.month = read_two_digits(cursor, 1, 12);
    require(cursor, accept(cursor, '-'));
    date.day = read_two_digits(cursor, 1, days_in_month(date));
    return ls_date_to_days(date);
}

static int64_t read_time(ls_cursor *cursor) {
    int64_t seconds = read_two_digits(cursor, 0, 23) * 3600;
    require(cursor, accept(cursor, ':'));
    seconds += read_two_digits(cursor, 0, 59) * 60;
    int64_t fraction = 0;
    if (accept(cursor, ':')) {
        seconds += read_two_digits(cursor, 0, 59);
        if (accept(cursor, '.')) {
            const uint8_t *start = cursor->at;
            fraction = read_digits(cursor, 1, 9);
            for (int64_t digits = cursor->at - start; digits < 9; digits++) {
                fraction *= 10;
            }
        }
    }
    return seconds * LS_NANOSECONDS_PER_SECOND + fraction;
}

/* Reads to the end of the text. */
static int32_t read_offset(ls_cursor *cursor, int fewest_hour_digits) {
    const bool negative = accept(cursor, '-');
    require(cursor, negative || accept(cursor, '+'));
    int32_t seconds = read_digits(cursor, fewest_hour_digits, 2) * 3600;
    require(cursor, seconds < LS_SECONDS_PER_DAY);
    for (int unit = 60; unit > 0 && ls_cursor_left(cursor) > 0; unit /= 60) {
        accept(cursor, ':');
        seconds += read_two_digits(cursor, 0, 59) * unit;
    }
    return negative ? -seconds : seconds;
}

bool ls_moment_parse(ls_slice text, ls_moment *moment) {
    ls_cursor cursor = ls_cursor_over(text.data, text.length);
    *moment = (ls_moment){.days = read_date(&cursor)};
    if (ls_cursor_left(&cursor) > 0) {
        require(&cursor, accept(&cursor, 'T') || accept(&cursor, 't') || accept(&cursor, ' '));
        moment->has_time = true;
        moment->nanoseconds = read_time(&cursor);
    }
    if (ls_cursor_left(&cursor) > 0) {
        accept(&cursor, ' ');
        moment->has_offset = true;
        const ls_slice rest = {(const char *)cursor.at, ls_cursor_left(&cursor)};
        if (ls_slice_is(rest, "Z") || ls_slice_is(rest, "z") || ls_slice_is(rest, "UTC")) {
            return true;
        }
        moment->offset = read_offset(&cursor, 2);
    }
    return finished(&cursor);
}

bool ls_time_parse(ls_slice text, int64_t *nanoseconds) {
    ls_cursor cursor = ls_cursor_over(text.data, text.length);
    *nanoseconds = read_time(&cursor);
    return finished(&cursor);
}

bool ls_offset_parse(ls_slice text, int32_t *seconds) {
    ls_cursor cursor = ls_cursor_over(text.data, text.length);
    *seconds = read_offset(&cursor, 1);
    return finished(&cursor);
}

void ls_date_format(int64_t days, ls_text *out) {
    if (ls_text_reserve(out, LS_FORMAT_BYTES)) {
        ls_text_commit(out, ls_format_date(ls_text_end(out), days));
    }
}

void ls_time_format(int64_t nanoseconds, ls_text *out) {
    if (ls_text_reserve(out, LS_FORMAT_BYTES)) {
        char *end = ls_format_time(ls_text_end(out), nanoseconds, 9);
        while (memcmp(end - 3, "000", 3) == 0) {
            end -= 3;
        }
        ls_text_commit(out, end - (end[-1] == '.'));
    }
}

void ls_timestamp_format(ls_int128 nanoseconds, bool utc, ls_text *out) {
    const ls_int128 day = (ls_int128)LS_SECONDS_PER_DAY * LS_NANOSECONDS_PER_SECOND;
    const ls_int128 days = ls_floor_divide(nanoseconds, day);
    ls_date_format((int64_t)days, out);
    ls_text_add(out, "T");
    ls_time_format((int64_t)(nanoseconds - days * day), out);
    ls_text_add(out, utc ? "Z" : "");
}
