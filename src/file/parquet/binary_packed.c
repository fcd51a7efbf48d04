#include "file/parquet/binary_packed.h"

#include "base/memory.h"

bool ls_binary_packed_start(ls_binary_packed *decoder, const ls_kernels *kernels, ls_cursor data) {
    const uint64_t block_size = ls_cursor_varint(&data);
    const uint64_t miniblocks = ls_cursor_varint(&data);
    const uint64_t count = ls_cursor_varint(&data);
    const uint64_t first = (uint64_t)ls_cursor_zigzag(&data);
    if (data.failed || miniblocks == 0 || block_size == 0 || block_size > INT32_MAX ||
        block_size % miniblocks != 0 || block_size / miniblocks % 8 != 0) {
        return false;
    }
    const size_t size = block_size / miniblocks;
    *decoder = (ls_binary_packed){kernels, data,  miniblocks,       size,
                                  count,   first, .at_first = true, .position = size};
    return true;
}

static bool next_miniblock(ls_binary_packed *decoder) {
    if (ls_cursor_left(&decoder->bit_widths) == 0) {
        decoder->min_delta = (uint64_t)ls_cursor_zigzag(&decoder->data);
        decoder->bit_widths = ls_cursor_split(&decoder->data, decoder->miniblock_count);
    }
    const size_t width = ls_cursor_byte(&decoder->bit_widths);
    /* Some writers do not pad the last miniblock. */
    const size_t needed = (LS_MIN(decoder->left, decoder->miniblock_size) * width + 7) / 8;
    const size_t whole = decoder->miniblock_size / 8 * width;
    const size_t present = LS_MIN(whole, ls_cursor_left(&decoder->data));
    decoder->packed = ls_cursor_take(&decoder->data, LS_MAX(needed, present));
    decoder->bit_width = (int)width;
    decoder->position = 0;
    return width <= 64 && !decoder->data.failed;
}

/* Some writers compute the differences of 32-bit values in 64 bits. */
static void unpack_narrowing(const ls_binary_packed *decoder, size_t count, uint32_t *out) {
    uint64_t wide[8 + LS_PADDING / sizeof(uint64_t)];
    for (size_t i = 0; i < count; i++) {
        ls_unpack(decoder->kernels, decoder->packed, decoder->bit_width, decoder->position + i, 1,
                  sizeof *wide, wide);
        out[i] = (uint32_t)wide[0];
    }
}

static void read_from_miniblock(ls_binary_packed *decoder, size_t count, size_t size, void *out) {
    const ls_kernels *kernels = decoder->kernels;
    if (size == 4 && decoder->bit_width > 32) {
        unpack_narrowing(decoder, count, out);
    } else {
        ls_unpack(kernels, decoder->packed, decoder->bit_width, decoder->position, count, size,
                  out);
    }
    if (size == 4) {
        kernels->running_sum32(out, count, (uint32_t)decoder->previous,
                               (uint32_t)decoder->min_delta);
        decoder->previous = ((const uint32_t *)out)[count - 1];
    } else {
        kernels->running_sum64(out, count, decoder->previous, decoder->min_delta);
        decoder->previous = ((const uint64_t *)out)[count - 1];
    }
    decoder->position += count;
}

bool ls_binary_packed_read(ls_binary_packed *decoder, size_t count, size_t size, void *out) {
    assert(size == sizeof(uint32_t) || size == sizeof(uint64_t));
    assert(decoder->position <= decoder->miniblock_size);
    if (count > decoder->left) {
        return false;
    }
    for (size_t done = 0, taken; done < count; done += taken, decoder->left -= taken) {
        void *at = (uint8_t *)out + done * size;
        if (decoder->at_first) {
            memcpy(at, &decoder->previous, size);
            decoder->at_first = false;
            taken = 1;
            continue;
        }
        if (decoder->position == decoder->miniblock_size && !next_miniblock(decoder)) {
            return false;
        }
        taken = LS_MIN(count - done, decoder->miniblock_size - decoder->position);
        read_from_miniblock(decoder, taken, size, at);
    }
    return true;
}

bool ls_binary_packed_rest(ls_binary_packed decoder, ls_cursor *rest) {
    assert(decoder.at_first);
    decoder.left -= decoder.left > 0;
    for (; decoder.left > 0; decoder.left -= LS_MIN(decoder.left, decoder.miniblock_size)) {
        if (!next_miniblock(&decoder)) {
            return false;
        }
    }
    *rest = decoder.data;
    return true;
}
