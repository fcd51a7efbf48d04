/* Decodes runs of bytes, and turns ORC's booleans, highest bit first, into Arrow's bitmaps. */
#include "file/orc/bytes.h"

#include "base/bits.h"

static ls_status start_run(ls_orc_bytes *bytes, ls_error *error) {
    LS_TRY(ls_orc_stream_need(bytes->stream, 2, error));
    ls_cursor *input = &bytes->stream->bytes;
    const uint8_t header = ls_cursor_byte(input);
    bytes->repeats = header < 0x80;
    bytes->left = bytes->repeats ? header + 3 : 0x100 - header;
    bytes->value = bytes->repeats ? ls_cursor_byte(input) : 0;
    return input->failed ? LS_ORC_ENDS_EARLY(error) : LAKESCAN_OK;
}

ls_status ls_orc_bytes_read(ls_orc_bytes *bytes, uint64_t count, uint8_t *out, ls_error *error) {
    for (uint64_t done = 0, taken; done < count; done += taken) {
        if (bytes->left == 0) {
            LS_TRY(start_run(bytes, error));
        }
        taken = LS_MIN(bytes->left, count - done);
        bytes->left -= taken;
        if (!bytes->repeats) {
            LS_TRY(ls_orc_stream_copy(bytes->stream, taken, out ? out + done : NULL, error));
        } else if (out) {
            memset(out + done, bytes->value, taken);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_bytes_seek(ls_orc_bytes *bytes, ls_protobuf_list *positions, ls_error *error) {
    *bytes = (ls_orc_bytes){.stream = bytes->stream};
    LS_TRY(ls_orc_stream_seek(bytes->stream, positions, error));
    return ls_orc_bytes_read(bytes, ls_orc_next_position(positions), NULL, error);
}

static uint64_t reverse_each_byte(uint64_t word) {
    word = (word & 0xF0F0F0F0F0F0F0F0) >> 4 | (word & 0x0F0F0F0F0F0F0F0F) << 4;
    word = (word & 0xCCCCCCCCCCCCCCCC) >> 2 | (word & 0x3333333333333333) << 2;
    return (word & 0xAAAAAAAAAAAAAAAA) >> 1 | (word & 0x5555555555555555) << 1;
}

ls_status ls_orc_booleans_read(ls_orc_bytes *bytes, size_t count, uint64_t *out, ls_error *error) {
    const size_t shift = bytes->spare_count;
    const size_t byte_count = count > shift ? (count - shift + 7) / 8 : 0;
    const size_t words = byte_count / 8 + 2;
    out[words - 2] = out[words - 1] = 0;
    LS_TRY(ls_orc_bytes_read(bytes, byte_count, (uint8_t *)out, error));
    uint64_t carry = bytes->spare;
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = reverse_each_byte(out[i]);
        out[i] = word << shift | carry;
        carry = shift ? word >> (64 - shift) : 0;
    }
    uint16_t after;
    memcpy(&after, (const uint8_t *)out + count / 8, sizeof after);
    bytes->spare = (uint8_t)(after >> count % 8);
    bytes->spare_count = shift + 8 * byte_count - count;
    ls_bits_trim(out, count);
    return LAKESCAN_OK;
}

ls_status ls_orc_booleans_seek(ls_orc_bytes *bytes, ls_protobuf_list *positions, ls_error *error) {
    LS_TRY(ls_orc_bytes_seek(bytes, positions, error));
    const uint64_t used = ls_orc_next_position(positions);
    LS_ORC_BLOCK_BITS(skipped);
    return used > 8 ? LS_CORRUPT(error, "the row index points past the bits of a byte")
                    : ls_orc_booleans_read(bytes, used, skipped, error);
}
