/* Reads the flat layouts of Arrow's C data interface. It does not tell the sizes of most buffers,
 * so those are trusted; all that can be checked is. */
#include "expr/keys.h"

#include "expr/typed.h"

typedef enum key_layout { NULLS, BITS, SLOTS, OFFSETS, VIEWS } key_layout;

typedef struct key_format {
    const char *name;  /* Arrow's; one that ends with a colon is only its start */
    key_layout layout; /* of the buffers */
    ls_type stored;    /* of a slot or an offset */
    ls_type type;      /* of the keys */
} key_format;

#define TYPE(kind_, scale_)                                                                        \
    { .kind = LS_##kind_, .scale = (scale_) }

static const key_format FORMATS[] = {
    {"n", NULLS, TYPE(NULL, 0), TYPE(NULL, 0)},
    {"b", BITS, TYPE(BOOLEAN, 0), TYPE(BOOLEAN, 0)},
    {"c", SLOTS, TYPE(INT8, 0), TYPE(INT64, 0)},
    {"s", SLOTS, TYPE(INT16, 0), TYPE(INT64, 0)},
    {"i", SLOTS, TYPE(INT32, 0), TYPE(INT64, 0)},
    {"l", SLOTS, TYPE(INT64, 0), TYPE(INT64, 0)},
    {"C", SLOTS, TYPE(UINT8, 0), TYPE(UINT64, 0)},
    {"S", SLOTS, TYPE(UINT16, 0), TYPE(UINT64, 0)},
    {"I", SLOTS, TYPE(UINT32, 0), TYPE(UINT64, 0)},
    {"L", SLOTS, TYPE(UINT64, 0), TYPE(UINT64, 0)},
    {"e", SLOTS, TYPE(FLOAT16, 0), TYPE(DOUBLE, 0)},
    {"f", SLOTS, TYPE(FLOAT, 0), TYPE(DOUBLE, 0)},
    {"g", SLOTS, TYPE(DOUBLE, 0), TYPE(DOUBLE, 0)},
    {"d:", SLOTS, TYPE(DECIMAL, 0), TYPE(DECIMAL, 0)},
    {"tdD", SLOTS, TYPE(INT32, 0), TYPE(DATE, 0)},
    {"tdm", SLOTS, TYPE(INT64, 0), TYPE(TIMESTAMP, 3)},
    {"tts", SLOTS, TYPE(INT32, 0), TYPE(TIME, 0)},
    {"ttm", SLOTS, TYPE(INT32, 0), TYPE(TIME, 3)},
    {"ttu", SLOTS, TYPE(INT64, 0), TYPE(TIME, 6)},
    {"ttn", SLOTS, TYPE(INT64, 0), TYPE(TIME, 9)},
    {"tss:", SLOTS, TYPE(INT64, 0), TYPE(TIMESTAMP, 0)},
    {"tsm:", SLOTS, TYPE(INT64, 0), TYPE(TIMESTAMP, 3)},
    {"tsu:", SLOTS, TYPE(INT64, 0), TYPE(TIMESTAMP, 6)},
    {"tsn:", SLOTS, TYPE(INT64, 0), TYPE(TIMESTAMP, 9)},
    {"w:", SLOTS, TYPE(FIXED, 0), TYPE(BINARY, 0)},
    {"u", OFFSETS, TYPE(INT32, 0), TYPE(STRING, 0)},
    {"U", OFFSETS, TYPE(INT64, 0), TYPE(STRING, 0)},
    {"z", OFFSETS, TYPE(INT32, 0), TYPE(BINARY, 0)},
    {"Z", OFFSETS, TYPE(INT64, 0), TYPE(BINARY, 0)},
    {"vu", VIEWS, TYPE(NULL, 0), TYPE(STRING, 0)},
    {"vz", VIEWS, TYPE(NULL, 0), TYPE(BINARY, 0)},
};

typedef struct key_source {
    key_format format;
    size_t width; /* of the stored type */
    const struct ArrowArray *array;
} key_source;

/* Takes the next of some numbers that have commas between them. */
static bool take_number(const char **text, int32_t *number) {
    const ls_slice digits = {*text, strcspn(*text, ",")};
    int64_t wide = 0;
    *text += digits.length + (digits.data[digits.length] == ',');
    const bool valid = ls_slice_to_int64(digits, &wide) && wide == (int32_t)wide;
    *number = (int32_t)wide;
    return valid;
}

static bool take_parameters(const char *text, key_format *format) {
    if (format->stored.kind == LS_FIXED) {
        return take_number(&text, &format->stored.size) && format->stored.size > 0;
    }
    if (format->stored.kind != LS_DECIMAL) {
        return true;
    }
    int32_t bits = 128;
    const bool valid = take_number(&text, &format->type.size) &&
                       take_number(&text, &format->type.scale) &&
                       (!*text || take_number(&text, &bits));
    format->stored.kind = bits == 32 ? LS_INT32 : bits == 64 ? LS_INT64 : LS_DECIMAL;
    return valid && (bits == 32 || bits == 64 || bits == 128);
}

static ls_status find_format(const char *name, key_format *format, ls_error *error) {
    for (size_t i = 0; i < LS_COUNT(FORMATS); i++) {
        *format = FORMATS[i];
        const size_t length = strlen(format->name);
        if (strncmp(name, format->name, length + (format->name[length - 1] != ':')) == 0 &&
            take_parameters(name + length, format)) {
            return ls_typed_check_scale(format->type, error);
        }
    }
    return LS_INVALID(error, "keys cannot be of the Arrow format '%.100s'", name);
}

#define MALFORMED(error) LS_INVALID(error, "the array of keys is malformed, or not of its type")

static ls_status open_source(const struct ArrowSchema *schema, const struct ArrowArray *array,
                             key_source *source, ls_error *error) {
    if (!array || !array->release || !schema->release || !schema->format) {
        return LS_INVALID(error, "the array of keys or its type is missing, or has been released");
    }
    LS_TRY(find_format(schema->format, &source->format, error));
    source->width = ls_type_width(source->format.stored);
    source->array = array;
    const key_layout layout = source->format.layout;
    const bool has_buffers =
        layout == NULLS ||
        ((layout == VIEWS ? array->n_buffers >= 3 : array->n_buffers == 2 + (layout == OFFSETS)) &&
         array->buffers && (array->buffers[1] || array->length == 0));
    return has_buffers && array->length >= 0 && array->offset >= 0 &&
                   !schema->dictionary == !array->dictionary
               ? LAKESCAN_OK
               : MALFORMED(error);
}

static bool bit_at(const void *bits, size_t index) {
    return ((const uint8_t *)bits)[index / 8] >> (index % 8) & 1;
}

static bool is_null(const key_source *source, size_t row) {
    const struct ArrowArray *array = source->array;
    return source->format.layout == NULLS ||
           (array->null_count != 0 && array->buffers[0] &&
            !bit_at(array->buffers[0], (size_t)array->offset + row));
}

static ls_value slot_at(const key_source *source, size_t at) {
    return ls_value_load(source->format.stored,
                         (const char *)source->array->buffers[1] + at * source->width);
}

static bool bytes_at(const void *buffer, ls_int128 start, ls_int128 end, ls_value *value) {
    if (start < 0 || end < start || (!buffer && end > start)) {
        return false;
    }
    value->bytes = (ls_slice){buffer ? (const char *)buffer + start : "", (size_t)(end - start)};
    return true;
}

/* A view is a length, then either 12 bytes, or 4 bytes, a buffer's number and an offset in it. */
static bool view_at(const struct ArrowArray *array, size_t at, ls_value *value) {
    int32_t view[4];
    const char *place = (const char *)array->buffers[1] + at * sizeof view;
    memcpy(view, place, sizeof view);
    if (view[0] <= 12) {
        return bytes_at(place + sizeof *view, 0, view[0], value);
    }
    const int64_t *sizes = array->buffers[array->n_buffers - 1];
    const int64_t end = (int64_t)view[3] + view[0];
    return view[2] >= 0 && view[2] < array->n_buffers - 3 && sizes && end <= sizes[view[2]] &&
           bytes_at(array->buffers[2 + view[2]], view[3], end, value);
}

static bool value_at(const key_source *source, size_t row, ls_value *value) {
    const struct ArrowArray *array = source->array;
    const size_t at = (size_t)array->offset + row;
    switch (source->format.layout) {
    case BITS: value->integer = bit_at(array->buffers[1], at); return true;
    case VIEWS: return view_at(array, at, value);
    case OFFSETS:
        return bytes_at(array->buffers[2], slot_at(source, at).integer,
                        slot_at(source, at + 1).integer, value);
    default: *value = slot_at(source, at); return true;
    }
}

/* `codes` is NULL unless `source` is a dictionary. */
static ls_status add_key(const key_source *codes, const key_source *source, size_t row,
                         ls_keys *keys, ls_error *error) {
    const bool null_code = codes && is_null(codes, row);
    if (codes && !null_code) {
        const ls_int128 code = slot_at(codes, (size_t)codes->array->offset + row).integer;
        if (code < 0 || code >= source->array->length) {
            return MALFORMED(error);
        }
        row = (size_t)code;
    }
    if (null_code || is_null(source, row)) {
        keys->has_null = true;
        return LAKESCAN_OK;
    }
    ls_value *value = &keys->values[keys->count++];
    return value_at(source, row, value) ? ls_typed_check(keys->type, *value, error)
                                        : MALFORMED(error);
}

ls_status ls_keys_import(const struct ArrowSchema *schema, const struct ArrowArray *array,
                         ls_arena *arena, ls_keys *keys, ls_error *error) {
    key_source outer;
    LS_TRY(open_source(schema, array, &outer, error));
    key_source source = outer;
    if (schema->dictionary) {
        if (!ls_type_is_integer(outer.format.type) || schema->dictionary->dictionary) {
            return MALFORMED(error);
        }
        LS_TRY(open_source(schema->dictionary, array->dictionary, &source, error));
    }
    const size_t rows = (size_t)array->length;
    *keys = (ls_keys){.type = source.format.type, .values = LS_ARENA_NEW(arena, ls_value, rows)};
    LS_TRY_ALLOCATE(keys->values, error);
    for (size_t row = 0; row < rows; row++) {
        LS_TRY(add_key(schema->dictionary ? &outer : NULL, &source, row, keys, error));
    }
    for (size_t i = 0; ls_type_is_variable(keys->type) && i < keys->count; i++) {
        ls_slice *bytes = &keys->values[i].bytes;
        bytes->data = ls_arena_copy(arena, *bytes);
        LS_TRY_ALLOCATE(bytes->data, error);
    }
    return LAKESCAN_OK;
}
