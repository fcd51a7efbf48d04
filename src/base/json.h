/* JSON as a tree of plain structs. Numbers keep their text, since statistics hold some that no C
 * type does. The accessors take NULL for a missing value, so look-ups can be chained. */
#ifndef LS_BASE_JSON_H
#define LS_BASE_JSON_H

#include "base/arena.h"

typedef enum ls_json_kind {
    LS_JSON_NULL,
    LS_JSON_BOOLEAN,
    LS_JSON_NUMBER,
    LS_JSON_STRING,
    LS_JSON_ARRAY,
    LS_JSON_OBJECT
} ls_json_kind;

typedef struct ls_json {
    ls_json_kind kind;
    uint32_t count;              /* members of an array or object */
    ls_slice key;                /* of a member of an object */
    ls_slice text;               /* an unescaped string, a number, "true" or "false" */
    const struct ls_json *first; /* the first member of an array or object */
    const struct ls_json *next;  /* the next member of the same parent */
} ls_json;

/* Holds one document at a time, for one thread at a time. NULL when memory is out. */
typedef struct ls_json_parser ls_json_parser;

ls_json_parser *ls_json_parser_create(void);
void ls_json_parser_free(ls_json_parser *parser);

/* Parses one object. The tree lasts until the parser's next call. */
ls_status ls_json_parse(ls_json_parser *parser, ls_slice text, const ls_json **root,
                        ls_error *error);

/* The same, but of the objects that are members of the root, it may leave out any member whose key
 * is none of the NULL-terminated `names` in any case. What it leaves out, it does not check. */
ls_status ls_json_parse_some(ls_json_parser *parser, ls_slice text, const char *const *names,
                             const ls_json **root, ls_error *error);

/* The member with this key; NULL if it is absent or null. */
const ls_json *ls_json_get(const ls_json *object, const char *key);

/* The first member if `json` is of this kind, else NULL. */
static inline const ls_json *ls_json_members(const ls_json *json, ls_json_kind kind) {
    return json && json->kind == kind ? json->first : NULL;
}

/* The string; its `data` is NULL if `json` is anything else. */
static inline ls_slice ls_json_string(const ls_json *json) {
    return json && json->kind == LS_JSON_STRING ? json->text : (ls_slice){0};
}

static inline ls_slice ls_json_get_string(const ls_json *object, const char *key) {
    return ls_json_string(ls_json_get(object, key));
}

/* The integer, or `otherwise` if `json` is anything else. */
int64_t ls_json_integer(const ls_json *json, int64_t otherwise);
bool ls_json_boolean(const ls_json *json, bool otherwise);

void ls_json_write_string(ls_slice string, ls_text *out);
void ls_json_write(const ls_json *json, ls_text *out);

/* Bytes as a string of hexadecimal digits. */
void ls_json_write_hex(ls_slice bytes, ls_text *out);

/* The escape of one character below U+10000, without quotes. */
void ls_json_write_escape(uint32_t character, ls_text *out);

/* Appends `"key":"value",` unless `value` is NULL. */
void ls_json_write_member(const char *key, const char *value, ls_text *out);

/* Copies the string under `key`, or gives NULL if there is none. */
ls_status ls_json_copy_member(const ls_json *object, const char *key, ls_arena *arena,
                              const char **value, ls_error *error);

/* Fails on a key that is not among the NULL-terminated `keys`, or whose value is neither null nor
 * of the kind that its first letter gives: s, i, b, a or o. A misspelt member must not be lost. */
ls_status ls_json_check_members(const ls_json *object, const char *const *keys, ls_error *error);

#endif
