#include "column/array.h"

#include <stdlib.h>

#include "simd/kernels.h"

ls_status ls_array_create(ls_type type, size_t length, size_t child_count, ls_array **array,
                          ls_error *error) {
    ls_array *made = calloc(1, sizeof *made + child_count * sizeof(ls_array *));
    LS_TRY_ALLOCATE(made, error);
    atomic_init(&made->references, 1);
    made->type = type;
    made->length = length;
    made->null_count = type.kind == LS_NULL ? length : 0;
    made->child_count = child_count;
    *array = made;
    return LAKESCAN_OK;
}

ls_array *ls_array_retain(ls_array *array) {
    if (array) {
        assert(array->references > 0);
        atomic_fetch_add_explicit(&array->references, 1, memory_order_relaxed);
    }
    return array;
}

void ls_array_release(ls_array *array) {
    assert(!array || array->references > 0);
    if (!array || atomic_fetch_sub(&array->references, 1) != 1) {
        return;
    }
    ls_buffer_release(array->validity);
    ls_buffer_release(array->offsets);
    ls_buffer_release(array->values);
    ls_array_release(array->dictionary);
    for (size_t i = 0; i < array->child_count; i++) {
        ls_array_release(array->children[i]);
    }
    free(array);
}

ls_status ls_array_share(const ls_array *array, size_t child_count, ls_array **out,
                         ls_error *error) {
    LS_TRY(ls_array_create(array->type, array->length, child_count, out, error));
    ls_array *copy = *out;
    copy->layout = array->layout;
    copy->null_count = array->null_count;
    copy->validity = ls_buffer_retain(array->validity);
    copy->offsets = ls_buffer_retain(array->offsets);
    copy->values = ls_buffer_retain(array->values);
    copy->byte_count = array->byte_count;
    copy->longest = array->longest;
    copy->dictionary = ls_array_retain(array->dictionary);
    return LAKESCAN_OK;
}

void ls_array_set_validity(const ls_runtime *runtime, ls_array *array, ls_buffer *validity) {
    assert(validity->capacity >= ls_bits_bytes(array->length));
    const uint64_t *bits = LS_BUFFER_AS(validity, const uint64_t);
    array->null_count = array->length - runtime->kernels->count_bits(bits, array->length);
    ls_buffer_release(array->validity);
    array->validity = validity;
    if (array->null_count == 0) {
        ls_buffer_drop(&array->validity);
    }
}

ls_status ls_array_spread_offsets(const ls_runtime *runtime, ls_array *array, ls_buffer *dense,
                                  ls_error *error) {
    if (array->null_count == 0) {
        array->offsets = ls_buffer_retain(dense);
        return LAKESCAN_OK;
    }
    LS_TRY(ls_buffer_create(runtime->account, (array->length + 1) * sizeof(int32_t),
                            &array->offsets, error));
    const uint64_t *validity = ls_array_validity(array);
    assert(validity);
    const int32_t *next = LS_BUFFER_AS(dense, const int32_t);
    int32_t *offsets = LS_BUFFER_AS(array->offsets, int32_t);
    offsets[0] = 0;
    for (size_t i = 0; i < array->length; i++) {
        next += ls_bits_get(validity, i);
        offsets[i + 1] = *next;
    }
    return LAKESCAN_OK;
}

ls_value ls_array_value(const ls_array *array, size_t row) {
    if (array->layout == LS_LAYOUT_DICTIONARY) {
        return ls_array_value(array->dictionary, ls_array_codes(array)[row]);
    }
    if (array->type.kind == LS_BOOLEAN) {
        return (ls_value){.integer = ls_bits_get(LS_BUFFER_AS(array->values, uint64_t), row)};
    }
    if (ls_type_is_variable(array->type)) {
        return (ls_value){.bytes = ls_array_bytes(array, row)};
    }
    return ls_value_load(array->type, array->values->data + row * ls_type_width(array->type));
}

size_t ls_array_size(const ls_array *array) {
    size_t size = array->length / 8;
    if (array->layout == LS_LAYOUT_DICTIONARY) {
        return size + array->length * sizeof(uint32_t) +
               (array->dictionary->references == 1 ? ls_array_size(array->dictionary) : 0);
    }
    if (array->layout == LS_LAYOUT_VIEW) {
        return size + array->length * 16 + (array->values->references == 1 ? array->byte_count : 0);
    }
    size += array->length * (array->offsets ? sizeof(int32_t) : ls_type_width(array->type));
    if (array->offsets && ls_type_is_variable(array->type)) {
        size += (size_t)ls_array_offsets(array)[array->length];
    }
    for (size_t i = 0; i < array->child_count; i++) {
        size += array->children[i] ? ls_array_size(array->children[i]) : 0;
    }
    return size;
}
