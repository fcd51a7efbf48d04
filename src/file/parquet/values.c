#include "file/parquet/values.h"

#include "column/select.h"

#define TOO_SHORT(error) LS_CORRUPT(error, "a page's values are malformed or end too early")

ls_status ls_strings_reserve(const ls_runtime *runtime, ls_strings *strings, size_t count,
                             ls_error *error) {
    const size_t kept = strings->offsets ? (strings->count + 1) * sizeof(int32_t) : 0;
    LS_TRY(ls_buffer_reserve(runtime->account, &strings->offsets,
                             (strings->count + count + 1) * sizeof(int32_t), kept, error));
    LS_BUFFER_AS(strings->offsets, int32_t)[0] = 0;
    return LAKESCAN_OK;
}

ls_status ls_strings_reserve_bytes(const ls_runtime *runtime, ls_strings *strings, size_t bytes,
                                   ls_error *error) {
    const size_t used = (size_t)*ls_strings_end(strings);
    if (used + bytes > strings->most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    return ls_buffer_reserve(runtime->account, &strings->bytes, used + bytes, used, error);
}

void ls_strings_free(ls_strings *strings) {
    ls_buffer_drop(&strings->offsets);
    ls_buffer_drop(&strings->bytes);
    strings->count = 0;
}

static bool suits(int32_t encoding, ls_physical physical) {
    switch (encoding) {
    case LS_ENCODING_RLE: return physical == LS_PHYSICAL_BOOLEAN;
    case LS_ENCODING_DELTA_BINARY_PACKED:
        return physical == LS_PHYSICAL_INT32 || physical == LS_PHYSICAL_INT64;
    case LS_ENCODING_DELTA_LENGTH_BYTE_ARRAY:
    case LS_ENCODING_DELTA_BYTE_ARRAY: return physical >= LS_PHYSICAL_BYTE_ARRAY;
    case LS_ENCODING_BYTE_STREAM_SPLIT:
        return physical != LS_PHYSICAL_BOOLEAN && physical != LS_PHYSICAL_BYTE_ARRAY;
    default: return encoding == LS_ENCODING_PLAIN || ls_encoding_uses_dictionary(encoding);
    }
}

/* Starts `lengths` at the page's cursor, and moves that past them. */
static bool start_lengths(ls_values *values, ls_binary_packed *lengths) {
    return ls_binary_packed_start(lengths, values->runtime->kernels, values->data) &&
           ls_binary_packed_rest(*lengths, &values->data);
}

static bool start_encoding(ls_values *values) {
    const ls_kernels *kernels = values->runtime->kernels;
    ls_cursor *data = &values->data;
    switch (values->encoding) {
    case LS_ENCODING_PLAIN: return true;
    case LS_ENCODING_RLE:
        values->hybrid = ls_hybrid_over(kernels, ls_cursor_split(data, ls_cursor_uint32(data)), 1);
        return !data->failed;
    case LS_ENCODING_DELTA_BINARY_PACKED:
        return ls_binary_packed_start(&values->integers, kernels, *data);
    case LS_ENCODING_DELTA_LENGTH_BYTE_ARRAY: return start_lengths(values, &values->integers);
    case LS_ENCODING_DELTA_BYTE_ARRAY:
        return start_lengths(values, &values->prefixes) && start_lengths(values, &values->integers);
    case LS_ENCODING_BYTE_STREAM_SPLIT: return ls_cursor_left(data) % values->leaf->width == 0;
    default: {
        const int bit_width = ls_cursor_byte(data);
        values->hybrid = ls_hybrid_over(kernels, *data, bit_width);
        return bit_width <= 32;
    }
    }
}

ls_status ls_values_start(ls_values *values, int32_t encoding, ls_cursor data, ls_error *error) {
    if (encoding > LS_ENCODING_BYTE_STREAM_SPLIT) {
        return LS_UNSUPPORTED(error, "Parquet encoding %d is not supported", encoding);
    }
    if (!suits(encoding, values->leaf->physical)) {
        return LS_CORRUPT(error, "encoding %d does not suit the physical type", encoding);
    }
    values->encoding = encoding;
    values->data = data;
    values->position = 0;
    values->previous_length = 0;
    return start_encoding(values) ? LAKESCAN_OK : TOO_SHORT(error);
}

void ls_values_free(ls_values *values) {
    ls_buffer_drop(&values->previous);
}

ls_status ls_values_read_codes(ls_values *values, size_t count, size_t dictionary_size,
                               uint32_t *out, ls_error *error) {
    assert(ls_encoding_uses_dictionary(values->encoding));
    if (!ls_hybrid_read32(&values->hybrid, count, out)) {
        return TOO_SHORT(error);
    }
    if (count > 0 && values->runtime->kernels->largest32(out, count) >= dictionary_size) {
        return LS_CORRUPT(error, "a code lies outside the dictionary");
    }
    return LAKESCAN_OK;
}

/* The lengths of the next byte arrays, in the two encodings that store them apart. */
typedef struct lengths {
    LS_BLOCK_OF(uint32_t, own);    /* bytes that stand in the page */
    LS_BLOCK_OF(uint32_t, shared); /* bytes taken from the value before */
} lengths;

static bool read_lengths(ls_values *values, size_t count, lengths *out) {
    assert(count <= LS_BLOCK);
    return ls_binary_packed_read(&values->integers, count, sizeof(uint32_t), out->own) &&
           (values->encoding != LS_ENCODING_DELTA_BYTE_ARRAY ||
            ls_binary_packed_read(&values->prefixes, count, sizeof(uint32_t), out->shared));
}

static ls_status next_array(ls_values *values, const lengths *from, size_t index, ls_slice *value,
                            ls_error *error) {
    const size_t own = from->own[index];
    const uint8_t *bytes = ls_cursor_take(&values->data, own);
    if (!bytes) {
        return TOO_SHORT(error);
    }
    if (values->encoding != LS_ENCODING_DELTA_BYTE_ARRAY) {
        *value = (ls_slice){(const char *)bytes, own};
        return LAKESCAN_OK;
    }
    const size_t shared = from->shared[index];
    if (shared > values->previous_length) {
        return TOO_SHORT(error);
    }
    LS_TRY(ls_buffer_reserve(values->runtime->account, &values->previous, shared + own, shared,
                             error));
    memcpy(values->previous->data + shared, bytes, own);
    values->previous_length = shared + own;
    *value = (ls_slice){(const char *)values->previous->data, shared + own};
    return LAKESCAN_OK;
}

/* There is room for the offset already, and `value` is followed by padding. */
static inline ls_status append_string(const ls_runtime *runtime, ls_strings *out, ls_slice value,
                                      ls_error *error) {
    enum { SHORT = 32 };
    LS_TRY(ls_strings_reserve_bytes(runtime, out, value.length, error));
    int32_t *end = ls_strings_end(out);
    if (value.length <= SHORT) {
        memcpy(out->bytes->data + *end, value.data, SHORT);
    } else {
        memcpy(out->bytes->data + *end, value.data, value.length);
    }
    end[1] = *end + (int32_t)value.length;
    out->count++;
    return LAKESCAN_OK;
}

/* DELTA_LENGTH_BYTE_ARRAY keeps its bytes as Arrow does. */
static ls_status append_all_lengths(ls_values *values, const lengths *from, size_t count,
                                    ls_strings *out, ls_error *error) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += from->own[i];
    }
    const uint8_t *bytes = ls_cursor_take(&values->data, total);
    if (!bytes) {
        return TOO_SHORT(error);
    }
    LS_TRY(ls_strings_reserve_bytes(values->runtime, out, total, error));
    uint32_t *end = (uint32_t *)ls_strings_end(out);
    memcpy(out->bytes->data + *end, bytes, total);
    memcpy(end + 1, from->own, count * sizeof *end);
    values->runtime->kernels->running_sum32(end + 1, count, *end, 0);
    out->count += count;
    return LAKESCAN_OK;
}

static ls_status append_all_plain(ls_values *values, size_t count, ls_strings *out,
                                  ls_error *error) {
    LS_TRY(ls_strings_reserve_bytes(values->runtime, out, 0, error));
    for (;;) {
        int32_t *end = ls_strings_end(out);
        const size_t room = LS_MIN(out->bytes->capacity, out->most_bytes) - (size_t)*end;
        const size_t done = values->runtime->kernels->split_prefixed(
            &values->data.at, values->data.end, count, end, out->bytes->data, room);
        out->count += done;
        count -= done;
        if (count == 0) {
            return LAKESCAN_OK;
        }
        ls_cursor next = values->data;
        const size_t length = ls_cursor_uint32(&next);
        if (next.failed || length > ls_cursor_left(&next)) {
            return TOO_SHORT(error);
        }
        LS_TRY(ls_strings_reserve_bytes(values->runtime, out, length, error));
    }
}

static bool skip_plain_strings(ls_cursor *data, size_t count) {
    ls_cursor cursor = *data; /* a local copy stays in registers */
    for (size_t i = 0; i < count && !cursor.failed; i++) {
        ls_cursor_take(&cursor, ls_cursor_uint32(&cursor));
    }
    *data = cursor;
    return !cursor.failed;
}

/* Finding each value takes longer than copying a short one, so all are copied, and the place moves
 * on only after those that are kept. Stops before one that is long, malformed or out of room. */
static size_t copy_short_plain(ls_cursor *data, size_t first, size_t count, const uint64_t *keep,
                               ls_strings *out) {
    enum { SHORT = 48 };
    const size_t room = LS_MIN(out->bytes->capacity, out->most_bytes);
    uint8_t *bytes = out->bytes->data;
    int32_t *end = ls_strings_end(out);
    size_t used = (size_t)*end;
    size_t i = first;
    ls_cursor cursor = *data;
    for (; i < count; i++) {
        ls_cursor next = cursor;
        const size_t length = ls_cursor_uint32(&next);
        const uint8_t *value = ls_cursor_take(&next, length);
        const size_t kept = ls_bits_get(keep, i);
        const size_t added = length & (0 - kept);
        if (next.failed || added > SHORT || used + added > room) {
            break;
        }
        memcpy(bytes + used, value, SHORT);
        used += added;
        end[1] = (int32_t)used;
        end += kept;
        cursor = next;
    }
    *data = cursor;
    out->count = (size_t)(end - LS_BUFFER_AS(out->offsets, int32_t));
    return i;
}

static ls_status append_some_plain(ls_values *values, size_t count, const uint64_t *keep,
                                   ls_strings *out, ls_error *error) {
    LS_TRY(ls_strings_reserve_bytes(values->runtime, out, 0, error));
    for (size_t i = 0; (i = copy_short_plain(&values->data, i, count, keep, out)) < count; i++) {
        LS_TRY(append_all_plain(values, 1, out, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_values_read_strings(ls_values *values, size_t count, const uint64_t *keep,
                                 ls_strings *out, ls_error *error) {
    assert(values->leaf->physical == LS_PHYSICAL_BYTE_ARRAY);
    assert(!ls_encoding_uses_dictionary(values->encoding));
    assert(out->most_bytes <= INT32_MAX);
    LS_TRY(ls_strings_reserve(values->runtime, out, count, error));
    if (values->encoding == LS_ENCODING_PLAIN) {
        return keep ? append_some_plain(values, count, keep, out, error)
                    : append_all_plain(values, count, out, error);
    }
    lengths from;
    if (!read_lengths(values, count, &from)) {
        return TOO_SHORT(error);
    }
    if (!keep && values->encoding == LS_ENCODING_DELTA_LENGTH_BYTE_ARRAY) {
        return append_all_lengths(values, &from, count, out, error);
    }
    for (size_t i = 0; i < count; i++) {
        ls_slice value;
        LS_TRY(next_array(values, &from, i, &value, error));
        if (!keep || ls_bits_get(keep, i)) {
            LS_TRY(append_string(values->runtime, out, value, error));
        }
    }
    return LAKESCAN_OK;
}

/* Byte arrays with their lengths apart, as fixed-width values; a NULL `out` skips any length. */
static ls_status read_arrays(ls_values *values, size_t count, uint8_t *out, ls_error *error) {
    const size_t width = values->leaf->width;
    lengths from;
    if (!read_lengths(values, count, &from)) {
        return TOO_SHORT(error);
    }
    for (size_t i = 0; i < count; i++) {
        ls_slice value;
        LS_TRY(next_array(values, &from, i, &value, error));
        if (out && value.length != width) {
            return LS_CORRUPT(error, "a value does not have its column's fixed length");
        }
        if (out) {
            memcpy(out + i * width, value.data, width);
        }
    }
    return LAKESCAN_OK;
}

/* For the encodings that find a value by its index. */
static bool advance_position(ls_values *values, size_t count) {
    const size_t bytes = ls_cursor_left(&values->data);
    values->position += count;
    return values->position <=
           (values->encoding == LS_ENCODING_PLAIN ? bytes * 8 : bytes / values->leaf->width);
}

ls_status ls_values_read_fixed(ls_values *values, size_t count, uint8_t *out,
                               const uint8_t **result, ls_error *error) {
    assert(values->leaf->physical != LS_PHYSICAL_BYTE_ARRAY);
    assert(!ls_encoding_uses_dictionary(values->encoding));
    const ls_kernels *kernels = values->runtime->kernels;
    const size_t width = values->leaf->width;
    const size_t position = values->position;
    ls_cursor *data = &values->data;
    bool read;
    *result = out;
    switch (values->encoding) {
    case LS_ENCODING_PLAIN:
        if (values->leaf->physical != LS_PHYSICAL_BOOLEAN) {
            *result = ls_cursor_take(data, count * width);
            read = *result != NULL;
        } else if ((read = advance_position(values, count))) {
            ls_unpack(kernels, data->at, 1, position, count, 1, out);
        }
        break;
    case LS_ENCODING_RLE: read = ls_hybrid_read8(&values->hybrid, count, out); break;
    case LS_ENCODING_DELTA_BINARY_PACKED:
        read = ls_binary_packed_read(&values->integers, count, width, out);
        break;
    case LS_ENCODING_BYTE_STREAM_SPLIT:
        if ((read = advance_position(values, count))) {
            kernels->interleave(data->at + position, ls_cursor_left(data) / width, width, count,
                                out);
        }
        break;
    default: return read_arrays(values, count, out, error);
    }
    return read ? LAKESCAN_OK : TOO_SHORT(error);
}

/* Each value depends on the one before, so all are decoded. */
static ls_status skip_differences(ls_values *values, size_t count, ls_error *error) {
    for (size_t taken; count > 0; count -= taken) {
        taken = LS_MIN(count, LS_BLOCK);
        LS_BLOCK_OF(uint64_t, scratch);
        if (values->encoding != LS_ENCODING_DELTA_BINARY_PACKED) {
            LS_TRY(read_arrays(values, taken, NULL, error));
        } else if (!ls_binary_packed_read(&values->integers, taken, values->leaf->width, scratch)) {
            return TOO_SHORT(error);
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_values_skip(ls_values *values, size_t count, ls_error *error) {
    const ls_parquet_leaf *leaf = values->leaf;
    bool skipped;
    if (values->encoding == LS_ENCODING_RLE || ls_encoding_uses_dictionary(values->encoding)) {
        skipped = ls_hybrid_skip(&values->hybrid, count);
    } else if (values->encoding == LS_ENCODING_BYTE_STREAM_SPLIT ||
               leaf->physical == LS_PHYSICAL_BOOLEAN) {
        skipped = advance_position(values, count);
    } else if (values->encoding != LS_ENCODING_PLAIN) {
        return skip_differences(values, count, error);
    } else if (leaf->physical == LS_PHYSICAL_BYTE_ARRAY) {
        skipped = skip_plain_strings(&values->data, count);
    } else {
        skipped = ls_cursor_take(&values->data, count * leaf->width) != NULL;
    }
    return skipped ? LAKESCAN_OK : TOO_SHORT(error);
}
