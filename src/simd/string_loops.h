/* The string loops that plain C and the twins share. A short value is copied as one block of a
 * fixed size, and the next value overwrites the excess: no call, and no branch on its length. */
#ifndef LS_SIMD_STRING_LOOPS_H
#define LS_SIMD_STRING_LOOPS_H

#include <stdbool.h>

#include "simd/inline.h"

/* Copies one block. A twin passes its own, since compilers split a wide memcpy. */
typedef void ls_copy_block(uint8_t *to, const uint8_t *from);

static inline void ls_copy16(uint8_t *to, const uint8_t *from) {
    memcpy(to, from, 16);
}

static inline void ls_copy32(uint8_t *to, const uint8_t *from) {
    memcpy(to, from, 32);
}

static inline void ls_copy64(uint8_t *to, const uint8_t *from) {
    memcpy(to, from, 64);
}

/* Whether every value is as long as the longest, as flags and codes are. */
static inline bool ls_same_lengths(const int32_t *offsets, size_t value_count, size_t longest) {
    return longest <= INT32_MAX &&
           ls_load32(offsets + value_count) - ls_load32(offsets) == value_count * longest;
}

static inline int64_t ls_space_offsets(size_t length, size_t count, int32_t *out) {
    uint32_t end = ls_load32(out);
    for (size_t i = 0; i < count; i++) {
        end += (uint32_t)length;
        ls_store32(out + i + 1, end);
    }
    return (int64_t)(count * length);
}

static inline int64_t ls_gather_offsets_each(const int32_t *offsets, const uint32_t *indices,
                                             size_t count, int32_t *out) {
    const uint32_t first = ls_load32(out);
    uint64_t end = first;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const int32_t *bounds = offsets + ls_load32(indices + i);
        end += ls_load32(bounds + 1) - ls_load32(bounds);
        ls_store32(out + i + 1, end);
    }
    return (int64_t)(end - first);
}

/* For values that all fit the block. */
LS_SPECIALISED void ls_gather_blocks(ls_copy_block *copy, const int32_t *offsets,
                                     const uint8_t *bytes, const uint32_t *indices, size_t count,
                                     const int32_t *out_offsets, uint8_t *out) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        copy(out + ls_load32(out_offsets + i), bytes + ls_load32(offsets + ls_load32(indices + i)));
    }
}

LS_SPECIALISED void ls_copy_value(ls_copy_block *copy_64, uint8_t *to, const uint8_t *from,
                                  size_t length) {
    if (LS_LIKELY(length <= 64)) {
        copy_64(to, from);
    } else {
        memcpy(to, from, length);
    }
}

LS_SPECIALISED void ls_gather_bytes_with(ls_copy_block *copy_32, ls_copy_block *copy_64,
                                         const int32_t *offsets, const uint8_t *bytes,
                                         size_t longest, const uint32_t *indices, size_t count,
                                         const int32_t *out_offsets, uint8_t *out) {
    if (longest <= 16) {
        ls_gather_blocks(ls_copy16, offsets, bytes, indices, count, out_offsets, out);
    } else if (longest <= 32) {
        ls_gather_blocks(copy_32, offsets, bytes, indices, count, out_offsets, out);
    } else {
        for (size_t i = 0; i < count; i++) {
            const int32_t *bounds = offsets + ls_load32(indices + i);
            const uint32_t start = ls_load32(bounds);
            ls_copy_value(copy_64, out + ls_load32(out_offsets + i), bytes + start,
                          ls_load32(bounds + 1) - start);
        }
    }
}

LS_SPECIALISED size_t ls_split_prefixed_with(ls_copy_block *copy_64, const uint8_t **input,
                                             const uint8_t *end, size_t count, int32_t *out_offsets,
                                             uint8_t *out, size_t room) {
    const uint8_t *at = *input;
    size_t offset = ls_load32(out_offsets);
    const size_t limit = room < INT32_MAX - offset ? offset + room : INT32_MAX;
    size_t done = 0;
    for (; done < count; done++) {
        const size_t length = ls_load32(at);
        if (LS_UNLIKELY(length + 4 > (size_t)(end - at) || offset + length > limit)) {
            break;
        }
        ls_copy_value(copy_64, out + offset, at + 4, length);
        at += length + 4;
        offset += length;
        ls_store32(out_offsets + done + 1, offset);
    }
    *input = at;
    return done;
}

static inline size_t ls_find_plainly(const uint8_t *bytes, size_t length, const uint8_t *part,
                                     size_t part_length) {
    const uint8_t *found = memmem(bytes, length, part, part_length);
    return found ? (size_t)(found - bytes) : length;
}

/* A bit for each of 64 bytes that equals `wanted`. */
typedef uint64_t ls_mark_equal(const uint8_t *bytes, uint8_t wanted);

/* Compares the whole part only where its first, middle and last bytes stand. A long one goes to
 * the C library, whose time does not grow with the part's length. */
LS_SPECIALISED size_t ls_find_with(ls_mark_equal *mark, const uint8_t *bytes, size_t length,
                                   const uint8_t *part, size_t part_length) {
    if (part_length > length || part_length > 64) {
        return ls_find_plainly(bytes, length, part, part_length);
    }
    const size_t last = part_length - 1;
    for (size_t at = 0; at < length - last; at += 64) {
        for (uint64_t marks = mark(bytes + at, part[0]) &
                              mark(bytes + at + last / 2, part[last / 2]) &
                              mark(bytes + at + last, part[last]);
             LS_UNLIKELY(marks); marks &= marks - 1) {
            const size_t start = at + (size_t)__builtin_ctzll(marks);
            if (start < length - last && memcmp(bytes + start, part, part_length) == 0) {
                return start;
            }
        }
    }
    return length;
}

#endif
