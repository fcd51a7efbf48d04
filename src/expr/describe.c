/* Writes a bound tree as SQL. It shows what is run, which may be simpler than what was written,
 * and it binds to the same filter again unless a long list was cut. */
#include "expr/expr.h"
#include "expr/literal.h"

enum { MOST_SHOWN_VALUES = 100 };

static bool needs_quotes(const char *name) {
    static const char *const RESERVED[] = {"AND", "OR", "NOT", "NULL", "TRUE", "FALSE"};
    for (size_t i = 0; i < LS_COUNT(RESERVED); i++) {
        if (ls_slice_equal_ignoring_case(ls_slice_of(name), ls_slice_of(RESERVED[i]))) {
            return true;
        }
    }
    const size_t plain =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return plain == 0 || name[plain] != '\0' || name[0] <= '9';
}

static void describe_column(const ls_filter_column *column, ls_text *out) {
    for (size_t i = 0; i < column->depth; i++) {
        const char *name = column->path[i]->name;
        ls_text_add(out, i ? "." : "");
        if (needs_quotes(name)) {
            ls_text_add_quoted(out, ls_slice_of(name), '"');
        } else {
            ls_text_add(out, name);
        }
    }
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

static void describe_bytes(const ls_field *field, ls_slice bytes, ls_text *out) {
    if (field->type.kind == LS_STRING && is_printable(bytes)) {
        ls_text_add_quoted(out, bytes, '\'');
        return;
    }
    const bool uuid = field->extension == LS_EXTENSION_UUID;
    ls_text_add(out, uuid ? "'" : "X'");
    for (size_t i = 0; i < bytes.length; i++) {
        const bool dash = uuid && i >= 4 && i <= 10 && i % 2 == 0;
        ls_text_format(out, "%s%02x", dash ? "-" : "", (uint8_t)bytes.data[i]);
    }
    ls_text_add(out, "'");
}

static void describe_value(const ls_field *field, ls_value value, ls_text *out) {
    ls_type type = field->type;
    const char *opening = type.kind == LS_DATE         ? "DATE '"
                          : type.kind == LS_TIME       ? "TIME '"
                          : ls_type_is_timestamp(type) ? "TIMESTAMP '"
                                                       : "";
    if (ls_type_domain(type) == LS_DOMAIN_REAL) {
        type.kind = LS_DOUBLE;
        opening = isfinite(value.real) ? "" : "'";
    }
    if (ls_type_domain(type) == LS_DOMAIN_BYTES) {
        describe_bytes(field, value.bytes, out);
    } else if (type.kind == LS_BOOLEAN) {
        ls_text_add(out, value.integer ? "TRUE" : "FALSE");
    } else {
        ls_text_add(out, opening);
        ls_value_format(type, value, out);
        ls_text_add(out, *opening ? "'" : "");
    }
}

static void describe_comparator(unsigned orders, bool negated, ls_text *out) {
    static const char *const SYMBOLS[] = {
        [LS_LESS] = "<",    [LS_LESS | LS_EQUAL] = "<=",
        [LS_EQUAL] = "=",   [LS_LESS | LS_GREATER] = "<>",
        [LS_GREATER] = ">", [LS_GREATER | LS_EQUAL] = ">=",
    };
    ls_text_format(out, " %s ", SYMBOLS[negated ? orders ^ LS_ANY_ORDER : orders]);
}

static void describe_limit(const ls_filter_column *column, const ls_limit *limit, unsigned side,
                           bool negated, ls_text *out) {
    if (limit->present) {
        describe_column(column, out);
        describe_comparator(limit->strict ? side : side | LS_EQUAL, negated, out);
        describe_value(column->field, limit->value, out);
    }
}

static void describe_range(const ls_filter_column *column, const ls_expr *expr, ls_text *out) {
    const ls_range *range = &expr->range;
    const bool both = range->low.present && range->high.present;
    if (both && !range->low.strict && !range->high.strict) {
        describe_column(column, out);
        ls_text_add(out, expr->negated ? " NOT BETWEEN " : " BETWEEN ");
        describe_value(column->field, range->low.value, out);
        ls_text_add(out, " AND ");
        describe_value(column->field, range->high.value, out);
        return;
    }
    ls_text_add(out, both && expr->negated ? "(" : "");
    describe_limit(column, &range->low, LS_GREATER, expr->negated, out);
    ls_text_add(out, !both ? "" : expr->negated ? " OR " : " AND ");
    describe_limit(column, &range->high, LS_LESS, expr->negated, out);
    ls_text_add(out, both && expr->negated ? ")" : "");
}

static void describe_set(const ls_field *field, const ls_expr *expr, ls_text *out) {
    const ls_set *set = &expr->set;
    if (set->count == 1) {
        describe_comparator(LS_EQUAL, expr->negated, out);
        describe_value(field, set->values[0], out);
        return;
    }
    ls_text_add(out, expr->negated ? " NOT IN (" : " IN (");
    for (size_t i = 0; i < LS_MIN(set->count, MOST_SHOWN_VALUES); i++) {
        ls_text_add(out, i ? ", " : "");
        describe_value(field, set->values[i], out);
    }
    if (set->count > MOST_SHOWN_VALUES) {
        ls_text_format(out, ", and %zu more", set->count - MOST_SHOWN_VALUES);
    }
    ls_text_add(out, ")");
}

static bool needs_escape(const ls_like *like) {
    for (size_t i = 0; i < like->count; i++) {
        const ls_slice literal = like->pieces[i].literal;
        if (memchr(literal.data, '%', literal.length) ||
            memchr(literal.data, '_', literal.length)) {
            return true;
        }
    }
    return false;
}

static void describe_like(const ls_expr *expr, ls_text *out) {
    const bool escaped = needs_escape(&expr->like);
    ls_text_add(out, expr->negated ? " NOT LIKE '" : " LIKE '");
    for (size_t i = 0; i < expr->like.count; i++) {
        const ls_like_piece *piece = &expr->like.pieces[i];
        for (size_t j = 0; j < piece->skipped; j++) {
            ls_text_add(out, "_");
        }
        ls_text_add(out, piece->floating ? "%" : "");
        for (size_t j = 0; j < piece->literal.length; j++) {
            const char letter = piece->literal.data[j];
            ls_text_add(out, letter == '\'' ? "'" : escaped && strchr("%_!", letter) ? "!" : "");
            ls_text_append(out, &letter, 1);
        }
    }
    ls_text_add(out, escaped ? "' ESCAPE '!'" : "'");
}

static void describe_predicate(const ls_filter *filter, const ls_expr *expr, ls_text *out) {
    const ls_filter_column *column = &filter->columns[expr->slot];
    if (expr->kind == LS_EXPR_RANGE) {
        describe_range(column, expr, out);
        return;
    }
    describe_column(column, out);
    if (expr->kind == LS_EXPR_IN) {
        describe_set(column->field, expr, out);
    } else if (expr->kind == LS_EXPR_LIKE) {
        describe_like(expr, out);
    } else if (expr->kind == LS_EXPR_COLUMNS) {
        describe_comparator(expr->pairing.orders, expr->negated, out);
        describe_column(&filter->columns[expr->pairing.slot], out);
    } else {
        ls_text_add(out, expr->negated ? " IS NOT NULL" : " IS NULL");
    }
}

/* Every OR comes in parentheses, so conjuncts can be joined by AND as they are. */
static void describe(const ls_filter *filter, const ls_expr *expr, ls_text *out) {
    const bool any = expr->kind == LS_EXPR_OR;
    if (!ls_expr_is_junction(expr)) {
        describe_predicate(filter, expr, out);
    } else if (expr->count == 0) {
        ls_text_add(out, any ? "FALSE" : "TRUE");
    } else {
        ls_text_add(out, any ? "(" : "");
        for (size_t i = 0; i < expr->count; i++) {
            ls_text_add(out, i == 0 ? "" : any ? " OR " : " AND ");
            describe(filter, expr->operands[i], out);
        }
        ls_text_add(out, any ? ")" : "");
    }
}

void ls_conjunct_describe(const ls_filter *filter, const ls_conjunct *conjunct, ls_text *out) {
    describe(filter, conjunct->expr, out);
}
