/* Comparing and reading borrowed bytes. */
#include "base/text.h"

#include <utf8proc.h>

enum {
    END = -1,
    CAPITAL_I_WITH_DOT = 0x130,
    DOT_ABOVE = 0x307,
    FINAL_SIGMA = 0x3C2,
    SIGMA = 0x3C3,
    STRAY_BYTES = 0x110000 /* bytes that are not UTF-8 lie past the last code point */
};

static inline size_t decode(ls_slice text, size_t at, uint32_t *character) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data + at;
    *character = bytes[0];
    if (bytes[0] < 0x80) {
        return 1;
    }
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.length - at) {
        return 0;
    }
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < SMALLEST[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) {
        return 0;
    }
    *character = value;
    return length;
}

/* Gives a text's code points in lower case. */
typedef struct lowering {
    ls_slice text;
    size_t at;
    bool owes_dot; /* the second half of the one letter that becomes two */
} lowering;

static int32_t lower_beyond_ascii(lowering *from) {
    uint32_t code;
    const size_t length = decode(from->text, from->at, &code);
    from->at += LS_MAX(length, 1);
    if (length == 0) {
        return STRAY_BYTES + (int32_t)code;
    }
    from->owes_dot = code == CAPITAL_I_WITH_DOT;
    /* Which sigma a capital becomes depends on where a word ends, on which libraries disagree. */
    return code == FINAL_SIGMA ? SIGMA : utf8proc_tolower((int32_t)code);
}

static inline int32_t next_lower(lowering *from) {
    if (from->owes_dot) {
        from->owes_dot = false;
        return DOT_ABOVE;
    }
    if (from->at == from->text.length) {
        return END;
    }
    const uint8_t byte = (uint8_t)from->text.data[from->at];
    if (byte >= 0x80) {
        return lower_beyond_ascii(from);
    }
    from->at++;
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

/* Consumes `prefix` from the text, if it starts so. */
static inline bool take_ignoring_case(lowering *text, ls_slice prefix) {
    lowering wanted = {.text = prefix};
    for (int32_t code; (code = next_lower(&wanted)) != END;) {
        if (code != next_lower(text)) {
            return false;
        }
    }
    return true;
}

bool ls_slice_starts_ignoring_case(ls_slice slice, ls_slice prefix) {
    return take_ignoring_case(&(lowering){.text = slice}, prefix);
}

bool ls_slice_equal_ignoring_case(ls_slice a, ls_slice b) {
    lowering text = {.text = a};
    return take_ignoring_case(&text, b) && next_lower(&text) == END;
}

uint64_t ls_slice_hash_ignoring_case(ls_slice slice) {
    lowering text = {.text = slice};
    uint64_t hash = 0;
    for (int32_t code; (code = next_lower(&text)) != END;) {
        hash = (hash + (uint64_t)code) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 29;
    }
    return hash;
}

ls_slice ls_next_word(const char **list, const char *separators) {
    const char *start = *list + strspn(*list, separators);
    const ls_slice word = {start, strcspn(start, separators)};
    *list = start + word.length;
    return word;
}

bool ls_has_word(const char *list, const char *separators, ls_slice wanted,
                 bool (*equal)(ls_slice a, ls_slice b)) {
    for (ls_slice word; (word = ls_next_word(&list, separators)).length > 0;) {
        if (equal(word, wanted)) {
            return true;
        }
    }
    return false;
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

size_t ls_utf8_decode(ls_slice text, size_t at, uint32_t *character) {
    return decode(text, at, character);
}

bool ls_slice_is_utf8(ls_slice text) {
    for (size_t at = 0; at < text.length;) {
        uint32_t character;
        const size_t length = decode(text, at, &character);
        if (length == 0) {
            return false;
        }
        at += length;
    }
    return true;
}
