#include "column/concatenate.h"

#include <stdlib.h>

#include "column/layout.h"
#include "column/select.h"

typedef struct joining {
    const ls_runtime *runtime;
    ls_array *const *arrays;
    size_t count;  /* entries in `arrays` */
    ls_array *out; /* its length is set */
    ls_error *error;
} joining;

/* Joins the validity bitmaps, or else the values of booleans. */
static ls_status join_bits(const joining *join, bool validity, ls_buffer **out) {
    LS_TRY(ls_buffer_create(join->runtime->account, ls_bits_bytes(join->out->length), out,
                            join->error));
    uint64_t *bits = LS_BUFFER_AS(*out, uint64_t);
    for (size_t i = 0, at = 0; i < join->count; at += join->arrays[i++]->length) {
        const ls_array *array = join->arrays[i];
        const ls_buffer *source = validity ? array->validity : array->values;
        if (source) {
            ls_bits_append(bits, at, source->data, 0, array->length);
        } else {
            ls_bits_append_run(bits, at, true, array->length);
        }
    }
    return LAKESCAN_OK;
}

static ls_status join_offsets(const joining *join) {
    LS_TRY(ls_buffer_create(join->runtime->account, (join->out->length + 1) * sizeof(int32_t),
                            &join->out->offsets, join->error));
    int32_t *offsets = LS_BUFFER_AS(join->out->offsets, int32_t);
    *offsets = 0;
    for (size_t i = 0; i < join->count; offsets += join->arrays[i++]->length) {
        const int32_t *own = ls_array_offsets(join->arrays[i]);
        if (own[join->arrays[i]->length] > INT32_MAX - *offsets) {
            return LS_TOO_MANY_BYTES(join->error);
        }
        for (size_t row = 1; row <= join->arrays[i]->length; row++) {
            offsets[row] = *offsets + own[row];
        }
    }
    return LAKESCAN_OK;
}

static size_t value_bytes(const ls_array *array) {
    return array->offsets ? (size_t)ls_array_offsets(array)[array->length]
                          : array->length * ls_array_slot_width(array);
}

static ls_status join_bytes(const joining *join) {
    LS_TRY(ls_buffer_create(join->runtime->account, value_bytes(join->out), &join->out->values,
                            join->error));
    for (size_t i = 0, at = 0; i < join->count; at += value_bytes(join->arrays[i++])) {
        memcpy(join->out->values->data + at, join->arrays[i]->values->data,
               value_bytes(join->arrays[i]));
    }
    return LAKESCAN_OK;
}

/* The bytes are joined as they are, so only the views that point into them change. */
static ls_status join_views(const joining *join) {
    ls_array *out = join->out;
    for (size_t i = 0; i < join->count; i++) {
        out->byte_count += join->arrays[i]->byte_count;
    }
    if (out->byte_count > INT32_MAX) {
        return LS_TOO_MANY_BYTES(join->error);
    }
    ls_account *account = join->runtime->account;
    LS_TRY(ls_buffer_create(account, out->length * sizeof(ls_view), &out->offsets, join->error));
    LS_TRY(ls_buffer_create(account, out->byte_count, &out->values, join->error));
    out->layout = LS_LAYOUT_VIEW;
    ls_view *next = LS_BUFFER_AS(out->offsets, ls_view);
    for (size_t i = 0, at = 0; i < join->count; at += join->arrays[i++]->byte_count) {
        const ls_array *array = join->arrays[i];
        memcpy(out->values->data + at, array->values->data, array->byte_count);
        for (size_t row = 0; row < array->length; row++, next++) {
            *next = LS_BUFFER_AS(array->offsets, const ls_view)[row];
            next->offset += next->length > LS_VIEW_INLINE_BYTES ? (uint32_t)at : 0;
        }
    }
    return LAKESCAN_OK;
}

/* The dictionaries are joined, and their entries are made unique again. */
static ls_status join_codes(const joining *join, ls_array **entries) {
    ls_array **dictionaries = malloc(join->count * sizeof(ls_array *));
    LS_TRY_ALLOCATE(dictionaries, join->error);
    for (size_t i = 0; i < join->count; i++) {
        dictionaries[i] = join->arrays[i]->dictionary;
    }
    const ls_status status =
        ls_array_concatenate(join->runtime, dictionaries, join->count, entries, join->error);
    free(dictionaries);
    LS_TRY(status);
    LS_TRY(ls_array_lay_out(join->runtime, entries, true,
                            (ls_layouts){.strings = LS_LAYOUT_DICTIONARY}, INT32_MAX, join->error));
    ls_array *out = join->out;
    LS_TRY(ls_buffer_create(join->runtime->account, out->length * sizeof(uint32_t), &out->values,
                            join->error));
    out->layout = LS_LAYOUT_DICTIONARY;
    out->dictionary = ls_array_retain((*entries)->dictionary);
    uint32_t *next = LS_BUFFER_AS(out->values, uint32_t);
    const uint32_t *codes = ls_array_codes(*entries);
    for (size_t i = 0; i < join->count; codes += join->arrays[i++]->dictionary->length) {
        const ls_array *array = join->arrays[i];
        for (size_t row = 0; row < array->length; row++) {
            *next++ = ls_array_is_null(array, row) ? 0 : codes[ls_array_codes(array)[row]];
        }
    }
    return LAKESCAN_OK;
}

static bool share_dictionary(const joining *join) {
    bool shared = join->arrays[0]->dictionary != NULL;
    for (size_t i = 1; shared && i < join->count; i++) {
        shared = join->arrays[i]->dictionary == join->arrays[0]->dictionary;
    }
    return shared;
}

static ls_status join_children(const joining *join) {
    ls_array **children = malloc(join->count * sizeof(ls_array *));
    ls_status status = LAKESCAN_OK;
    LS_TRY_ALLOCATE(children, join->error);
    for (size_t child = 0; status == LAKESCAN_OK && child < join->out->child_count; child++) {
        for (size_t i = 0; i < join->count; i++) {
            children[i] = join->arrays[i]->children[child];
        }
        status = ls_array_concatenate(join->runtime, children, join->count,
                                      &join->out->children[child], join->error);
    }
    free(children);
    return status;
}

static ls_status fill(const joining *join, bool has_validity) {
    ls_array *out = join->out;
    if (has_validity) {
        ls_buffer *validity = NULL;
        LS_TRY(join_bits(join, true, &validity));
        ls_array_set_validity(join->runtime, out, validity);
    }
    if (join->arrays[0]->layout == LS_LAYOUT_VIEW) {
        return join_views(join);
    }
    if (share_dictionary(join)) {
        out->layout = LS_LAYOUT_DICTIONARY;
        out->dictionary = ls_array_retain(join->arrays[0]->dictionary);
        return join_bytes(join);
    }
    if (join->arrays[0]->layout == LS_LAYOUT_DICTIONARY) {
        ls_array *entries = NULL;
        const ls_status status = join_codes(join, &entries);
        ls_array_release(entries);
        return status;
    }
    if (join->arrays[0]->offsets) {
        LS_TRY(join_offsets(join));
    }
    if (ls_type_domain(out->type) == LS_DOMAIN_NONE) {
        return join_children(join);
    }
    return out->type.kind == LS_BOOLEAN ? join_bits(join, false, &out->values) : join_bytes(join);
}

ls_status ls_array_concatenate(const ls_runtime *runtime, ls_array *const *arrays, size_t count,
                               ls_array **out, ls_error *error) {
    size_t length = 0;
    bool has_validity = false;
    if (count <= 1) {
        *out = ls_array_retain(arrays[0]);
        return LAKESCAN_OK;
    }
    for (size_t i = 0; i < count; i++) {
        assert(arrays[i]->layout == arrays[0]->layout);
        length += arrays[i]->length;
        has_validity |= arrays[i]->validity != NULL;
    }
    if (length > INT32_MAX) {
        return LS_TOO_MANY_BYTES(error);
    }
    joining join = {runtime, arrays, count, NULL, error};
    LS_TRY(ls_array_create(arrays[0]->type, length, arrays[0]->child_count, &join.out, error));
    return ls_array_deliver(fill(&join, has_validity), join.out, out);
}

static size_t shared_bytes(const ls_array *array) {
    size_t bytes = 0;
    if (array->dictionary && array->dictionary->references > 1) {
        bytes = ls_array_size(array->dictionary);
    } else if (array->layout == LS_LAYOUT_VIEW && array->values->references > 1) {
        bytes = array->byte_count;
    }
    for (size_t i = 0; i < array->child_count; i++) {
        bytes += shared_bytes(array->children[i]);
    }
    return bytes;
}

size_t ls_array_size_to_concatenate(const ls_array *array) {
    return ls_array_size(array) + shared_bytes(array);
}
