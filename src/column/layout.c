#include "column/layout.h"

#include "base/hash_table.h"
#include "column/builder.h"
#include "column/cast.h"
#include "column/select.h"

enum { VIEW_BYTES = sizeof(ls_view) };

static void write_views(const ls_array *strings, size_t count, uint8_t *out) {
    const int32_t *offsets = ls_array_offsets(strings);
    for (size_t i = 0; i < count; i++) {
        const uint32_t start = (uint32_t)offsets[i];
        const uint32_t length = (uint32_t)offsets[i + 1] - start;
        ls_uint128 bytes;
        memcpy(&bytes, strings->values->data + start, sizeof bytes);
        if (length <= LS_VIEW_INLINE_BYTES) {
            bytes &= ((ls_uint128)1 << (8 * length)) - 1;
        } else {
            bytes = (uint32_t)bytes | (ls_uint128)start << 64;
        }
        bytes = bytes << 32 | length;
        memcpy(out + i * VIEW_BYTES, &bytes, VIEW_BYTES);
    }
}

static ls_status fill_views(const ls_runtime *runtime, const ls_array *array, ls_array *out,
                            ls_error *error) {
    const ls_array *strings = array->dictionary ? array->dictionary : array;
    LS_TRY(ls_buffer_create(runtime->account, array->length * VIEW_BYTES, &out->offsets, error));
    if (array->dictionary) {
        /* Each entry's view is made once, the one past the end for nulls too. */
        const size_t count = strings->length + 1;
        ls_buffer *entries = NULL;
        LS_TRY(ls_buffer_create(runtime->account, count * VIEW_BYTES, &entries, error));
        write_views(strings, count, entries->data);
        ls_values_gather(runtime, entries->data, count, VIEW_BYTES, ls_array_codes(array),
                         array->length, out->offsets->data);
        ls_buffer_release(entries);
    } else {
        write_views(strings, array->length, out->offsets->data);
    }
    out->values = ls_buffer_retain(strings->values);
    out->byte_count = (size_t)ls_array_offsets(strings)[strings->length];
    return LAKESCAN_OK;
}

static ls_status find_code(ls_builder *entries, ls_hash_table *table, ls_slice bytes, size_t *code,
                           ls_error *error) {
    const uint64_t hash = ls_hash(bytes);
    const ls_array so_far = {.offsets = entries->offsets, .values = entries->values};
    ls_probe probe = ls_hash_table_probe(table, hash);
    while (entries->length > 0 && ls_probe_next(&probe, code)) {
        if (ls_slice_equal(bytes, ls_array_bytes(&so_far, *code))) {
            return LAKESCAN_OK;
        }
    }
    *code = entries->length;
    LS_TRY_ALLOCATE(ls_hash_table_add(table, hash, *code), error);
    return ls_builder_append(entries, &(ls_value){.bytes = bytes}, error);
}

/* Null rows get the code of the empty string, which is inside the dictionary as Arrow wants. */
static ls_status fill_codes(const ls_runtime *runtime, const ls_array *array, ls_array *out,
                            ls_error *error) {
    ls_builder entries = {.runtime = runtime, .type = array->type};
    ls_hash_table table = {0};
    ls_status status =
        ls_buffer_create(runtime->account, array->length * sizeof(uint32_t), &out->values, error);
    for (size_t i = 0; status == LAKESCAN_OK && i < array->length; i++) {
        size_t code = 0;
        status = find_code(&entries, &table, ls_array_bytes(array, i), &code, error);
        LS_BUFFER_AS(out->values, uint32_t)[i] = (uint32_t)code;
    }
    if (status == LAKESCAN_OK) {
        status = ls_builder_finish(&entries, &out->dictionary, error);
    }
    ls_builder_free(&entries);
    ls_hash_table_free(&table);
    return status;
}

/* Some consumers check even the codes of null rows against the dictionary's length. */
static ls_status fill_checked_codes(const ls_runtime *runtime, const ls_array *array, ls_array *out,
                                    ls_error *error) {
    LS_TRY(
        ls_buffer_create(runtime->account, array->length * sizeof(uint32_t), &out->values, error));
    const uint32_t *codes = ls_array_codes(array);
    const uint32_t null_code = (uint32_t)array->dictionary->length;
    for (size_t i = 0; i < array->length; i++) {
        LS_BUFFER_AS(out->values, uint32_t)[i] = codes[i] == null_code ? 0 : codes[i];
    }
    out->dictionary = ls_array_retain(array->dictionary);
    return LAKESCAN_OK;
}

static ls_status convert(const ls_runtime *runtime, const ls_array *array, ls_layout layout,
                         ls_array **out, ls_error *error) {
    ls_array *made = NULL;
    LS_TRY(ls_array_create(array->type, array->length, 0, &made, error));
    made->layout = layout;
    made->validity = ls_buffer_retain(array->validity);
    made->null_count = array->null_count;
    const ls_status status = layout == LS_LAYOUT_VIEW ? fill_views(runtime, array, made, error)
                             : array->dictionary ? fill_checked_codes(runtime, array, made, error)
                                                 : fill_codes(runtime, array, made, error);
    return ls_array_deliver(status, made, out);
}

ls_type ls_laid_out_type(ls_type type, ls_layouts asked) {
    enum { DIGITS_IN_32_BITS = 9, DIGITS_IN_64_BITS = 18 };
    if (ls_type_is_decimal(type) && (asked.decimal_bits == 32 || asked.decimal_bits == 64) &&
        type.size <= DIGITS_IN_64_BITS) {
        type.kind = asked.decimal_bits == 32 && type.size <= DIGITS_IN_32_BITS ? LS_DECIMAL32
                                                                               : LS_DECIMAL64;
    }
    return type;
}

ls_status ls_array_lay_out(const ls_runtime *runtime, ls_array **array, bool top_level,
                           ls_layouts asked, size_t most_bytes, ls_error *error) {
    const ls_array *old = *array;
    const ls_layout layout = ls_layout_of(old->type, top_level, asked.strings);
    const ls_type type = ls_laid_out_type(old->type, asked);
    ls_array *made = NULL;
    if (old->child_count > 0) {
        LS_TRY(ls_array_share(old, old->child_count, &made, error));
        for (size_t i = 0; i < old->child_count; i++) {
            made->children[i] = ls_array_retain(old->children[i]);
        }
        ls_array_replace(array, made);
        for (size_t i = 0; i < made->child_count; i++) {
            LS_TRY(ls_array_lay_out(runtime, &made->children[i], false, asked, most_bytes, error));
        }
        return LAKESCAN_OK;
    }
    if (type.kind != old->type.kind) {
        LS_TRY(ls_array_lay_out(runtime, array, top_level, (ls_layouts){0}, most_bytes, error));
        LS_TRY(ls_array_cast(runtime, *array, type, &made, error));
        ls_array_replace(array, made);
        return LAKESCAN_OK;
    }
    /* Views would drag the whole dictionary along with a few rows. */
    if (layout == LS_LAYOUT_VIEW && old->dictionary && old->dictionary->length > old->length) {
        LS_TRY(ls_array_lay_out(runtime, array, top_level, (ls_layouts){0}, most_bytes, error));
        old = *array;
    }
    if (layout == old->layout && (layout != LS_LAYOUT_DICTIONARY || old->null_count == 0)) {
        return LAKESCAN_OK;
    }
    LS_TRY(layout == LS_LAYOUT_PLAIN ? ls_array_flatten(runtime, old, most_bytes, &made, error)
                                     : convert(runtime, old, layout, &made, error));
    ls_array_replace(array, made);
    return LAKESCAN_OK;
}
