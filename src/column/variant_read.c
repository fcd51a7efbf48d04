/* Takes apart the untrusted bytes of a variant, no deeper than it is asked to. */
#include "column/variant_encoding.h"

enum { METADATA_VERSION = 1 };

/* Bytes after the first: a decimal's include its scale, and a string's are its length. */
static const uint8_t PRIMITIVE_SIZES[LS_VARIANT_PRIMITIVE_COUNT] = {
    0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4, 8, 8, 8, 16};

static ls_variant_integers take_integers(ls_cursor *cursor, size_t count, size_t size) {
    return (ls_variant_integers){ls_cursor_slice(cursor, (uint64_t)count * size), size};
}

static size_t take_integer(ls_cursor *cursor, size_t size) {
    return ls_variant_integer(take_integers(cursor, 1, size), 0);
}

ls_status ls_variant_metadata_parse(ls_slice bytes, ls_variant_metadata *metadata,
                                    ls_error *error) {
    ls_cursor cursor = ls_cursor_over(bytes.data, bytes.length);
    const uint8_t header = ls_cursor_byte(&cursor);
    if (!cursor.failed && (header & 15) != METADATA_VERSION) {
        return LS_UNSUPPORTED(error, "variant metadata of version %d is not supported",
                              header & 15);
    }
    const size_t offset_size = (size_t)(header >> 6) + 1;
    metadata->count = take_integer(&cursor, offset_size);
    /* VariantShredding.md writes an empty dictionary without its one offset. */
    const size_t offset_count = metadata->count ? metadata->count + 1 : 0;
    metadata->offsets = take_integers(&cursor, offset_count, offset_size);
    metadata->names =
        ls_cursor_slice(&cursor, ls_variant_integer(metadata->offsets, metadata->count));
    return cursor.failed ? LS_MALFORMED_VARIANT(error, "its metadata ends too early") : LAKESCAN_OK;
}

ls_status ls_variant_metadata_name(const ls_variant_metadata *metadata, size_t id, ls_slice *name,
                                   ls_error *error) {
    if (id >= metadata->count) {
        return LS_MALFORMED_VARIANT(error, "the field id %zu is not in its metadata", id);
    }
    const uint32_t start = ls_variant_integer(metadata->offsets, id);
    const uint32_t end = ls_variant_integer(metadata->offsets, id + 1);
    ls_cursor cursor = ls_cursor_over(metadata->names.data, metadata->names.length);
    ls_cursor_take(&cursor, start);
    *name = ls_cursor_slice(&cursor, (uint64_t)end - start);
    return cursor.failed ? LS_MALFORMED_VARIANT(error, "an offset in its metadata is out of range")
                         : LAKESCAN_OK;
}

ls_variant_container ls_variant_take_container(ls_cursor *cursor, uint8_t first) {
    const bool is_object = (first & 3) == LS_VARIANT_OBJECT;
    const size_t header = first >> 2;
    const bool is_large = header >> (is_object ? 4 : 2) & 1;
    ls_variant_container container = {.count = take_integer(cursor, is_large ? 4 : 1)};
    container.ids = take_integers(cursor, is_object ? container.count : 0, (header >> 2 & 3) + 1);
    container.offsets = take_integers(cursor, container.count + 1, (header & 3) + 1);
    container.values =
        ls_cursor_slice(cursor, ls_variant_integer(container.offsets, container.count));
    return container;
}

ls_status ls_variant_object_parse(ls_slice value, ls_variant_container *object, ls_error *error) {
    ls_cursor cursor = ls_cursor_over(value.data, value.length);
    const uint8_t first = ls_cursor_byte(&cursor);
    if ((first & 3) != LS_VARIANT_OBJECT) {
        return LS_MALFORMED_VARIANT(error, "a value beside shredded fields is not an object");
    }
    *object = ls_variant_take_container(&cursor, first);
    return cursor.failed ? LS_MALFORMED_VARIANT(error, "an object ends too early") : LAKESCAN_OK;
}

ls_status ls_variant_take_scalar(ls_cursor *cursor, uint8_t first, ls_slice *data,
                                 ls_error *error) {
    const int header = first >> 2;
    if ((first & 3) == LS_VARIANT_SHORT_STRING) {
        *data = ls_cursor_slice(cursor, (uint64_t)header);
    } else if (header == LS_VARIANT_STRING || header == LS_VARIANT_BINARY) {
        *data = ls_cursor_slice(cursor, ls_cursor_uint32(cursor));
    } else if (header < LS_VARIANT_PRIMITIVE_COUNT) {
        *data = ls_cursor_slice(cursor, PRIMITIVE_SIZES[header]);
    } else {
        return LS_UNSUPPORTED(error, "variant primitive type %d is not supported", header);
    }
    return LAKESCAN_OK;
}

static ls_status skip_value(ls_cursor *cursor, ls_error *error) {
    const uint8_t first = ls_cursor_byte(cursor);
    if ((first & 3) >= LS_VARIANT_OBJECT) {
        ls_variant_take_container(cursor, first);
    } else {
        LS_TRY(ls_variant_take_scalar(cursor, first, &(ls_slice){0}, error));
    }
    return cursor->failed ? LS_MALFORMED_VARIANT(error, "a field ends past its object")
                          : LAKESCAN_OK;
}

ls_status ls_variant_object_field(const ls_variant_container *object, size_t index, uint32_t *id,
                                  ls_slice *value, ls_error *error) {
    /* Values lie in any order, so the next offset does not tell where this one ends. */
    ls_cursor cursor = ls_cursor_over(object->values.data, object->values.length);
    ls_cursor_take(&cursor, ls_variant_integer(object->offsets, index));
    const uint8_t *start = cursor.at;
    LS_TRY(skip_value(&cursor, error));
    *id = ls_variant_integer(object->ids, index);
    *value = (ls_slice){(const char *)start, (size_t)(cursor.at - start)};
    return LAKESCAN_OK;
}
