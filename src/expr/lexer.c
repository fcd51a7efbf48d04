/* Tokens, quotes and syntax errors. Every byte above ASCII counts as a letter. */
#include "expr/lexer.h"

/* The most characters that an error shows on either side of its spot. */
enum { SHOWN_BEFORE = 60, SHOWN_AFTER = 40 };

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_word_letter(char letter) {
    const int lower = letter | 0x20;
    return (lower >= 'a' && lower <= 'z') || is_digit(letter) || letter == '_' ||
           (uint8_t)letter >= 0x80;
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at)) {
        at++;
    }
    return at;
}

static const char *skip_number(const char *at) {
    at = skip_digits(at);
    at = *at == '.' ? skip_digits(at + 1) : at;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        return is_digit(*exponent) ? skip_digits(exponent) : at;
    }
    return at;
}

static size_t symbol_length(const char *at) {
    const bool with_equals = strchr("<>=!", at[0]) && at[1] == '=';
    return with_equals || (at[0] == '<' && at[1] == '>') ? 2 : 1;
}

size_t ls_quoted_length(const char *at) {
    const char *close = strchr(at + 1, *at);
    while (close && close[1] == *at) {
        close = strchr(close + 2, *at);
    }
    return close ? (size_t)(close + 1 - at) : 0;
}

bool ls_unquote(ls_slice quoted, ls_arena *arena, ls_slice *content) {
    char *copy = LS_ARENA_NEW(arena, char, quoted.length);
    if (!copy) {
        return false;
    }
    size_t length = 0;
    for (size_t i = 1; i + 1 < quoted.length; i += quoted.data[i] == quoted.data[0] ? 2 : 1) {
        copy[length++] = quoted.data[i];
    }
    *content = (ls_slice){copy, length};
    return true;
}

ls_status ls_token_read(const char *source, const char *at, ls_token *token, ls_error *error) {
    while (ls_is_blank(*at)) {
        at++;
    }
    ls_token_kind kind = LS_TOKEN_END;
    const char *end = at;
    if (*at == '\'' || *at == '"' || *at == '`') {
        kind = *at == '\'' ? LS_TOKEN_STRING : LS_TOKEN_QUOTED_NAME;
        end += ls_quoted_length(at);
        if (end == at) {
            return LS_SYNTAX_ERROR(error, "filter", source, at, "a closing quote for this one");
        }
    } else if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        kind = LS_TOKEN_NUMBER;
        end = skip_number(at);
        if (is_word_letter(*end)) {
            return LS_SYNTAX_ERROR(error, "filter", source, end,
                                   "the end of a number (quote a name that starts with a digit)");
        }
    } else if (is_word_letter(*at)) {
        kind = LS_TOKEN_WORD;
        while (is_word_letter(*end)) {
            end++;
        }
    } else if (*at) {
        kind = LS_TOKEN_SYMBOL;
        end += symbol_length(at);
    }
    *token = (ls_token){kind, {at, (size_t)(end - at)}};
    return LAKESCAN_OK;
}

static bool continues_character(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

bool ls_is_one_character(ls_slice text) {
    size_t length = 1;
    while (length < text.length && continues_character(text.data[length])) {
        length++;
    }
    return length == text.length;
}

/* Appends one printable character for the one at `at`, and returns where the next starts. */
static const char *show_character(const char *at, ls_text *out) {
    const uint8_t lead = (uint8_t)*at;
    const size_t wanted = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    size_t length = 1;
    while (lead >= 0x80 && continues_character(at[length])) {
        length++;
    }
    const bool control = lead < ' ' || lead == 0x7F || (lead == 0xC2 && (uint8_t)at[1] < 0xA0);
    const bool malformed = length != wanted || (lead >= 0x80 && lead < 0xC2) || lead > 0xF4;
    if (control || malformed) {
        ls_text_add(out, ls_is_blank(*at) ? " " : "?");
    } else {
        ls_text_append(out, at, length);
    }
    return at + length;
}

void ls_syntax_error_set(ls_error *error, const char *what, const char *source, const char *at,
                         const char *expected) {
    const char *next = at;
    for (int before = 0; next > source && before < SHOWN_BEFORE;) {
        before += !continues_character(*--next);
    }
    ls_text line = {0};
    ls_text_add(&line, next > source ? "..." : "");
    int column = (int)line.length;
    for (; next < at && column < SHOWN_BEFORE * 2; column++) {
        next = show_character(next, &line);
    }
    for (int after = 0; *next && after < SHOWN_AFTER; after++) {
        next = show_character(next, &line);
    }
    ls_text_add(&line, *next ? "..." : "");
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT,
                 "syntax error in the %s: expected %s\n  %s\n  %*s^", what, expected,
                 ls_text_string(&line), column, "");
    ls_text_free(&line);
}
