#include "catalog/hive_type.h"

#include "expr/lexer.h"
#include "expr/spark_tokens.h"

typedef struct parser {
    const char *at;
    bool zoned;
    ls_arena *arena;
    bool out_of_memory;
} parser;

static bool allocated(parser *parse, bool success) {
    parse->out_of_memory |= !success;
    return success;
}

/* Takes all of the words, or none. */
static bool take_words(parser *parse, const char *words) {
    const char *at = parse->at;
    while (*words) {
        if (!ls_slice_equal_ignoring_case(ls_spark_take_word(&at), ls_next_word(&words, " "))) {
            return false;
        }
    }
    parse->at = at;
    return true;
}

static bool take_leaf(parser *parse, ls_slice word, ls_field *field) {
    const char **at = &parse->at;
    int32_t length = 0;
    if (ls_spark_is_word(word, "void") || ls_spark_is_word(word, "null")) {
        return true;
    }
    if (!ls_spark_find_type(word, &field->type)) {
        return false;
    }
    if (ls_spark_is_word(word, "timestamp") && !take_words(parse, "with local time zone") &&
        !parse->zoned) {
        field->type.kind = LS_TIMESTAMP;
    } else if (field->type.kind == LS_DOUBLE) {
        take_words(parse, "precision");
    } else if (field->type.kind == LS_DECIMAL) {
        return ls_spark_take_digits(at, &field->type) && field->type.size > 0;
    } else if (field->type.kind == LS_STRING && ls_spark_take(at, '(')) {
        const bool padded = ls_spark_is_word(word, "char");
        return ls_spark_take_size(at, padded ? LS_LONGEST_CHAR : INT32_MAX,
                                  padded ? &field->char_length : &length) &&
               ls_spark_take(at, ')');
    }
    return true;
}

static bool take_type(parser *parse, int depth, ls_field *field);

static bool take_member_name(parser *parse, const char **name) {
    ls_spark_skip_blanks(&parse->at);
    ls_slice text = {parse->at, *parse->at == '`' ? ls_quoted_length(parse->at) : 0};
    parse->at += text.length;
    if (text.length == 0) {
        text = ls_spark_take_until(&parse->at, ":<>,");
        while (ls_slice_ends_with(text, " ")) {
            text.length--;
        }
    } else if (!allocated(parse, ls_unquote(text, parse->arena, &text))) {
        return false;
    }
    *name = ls_arena_copy(parse->arena, text);
    return allocated(parse, *name) && text.length > 0 && ls_spark_take(&parse->at, ':');
}

static void skip_member_notes(parser *parse) {
    take_words(parse, "not null");
    if (take_words(parse, "comment") && ls_spark_take(&parse->at, '\'')) {
        while (*parse->at && !ls_spark_take(&parse->at, '\'') && *parse->at) {
            parse->at += 1 + (parse->at[0] == '\\' && parse->at[1]);
        }
    }
}

static bool take_members(parser *parse, int depth, ls_field *parent) {
    parent->type.kind = LS_STRUCT;
    while (!ls_spark_take(&parse->at, '>')) {
        if (parent->child_count > 0 && !ls_spark_take(&parse->at, ',')) {
            return false;
        }
        parent->children =
            ls_arena_grow(parse->arena, parent->children, parent->child_count, sizeof(ls_field));
        if (!allocated(parse, parent->children)) {
            return false;
        }
        ls_field *member = &parent->children[parent->child_count++];
        *member = ls_field_of("", (ls_type){0});
        if (!take_member_name(parse, &member->name) || !take_type(parse, depth, member)) {
            return false;
        }
        skip_member_notes(parse);
    }
    return true;
}

static bool take_element(parser *parse, int depth, ls_field *list) {
    list->type.kind = LS_LIST;
    if (!allocated(parse, ls_field_allocate_children(list, 1, parse->arena))) {
        return false;
    }
    *list->children = ls_field_of("element", (ls_type){0});
    return take_type(parse, depth, list->children) && ls_spark_take(&parse->at, '>');
}

static bool take_pair(parser *parse, int depth, ls_field *map) {
    if (!allocated(parse, ls_field_make_map(map, parse->arena))) {
        return false;
    }
    ls_field *pair = map->children->children;
    pair[0] = (ls_field){"key", .id = LS_NO_FIELD_ID};
    pair[1] = ls_field_of("value", (ls_type){0});
    return take_type(parse, depth + 1, &pair[0]) && ls_spark_take(&parse->at, ',') &&
           take_type(parse, depth + 1, &pair[1]) && ls_spark_take(&parse->at, '>');
}

static bool take_type(parser *parse, int depth, ls_field *field) {
    const ls_slice word = ls_spark_take_word(&parse->at);
    if (++depth >= LS_MOST_NESTING) {
        return false;
    }
    if (ls_spark_is_word(word, "variant")) {
        return allocated(parse, ls_field_make_variant(field, parse->arena));
    }
    if (!ls_spark_take(&parse->at, '<')) {
        return take_leaf(parse, word, field);
    }
    return ls_spark_is_word(word, "struct") ? take_members(parse, depth, field)
           : ls_spark_is_word(word, "array")
               ? take_element(parse, depth, field)
               : ls_spark_is_word(word, "map") && take_pair(parse, depth, field);
}

ls_status ls_hive_type_parse(ls_slice name, ls_slice type, bool zoned, ls_arena *arena,
                             ls_field *column, ls_error *error) {
    parser parse = {ls_arena_copy(arena, type), zoned, .arena = arena};
    const ls_field bare = ls_field_of(ls_arena_copy(arena, name), (ls_type){0});
    LS_TRY_ALLOCATE(parse.at && bare.name, error);
    *column = bare;
    if (take_type(&parse, 0, column) && ls_spark_take(&parse.at, '\0')) {
        return LAKESCAN_OK;
    }
    *column = bare;
    column->refusal =
        ls_arena_format(arena, "its type '%.*s' is not supported", LS_SLICE_SHOWN(type));
    LS_TRY_ALLOCATE(!parse.out_of_memory && column->refusal, error);
    return LAKESCAN_OK;
}
