#include "expr/spark_tokens.h"

#include "expr/lexer.h"

void ls_spark_skip_blanks(const char **at) {
    while (ls_is_blank(**at)) {
        ++*at;
    }
}

bool ls_spark_take(const char **at, char symbol) {
    ls_spark_skip_blanks(at);
    const bool found = **at == symbol;
    *at += found && symbol;
    return found;
}

ls_slice ls_spark_take_until(const char **at, const char *stops) {
    ls_spark_skip_blanks(at);
    const ls_slice text = {*at, strcspn(*at, stops)};
    *at += text.length;
    return text;
}

ls_slice ls_spark_take_word(const char **at) {
    return ls_spark_take_until(at, " \t\r\n()<>,'\"");
}

bool ls_spark_is_word(ls_slice text, const char *word) {
    return ls_slice_equal_ignoring_case(text, ls_slice_of(word));
}

void ls_spark_skip_rest(const char **at) {
    for (size_t depth = 0; **at && (depth > 0 || !strchr(",)>", **at));) {
        depth += **at == '(' || **at == '<';
        depth -= **at == ')' || **at == '>';
        *at += **at == '`' ? LS_MAX(ls_quoted_length(*at), 1) : 1;
    }
}

bool ls_spark_take_size(const char **at, int32_t most, int32_t *size) {
    int64_t number = 0;
    const bool valid =
        ls_slice_to_int64(ls_spark_take_word(at), &number) && number >= 0 && number <= most;
    *size = valid ? (int32_t)number : 0;
    return valid;
}

bool ls_spark_take_digits(const char **at, ls_type *type) {
    return !ls_spark_take(at, '(') ||
           (ls_spark_take_size(at, LS_MOST_DECIMAL_DIGITS, &type->size) &&
            (!ls_spark_take(at, ',') || ls_spark_take_size(at, type->size, &type->scale)) &&
            ls_spark_take(at, ')'));
}

bool ls_spark_find_type(ls_slice name, ls_type *type) {
    static const struct {
        const char *name;
        ls_type type;
    } TYPES[] = {
        {"boolean", {.kind = LS_BOOLEAN}},
        {"tinyint", {.kind = LS_INT8}},
        {"smallint", {.kind = LS_INT16}},
        {"int", {.kind = LS_INT32}},
        {"bigint", {.kind = LS_INT64}},
        {"byte", {.kind = LS_INT8}},
        {"short", {.kind = LS_INT16}},
        {"integer", {.kind = LS_INT32}},
        {"long", {.kind = LS_INT64}},
        {"real", {.kind = LS_FLOAT}},
        {"float", {.kind = LS_FLOAT}},
        {"double", {.kind = LS_DOUBLE}},
        {"decimal", {LS_DECIMAL, 10, 0}},
        {"dec", {LS_DECIMAL, 10, 0}},
        {"numeric", {LS_DECIMAL, 10, 0}},
        {"date", {.kind = LS_DATE}},
        {"timestamp", {LS_TIMESTAMP_TZ, 0, 6}},
        {"timestamp_ltz", {LS_TIMESTAMP_TZ, 0, 6}},
        {"timestamp_ntz", {LS_TIMESTAMP, 0, 6}},
        {"string", {.kind = LS_STRING}},
        {"char", {.kind = LS_STRING}},
        {"varchar", {.kind = LS_STRING}},
        {"binary", {.kind = LS_BINARY}},
    };
    for (size_t i = 0; i < LS_COUNT(TYPES); i++) {
        if (ls_spark_is_word(name, TYPES[i].name)) {
            *type = TYPES[i].type;
            return true;
        }
    }
    return false;
}
