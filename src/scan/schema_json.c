#include "scan/schema_json.h"

#include "column/padding.h"
#include "column/value_text.h"

static const char *const EXTENSIONS[] = {NULL, "uuid", "variant"};

static void write_evolution(const ls_field *field, ls_text *out) {
    const ls_slice aliases = field->aliases;
    for (size_t at = 0; at < aliases.length; at += strlen(aliases.data + at) + 1) {
        ls_text_add(out, at ? "," : "\"aliases\":[");
        ls_json_write_string(ls_slice_of(aliases.data + at), out);
    }
    ls_text_add(out, aliases.length ? "]," : "");
    ls_json_write_member("default_sql", field->default_sql, out);
    if (field->initial_default) {
        ls_text value = {0};
        if (!ls_type_is_nested(field->type)) {
            ls_value_format_utf8(field->type, *field->initial_default, &value);
        }
        ls_text_add(out, "\"default\":");
        ls_json_write_string(ls_text_slice(&value), out);
        ls_text_add(out, ",");
        out->failed |= value.failed;
        ls_text_free(&value);
    }
}

ls_status ls_field_take_aliases(ls_field *field, const ls_json *names, ls_arena *arena,
                                ls_error *error) {
    ls_text text = {0};
    for (const ls_json *name = ls_json_members(names, LS_JSON_ARRAY); name; name = name->next) {
        ls_text_append(&text, name->text.data, name->text.length);
        ls_text_append(&text, "", 1);
    }
    if (text.length == 0 && !text.failed) {
        return LAKESCAN_OK;
    }
    field->aliases.length = text.length;
    field->aliases.data = ls_arena_adopt(arena, &text);
    LS_TRY_ALLOCATE(field->aliases.data, error);
    return LAKESCAN_OK;
}

ls_status ls_field_take_default(ls_field *field, const ls_json *json, ls_arena *arena,
                                ls_error *error) {
    if (!json || field->type.kind == LS_NULL) {
        return LAKESCAN_OK;
    }
    ls_value *value = LS_ARENA_NEW(arena, ls_value, 1);
    LS_TRY_ALLOCATE(value, error);
    field->initial_default = value;
    if (ls_type_is_nested(field->type)) {
        return LAKESCAN_OK;
    }
    ls_text scratch = {0};
    const bool valid =
        json->kind < LS_JSON_ARRAY && ls_value_parse_utf8(field->type, json->text, &scratch, value);
    bool allocated = !scratch.failed;
    if (valid && ls_type_domain(field->type) == LS_DOMAIN_BYTES) {
        value->bytes.data = ls_arena_copy(arena, value->bytes);
        allocated = allocated && value->bytes.data && ls_value_pad(field, arena, value);
    }
    ls_text_free(&scratch);
    LS_TRY_ALLOCATE(allocated, error);
    if (!valid) {
        field->initial_default = NULL;
        field->refusal = "its default value does not suit its type";
    }
    return LAKESCAN_OK;
}

void ls_field_write_json(const ls_field *field, ls_text *out) {
    ls_text_add(out, "{");
    ls_json_write_member("name", field->name, out);
    ls_json_write_member("physical_name", field->physical_name, out);
    ls_json_write_member("extension", EXTENSIONS[field->extension], out);
    ls_json_write_member("collation", field->collation, out);
    ls_json_write_member("refusal", field->refusal, out);
    write_evolution(field, out);
    if (field->id != LS_NO_FIELD_ID) {
        ls_text_format(out, "\"id\":%d,", field->id);
    }
    ls_text_add(out, field->nullable ? "" : "\"nullable\":false,");
    ls_text_add(out, field->hidden ? "\"hidden\":true," : "");
    ls_text_add(out, field->partition ? "\"partition\":true," : "");
    ls_text_add(out, field->dictionary ? "\"dictionary\":true," : "");
    if (field->refusal) {
        ls_text_add(out, "\"type\":\"null\"}");
        return;
    }
    if (field->char_length) {
        ls_text_format(out, "\"char_length\":%d,", field->char_length);
    }
    ls_text_format(out, "\"type\":\"%s\"", ls_type_to_name(field->type).text);
    if (ls_type_is_nested(field->type) && field->extension != LS_EXTENSION_VARIANT) {
        const ls_field *parent = field->type.kind == LS_MAP ? field->children : field;
        ls_text_add(out, ",\"children\":[");
        for (size_t i = 0; i < parent->child_count; i++) {
            ls_text_add(out, i ? "," : "");
            ls_field_write_json(&parent->children[i], out);
        }
        ls_text_add(out, "]");
    }
    ls_text_add(out, "}");
}

static ls_status parse_children(const ls_json *fields, int depth, ls_arena *arena, ls_field *parent,
                                ls_error *error);

static bool is_well_formed(const ls_field *field, size_t children) {
    const ls_kind kind = field->type.kind;
    if (field->extension == LS_EXTENSION_UUID) {
        return kind == LS_FIXED && field->type.size == 16 && children == 0;
    }
    if (field->extension == LS_EXTENSION_VARIANT) {
        return kind == LS_STRUCT && children == 0;
    }
    return kind == LS_STRUCT || children == (kind == LS_MAP ? 2U : kind == LS_LIST);
}

static ls_status parse_field(const ls_json *json, int depth, ls_arena *arena, ls_field *field,
                             ls_error *error) {
    static const char *const KEYS[] = {
        "s name",     "s physical_name", "s extension",   "s collation",  "s refusal",  "i id",
        "b nullable", "b hidden",        "b partition",   "s type",       "a children", "a aliases",
        "s default",  "s default_sql",   "i char_length", "b dictionary", NULL};
    const ls_json *children = ls_json_get(json, "children");
    const ls_slice type = ls_json_get_string(json, "type");
    const ls_slice extension = ls_json_get_string(json, "extension");
    const int64_t id = ls_json_integer(ls_json_get(json, "id"), LS_NO_FIELD_ID);
    const int64_t char_length = ls_json_integer(ls_json_get(json, "char_length"), 0);
    LS_TRY(ls_json_check_members(json, KEYS, error));
    LS_TRY(ls_json_copy_member(json, "name", arena, &field->name, error));
    LS_TRY(ls_json_copy_member(json, "physical_name", arena, &field->physical_name, error));
    LS_TRY(ls_json_copy_member(json, "collation", arena, &field->collation, error));
    LS_TRY(ls_json_copy_member(json, "refusal", arena, &field->refusal, error));
    LS_TRY(ls_json_copy_member(json, "default_sql", arena, &field->default_sql, error));
    field->id = (int32_t)id;
    field->char_length = (int32_t)char_length;
    field->nullable = ls_json_boolean(ls_json_get(json, "nullable"), true);
    field->hidden = depth == 1 && ls_json_boolean(ls_json_get(json, "hidden"), false);
    field->partition = ls_json_boolean(ls_json_get(json, "partition"), false);
    field->dictionary = depth == 1 && ls_json_boolean(ls_json_get(json, "dictionary"), false);
    for (size_t i = 1; i < LS_COUNT(EXTENSIONS) && !field->refusal; i++) {
        field->extension =
            ls_slice_is(extension, EXTENSIONS[i]) ? (ls_extension)i : field->extension;
    }
    if (!field->name || field->id != id || !ls_type_from_name(type, &field->type) ||
        char_length < 0 || char_length > (field->type.kind == LS_STRING ? LS_LONGEST_CHAR : 0) ||
        (extension.data && !field->extension && !field->refusal) ||
        !is_well_formed(field, children ? children->count : 0)) {
        return LS_INVALID(error, "the field '%s' of type '%.*s' is malformed",
                          field->name ? field->name : "", LS_SLICE_SHOWN(type));
    }
    LS_TRY(ls_field_take_aliases(field, ls_json_get(json, "aliases"), arena, error));
    LS_TRY(ls_field_take_default(field, ls_json_get(json, "default"), arena, error));
    if (field->extension == LS_EXTENSION_VARIANT) {
        LS_TRY_ALLOCATE(ls_field_make_variant(field, arena), error);
        return LAKESCAN_OK;
    }
    if (field->type.kind != LS_MAP) {
        return parse_children(children, depth, arena, field, error);
    }
    LS_TRY_ALLOCATE(ls_field_make_map(field, arena), error);
    LS_TRY(parse_children(children, depth + 1, arena, field->children, error));
    field->children->children[0].nullable = false;
    return LAKESCAN_OK;
}

static ls_status parse_children(const ls_json *fields, int depth, ls_arena *arena, ls_field *parent,
                                ls_error *error) {
    if (!ls_json_members(fields, LS_JSON_ARRAY)) {
        return LAKESCAN_OK;
    }
    if (depth >= LS_MOST_NESTING) {
        return LS_TOO_DEEP(error);
    }
    LS_TRY_ALLOCATE(ls_field_allocate_children(parent, fields->count, arena), error);
    ls_field *child = parent->children;
    for (const ls_json *json = fields->first; json; json = json->next) {
        LS_TRY(parse_field(json, depth + 1, arena, child++, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_schema_parse_json(const ls_json *fields, ls_arena *arena, ls_field *schema,
                               ls_error *error) {
    *schema = ls_field_of("", (ls_type){.kind = LS_STRUCT});
    LS_TRY(parse_children(fields, 0, arena, schema, error));
    ls_schema_number(schema);
    return LAKESCAN_OK;
}
