/* Text that grows. */
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

bool ls_text_grow(ls_text *text, size_t more) {
    const size_t capacity = LS_MAX(text->capacity * 2, text->length + more + 64);
    char *data = text->failed || more > SIZE_MAX / 4 ? NULL : realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        text->capacity = text->length; /* so that nothing is appended after the gap */
        return false;
    }
    data[text->length] = '\0';
    text->data = data;
    text->capacity = capacity;
    return true;
}

void ls_text_repeat(ls_text *text, char byte, size_t count) {
    if (ls_text_reserve(text, count)) {
        memset(ls_text_end(text), byte, count);
        ls_text_commit(text, ls_text_end(text) + count);
    }
}

void ls_text_format_list(ls_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    text->failed |= length < 0;
    if (ls_text_reserve(text, (size_t)length)) {
        vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
        text->length += (size_t)length;
    }
    va_end(again);
}

void ls_text_format(ls_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ls_text_format_list(text, format, arguments);
    va_end(arguments);
}

void ls_text_add_quoted(ls_text *text, ls_slice content, char quote) {
    ls_text_append(text, &quote, 1);
    for (size_t i = 0; i < content.length; i++) {
        if (content.data[i] == quote) {
            ls_text_append(text, &quote, 1);
        }
        ls_text_append(text, content.data + i, 1);
    }
    ls_text_append(text, &quote, 1);
}

void ls_text_clear(ls_text *text) {
    text->length = 0;
    if (text->data) {
        text->data[0] = '\0';
    }
}

void ls_text_free(ls_text *text) {
    free(text->data);
    *text = (ls_text){0};
}
