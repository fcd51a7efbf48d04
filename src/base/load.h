/* Little-endian numbers of a width that is known only at run time, at any alignment. */
#ifndef LS_BASE_LOAD_H
#define LS_BASE_LOAD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/int128.h"

/* An integer of 1, 2, 4 or 8 bytes. */
static inline uint64_t ls_load_unsigned(const char *bytes, size_t width) {
    uint64_t value = 0;
    switch (width) {
    case 1: memcpy(&value, bytes, 1); break;
    case 2: memcpy(&value, bytes, 2); break;
    case 4: memcpy(&value, bytes, 4); break;
    default: memcpy(&value, bytes, 8); break;
    }
    return value;
}

static inline int64_t ls_load_signed(const char *bytes, size_t width) {
    const size_t unused_bits = 64 - 8 * width;
    return (int64_t)(ls_load_unsigned(bytes, width) << unused_bits) >> unused_bits;
}

/* The same for an unscaled decimal, which may also have 16 bytes. */
static inline ls_int128 ls_load_decimal(const char *bytes, size_t width) {
    ls_int128 value;
    if (width < sizeof value) {
        return ls_load_signed(bytes, width);
    }
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* A float of 2, 4 or 8 bytes. */
static inline double ls_load_float(const char *bytes, size_t width) {
    if (width == sizeof(double)) {
        double value;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    if (width == sizeof(float)) {
        float value;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    const int half = (int)ls_load_unsigned(bytes, 2);
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction ? NAN : INFINITY;
    }
    return half >> 15 ? -magnitude : magnitude;
}

#endif
