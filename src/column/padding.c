#include "column/padding.h"

#include "column/select.h"

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

size_t ls_char_prefix(ls_slice text, int32_t length) {
    size_t at = 0;
    for (; at < text.length && (length > 0 || !starts_character(text.data[at])); at++) {
        length -= starts_character(text.data[at]);
    }
    return at;
}

size_t ls_char_shortfall(ls_slice text, int32_t length) {
    size_t characters = 0;
    for (size_t at = 0; at < text.length; at++) {
        characters += starts_character(text.data[at]);
    }
    return (size_t)length - LS_MIN(characters, (size_t)length);
}

int ls_char_compare(ls_slice a, ls_slice b) {
    for (size_t at = 0; at < LS_MAX(a.length, b.length); at++) {
        const int left = at < a.length ? (uint8_t)a.data[at] : ' ';
        const int right = at < b.length ? (uint8_t)b.data[at] : ' ';
        if (left != right) {
            return left - right;
        }
    }
    return 0;
}

static void write_padded(ls_slice text, size_t spaces, char *out) {
    if (text.length > 0) {
        memcpy(out, text.data, text.length);
    }
    memset(out + text.length, ' ', spaces);
}

bool ls_value_pad(const ls_field *field, ls_arena *arena, ls_value *value) {
    const size_t spaces =
        field->char_length ? ls_char_shortfall(value->bytes, field->char_length) : 0;
    if (spaces == 0) {
        return true;
    }
    char *padded = LS_ARENA_NEW(arena, char, value->bytes.length + spaces);
    if (padded) {
        write_padded(value->bytes, spaces, padded);
        value->bytes = (ls_slice){padded, value->bytes.length + spaces};
    }
    return padded != NULL;
}

static size_t row_shortfall(const ls_array *array, size_t row, int32_t length) {
    return ls_array_is_null(array, row) ? 0 : ls_char_shortfall(ls_array_bytes(array, row), length);
}

static ls_status fill_padded(const ls_runtime *runtime, const ls_array *array, int32_t length,
                             size_t bytes, ls_array *out, ls_error *error) {
    ls_buffer_drop(&out->offsets);
    ls_buffer_drop(&out->values);
    LS_TRY(ls_buffer_create(runtime->account, (array->length + 2) * sizeof(int32_t), &out->offsets,
                            error));
    LS_TRY(ls_buffer_create(runtime->account, bytes, &out->values, error));
    int32_t *offsets = LS_BUFFER_AS(out->offsets, int32_t);
    offsets[0] = 0;
    for (size_t row = 0; row < array->length; row++) {
        const ls_slice text = ls_array_bytes(array, row);
        const size_t spaces = row_shortfall(array, row, length);
        write_padded(text, spaces, (char *)out->values->data + offsets[row]);
        offsets[row + 1] = offsets[row] + (int32_t)(text.length + spaces);
        out->longest = LS_MAX(out->longest, text.length + spaces);
    }
    offsets[array->length + 1] = offsets[array->length];
    return LAKESCAN_OK;
}

ls_status ls_array_pad(const ls_runtime *runtime, ls_array **array, int32_t length,
                       size_t most_bytes, ls_error *error) {
    const ls_array *stored = *array;
    size_t spaces = 0;
    for (size_t row = 0; row < stored->length; row++) {
        spaces += row_shortfall(stored, row, length);
    }
    if (spaces == 0) {
        return LAKESCAN_OK;
    }
    const size_t bytes = (size_t)ls_array_offsets(stored)[stored->length] + spaces;
    if (bytes > LS_MIN(most_bytes, INT32_MAX)) {
        return LS_TOO_MANY_BYTES(error);
    }
    ls_array *made = NULL;
    LS_TRY(ls_array_share(stored, 0, &made, error));
    LS_TRY(ls_array_deliver(fill_padded(runtime, stored, length, bytes, made, error), made, &made));
    ls_array_replace(array, made);
    return LAKESCAN_OK;
}
