#include "column/builder.h"

static ls_status append_bit(ls_builder *builder, ls_buffer **bits, bool bit, ls_error *error) {
    const size_t length = builder->length;
    LS_TRY(ls_buffer_reserve(builder->runtime->account, bits, ls_bits_bytes(length + 1),
                             ls_bits_bytes(length), error));
    ls_bits_append_run(LS_BUFFER_AS(*bits, uint64_t), length, bit, 1);
    return LAKESCAN_OK;
}

static ls_status append_bytes(ls_builder *builder, ls_slice bytes, ls_error *error) {
    ls_account *account = builder->runtime->account;
    const size_t length = builder->length;
    const size_t used = builder->byte_count;
    if (bytes.length > INT32_MAX - used) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "over the limit of 2 GiB in one column");
    }
    LS_TRY(ls_buffer_reserve(account, &builder->offsets, (length + 2) * sizeof(int32_t),
                             length * sizeof(int32_t), error));
    LS_TRY(ls_buffer_reserve(account, &builder->values, used + bytes.length, used, error));
    if (bytes.length > 0) {
        memcpy(builder->values->data + used, bytes.data, bytes.length);
    }
    builder->byte_count += bytes.length;
    builder->longest = LS_MAX(builder->longest, bytes.length);
    LS_BUFFER_AS(builder->offsets, int32_t)[length] = (int32_t)used;
    LS_BUFFER_AS(builder->offsets, int32_t)[length + 1] = (int32_t)builder->byte_count;
    return LAKESCAN_OK;
}

ls_status ls_builder_append(ls_builder *builder, const ls_value *value, ls_error *error) {
    const size_t width = ls_type_width(builder->type);
    LS_TRY(append_bit(builder, &builder->validity, value != NULL, error));
    if (builder->type.kind == LS_BOOLEAN) {
        LS_TRY(append_bit(builder, &builder->values, value && value->integer, error));
    } else if (ls_type_is_variable(builder->type)) {
        LS_TRY(append_bytes(builder, value ? value->bytes : (ls_slice){0}, error));
    } else {
        const size_t used = builder->length * width;
        LS_TRY(ls_buffer_reserve(builder->runtime->account, &builder->values, used + width, used,
                                 error));
        if (value) {
            ls_value_store(builder->type, *value, builder->values->data + used);
        } else {
            memset(builder->values->data + used, 0, width);
        }
    }
    builder->length++;
    return LAKESCAN_OK;
}

ls_status ls_builder_finish(ls_builder *builder, ls_array **array, ls_error *error) {
    assert(!ls_type_is_nested(builder->type));
    /* This null is a dictionary's entry past the end, and makes sure that the buffers exist. */
    LS_TRY(ls_builder_append(builder, NULL, error));
    LS_TRY(ls_array_create(builder->type, builder->length - 1, 0, array, error));
    (*array)->offsets = builder->offsets;
    (*array)->values = builder->values;
    (*array)->longest = builder->longest;
    ls_array_set_validity(builder->runtime, *array, builder->validity);
    *builder = (ls_builder){.runtime = builder->runtime, .type = builder->type};
    return LAKESCAN_OK;
}

void ls_builder_free(ls_builder *builder) {
    ls_buffer_drop(&builder->validity);
    ls_buffer_drop(&builder->offsets);
    ls_buffer_drop(&builder->values);
}

static ls_status zeros(const ls_runtime *runtime, size_t size, ls_buffer **buffer,
                       ls_error *error) {
    LS_TRY(ls_buffer_create(runtime->account, size, buffer, error));
    memset((*buffer)->data, 0, size);
    return LAKESCAN_OK;
}

static ls_status fill_repeat(ls_builder *builder, ls_value value, ls_array *array,
                             ls_error *error) {
    array->layout = LS_LAYOUT_DICTIONARY;
    LS_TRY(ls_builder_append(builder, &value, error));
    LS_TRY(ls_builder_finish(builder, &array->dictionary, error));
    return zeros(builder->runtime, array->length * sizeof(uint32_t), &array->values, error);
}

ls_status ls_array_repeat(const ls_runtime *runtime, ls_type type, ls_value value, size_t length,
                          ls_array **array, ls_error *error) {
    ls_array *made = NULL;
    LS_TRY(ls_array_create(type, length, 0, &made, error));
    ls_builder builder = {.runtime = runtime, .type = type};
    const ls_status status = fill_repeat(&builder, value, made, error);
    ls_builder_free(&builder);
    return ls_array_deliver(status, made, array);
}

static ls_status fill_nulls(const ls_runtime *runtime, const ls_field *field, ls_array *array,
                            ls_error *error) {
    const ls_kind kind = field->type.kind;
    const size_t length = array->length;
    const bool repeats = kind == LS_LIST || kind == LS_MAP;
    array->null_count = length;
    if (kind != LS_NULL && length > 0) {
        LS_TRY(zeros(runtime, ls_bits_bytes(length), &array->validity, error));
    }
    if (repeats || ls_type_is_variable(field->type)) {
        LS_TRY(zeros(runtime, (length + 1) * sizeof(int32_t), &array->offsets, error));
    }
    if (ls_type_domain(field->type) != LS_DOMAIN_NONE) {
        const size_t size =
            kind == LS_BOOLEAN ? ls_bits_bytes(length) : length * ls_type_width(field->type);
        LS_TRY(zeros(runtime, size, &array->values, error));
    }
    for (size_t i = 0; i < field->child_count; i++) {
        LS_TRY(ls_array_nulls(runtime, &field->children[i], repeats ? 0 : length,
                              &array->children[i], error));
    }
    return LAKESCAN_OK;
}

ls_status ls_array_nulls(const ls_runtime *runtime, const ls_field *field, size_t length,
                         ls_array **array, ls_error *error) {
    ls_array *made = NULL;
    LS_TRY(ls_array_create(field->type, length, field->child_count, &made, error));
    return ls_array_deliver(fill_nulls(runtime, field, made, error), made, array);
}
