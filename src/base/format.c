/* Numbers, dates and times as text. These run once per value of an export, so digits come in
 * pairs from a table, and divisors are constants wherever that is possible. */
#include "base/format.h"

#include <math.h>

#include "base/calendar.h"
#include "base/shortest.h"

enum { DIGITS_IN_WORD = 19 };

static const char DIGIT_PAIRS[] = "00010203040506070809101112131415161718192021222324"
                                  "25262728293031323334353637383940414243444546474849"
                                  "50515253545556575859606162636465666768697071727374"
                                  "75767778798081828384858687888990919293949596979899";

static const uint64_t POWERS_OF_TEN[DIGITS_IN_WORD + 1] = {1U,
                                                           10U,
                                                           100U,
                                                           1000U,
                                                           10000U,
                                                           100000U,
                                                           1000000U,
                                                           10000000U,
                                                           100000000U,
                                                           1000000000U,
                                                           10000000000U,
                                                           100000000000U,
                                                           1000000000000U,
                                                           10000000000000U,
                                                           100000000000000U,
                                                           1000000000000000U,
                                                           10000000000000000U,
                                                           100000000000000000U,
                                                           1000000000000000000U,
                                                           10000000000000000000U};

static int digit_count(uint64_t value) {
    /* 1233 / 4096 is just under log10(2). */
    const int estimate = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return estimate + ((value | 1) >= POWERS_OF_TEN[estimate]);
}

/* Writes the lowest `count` digits, and returns the digits above them. */
static inline uint64_t put_low_digits(char *out, uint64_t value, int count) {
    for (; count >= 2; count -= 2, value /= 100) {
        memcpy(out + count - 2, DIGIT_PAIRS + 2 * (value % 100), 2);
    }
    if (count == 1) {
        out[0] = (char)('0' + value % 10);
        value /= 10;
    }
    return value;
}

static inline char *put_digits(char *out, uint64_t value, int count) {
    put_low_digits(out, value, count);
    return out + count;
}

static char *put_word(char *out, const char *word) {
    while (*word) {
        *out++ = *word++;
    }
    return out;
}

static char *put_sign(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

static uint64_t magnitude_of(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* The digits of a value below 10^8, one in each byte, the first in the lowest. Each step halves the
 * groups side by side. Most numbers are that short, and a loop would mispredict their length. */
static inline uint64_t eight_digits(uint64_t value) {
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007F;
    const uint64_t pairs = (fours - 100 * hundreds) << 16 | hundreds;
    const uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;
    return (pairs - 10 * tens) << 8 | tens;
}

/* Writes the digits from `first` on, and overwrites up to seven bytes after them. */
static inline char *put_eight_from(char *out, uint64_t digits, int first) {
    const uint64_t text = (digits | 0x3030303030303030) >> 8 * first;
    memcpy(out, &text, sizeof text);
    return out + 8 - first;
}

/* How many of the eight to leave out, if the last `least` must stay. */
static inline int leading_zeros(uint64_t digits, int least) {
    return __builtin_ctzll(digits | 1ULL << 8 * (8 - least)) / 8;
}

char *ls_format_unsigned(char *out, uint64_t value) {
    if (value < POWERS_OF_TEN[8]) {
        const uint64_t digits = eight_digits(value);
        return put_eight_from(out, digits, leading_zeros(digits, 1));
    }
    return put_digits(out, value, digit_count(value));
}

char *ls_format_signed(char *out, int64_t value) {
    return ls_format_unsigned(put_sign(out, value < 0), magnitude_of(value));
}

/* ---- Decimals and floats ---- */

static char *put_scaled(char *out, uint64_t unscaled, int scale) {
    if (scale == 0) {
        return ls_format_unsigned(out, unscaled);
    }
    if (unscaled < POWERS_OF_TEN[8] && scale < 8) {
        const uint64_t digits = eight_digits(unscaled);
        char *point = put_eight_from(out, digits, leading_zeros(digits, scale + 1)) - scale;
        *point = '.';
        return put_eight_from(point + 1, digits, 8 - scale);
    }
    const int whole_digits = LS_MAX(digit_count(unscaled) - scale, 1);
    put_low_digits(out, put_low_digits(out + whole_digits + 1, unscaled, scale), whole_digits);
    out[whole_digits] = '.';
    return out + whole_digits + 1 + scale;
}

char *ls_format_decimal(char *out, ls_int128 unscaled, int scale) {
    const ls_uint128 magnitude = unscaled < 0 ? 0 - (ls_uint128)unscaled : (ls_uint128)unscaled;
    out = put_sign(out, unscaled < 0);
    if (magnitude <= UINT64_MAX) {
        return put_scaled(out, (uint64_t)magnitude, scale);
    }
    const uint64_t high = (uint64_t)(magnitude / POWERS_OF_TEN[DIGITS_IN_WORD]);
    const uint64_t low = (uint64_t)(magnitude % POWERS_OF_TEN[DIGITS_IN_WORD]);
    char *end = put_digits(out, high, LS_MAX(digit_count(high), scale + 1 - DIGITS_IN_WORD));
    end = put_digits(end, low, DIGITS_IN_WORD);
    if (scale == 0) {
        return end;
    }
    memmove(end - scale + 1, end - scale, (size_t)scale);
    end[-scale] = '.';
    return end + 1;
}

/* To the nearest value with eleven significant bits, and at most 24 after the point. */
static double round_to_half(double value) {
    int exponent;
    frexp(value, &exponent);
    const int step = LS_MAX(exponent - 11, -24);
    return ldexp(nearbyint(ldexp(value, -step)), step);
}

/* The number with the fewest digits that rounds to this positive float16. */
static double shortest_half(double value) {
    for (int places = -4; places <= 12; places++) {
        const double power = (double)POWERS_OF_TEN[places < 0 ? -places : places];
        const double scaled = places < 0 ? value / power : value * power;
        const double nearest = nearbyint(scaled);
        /* At a power of two, a number above has twice the room that one below has. */
        const double candidates[] = {nearest, nearest + 1};
        for (size_t i = 0; i < LS_COUNT(candidates); i++) {
            const double number = places < 0 ? candidates[i] * power : candidates[i] / power;
            if (round_to_half(number) == value) {
                return number;
            }
        }
    }
    return value;
}

/* Prices and measures have few places, and can skip the general search: no two numbers of up to
 * 15 digits round to one double, so one that reads back is the shortest. NULL if there is none. */
static char *put_few_places(char *out, double value) {
    if (value >= 1e11) {
        return NULL;
    }
    const int64_t unscaled = ((int64_t)(value * 2e4) + 1) / 2;
    if ((double)unscaled / 1e4 != value) {
        return NULL;
    }
    char *end = put_scaled(out, (uint64_t)unscaled, 4);
    const uint32_t places = (uint32_t)(unscaled % 10000);
    return end - (places % 10 == 0) - (places % 100 == 0) - (places % 1000 == 0);
}

char *ls_format_float(char *out, double value, size_t width) {
    if (!isfinite(value)) {
        return put_word(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
    }
    out = put_sign(out, signbit(value));
    value = width == 2 ? shortest_half(fabs(value)) : fabs(value);
    const bool single = width == sizeof(float);
    char *end = single && value != 0 ? NULL : put_few_places(out, value);
    if (end) {
        return end;
    }
    /* Beyond these bounds, plain notation shows digits that the float does not have. */
    const bool plain = value >= 1e-4 && value < (single ? 1e7 : 1e16);
    end = ls_shortest(out, out + LS_FORMAT_BYTES / 2, value, single, plain);
    return plain && value == (double)(int64_t)value ? put_word(end, ".0") : end;
}

/* ---- Dates and times ---- */

char *ls_format_date(char *out, int64_t days) {
    const ls_date date = ls_date_from_days(days);
    const int64_t year = date.year;
    if (year >= 0 && year <= 9999) {
        out = put_digits(out, (uint64_t)year, 4);
    } else {
        *out++ = year < 0 ? '-' : '+';
        out = put_digits(out, magnitude_of(year), LS_MAX(digit_count(magnitude_of(year)), 4));
    }
    *out++ = '-';
    out = put_digits(out, (uint32_t)date.month, 2);
    *out++ = '-';
    return put_digits(out, (uint32_t)date.day, 2);
}

static inline int64_t split_seconds(int64_t ticks, int scale, int64_t *fraction) {
    switch (scale) {
    case 3: return ls_floor_split(ticks, 1000, fraction);
    case 6: return ls_floor_split(ticks, 1000000, fraction);
    default: return ls_floor_split(ticks, 1000000000, fraction);
    }
}

static inline char *put_clock(char *out, uint64_t seconds, uint64_t fraction, int scale) {
    const uint64_t hours = seconds / 3600;
    out = hours < 100 ? put_digits(out, hours, 2) : ls_format_unsigned(out, hours);
    *out++ = ':';
    out = put_digits(out, seconds / 60 % 60, 2);
    *out++ = ':';
    out = put_digits(out, seconds % 60, 2);
    *out++ = '.';
    return put_digits(out, fraction, scale);
}

/* A time outside the day is shown as it is stored, with a sign or with more hours. */
char *ls_format_time(char *out, int64_t ticks, int scale) {
    const uint64_t magnitude = magnitude_of(ticks);
    const uint64_t second = POWERS_OF_TEN[scale];
    return put_clock(put_sign(out, ticks < 0), magnitude / second, magnitude % second, scale);
}

char *ls_format_timestamp(char *out, int64_t ticks, int scale, bool utc) {
    int64_t fraction, second_of_day;
    const int64_t seconds = split_seconds(ticks, scale, &fraction);
    out = ls_format_date(out, ls_floor_split(seconds, LS_SECONDS_PER_DAY, &second_of_day));
    *out++ = 'T';
    out = put_clock(out, (uint64_t)second_of_day, (uint64_t)fraction, scale);
    *out = 'Z';
    return out + utc;
}

/* ---- Bytes ---- */

static char *put_hex(char *out, const char *bytes, size_t length) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < length; i++) {
        *out++ = digits[(unsigned char)bytes[i] >> 4];
        *out++ = digits[bytes[i] & 15];
    }
    return out;
}

char *ls_format_uuid(char *out, const char *bytes) {
    static const size_t groups[] = {4, 2, 2, 2, 6};
    for (size_t i = 0; i < LS_COUNT(groups); bytes += groups[i++]) {
        out = put_hex(put_sign(out, i > 0), bytes, groups[i]);
    }
    return out;
}

void ls_text_add_uuid(ls_text *out, const char *bytes) {
    char text[36];
    ls_text_append(out, text, (size_t)(ls_format_uuid(text, bytes) - text));
}

void ls_text_add_hex(ls_text *out, ls_slice bytes) {
    if (ls_text_reserve(out, 2 * bytes.length)) {
        ls_text_commit(out, put_hex(ls_text_end(out), bytes.data, bytes.length));
    }
}
