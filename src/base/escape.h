/* Finding the bytes that CSV and JSON must escape, eight at a time. Most strings have none. */
#ifndef LS_BASE_ESCAPE_H
#define LS_BASE_ESCAPE_H

#include "base/text.h"

#define LS_EVERY_BYTE UINT64_C(0x0101010101010101)

/* Not zero if a byte of `word` is below `bound`, which is at most 128. */
static inline uint64_t ls_has_byte_below(uint64_t word, uint8_t bound) {
    return (word - LS_EVERY_BYTE * bound) & ~word & LS_EVERY_BYTE * 0x80;
}

static inline uint64_t ls_has_byte(uint64_t word, uint8_t byte) {
    return ls_has_byte_below(word ^ LS_EVERY_BYTE * byte, 1);
}

static inline uint64_t ls_needs_escape(uint64_t word, uint8_t special, uint8_t bound) {
    return ls_has_byte(word, '"') | ls_has_byte(word, special) | ls_has_byte_below(word, bound);
}

/* Copies `text` to `out`. Returns whether it holds a double quote, `special`,
 * or a byte below `bound`. */
static inline bool ls_copy_and_search(char *out, ls_slice text, uint8_t special, uint8_t bound) {
    uint64_t found = 0;
    if (text.length < sizeof(uint32_t)) {
        for (size_t at = 0; at < text.length; at++) {
            const uint8_t byte = (uint8_t)text.data[at];
            out[at] = text.data[at];
            found |= (byte == '"') | (byte == special) | (byte < bound);
        }
        return found;
    }
    if (text.length < sizeof(uint64_t)) {
        uint32_t head;
        uint32_t tail;
        memcpy(&head, text.data, sizeof head);
        memcpy(&tail, text.data + text.length - sizeof tail, sizeof tail);
        memcpy(out, &head, sizeof head);
        memcpy(out + text.length - sizeof tail, &tail, sizeof tail);
        return ls_needs_escape((uint64_t)head << 32 | tail, special, bound);
    }
    /* The last word overlaps the one before it. */
    const size_t last = text.length - sizeof(uint64_t);
    for (size_t next = 0; next < text.length; next += sizeof(uint64_t)) {
        const size_t at = LS_MIN(next, last);
        uint64_t word;
        memcpy(&word, text.data + at, sizeof word);
        memcpy(out + at, &word, sizeof word);
        found |= ls_needs_escape(word, special, bound);
    }
    return found;
}

#endif
