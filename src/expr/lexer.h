/* Cuts a filter's text into tokens, and words the errors that point into such a text. */
#ifndef LS_EXPR_LEXER_H
#define LS_EXPR_LEXER_H

#include "base/arena.h"

typedef enum ls_token_kind {
    LS_TOKEN_END,
    LS_TOKEN_WORD,        /* a keyword or an unquoted name */
    LS_TOKEN_QUOTED_NAME, /* in double quotes or backticks */
    LS_TOKEN_STRING,
    LS_TOKEN_NUMBER, /* without a sign */
    LS_TOKEN_SYMBOL  /* an operator, punctuation, or a character that is none of these */
} ls_token_kind;

typedef struct ls_token {
    ls_token_kind kind; /* what it is */
    ls_slice text;      /* as written, quotes included */
} ls_token;

/* The first token at or after `at`, which points into the zero-terminated `source`. */
ls_status ls_token_read(const char *source, const char *at, ls_token *token, ls_error *error);

static inline bool ls_is_blank(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

bool ls_is_one_character(ls_slice text);

/* The length of the quoted text that starts at `at`, quotes included; 0 if it is never closed. */
size_t ls_quoted_length(const char *at);

/* A copy of quoted text without its quotes, doubled ones made single. False when memory is out. */
bool ls_unquote(ls_slice quoted, ls_arena *arena, ls_slice *content);

/* Sets "syntax error in the <what>: expected <expected>", then `source` and a caret under `at`. */
void ls_syntax_error_set(ls_error *error, const char *what, const char *source, const char *at,
                         const char *expected);

#define LS_SYNTAX_ERROR(...) (ls_syntax_error_set(__VA_ARGS__), LAKESCAN_INVALID_ARGUMENT)

#endif
