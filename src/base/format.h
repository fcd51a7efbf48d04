/* Numbers, dates and times as text that reads back to the same value.
 *
 * Each function writes at `out`, which must have room for LS_FORMAT_BYTES, and returns the end
 * of what it wrote. None needs a locale, and none writes a character that CSV or JSON escapes. */
#ifndef LS_BASE_FORMAT_H
#define LS_BASE_FORMAT_H

#include "base/int128.h"
#include "base/text.h"

enum { LS_FORMAT_BYTES = 64, LS_MOST_DECIMAL_SCALE = 38 };

char *ls_format_unsigned(char *out, uint64_t value);
char *ls_format_signed(char *out, int64_t value);

/* With exactly `scale` digits after the point, from 0 to LS_MOST_DECIMAL_SCALE. */
char *ls_format_decimal(char *out, ls_int128 unscaled, int scale);

/* The fewest digits that read back as a float of `width` bytes, always with a point or an
 * exponent; or NaN, Infinity, -Infinity. */
char *ls_format_float(char *out, double value, size_t width);

/* ISO 8601. A year outside 0000 to 9999 has a sign. `scale` is 3, 6 or 9 digits of a second. */
char *ls_format_date(char *out, int64_t days);
char *ls_format_time(char *out, int64_t ticks, int scale);
char *ls_format_timestamp(char *out, int64_t ticks, int scale, bool utc);

char *ls_format_uuid(char *out, const char *bytes);

/* Appends two lower-case digits for each byte. */
void ls_text_add_hex(ls_text *out, ls_slice bytes);
void ls_text_add_uuid(ls_text *out, const char *bytes); /* of 16 bytes */

#endif
