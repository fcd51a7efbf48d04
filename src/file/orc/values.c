/* Chooses a decoder for the leaf, and spreads the values that it gives over the rows not null. */
#include "file/orc/values.h"

#include <inttypes.h>

#include "column/decoded.h"
#include "column/rebase.h"
#include "column/select.h"
#include "file/orc/decimals.h"
#include "file/orc/strings.h"
#include "file/orc/timestamps.h"
#include "simd/kernels.h"

static ls_orc_form form_of(const ls_orc_file *file, ls_type type, const ls_orc_layout *layout) {
    switch (type.kind) {
    case LS_BOOLEAN: return LS_ORC_FORM_BOOLEANS;
    case LS_INT8: return LS_ORC_FORM_BYTES;
    case LS_FLOAT:
    case LS_DOUBLE: return LS_ORC_FORM_REALS;
    case LS_STRING:
    case LS_BINARY: return layout->dictionary ? LS_ORC_FORM_CODES : LS_ORC_FORM_STRINGS;
    case LS_FIXED: return LS_ORC_FORM_STRINGS;
    case LS_DECIMAL:
        return file->decimals_as_integers && type.size <= 18 ? LS_ORC_FORM_INTEGERS
                                                             : LS_ORC_FORM_DECIMALS;
    case LS_TIMESTAMP:
    case LS_TIMESTAMP_TZ: return LS_ORC_FORM_TIMESTAMPS;
    default: return LS_ORC_FORM_INTEGERS;
    }
}

ls_status ls_orc_values_open(ls_orc_values *values, const ls_orc_stripe *stripe,
                             const ls_leaf *leaf, ls_error *error) {
    const ls_field *field = leaf->path[leaf->depth - 1];
    const ls_orc_layout *layout =
        &stripe->columns[stripe->file->schema.nodes[field->origin].column];
    const ls_orc_form form = form_of(stripe->file, field->type, layout);
    const bool strings = form == LS_ORC_FORM_STRINGS || form == LS_ORC_FORM_CODES;
    *values = (ls_orc_values){
        stripe->file->base.runtime,
        stripe,
        layout,
        field->type,
        form,
        .width = strings ? sizeof(int32_t) : LS_MAX(ls_type_width(field->type), 1),
        .data = ls_orc_stripe_stream(stripe, layout, LS_ORC_DATA),
        .second = ls_orc_stripe_stream(stripe, layout, strings ? LS_ORC_LENGTH : LS_ORC_SECONDARY),
        .bytes = {.stream = &values->data},
        .integers = {&values->data, layout->version_2, .is_signed = !strings},
        .extras = {&values->second, layout->version_2, .is_signed = form == LS_ORC_FORM_DECIMALS},
    };
    /* The draft of version 2 always packs short decimals in the newer way, whatever the stripe
     * says. */
    values->integers.version_2 |= field->type.kind == LS_DECIMAL;
    if (form == LS_ORC_FORM_TIMESTAMPS) {
        values->type = ls_type_is_timestamp(leaf->wanted) ? leaf->wanted : field->type;
        if (leaf->wanted.kind == LS_NULL) {
            values->type.scale = 6; /* unused values must not fail for want of range */
        }
        values->zone = field->type.kind == LS_TIMESTAMP ? stripe->zone : NULL;
    }
    if (form == LS_ORC_FORM_STRINGS) {
        const double usual_ratio = stripe->file->storage.codec == LS_CODEC_NONE ? 1 : 3;
        values->string_bytes =
            usual_ratio * (double)values->data.range.length / (double)LS_MAX(stripe->rows, 1);
    }
    return layout->dictionary && form != LS_ORC_FORM_CODES
               ? LS_UNSUPPORTED(error, "a dictionary of %s values is not supported",
                                ls_type_to_name(field->type).text)
               : LAKESCAN_OK;
}

void ls_orc_values_close(ls_orc_values *values) {
    ls_orc_stream_free(&values->data);
    ls_orc_stream_free(&values->second);
    ls_buffer_drop(&values->integers.ahead);
    ls_buffer_drop(&values->extras.ahead);
    ls_buffer_drop(&values->slots);
    ls_buffer_drop(&values->strings.bytes);
    ls_array_replace(&values->dictionary, NULL);
}

size_t ls_orc_values_positions(const ls_orc_values *values) {
    const size_t stream = ls_orc_stream_positions(values->data.storage);
    switch (values->form) {
    case LS_ORC_FORM_BOOLEANS: return stream + 2;
    case LS_ORC_FORM_REALS: return stream;
    case LS_ORC_FORM_STRINGS:
    case LS_ORC_FORM_DECIMALS: return 2 * stream + 1;
    case LS_ORC_FORM_TIMESTAMPS: return 2 * stream + 2;
    default: return stream + 1;
    }
}

ls_status ls_orc_values_seek(ls_orc_values *values, ls_protobuf_list *positions, ls_error *error) {
    switch (values->form) {
    case LS_ORC_FORM_BOOLEANS: return ls_orc_booleans_seek(&values->bytes, positions, error);
    case LS_ORC_FORM_BYTES: return ls_orc_bytes_seek(&values->bytes, positions, error);
    case LS_ORC_FORM_REALS: return ls_orc_stream_seek(&values->data, positions, error);
    case LS_ORC_FORM_INTEGERS:
    case LS_ORC_FORM_CODES: return ls_orc_integers_seek(&values->integers, positions, error);
    case LS_ORC_FORM_TIMESTAMPS:
        LS_TRY(ls_orc_integers_seek(&values->integers, positions, error));
        break;
    default: LS_TRY(ls_orc_stream_seek(&values->data, positions, error));
    }
    return ls_orc_integers_seek(&values->extras, positions, error);
}

/* Makes room for `count` in all. Strings have one offset more. */
static ls_status reserve(ls_orc_values *values, size_t count, ls_error *error) {
    const size_t spare = values->form == LS_ORC_FORM_STRINGS;
    if (count * values->width > values->strings.most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    return ls_buffer_reserve(values->runtime->account, &values->slots,
                             (count + spare) * values->width,
                             values->slots ? (values->count + spare) * values->width : 0, error);
}

ls_status ls_orc_values_start(ls_orc_values *values, size_t expected, size_t most_bytes,
                              ls_error *error) {
    values->count = 0;
    values->strings.byte_count = 0;
    values->strings.most_bytes = LS_MIN(most_bytes, INT32_MAX);
    LS_TRY(reserve(values, LS_MIN(expected, values->strings.most_bytes / values->width), error));
    if (values->form != LS_ORC_FORM_STRINGS) {
        return LAKESCAN_OK;
    }
    enum { MOST_GUESSED = 8 << 20 };
    *LS_BUFFER_AS(values->slots, int32_t) = 0;
    return ls_buffer_reserve(values->runtime->account, &values->strings.bytes,
                             (size_t)LS_MIN(values->string_bytes * (double)expected, MOST_GUESSED),
                             0, error);
}

static ls_status read_booleans(ls_orc_values *values, size_t count, uint8_t *out, ls_error *error) {
    LS_ORC_BLOCK_BITS(bits) = {0};
    LS_TRY(ls_orc_booleans_read(&values->bytes, count, bits, error));
    values->runtime->kernels->unpack8((const uint8_t *)bits, 1, count, out);
    return LAKESCAN_OK;
}

/* Booleans, bytes and reals, which need no conversion. */
static ls_status read_as_stored(ls_orc_values *values, size_t count, const uint64_t *keep,
                                void *out, ls_error *error) {
    LS_ORC_BLOCK_OF(uint64_t, all);
    void *decoded = keep ? all : out;
    if (values->form == LS_ORC_FORM_REALS) {
        LS_TRY(ls_orc_stream_copy(&values->data, count * values->width, decoded, error));
    } else if (values->form == LS_ORC_FORM_BYTES) {
        LS_TRY(ls_orc_bytes_read(&values->bytes, count, decoded, error));
    } else {
        LS_TRY(read_booleans(values, count, decoded, error));
    }
    if (keep) {
        ls_values_compact(values->runtime, all, values->width, keep, count, out);
    }
    return LAKESCAN_OK;
}

/* Cuts values to 2 or 4 bytes. False unless adding `bias` makes each an unsigned one of these. */
static bool narrow(const uint64_t *restrict wide, size_t count, size_t width, uint64_t bias,
                   void *restrict out) {
    uint64_t bits = 0;
    if (width == sizeof(uint32_t)) {
        for (size_t i = 0; i < count; i++) {
            bits |= wide[i] + bias;
            ((uint32_t *)out)[i] = (uint32_t)wide[i];
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            bits |= wide[i] + bias;
            ((uint16_t *)out)[i] = (uint16_t)wide[i];
        }
    }
    return bits >> 8 * width == 0;
}

static ls_status read_integers(ls_orc_values *values, size_t count, const uint64_t *keep,
                               size_t kept, void *out, ls_error *error) {
    if (values->width == sizeof(uint64_t)) {
        return ls_orc_integers_select(&values->integers, count, keep, out, error);
    }
    LS_ORC_BLOCK_OF(uint64_t, wide);
    LS_TRY(ls_orc_integers_select(&values->integers, count, keep, wide, error));
    if (values->width == sizeof(ls_int128)) {
        values->runtime->kernels->widen64(wide, kept, out);
        return LAKESCAN_OK;
    }
    if (!narrow(wide, kept, values->width, 1ULL << (8 * values->width - 1), out)) {
        return LS_CORRUPT(error, "a value does not fit the type %s",
                          ls_type_to_name(values->type).text);
    }
    if (values->type.kind == LS_DATE && values->stripe->file->hybrid_calendar) {
        ls_rebase(values->type, NULL, out, kept);
    }
    return LAKESCAN_OK;
}

static ls_status read_codes(ls_orc_values *values, size_t count, const uint64_t *keep, size_t kept,
                            void *out, ls_error *error) {
    LS_ORC_BLOCK_OF(uint64_t, wide);
    LS_TRY(ls_orc_integers_select(&values->integers, count, keep, wide, error));
    const uint64_t size = values->layout->dictionary_size;
    if (!narrow(wide, kept, sizeof(uint32_t), 0, out) ||
        (kept > 0 && values->runtime->kernels->largest32(out, kept) >= size)) {
        return LS_CORRUPT(error, "a code is outside its dictionary of %" PRIu64 " entries", size);
    }
    return LAKESCAN_OK;
}

ls_status ls_orc_values_append(ls_orc_values *values, size_t count, const uint64_t *keep,
                               size_t kept, ls_error *error) {
    LS_TRY(reserve(values, values->count + kept, error));
    void *out = values->slots->data + values->count * values->width;
    values->count += kept;
    switch (values->form) {
    case LS_ORC_FORM_INTEGERS: return read_integers(values, count, keep, kept, out, error);
    case LS_ORC_FORM_CODES: return read_codes(values, count, keep, kept, out, error);
    case LS_ORC_FORM_STRINGS: return ls_orc_strings_read(values, count, keep, kept, out, error);
    case LS_ORC_FORM_DECIMALS: return ls_orc_decimals_read(values, count, keep, kept, out, error);
    case LS_ORC_FORM_TIMESTAMPS:
        return ls_orc_timestamps_read(values, count, keep, kept, out, error);
    default: return read_as_stored(values, count, keep, out, error);
    }
}

/* Moves the slots to the array's values, with `filler` in those of nulls. */
static ls_status finish_slots(ls_orc_values *values, ls_int128 filler, ls_array *array,
                              ls_error *error) {
    if (array->null_count == 0) {
        array->values = ls_buffer_retain(values->slots);
        return LAKESCAN_OK;
    }
    if (array->length * values->width > values->strings.most_bytes) {
        return LS_TOO_MANY_BYTES(error);
    }
    LS_TRY(ls_buffer_create(values->runtime->account, array->length * values->width, &array->values,
                            error));
    values->runtime->kernels->expand[ls_width_index(values->width)](
        values->slots->data, ls_array_validity(array), array->length, &filler, array->values->data);
    return LAKESCAN_OK;
}

static ls_status finish(ls_orc_values *values, ls_array *array, ls_error *error) {
    if (values->form == LS_ORC_FORM_STRINGS) {
        return ls_orc_strings_finish(values, array, error);
    }
    if (values->form == LS_ORC_FORM_CODES) {
        LS_TRY(ls_orc_dictionary_load(values, error));
        array->layout = LS_LAYOUT_DICTIONARY;
        array->dictionary = ls_array_retain(values->dictionary);
        return finish_slots(values, values->dictionary->length, array, error);
    }
    LS_TRY(finish_slots(values, 0, array, error));
    return values->form == LS_ORC_FORM_BOOLEANS
               ? ls_array_pack_booleans(values->runtime, array, error)
               : LAKESCAN_OK;
}

ls_status ls_orc_values_finish(ls_orc_values *values, ls_array *array, ls_error *error) {
    const ls_status status = finish(values, array, error);
    ls_buffer_drop(&values->slots);
    ls_buffer_drop(&values->strings.bytes);
    return status;
}
