#include "file/parquet/output.h"

#include "column/decoded.h"
#include "column/select.h"
#include "file/parquet/convert.h"

void ls_output_start(ls_output *output, size_t expected, size_t most_bytes) {
    output->expected = expected;
    output->strings.most_bytes = LS_MIN(most_bytes, INT32_MAX);
}

static void clear(ls_output *output) {
    output->count = 0;
    ls_buffer_drop(&output->codes);
    ls_buffer_drop(&output->slots);
    ls_buffer_drop(&output->scratch);
    ls_strings_free(&output->strings);
}

void ls_output_free(ls_output *output) {
    clear(output);
    ls_array_replace(&output->dictionary, NULL);
}

/* Makes room for `more` values of `width` bytes, and gives the place of the first. */
static ls_status reserve(ls_output *output, ls_buffer **buffer, size_t width, size_t more,
                         void **end, ls_error *error) {
    const size_t most_bytes = output->strings.most_bytes;
    const size_t used = output->count * width;
    const size_t needed = used + more * width;
    if (needed > most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    const size_t expected = LS_MIN(output->expected * width, most_bytes);
    LS_TRY(
        ls_buffer_reserve(output->runtime->account, buffer, LS_MAX(needed, expected), used, error));
    *end = (*buffer)->data + used;
    return LAKESCAN_OK;
}

static ls_status reserve_strings(ls_output *output, size_t more, ls_error *error) {
    ls_strings *strings = &output->strings;
    if (strings->offsets) {
        return ls_strings_reserve(output->runtime, strings, more, error);
    }
    const double bytes = output->string_bytes * (double)output->expected;
    LS_TRY(ls_strings_reserve(output->runtime, strings, LS_MAX(more, output->expected), error));
    return ls_strings_reserve_bytes(output->runtime, strings,
                                    (size_t)LS_MIN(bytes, (double)strings->most_bytes / 4), error);
}

/* Appends the dictionary's entries for `codes`. */
static ls_status append_entries(ls_output *output, const uint32_t *codes, size_t count,
                                ls_error *error) {
    assert(output->dictionary && !output->codes);
    const ls_runtime *runtime = output->runtime;
    const ls_array *dictionary = output->dictionary;
    const size_t width = ls_parquet_converted_width(output->leaf);
    if (width > 0) {
        void *end = NULL;
        LS_TRY(reserve(output, &output->slots, width, count, &end, error));
        ls_values_gather(runtime, dictionary->values->data, dictionary->length, width, codes, count,
                         end);
    } else {
        LS_TRY(reserve_strings(output, count, error));
        int32_t *end = ls_strings_end(&output->strings);
        const int32_t *offsets = ls_array_offsets(dictionary);
        const int64_t bytes = runtime->kernels->gather_offsets(
            offsets, dictionary->length, dictionary->longest, codes, count, end);
        LS_TRY(ls_strings_reserve_bytes(runtime, &output->strings, (size_t)bytes, error));
        runtime->kernels->gather_bytes(offsets, dictionary->values->data, dictionary->length,
                                       dictionary->longest, codes, count, end,
                                       output->strings.bytes->data);
        output->strings.count += count;
    }
    output->count += count;
    return LAKESCAN_OK;
}

/* Replaces the codes so far by their values. */
static ls_status expand_codes(ls_output *output, ls_error *error) {
    ls_buffer *codes = output->codes;
    const size_t count = output->count;
    output->codes = NULL;
    output->count = 0;
    const ls_status status = append_entries(output, LS_BUFFER_AS(codes, uint32_t), count, error);
    ls_buffer_release(codes);
    return status;
}

static ls_status append_codes(ls_output *output, ls_values *values, size_t count,
                              const uint64_t *keep, size_t kept, ls_error *error) {
    if (!output->dictionary) {
        return LS_CORRUPT(error, "a page needs a dictionary, but its chunk has none");
    }
    LS_BLOCK_OF(uint32_t, all);
    LS_BLOCK_OF(uint32_t, chosen);
    const bool coded =
        output->codes || (output->count == 0 && output->leaf->type.kind != LS_BOOLEAN);
    void *out = chosen;
    if (coded) {
        LS_TRY(reserve(output, &output->codes, sizeof(uint32_t), kept, &out, error));
    }
    LS_TRY(
        ls_values_read_codes(values, count, output->dictionary->length, keep ? all : out, error));
    if (keep) {
        ls_values_compact(output->runtime, all, sizeof(uint32_t), keep, count, out);
    }
    if (!coded) {
        return append_entries(output, chosen, kept, error);
    }
    output->count += kept;
    return LAKESCAN_OK;
}

static ls_status append_fixed(ls_output *output, ls_values *values, size_t count,
                              const uint64_t *keep, size_t kept, ls_error *error) {
    const ls_runtime *runtime = output->runtime;
    const ls_parquet_leaf *leaf = output->leaf;
    const bool as_is = ls_parquet_converts_as_is(leaf);
    const size_t bytes = count * leaf->width;
    void *end = NULL;
    LS_TRY(reserve(output, &output->slots, ls_parquet_converted_width(leaf), kept, &end, error));
    uint8_t *decoded = end;
    uint8_t *compacted = end;
    if (keep || !as_is) {
        const size_t half = (bytes + LS_PADDING) / 64 * 64 + 64;
        if (bytes > output->strings.most_bytes) {
            return LS_TOO_MANY_BYTES(error);
        }
        LS_TRY(ls_buffer_reserve(runtime->account, &output->scratch, 2 * half, 0, error));
        decoded = output->scratch->data;
        compacted = as_is ? end : decoded + half;
    }
    const uint8_t *physical = NULL;
    LS_TRY(ls_values_read_fixed(values, count, decoded, &physical, error));
    if (keep) {
        ls_values_compact(runtime, physical, leaf->width, keep, count, compacted);
        physical = compacted;
    }
    output->count += kept;
    return physical == end ? LAKESCAN_OK
                           : ls_parquet_convert(runtime, leaf, physical, kept, end, error);
}

/* Decimals in byte arrays pass through `strings`, which they otherwise do not use. */
static ls_status append_long_decimals(ls_output *output, ls_values *values, size_t count,
                                      const uint64_t *keep, size_t kept, ls_error *error) {
    void *end = NULL;
    LS_TRY(reserve(output, &output->slots, sizeof(ls_int128), kept, &end, error));
    output->strings.count = 0;
    LS_TRY(ls_values_read_strings(values, count, keep, &output->strings, error));
    const ls_array read = {.offsets = output->strings.offsets, .values = output->strings.bytes};
    for (size_t i = 0; i < kept; i++) {
        if (!ls_decimal_from_bytes(ls_array_bytes(&read, i), (ls_int128 *)end + i)) {
            return LS_DECIMAL_TOO_WIDE(error);
        }
    }
    output->count += kept;
    return LAKESCAN_OK;
}

ls_status ls_output_append(ls_output *output, ls_values *values, size_t count, const uint64_t *keep,
                           size_t kept, ls_error *error) {
    assert(count <= LS_BLOCK);
    assert(keep ? kept <= count : kept == count);
    if (ls_encoding_uses_dictionary(values->encoding)) {
        return append_codes(output, values, count, keep, kept, error);
    }
    if (output->codes) {
        LS_TRY(expand_codes(output, error));
    }
    if (output->leaf->physical != LS_PHYSICAL_BYTE_ARRAY) {
        return append_fixed(output, values, count, keep, kept, error);
    }
    if (output->leaf->type.kind == LS_DECIMAL) {
        return append_long_decimals(output, values, count, keep, kept, error);
    }
    LS_TRY(reserve_strings(output, kept, error));
    output->count += kept;
    return ls_values_read_strings(values, count, keep, &output->strings, error);
}

static void expand(const ls_runtime *runtime, const uint8_t *values, size_t width,
                   const ls_array *array, const void *filler, uint8_t *out) {
    const uint64_t *validity = ls_array_validity(array);
    if (ls_width_has_kernels(width)) {
        runtime->kernels->expand[ls_width_index(width)](values, validity, array->length, filler,
                                                        out);
        return;
    }
    memset(out, 0, array->length * width);
    for (size_t i = 0; i < array->length; i++) {
        if (ls_bits_get(validity, i)) {
            memcpy(out + i * width, values, width);
            values += width;
        }
    }
}

/* Moves `*dense` to the array's values, with `filler` in the slots of nulls. */
static ls_status finish_slots(ls_output *output, ls_buffer **dense, size_t width, ls_int128 filler,
                              ls_array *array, ls_error *error) {
    void *end = NULL;
    output->expected = 0;
    LS_TRY(reserve(output, dense, width, 0, &end, error));
    if (array->null_count == 0) {
        array->values = ls_buffer_retain(*dense);
        return LAKESCAN_OK;
    }
    if (array->length * width > output->strings.most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    LS_TRY(
        ls_buffer_create(output->runtime->account, array->length * width, &array->values, error));
    expand(output->runtime, (*dense)->data, width, array, &filler, array->values->data);
    return LAKESCAN_OK;
}

static ls_status finish_strings(ls_output *output, ls_array *array, ls_error *error) {
    const ls_strings *strings = &output->strings;
    output->expected = 0;
    LS_TRY(reserve_strings(output, 0, error));
    if (strings->count > 0) {
        /* With some to spare, so that the next batch rarely has to grow. */
        output->string_bytes = 1.05 * *ls_strings_end(strings) / (double)strings->count;
    }
    array->values = ls_buffer_retain(strings->bytes);
    LS_TRY(ls_array_spread_offsets(output->runtime, array, strings->offsets, error));
    return array->type.kind == LS_STRING && !output->as_binary
               ? ls_array_check_utf8(output->runtime, array, error)
               : LAKESCAN_OK;
}

static ls_status finish(ls_output *output, ls_array *array, ls_error *error) {
    assert(output->count == array->length - array->null_count);
    const size_t width = ls_parquet_converted_width(output->leaf);
    if (output->codes) {
        array->layout = LS_LAYOUT_DICTIONARY;
        array->dictionary = ls_array_retain(output->dictionary);
        return finish_slots(output, &output->codes, sizeof(uint32_t), output->dictionary->length,
                            array, error);
    }
    if (width == 0) {
        return finish_strings(output, array, error);
    }
    LS_TRY(finish_slots(output, &output->slots, width, 0, array, error));
    return array->type.kind == LS_BOOLEAN ? ls_array_pack_booleans(output->runtime, array, error)
                                          : LAKESCAN_OK;
}

ls_status ls_output_finish(ls_output *output, ls_array *array, ls_error *error) {
    if (ls_type_is_narrow_decimal(output->leaf->type)) {
        array->type = output->leaf->type;
    }
    const ls_status status = finish(output, array, error);
    clear(output);
    return status;
}

/* Adds the empty entry past the end that every dictionary has. */
static ls_status add_null_entry(ls_output *output, ls_error *error) {
    const size_t width = ls_parquet_converted_width(output->leaf);
    if (width > 0) {
        void *end = NULL;
        LS_TRY(reserve(output, &output->slots, width, 1, &end, error));
        memset(end, 0, width);
        return LAKESCAN_OK;
    }
    LS_TRY(reserve_strings(output, 1, error));
    int32_t *end = ls_strings_end(&output->strings);
    end[1] = *end;
    return LAKESCAN_OK;
}

static ls_status decode_dictionary(ls_output *entries, ls_cursor page, ls_array *dictionary,
                                   ls_error *error) {
    ls_values values = {.runtime = entries->runtime, .leaf = entries->leaf};
    LS_TRY(ls_values_start(&values, LS_ENCODING_PLAIN, page, error));
    for (size_t left = dictionary->length, taken; left > 0; left -= taken) {
        taken = LS_MIN(left, LS_BLOCK);
        LS_TRY(ls_output_append(entries, &values, taken, NULL, taken, error));
    }
    LS_TRY(add_null_entry(entries, error));
    LS_TRY(finish(entries, dictionary, error));
    if (dictionary->offsets) {
        const int32_t *offsets = ls_array_offsets(dictionary);
        int32_t longest = 0;
        for (size_t i = 0; i < dictionary->length; i++) {
            longest = LS_MAX(longest, offsets[i + 1] - offsets[i]);
        }
        dictionary->longest = (size_t)longest;
    }
    return LAKESCAN_OK;
}

ls_status ls_output_load_dictionary(ls_output *output, ls_cursor page, size_t count,
                                    ls_error *error) {
    const ls_parquet_leaf *leaf = output->leaf;
    const size_t bytes = ls_cursor_left(&page);
    const bool booleans = leaf->physical == LS_PHYSICAL_BOOLEAN;
    if (count > (booleans ? bytes * 8 : bytes / (leaf->width ? leaf->width : sizeof(uint32_t)))) {
        return LS_CORRUPT(error, "the dictionary page is too short for its %zu entries", count);
    }
    ls_output entries = {output->runtime, leaf, output->as_binary,
                         .string_bytes = (double)bytes / (double)(count + 1)};
    ls_output_start(&entries, count + 1, INT32_MAX);
    ls_array *dictionary = NULL;
    LS_TRY(ls_array_create(booleans ? (ls_type){.kind = LS_UINT8} : leaf->type, count, 0,
                           &dictionary, error));
    const ls_status status = decode_dictionary(&entries, page, dictionary, error);
    ls_output_free(&entries);
    return ls_array_deliver(status, dictionary, &output->dictionary);
}
