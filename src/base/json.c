/* Reading and writing the tree; json_parser.cpp builds it. */
#include "base/json.h"

#include "base/escape.h"
#include "base/format.h"

const ls_json *ls_json_get(const ls_json *object, const char *key) {
    const ls_slice wanted = ls_slice_of(key);
    for (const ls_json *member = ls_json_members(object, LS_JSON_OBJECT); member;
         member = member->next) {
        if (ls_slice_equal(member->key, wanted)) {
            return member->kind == LS_JSON_NULL ? NULL : member;
        }
    }
    return NULL;
}

int64_t ls_json_integer(const ls_json *json, int64_t otherwise) {
    int64_t value;
    return json && json->kind == LS_JSON_NUMBER && ls_slice_to_int64(json->text, &value)
               ? value
               : otherwise;
}

bool ls_json_boolean(const ls_json *json, bool otherwise) {
    return json && json->kind == LS_JSON_BOOLEAN ? ls_slice_is(json->text, "true") : otherwise;
}

void ls_json_write_escape(uint32_t character, ls_text *out) {
    switch (character) {
    case '\n': ls_text_add(out, "\\n"); break;
    case '\r': ls_text_add(out, "\\r"); break;
    case '\t': ls_text_add(out, "\\t"); break;
    default:
        ls_text_add(out, "\\u");
        ls_text_add_hex(out, (ls_slice){(char[]){(char)(character >> 8), (char)character}, 2});
    }
}

static void write_with_escapes(ls_slice string, ls_text *out) {
    size_t copied = 0;
    for (size_t at = 0; at < string.length; at++) {
        const unsigned char byte = (unsigned char)string.data[at];
        if (byte < ' ') {
            ls_text_append(out, string.data + copied, at - copied);
            ls_json_write_escape(byte, out);
            copied = at + 1;
        } else if (byte == '"' || byte == '\\') {
            ls_text_append(out, string.data + copied, at - copied);
            ls_text_add_byte(out, '\\');
            copied = at;
        }
    }
    ls_text_append(out, string.data + copied, string.length - copied);
}

void ls_json_write_string(ls_slice string, ls_text *out) {
    if (!ls_text_reserve(out, string.length + 2)) {
        return;
    }
    char *at = ls_text_end(out);
    *at++ = '"';
    if (ls_copy_and_search(at, string, '\\', ' ')) {
        ls_text_commit(out, at);
        write_with_escapes(string, out);
        ls_text_add_byte(out, '"');
    } else {
        at[string.length] = '"';
        ls_text_commit(out, at + string.length + 1);
    }
}

void ls_json_write_hex(ls_slice bytes, ls_text *out) {
    ls_text_add_byte(out, '"');
    ls_text_add_hex(out, bytes);
    ls_text_add_byte(out, '"');
}

void ls_json_write(const ls_json *json, ls_text *out) {
    const bool object = json->kind == LS_JSON_OBJECT;
    if (json->kind == LS_JSON_NULL) {
        ls_text_add(out, "null");
    } else if (json->kind == LS_JSON_STRING) {
        ls_json_write_string(json->text, out);
    } else if (!object && json->kind != LS_JSON_ARRAY) {
        ls_text_append(out, json->text.data, json->text.length);
    } else {
        ls_text_add(out, object ? "{" : "[");
        for (const ls_json *member = json->first; member; member = member->next) {
            if (object) {
                ls_json_write_string(member->key, out);
                ls_text_add(out, ":");
            }
            ls_json_write(member, out);
            ls_text_add(out, member->next ? "," : "");
        }
        ls_text_add(out, object ? "}" : "]");
    }
}

void ls_json_write_member(const char *key, const char *value, ls_text *out) {
    if (value) {
        ls_text_format(out, "\"%s\":", key);
        ls_json_write_string(ls_slice_of(value), out);
        ls_text_add(out, ",");
    }
}

ls_status ls_json_copy_member(const ls_json *object, const char *key, ls_arena *arena,
                              const char **value, ls_error *error) {
    const ls_slice text = ls_json_get_string(object, key);
    *value = text.data ? ls_arena_copy(arena, text) : NULL;
    LS_TRY_ALLOCATE(*value || !text.data, error);
    return text.data && strlen(*value) != text.length
               ? LS_INVALID(error, "'%s' holds a zero byte", key)
               : LAKESCAN_OK;
}

static bool is_of_kind(const ls_json *member, char letter) {
    int64_t number;
    switch (member->kind) {
    case LS_JSON_NULL: return true;
    case LS_JSON_BOOLEAN: return letter == 'b';
    case LS_JSON_NUMBER: return letter == 'i' && ls_slice_to_int64(member->text, &number);
    case LS_JSON_STRING: return letter == 's';
    case LS_JSON_ARRAY: return letter == 'a';
    default: return letter == 'o';
    }
}

ls_status ls_json_check_members(const ls_json *object, const char *const *keys, ls_error *error) {
    for (const ls_json *member = ls_json_members(object, LS_JSON_OBJECT); member;
         member = member->next) {
        const char *const *key = keys;
        while (*key && !ls_slice_is(member->key, *key + 2)) {
            key++;
        }
        if (!*key || !is_of_kind(member, **key)) {
            return LS_INVALID(error, "the member '%.*s' %s", LS_SLICE_SHOWN(member->key),
                              *key ? "has the wrong type" : "is unknown");
        }
    }
    return LAKESCAN_OK;
}
