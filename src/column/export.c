/* Every exported node owns its own memory, because a consumer may move a child out and release
 * its parent first. */
#include "column/export.h"

#include <stdio.h>
#include <stdlib.h>

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release) {
            schema->children[i]->release(schema->children[i]);
        }
    }
    if (schema->dictionary && schema->dictionary->release) {
        schema->dictionary->release(schema->dictionary);
    }
    ls_arena_free(schema->private_data);
    free(schema->private_data);
    schema->release = NULL;
}

static const char *format_of(ls_type type, ls_layout layout, ls_arena *arena) {
    static const char *const PLAIN[] = {
        [LS_NULL] = "n",    [LS_BOOLEAN] = "b", [LS_INT8] = "c",    [LS_INT16] = "s",
        [LS_INT32] = "i",   [LS_INT64] = "l",   [LS_UINT8] = "C",   [LS_UINT16] = "S",
        [LS_UINT32] = "I",  [LS_UINT64] = "L",  [LS_FLOAT16] = "e", [LS_FLOAT] = "f",
        [LS_DOUBLE] = "g",  [LS_DATE] = "tdD",  [LS_STRING] = "u",  [LS_BINARY] = "z",
        [LS_STRUCT] = "+s", [LS_LIST] = "+l",   [LS_MAP] = "+m"};
    const char *unit = type.scale == 3 ? "m" : type.scale == 6 ? "u" : "n";
    if (layout != LS_LAYOUT_PLAIN) {
        return layout == LS_LAYOUT_DICTIONARY ? "i" : type.kind == LS_STRING ? "vu" : "vz";
    }
    switch (type.kind) {
    case LS_DECIMAL:
        return ls_arena_format(arena, "d:%d,%d%s", type.size, type.scale,
                               type.size > LS_MOST_DECIMAL_DIGITS ? ",256" : "");
    case LS_DECIMAL32:
    case LS_DECIMAL64:
        return ls_arena_format(arena, "d:%d,%d,%zu", type.size, type.scale,
                               8 * ls_type_width(type));
    case LS_FIXED: return ls_arena_format(arena, "w:%d", type.size);
    case LS_TIME: return ls_arena_format(arena, "tt%s", unit);
    case LS_TIMESTAMP: return ls_arena_format(arena, "ts%s:", unit);
    case LS_TIMESTAMP_TZ: return ls_arena_format(arena, "ts%s:UTC", unit);
    default: return PLAIN[type.kind];
    }
}

/* A count of pairs, then each key and value behind its length. False when memory is out. */
static bool write_metadata(const ls_field *field, ls_arena *arena, const char **metadata) {
    const char *texts[10];
    int32_t count = 0;
    char id[16];
    char length[16];
    if (field->extension != LS_EXTENSION_NONE) {
        texts[count++] = "ARROW:extension:name";
        texts[count++] =
            field->extension == LS_EXTENSION_UUID ? "arrow.uuid" : "arrow.parquet.variant";
        texts[count++] = "ARROW:extension:metadata";
        texts[count++] = "";
    }
    if (field->id != LS_NO_FIELD_ID) {
        snprintf(id, sizeof id, "%d", field->id);
        texts[count++] = "PARQUET:field_id";
        texts[count++] = id;
    }
    if (field->char_length) {
        snprintf(length, sizeof length, "%d", field->char_length);
        texts[count++] = "lakescan:char_length";
        texts[count++] = length;
    }
    if (field->collation) {
        texts[count++] = "lakescan:collation";
        texts[count++] = field->collation;
    }
    if (count == 0) {
        return true;
    }
    ls_text text = {0};
    ls_text_append(&text, &(int32_t){count / 2}, sizeof(int32_t));
    for (int32_t i = 0; i < count; i++) {
        ls_text_append(&text, &(int32_t){(int32_t)strlen(texts[i])}, sizeof(int32_t));
        ls_text_add(&text, texts[i]);
    }
    *metadata = ls_arena_adopt(arena, &text);
    return *metadata != NULL;
}

/* After a failure `out` is still to be released, if it has a `release`. */
static bool export_field(const ls_field *field, int depth, ls_layouts layouts, bool with_hidden,
                         struct ArrowSchema *out) {
    ls_arena *arena = calloc(1, sizeof *arena);
    *out = (struct ArrowSchema){.private_data = arena, .release = arena ? release_schema : NULL};
    if (!arena) {
        return false;
    }
    const ls_layout layout =
        ls_layout_of(field->type, depth == 1, ls_layouts_for(field, layouts).strings);
    struct ArrowSchema *children = LS_ARENA_NEW(arena, struct ArrowSchema, field->child_count + 1);
    out->children = LS_ARENA_NEW(arena, struct ArrowSchema *, field->child_count);
    out->format = format_of(ls_laid_out_type(field->type, layouts), layout, arena);
    out->name = ls_arena_copy(arena, ls_slice_of(depth ? field->name : ""));
    out->flags = depth && field->nullable ? ARROW_FLAG_NULLABLE : 0;
    if (!children || !out->children || !out->format || !out->name ||
        (depth && !write_metadata(field, arena, &out->metadata))) {
        return false;
    }
    if (layout == LS_LAYOUT_DICTIONARY) {
        const ls_field entries = ls_field_of("", field->type);
        out->dictionary = children;
        return export_field(&entries, depth + 1, (ls_layouts){0}, false, children);
    }
    for (size_t i = 0; i < field->child_count; i++) {
        if (with_hidden || !field->children[i].hidden) {
            out->children[out->n_children++] = &children[i];
            if (!export_field(&field->children[i], depth + 1, layouts, false, &children[i])) {
                return false;
            }
        }
    }
    return true;
}

ls_status ls_export_schema(const ls_field *schema, ls_layouts layouts, bool with_hidden,
                           struct ArrowSchema *out, ls_error *error) {
    if (export_field(schema, 0, layouts, with_hidden, out)) {
        return LAKESCAN_OK;
    }
    if (out->release) {
        out->release(out);
    }
    return LS_OUT_OF_MEMORY(error);
}

typedef struct exported {
    ls_buffer *held[3];           /* keeps the buffers alive */
    const void *buffers[4];       /* their addresses, in Arrow's order */
    int64_t view_bytes;           /* the size of the one buffer that views point into */
    struct ArrowArray dictionary; /* unused without one */
    struct ArrowArray children[]; /* followed by the pointers to them */
} exported;

static void release_array(struct ArrowArray *array) {
    exported *owned = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++) {
        if (owned->children[i].release) {
            owned->children[i].release(&owned->children[i]);
        }
    }
    if (owned->dictionary.release) {
        owned->dictionary.release(&owned->dictionary);
    }
    for (size_t i = 0; i < LS_COUNT(owned->held); i++) {
        ls_buffer_release(owned->held[i]);
    }
    free(owned);
    array->release = NULL;
}

static void export_buffers(const ls_array *array, exported *owned, struct ArrowArray *out) {
    ls_buffer *const buffers[] = {array->validity, array->offsets, array->values};
    for (size_t i = 0; array->type.kind != LS_NULL && i < LS_COUNT(buffers); i++) {
        owned->held[i] = ls_buffer_retain(buffers[i]);
        ls_buffer_leave_budget(buffers[i]);
        if (i == 0 || buffers[i]) {
            owned->buffers[out->n_buffers++] = buffers[i] ? buffers[i]->data : NULL;
        }
    }
    if (array->layout == LS_LAYOUT_VIEW) {
        owned->view_bytes = (int64_t)array->byte_count;
        owned->buffers[out->n_buffers++] = &owned->view_bytes;
    }
}

ls_status ls_export_array(ls_array *array, struct ArrowArray *out, ls_error *error) {
    const size_t count = array->child_count;
    exported *owned = calloc(1, sizeof *owned + count * (sizeof *out + sizeof out));
    LS_TRY_ALLOCATE(owned, error);
    *out = (struct ArrowArray){.length = (int64_t)array->length,
                               .null_count = (int64_t)array->null_count,
                               .n_children = (int64_t)count,
                               .buffers = owned->buffers,
                               .children = (struct ArrowArray **)(void *)(owned->children + count),
                               .release = release_array,
                               .private_data = owned};
    export_buffers(array, owned, out);
    ls_status status = LAKESCAN_OK;
    if (array->dictionary) {
        out->dictionary = &owned->dictionary;
        status = ls_export_array(array->dictionary, out->dictionary, error);
    }
    for (size_t i = 0; status == LAKESCAN_OK && i < count; i++) {
        out->children[i] = &owned->children[i];
        status = ls_export_array(array->children[i], out->children[i], error);
    }
    if (status != LAKESCAN_OK) {
        release_array(out);
    }
    return status;
}
