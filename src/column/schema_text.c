#include "column/schema_text.h"

static ls_slice take_word(const char **text) {
    const ls_slice word = {*text, strcspn(*text, "@:,{}]>")};
    *text += word.length;
    return word;
}

static bool parse_fields(const char **text, ls_arena *arena, ls_field *parent);

static bool parse_type(const char **text, ls_arena *arena, ls_field *field) {
    const char opening = **text;
    if (opening != '{' && opening != '[' && opening != '<') {
        return ls_type_from_name(take_word(text), &field->type);
    }
    bool made;
    ++*text;
    if (opening == '{') {
        made = parse_fields(text, arena, field);
    } else if (opening == '[') {
        field->type.kind = LS_LIST;
        if ((made = ls_field_allocate_children(field, 1, arena))) {
            *field->children = ls_field_of("element", (ls_type){0});
            made = parse_type(text, arena, field->children);
        }
    } else if ((made = ls_field_make_map(field, arena))) {
        ls_field *pair = field->children->children;
        pair[0] = ls_field_of("key", (ls_type){.kind = LS_STRING});
        pair[1] = ls_field_of("value", (ls_type){0});
        made = parse_type(text, arena, &pair[1]);
    }
    ++*text;
    return made;
}

static bool parse_fields(const char **text, ls_arena *arena, ls_field *parent) {
    parent->type.kind = LS_STRUCT;
    while (**text && **text != '}') {
        parent->children =
            ls_arena_grow(arena, parent->children, parent->child_count, sizeof(ls_field));
        const char *name = ls_arena_copy(arena, take_word(text));
        if (!parent->children || !name) {
            return false;
        }
        ls_field *field = &parent->children[parent->child_count++];
        *field = ls_field_of(name, (ls_type){0});
        if (**text == '@') {
            int64_t id = 0;
            ++*text;
            ls_slice_to_int64(take_word(text), &id);
            field->id = (int32_t)id;
            field->aliases = (ls_slice){name, strlen(name) + 1};
        }
        *text += **text == ':';
        if (!parse_type(text, arena, field)) {
            return false;
        }
        *text += **text == ',';
    }
    return true;
}

bool ls_schema_from_text(const char *text, ls_arena *arena, ls_field *schema) {
    *schema = ls_field_of("", (ls_type){0});
    const bool made = parse_fields(&text, arena, schema);
    if (made) {
        ls_schema_number(schema);
    }
    return made;
}
