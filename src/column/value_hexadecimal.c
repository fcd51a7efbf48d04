/* Values as text that JSON can hold: bytes are in hexadecimal. */
#include "base/format.h"
#include "column/value_text.h"

static bool is_formatted_in_hexadecimal(ls_type type) {
    return type.kind == LS_BINARY || type.kind == LS_FIXED;
}

void ls_value_format_utf8(ls_type type, ls_value value, ls_text *out) {
    if (is_formatted_in_hexadecimal(type)) {
        ls_text_add_hex(out, value.bytes);
    } else {
        ls_value_format(type, value, out);
    }
}

bool ls_value_parse_utf8(ls_type type, ls_slice text, ls_text *scratch, ls_value *value) {
    if (is_formatted_in_hexadecimal(type)) {
        ls_text_clear(scratch);
        for (size_t i = 0; i < text.length; i += 2) {
            /* A uuid has dashes between its bytes. */
            i += type.kind == LS_FIXED && text.data[i] == '-';
            const int high = i + 1 < text.length ? ls_hex_digit(text.data[i]) : -1;
            const int low = high < 0 ? -1 : ls_hex_digit(text.data[i + 1]);
            if (low < 0) {
                return false;
            }
            ls_text_append(scratch, &(uint8_t){(uint8_t)(high * 16 + low)}, 1);
        }
        text = ls_text_slice(scratch);
    }
    return ls_value_parse(type, text, NULL, value) == LS_PARSED_EXACT;
}
