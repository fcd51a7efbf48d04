/* Single values: literals, bounds and constants. The type is kept beside them. */
#ifndef LS_COLUMN_VALUE_H
#define LS_COLUMN_VALUE_H

#include <math.h>

#include "base/int128.h"
#include "column/type.h"

/* The member is chosen by the type's ls_domain. */
typedef union ls_value {
    ls_int128 integer;
    double real;
    ls_slice bytes;
} ls_value;

/* The order of filters: NaN equals NaN and is above every number, and -0.0 equals 0.0. */
static inline int ls_value_compare(ls_domain domain, ls_value a, ls_value b) {
    switch (domain) {
    case LS_DOMAIN_INTEGER: return (a.integer > b.integer) - (a.integer < b.integer);
    case LS_DOMAIN_REAL:
        return isnan(a.real) || isnan(b.real) ? !!isnan(a.real) - !!isnan(b.real)
                                              : (a.real > b.real) - (a.real < b.real);
    case LS_DOMAIN_BYTES: return ls_slice_compare(a.bytes, b.bytes);
    default: return 0;
    }
}

/* The least and greatest value of a type in the integer domain. */
void ls_type_range(ls_type type, ls_int128 *least, ls_int128 *greatest);

/* To and from a slot of ls_type_width bytes, for types that have one. A fixed is not copied. */
ls_value ls_value_load(ls_type type, const void *slot);
void ls_value_store(ls_type type, ls_value value, void *slot);

/* A big-endian two's complement number of any length; false if it passes 128 bits. */
bool ls_decimal_from_bytes(ls_slice bytes, ls_int128 *value);

#endif
