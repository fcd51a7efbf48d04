/* Text on a terminal: measuring it, and making control characters harmless. */
#ifndef CLI_UNICODE_H
#define CLI_UNICODE_H

#include "base/text.h"

/* The start of some text, as far as it fits. */
typedef struct cli_fit {
    size_t length; /* in bytes */
    size_t width;  /* in terminal cells */
} cli_fit;

/* The longest start of escaped text that is at most `width` cells wide. Combining characters
 * stay with their base. */
cli_fit cli_text_fit(ls_slice text, size_t width);

static inline size_t cli_text_width(ls_slice text) {
    return cli_text_fit(text, SIZE_MAX).width;
}

typedef enum cli_newlines { CLI_ESCAPE_NEWLINES, CLI_KEEP_NEWLINES } cli_newlines;

/* Appends `text` with C0 and C1 controls, DEL, line separators and bidirectional controls escaped
 * as in JSON (\n, \u001b), so that JSON stays JSON. A byte that is no UTF-8 is \xff. */
void cli_text_add_escaped(ls_text *out, ls_slice text, cli_newlines newlines);

#endif
