/* Values to and from text: filter literals, partition values, statistics and serialized splits
 * all go through here. The host's locale and zone play no part. */
#ifndef LS_COLUMN_VALUE_TEXT_H
#define LS_COLUMN_VALUE_TEXT_H

#include "base/zone.h"
#include "column/value.h"

typedef enum ls_parsed {
    LS_PARSED_EXACT,     /* the value is what the text says; a float is rounded as in IEEE 754 */
    LS_PARSED_ROUNDED,   /* the text lies between the value and the value plus one */
    LS_PARSED_TOO_SMALL, /* the text is below the type's range; the value is the type's least */
    LS_PARSED_TOO_LARGE, /* the text is above the type's range; the value is the type's greatest */
    LS_PARSED_INVALID    /* the text is not of this type */
} ls_parsed;

/* Booleans are true and false in any case. Numbers take a sign, a fraction and an exponent at any
 * length; floats also NaN, Infinity and inf. Dates and times are as in base/calendar.h; a date is
 * a timestamp at midnight and the reverse. A zoned timestamp without an offset is in `zone`.
 * Bytes are the text itself, not copied; a fixed of another size is invalid. */
ls_parsed ls_value_parse(ls_type type, ls_slice text, const ls_zone *zone, ls_value *value);

/* A number times ten to the power of `scale`, in the whole range of 128 bits. A stored decimal may
 * exceed its declared precision, so what is compared with one must not be cut to it. */
ls_parsed ls_decimal_parse(ls_slice text, int32_t scale, ls_int128 *value);

/* The nearest double. */
double ls_decimal_to_double(ls_int128 unscaled, int32_t scale);

/* Orders two numbers exactly, at any length. False if either text is not a number. */
bool ls_number_compare(ls_slice a, ls_slice b, int *order);

/* Of a date, time or timestamp type: the nanoseconds between one value and the next. */
int64_t ls_type_nanoseconds(ls_type type);

/* Appends text that ls_value_parse reads back exactly. */
void ls_value_format(ls_type type, ls_value value, ls_text *out);

/* The same as text that is always UTF-8: a binary or a fixed is in hexadecimal. Reading gives false
 * unless the text is exact; the value may point into it or into `scratch`, which may have failed.
 */
void ls_value_format_utf8(ls_type type, ls_value value, ls_text *out);
bool ls_value_parse_utf8(ls_type type, ls_slice text, ls_text *scratch, ls_value *value);

#endif
