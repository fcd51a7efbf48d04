/* Text that grows. */
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

static bool make_room(ls_text *text, size_t more) {
    if (text->failed || text->capacity - text->length > more) {
        return !text->failed;
    }
    const size_t capacity = LS_MAX(text->capacity * 2, text->length + more + 64);
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void ls_text_append(ls_text *text, const void *data, size_t length) {
    if (!make_room(text, length)) {
        return;
    }
    if (length > 0) {
        memcpy(text->data + text->length, data, length);
    }
    text->length += length;
    text->data[text->length] = '\0';
}

void ls_text_add(ls_text *text, const char *string) {
    ls_text_append(text, string, strlen(string));
}

void ls_text_format_list(ls_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    text->failed |= length < 0;
    if (make_room(text, (size_t)length)) {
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
