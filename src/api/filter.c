/* The filter builder: operands and calls become the syntax that the parser would give. */
#include "api/filter.h"

#include "api/handles.h"
#include "expr/built.h"
#include "expr/expr.h"
#include "expr/keys.h"
#include "expr/lexer.h"
#include "expr/typed.h"

_Static_assert((int)LAKESCAN_LESS == LS_LESS && (int)LAKESCAN_EQUAL == LS_EQUAL &&
                   (int)LAKESCAN_GREATER == LS_GREATER,
               "a comparison is its set of orders");

/* ---- Operands ---- */

static ls_status take_column(const lakescan_operand *operand, ls_arena *arena, ls_syntax *node,
                             ls_error *error) {
    const char *const *names = operand->content.column.names;
    if (!names || operand->content.column.depth == 0) {
        return LS_INVALID(error, "a column needs at least one name");
    }
    *node = (ls_syntax){LS_SYNTAX_COLUMN, .count = operand->content.column.depth};
    node->names = LS_ARENA_NEW(arena, ls_slice, node->count);
    LS_TRY_ALLOCATE(node->names, error);
    for (size_t i = 0; i < node->count; i++) {
        if (!names[i]) {
            return LS_INVALID(error, "a column's name is NULL");
        }
        node->names[i] = (ls_slice){ls_arena_copy(arena, ls_slice_of(names[i])), strlen(names[i])};
        LS_TRY_ALLOCATE(node->names[i].data, error);
    }
    ls_text text = {0};
    for (size_t i = 0; i < node->count; i++) {
        ls_text_add(&text, i ? "." : "");
        ls_text_add_quoted(&text, node->names[i], '"');
    }
    node->written.length = text.length;
    node->written.data = ls_arena_adopt(arena, &text);
    LS_TRY_ALLOCATE(node->written.data, error);
    return LAKESCAN_OK;
}

static ls_status take_value(const lakescan_operand *operand, ls_type *type, ls_value *value,
                            ls_error *error) {
    static const ls_kind KINDS[] = {
        [LAKESCAN_OPERAND_NULL] = LS_NULL,     [LAKESCAN_OPERAND_BOOLEAN] = LS_BOOLEAN,
        [LAKESCAN_OPERAND_INTEGER] = LS_INT64, [LAKESCAN_OPERAND_UNSIGNED] = LS_UINT64,
        [LAKESCAN_OPERAND_FLOAT] = LS_DOUBLE,  [LAKESCAN_OPERAND_DECIMAL] = LS_DECIMAL,
        [LAKESCAN_OPERAND_DATE] = LS_DATE,     [LAKESCAN_OPERAND_TIMESTAMP] = LS_TIMESTAMP,
        [LAKESCAN_OPERAND_TIME] = LS_TIME,     [LAKESCAN_OPERAND_TEXT] = LS_STRING,
        [LAKESCAN_OPERAND_BYTES] = LS_BINARY};
    if ((size_t)operand->kind >= LS_COUNT(KINDS)) {
        return LS_INVALID(error, "%d is no kind of operand", (int)operand->kind);
    }
    *type = (ls_type){.kind = KINDS[operand->kind]};
    *value = (ls_value){0};
    if (type->kind == LS_DECIMAL || type->kind == LS_TIME || type->kind == LS_TIMESTAMP) {
        type->scale = operand->scale;
    }
    switch (type->kind) {
    case LS_NULL: break;
    case LS_UINT64: value->integer = operand->content.unsigned_integer; break;
    case LS_DOUBLE: value->real = operand->content.real; break;
    case LS_DECIMAL:
        value->integer = (ls_int128)((ls_uint128)operand->content.decimal.high << 64 |
                                     operand->content.decimal.low);
        break;
    case LS_STRING:
    case LS_BINARY:
        if (!operand->content.bytes.data && operand->content.bytes.length > 0) {
            return LS_INVALID(error, "an operand has a length, but no bytes");
        }
        value->bytes = (ls_slice){operand->content.bytes.data ? operand->content.bytes.data : "",
                                  operand->content.bytes.length};
        break;
    default: value->integer = operand->content.integer;
    }
    LS_TRY(ls_typed_check_scale(*type, error));
    return ls_typed_check(*type, *value, error);
}

static ls_status take_operand(const lakescan_operand *operand, ls_arena *arena,
                              const ls_syntax **out, ls_error *error) {
    ls_syntax *node = LS_ARENA_NEW(arena, ls_syntax, 1);
    LS_TRY_ALLOCATE(node, error);
    *out = node;
    if (operand->kind == LAKESCAN_OPERAND_COLUMN) {
        return take_column(operand, arena, node, error);
    }
    ls_type type;
    ls_value value;
    LS_TRY(take_value(operand, &type, &value, error));
    LS_TRY_ALLOCATE(ls_typed_literal(type, value, arena, node), error);
    return LAKESCAN_OK;
}

ls_status ls_operand_take_column(const lakescan_operand *operand, ls_arena *arena,
                                 const ls_syntax **column, ls_error *error) {
    return operand->kind == LAKESCAN_OPERAND_COLUMN
               ? take_operand(operand, arena, column, error)
               : LS_INVALID(error, "this test needs a column, not a value");
}

/* ---- Conditions: each fills in `made`, which is NULL if memory was out ---- */

static ls_status start_node(ls_syntax_kind kind, size_t count, ls_arena *arena, ls_syntax *node,
                            ls_error *error) {
    *node = (ls_syntax){kind, .children = LS_ARENA_NEW(arena, const ls_syntax *, count),
                        .count = count};
    LS_TRY_ALLOCATE(node->children, error);
    return LAKESCAN_OK;
}

static ls_status start_root(lakescan_filter *made, ls_syntax_kind kind, size_t count,
                            ls_error *error) {
    LS_TRY_ALLOCATE(made, error);
    return start_node(kind, count, &made->arena, &made->syntax, error);
}

static ls_status set_child(lakescan_filter *made, size_t index, const lakescan_operand *operand,
                           ls_error *error) {
    return take_operand(operand, &made->arena, &made->syntax.children[index], error);
}

static ls_status build_comparison(lakescan_filter *made, const lakescan_operand *left,
                                  lakescan_comparison comparison, const lakescan_operand *right,
                                  ls_error *error) {
    if (comparison < LAKESCAN_LESS || comparison > LAKESCAN_GREATER_OR_EQUAL) {
        return LS_INVALID(error, "%d is no comparison", (int)comparison);
    }
    LS_TRY(start_root(made, LS_SYNTAX_COMPARE, 2, error));
    made->syntax.orders = comparison;
    LS_TRY(set_child(made, 0, left, error));
    return set_child(made, 1, right, error);
}

/* Makes a child of the root that compares `subject` with `other`. */
static ls_status set_comparison(lakescan_filter *made, size_t index, const ls_syntax *subject,
                                unsigned orders, const lakescan_operand *other, ls_error *error) {
    ls_syntax *node = LS_ARENA_NEW(&made->arena, ls_syntax, 1);
    LS_TRY_ALLOCATE(node, error);
    LS_TRY(start_node(LS_SYNTAX_COMPARE, 2, &made->arena, node, error));
    made->syntax.children[index] = node;
    node->orders = orders;
    node->children[0] = subject;
    return take_operand(other, &made->arena, &node->children[1], error);
}

static ls_status build_between(lakescan_filter *made, const lakescan_operand *subject,
                               const lakescan_operand *low, const lakescan_operand *high,
                               ls_error *error) {
    const ls_syntax *left;
    LS_TRY(start_root(made, LS_SYNTAX_AND, 2, error));
    LS_TRY(take_operand(subject, &made->arena, &left, error));
    LS_TRY(set_comparison(made, 0, left, LS_GREATER | LS_EQUAL, low, error));
    return set_comparison(made, 1, left, LS_LESS | LS_EQUAL, high, error);
}

static ls_status build_in(lakescan_filter *made, const lakescan_operand *subject,
                          const lakescan_operand *items, size_t count, ls_error *error) {
    bool is_set = subject->kind == LAKESCAN_OPERAND_COLUMN && count > 0;
    for (size_t i = 0; i < count; i++) {
        is_set = is_set && items[i].kind != LAKESCAN_OPERAND_COLUMN;
    }
    const ls_syntax *left;
    LS_TRY(start_root(made, is_set ? LS_SYNTAX_IN : LS_SYNTAX_OR, count + is_set, error));
    LS_TRY(take_operand(subject, &made->arena, &left, error));
    if (is_set) {
        made->syntax.children[0] = left;
    }
    for (size_t i = 0; i < count; i++) {
        LS_TRY(is_set ? set_child(made, i + 1, &items[i], error)
                      : set_comparison(made, i, left, LS_EQUAL, &items[i], error));
    }
    return LAKESCAN_OK;
}

static ls_status build_in_array(lakescan_filter *made, const lakescan_operand *column,
                                const struct ArrowSchema *type, const struct ArrowArray *array,
                                ls_error *error) {
    LS_TRY(start_root(made, LS_SYNTAX_IN_KEYS, 1, error));
    LS_TRY(ls_operand_take_column(column, &made->arena, made->syntax.children, error));
    ls_keys *keys = LS_ARENA_NEW(&made->arena, ls_keys, 1);
    LS_TRY_ALLOCATE(keys, error);
    made->syntax.keys = keys;
    return ls_keys_import(type, array, &made->arena, keys, error);
}

static bool is_text_or_bytes(const lakescan_operand *operand) {
    return operand->kind == LAKESCAN_OPERAND_TEXT || operand->kind == LAKESCAN_OPERAND_BYTES;
}

static ls_status build_like(lakescan_filter *made, const lakescan_operand *column,
                            const lakescan_operand *pattern, const char *escape, ls_error *error) {
    if (!is_text_or_bytes(pattern) && pattern->kind != LAKESCAN_OPERAND_NULL) {
        return LS_INVALID(error, "a pattern is text, bytes or null");
    }
    if (escape && !ls_is_one_character(ls_slice_of(escape))) {
        return LS_INVALID(error, "the escape of a pattern is one character");
    }
    LS_TRY(start_root(made, LS_SYNTAX_LIKE, escape ? 3 : 2, error));
    LS_TRY(ls_operand_take_column(column, &made->arena, made->syntax.children, error));
    if (escape) {
        const lakescan_operand text = {LAKESCAN_OPERAND_TEXT,
                                       .content.bytes = {escape, strlen(escape)}};
        LS_TRY(set_child(made, 2, &text, error));
    }
    return set_child(made, 1, pattern, error);
}

static ls_status build_contains(lakescan_filter *made, const lakescan_operand *column,
                                lakescan_place place, const lakescan_operand *part,
                                ls_error *error) {
    if (place < LAKESCAN_AT_START || place > LAKESCAN_ANYWHERE) {
        return LS_INVALID(error, "%d is no place in a text", (int)place);
    }
    if (!is_text_or_bytes(part)) {
        return build_like(made, column, part, NULL, error);
    }
    ls_type type;
    ls_value value;
    LS_TRY(take_value(part, &type, &value, error));
    ls_text text = {0};
    ls_text_add(&text, place == LAKESCAN_AT_START ? "" : "%");
    ls_like_escape(value.bytes, &text);
    ls_text_add(&text, place == LAKESCAN_AT_END ? "" : "%");
    const lakescan_operand pattern = {part->kind, .content.bytes = {text.data, text.length}};
    const ls_status status = text.failed
                                 ? LS_OUT_OF_MEMORY(error)
                                 : build_like(made, column, &pattern, LS_LIKE_ESCAPE, error);
    ls_text_free(&text);
    return status;
}

static ls_status build_is_null(lakescan_filter *made, const lakescan_operand *subject,
                               ls_error *error) {
    LS_TRY(start_root(made, LS_SYNTAX_IS_NULL, 1, error));
    return set_child(made, 0, subject, error);
}

static ls_status build_logic(lakescan_filter *made, ls_syntax_kind kind,
                             const lakescan_filter *const *conditions, size_t count,
                             ls_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!conditions[i]) {
            return LS_INVALID(error, "condition %zu is NULL", i);
        }
    }
    LS_TRY_ALLOCATE(made, error);
    return ls_built_combine(made, kind, conditions, count, error);
}

static ls_status build_parsed(lakescan_filter *made, const char *sql, ls_error *error) {
    const char *copy = made ? ls_arena_copy(&made->arena, ls_slice_of(sql)) : NULL;
    const ls_syntax *root;
    LS_TRY_ALLOCATE(copy, error);
    LS_TRY(ls_syntax_parse(copy, &made->arena, &root, error));
    made->syntax = *root;
    return LAKESCAN_OK;
}

/* ---- The public functions ---- */

static ls_status deliver(ls_status status, lakescan_filter *made, lakescan_filter **filter,
                         ls_error *error) {
    if (status != LAKESCAN_OK) {
        ls_built_release(made);
        made = NULL;
    } else if (!made->parts) {
        ls_built_measure(made);
    }
    *filter = made;
    return ls_leave(status, LAKESCAN_PHASE_CONFIGURE, error);
}

void lakescan_filter_release(lakescan_filter *filter) {
    ls_built_release(filter);
}

lakescan_status lakescan_filter_compare(const lakescan_operand *left,
                                        lakescan_comparison comparison,
                                        const lakescan_operand *right, lakescan_filter **filter,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(left && right && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_comparison(made, left, comparison, right, error), made, filter, error);
}

lakescan_status lakescan_filter_between(const lakescan_operand *subject,
                                        const lakescan_operand *low, const lakescan_operand *high,
                                        lakescan_filter **filter, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(subject && low && high && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_between(made, subject, low, high, error), made, filter, error);
}

lakescan_status lakescan_filter_in(const lakescan_operand *subject, const lakescan_operand *items,
                                   size_t count, lakescan_filter **filter, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(subject && (items || count == 0) && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_in(made, subject, items, count, error), made, filter, error);
}

lakescan_status lakescan_filter_in_array(const lakescan_operand *column,
                                         const struct ArrowSchema *type,
                                         const struct ArrowArray *keys, lakescan_filter **filter,
                                         lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(column && type && keys && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_in_array(made, column, type, keys, error), made, filter, error);
}

lakescan_status lakescan_filter_like(const lakescan_operand *column,
                                     const lakescan_operand *pattern, const char *escape,
                                     lakescan_filter **filter, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(column && pattern && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_like(made, column, pattern, escape, error), made, filter, error);
}

lakescan_status lakescan_filter_contains(const lakescan_operand *column, lakescan_place place,
                                         const lakescan_operand *part, lakescan_filter **filter,
                                         lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(column && part && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_contains(made, column, place, part, error), made, filter, error);
}

lakescan_status lakescan_filter_is_null(const lakescan_operand *subject, lakescan_filter **filter,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(subject && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_is_null(made, subject, error), made, filter, error);
}

lakescan_status lakescan_filter_not(const lakescan_filter *condition, lakescan_filter **filter,
                                    lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(condition && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_logic(made, LS_SYNTAX_NOT, &condition, 1, error), made, filter, error);
}

lakescan_status lakescan_filter_is_true(const lakescan_filter *condition, lakescan_filter **filter,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(condition && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_logic(made, LS_SYNTAX_IS_TRUE, &condition, 1, error), made, filter, error);
}

lakescan_status lakescan_filter_and(const lakescan_filter *const *conditions, size_t count,
                                    lakescan_filter **filter, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE((conditions || count == 0) && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_logic(made, LS_SYNTAX_AND, conditions, count, error), made, filter, error);
}

lakescan_status lakescan_filter_or(const lakescan_filter *const *conditions, size_t count,
                                   lakescan_filter **filter, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE((conditions || count == 0) && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_logic(made, LS_SYNTAX_OR, conditions, count, error), made, filter, error);
}

lakescan_status lakescan_filter_parse(const char *sql, lakescan_filter **filter,
                                      lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(sql && filter, error);
    lakescan_filter *made = ls_built_create();
    return deliver(build_parsed(made, sql, error), made, filter, error);
}

lakescan_status lakescan_filter_format(const lakescan_filter *filter, char **sql,
                                       lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(filter && sql, error);
    ls_text text = {0};
    ls_built_format(filter, &text);
    const ls_status status = ls_text_check(&text, error);
    if (status != LAKESCAN_OK) {
        ls_text_free(&text);
    }
    *sql = text.data;
    return ls_leave(status, LAKESCAN_PHASE_CONFIGURE, error);
}

void lakescan_options_set_filter(lakescan_options *options, const lakescan_filter *filter) {
    if (options) {
        ls_settings_set_filter(&options->settings, filter);
    }
}
