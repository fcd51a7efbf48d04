/* The one file that knows simdjson: it turns a document into the tree of json.h. */
#include <cstdlib>
#include <memory>
#include <new>

#include <simdjson.h>

/* The C headers use compound literals. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
extern "C" {
#include "base/json.h"
}
#pragma GCC diagnostic pop

namespace ondemand = simdjson::ondemand;

struct ls_json_parser {
    ondemand::parser parser;
    ls_text input{};  /* a padded copy of the document, which numbers and keys point into */
    ls_arena nodes{}; /* the tree */
    /* Unescaped text. simdjson has a buffer for it, but doesn't check that it could allocate it. */
    std::unique_ptr<uint8_t[]> strings;
    size_t string_capacity = 0;
    uint8_t *next_string = nullptr;
    const char *const *names = nullptr; /* see ls_json_parse_some */
};

namespace {

constexpr int deepest = 400; /* a level of a schema is three levels of JSON */

simdjson::error_code convert(ondemand::value value, ls_json *node, ls_json_parser *parser,
                             int depth);

ls_json *add_member(ls_json *parent, ls_json *last, ls_json_parser *parser) {
    auto *member = static_cast<ls_json *>(ls_arena_allocate(&parser->nodes, 1, sizeof(ls_json)));
    (last ? last->next : parent->first) = member;
    parent->count++;
    return member;
}

/* `key` is as it stands in the document, up to its closing quote. Only ASCII is compared. */
bool may_be_named(const char *key, const char *const *names) {
    for (; *names; names++) {
        for (const char *at = key, *name = *names;; at++, name++) {
            if (*at == '\\' || ((*at | *name) & 0x80) || (*at == '"' && !*name)) {
                return true;
            }
            if (*at == '"' || !*name || (*at | 0x20) != (*name | 0x20)) {
                break;
            }
        }
    }
    return false;
}

/* Most keys are short and have no escape, so they need no copy. Without data for one that has. */
std::string_view plain_key(const char *key) {
    size_t length = 0;
    while (key[length] != '"' && key[length] != '\\') {
        length++;
    }
    return key[length] == '"' ? std::string_view(key, length) : std::string_view();
}

simdjson::error_code convert_object(ondemand::object object, ls_json *node, ls_json_parser *parser,
                                    int depth) {
    node->kind = LS_JSON_OBJECT;
    ls_json *member = nullptr;
    for (auto field : object) {
        ondemand::raw_json_string escaped;
        std::string_view key;
        ondemand::value value;
        SIMDJSON_TRY(field.key().get(escaped));
        if (depth == 1 && parser->names && !may_be_named(escaped.raw(), parser->names)) {
            continue;
        }
        key = plain_key(escaped.raw());
        if (!key.data()) {
            SIMDJSON_TRY(parser->parser.unescape(escaped, parser->next_string).get(key));
        }
        SIMDJSON_TRY(field.value().get(value));
        member = add_member(node, member, parser);
        if (!member) {
            return simdjson::MEMALLOC;
        }
        member->key = {key.data(), key.size()};
        SIMDJSON_TRY(convert(value, member, parser, depth + 1));
    }
    return simdjson::SUCCESS;
}

simdjson::error_code convert_array(ondemand::array array, ls_json *node, ls_json_parser *parser,
                                   int depth) {
    node->kind = LS_JSON_ARRAY;
    ls_json *member = nullptr;
    for (auto result : array) {
        ondemand::value value;
        SIMDJSON_TRY(result.get(value));
        member = add_member(node, member, parser);
        if (!member) {
            return simdjson::MEMALLOC;
        }
        SIMDJSON_TRY(convert(value, member, parser, depth + 1));
    }
    return simdjson::SUCCESS;
}

simdjson::error_code convert_atom(std::string_view token, ls_json *node) {
    token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
    node->text = {token.data(), token.size()};
    if (token == "true" || token == "false") {
        node->kind = LS_JSON_BOOLEAN;
    } else if (token != "null") {
        node->kind = LS_JSON_NUMBER;
        for (const char c : token) {
            if ((c < '0' || c > '9') && c != '-' && c != '+' && c != '.' && (c | 0x20) != 'e') {
                return simdjson::TAPE_ERROR;
            }
        }
    }
    return simdjson::SUCCESS;
}

simdjson::error_code convert(ondemand::value value, ls_json *node, ls_json_parser *parser,
                             int depth) {
    if (depth > deepest) {
        return simdjson::DEPTH_ERROR;
    }
    ondemand::json_type type{};
    SIMDJSON_TRY(value.type().get(type));
    if (type == ondemand::json_type::object) {
        ondemand::object object;
        SIMDJSON_TRY(value.get_object().get(object));
        return convert_object(object, node, parser, depth);
    }
    if (type == ondemand::json_type::array) {
        ondemand::array array;
        SIMDJSON_TRY(value.get_array().get(array));
        return convert_array(array, node, parser, depth);
    }
    if (type == ondemand::json_type::string) {
        ondemand::raw_json_string escaped;
        std::string_view text;
        SIMDJSON_TRY(value.get_raw_json_string().get(escaped));
        SIMDJSON_TRY(parser->parser.unescape(escaped, parser->next_string).get(text));
        node->kind = LS_JSON_STRING;
        node->text = {text.data(), text.size()};
        return simdjson::SUCCESS;
    }
    return convert_atom(value.raw_json_token(), node);
}

simdjson::error_code parse(ls_json_parser *parser, ls_slice text, ls_json *root) {
    static const char padding[simdjson::SIMDJSON_PADDING] = {};
    ls_text_clear(&parser->input);
    ls_text_append(&parser->input, text.data, text.length);
    ls_text_append(&parser->input, padding, sizeof padding);
    if (!parser->strings || parser->string_capacity < parser->input.length) {
        parser->strings.reset(new (std::nothrow) uint8_t[parser->input.length]);
        parser->string_capacity = parser->input.length;
    }
    parser->next_string = parser->strings.get();
    if (parser->input.failed || !parser->strings || !root) {
        return simdjson::MEMALLOC;
    }
    ondemand::document document;
    ondemand::object object;
    SIMDJSON_TRY(parser->parser.iterate(parser->input.data, text.length, parser->input.length)
                     .get(document));
    SIMDJSON_TRY(document.get_object().get(object));
    SIMDJSON_TRY(convert_object(object, root, parser, 0));
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return at_end ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

} // namespace

ls_json_parser *ls_json_parser_create(void) {
    return new (std::nothrow) ls_json_parser;
}

void ls_json_parser_free(ls_json_parser *parser) {
    if (parser) {
        ls_text_free(&parser->input);
        ls_arena_free(&parser->nodes);
        delete parser;
    }
}

ls_status ls_json_parse(ls_json_parser *parser, ls_slice text, const ls_json **root,
                        ls_error *error) {
    return ls_json_parse_some(parser, text, nullptr, root, error);
}

ls_status ls_json_parse_some(ls_json_parser *parser, ls_slice text, const char *const *names,
                             const ls_json **root, ls_error *error) {
    parser->names = names;
    ls_arena_reset(&parser->nodes);
    auto *node = static_cast<ls_json *>(ls_arena_allocate(&parser->nodes, 1, sizeof(ls_json)));
    const simdjson::error_code code = parse(parser, text, node);
    if (code == simdjson::MEMALLOC) {
        return LS_OUT_OF_MEMORY(error);
    }
    if (code == simdjson::DEPTH_ERROR) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "its JSON is nested deeper than the limit of %d", deepest);
    }
    if (code != simdjson::SUCCESS) {
        return LS_CORRUPT(error, "not a valid JSON object (%s)", simdjson::error_message(code));
    }
    *root = node;
    return LAKESCAN_OK;
}
