#include "table/delta/generation.h"

typedef struct parser {
    const char *at;
    const ls_filter *filter;
    ls_delta_generation result;
} parser;

static bool is_word_character(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' ||
           c & 0x80;
}

static void skip_blanks(parser *from) {
    from->at += strspn(from->at, " \t\r\n");
}

static bool take(parser *from, char symbol) {
    skip_blanks(from);
    const bool found = *from->at == symbol;
    from->at += found && symbol;
    return found;
}

/* A word, or what stands between two of one of `quotes`. Escapes make it match nothing. */
static ls_slice take_token(parser *from, const char *quotes) {
    skip_blanks(from);
    const char *start = from->at;
    const char *closing = *start && strchr(quotes, *start) ? strchr(start + 1, *start) : NULL;
    if (closing) {
        from->at = closing + 1;
        return (ls_slice){start + 1, (size_t)(closing - start - 1)};
    }
    while (is_word_character(*from->at)) {
        from->at++;
    }
    return (ls_slice){start, (size_t)(from->at - start)};
}

/* Whether the token is one of the words in `list`, which spaces divide. */
static bool is_among(ls_slice token, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (ls_slice_equal_ignoring_case(token, (ls_slice){list, length})) {
            return true;
        }
    }
    return false;
}

/* `text`: the column must be a string that is not padded; else a date or a timestamp. */
static bool take_column(parser *from, bool text) {
    const char *start = from->at;
    for (size_t slot = 0; slot < from->filter->column_count; slot++) {
        const ls_filter_column *column = &from->filter->columns[slot];
        const ls_type type = column->field->type;
        bool same = text ? type.kind == LS_STRING && !column->field->char_length
                         : type.kind == LS_DATE || ls_type_is_timestamp(type);
        from->at = start;
        for (size_t i = 0; same && i < column->depth; i++) {
            same = (i == 0 || take(from, '.')) &&
                   ls_slice_equal_ignoring_case(take_token(from, "`"),
                                                ls_slice_of(column->path[i]->name));
        }
        if (same) {
            from->result.slot = slot;
            return true;
        }
    }
    return false;
}

static bool find_unit(ls_slice token, const char *const *names, size_t count, ls_delta_unit *unit) {
    for (size_t i = 0; i < count; i++) {
        if (is_among(token, names[i])) {
            *unit = (ls_delta_unit)i;
            return true;
        }
    }
    return false;
}

static bool take_literal(parser *from, ls_slice *text) {
    skip_blanks(from);
    const bool quoted = *from->at == '\'' || *from->at == '"';
    *text = take_token(from, "'\"");
    return quoted;
}

static bool take_unit(parser *from) {
    static const char *const UNITS[] = {"year yyyy yy", "month mon mm", "day dd",  "hour",
                                        "minute",       "second",       "quarter", "week"};
    ls_slice text;
    return take_literal(from, &text) && find_unit(text, UNITS, LS_COUNT(UNITS), &from->result.unit);
}

static bool take_arguments(parser *from, ls_slice function) {
    static const char *const PARTS[] = {"year", "month", "day dayofmonth", "hour"};
    ls_delta_generation *result = &from->result;
    result->function = LS_DELTA_TRUNCATED;
    result->unit = LS_DELTA_DAY;
    if (is_among(function, "cast")) {
        return take_column(from, false) && is_among(take_token(from, ""), "as") &&
               is_among(take_token(from, ""), "date");
    }
    if (is_among(function, "date to_date")) {
        return take_column(from, false);
    }
    if (is_among(function, "trunc")) {
        return take_column(from, false) && take(from, ',') && take_unit(from);
    }
    if (is_among(function, "date_trunc")) {
        return take_unit(from) && take(from, ',') && take_column(from, false);
    }
    if (is_among(function, "date_format")) {
        result->function = LS_DELTA_FORMATTED;
        return take_column(from, false) && take(from, ',') && take_literal(from, &result->pattern);
    }
    if (is_among(function, "substring substr")) {
        result->function = LS_DELTA_PREFIX;
        return take_column(from, true) && take(from, ',') &&
               is_among(take_token(from, ""), "0 1") && take(from, ',') &&
               ls_slice_to_int64(take_token(from, ""), &result->length);
    }
    result->function = LS_DELTA_PART;
    return find_unit(function, PARTS, LS_COUNT(PARTS), &result->unit) && take_column(from, false);
}

ls_delta_generation ls_delta_generation_parse(const char *expression, const ls_filter *filter) {
    parser from = {expression, filter, {.function = LS_DELTA_PREFIX, .length = INT64_MAX}};
    if (take_column(&from, true) && take(&from, '\0')) {
        return from.result;
    }
    from.at = expression;
    const ls_slice function = take_token(&from, "");
    if (take(&from, '(') && take_arguments(&from, function) && take(&from, ')') &&
        take(&from, '\0')) {
        return from.result;
    }
    return (ls_delta_generation){.function = LS_DELTA_OTHER};
}
