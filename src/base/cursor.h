/* The one way to read untrusted bytes. A read past the end gives zeros and sets `failed`, which
 * sticks, so a parser reads a whole structure and checks once. Values are little-endian, as is
 * every machine that the build accepts. */
#ifndef LS_BASE_CURSOR_H
#define LS_BASE_CURSOR_H

#include "base/text.h"

typedef struct ls_cursor {
    const uint8_t *at;  /* the next byte */
    const uint8_t *end; /* one past the last */
    bool failed;        /* a read went past the end, or its value was malformed */
} ls_cursor;

static inline ls_cursor ls_cursor_over(const void *data, size_t length) {
    const uint8_t *start = (const uint8_t *)data;
    return (ls_cursor){start, length ? start + length : start, false};
}

static inline size_t ls_cursor_left(const ls_cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

static inline void ls_cursor_fail(ls_cursor *cursor) {
    cursor->at = cursor->end;
    cursor->failed = true;
}

/* Steps over `length` bytes and returns their start, or NULL if there are fewer. */
static inline const uint8_t *ls_cursor_take(ls_cursor *cursor, uint64_t length) {
    if (length > ls_cursor_left(cursor)) {
        ls_cursor_fail(cursor);
        return NULL;
    }
    const uint8_t *start = cursor->at;
    cursor->at = length ? start + length : start; /* an empty cursor may hold NULL */
    return start;
}

/* The next `length` bytes; none if there are fewer. */
static inline ls_slice ls_cursor_slice(ls_cursor *cursor, uint64_t length) {
    const uint8_t *start = ls_cursor_take(cursor, length);
    return (ls_slice){(const char *)start, start ? length : 0};
}

/* The next `length` bytes as a cursor of their own; it has failed if there are fewer. */
static inline ls_cursor ls_cursor_split(ls_cursor *cursor, uint64_t length) {
    const uint8_t *start = ls_cursor_take(cursor, length);
    return start ? ls_cursor_over(start, length) : *cursor;
}

/* An unsigned integer of up to 8 bytes. */
static inline uint64_t ls_cursor_unsigned(ls_cursor *cursor, size_t bytes) {
    uint64_t value = 0;
    const uint8_t *start = ls_cursor_take(cursor, bytes);
    if (start) {
        memcpy(&value, start, bytes);
    }
    return value;
}

static inline uint8_t ls_cursor_byte(ls_cursor *cursor) {
    return (uint8_t)ls_cursor_unsigned(cursor, 1);
}

static inline uint32_t ls_cursor_uint32(ls_cursor *cursor) {
    return (uint32_t)ls_cursor_unsigned(cursor, 4);
}

static inline uint32_t ls_cursor_uint32_big_endian(ls_cursor *cursor) {
    return __builtin_bswap32(ls_cursor_uint32(cursor));
}

/* Seven bits a byte, the lowest first. */
static inline uint64_t ls_cursor_varint(ls_cursor *cursor) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = ls_cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    ls_cursor_fail(cursor);
    return 0;
}

static inline int64_t ls_cursor_zigzag(ls_cursor *cursor) {
    const uint64_t value = ls_cursor_varint(cursor);
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
