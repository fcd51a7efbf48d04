#include "expr/spark_sql.h"

#include "column/padding.h"
#include "column/value_text.h"
#include "expr/lexer.h"
#include "expr/spark_tokens.h"

/* ---- CHAR inside a type ---- */

static ls_field *child_at(ls_field *field, ls_kind kind, size_t index) {
    return field && field->type.kind == kind && index < field->child_count ? &field->children[index]
                                                                           : NULL;
}

/* Spark goes by position. The name decides first, since the type may be older than the struct. */
static ls_field *take_member(const char **at, ls_field *parent, size_t index) {
    ls_spark_skip_blanks(at);
    const size_t quoted = **at == '`' ? ls_quoted_length(*at) : 0;
    const ls_slice name = quoted ? (ls_slice){*at + 1, quoted - 2} : ls_spark_take_until(at, ":");
    *at += quoted;
    for (size_t step = 0; child_at(parent, LS_STRUCT, step); step++) {
        ls_field *child = &parent->children[(index + step) % parent->child_count];
        if (ls_spark_is_word(name, child->name)) {
            return child;
        }
    }
    return child_at(parent, LS_STRUCT, index);
}

static bool apply_type(const char **at, int depth, ls_field *field);

static bool apply_members(const char **at, int depth, ls_field *parent) {
    for (size_t i = 0; !ls_spark_take(at, '>'); i++) {
        if (i > 0 && !ls_spark_take(at, ',')) {
            return false;
        }
        ls_field *member = take_member(at, parent, i);
        if (!ls_spark_take(at, ':') || !apply_type(at, depth, member)) {
            return false;
        }
    }
    return true;
}

/* `field` is NULL where the schema has nothing that corresponds. */
static bool apply_type(const char **at, int depth, ls_field *field) {
    const ls_slice word = ls_spark_take_word(at);
    bool valid = depth++ < LS_MOST_NESTING && word.length > 0;
    if (ls_spark_is_word(word, "char")) {
        valid = valid && field && field->type.kind == LS_STRING && ls_spark_take(at, '(') &&
                ls_spark_take_size(at, LS_LONGEST_CHAR, &field->char_length) &&
                ls_spark_take(at, ')');
    } else if (ls_spark_is_word(word, "array")) {
        valid = valid && ls_spark_take(at, '<') &&
                apply_type(at, depth, child_at(field, LS_LIST, 0)) && ls_spark_take(at, '>');
    } else if (ls_spark_is_word(word, "map")) {
        ls_field *entries = child_at(field, LS_MAP, 0);
        valid = valid && ls_spark_take(at, '<') &&
                apply_type(at, depth, child_at(entries, LS_STRUCT, 0)) && ls_spark_take(at, ',') &&
                apply_type(at, depth, child_at(entries, LS_STRUCT, 1)) && ls_spark_take(at, '>');
    } else if (ls_spark_is_word(word, "struct")) {
        valid = valid && ls_spark_take(at, '<') && apply_members(at, depth, field);
    }
    ls_spark_skip_rest(at);
    return valid;
}

bool ls_spark_apply_char_type(const char *type, ls_field *field) {
    return apply_type(&type, 0, field) && ls_spark_take(&type, '\0');
}

/* ---- Constants ---- */

typedef struct constant_reader {
    const char *at;
    const ls_zone *zone;
    ls_type type;   /* of what has been read. An exact number stays a string until it is cast */
    ls_value value; /* likewise; may point into `bytes` */
    ls_text bytes;
} constant_reader;

/* Most casts go through text. Those whose text or zone would not be Spark's are left out. */
static bool cast(constant_reader *read, ls_type to) {
    const ls_type from = read->type;
    const bool real = ls_type_domain(from) == LS_DOMAIN_REAL;
    if (from.kind == LS_NULL || ls_type_equal(from, to)) {
        return true;
    }
    read->type = to;
    if (real && ls_type_domain(to) == LS_DOMAIN_REAL) {
        read->value.real = to.kind == LS_FLOAT ? (float)read->value.real : read->value.real;
        return true;
    }
    if (ls_type_is_variable(to) ? real || ls_type_is_timestamp(from)
                                : from.kind == LS_TIMESTAMP_TZ && read->zone) {
        return false;
    }
    if (!ls_type_is_variable(from)) {
        ls_text_clear(&read->bytes);
        ls_value_format(from, read->value, &read->bytes);
        read->value.bytes = ls_text_slice(&read->bytes);
    }
    const ls_slice text = read->value.bytes;
    return (to.kind != LS_STRING || ls_slice_is_utf8(text)) &&
           ls_value_parse(to, text, read->zone, &read->value) == LS_PARSED_EXACT;
}

static bool take_string(constant_reader *read) {
    static const char ESCAPES[] = "\\'\"nrt";
    static const char MEANINGS[] = "\\'\"\n\r\t";
    const char quote = *read->at++;
    for (; *read->at != quote || read->at[1] == quote; read->at++) {
        const char *letter = read->at;
        if (*letter == quote) {
            read->at++;
        } else if (*letter == '\\') {
            const char *escape = *++read->at ? strchr(ESCAPES, *read->at) : NULL;
            letter = escape ? &MEANINGS[escape - ESCAPES] : "";
        }
        if (!*letter) {
            return false;
        }
        ls_text_append(&read->bytes, letter, 1);
    }
    read->at++;
    read->value.bytes = ls_text_slice(&read->bytes);
    return true;
}

static bool decode_hexadecimal(constant_reader *read) {
    ls_text digits = read->bytes;
    read->bytes = (ls_text){.failed = digits.failed};
    read->type.kind = LS_BINARY;
    const bool valid =
        ls_value_parse_utf8(read->type, ls_text_slice(&digits), &read->bytes, &read->value);
    ls_text_free(&digits);
    return valid;
}

/* `prefix` is the word before the quote. */
static bool take_quoted(constant_reader *read, ls_slice prefix) {
    ls_type type;
    if (!take_string(read)) {
        return false;
    }
    if (ls_spark_is_word(prefix, "x")) {
        return decode_hexadecimal(read);
    }
    if (prefix.length > 0) {
        return ls_spark_find_type(prefix, &type) && cast(read, type);
    }
    const char *after = read->at;
    if (ls_spark_is_word(ls_spark_take_word(&after), "collate") &&
        ls_spark_take_word(&after).length > 0) {
        read->at = after;
    }
    return true;
}

static bool take_number(constant_reader *read, ls_slice word) {
    ls_slice digits = word;
    while (digits.length > 0 && digits.data[digits.length - 1] > '9') {
        digits.length--;
    }
    const ls_slice suffix = {word.data + digits.length, word.length - digits.length};
    int order;
    read->value.bytes = digits;
    if (!ls_number_compare(digits, digits, &order)) {
        return false;
    }
    if (ls_spark_is_word(suffix, "d") || ls_spark_is_word(suffix, "f")) {
        return cast(read, (ls_type){.kind = ls_spark_is_word(suffix, "d") ? LS_DOUBLE : LS_FLOAT});
    }
    return suffix.length == 0 || ls_spark_is_word(suffix, "y") || ls_spark_is_word(suffix, "s") ||
           ls_spark_is_word(suffix, "l") || ls_spark_is_word(suffix, "bd");
}

static bool take_cast_type(constant_reader *read) {
    ls_type type = {.kind = LS_NULL};
    const char **at = &read->at;
    if (!ls_spark_find_type(ls_spark_take_word(at), &type) && read->type.kind != LS_NULL) {
        return false;
    }
    if (type.kind == LS_DECIMAL && !ls_spark_take_digits(at, &type)) {
        return false;
    }
    ls_spark_skip_rest(at);
    return cast(read, type);
}

static bool take_constant(constant_reader *read, int depth) {
    const ls_slice word = ls_spark_take_word(&read->at);
    if (ls_spark_take(&read->at, '(')) {
        const bool casts = ls_spark_is_word(word, "cast");
        return (casts || word.length == 0) && depth < LS_MOST_NESTING &&
               take_constant(read, depth + 1) &&
               (!casts ||
                (ls_spark_is_word(ls_spark_take_word(&read->at), "as") && take_cast_type(read))) &&
               ls_spark_take(&read->at, ')');
    }
    read->type = (ls_type){.kind = ls_spark_is_word(word, "null") ? LS_NULL : LS_STRING};
    read->value.bytes = word;
    if (*read->at == '\'' || *read->at == '"') {
        return take_quoted(read, word);
    }
    if (ls_spark_is_word(word, "true") || ls_spark_is_word(word, "false")) {
        return cast(read, (ls_type){.kind = LS_BOOLEAN});
    }
    return read->type.kind == LS_NULL || take_number(read, word);
}

ls_status ls_spark_evaluate_default(const ls_field *field, const ls_zone *zone, ls_arena *arena,
                                    ls_value *value, bool *is_null, ls_error *error) {
    constant_reader read = {field->default_sql, .zone = zone};
    const bool valid =
        take_constant(&read, 0) && ls_spark_take(&read.at, '\0') && cast(&read, field->type);
    bool allocated = !read.bytes.failed;
    *value = read.value;
    *is_null = read.type.kind == LS_NULL;
    if (valid && ls_type_domain(read.type) == LS_DOMAIN_BYTES) {
        value->bytes.data = ls_arena_copy(arena, value->bytes);
        allocated = allocated && value->bytes.data && ls_value_pad(field, arena, value);
    }
    ls_text_free(&read.bytes);
    LS_TRY_ALLOCATE(allocated, error);
    if (!valid) {
        return LS_UNSUPPORTED(error,
                              "the file lacks column %s, whose default value (EXISTS_DEFAULT) "
                              "cannot be evaluated: %.300s",
                              field->name, field->default_sql);
    }
    return LAKESCAN_OK;
}
