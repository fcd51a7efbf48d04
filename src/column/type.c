#include "column/type.h"

#include <stdio.h>

static const struct {
    const char *name;
    ls_domain domain;
    uint8_t width;
} KINDS[] = {
    [LS_NULL] = {"null", LS_DOMAIN_NONE, 0},
    [LS_BOOLEAN] = {"boolean", LS_DOMAIN_INTEGER, 0},
    [LS_INT8] = {"int8", LS_DOMAIN_INTEGER, 1},
    [LS_INT16] = {"int16", LS_DOMAIN_INTEGER, 2},
    [LS_INT32] = {"int32", LS_DOMAIN_INTEGER, 4},
    [LS_INT64] = {"int64", LS_DOMAIN_INTEGER, 8},
    [LS_UINT8] = {"uint8", LS_DOMAIN_INTEGER, 1},
    [LS_UINT16] = {"uint16", LS_DOMAIN_INTEGER, 2},
    [LS_UINT32] = {"uint32", LS_DOMAIN_INTEGER, 4},
    [LS_UINT64] = {"uint64", LS_DOMAIN_INTEGER, 8},
    [LS_FLOAT16] = {"float16", LS_DOMAIN_REAL, 2},
    [LS_FLOAT] = {"float", LS_DOMAIN_REAL, 4},
    [LS_DOUBLE] = {"double", LS_DOMAIN_REAL, 8},
    [LS_DECIMAL] = {"decimal", LS_DOMAIN_INTEGER, 16},
    [LS_DECIMAL32] = {"decimal32", LS_DOMAIN_INTEGER, 4},
    [LS_DECIMAL64] = {"decimal64", LS_DOMAIN_INTEGER, 8},
    [LS_DATE] = {"date", LS_DOMAIN_INTEGER, 4},
    [LS_TIME] = {"time", LS_DOMAIN_INTEGER, 8},
    [LS_TIMESTAMP] = {"timestamp", LS_DOMAIN_INTEGER, 8},
    [LS_TIMESTAMP_TZ] = {"timestamptz", LS_DOMAIN_INTEGER, 8},
    [LS_STRING] = {"string", LS_DOMAIN_BYTES, 0},
    [LS_BINARY] = {"binary", LS_DOMAIN_BYTES, 0},
    [LS_FIXED] = {"fixed", LS_DOMAIN_BYTES, 0},
    [LS_STRUCT] = {"struct", LS_DOMAIN_NONE, 0},
    [LS_LIST] = {"list", LS_DOMAIN_NONE, 0},
    [LS_MAP] = {"map", LS_DOMAIN_NONE, 0},
};

ls_domain ls_type_domain(ls_type type) {
    return KINDS[type.kind].domain;
}

size_t ls_type_width(ls_type type) {
    return type.kind == LS_FIXED ? (size_t)type.size : KINDS[type.kind].width;
}

static bool counts_seconds(ls_type type) {
    return type.kind == LS_TIME || ls_type_is_timestamp(type);
}

ls_type_name ls_type_to_name(ls_type type) {
    ls_type_name name;
    const char *kind = KINDS[type.kind].name;
    if (ls_type_is_decimal(type)) {
        snprintf(name.text, sizeof name.text, "%s(%d,%d)", kind, type.size, type.scale);
    } else if (type.kind == LS_FIXED || counts_seconds(type)) {
        snprintf(name.text, sizeof name.text, "%s(%d)", kind,
                 type.kind == LS_FIXED ? type.size : type.scale);
    } else {
        snprintf(name.text, sizeof name.text, "%s", kind);
    }
    return name;
}

/* Reads "(a)" or "(a, b)" and returns how many numbers it held, or -1. */
static int parse_parameters(ls_slice text, int32_t numbers[2]) {
    if (text.length == 0) {
        return 0;
    }
    if (!ls_slice_ends_with(text, ")")) {
        return -1;
    }
    int count = 0;
    for (size_t at = 1; at < text.length; count++) {
        const size_t end = at + strcspn(text.data + at, ",)");
        ls_slice digits = {text.data + at, end - at};
        while (ls_slice_starts_with(digits, " ")) {
            digits = (ls_slice){digits.data + 1, digits.length - 1};
        }
        digits.length -= ls_slice_ends_with(digits, " ");
        int64_t number;
        if (count == 2 || !ls_slice_to_int64(digits, &number) || number < 0 || number > INT32_MAX) {
            return -1;
        }
        numbers[count] = (int32_t)number;
        at = end + 1;
    }
    return count;
}

bool ls_type_from_name(ls_slice name, ls_type *type) {
    const char *open = name.length ? memchr(name.data, '(', name.length) : NULL;
    const ls_slice word = {name.data, open ? (size_t)(open - name.data) : name.length};
    size_t kind = 0;
    while (kind < LS_COUNT(KINDS) && !ls_slice_is(word, KINDS[kind].name)) {
        kind++;
    }
    int32_t numbers[2] = {0, 0};
    const int count = parse_parameters((ls_slice){open, name.length - word.length}, numbers);
    if (kind == LS_COUNT(KINDS) || count < 0) {
        return false;
    }
    *type = (ls_type){.kind = (ls_kind)kind};
    if (ls_type_is_narrow_decimal(*type)) {
        return false;
    }
    if (counts_seconds(*type)) {
        type->scale = count ? numbers[0] : 6;
        return count < 2 &&
               (type->scale == 6 || type->scale == 9 || (type->scale == 3 && kind != LS_TIME));
    }
    type->size = numbers[0];
    type->scale = numbers[1];
    if (kind == LS_DECIMAL) {
        return count == 2 && type->size >= 1 && type->size <= LS_MOST_DECIMAL_DIGITS &&
               type->scale <= type->size;
    }
    return kind == LS_FIXED ? count == 1 && type->size > 0 : count == 0;
}

bool ls_field_allocate_children(ls_field *field, size_t count, ls_arena *arena) {
    field->children = LS_ARENA_NEW(arena, ls_field, count);
    field->child_count = field->children ? count : 0;
    return field->children != NULL;
}

bool ls_field_make_map(ls_field *field, ls_arena *arena) {
    field->type = (ls_type){.kind = LS_MAP};
    if (!ls_field_allocate_children(field, 1, arena)) {
        return false;
    }
    *field->children = (ls_field){"entries", .id = LS_NO_FIELD_ID, .type = {.kind = LS_STRUCT}};
    return ls_field_allocate_children(field->children, 2, arena);
}

bool ls_field_make_variant(ls_field *field, ls_arena *arena) {
    field->type = (ls_type){.kind = LS_STRUCT};
    field->extension = LS_EXTENSION_VARIANT;
    if (!ls_field_allocate_children(field, 2, arena)) {
        return false;
    }
    field->children[0] = (ls_field){"metadata", .id = LS_NO_FIELD_ID, .type = {.kind = LS_BINARY}};
    field->children[1] = (ls_field){"value", .id = LS_NO_FIELD_ID, .type = {.kind = LS_BINARY}};
    return true;
}

const ls_field *ls_field_child(const ls_field *field, const char *name) {
    for (size_t i = 0; i < field->child_count; i++) {
        if (strcmp(field->children[i].name, name) == 0) {
            return &field->children[i];
        }
    }
    return NULL;
}

void ls_field_describe(const ls_field *field, ls_text *out) {
    if (field->extension != LS_EXTENSION_NONE) {
        ls_text_add(out, field->extension == LS_EXTENSION_UUID ? "uuid" : "variant");
        return;
    }
    if (field->char_length) {
        ls_text_format(out, "char(%d)", field->char_length);
    } else {
        ls_text_add(out, ls_type_to_name(field->type).text);
    }
    if (field->collation) {
        ls_text_format(out, " collate %s", field->collation);
    }
    if (!ls_type_is_nested(field->type)) {
        return;
    }
    const ls_field *parent = field->type.kind == LS_MAP ? &field->children[0] : field;
    ls_text_add(out, "<");
    for (size_t i = 0; i < parent->child_count; i++) {
        ls_text_add(out, i ? ", " : "");
        if (field->type.kind == LS_STRUCT) {
            ls_text_format(out, "%s: ", parent->children[i].name);
        }
        ls_field_describe(&parent->children[i], out);
    }
    ls_text_add(out, ">");
}

static int32_t number_from(ls_field *field, int32_t next) {
    field->origin = next++;
    for (size_t i = 0; i < field->child_count; i++) {
        next = number_from(&field->children[i], next);
    }
    return next;
}

int32_t ls_schema_number(ls_field *schema) {
    return number_from(schema, 0);
}
