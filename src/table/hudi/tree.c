#include "table/hudi/tree.h"

#include "column/value_text.h"
#include "file/avro/avro.h"
#include "file/avro/container.h"
#include "file/avro/encoding.h"

/* Nulls take no bytes, so a short datum could otherwise stand for any number of values. */
enum { NODES_PER_BYTE = 8, SPARE_NODES = 100 };

typedef struct decoder {
    ls_cursor input;
    ls_arena *arena;
    size_t nodes_left;
    ls_text scratch;
    ls_error *error;
} decoder;

ls_json *ls_hudi_branch_add(ls_hudi_branch *branch, ls_json member, ls_arena *arena) {
    ls_json *made = LS_ARENA_NEW(arena, ls_json, 1);
    if (made) {
        *made = member;
        made->next = NULL;
        *(branch->last ? &branch->last->next : &branch->node->first) = made;
        branch->last = made;
        branch->node->count++;
    }
    return made;
}

static ls_status keep(decoder *self, ls_json_kind kind, ls_slice text, ls_json *node) {
    node->kind = kind;
    node->text = (ls_slice){ls_arena_copy(self->arena, text), text.length};
    LS_TRY_ALLOCATE(node->text.data && !self->scratch.failed, self->error);
    return LAKESCAN_OK;
}

static ls_status keep_number(decoder *self, ls_kind kind, ls_value value, ls_json *node) {
    ls_text_clear(&self->scratch);
    ls_value_format((ls_type){kind, LS_MOST_DECIMAL_DIGITS, 0}, value, &self->scratch);
    return keep(self, kind == LS_BOOLEAN ? LS_JSON_BOOLEAN : LS_JSON_NUMBER,
                ls_text_slice(&self->scratch), node);
}

static ls_status decode_leaf(decoder *self, const ls_avro_type *type, ls_json *node) {
    ls_cursor *input = &self->input;
    ls_value value = {0};
    if (type->kind == LS_AVRO_BOOLEAN) {
        return keep_number(self, LS_BOOLEAN, (ls_value){ls_cursor_byte(input) != 0}, node);
    }
    if (type->kind == LS_AVRO_INT || type->kind == LS_AVRO_LONG) {
        return keep_number(self, LS_INT64, (ls_value){ls_avro_long(input)}, node);
    }
    if (type->kind == LS_AVRO_FLOAT || type->kind == LS_AVRO_DOUBLE) {
        const uint64_t bits = ls_cursor_unsigned(input, (size_t)type->width);
        return keep_number(self, type->reads_as.kind, ls_value_load(type->reads_as, &bits), node);
    }
    if (type->kind == LS_AVRO_ENUM) {
        const uint64_t symbol = (uint64_t)ls_avro_long(input);
        input->failed |= symbol >= type->member_count;
        return keep(self, LS_JSON_STRING,
                    ls_slice_of(input->failed ? "" : type->members[symbol].name), node);
    }
    const ls_slice bytes =
        type->kind == LS_AVRO_FIXED ? ls_avro_fixed(input, type->width) : ls_avro_bytes(input);
    if (type->reads_as.kind == LS_DECIMAL) {
        input->failed |= !ls_decimal_from_bytes(bytes, &value.integer);
        return keep_number(self, LS_DECIMAL, value, node);
    }
    return keep(self, LS_JSON_STRING, bytes, node);
}

static ls_status decode(decoder *self, const ls_avro_type *type, int depth, ls_json *node);

static ls_status decode_member(decoder *self, const ls_avro_type *type, ls_slice key, int depth,
                               ls_hudi_branch *branch) {
    ls_json *member = ls_hudi_branch_add(branch, (ls_json){.key = key}, self->arena);
    LS_TRY_ALLOCATE(member, self->error);
    return decode(self, type, depth + 1, member);
}

static ls_status decode_items(decoder *self, const ls_avro_type *type, int depth, ls_json *node) {
    const ls_avro_type *item = type->members[0].type;
    const bool map = type->reads_as.kind == LS_MAP;
    ls_hudi_branch branch = {node, NULL};
    node->kind = map ? LS_JSON_OBJECT : LS_JSON_ARRAY;
    for (uint64_t left = 0; (left = left ? left : ls_avro_next_items(&self->input, false).count);
         left--) {
        ls_json key = {0};
        if (map) {
            LS_TRY(decode(self, item->members[0].type, depth + 1, &key));
        }
        LS_TRY(decode_member(self, map ? item->members[1].type : item, key.text, depth, &branch));
    }
    return LAKESCAN_OK;
}

static ls_status decode_union(decoder *self, const ls_avro_type *type, int depth, ls_json *node) {
    const uint64_t index = (uint64_t)ls_avro_long(&self->input);
    if (index >= type->member_count) {
        ls_cursor_fail(&self->input);
        return LAKESCAN_OK;
    }
    const ls_avro_type *chosen = type->members[index].type;
    if (!type->refusal || chosen->kind == LS_AVRO_NULL) {
        return decode(self, chosen, depth + 1, node);
    }
    size_t number = 0;
    for (size_t i = 0; i < index; i++) {
        number += type->members[i].type->kind != LS_AVRO_NULL;
    }
    const char *key = ls_arena_format(self->arena, "member%zu", number);
    LS_TRY_ALLOCATE(key, self->error);
    node->kind = LS_JSON_OBJECT;
    return decode_member(self, chosen, ls_slice_of(key), depth, &(ls_hudi_branch){node, NULL});
}

static ls_status decode(decoder *self, const ls_avro_type *type, int depth, ls_json *node) {
    ls_hudi_branch branch = {node, NULL};
    if (self->input.failed || self->nodes_left-- == 0) {
        return LS_CORRUPT(self->error, "an Avro record is malformed");
    }
    if (depth > LS_MOST_NESTING) {
        return LS_FAIL(self->error, LAKESCAN_LIMIT_EXCEEDED,
                       "an Avro record is nested deeper than the limit of %d", LS_MOST_NESTING);
    }
    switch (type->kind) {
    case LS_AVRO_NULL: return LAKESCAN_OK;
    case LS_AVRO_RECURSION: return decode(self, type->members[0].type, depth + 1, node);
    case LS_AVRO_UNION: return decode_union(self, type, depth, node);
    case LS_AVRO_ARRAY: return decode_items(self, type, depth, node);
    case LS_AVRO_RECORD:
        node->kind = LS_JSON_OBJECT;
        for (size_t i = 0; i < type->member_count; i++) {
            LS_TRY(decode_member(self, type->members[i].type, ls_slice_of(type->members[i].name),
                                 depth, &branch));
        }
        return LAKESCAN_OK;
    default: return decode_leaf(self, type, node);
    }
}

ls_status ls_hudi_tree_of_datum(ls_cursor bytes, const ls_avro_type *type, ls_arena *arena,
                                ls_json **root, ls_error *error) {
    decoder self = {bytes, arena, ls_cursor_left(&bytes) * NODES_PER_BYTE + SPARE_NODES,
                    .error = error};
    *root = LS_ARENA_NEW(arena, ls_json, 1);
    LS_TRY_ALLOCATE(*root, error);
    const ls_status status = decode(&self, type, 0, *root);
    ls_text_free(&self.scratch);
    LS_TRY(status);
    return self.input.failed || ls_cursor_left(&self.input) > 0
               ? LS_CORRUPT(error, "an Avro record is malformed")
               : LAKESCAN_OK;
}

/* Names in the tree point into the schema, so the document takes the file's arena. */
static ls_status decode_container(ls_avro_file *file, ls_cursor content, ls_buffer **scratch,
                                  ls_hudi_document *document, ls_error *error) {
    ls_avro_block block;
    ls_cursor datum;
    ls_json *root = NULL;
    if (file->base.rows != 1) {
        return LS_CORRUPT(error, "it does not hold one Avro record");
    }
    ls_cursor_take(&content, (uint64_t)file->extents[0].offset);
    LS_TRY(ls_avro_block_take(file, &content, &block, error));
    LS_TRY(ls_avro_block_open(file, &block, scratch, &datum, error));
    LS_TRY(ls_hudi_tree_of_datum(datum, file->schema.root, &file->base.arena, &root, error));
    document->root = root;
    document->arena = file->base.arena;
    file->base.arena = (ls_arena){0};
    return LAKESCAN_OK;
}

static ls_status parse_container(const ls_runtime *runtime, const char *location, ls_slice content,
                                 ls_hudi_document *document, ls_error *error) {
    ls_source_range byte_range = {.length = (int64_t)content.length};
    ls_file *file = NULL;
    ls_buffer *scratch = NULL;
    LS_TRY(ls_buffer_create(runtime->account, content.length, &byte_range.content, error));
    memcpy(byte_range.content->data, content.data, content.length);
    ls_status status = ls_avro_format.open(
        runtime, location, &(ls_file_options){.byte_range = &byte_range}, &file, error);
    if (status == LAKESCAN_OK) {
        status = decode_container((ls_avro_file *)file,
                                  ls_cursor_over(byte_range.content->data, content.length),
                                  &scratch, document, error);
        file->format->close(file);
    }
    ls_buffer_release(scratch);
    ls_buffer_release(byte_range.content);
    return status;
}

ls_status ls_hudi_document_parse(const ls_runtime *runtime, const char *location, ls_slice content,
                                 ls_hudi_document *document, ls_error *error) {
    if (content.length == 0) {
        return LAKESCAN_OK;
    }
    if (ls_slice_starts_with(content, "Obj\1")) {
        return ls_file_blame(parse_container(runtime, location, content, document, error), location,
                             error);
    }
    document->parser = ls_json_parser_create();
    LS_TRY_ALLOCATE(document->parser, error);
    return ls_file_blame(ls_json_parse(document->parser, content, &document->root, error), location,
                         error);
}

ls_status ls_hudi_document_read(const ls_runtime *runtime, const char *location,
                                ls_hudi_document *document, ls_error *error) {
    ls_buffer *buffer = NULL;
    ls_slice content;
    ls_status status = ls_store_read(runtime, location, &buffer, &content, error);
    if (status == LAKESCAN_OK) {
        status = ls_hudi_document_parse(runtime, location, content, document, error);
    }
    ls_buffer_release(buffer);
    return status;
}

void ls_hudi_document_free(ls_hudi_document *document) {
    ls_json_parser_free(document->parser);
    ls_arena_free(&document->arena);
    *document = (ls_hudi_document){0};
}
