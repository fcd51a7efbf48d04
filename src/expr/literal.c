/* Types fall into families, and only values of one family compare. A quoted literal joins the
 * family of whatever it is compared with. */
#include "expr/literal.h"

#include "base/calendar.h"
#include "column/padding.h"

typedef enum type_family { NONE, BOOLEANS, NUMBERS, MOMENTS, TIMES, BYTES } type_family;

static type_family family_of_type(ls_type type) {
    switch (type.kind) {
    case LS_BOOLEAN: return BOOLEANS;
    case LS_DATE:
    case LS_TIMESTAMP:
    case LS_TIMESTAMP_TZ: return MOMENTS;
    case LS_TIME: return TIMES;
    default: break;
    }
    const ls_domain domain = ls_type_domain(type);
    return domain == LS_DOMAIN_NONE ? NONE : domain == LS_DOMAIN_BYTES ? BYTES : NUMBERS;
}

static type_family family_of_literal(const ls_syntax *literal, type_family of_strings) {
    switch (literal->kind) {
    case LS_SYNTAX_BOOLEAN: return BOOLEANS;
    case LS_SYNTAX_NUMBER: return NUMBERS;
    case LS_SYNTAX_MOMENT: return MOMENTS;
    case LS_SYNTAX_TIME: return TIMES;
    case LS_SYNTAX_BYTES: return BYTES;
    default: return of_strings;
    }
}

/* 8-4-4-4-12 hexadecimal digits, or all 32 together. */
static bool parse_uuid(ls_slice text, char bytes[LS_UUID_BYTES]) {
    const bool dashed = text.length == LS_UUID_BYTES * 2 + 4;
    if (!dashed && text.length != LS_UUID_BYTES * 2) {
        return false;
    }
    const char *at = text.data;
    for (int i = 0; i < LS_UUID_BYTES; i++, at += 2) {
        if (dashed && i >= 4 && i <= 10 && i % 2 == 0 && *at++ != '-') {
            return false;
        }
        if (ls_hex_digit(at[0]) < 0 || ls_hex_digit(at[1]) < 0) {
            return false;
        }
        bytes[i] = (char)(ls_hex_digit(at[0]) * 16 + ls_hex_digit(at[1]));
    }
    return true;
}

ls_status ls_literal_convert(const ls_syntax *literal, const ls_field *field, ls_arena *arena,
                             ls_value *value, ls_parsed *parsed, ls_error *error) {
    const type_family family = family_of_type(field->type);
    ls_type type = field->type;
    ls_slice text = literal->content;
    char uuid[LS_UUID_BYTES];
    *value = (ls_value){0};
    *parsed = LS_PARSED_INVALID;
    if (family_of_literal(literal, family) != family) {
        return LAKESCAN_OK;
    }
    if (field->extension == LS_EXTENSION_UUID && literal->kind == LS_SYNTAX_STRING) {
        if (!parse_uuid(text, uuid)) {
            return LAKESCAN_OK;
        }
        text = (ls_slice){uuid, sizeof uuid};
    }
    if (family == BYTES) {
        value->bytes = (ls_slice){ls_arena_copy(arena, text), text.length};
        LS_TRY_ALLOCATE(value->bytes.data && ls_value_pad(field, arena, value), error);
        text = value->bytes;
    }
    if (literal->kind == LS_SYNTAX_NUMBER && ls_type_domain(type) == LS_DOMAIN_REAL) {
        type.kind = LS_DOUBLE;
    }
    *parsed = type.kind == LS_DECIMAL ? ls_decimal_parse(text, type.scale, &value->integer)
                                      : ls_value_parse(type, text, NULL, value);
    return LAKESCAN_OK;
}

bool ls_type_can_store(ls_type type, ls_value value) {
    if (type.kind != LS_FLOAT && type.kind != LS_FLOAT16) {
        return true;
    }
    uint64_t slot;
    ls_value_store(type, value, &slot);
    return ls_value_compare(LS_DOMAIN_REAL, ls_value_load(type, &slot), value) == 0;
}

static size_t convert_integers(const ls_keys *keys, const ls_pairing *units, ls_value *values) {
    /* One unit is a multiple of the other. */
    const ls_int128 multiplier = LS_MAX(units->left_factor / units->right_factor, 1);
    const ls_int128 divisor = LS_MAX(units->right_factor / units->left_factor, 1);
    ls_int128 least = LS_INT128_MIN;
    ls_int128 greatest = LS_INT128_MAX;
    if (units->type.kind != LS_DECIMAL) {
        ls_type_range(units->type, &least, &greatest);
    }
    size_t count = 0;
    for (size_t i = 0; i < keys->count; i++) {
        ls_int128 integer = keys->values[i].integer;
        bool exact = multiplier == 1 || !__builtin_mul_overflow(integer, multiplier, &integer);
        if (divisor > 1) {
            exact = integer % divisor == 0;
            integer /= divisor;
        }
        values[count].integer = integer;
        count += exact && integer >= least && integer <= greatest;
    }
    return count;
}

bool ls_keys_convert(const ls_keys *keys, const ls_field *field, ls_value *values, size_t *count) {
    const ls_field given = ls_field_of("", keys->type);
    const ls_domain domain = ls_type_domain(field->type);
    ls_pairing units = {0};
    if (domain != ls_type_domain(keys->type) || field->char_length || field->collation ||
        !ls_pairing_prepare(&given, field, &units)) {
        return false;
    }
    for (size_t i = 0; field->type.kind == LS_FIXED && i < keys->count; i++) {
        if (keys->values[i].bytes.length != (size_t)field->type.size) {
            return false;
        }
    }
    *count = domain == LS_DOMAIN_INTEGER ? convert_integers(keys, &units, values) : 0;
    for (size_t i = 0; domain != LS_DOMAIN_INTEGER && i < keys->count; i++) {
        values[*count] = keys->values[i];
        *count += ls_type_can_store(field->type, keys->values[i]);
    }
    return true;
}

/* A boolean, time or moment as an integer that keeps its order. */
static bool to_integer(type_family family, ls_slice text, ls_value *value) {
    if (family != MOMENTS) {
        const ls_type type = family == TIMES ? (ls_type){.kind = LS_TIME, .scale = 9}
                                             : (ls_type){.kind = LS_BOOLEAN};
        return ls_value_parse(type, text, NULL, value) == LS_PARSED_EXACT;
    }
    ls_moment moment;
    const bool valid = ls_moment_parse(text, &moment);
    value->integer = ls_moment_nanoseconds(moment);
    return valid;
}

bool ls_literal_compare(const ls_syntax *left, const ls_syntax *right, int *order) {
    const type_family family = family_of_literal(left, family_of_literal(right, BYTES));
    if (family_of_literal(right, family) != family) {
        return false;
    }
    if (family == NUMBERS) {
        return ls_number_compare(left->content, right->content, order);
    }
    if (family == BYTES) {
        *order = ls_slice_compare(left->content, right->content);
        return true;
    }
    ls_value a;
    ls_value b;
    if (!to_integer(family, left->content, &a) || !to_integer(family, right->content, &b)) {
        return false;
    }
    *order = ls_value_compare(LS_DOMAIN_INTEGER, a, b);
    return true;
}

bool ls_pairing_prepare(const ls_field *left, const ls_field *right, ls_pairing *pairing) {
    const type_family family = family_of_type(left->type);
    /* The bytes of a uuid are never those of its text. */
    const bool uuid_and_string = left->extension != right->extension &&
                                 (left->type.kind == LS_STRING || right->type.kind == LS_STRING);
    if (family == NONE || family != family_of_type(right->type) || uuid_and_string) {
        return false;
    }
    pairing->type = right->type;
    pairing->padded =
        left->char_length && right->char_length && left->char_length != right->char_length;
    pairing->domain =
        ls_type_domain(left->type) == LS_DOMAIN_REAL ? LS_DOMAIN_REAL : ls_type_domain(right->type);
    if (family == MOMENTS || family == TIMES) {
        pairing->left_factor = ls_type_nanoseconds(left->type);
        pairing->right_factor = ls_type_nanoseconds(right->type);
    } else {
        const int32_t scale = LS_MAX(left->type.scale, right->type.scale);
        pairing->left_factor = ls_power_of_ten(scale - left->type.scale);
        pairing->right_factor = ls_power_of_ten(scale - right->type.scale);
    }
    return true;
}
