/* Varints of up to 8 bytes, which is nearly all, are decoded from one word without a loop. */
#include "file/orc/decimals.h"

#include "column/select.h"
#include "simd/kernels.h"

enum {
    LONGEST_VARINT = 19,  /* 128 bits, seven at a time */
    SCANNED_BYTES = 1024, /* searched for the ends of varints in one go */
    FEW = 8               /* varints, which do not pay for that search */
};

/* Masks of a word's first 1 to 8 bytes. */
static const uint64_t FIRST_BYTES[] = {~0ULL >> 56, ~0ULL >> 48, ~0ULL >> 40, ~0ULL >> 32,
                                       ~0ULL >> 24, ~0ULL >> 16, ~0ULL >> 8,  ~0ULL};

#define TOO_WIDE(error) LS_CORRUPT(error, "a decimal has more than 38 digits")

static ls_status read_long(ls_orc_stream *stream, ls_int128 *out, ls_error *error) {
    LS_TRY(ls_orc_stream_need(stream, LONGEST_VARINT, error));
    ls_uint128 value = 0;
    for (int shift = 0, more = true; more; shift += 7) {
        const uint8_t byte = ls_cursor_byte(&stream->bytes);
        if (shift == 7 * (LONGEST_VARINT - 1) && byte > 3) {
            return TOO_WIDE(error);
        }
        value |= (ls_uint128)(byte & 0x7F) << shift;
        more = byte >= 0x80;
    }
    *out = (ls_int128)((value >> 1) ^ (0 - (value & 1)));
    return stream->bytes.failed ? LS_ORC_ENDS_EARLY(error) : LAKESCAN_OK;
}

/* The value of a varint whose bytes are all in `word`, with zeros above them. */
static inline int64_t join_groups(uint64_t word) {
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    word = (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
    return (int64_t)((word >> 1) ^ (0 - (word & 1)));
}

/* Stops before a long varint, or one that the input does not hold whole. Returns the number read.
 * Finding the ends of many at once spares each varint the wait for the length of the one before. */
static size_t read_short(const ls_kernels *kernels, ls_cursor *input, size_t count,
                         ls_int128 *out) {
    LS_ORC_BLOCK_BITS(last_bytes);
    LS_ORC_BLOCK_OF(uint32_t, ends);
    const uint8_t *bytes = input->at;
    const size_t size =
        LS_MIN(LS_MIN(ls_cursor_left(input), count * sizeof(uint64_t)), SCANNED_BYTES);
    if (size == 0) {
        return 0;
    }
    kernels->bytes_at_least(bytes, size, 0x80, last_bytes);
    ls_bits_not(last_bytes, size);
    const size_t found = kernels->list_bits(last_bytes, size, ends);
    size_t start = 0;
    size_t done = 0;
    for (; done < LS_MIN(found, count) && ends[done] - start < sizeof(uint64_t); done++) {
        uint64_t word;
        memcpy(&word, bytes + start, sizeof word);
        out[done] = join_groups(word & FIRST_BYTES[ends[done] - start]);
        start = ends[done] + 1;
    }
    ls_cursor_take(input, start);
    return done;
}

static ls_status read_varints(ls_orc_values *values, size_t count, ls_int128 *out,
                              ls_error *error) {
    for (size_t done = 0; done < count;) {
        const size_t read =
            read_short(values->runtime->kernels, &values->data.bytes, count - done, out + done);
        done += read;
        /* Long varints keep each other company, and would make every scan a waste. */
        const size_t end = read < FEW ? LS_MIN(done + 4 * FEW, count) : done;
        for (; done < end; done++) {
            LS_TRY(read_long(&values->data, out + done, error));
        }
    }
    return LAKESCAN_OK;
}

static ls_status rescale(ls_int128 *value, int64_t from, ls_type to, ls_error *error) {
    if (*value == 0) {
        return LAKESCAN_OK;
    }
    if (from < to.scale) {
        const ls_int128 limit = ls_power_of_ten(LS_MOST_DECIMAL_DIGITS);
        if (from < to.scale - LS_MOST_DECIMAL_DIGITS ||
            __builtin_mul_overflow(*value, ls_power_of_ten((int)(to.scale - from)), value) ||
            *value >= limit || *value <= -limit) {
            return TOO_WIDE(error);
        }
        return LAKESCAN_OK;
    }
    for (; from > to.scale; from--, *value /= 10) {
        if (*value % 10 != 0) {
            return LS_CORRUPT(error, "a value has more digits after the point than %s",
                              ls_type_to_name(to).text);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_decimals_read(ls_orc_values *values, size_t count, const uint64_t *keep,
                               size_t kept, ls_int128 *out, ls_error *error) {
    LS_ORC_BLOCK_OF(ls_int128, all);
    LS_ORC_BLOCK_OF(uint64_t, scales);
    LS_TRY(read_varints(values, count, keep ? all : out, error));
    if (keep) {
        ls_values_compact(values->runtime, all, sizeof *out, keep, count, out);
    }
    LS_TRY(ls_orc_integers_select(&values->extras, count, keep, scales, error));
    const uint64_t scale = (uint64_t)values->type.scale;
    uint64_t differences = 0;
    for (size_t i = 0; i < kept; i++) {
        differences |= scales[i] ^ scale;
    }
    for (size_t i = 0; differences && i < kept; i++) {
        if (scales[i] != scale) {
            LS_TRY(rescale(&out[i], (int64_t)scales[i], values->type, error));
        }
    }
    return LAKESCAN_OK;
}
