/* Bytes lie back to back in their stream, so each run of selected values is one copy. Room is made
 * only for bytes that have been decompressed, never on the word of a length. */
#include "file/orc/strings.h"

#include <inttypes.h>

#include "column/decoded.h"
#include "column/select.h"

static ls_status copy_bytes(ls_orc_stream *stream, uint64_t size, ls_orc_strings *strings,
                            ls_error *error) {
    ls_account *account = stream->storage->source->runtime->account;
    if (size > strings->most_bytes - strings->byte_count) {
        return LS_TOO_MANY_BYTES(error);
    }
    for (ls_slice piece; size > 0; size -= piece.length) {
        LS_TRY(ls_orc_stream_take(stream, size, &piece, error));
        LS_TRY(ls_buffer_reserve(account, &strings->bytes, strings->byte_count + piece.length,
                                 strings->byte_count, error));
        memcpy(strings->bytes->data + strings->byte_count, piece.data, piece.length);
        strings->byte_count += piece.length;
    }
    return LAKESCAN_OK;
}

static ls_status read_lengths(ls_orc_values *values, size_t count, uint64_t *lengths,
                              ls_error *error) {
    LS_TRY(ls_orc_integers_read(&values->extras, count, lengths, error));
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= lengths[i];
    }
    if (bits > INT32_MAX) {
        return LS_CORRUPT(error, "a value claims to be longer than 2 GiB");
    }
    for (size_t i = 0; values->type.kind == LS_FIXED && i < count; i++) {
        if (lengths[i] != (uint64_t)values->type.size) {
            return LS_CORRUPT(error, "a value of %" PRIu64 " bytes does not fit the type %s",
                              lengths[i], ls_type_to_name(values->type).text);
        }
    }
    return LAKESCAN_OK;
}

/* Writes the offsets that follow `out[0]`, and copies the bytes. */
static ls_status append_run(ls_orc_stream *stream, const uint64_t *lengths, size_t count,
                            ls_orc_strings *strings, int32_t *out, ls_error *error) {
    uint64_t end = strings->byte_count;
    for (size_t i = 0; i < count; i++) {
        end += lengths[i];
        out[i + 1] = (int32_t)end;
    }
    return copy_bytes(stream, end - strings->byte_count, strings, error);
}

ls_status ls_orc_strings_read(ls_orc_values *values, size_t count, const uint64_t *keep,
                              size_t kept, int32_t *out, ls_error *error) {
    LS_ORC_BLOCK_OF(uint64_t, lengths);
    LS_TRY(read_lengths(values, count, lengths, error));
    if (!keep) {
        return append_run(&values->data, lengths, kept, &values->strings, out, error);
    }
    for (size_t at = 0; at < count;) {
        const size_t start = ls_bits_find(keep, at, count, true);
        uint64_t skipped = 0;
        for (; at < start; at++) {
            skipped += lengths[at];
        }
        at = ls_bits_find(keep, start, count, false);
        LS_TRY(ls_orc_stream_copy(&values->data, skipped, NULL, error));
        LS_TRY(
            append_run(&values->data, lengths + start, at - start, &values->strings, out, error));
        out += at - start;
    }
    return LAKESCAN_OK;
}

static ls_status finish_fixed(ls_orc_values *values, ls_array *array, ls_error *error) {
    const size_t width = (size_t)array->type.size;
    if (array->null_count == 0) {
        array->values = ls_buffer_retain(values->strings.bytes);
        return LAKESCAN_OK;
    }
    if (array->length * width > values->strings.most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    LS_TRY(
        ls_buffer_create(values->runtime->account, array->length * width, &array->values, error));
    memset(array->values->data, 0, array->length * width);
    const uint8_t *next = values->strings.bytes->data;
    for (size_t i = 0; i < array->length; i++) {
        if (!ls_array_is_null(array, i)) {
            memcpy(array->values->data + i * width, next, width);
            next += width;
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_strings_finish(ls_orc_values *values, ls_array *array, ls_error *error) {
    /* With some to spare, so that the next batch rarely has to grow. */
    values->string_bytes =
        1.05 * (double)values->strings.byte_count / (double)LS_MAX(array->length, 1);
    if (array->type.kind == LS_FIXED) {
        return finish_fixed(values, array, error);
    }
    array->values = ls_buffer_retain(values->strings.bytes);
    LS_TRY(ls_array_spread_offsets(values->runtime, array, values->slots, error));
    return array->type.kind == LS_STRING ? ls_array_check_utf8(values->runtime, array, error)
                                         : LAKESCAN_OK;
}

static ls_status read_entries(ls_orc_values *values, ls_orc_stream *stream, ls_orc_strings *strings,
                              ls_array *dictionary, ls_error *error) {
    ls_account *account = values->runtime->account;
    LS_ORC_BLOCK_OF(uint64_t, lengths);
    LS_TRY(ls_buffer_create(account, 0, &strings->bytes, error));
    LS_TRY(ls_buffer_create(account, 2 * sizeof(int32_t), &dictionary->offsets, error));
    *LS_BUFFER_AS(dictionary->offsets, int32_t) = 0;
    for (size_t done = 0, count; done < dictionary->length; done += count) {
        /* Entries differ, so their bytes bound their number, which a run of zeros would not. */
        if (done > strings->byte_count + 1) {
            return LS_CORRUPT(error, "the dictionary has more entries than bytes");
        }
        count = LS_MIN(dictionary->length - done, LS_ORC_BLOCK);
        LS_TRY(read_lengths(values, count, lengths, error));
        LS_TRY(ls_buffer_reserve(account, &dictionary->offsets,
                                 (done + count + 2) * sizeof(int32_t), (done + 1) * sizeof(int32_t),
                                 error));
        LS_TRY(append_run(stream, lengths, count, strings,
                          LS_BUFFER_AS(dictionary->offsets, int32_t) + done, error));
        for (size_t i = 0; i < count; i++) {
            dictionary->longest = LS_MAX(dictionary->longest, lengths[i]);
        }
    }
    LS_BUFFER_AS(dictionary->offsets, int32_t)
    [dictionary->length + 1] = (int32_t)strings->byte_count;
    dictionary->values = ls_buffer_retain(strings->bytes);
    return dictionary->type.kind == LS_STRING
               ? ls_array_check_utf8(values->runtime, dictionary, error)
               : LAKESCAN_OK;
}

ls_status ls_orc_dictionary_load(ls_orc_values *values, ls_error *error) {
    if (values->dictionary) {
        return LAKESCAN_OK;
    }
    if (values->layout->dictionary_size >= INT32_MAX) {
        return LS_CORRUPT(error, "the dictionary claims %" PRIu64 " entries",
                          values->layout->dictionary_size);
    }
    ls_array *dictionary = NULL;
    LS_TRY(ls_array_create(values->type, values->layout->dictionary_size, 0, &dictionary, error));
    ls_orc_stream stream =
        ls_orc_stripe_stream(values->stripe, values->layout, LS_ORC_DICTIONARY_DATA);
    ls_orc_strings strings = {.most_bytes = INT32_MAX};
    const ls_status status = read_entries(values, &stream, &strings, dictionary, error);
    ls_buffer_release(strings.bytes);
    ls_orc_stream_free(&stream);
    ls_orc_stream_free(&values->second);
    ls_buffer_drop(&values->extras.ahead);
    return ls_array_deliver(status, dictionary, &values->dictionary);
}
