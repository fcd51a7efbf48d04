/* Recursive descent over this grammar; only parentheses recurse.
 *
 *   any       = all {OR all}
 *   all       = negation {AND negation}
 *   negation  = {NOT} predicate
 *   predicate = (operand | "(" any ")") [test] [IS [NOT] (TRUE | FALSE)]
 *   test      = comparator operand | IS [NOT] NULL | [NOT] IN "(" operand {"," operand} ")"
 *             | [NOT] BETWEEN operand AND operand | [NOT] LIKE string [ESCAPE string]
 */
#include "expr/parser.h"

#include "base/calendar.h"
#include "column/value_text.h"
#include "expr/expr.h"
#include "expr/lexer.h"

typedef struct parser_state {
    const char *source; /* the whole text */
    ls_token token;     /* the next token */
    const char *passed; /* the end of the token before it */
    int depth;          /* parentheses now open */
    size_t repeated;    /* bytes of text that lists have stood for more than once */
    ls_arena *arena;    /* holds the tree */
    ls_error *error;    /* the caller's */
} parser_state;

#define EXPECTED_AT(parser, at, what)                                                              \
    LS_SYNTAX_ERROR((parser)->error, "filter", (parser)->source, (at), (what))
#define EXPECTED(parser, what) EXPECTED_AT(parser, (parser)->token.text.data, what)

static ls_status advance(parser_state *parser) {
    parser->passed = parser->token.text.data + parser->token.text.length;
    return ls_token_read(parser->source, parser->passed, &parser->token, parser->error);
}

/* Quoted tokens keep their quotes, so they never pass for a keyword or a symbol. */
static bool token_is(ls_token token, const char *text) {
    return ls_slice_equal_ignoring_case(token.text, ls_slice_of(text));
}

static bool next_is(const parser_state *parser, const char *text) {
    return token_is(parser->token, text);
}

static ls_status accept(parser_state *parser, const char *text, bool *found) {
    *found = next_is(parser, text);
    return *found ? advance(parser) : LAKESCAN_OK;
}

static ls_status expect(parser_state *parser, const char *text, const char *wanted) {
    return next_is(parser, text) ? advance(parser) : EXPECTED(parser, wanted);
}

static ls_status create(parser_state *parser, ls_syntax_kind kind, ls_syntax **node) {
    *node = LS_ARENA_NEW(parser->arena, ls_syntax, 1);
    LS_TRY_ALLOCATE(*node, parser->error);
    (*node)->kind = kind;
    return LAKESCAN_OK;
}

static ls_status adopt(parser_state *parser, ls_syntax *node, const ls_syntax *child) {
    node->children = ls_arena_grow(parser->arena, node->children, node->count, sizeof child);
    LS_TRY_ALLOCATE(node->children, parser->error);
    node->children[node->count++] = child;
    return LAKESCAN_OK;
}

/* Replaces `*node` with a new one that has it as its first child. */
static ls_status wrap(parser_state *parser, ls_syntax_kind kind, ls_syntax **node) {
    const ls_syntax *child = *node;
    LS_TRY(create(parser, kind, node));
    return adopt(parser, *node, child);
}

static ls_status negate_if(parser_state *parser, bool negated, ls_syntax **node) {
    return negated ? wrap(parser, LS_SYNTAX_NOT, node) : LAKESCAN_OK;
}

/* ---- Operands ---- */

static ls_status parse_string(parser_state *parser, ls_slice *content) {
    LS_TRY_ALLOCATE(ls_unquote(parser->token.text, parser->arena, content), parser->error);
    return advance(parser);
}

static ls_status parse_number(parser_state *parser, ls_syntax *node) {
    const bool negative = next_is(parser, "-");
    if (negative || next_is(parser, "+")) {
        LS_TRY(advance(parser));
    }
    if (parser->token.kind != LS_TOKEN_NUMBER) {
        return EXPECTED(parser, "a number");
    }
    const ls_slice digits = parser->token.text;
    char *content = LS_ARENA_NEW(parser->arena, char, digits.length + 1);
    LS_TRY_ALLOCATE(content, parser->error);
    content[0] = '-';
    memcpy(content + negative, digits.data, digits.length);
    node->kind = LS_SYNTAX_NUMBER;
    node->content = (ls_slice){content, digits.length + negative};
    return advance(parser);
}

static ls_status decode_hex(parser_state *parser, const char *at, ls_slice *content) {
    char *bytes = LS_ARENA_NEW(parser->arena, char, content->length / 2);
    LS_TRY_ALLOCATE(bytes, parser->error);
    for (size_t i = 0; i < content->length; i += 2) {
        const int high = ls_hex_digit(content->data[i]);
        const int low = i + 1 < content->length ? ls_hex_digit(content->data[i + 1]) : -1;
        if (high < 0 || low < 0) {
            return EXPECTED_AT(parser, at, "pairs of hexadecimal digits");
        }
        bytes[i / 2] = (char)(high * 16 + low);
    }
    *content = (ls_slice){bytes, content->length / 2};
    return LAKESCAN_OK;
}

static bool introduces_literal(ls_token word) {
    return token_is(word, "DATE") || token_is(word, "TIMESTAMP") || token_is(word, "TIME") ||
           token_is(word, "X") || token_is(word, "DOUBLE");
}

/* The string after `keyword`. */
static ls_status parse_typed(parser_state *parser, ls_token keyword, ls_syntax *node) {
    const char *at = parser->token.text.data;
    LS_TRY(parse_string(parser, &node->content));
    if (token_is(keyword, "X")) {
        node->kind = LS_SYNTAX_BYTES;
        return decode_hex(parser, at, &node->content);
    }
    if (token_is(keyword, "DOUBLE")) {
        ls_value value;
        node->kind = LS_SYNTAX_NUMBER;
        return ls_value_parse((ls_type){.kind = LS_DOUBLE}, node->content, NULL, &value) !=
                       LS_PARSED_INVALID
                   ? LAKESCAN_OK
                   : EXPECTED_AT(parser, at, "a number, 'NaN' or 'Infinity'");
    }
    ls_moment moment;
    if (token_is(keyword, "TIME")) {
        node->kind = LS_SYNTAX_TIME;
        return ls_time_parse(node->content, &moment.nanoseconds)
                   ? LAKESCAN_OK
                   : EXPECTED_AT(parser, at, "a valid time, as in '23:59:30.5'");
    }
    node->kind = LS_SYNTAX_MOMENT;
    const bool valid = ls_moment_parse(node->content, &moment);
    if (token_is(keyword, "DATE") && (!valid || moment.has_time)) {
        return EXPECTED_AT(parser, at, "a valid date, as in '2024-01-31'");
    }
    return valid ? LAKESCAN_OK
                 : EXPECTED_AT(parser, at, "a valid timestamp, as in '2024-01-31 23:59:30+01:00'");
}

static bool is_name(ls_token token) {
    return token.kind == LS_TOKEN_WORD || token.kind == LS_TOKEN_QUOTED_NAME;
}

static ls_status parse_name(parser_state *parser, ls_syntax *node) {
    node->names = ls_arena_grow(parser->arena, node->names, node->count, sizeof(ls_slice));
    LS_TRY_ALLOCATE(node->names, parser->error);
    ls_slice *name = &node->names[node->count++];
    *name = parser->token.text;
    return parser->token.kind == LS_TOKEN_WORD ? advance(parser) : parse_string(parser, name);
}

static ls_status parse_column_or_typed(parser_state *parser, ls_syntax *node) {
    const ls_token first = parser->token;
    LS_TRY(parse_name(parser, node));
    if (parser->token.kind == LS_TOKEN_STRING && introduces_literal(first)) {
        return parse_typed(parser, first, node);
    }
    node->kind = LS_SYNTAX_COLUMN;
    while (next_is(parser, ".")) {
        LS_TRY(advance(parser));
        if (!is_name(parser->token)) {
            return EXPECTED(parser, "the name of a field");
        }
        LS_TRY(parse_name(parser, node));
    }
    return LAKESCAN_OK;
}

static ls_status parse_operand(parser_state *parser, ls_syntax **out) {
    LS_TRY(create(parser, LS_SYNTAX_STRING, out));
    ls_syntax *node = *out;
    const ls_token first = parser->token;
    if (first.kind == LS_TOKEN_STRING) {
        LS_TRY(parse_string(parser, &node->content));
    } else if (first.kind == LS_TOKEN_NUMBER || token_is(first, "-") || token_is(first, "+")) {
        LS_TRY(parse_number(parser, node));
    } else if (token_is(first, "NULL") || token_is(first, "TRUE") || token_is(first, "FALSE")) {
        node->kind = token_is(first, "NULL") ? LS_SYNTAX_NULL : LS_SYNTAX_BOOLEAN;
        node->content = first.text;
        LS_TRY(advance(parser));
    } else if (is_name(first) && !token_is(first, "AND") && !token_is(first, "OR") &&
               !token_is(first, "NOT")) {
        LS_TRY(parse_column_or_typed(parser, node));
    } else {
        return EXPECTED(parser, "a column or a literal");
    }
    node->written = (ls_slice){first.text.data, (size_t)(parser->passed - first.text.data)};
    return LAKESCAN_OK;
}

/* ---- Tests: each replaces `*node`, its subject, with a condition ---- */

static unsigned comparator_orders(ls_token token) {
    static const struct {
        const char *symbol; /* as written */
        unsigned orders;    /* what satisfies it */
    } COMPARATORS[] = {
        {"=", LS_EQUAL},
        {"==", LS_EQUAL},
        {"<>", LS_LESS | LS_GREATER},
        {"!=", LS_LESS | LS_GREATER},
        {"<", LS_LESS},
        {"<=", LS_LESS | LS_EQUAL},
        {">", LS_GREATER},
        {">=", LS_GREATER | LS_EQUAL},
    };
    for (size_t i = 0; i < LS_COUNT(COMPARATORS); i++) {
        if (token_is(token, COMPARATORS[i].symbol)) {
            return COMPARATORS[i].orders;
        }
    }
    return 0;
}

static ls_status compare_with(parser_state *parser, unsigned orders, const ls_syntax *other,
                              ls_syntax **node) {
    LS_TRY(wrap(parser, LS_SYNTAX_COMPARE, node));
    (*node)->orders = orders;
    return adopt(parser, *node, other);
}

/* Steps over the token that stands for `orders`, then reads the right-hand side. */
static ls_status parse_comparison(parser_state *parser, unsigned orders, ls_syntax **node) {
    ls_syntax *other;
    LS_TRY(advance(parser));
    LS_TRY(parse_operand(parser, &other));
    return compare_with(parser, orders, other, node);
}

static ls_status parse_between(parser_state *parser, ls_syntax **node) {
    ls_syntax *upper = *node;
    LS_TRY(parse_comparison(parser, LS_GREATER | LS_EQUAL, node));
    if (!next_is(parser, "AND")) {
        return EXPECTED(parser, "AND");
    }
    LS_TRY(parse_comparison(parser, LS_LESS | LS_EQUAL, &upper));
    LS_TRY(wrap(parser, LS_SYNTAX_AND, node));
    return adopt(parser, *node, upper);
}

static ls_status parse_in(parser_state *parser, ls_syntax **node) {
    ls_syntax *subject = *node;
    LS_TRY(advance(parser));
    LS_TRY(expect(parser, "(", "'(' and a list"));
    LS_TRY(wrap(parser, LS_SYNTAX_IN, node));
    ls_syntax *list = *node;
    bool is_set = subject->kind == LS_SYNTAX_COLUMN;
    for (bool more = true; more;) {
        ls_syntax *item;
        LS_TRY(parse_operand(parser, &item));
        LS_TRY(adopt(parser, list, item));
        is_set = is_set && ls_syntax_is_literal(item);
        LS_TRY(accept(parser, ",", &more));
    }
    if (!is_set) {
        parser->repeated += subject->written.length * (list->count - 2);
        if (parser->repeated > LS_LONGEST_FILTER) {
            return LS_FAIL(parser->error, LAKESCAN_LIMIT_EXCEEDED,
                           "the filter is over the limit of 16 MiB once IN is expanded to OR");
        }
        LS_TRY(create(parser, LS_SYNTAX_OR, node));
        for (size_t i = 1; i < list->count; i++) {
            ls_syntax *equality = subject;
            LS_TRY(compare_with(parser, LS_EQUAL, list->children[i], &equality));
            LS_TRY(adopt(parser, *node, equality));
        }
    }
    return expect(parser, ")", "',' or ')'");
}

static ls_status parse_like(parser_state *parser, ls_syntax **node) {
    LS_TRY(advance(parser));
    if (parser->token.kind != LS_TOKEN_STRING && !next_is(parser, "NULL") &&
        !next_is(parser, "X")) {
        return EXPECTED(parser, "a pattern in single quotes");
    }
    ls_syntax *operand;
    LS_TRY(parse_operand(parser, &operand));
    if (operand->kind == LS_SYNTAX_COLUMN) {
        return EXPECTED_AT(parser, operand->written.data, "a pattern in single quotes");
    }
    LS_TRY(wrap(parser, LS_SYNTAX_LIKE, node));
    LS_TRY(adopt(parser, *node, operand));
    if (!next_is(parser, "ESCAPE")) {
        return LAKESCAN_OK;
    }
    LS_TRY(advance(parser));
    LS_TRY(parse_operand(parser, &operand));
    if ((operand->kind != LS_SYNTAX_STRING && operand->kind != LS_SYNTAX_BYTES) ||
        !ls_is_one_character(operand->content)) {
        return EXPECTED_AT(parser, operand->written.data, "one character in single quotes");
    }
    return adopt(parser, *node, operand);
}

/* Any test but IS, if one follows. */
static ls_status parse_test(parser_state *parser, ls_syntax **node) {
    const unsigned orders = comparator_orders(parser->token);
    if (orders) {
        return parse_comparison(parser, orders, node);
    }
    bool negated;
    LS_TRY(accept(parser, "NOT", &negated));
    if (next_is(parser, "IN")) {
        LS_TRY(parse_in(parser, node));
    } else if (next_is(parser, "BETWEEN")) {
        LS_TRY(parse_between(parser, node));
    } else if (next_is(parser, "LIKE")) {
        LS_TRY(parse_like(parser, node));
    } else if (negated) {
        return EXPECTED(parser, "IN, BETWEEN or LIKE");
    }
    return negate_if(parser, negated, node);
}

static bool is_operand(const ls_syntax *node) {
    return node->kind <= LS_SYNTAX_COLUMN;
}

static ls_status parse_is(parser_state *parser, ls_syntax **node) {
    bool negated;
    LS_TRY(advance(parser));
    LS_TRY(accept(parser, "NOT", &negated));
    if (next_is(parser, "TRUE") || next_is(parser, "FALSE")) {
        LS_TRY(negate_if(parser, next_is(parser, "FALSE"), node));
        LS_TRY(wrap(parser, LS_SYNTAX_IS_TRUE, node));
    } else if (next_is(parser, "NULL") && is_operand(*node)) {
        LS_TRY(wrap(parser, LS_SYNTAX_IS_NULL, node));
    } else {
        return EXPECTED(parser, is_operand(*node) ? "NULL, TRUE or FALSE" : "TRUE or FALSE");
    }
    LS_TRY(advance(parser));
    return negate_if(parser, negated, node);
}

/* ---- Conditions ---- */

static ls_status parse_chain(parser_state *parser, ls_syntax_kind kind, ls_syntax **node);

static ls_status parse_parentheses(parser_state *parser, ls_syntax **node) {
    if (++parser->depth > LS_MOST_FILTER_NESTING) {
        return LS_FAIL(parser->error, LAKESCAN_LIMIT_EXCEEDED,
                       "the filter nests parentheses more than %d deep", LS_MOST_FILTER_NESTING);
    }
    LS_TRY(advance(parser));
    LS_TRY(parse_chain(parser, LS_SYNTAX_OR, node));
    parser->depth--;
    return expect(parser, ")", is_operand(*node) ? "a comparison or ')'" : "AND, OR or ')'");
}

static ls_status parse_negation(parser_state *parser, ls_syntax **node) {
    bool negated = false;
    for (; next_is(parser, "NOT"); negated = !negated) {
        LS_TRY(advance(parser));
    }
    LS_TRY(next_is(parser, "(") ? parse_parentheses(parser, node) : parse_operand(parser, node));
    if (is_operand(*node)) {
        LS_TRY(parse_test(parser, node));
    }
    if (next_is(parser, "IS")) {
        LS_TRY(parse_is(parser, node));
    }
    const bool ends = parser->token.kind == LS_TOKEN_END || next_is(parser, ")") ||
                      next_is(parser, "AND") || next_is(parser, "OR");
    if (!ends && is_operand(*node)) {
        return EXPECTED(parser, "a comparison, IS, IN, BETWEEN or LIKE");
    }
    return negate_if(parser, negated, node);
}

static ls_status parse_link(parser_state *parser, ls_syntax_kind kind, ls_syntax **node) {
    return kind == LS_SYNTAX_OR ? parse_chain(parser, LS_SYNTAX_AND, node)
                                : parse_negation(parser, node);
}

static ls_status parse_chain(parser_state *parser, ls_syntax_kind kind, ls_syntax **node) {
    const char *keyword = kind == LS_SYNTAX_OR ? "OR" : "AND";
    LS_TRY(parse_link(parser, kind, node));
    if (next_is(parser, keyword)) {
        LS_TRY(wrap(parser, kind, node));
    }
    while (next_is(parser, keyword)) {
        ls_syntax *link;
        LS_TRY(advance(parser));
        LS_TRY(parse_link(parser, kind, &link));
        LS_TRY(adopt(parser, *node, link));
    }
    return LAKESCAN_OK;
}

ls_status ls_syntax_parse(const char *text, ls_arena *arena, const ls_syntax **tree,
                          ls_error *error) {
    if (strnlen(text, LS_LONGEST_FILTER + 1) > LS_LONGEST_FILTER) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "the filter is over the limit of 16 MiB");
    }
    parser_state parser = {.source = text, .token.text.data = text, .arena = arena, .error = error};
    ls_syntax *root;
    LS_TRY(advance(&parser));
    LS_TRY(parse_chain(&parser, LS_SYNTAX_OR, &root));
    if (parser.token.kind != LS_TOKEN_END) {
        return EXPECTED(&parser, "AND, OR or the end of the filter");
    }
    *tree = root;
    return LAKESCAN_OK;
}
