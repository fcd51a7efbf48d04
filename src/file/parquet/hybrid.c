#include "file/parquet/hybrid.h"

#include "base/bits.h"
#include "base/error.h"
#include "simd/inline.h"

static inline void unpack_groups(const ls_kernels *kernels, const uint8_t *packed, int bit_width,
                                 size_t count, size_t size, void *out) {
    if (size == 4) {
        kernels->unpack32(packed, bit_width, count, out);
    } else if (size == 1) {
        kernels->unpack8(packed, bit_width, count, out);
    } else {
        kernels->unpack64(packed, bit_width, count, out);
    }
}

void ls_unpack(const ls_kernels *kernels, const uint8_t *packed, int bit_width, size_t position,
               size_t count, size_t size, void *out) {
    /* Only every eighth value starts on a byte. */
    const size_t skipped = position % 8;
    uint8_t *bytes = out;
    packed += position / 8 * (size_t)bit_width;
    if (skipped) {
        const size_t taken = LS_MIN(8 - skipped, count);
        unpack_groups(kernels, packed, bit_width, skipped + taken, size, bytes);
        memmove(bytes, bytes + skipped * size, taken * size);
        packed += bit_width;
        bytes += taken * size;
        count -= taken;
    }
    if (count) {
        unpack_groups(kernels, packed, bit_width, count, size, bytes);
    }
}

/* Runs can be a few values each, so the cursor is a local copy, which stays in registers. */
static inline bool next_run(ls_hybrid *hybrid) {
    const size_t width = (size_t)hybrid->bit_width;
    ls_cursor data = hybrid->data;
    size_t left = 0;
    while (left == 0 && !data.failed) {
        const uint64_t header = ls_cursor_varint(&data);
        const size_t length = LS_MIN(header >> 1, (uint64_t)UINT32_MAX);
        if (header & 1) {
            /* Some writers cut the last run short of its last group of eight. */
            const size_t bytes = LS_MIN(length * width, ls_cursor_left(&data));
            hybrid->packed = ls_cursor_take(&data, bytes);
            hybrid->position = 0;
            left = bytes == length * width ? length * 8 : bytes * 8 / LS_MAX(width, 1);
        } else {
            const size_t bytes = (width + 7) / 8;
            const uint8_t *value = ls_cursor_take(&data, bytes);
            hybrid->packed = NULL;
            hybrid->repeated = value ? ls_load32(value) & (uint32_t)ls_low_bits(8 * bytes) : 0;
            left = length;
        }
    }
    hybrid->data = data;
    hybrid->left = data.failed ? 0 : left;
    return !data.failed;
}

/* How many of `wanted` values the current run has, or 0 at the end of the data. */
static inline size_t available(ls_hybrid *hybrid, size_t wanted) {
    return hybrid->left || next_run(hybrid) ? LS_MIN(wanted, hybrid->left) : 0;
}

static inline void advance(ls_hybrid *hybrid, size_t count) {
    hybrid->left -= count;
    hybrid->position += count;
}

bool ls_hybrid_read32(ls_hybrid *hybrid, size_t count, uint32_t *out) {
    assert(hybrid->bit_width >= 0 && hybrid->bit_width <= 32);
    enum { STEP = 16 };
    for (size_t taken; count && (taken = available(hybrid, count)); count -= taken, out += taken) {
        if (hybrid->packed) {
            ls_unpack(hybrid->kernels, hybrid->packed, hybrid->bit_width, hybrid->position, taken,
                      sizeof *out, out);
        } else {
            /* Whole steps run into the padding, and save short runs a remainder loop. */
            const uint32_t value = hybrid->repeated;
            for (size_t i = 0; i < taken; i += STEP) {
                for (size_t j = 0; j < STEP; j++) {
                    out[i + j] = value;
                }
            }
        }
        advance(hybrid, taken);
    }
    return count == 0;
}

bool ls_hybrid_read8(ls_hybrid *hybrid, size_t count, uint8_t *out) {
    assert(hybrid->bit_width >= 0 && hybrid->bit_width <= 8);
    enum { SHORT = 32 };
    for (size_t taken; count && (taken = available(hybrid, count)); count -= taken, out += taken) {
        if (hybrid->packed) {
            ls_unpack(hybrid->kernels, hybrid->packed, hybrid->bit_width, hybrid->position, taken,
                      sizeof *out, out);
        } else if (taken <= SHORT) {
            memset(out, (int)hybrid->repeated, SHORT); /* a fixed size needs no call */
        } else {
            memset(out, (int)hybrid->repeated, taken);
        }
        advance(hybrid, taken);
    }
    return count == 0;
}

/* Scattered nulls make short runs. Those are joined in a register, whatever their kind. */
bool ls_hybrid_read_bits(ls_hybrid *hybrid, size_t count, uint64_t *out) {
    assert(hybrid->bit_width == 1);
    enum { SHORT = 56 };
    ls_hybrid runs = *hybrid; /* a local copy stays in registers */
    uint8_t *bytes = (uint8_t *)out;
    uint64_t unfinished = 0; /* the bits of the last byte so far */
    size_t done = 0;
    for (size_t taken; done < count && (taken = available(&runs, count - done)); done += taken) {
        if (!runs.packed && runs.repeated > 1) {
            return false;
        }
        if (taken <= SHORT) {
            const uint64_t bits = runs.packed ? ls_load_bits(runs.packed, runs.position)
                                              : 0 - (uint64_t)runs.repeated;
            unfinished |= (bits & ls_low_bits(taken)) << done % 8;
            ls_store64(bytes + done / 8, unfinished);
            unfinished >>= (done % 8 + taken) / 8 * 8;
        } else {
            ls_store64(bytes + done / 8, unfinished);
            if (runs.packed) {
                ls_bits_append(out, done, runs.packed, runs.position, taken);
            } else {
                ls_bits_append_run(out, done, runs.repeated, taken);
            }
            unfinished = bytes[(done + taken) / 8] & ls_low_bits((done + taken) % 8);
        }
        advance(&runs, taken);
    }
    ls_store64(bytes + done / 8, unfinished);
    *hybrid = runs;
    return done == count;
}

bool ls_hybrid_skip(ls_hybrid *hybrid, size_t count) {
    for (size_t taken; count && (taken = available(hybrid, count)); count -= taken) {
        advance(hybrid, taken);
    }
    return count == 0;
}
