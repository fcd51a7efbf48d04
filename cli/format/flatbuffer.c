/* A FlatBuffers writer. A table is laid out as its vtable, then the distance back to that, then
 * its slots. */
#include "format/flatbuffer.h"

enum { OFFSET_BYTES = 4, SLOT_BYTES = 8, VTABLE_HEAD_BYTES = 4, VTABLE_ENTRY_BYTES = 2 };

/* Pads until whatever follows a four-byte prefix is aligned to eight, and returns the position. */
static size_t align_for_prefix(ls_text *flat, size_t bytes_before) {
    ls_text_repeat(flat, 0, (0 - (flat->length + bytes_before + OFFSET_BYTES)) % SLOT_BYTES);
    return flat->length + bytes_before;
}

static void store(ls_text *flat, size_t at, uint64_t value, size_t width) {
    if (!flat->failed) {
        memcpy(flat->data + at, &value, width);
    }
}

size_t cli_flat_root(ls_text *flat, int field_count) {
    flat->length = 0;
    ls_text_repeat(flat, 0, OFFSET_BYTES);
    const size_t root = cli_flat_table(flat, field_count);
    store(flat, 0, root, OFFSET_BYTES);
    return root;
}

size_t cli_flat_table(ls_text *flat, int field_count) {
    const size_t vtable_bytes = VTABLE_HEAD_BYTES + VTABLE_ENTRY_BYTES * (size_t)field_count;
    const size_t table_bytes = OFFSET_BYTES + SLOT_BYTES * (size_t)field_count;
    const size_t table = align_for_prefix(flat, vtable_bytes);
    ls_text_repeat(flat, 0, vtable_bytes + table_bytes);
    store(flat, table - vtable_bytes, vtable_bytes | table_bytes << 16, VTABLE_HEAD_BYTES);
    store(flat, table, vtable_bytes, OFFSET_BYTES);
    return table;
}

static size_t slot_offset(int field) {
    return OFFSET_BYTES + SLOT_BYTES * (size_t)field;
}

void cli_flat_set(ls_text *flat, size_t table, int field, int64_t value) {
    if (flat->failed) {
        return;
    }
    uint32_t vtable_bytes;
    memcpy(&vtable_bytes, flat->data + table, sizeof vtable_bytes);
    const size_t entries = table - vtable_bytes + VTABLE_HEAD_BYTES;
    store(flat, entries + VTABLE_ENTRY_BYTES * (size_t)field, slot_offset(field),
          VTABLE_ENTRY_BYTES);
    store(flat, table + slot_offset(field), (uint64_t)value, SLOT_BYTES);
}

void cli_flat_link(ls_text *flat, size_t table, int field, size_t object) {
    cli_flat_set(flat, table, field, (int64_t)(object - (table + slot_offset(field))));
}

static size_t start_vector(ls_text *flat, size_t count) {
    const size_t vector = align_for_prefix(flat, 0);
    ls_text_append(flat, &(uint32_t){(uint32_t)count}, OFFSET_BYTES);
    return vector;
}

size_t cli_flat_vector(ls_text *flat, ls_slice elements, size_t element_size) {
    const size_t vector = start_vector(flat, elements.length / element_size);
    ls_text_append(flat, elements.data, elements.length);
    return vector;
}

size_t cli_flat_string(ls_text *flat, ls_slice string) {
    const size_t vector = cli_flat_vector(flat, string, 1);
    ls_text_add_byte(flat, '\0');
    return vector;
}

size_t cli_flat_table_vector(ls_text *flat, size_t count) {
    const size_t vector = start_vector(flat, count);
    ls_text_repeat(flat, 0, OFFSET_BYTES * count);
    return vector;
}

void cli_flat_link_element(ls_text *flat, size_t vector, size_t index, size_t table) {
    const size_t at = vector + OFFSET_BYTES * (index + 1);
    store(flat, at, table - at, OFFSET_BYTES);
}

void cli_flat_finish(ls_text *flat) {
    ls_text_repeat(flat, 0, (0 - flat->length) % SLOT_BYTES);
}
