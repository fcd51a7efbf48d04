#include "base/base64.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static const char STANDARD[] = LETTERS_AND_DIGITS "+/";
static const char FOR_URLS[] = LETTERS_AND_DIGITS "-_";

void ls_base64_encode(ls_slice data, bool for_urls, ls_text *out) {
    const char *digits = for_urls ? FOR_URLS : STANDARD;
    for (size_t at = 0; at < data.length; at += 3) {
        const size_t count = LS_MIN(data.length - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) {
            bits |= (uint32_t)(uint8_t)data.data[at + i] << (16 - 8 * i);
        }
        char group[] = "====";
        for (size_t i = 0; i <= count; i++) {
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        }
        ls_text_append(out, group, for_urls ? count + 1 : 4);
    }
}

bool ls_base64_decode(ls_slice text, ls_text *out) {
    const size_t padding = (size_t)ls_slice_ends_with(text, "=") + ls_slice_ends_with(text, "==");
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length - padding; i++) {
        const char *digit = memchr(STANDARD, text.data[i], sizeof STANDARD - 1);
        if (!digit) {
            return false;
        }
        bits = bits << 6 | (uint32_t)(digit - STANDARD);
        const uint8_t byte = (uint8_t)(bits >> (6 - i % 4 * 2));
        ls_text_append(out, &byte, i % 4 > 0);
    }
    return text.length % 4 == 0;
}
