/* Borrowed runs of bytes, text that grows, and "did you mean" suggestions. */
#ifndef LS_BASE_TEXT_H
#define LS_BASE_TEXT_H

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* Bytes that someone else owns. They need not end with a zero. */
typedef struct ls_slice {
    const char *data;
    size_t length;
} ls_slice;

/* The two arguments of "%.*s", cut to a length that suits a message. */
#define LS_SLICE_SHOWN(slice) (int)LS_MIN((slice).length, 300), ((slice).data ? (slice).data : "")

static inline ls_slice ls_slice_of(const char *text) {
    return (ls_slice){text, strlen(text)};
}

static inline bool ls_slice_equal(ls_slice a, ls_slice b) {
    return a.length == b.length && (!a.data || !b.data || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool ls_slice_is(ls_slice slice, const char *text) {
    return ls_slice_equal(slice, ls_slice_of(text));
}

static inline bool ls_slice_starts_with(ls_slice slice, const char *prefix) {
    const size_t length = strlen(prefix);
    return slice.length >= length && ls_slice_is((ls_slice){slice.data, length}, prefix);
}

static inline bool ls_slice_ends_with(ls_slice slice, const char *suffix) {
    const size_t length = strlen(suffix);
    return slice.length >= length &&
           ls_slice_is((ls_slice){slice.data + slice.length - length, length}, suffix);
}

/* Orders by unsigned bytes. */
static inline int ls_slice_compare(ls_slice a, ls_slice b) {
    const size_t shared = LS_MIN(a.length, b.length);
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* These compare in Unicode's lower case, whatever the locale. Equal texts may differ in length. */
bool ls_slice_equal_ignoring_case(ls_slice a, ls_slice b);
bool ls_slice_starts_ignoring_case(ls_slice slice, ls_slice prefix);

/* Equal for slices that are equal ignoring case. */
uint64_t ls_slice_hash_ignoring_case(ls_slice slice);

/* Takes the next word from a list in which any of `separators` part them. Empty at its end. */
ls_slice ls_next_word(const char **list, const char *separators);

/* Whether `equal` holds between `wanted` and a word of such a list. */
bool ls_has_word(const char *list, const char *separators, ls_slice wanted,
                 bool (*equal)(ls_slice a, ls_slice b));

/* Accepts an optional minus sign and digits, and nothing else. */
bool ls_slice_to_int64(ls_slice slice, int64_t *value);

/* The value of a hexadecimal digit, or -1. */
int ls_hex_digit(char digit);

/* Decodes the character at `at` and returns its length. If the bytes are no UTF-8 that is 0, and
 * `character` is the first of them. */
size_t ls_utf8_decode(ls_slice text, size_t at, uint32_t *character);

/* Strict UTF-8, for names and other short text; columns go through a kernel. */
bool ls_slice_is_utf8(ls_slice slice);

/* Start from {0}. A failed allocation sticks, so append freely and check once. */
typedef struct ls_text {
    char *data;      /* from malloc; ends with a zero once anything was appended */
    size_t length;   /* without that zero */
    size_t capacity; /* bytes allocated */
    bool failed;     /* something could not be appended */
} ls_text;

/* The slow half of ls_text_reserve. */
bool ls_text_grow(ls_text *text, size_t more);

/* Makes room for `more` bytes at ls_text_end. Fill some of it, then call ls_text_commit. */
static inline bool ls_text_reserve(ls_text *text, size_t more) {
    return __builtin_expect(more < text->capacity - text->length, true) || ls_text_grow(text, more);
}

static inline char *ls_text_end(const ls_text *text) {
    return text->data + text->length;
}

static inline void ls_text_commit(ls_text *text, char *end) {
    text->length = (size_t)(end - text->data);
    *end = '\0';
}

static inline void ls_text_append(ls_text *text, const void *data, size_t length) {
    if (ls_text_reserve(text, length)) {
        char *end = ls_text_end(text);
        text->length += length;
        if (length > 0) {
            memcpy(end, data, length);
        }
        end[length] = '\0';
    }
}

static inline void ls_text_add(ls_text *text, const char *string) {
    ls_text_append(text, string, strlen(string));
}

static inline void ls_text_add_byte(ls_text *text, char byte) {
    if (ls_text_reserve(text, 1)) {
        const char ended[] = {byte, '\0'};
        memcpy(text->data + text->length++, ended, sizeof ended);
    }
}

void ls_text_repeat(ls_text *text, char byte, size_t count);
void ls_text_format(ls_text *text, const char *format, ...) LS_PRINTF(2);
void ls_text_format_list(ls_text *text, const char *format, va_list arguments);

/* Appends `content` between two `quote` characters, doubling those inside, as SQL does. */
void ls_text_add_quoted(ls_text *text, ls_slice content, char quote);

/* Empties the text and keeps its memory. */
void ls_text_clear(ls_text *text);
void ls_text_free(ls_text *text);

static inline const char *ls_text_string(const ls_text *text) {
    return text->data ? text->data : "";
}

static inline ls_slice ls_text_slice(const ls_text *text) {
    return (ls_slice){ls_text_string(text), text->length};
}

static inline ls_status ls_text_check(const ls_text *text, ls_error *error) {
    return text->failed ? LS_OUT_OF_MEMORY(error) : LAKESCAN_OK;
}

/* Finds the candidate nearest to a mistyped or shortened word. Start from {.typed = word}. */
typedef struct ls_nearest {
    ls_slice typed;   /* what the user wrote */
    const char *best; /* the nearest candidate so far; NULL while none is near enough */
    size_t distance;  /* edits from `typed` to `best` */
} ls_nearest;

void ls_nearest_offer(ls_nearest *nearest, const char *candidate);

#endif
