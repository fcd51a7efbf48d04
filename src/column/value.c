#include "column/value.h"

static bool is_unsigned(ls_type type) {
    return type.kind >= LS_UINT8 && type.kind <= LS_UINT64;
}

void ls_type_range(ls_type type, ls_int128 *least, ls_int128 *greatest) {
    *least = 0;
    if (type.kind == LS_BOOLEAN) {
        *greatest = 1;
    } else if (type.kind == LS_DECIMAL) {
        *greatest = ls_power_of_ten(type.size) - 1;
        *least = -*greatest;
    } else {
        const ls_int128 values = (ls_int128)1 << (8 * ls_type_width(type));
        *least = is_unsigned(type) ? 0 : -values / 2;
        *greatest = *least + values - 1;
    }
}

static double float16_to_double(uint16_t bits) {
    const int exponent = bits >> 10 & 0x1F;
    const int fraction = bits & 0x3FF;
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent < 0x1F) {
        magnitude = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
    }
    return bits >> 15 ? -magnitude : magnitude;
}

static uint16_t float16_from_double(double value) {
    const uint16_t sign = signbit(value) ? 0x8000 : 0;
    const double magnitude = fabs(value);
    if (isnan(value) || magnitude >= 65520) {
        return sign | (isnan(value) ? 0x7E00 : 0x7C00);
    }
    const int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    /* A fraction that rounds up to the next power of two carries into the exponent. */
    return sign | (uint16_t)((exponent + 14) * 1024 + lrint(ldexp(magnitude, 10 - exponent)));
}

#define LOAD(c_type, member)                                                                       \
    do {                                                                                           \
        c_type loaded;                                                                             \
        memcpy(&loaded, slot, sizeof loaded);                                                      \
        return (ls_value){.member = loaded};                                                       \
    } while (0)

ls_value ls_value_load(ls_type type, const void *slot) {
    switch (type.kind) {
    case LS_INT8: return (ls_value){.integer = (*(const uint8_t *)slot ^ 0x80) - 0x80};
    case LS_INT16: LOAD(int16_t, integer);
    case LS_INT32:
    case LS_DECIMAL32:
    case LS_DATE: LOAD(int32_t, integer);
    case LS_UINT8: LOAD(uint8_t, integer);
    case LS_UINT16: LOAD(uint16_t, integer);
    case LS_UINT32: LOAD(uint32_t, integer);
    case LS_UINT64: LOAD(uint64_t, integer);
    case LS_FLOAT: LOAD(float, real);
    case LS_DOUBLE: LOAD(double, real);
    case LS_DECIMAL: LOAD(ls_int128, integer);
    case LS_FIXED: return (ls_value){.bytes = {slot, (size_t)type.size}};
    case LS_FLOAT16: {
        uint16_t bits;
        memcpy(&bits, slot, sizeof bits);
        return (ls_value){.real = float16_to_double(bits)};
    }
    default: LOAD(int64_t, integer);
    }
}

void ls_value_store(ls_type type, ls_value value, void *slot) {
    if (type.kind == LS_FLOAT16) {
        const uint16_t bits = float16_from_double(value.real);
        memcpy(slot, &bits, sizeof bits);
    } else if (type.kind == LS_FLOAT) {
        const float narrow = (float)value.real;
        memcpy(slot, &narrow, sizeof narrow);
    } else {
        /* A little-endian integer's low bytes are the narrower integer. */
        memcpy(slot, type.kind == LS_FIXED ? (const void *)value.bytes.data : (const void *)&value,
               ls_type_width(type));
    }
}

bool ls_decimal_from_bytes(ls_slice bytes, ls_int128 *value) {
    ls_int128 total = bytes.length && bytes.data[0] & 0x80 ? -1 : 0;
    for (size_t i = 0; i < bytes.length; i++) {
        if (total > LS_INT128_MAX / 256 || total < LS_INT128_MIN / 256) {
            return false;
        }
        total = total * 256 + (uint8_t)bytes.data[i];
    }
    *value = total;
    return true;
}
