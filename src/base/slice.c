/* Comparing and reading borrowed bytes. */
#include "base/text.h"

static uint32_t lower_two_byte_letter(uint32_t code) {
    if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3AB) ||
        (code >= 0x410 && code <= 0x42F)) {
        return code + 0x20;
    }
    if (code >= 0x400 && code <= 0x40F) {
        return code + 0x50;
    }
    if ((code >= 0x100 && code <= 0x12F) || (code >= 0x132 && code <= 0x137) ||
        (code >= 0x14A && code <= 0x177)) {
        return code | 1;
    }
    if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17E)) {
        return code + (code & 1);
    }
    return code;
}

/* Consumes a letter, or a lone byte of anything longer. Folding never changes the length. */
static uint32_t next_folded(ls_slice slice, size_t *at) {
    const uint8_t first = (uint8_t)slice.data[(*at)++];
    if (first < 0x80) {
        return first >= 'A' && first <= 'Z' ? first + 32U : first;
    }
    if (first < 0xC2 || first > 0xDF || *at == slice.length || (slice.data[*at] & 0xC0) != 0x80) {
        return 0x10000U + first;
    }
    return lower_two_byte_letter((first & 0x1FU) << 6 | (slice.data[(*at)++] & 0x3FU));
}

bool ls_slice_equal_ignoring_case(ls_slice a, ls_slice b) {
    if (a.length != b.length) {
        return false;
    }
    for (size_t i = 0, j = 0; i < a.length;) {
        if (next_folded(a, &i) != next_folded(b, &j)) {
            return false;
        }
    }
    return true;
}

uint64_t ls_slice_hash_ignoring_case(ls_slice slice) {
    uint64_t hash = 0;
    for (size_t at = 0; at < slice.length;) {
        hash = (hash + next_folded(slice, &at)) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 29;
    }
    return hash;
}

bool ls_slice_to_int64(ls_slice slice, int64_t *value) {
    const bool negative = slice.length > 0 && slice.data[0] == '-';
    int64_t total = 0;
    for (size_t i = negative; i < slice.length; i++) {
        const int digit = slice.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, negative ? -digit : digit, &total)) {
            return false;
        }
    }
    if (slice.length == (size_t)negative) {
        return false;
    }
    *value = total;
    return true;
}

int ls_hex_digit(char digit) {
    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    const int letter = digit | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool ls_slice_is_utf8(ls_slice slice) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    for (size_t at = 0; at < slice.length;) {
        const uint8_t first = (uint8_t)slice.data[at++];
        if (first < 0x80) {
            continue;
        }
        const size_t length = (size_t)__builtin_clz(~((uint32_t)first << 24));
        if (length < 2 || length > 4 || slice.length - at < length - 1) {
            return false;
        }
        uint32_t code = first & 0x7FU >> length;
        for (size_t i = 1; i < length; i++, at++) {
            if ((slice.data[at] & 0xC0) != 0x80) {
                return false;
            }
            code = code << 6 | (slice.data[at] & 0x3FU);
        }
        if (code < LEAST[length] || code > 0x10FFFF || code >> 11 == 0xD800 >> 11) {
            return false;
        }
    }
    return true;
}
