#include "column/select.h"

#include "simd/kernels.h"

void ls_values_gather(const ls_runtime *runtime, const void *values, size_t value_count,
                      size_t width, const uint32_t *indices, size_t count, void *out) {
    if (ls_width_has_kernels(width)) {
        runtime->kernels->gather[ls_width_index(width)](values, value_count, indices, count, out);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)out + i * width, (const char *)values + indices[i] * width, width);
    }
}

void ls_values_compact(const ls_runtime *runtime, const void *values, size_t width,
                       const uint64_t *mask, size_t count, void *out) {
    if (ls_width_has_kernels(width)) {
        runtime->kernels->compact[ls_width_index(width)](values, mask, count, out);
        return;
    }
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (ls_bits_get(mask, i)) {
            memcpy((char *)out + kept++ * width, (const char *)values + i * width, width);
        }
    }
}

static ls_status create_like(const ls_array *array, size_t length, ls_array **out,
                             ls_error *error) {
    assert(array->layout != LS_LAYOUT_VIEW);
    LS_TRY(ls_array_create(array->type, length, array->child_count, out, error));
    (*out)->layout = array->layout;
    (*out)->dictionary = ls_array_retain(array->dictionary);
    return LAKESCAN_OK;
}

/* The rows to take. */
typedef struct choice {
    const uint32_t *indices;
    size_t count;      /* entries in `indices` */
    size_t bound;      /* every index is below it */
    size_t longest;    /* no string is longer */
    size_t most_bytes; /* the most that the strings taken may add up to */
} choice;

static ls_status take_bits(const ls_runtime *runtime, const ls_buffer *bits, choice rows,
                           ls_buffer **out, ls_error *error) {
    LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(rows.count), out, error));
    runtime->kernels->look_up_bits(LS_BUFFER_AS(bits, const uint64_t), rows.bound, rows.indices,
                                   rows.count, LS_BUFFER_AS(*out, uint64_t));
    return LAKESCAN_OK;
}

static ls_status take_offsets(const ls_runtime *runtime, const ls_array *array, choice rows,
                              ls_array *out, size_t *total, ls_error *error) {
    LS_TRY(ls_buffer_create(runtime->account, (rows.count + 1) * sizeof(int32_t), &out->offsets,
                            error));
    int32_t *offsets = LS_BUFFER_AS(out->offsets, int32_t);
    offsets[0] = 0;
    *total = (size_t)runtime->kernels->gather_offsets(
        ls_array_offsets(array), rows.bound, rows.longest, rows.indices, rows.count, offsets);
    return *total > rows.most_bytes ? LS_TOO_MANY_BYTES(error) : LAKESCAN_OK;
}

static ls_status take_elements(const ls_runtime *runtime, const ls_array *array, choice rows,
                               ls_array *out, ls_error *error) {
    size_t total = 0;
    ls_buffer *buffer = NULL;
    LS_TRY(take_offsets(runtime, array, rows, out, &total, error));
    if (!array->children[0]) {
        return LAKESCAN_OK;
    }
    LS_TRY(ls_buffer_create(runtime->account, total * sizeof(uint32_t), &buffer, error));
    const int32_t *offsets = ls_array_offsets(array);
    uint32_t *elements = LS_BUFFER_AS(buffer, uint32_t);
    for (size_t i = 0, at = 0; i < rows.count; i++) {
        for (int32_t j = offsets[rows.indices[i]]; j < offsets[rows.indices[i] + 1]; j++) {
            elements[at++] = (uint32_t)j;
        }
    }
    const ls_status status =
        ls_array_take(runtime, array->children[0], elements, total, &out->children[0], error);
    ls_buffer_release(buffer);
    return status;
}

/* Fills in everything but the validity. */
static ls_status take_values(const ls_runtime *runtime, const ls_array *array, choice rows,
                             ls_array *out, ls_error *error) {
    const size_t width = ls_array_slot_width(array);
    if (width > 0) {
        LS_TRY(ls_buffer_create(runtime->account, rows.count * width, &out->values, error));
        ls_values_gather(runtime, array->values->data, rows.bound, width, rows.indices, rows.count,
                         out->values->data);
    } else if (array->type.kind == LS_BOOLEAN) {
        LS_TRY(take_bits(runtime, array->values, rows, &out->values, error));
    } else if (ls_type_is_variable(array->type)) {
        size_t total = 0;
        LS_TRY(take_offsets(runtime, array, rows, out, &total, error));
        LS_TRY(ls_buffer_create(runtime->account, total, &out->values, error));
        runtime->kernels->gather_bytes(ls_array_offsets(array), array->values->data, rows.bound,
                                       rows.longest, rows.indices, rows.count,
                                       ls_array_offsets(out), out->values->data);
    } else if (array->offsets) {
        LS_TRY(take_elements(runtime, array, rows, out, error));
    } else {
        for (size_t i = 0; i < array->child_count; i++) {
            if (array->children[i]) {
                LS_TRY(ls_array_take(runtime, array->children[i], rows.indices, rows.count,
                                     &out->children[i], error));
            }
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_array_take(const ls_runtime *runtime, const ls_array *array, const uint32_t *indices,
                        size_t count, ls_array **out, ls_error *error) {
    const choice rows = {indices, count, array->length, INT32_MAX, INT32_MAX};
    ls_array *made = NULL;
    LS_TRY(create_like(array, count, &made, error));
    ls_status status = take_values(runtime, array, rows, made, error);
    if (status == LAKESCAN_OK && array->validity) {
        ls_buffer *validity = NULL;
        status = take_bits(runtime, array->validity, rows, &validity, error);
        if (status == LAKESCAN_OK) {
            ls_array_set_validity(runtime, made, validity);
        }
    }
    return ls_array_deliver(status, made, out);
}

ls_status ls_array_flatten(const ls_runtime *runtime, const ls_array *array, size_t most_bytes,
                           ls_array **out, ls_error *error) {
    assert(array->layout == LS_LAYOUT_DICTIONARY);
    assert(array->dictionary->layout == LS_LAYOUT_PLAIN && !array->dictionary->validity);
    const ls_array *dictionary = array->dictionary;
    const choice rows = {ls_array_codes(array), array->length, dictionary->length + 1,
                         dictionary->longest, LS_MIN(most_bytes, INT32_MAX)};
    if (array->type.kind == LS_FIXED && array->length * (size_t)array->type.size > most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    ls_array *made = NULL;
    LS_TRY(ls_array_create(array->type, array->length, 0, &made, error));
    made->validity = ls_buffer_retain(array->validity);
    made->null_count = array->null_count;
    return ls_array_deliver(take_values(runtime, dictionary, rows, made, error), made, out);
}

static ls_status compact(const ls_runtime *runtime, const ls_array *array, const uint64_t *mask,
                         ls_array *out, ls_error *error) {
    const size_t width = ls_array_slot_width(array);
    LS_TRY(ls_buffer_create(runtime->account, out->length * width, &out->values, error));
    ls_values_compact(runtime, array->values->data, width, mask, array->length, out->values->data);
    if (array->validity) {
        ls_buffer *validity = NULL;
        LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(out->length), &validity, error));
        runtime->kernels->compact_bits(ls_array_validity(array), mask, array->length,
                                       LS_BUFFER_AS(validity, uint64_t));
        ls_array_set_validity(runtime, out, validity);
    }
    return LAKESCAN_OK;
}

ls_status ls_array_filter(const ls_runtime *runtime, const ls_array *array, const uint64_t *mask,
                          size_t kept, ls_array **out, ls_error *error) {
    assert(kept <= array->length);
    if (ls_array_slot_width(array) > 0) {
        ls_array *made = NULL;
        LS_TRY(create_like(array, kept, &made, error));
        return ls_array_deliver(compact(runtime, array, mask, made, error), made, out);
    }
    ls_buffer *buffer = NULL;
    LS_TRY(ls_buffer_create(runtime->account, kept * sizeof(uint32_t), &buffer, error));
    uint32_t *indices = LS_BUFFER_AS(buffer, uint32_t);
    runtime->kernels->list_bits(mask, array->length, indices);
    const ls_status status = ls_array_take(runtime, array, indices, kept, out, error);
    ls_buffer_release(buffer);
    return status;
}

/* Shares all but the bitmaps, whose last word has to be trimmed. */
static ls_status cut(const ls_runtime *runtime, const ls_array *array, ls_array *out,
                     ls_error *error) {
    const size_t count = out->length;
    ls_buffer **bitmaps[] = {&out->validity, &out->values};
    const bool booleans = array->type.kind == LS_BOOLEAN && array->layout == LS_LAYOUT_PLAIN;
    for (size_t i = 0; i < (booleans ? 2U : 1U); i++) {
        ls_buffer *copy = NULL;
        if (*bitmaps[i]) {
            LS_TRY(ls_buffer_create(runtime->account, ls_bits_bytes(count), &copy, error));
            ls_bits_append(LS_BUFFER_AS(copy, uint64_t), 0, (*bitmaps[i])->data, 0, count);
            ls_buffer_release(*bitmaps[i]);
            *bitmaps[i] = copy;
        }
    }
    out->null_count = array->type.kind == LS_NULL ? count : 0;
    if (out->validity) {
        ls_array_set_validity(runtime, out, ls_buffer_retain(out->validity));
    }
    for (size_t i = 0; i < array->child_count; i++) {
        const size_t length = array->offsets ? (size_t)ls_array_offsets(array)[count] : count;
        LS_TRY(ls_array_head(runtime, array->children[i], length, &out->children[i], error));
    }
    return LAKESCAN_OK;
}

ls_status ls_array_head(const ls_runtime *runtime, const ls_array *array, size_t count,
                        ls_array **out, ls_error *error) {
    assert(count <= array->length);
    ls_array *made = NULL;
    LS_TRY(ls_array_share(array, array->child_count, &made, error));
    made->length = count;
    return ls_array_deliver(cut(runtime, array, made, error), made, out);
}
