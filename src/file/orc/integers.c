/* Decodes one whole run at a time: straight to the output while any run would fit there. */
#include "file/orc/integers.h"

#include "simd/kernels.h"

enum { SHORT_REPEAT, DIRECT, PATCHED_BASE, DELTA };
enum { MOST_PATCHES = 31, GROUP = 8 };

/* The widths that the five bits in a header stand for. */
static const uint8_t WIDTHS[32] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                                   17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

static inline uint64_t unzigzag(uint64_t value) {
    return (value >> 1) ^ (0 - (value & 1));
}

static inline uint64_t load_big_endian(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap64(word);
}

static inline uint64_t read_big_endian(ls_cursor *input, size_t size) {
    const uint8_t *bytes = ls_cursor_take(input, size);
    return bytes ? load_big_endian(bytes) >> (64 - 8 * size) : 0;
}

static inline uint64_t read_varint(ls_cursor *input, bool is_signed) {
    const uint64_t value = ls_cursor_varint(input);
    return is_signed ? unzigzag(value) : value;
}

/* Highest bit first, and in groups of eight, which take whole bytes. Every width above 32 is whole
 * bytes too, so one load holds a value. */
static inline __attribute__((always_inline)) void
unpack_groups(const uint8_t *packed, size_t width, size_t count, uint64_t *restrict out) {
    for (size_t done = 0; done < count; done += GROUP, packed += width) {
        for (size_t i = 0; i < GROUP; i++) {
            out[done + i] =
                load_big_endian(packed + i * width / 8) << i * width % 8 >> (64 - width);
        }
    }
}

/* The widths that writers prefer get loops of their own. */
static void unpack_any(const uint8_t *packed, size_t width, size_t count, uint64_t *restrict out) {
    switch (width) {
    case 1: unpack_groups(packed, 1, count, out); break;
    case 2: unpack_groups(packed, 2, count, out); break;
    case 4: unpack_groups(packed, 4, count, out); break;
    case 8: unpack_groups(packed, 8, count, out); break;
    case 16: unpack_groups(packed, 16, count, out); break;
    case 24: unpack_groups(packed, 24, count, out); break;
    case 32: unpack_groups(packed, 32, count, out); break;
    default: unpack_groups(packed, width, count, out);
    }
}

/* May write up to the end of the last group. */
static inline bool unpack(ls_cursor *input, size_t width, size_t count, uint64_t *out) {
    const uint8_t *packed = ls_cursor_take(input, (count * width + 7) / 8);
    if (packed) {
        unpack_any(packed, width, count, out);
    }
    return packed;
}

static inline void fill_steps(uint64_t first, uint64_t step, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++, first += step) {
        out[i] = first;
    }
}

/* These decode a run and return its length, or fail the cursor. */

static size_t decode_version_1(ls_cursor *input, bool is_signed, uint64_t *out) {
    const uint8_t header = ls_cursor_byte(input);
    if (header < 0x80) {
        const uint64_t step = (uint64_t)(int8_t)ls_cursor_byte(input);
        fill_steps(read_varint(input, is_signed), step, header + 3, out);
        return header + 3;
    }
    const size_t count = 0x100 - header;
    for (size_t i = 0; i < count; i++) {
        out[i] = read_varint(input, is_signed);
    }
    return count;
}

static void apply_patches(ls_cursor *input, size_t width, size_t patch_width, uint8_t list_header,
                          size_t count, uint64_t *out) {
    const size_t patch_count = list_header & MOST_PATCHES;
    const size_t needed = patch_width + (list_header >> 5) + 1;
    size_t code = 0;
    while (code < LS_COUNT(WIDTHS) && WIDTHS[code] < needed) {
        code++;
    }
    uint64_t patches[MOST_PATCHES + 1];
    if (code == LS_COUNT(WIDTHS) || width == 64 ||
        !unpack(input, WIDTHS[code], patch_count, patches)) {
        ls_cursor_fail(input);
        return;
    }
    for (size_t i = 0, at = 0; i < patch_count; i++) {
        at += patches[i] >> patch_width;
        if (at >= count) {
            ls_cursor_fail(input);
            return;
        }
        out[at] |= (patches[i] & ((1ULL << patch_width) - 1)) << width;
    }
}

static void decode_patched_base(ls_cursor *input, size_t width, size_t count, uint64_t *out) {
    const uint8_t sizes = ls_cursor_byte(input);
    const uint8_t list_header = ls_cursor_byte(input);
    const size_t base_bytes = (sizes >> 5) + 1;
    const uint64_t sign = 1ULL << (8 * base_bytes - 1);
    const uint64_t stored = read_big_endian(input, base_bytes);
    const uint64_t base = stored & sign ? 0 - (stored ^ sign) : stored;
    if (unpack(input, width, count, out)) {
        apply_patches(input, width, WIDTHS[sizes & 31], list_header, count, out);
        for (size_t i = 0; i < count; i++) {
            out[i] += base;
        }
    }
}

static void decode_delta(ls_cursor *input, size_t width_code, bool is_signed, size_t count,
                         uint64_t *out) {
    const uint64_t first = read_varint(input, is_signed);
    const uint64_t step = read_varint(input, true);
    if (width_code == 0) {
        fill_steps(first, step, count, out);
    } else if (count < 2) {
        ls_cursor_fail(input);
    } else if (unpack(input, WIDTHS[width_code], count - 2, out + 2)) {
        const uint64_t falling = 0 - (step >> 63);
        uint64_t value = first + step;
        out[0] = first;
        out[1] = value;
        for (size_t i = 2; i < count; i++) {
            value += (out[i] ^ falling) - falling;
            out[i] = value;
        }
    }
}

static inline size_t decode_version_2(ls_cursor *input, bool is_signed, uint64_t *out) {
    const uint8_t header = ls_cursor_byte(input);
    if (header >> 6 == SHORT_REPEAT) {
        const uint64_t value = read_big_endian(input, (header >> 3) + 1);
        fill_steps(is_signed ? unzigzag(value) : value, 0, 10, out);
        return (header & 7) + 3;
    }
    const size_t width_code = header >> 1 & 31;
    const size_t count = ((size_t)(header & 1) << 8 | ls_cursor_byte(input)) + 1;
    if (header >> 6 == DIRECT) {
        if (unpack(input, WIDTHS[width_code], count, out) && is_signed) {
            for (size_t i = 0; i < count; i++) {
                out[i] = unzigzag(out[i]);
            }
        }
    } else if (header >> 6 == PATCHED_BASE) {
        decode_patched_base(input, WIDTHS[width_code], count, out);
    } else {
        decode_delta(input, width_code, is_signed, count, out);
    }
    return count;
}

/* Decodes runs until there are `least` values or more. */
static ls_status decode_runs(ls_orc_integers *integers, size_t least, uint64_t *out, size_t *count,
                             ls_error *error) {
    ls_orc_stream *stream = integers->stream;
    const bool is_signed = integers->is_signed;
    const bool version_2 = integers->version_2;
    size_t done = 0;
    while (done < least) {
        LS_TRY(ls_orc_stream_need(stream, LS_ORC_LONGEST_RUN, error));
        /* A copy that stays in registers: runs are often only a few values long. */
        ls_cursor input = {stream->bytes.at, stream->bytes.end, false};
        if (ls_cursor_left(&input) == 0) {
            return LS_ORC_ENDS_EARLY(error);
        }
        do {
            done += version_2 ? decode_version_2(&input, is_signed, out + done)
                              : decode_version_1(&input, is_signed, out + done);
        } while (done < least && ls_cursor_left(&input) >= LS_ORC_LONGEST_RUN);
        if (input.failed) {
            return LS_CORRUPT(error, "a run of integers is malformed or cut short");
        }
        stream->bytes.at = input.at;
    }
    assert(done < least + LS_ORC_RUN_VALUES); /* callers have room for no more */
    *count = done;
    return LAKESCAN_OK;
}

static ls_status decode_ahead(ls_orc_integers *integers, size_t least, ls_error *error) {
    assert(integers->next == integers->count);
    assert(least > 0 && least <= LS_ORC_RUN_VALUES);
    LS_TRY(ls_buffer_reserve(integers->stream->storage->source->runtime->account, &integers->ahead,
                             2 * LS_ORC_RUN_VALUES * sizeof(uint64_t), 0, error));
    integers->next = 0;
    return decode_runs(integers, least, LS_BUFFER_AS(integers->ahead, uint64_t), &integers->count,
                       error);
}

ls_status ls_orc_integers_read(ls_orc_integers *integers, uint64_t count, uint64_t *out,
                               ls_error *error) {
    assert(integers->next <= integers->count);
    size_t taken = 0;
    for (uint64_t done = 0; done < count; done += taken) {
        const uint64_t wanted = count - done;
        if (integers->next == integers->count) {
            if (out && wanted >= LS_ORC_RUN_VALUES) {
                const size_t least = wanted - LS_ORC_RUN_VALUES + 1;
                LS_TRY(decode_runs(integers, least, out + done, &taken, error));
                continue;
            }
            LS_TRY(decode_ahead(integers, LS_MIN(wanted, LS_ORC_RUN_VALUES), error));
        }
        taken = LS_MIN(wanted, integers->count - integers->next);
        if (out) {
            memcpy(out + done, LS_BUFFER_AS(integers->ahead, uint64_t) + integers->next,
                   taken * sizeof *out);
        }
        integers->next += taken;
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_integers_peek(ls_orc_integers *integers, size_t *count, ls_error *error) {
    if (integers->next == integers->count) {
        LS_TRY(ls_orc_stream_need(integers->stream, 1, error));
        if (ls_cursor_left(&integers->stream->bytes) > 0) {
            LS_TRY(decode_ahead(integers, 1, error));
        }
    }
    *count = integers->count - integers->next;
    return LAKESCAN_OK;
}

ls_status ls_orc_integers_select(ls_orc_integers *integers, size_t count, const uint64_t *keep,
                                 uint64_t *out, ls_error *error) {
    assert(count <= LS_ORC_BLOCK);
    const ls_kernels *kernels = integers->stream->storage->source->runtime->kernels;
    LS_ORC_BLOCK_OF(uint64_t, all);
    LS_TRY(ls_orc_integers_read(integers, count, keep ? all : out, error));
    if (keep) {
        kernels->compact[ls_width_index(sizeof *out)](all, keep, count, out);
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_integers_seek(ls_orc_integers *integers, ls_protobuf_list *positions,
                               ls_error *error) {
    integers->next = integers->count = 0;
    LS_TRY(ls_orc_stream_seek(integers->stream, positions, error));
    return ls_orc_integers_read(integers, ls_orc_next_position(positions), NULL, error);
}
