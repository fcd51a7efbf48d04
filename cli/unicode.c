/* Text on a terminal. Widths come from the C library, whose tables are loaded only when the first
 * character outside ASCII is measured. Only the main thread measures. */
#include "unicode.h"

#include <locale.h>
#include <wchar.h>

#include "base/json.h"

static size_t character_width(uint32_t character) {
    static bool tables_loaded;
    if (character < 0x80) {
        return 1;
    }
    if (!tables_loaded) {
        tables_loaded = true;
        /* For this thread alone, since the library's threads are running. It lasts until exit. */
        static locale_t locale;
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
        locale = locale ? locale : newlocale(LC_CTYPE_MASK, "", (locale_t)0);
        if (locale) {
            uselocale(locale);
        }
    }
    const int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : (size_t)width;
}

cli_fit cli_text_fit(ls_slice text, size_t width) {
    cli_fit fit = {0, 0};
    while (fit.length < text.length) {
        uint32_t character;
        const size_t length = ls_utf8_decode(text, fit.length, &character);
        const size_t cells = character_width(character);
        if (cells > width - fit.width) {
            break;
        }
        fit.length += LS_MAX(length, 1);
        fit.width += cells;
    }
    return fit;
}

static bool is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) || character == 0x061c ||
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void cli_text_add_escaped(ls_text *out, ls_slice text, cli_newlines newlines) {
    size_t copied = 0;
    for (size_t at = 0; at < text.length;) {
        uint32_t character;
        const size_t length = ls_utf8_decode(text, at, &character);
        const bool kept = character == '\n' && newlines == CLI_KEEP_NEWLINES;
        if (length > 0 && (kept || !is_control(character))) {
            at += length;
            continue;
        }
        ls_text_append(out, text.data + copied, at - copied);
        if (length > 0) {
            ls_json_write_escape(character, out);
        } else {
            ls_text_format(out, "\\x%02x", character);
        }
        at += LS_MAX(length, 1);
        copied = at;
    }
    if (copied < text.length) {
        ls_text_append(out, text.data + copied, text.length - copied);
    }
}
