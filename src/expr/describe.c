/* Writes a bound tree as SQL. It shows what is run, which may be simpler than what was written,
 * and it binds to the same filter again unless a long list was cut. */
#include "base/format.h"
#include "expr/expr.h"
#include "expr/literal.h"
#include "expr/typed.h"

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

static void describe_value(const ls_field *field, ls_value value, ls_text *out) {
    if (field->extension != LS_EXTENSION_UUID || value.bytes.length != 16) {
        ls_typed_format(field->type, value, out);
        return;
    }
    ls_text_add(out, "'");
    ls_text_add_uuid(out, value.bytes.data);
    ls_text_add(out, "'");
}

static void describe_comparator(unsigned orders, bool negated, ls_text *out) {
    ls_text_add(out, ls_orders_symbol(negated ? orders ^ LS_ANY_ORDER : orders));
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
    ls_text pattern = {0};
    for (size_t i = 0; i < expr->like.count; i++) {
        const ls_like_piece *piece = &expr->like.pieces[i];
        for (size_t j = 0; j < piece->skipped; j++) {
            ls_text_add(&pattern, "_");
        }
        ls_text_add(&pattern, piece->floating ? "%" : "");
        if (escaped) {
            ls_like_escape(piece->literal, &pattern);
        } else {
            ls_text_append(&pattern, piece->literal.data, piece->literal.length);
        }
    }
    ls_text_add(out, expr->negated ? " NOT LIKE " : " LIKE ");
    ls_typed_format((ls_type){.kind = LS_STRING}, (ls_value){.bytes = ls_text_slice(&pattern)},
                    out);
    ls_text_add(out, escaped ? " ESCAPE '" LS_LIKE_ESCAPE "'" : "");
    out->failed |= pattern.failed;
    ls_text_free(&pattern);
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
    } else if (expr->kind == LS_EXPR_PROBE) {
        ls_text_add(out, " passes a probe");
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
