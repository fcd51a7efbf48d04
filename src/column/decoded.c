#include "column/decoded.h"

#include "simd/kernels.h"

bool ls_array_is_utf8(const ls_runtime *runtime, const ls_array *array) {
    const int32_t *offsets = ls_array_offsets(array);
    const uint8_t *bytes = array->values->data;
    const int32_t total = offsets[array->length];
    if (runtime->kernels->is_ascii(bytes, (size_t)total)) {
        return true;
    }
    /* Valid as a whole, and no value starts inside a character. */
    bool valid = runtime->kernels->is_utf8(bytes, (size_t)total);
    for (size_t i = 0; i < array->length && offsets[i] < total; i++) {
        valid &= (bytes[offsets[i]] & 0xC0) != 0x80;
    }
    return valid;
}

ls_status ls_array_check_utf8(const ls_runtime *runtime, const ls_array *array, ls_error *error) {
    return runtime->unchecked_strings || ls_array_is_utf8(runtime, array)
               ? LAKESCAN_OK
               : LS_CORRUPT(error, "a string is not valid UTF-8");
}

ls_status ls_array_pack_booleans(const ls_runtime *runtime, ls_array *array, ls_error *error) {
    ls_buffer *bits = NULL;
    LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(array->length), &bits, error));
    runtime->kernels->bytes_at_least(array->values->data, array->length, 1,
                                     LS_BUFFER_AS(bits, uint64_t));
    ls_buffer_release(array->values);
    array->values = bits;
    return LAKESCAN_OK;
}
