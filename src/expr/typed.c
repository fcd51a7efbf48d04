#include "expr/typed.h"

#include <inttypes.h>

#include "base/calendar.h"
#include "column/value_text.h"

ls_status ls_typed_check_scale(ls_type type, ls_error *error) {
    if (type.kind == LS_DECIMAL && (type.scale < 0 || type.scale > LS_MOST_DECIMAL_DIGITS)) {
        return LS_INVALID(error, "a decimal's scale is from 0 to 38, not %d", type.scale);
    }
    if ((type.kind == LS_TIME || type.kind == LS_TIMESTAMP) &&
        (type.scale < 0 || type.scale > 9 || type.scale % 3 != 0)) {
        return LS_INVALID(error, "the scale of a time or timestamp is 0, 3, 6 or 9, not %d",
                          type.scale);
    }
    return LAKESCAN_OK;
}

ls_status ls_typed_check(ls_type type, ls_value value, ls_error *error) {
    const int64_t most_seconds = INT64_MAX / 1000;
    bool valid = true;
    if (type.kind == LS_DATE) {
        valid = value.integer >= INT32_MIN && value.integer <= INT32_MAX;
    } else if (type.kind == LS_TIME) {
        valid =
            value.integer >= 0 && value.integer < LS_SECONDS_PER_DAY * ls_power_of_ten(type.scale);
    } else if (type.kind == LS_TIMESTAMP && type.scale == 0) {
        valid = value.integer >= -most_seconds && value.integer <= most_seconds;
    }
    return valid ? LAKESCAN_OK
                 : LS_INVALID(error, "%" PRId64 " is out of range for a %s", (int64_t)value.integer,
                              ls_type_to_name(type).text);
}

/* Whether the bytes can stand between quotes: no control characters, and well-formed text. */
static bool is_printable(ls_slice bytes) {
    for (size_t i = 0; i < bytes.length; i++) {
        const uint8_t byte = (uint8_t)bytes.data[i];
        if (byte < ' ' || byte == 0x7F) {
            return false;
        }
    }
    return ls_slice_is_utf8(bytes);
}

static const char *opening_of(ls_type type, ls_value value) {
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        return isfinite(value.real) ? "" : "DOUBLE '";
    }
    return type.kind == LS_DATE         ? "DATE '"
           : type.kind == LS_TIME       ? "TIME '"
           : ls_type_is_timestamp(type) ? "TIMESTAMP '"
                                        : "";
}

void ls_typed_format(ls_type type, ls_value value, ls_text *out) {
    const ls_domain domain = ls_type_domain(type);
    if (type.kind == LS_NULL || type.kind == LS_BOOLEAN) {
        ls_text_add(out, type.kind == LS_NULL ? "NULL" : value.integer ? "TRUE" : "FALSE");
    } else if (type.kind == LS_STRING && is_printable(value.bytes)) {
        ls_text_add_quoted(out, value.bytes, '\'');
    } else if (domain == LS_DOMAIN_BYTES) {
        ls_text_add(out, "X'");
        ls_value_format_utf8((ls_type){.kind = LS_BINARY}, value, out);
        ls_text_add(out, "'");
    } else {
        const char *opening = opening_of(type, value);
        ls_text_add(out, opening);
        ls_value_format(domain == LS_DOMAIN_REAL ? (ls_type){.kind = LS_DOUBLE} : type, value, out);
        ls_text_add(out, *opening ? "'" : "");
    }
}

/* The shortest digits of a large float are not its value. */
static void make_exact(ls_type *type, ls_value *value) {
    if (ls_type_domain(*type) == LS_DOMAIN_REAL && value->real != 0 &&
        fabs(value->real) < 0x1p127 && value->real == trunc(value->real)) {
        *type = (ls_type){.kind = LS_DECIMAL};
        *value = (ls_value){.integer = (ls_int128)value->real};
    }
}

void ls_typed_format_exactly(ls_type type, ls_value value, ls_text *out) {
    make_exact(&type, &value);
    ls_typed_format(type, value, out);
}

static ls_syntax_kind syntax_of(ls_type type) {
    switch (type.kind) {
    case LS_NULL: return LS_SYNTAX_NULL;
    case LS_BOOLEAN: return LS_SYNTAX_BOOLEAN;
    case LS_STRING: return LS_SYNTAX_STRING;
    case LS_BINARY: return LS_SYNTAX_BYTES;
    case LS_TIME: return LS_SYNTAX_TIME;
    case LS_DATE:
    case LS_TIMESTAMP: return LS_SYNTAX_MOMENT;
    default: return LS_SYNTAX_NUMBER;
    }
}

bool ls_typed_literal(ls_type type, ls_value value, ls_arena *arena, ls_syntax *literal) {
    ls_text text = {0};
    ls_typed_format_exactly(type, value, &text);
    *literal = (ls_syntax){.kind = syntax_of(type), .written.length = text.length};
    literal->written.data = ls_arena_adopt(arena, &text);
    if (!literal->written.data) {
        return false;
    }
    if (ls_type_domain(type) == LS_DOMAIN_BYTES) {
        literal->content = (ls_slice){ls_arena_copy(arena, value.bytes), value.bytes.length};
    } else {
        const size_t opening = strlen(opening_of(type, value));
        literal->content = (ls_slice){literal->written.data + opening,
                                      literal->written.length - opening - (opening > 0)};
    }
    return literal->content.data != NULL;
}
