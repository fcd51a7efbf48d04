/* Resolves names, converts literals and removes three-valued logic.
 *
 * Each condition is bound to answer one question with yes or no: is it true, is it false, or the
 * complement of either. NOT swaps true and false, and IS TRUE brings in the complements. */
#include "expr/bind.h"

#include "column/padding.h"
#include "expr/junction.h"
#include "expr/literal.h"
#include "expr/typed.h"

typedef struct question {
    bool negated;    /* it asks whether the condition is false, not whether it is true */
    bool complement; /* it wants the other rows, those where the condition is null among them */
} question;

static const ls_syntax TRUE_LITERAL = {
    .kind = LS_SYNTAX_BOOLEAN, .written = {"TRUE", 4}, .content = {"TRUE", 4}};

/* ---- Making nodes ---- */

static ls_status make_constant(ls_binder *binder, bool value, ls_expr **out) {
    const ls_junction empty = {.kind = value ? LS_EXPR_AND : LS_EXPR_OR};
    return ls_junction_finish(&empty, binder->arena, out, binder->error);
}

static ls_status make_predicate(ls_binder *binder, ls_expr_kind kind, const ls_scope *column,
                                bool negated, ls_expr **out) {
    *out = LS_ARENA_NEW(binder->arena, ls_expr, 1);
    LS_TRY_ALLOCATE(*out, binder->error);
    **out = (ls_expr){
        .kind = kind, .negated = negated, .slot = column->mark - 1, .type = column->field->type};
    return LAKESCAN_OK;
}

/* For a test that all of the column's values pass, or none. */
static ls_status make_foregone(ls_binder *binder, const ls_scope *column, bool passes,
                               ls_expr **out) {
    return passes ? make_predicate(binder, LS_EXPR_IS_NULL, column, true, out)
                  : make_constant(binder, false, out);
}

static ls_status make_set(ls_binder *binder, const ls_scope *column, ls_value *values, size_t count,
                          bool negated, ls_expr **out) {
    if (count == 0) {
        return make_foregone(binder, column, negated, out);
    }
    LS_TRY(make_predicate(binder, LS_EXPR_IN, column, negated, out));
    const ls_domain domain = ls_type_domain(column->field->type);
    LS_TRY_ALLOCATE(ls_set_build(domain, values, count, binder->arena, &(*out)->set),
                    binder->error);
    return LAKESCAN_OK;
}

/* ---- Operands ---- */

static ls_status resolve_column(ls_binder *binder, const ls_syntax *operand, ls_scope **column) {
    ls_scope *scope = &binder->root;
    for (size_t i = 0; i < operand->count; i++) {
        LS_TRY(ls_scope_find(scope, operand->names[i], &binder->scratch, &scope, binder->error));
    }
    if (!scope->mark) {
        LS_TRY(ls_scope_check_readable(scope, binder->error));
        binder->columns =
            ls_arena_grow(&binder->scratch, binder->columns, binder->column_count, sizeof scope);
        LS_TRY_ALLOCATE(binder->columns, binder->error);
        binder->columns[binder->column_count++] = scope;
        scope->mark = binder->column_count;
    }
    *column = scope;
    return LAKESCAN_OK;
}

/* Gives NULL for a literal. */
static ls_status resolve(ls_binder *binder, const ls_syntax *operand, ls_scope **column) {
    *column = NULL;
    return ls_syntax_is_literal(operand) ? LAKESCAN_OK : resolve_column(binder, operand, column);
}

static bool is_always_null(const ls_syntax *operand, const ls_scope *column) {
    return column ? column->field->type.kind == LS_NULL : operand->kind == LS_SYNTAX_NULL;
}

static ls_status refuse_literal(ls_binder *binder, const ls_scope *column,
                                const ls_syntax *literal) {
    const bool nested = ls_type_is_nested(column->field->type);
    return LS_INVALID(binder->error, "cannot compare column \"%s\" of type %s with %.*s%s",
                      ls_scope_path(column).text, ls_scope_type(column).text,
                      LS_SLICE_SHOWN(literal->written),
                      nested ? "; a nested column allows only IS NULL and IS NOT NULL" : "");
}

static ls_status check_collation(ls_binder *binder, const ls_scope *column) {
    if (column->field->collation) {
        return LS_UNSUPPORTED(binder->error,
                              "cannot compare column \"%s\", as its collation %s is not supported; "
                              "a filter can only test it with IS NULL and IS NOT NULL",
                              ls_scope_path(column).text, column->field->collation);
    }
    return LAKESCAN_OK;
}

/* A CHAR is padded to the length of a longer literal. This gives the literal's start, as long as
 * the CHAR, and how a value that equals that start stands to the whole literal. */
static unsigned cut_to_char(const ls_field *field, ls_value literal, ls_value *start) {
    start->bytes =
        (ls_slice){literal.bytes.data, ls_char_prefix(literal.bytes, field->char_length)};
    return ls_order_of(ls_char_compare(start->bytes, literal.bytes));
}

static ls_status convert(ls_binder *binder, const ls_scope *column, const ls_syntax *literal,
                         ls_value *value, ls_parsed *parsed) {
    LS_TRY(check_collation(binder, column));
    LS_TRY(ls_literal_convert(literal, column->field, binder->arena, value, parsed, binder->error));
    return *parsed == LS_PARSED_INVALID ? refuse_literal(binder, column, literal) : LAKESCAN_OK;
}

/* ---- Lists ---- */

/* The values of a list, in its column's type. */
typedef struct members {
    const ls_scope *column;
    ls_value *values; /* with room for all */
    size_t count;     /* entries in `values` */
    bool has_null;    /* a comparison with an item is null for every row */
} members;

static ls_status start_members(ls_binder *binder, const ls_scope *column, size_t items,
                               members *list) {
    const size_t room = column->field->char_length ? 2 * items : items;
    *list = (members){column, .values = LS_ARENA_NEW(binder->arena, ls_value, room)};
    LS_TRY_ALLOCATE(list->values, binder->error);
    return LAKESCAN_OK;
}

static ls_status add_member(ls_binder *binder, const ls_syntax *literal, members *list) {
    const ls_field *field = list->column->field;
    if (literal->kind == LS_SYNTAX_NULL || field->type.kind == LS_NULL) {
        list->has_null = true;
        return LAKESCAN_OK;
    }
    ls_value *value = &list->values[list->count];
    ls_parsed parsed;
    LS_TRY(convert(binder, list->column, literal, value, &parsed));
    list->count += parsed == LS_PARSED_EXACT && ls_type_can_store(field->type, *value);
    list->count += field->char_length && cut_to_char(field, value[0], &value[1]) == LS_EQUAL;
    return LAKESCAN_OK;
}

static ls_status add_keys(ls_binder *binder, const ls_keys *keys, members *list) {
    list->has_null = keys->has_null;
    if (ls_keys_convert(keys, list->column->field, list->values, &list->count)) {
        for (size_t i = 0; ls_type_is_variable(keys->type) && i < list->count; i++) {
            ls_slice *bytes = &list->values[i].bytes;
            bytes->data = ls_arena_copy(binder->arena, *bytes);
            LS_TRY_ALLOCATE(bytes->data, binder->error);
        }
        return LAKESCAN_OK;
    }
    ls_arena scratch = {0};
    ls_status status = LAKESCAN_OK;
    for (size_t i = 0; status == LAKESCAN_OK && i < keys->count; i++) {
        ls_syntax literal;
        ls_arena_reset(&scratch);
        status = ls_typed_literal(keys->type, keys->values[i], &scratch, &literal)
                     ? add_member(binder, &literal, list)
                     : LS_OUT_OF_MEMORY(binder->error);
    }
    ls_arena_free(&scratch);
    return status;
}

static ls_status finish_members(ls_binder *binder, const members *list, bool negated,
                                ls_expr **out) {
    return negated && list->has_null
               ? make_constant(binder, false, out)
               : make_set(binder, list->column, list->values, list->count, negated, out);
}

/* ---- Predicates: each matches where it is true or, if negated, where it is false ---- */

static ls_status bind_list(ls_binder *binder, const ls_scope *column,
                           const ls_syntax *const *literals, size_t count, bool negated,
                           ls_expr **out) {
    members list;
    LS_TRY(start_members(binder, column, count, &list));
    for (size_t i = 0; i < count; i++) {
        LS_TRY(add_member(binder, literals[i], &list));
    }
    return finish_members(binder, &list, negated, out);
}

static ls_status bind_keys(ls_binder *binder, const ls_syntax *syntax, bool negated,
                           ls_expr **out) {
    const ls_keys *keys = syntax->keys;
    ls_scope *column;
    LS_TRY(resolve_column(binder, syntax->children[0], &column));
    if (keys->count == 0 && !keys->has_null) {
        return make_constant(binder, negated, out);
    }
    members list;
    LS_TRY(start_members(binder, column, keys->count, &list));
    LS_TRY(add_keys(binder, keys, &list));
    return finish_members(binder, &list, negated, out);
}

static ls_status bind_probe(ls_binder *binder, const ls_syntax *syntax, ls_expr **out) {
    ls_scope *column;
    LS_TRY(resolve_column(binder, syntax->children[0], &column));
    if (ls_type_is_nested(column->field->type)) {
        return LS_INVALID(binder->error, "cannot probe column \"%s\" of the nested type %s",
                          ls_scope_path(column).text, ls_scope_type(column).text);
    }
    if (column->field->type.kind == LS_NULL) {
        return make_constant(binder, true, out);
    }
    LS_TRY(make_predicate(binder, LS_EXPR_PROBE, column, false, out));
    (*out)->probe = syntax->probe;
    return LAKESCAN_OK;
}

static ls_status bind_in(ls_binder *binder, const ls_syntax *syntax, bool negated, ls_expr **out) {
    ls_scope *column;
    LS_TRY(resolve_column(binder, syntax->children[0], &column));
    return bind_list(binder, column, syntax->children + 1, syntax->count - 1, negated, out);
}

static ls_status compare_to_literal(ls_binder *binder, const ls_scope *column, unsigned orders,
                                    const ls_syntax *literal, ls_expr **out) {
    const bool below = orders & LS_LESS;
    if (below == ((orders & LS_GREATER) != 0)) {
        return bind_list(binder, column, &literal, 1, below, out);
    }
    ls_limit limit = {.present = true, .strict = !(orders & LS_EQUAL)};
    ls_parsed parsed;
    LS_TRY(convert(binder, column, literal, &limit.value, &parsed));
    if (parsed == LS_PARSED_TOO_SMALL || parsed == LS_PARSED_TOO_LARGE) {
        return make_foregone(binder, column, below == (parsed == LS_PARSED_TOO_LARGE), out);
    }
    if (parsed == LS_PARSED_ROUNDED) {
        limit.strict = !below;
    }
    if (column->field->char_length) {
        ls_value start;
        const unsigned order = cut_to_char(column->field, limit.value, &start);
        /* By bytes the start is below the literal, so the limit moves where it must not be. */
        if (order == LS_GREATER || (order == LS_EQUAL && below == limit.strict)) {
            limit = (ls_limit){start, .present = true, .strict = below};
        }
    }
    LS_TRY(make_predicate(binder, LS_EXPR_RANGE, column, false, out));
    (*out)->range = below ? (ls_range){.high = limit} : (ls_range){.low = limit};
    return LAKESCAN_OK;
}

static ls_status compare_columns(ls_binder *binder, const ls_scope *left, unsigned orders,
                                 const ls_scope *right, ls_expr **out) {
    ls_pairing pairing = {.slot = right->mark - 1, .orders = orders};
    LS_TRY(check_collation(binder, left));
    LS_TRY(check_collation(binder, right));
    if (!ls_pairing_prepare(left->field, right->field, &pairing)) {
        return LS_INVALID(binder->error,
                          "cannot compare column \"%s\" of type %s with column \"%s\" of type %s",
                          ls_scope_path(left).text, ls_scope_type(left).text,
                          ls_scope_path(right).text, ls_scope_type(right).text);
    }
    LS_TRY(make_predicate(binder, LS_EXPR_COLUMNS, left, false, out));
    (*out)->pairing = pairing;
    return LAKESCAN_OK;
}

static ls_status bind_comparison(ls_binder *binder, const ls_syntax *left, unsigned orders,
                                 const ls_syntax *right, ls_expr **out) {
    ls_scope *left_column;
    ls_scope *right_column;
    LS_TRY(resolve(binder, left, &left_column));
    LS_TRY(resolve(binder, right, &right_column));
    if (is_always_null(left, left_column) || is_always_null(right, right_column)) {
        return make_constant(binder, false, out);
    }
    if (left_column) {
        return right_column ? compare_columns(binder, left_column, orders, right_column, out)
                            : compare_to_literal(binder, left_column, orders, right, out);
    }
    if (right_column) {
        const unsigned mirrored = (orders & LS_EQUAL) | (orders & LS_LESS ? LS_GREATER : 0) |
                                  (orders & LS_GREATER ? LS_LESS : 0);
        return compare_to_literal(binder, right_column, mirrored, left, out);
    }
    int order;
    if (!ls_literal_compare(left, right, &order)) {
        return LS_INVALID(binder->error, "cannot compare %.*s with %.*s",
                          LS_SLICE_SHOWN(left->written), LS_SLICE_SHOWN(right->written));
    }
    return make_constant(binder, orders & ls_order_of(order), out);
}

/* An operand that stands alone. */
static ls_status bind_boolean(ls_binder *binder, const ls_syntax *operand, bool negated,
                              ls_expr **out) {
    ls_scope *column;
    LS_TRY(resolve(binder, operand, &column));
    const bool boolean =
        column ? column->field->type.kind == LS_BOOLEAN : operand->kind == LS_SYNTAX_BOOLEAN;
    if (!boolean && !is_always_null(operand, column)) {
        return column ? LS_INVALID(binder->error,
                                   "column \"%s\" of type %s is not a condition; compare it with "
                                   "something",
                                   ls_scope_path(column).text, ls_scope_type(column).text)
                      : LS_INVALID(binder->error, "%.*s is not a condition",
                                   LS_SLICE_SHOWN(operand->written));
    }
    return bind_comparison(binder, operand, negated ? LS_LESS | LS_GREATER : LS_EQUAL,
                           &TRUE_LITERAL, out);
}

static ls_status like_on_column(ls_binder *binder, const ls_scope *column, const ls_like *like,
                                bool negated, ls_expr **out) {
    const ls_type type = column->field->type;
    if (ls_type_domain(type) != LS_DOMAIN_BYTES || column->field->extension != LS_EXTENSION_NONE) {
        return LS_INVALID(binder->error, "LIKE needs a string or binary, but column \"%s\" is %s",
                          ls_scope_path(column).text, ls_scope_type(column).text);
    }
    const ls_slice literal = like->pieces[0].literal;
    if (like->shape == LS_LIKE_SUFFIX && literal.length == 0) {
        return make_foregone(binder, column, !negated, out);
    }
    LS_TRY(check_collation(binder, column));
    /* Unlike =, LIKE does not pad its pattern. */
    if (like->shape == LS_LIKE_EXACT && !column->field->char_length) {
        ls_value *value = LS_ARENA_NEW(binder->arena, ls_value, 1);
        LS_TRY_ALLOCATE(value, binder->error);
        const bool fits = ls_value_parse(type, literal, NULL, value) == LS_PARSED_EXACT;
        return make_set(binder, column, value, fits, negated, out);
    }
    LS_TRY(make_predicate(binder, LS_EXPR_LIKE, column, negated, out));
    (*out)->like = *like;
    return LAKESCAN_OK;
}

static ls_status bind_like(ls_binder *binder, const ls_syntax *syntax, bool negated,
                           ls_expr **out) {
    const ls_syntax *subject = syntax->children[0];
    const ls_syntax *pattern = syntax->children[1];
    ls_scope *column;
    LS_TRY(resolve(binder, subject, &column));
    if (is_always_null(subject, column) || pattern->kind == LS_SYNTAX_NULL) {
        return make_constant(binder, false, out);
    }
    const ls_slice escape = syntax->count > 2 ? syntax->children[2]->content : (ls_slice){0};
    const bool characters =
        column ? column->field->type.kind == LS_STRING : subject->kind == LS_SYNTAX_STRING;
    ls_like like;
    LS_TRY(
        ls_like_compile(pattern->content, escape, characters, binder->arena, &like, binder->error));
    if (column) {
        return like_on_column(binder, column, &like, negated, out);
    }
    if (!characters && subject->kind != LS_SYNTAX_BYTES) {
        return LS_INVALID(binder->error, "LIKE needs a string or binary, not %.*s",
                          LS_SLICE_SHOWN(subject->written));
    }
    return make_constant(binder, ls_like_matches(&like, subject->content, NULL) != negated, out);
}

static ls_status bind_is_null(ls_binder *binder, const ls_syntax *operand, bool negated,
                              ls_expr **out) {
    ls_scope *column;
    LS_TRY(resolve(binder, operand, &column));
    const bool always = is_always_null(operand, column);
    return always || !column ? make_constant(binder, always != negated, out)
                             : make_predicate(binder, LS_EXPR_IS_NULL, column, negated, out);
}

static ls_status bind_predicate(ls_binder *binder, const ls_syntax *syntax, bool negated,
                                ls_expr **out) {
    switch (syntax->kind) {
    case LS_SYNTAX_IS_NULL: return bind_is_null(binder, syntax->children[0], negated, out);
    case LS_SYNTAX_IN: return bind_in(binder, syntax, negated, out);
    case LS_SYNTAX_IN_KEYS: return bind_keys(binder, syntax, negated, out);
    case LS_SYNTAX_PROBE: return bind_probe(binder, syntax, out);
    case LS_SYNTAX_LIKE: return bind_like(binder, syntax, negated, out);
    case LS_SYNTAX_COMPARE:
        return bind_comparison(binder, syntax->children[0],
                               negated ? syntax->orders ^ LS_ANY_ORDER : syntax->orders,
                               syntax->children[1], out);
    default: return bind_boolean(binder, syntax, negated, out);
    }
}

/* ---- Logic ---- */

static ls_status add_null_test(ls_binder *binder, size_t slot, ls_junction *junction) {
    ls_expr *test;
    LS_TRY(make_predicate(binder, LS_EXPR_IS_NULL, binder->columns[slot], false, &test));
    return ls_junction_add(junction, test, binder->arena, binder->error);
}

/* Turns a predicate or a constant into what matches exactly the other rows. */
static ls_status complement(ls_binder *binder, ls_expr **expr) {
    ls_expr *predicate = *expr;
    if (ls_expr_is_junction(predicate)) {
        return make_constant(binder, predicate->kind == LS_EXPR_OR, expr);
    }
    predicate->negated = !predicate->negated;
    if (predicate->kind == LS_EXPR_IS_NULL) {
        return LAKESCAN_OK;
    }
    ls_junction either = {.kind = LS_EXPR_OR};
    LS_TRY(ls_junction_add(&either, predicate, binder->arena, binder->error));
    LS_TRY(add_null_test(binder, predicate->slot, &either));
    if (predicate->kind == LS_EXPR_COLUMNS) {
        LS_TRY(add_null_test(binder, predicate->pairing.slot, &either));
    }
    return ls_junction_finish(&either, binder->arena, expr, binder->error);
}

/* No row meets "null and not null", but bounds that are unknown may. */
static ls_status add_doubt(ls_binder *binder, const ls_syntax *operand, ls_junction *either) {
    ls_scope *column;
    LS_TRY(resolve(binder, operand, &column));
    ls_junction both = {.kind = LS_EXPR_AND};
    ls_expr *test = NULL;
    if (!column) {
        return LAKESCAN_OK;
    }
    LS_TRY(add_null_test(binder, column->mark - 1, &both));
    LS_TRY(make_predicate(binder, LS_EXPR_IS_NULL, column, true, &test));
    LS_TRY(ls_junction_add(&both, test, binder->arena, binder->error));
    LS_TRY(ls_junction_finish(&both, binder->arena, &test, binder->error));
    return ls_junction_add(either, test, binder->arena, binder->error);
}

/* Binding folds a test that no value of a column's type passes, but a wider type may have one. */
static ls_status make_provisional(ls_binder *binder, const ls_syntax *syntax, ls_expr **expr) {
    const bool alone = syntax->kind <= LS_SYNTAX_COLUMN;
    ls_junction either = {.kind = LS_EXPR_OR};
    LS_TRY(ls_junction_add(&either, *expr, binder->arena, binder->error));
    LS_TRY(add_doubt(binder, alone ? syntax : syntax->children[0], &either));
    if (syntax->kind == LS_SYNTAX_COMPARE) {
        LS_TRY(add_doubt(binder, syntax->children[1], &either));
    }
    return ls_junction_finish(&either, binder->arena, expr, binder->error);
}

static ls_status bind_condition(ls_binder *binder, const ls_syntax *syntax, question asked,
                                ls_expr **out) {
    for (; syntax->kind == LS_SYNTAX_NOT || syntax->kind == LS_SYNTAX_IS_TRUE;
         syntax = syntax->children[0]) {
        /* IS TRUE is never null, so it is false exactly where it is not true. */
        asked = syntax->kind == LS_SYNTAX_NOT
                    ? (question){!asked.negated, asked.complement}
                    : (question){false, asked.complement != asked.negated};
    }
    if (syntax->kind != LS_SYNTAX_AND && syntax->kind != LS_SYNTAX_OR) {
        LS_TRY(bind_predicate(binder, syntax, asked.negated, out));
        if (asked.complement) {
            LS_TRY(complement(binder, out));
        }
        return binder->provisional ? make_provisional(binder, syntax, out) : LAKESCAN_OK;
    }
    const bool all = (syntax->kind == LS_SYNTAX_AND) == (asked.negated == asked.complement);
    ls_junction junction = {.kind = all ? LS_EXPR_AND : LS_EXPR_OR};
    for (size_t i = 0; i < syntax->count; i++) {
        ls_expr *operand;
        LS_TRY(bind_condition(binder, syntax->children[i], asked, &operand));
        LS_TRY(ls_junction_add(&junction, operand, binder->arena, binder->error));
    }
    return ls_junction_finish(&junction, binder->arena, out, binder->error);
}

ls_status ls_bind(ls_binder *binder, const ls_syntax *condition, ls_expr **out) {
    return bind_condition(binder, condition, (question){0}, out);
}
