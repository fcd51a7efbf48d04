/* Offsets could make many parents share a child, and so make the output exponential; hence a value
 * may not take more bytes than it has. */
#include "column/variant_json.h"

#include "base/format.h"
#include "base/json.h"
#include "base/load.h"
#include "column/variant_encoding.h"

enum { MOST_DEPTH = 500, MICROSECONDS = 6, NANOSECONDS = 9 };

typedef struct variant_decoder {
    ls_text *out; /* receives the JSON */
    ls_error *error;
    ls_variant_metadata metadata;
    size_t budget; /* bytes that may still be taken */
} variant_decoder;

static ls_status add_string(variant_decoder *decoder, ls_slice string) {
    if (!ls_slice_is_utf8(string)) {
        return LS_MALFORMED_VARIANT(decoder->error, "a string is not UTF-8");
    }
    ls_json_write_string(string, decoder->out);
    return LAKESCAN_OK;
}

static ls_status add_number_or_time(variant_decoder *decoder, ls_variant_primitive type,
                                    ls_slice data) {
    char text[LS_FORMAT_BYTES];
    char *end;
    bool quoted = true;
    if (type >= LS_VARIANT_DECIMAL4 && type <= LS_VARIANT_DECIMAL16) {
        const int scale = (unsigned char)data.data[0];
        if (scale > LS_MOST_DECIMAL_SCALE) {
            return LS_MALFORMED_VARIANT(decoder->error, "a decimal's scale is above 38");
        }
        end = ls_format_decimal(text, ls_load_decimal(data.data + 1, data.length - 1), scale);
        quoted = false;
    } else if (type == LS_VARIANT_DOUBLE || type == LS_VARIANT_FLOAT) {
        const double value = ls_load_float(data.data, data.length);
        end = ls_format_float(text, value, data.length);
        quoted = !isfinite(value);
    } else if (type == LS_VARIANT_UUID) {
        end = ls_format_uuid(text, data.data);
    } else if (type <= LS_VARIANT_INT64) {
        end = ls_format_signed(text, ls_load_signed(data.data, data.length));
        quoted = false;
    } else if (type == LS_VARIANT_DATE) {
        end = ls_format_date(text, ls_load_signed(data.data, data.length));
    } else if (type == LS_VARIANT_TIME) {
        end = ls_format_time(text, ls_load_signed(data.data, data.length), MICROSECONDS);
    } else {
        const int scale = type >= LS_VARIANT_TIMESTAMP_NANOS ? NANOSECONDS : MICROSECONDS;
        const bool utc = type == LS_VARIANT_TIMESTAMP || type == LS_VARIANT_TIMESTAMP_NANOS;
        end = ls_format_timestamp(text, ls_load_signed(data.data, data.length), scale, utc);
    }
    ls_text_append(decoder->out, "\"", quoted);
    ls_text_append(decoder->out, text, (size_t)(end - text));
    ls_text_append(decoder->out, "\"", quoted);
    return LAKESCAN_OK;
}

static ls_status add_primitive(variant_decoder *decoder, ls_variant_primitive type, ls_slice data) {
    switch (type) {
    case LS_VARIANT_NULL: ls_text_add(decoder->out, "null"); break;
    case LS_VARIANT_TRUE: ls_text_add(decoder->out, "true"); break;
    case LS_VARIANT_FALSE: ls_text_add(decoder->out, "false"); break;
    case LS_VARIANT_BINARY: ls_json_write_hex(data, decoder->out); break;
    case LS_VARIANT_STRING: return add_string(decoder, data);
    default: return add_number_or_time(decoder, type, data);
    }
    return LAKESCAN_OK;
}

static ls_status add_value(variant_decoder *decoder, ls_slice value, int depth);

/* Objects and arrays differ only in that an object has field ids. */
static ls_status add_container(variant_decoder *decoder, bool object,
                               const ls_variant_container *container, int depth) {
    ls_error *error = decoder->error;
    const ls_slice values = container->values;
    if (depth >= MOST_DEPTH) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "a variant is nested more than %d deep",
                       MOST_DEPTH);
    }
    ls_text_add_byte(decoder->out, object ? '{' : '[');
    ls_slice name = {0};
    for (size_t i = 0; i < container->count; i++) {
        if (i > 0) {
            ls_text_add_byte(decoder->out, ',');
        }
        if (object) {
            const ls_slice previous = name;
            LS_TRY(ls_variant_metadata_name(&decoder->metadata,
                                            ls_variant_integer(container->ids, i), &name, error));
            if (i > 0 && ls_slice_equal(name, previous)) {
                return LS_MALFORMED_VARIANT(error, "an object has a field twice");
            }
            LS_TRY(add_string(decoder, name));
            ls_text_add_byte(decoder->out, ':');
        }
        const size_t start = ls_variant_integer(container->offsets, i);
        if (start > values.length) {
            return LS_MALFORMED_VARIANT(error, "a field offset is out of range");
        }
        LS_TRY(
            add_value(decoder, (ls_slice){values.data + start, values.length - start}, depth + 1));
    }
    ls_text_add_byte(decoder->out, object ? '}' : ']');
    return ls_text_check(decoder->out, error);
}

/* Accounts for what the cursor has taken of `value`, but for the `nested` bytes at its end. */
static ls_status charge(variant_decoder *decoder, ls_slice value, const ls_cursor *cursor,
                        size_t nested) {
    if (cursor->failed) {
        return LS_MALFORMED_VARIANT(decoder->error, "it ends too early");
    }
    const size_t taken = value.length - ls_cursor_left(cursor) - nested;
    if (taken > decoder->budget) {
        return LS_MALFORMED_VARIANT(decoder->error, "its values overlap");
    }
    decoder->budget -= taken;
    return LAKESCAN_OK;
}

static ls_status add_value(variant_decoder *decoder, ls_slice value, int depth) {
    ls_cursor cursor = ls_cursor_over(value.data, value.length);
    const uint8_t first = ls_cursor_byte(&cursor);
    const ls_variant_basic_type basic_type = first & 3;
    if (basic_type >= LS_VARIANT_OBJECT) {
        const ls_variant_container container = ls_variant_take_container(&cursor, first);
        LS_TRY(charge(decoder, value, &cursor, container.values.length));
        return add_container(decoder, basic_type == LS_VARIANT_OBJECT, &container, depth);
    }
    ls_slice data;
    LS_TRY(ls_variant_take_scalar(&cursor, first, &data, decoder->error));
    LS_TRY(charge(decoder, value, &cursor, 0));
    return add_primitive(
        decoder, basic_type == LS_VARIANT_SHORT_STRING ? LS_VARIANT_STRING : first >> 2, data);
}

ls_status ls_variant_add_json(ls_text *out, ls_slice metadata, ls_slice value, ls_error *error) {
    variant_decoder decoder = {.out = out, .error = error, .budget = value.length};
    LS_TRY(ls_variant_metadata_parse(metadata, &decoder.metadata, error));
    return add_value(&decoder, value, 0);
}
