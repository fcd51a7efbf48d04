#include "expr/built.h"

#include <stdlib.h>

#include "expr/expr.h"
#include "expr/keys.h"
#include "expr/typed.h"

/* About what the longest text holds. Sharing could otherwise double the work at each level. */
enum { MOST_CONDITIONS = 1 << 22 };

lakescan_filter *ls_built_create(void) {
    lakescan_filter *filter = calloc(1, sizeof *filter);
    if (filter) {
        filter->references = 1;
    }
    return filter;
}

lakescan_filter *ls_built_retain(const lakescan_filter *filter) {
    lakescan_filter *shared = (lakescan_filter *)filter;
    if (shared) {
        shared->references++;
    }
    return shared;
}

void ls_built_release(lakescan_filter *filter) {
    if (!filter || atomic_fetch_sub(&filter->references, 1) != 1) {
        return;
    }
    for (size_t i = 0; filter->parts && i < filter->syntax.count; i++) {
        ls_built_release(filter->parts[i]);
    }
    ls_arena_free(&filter->arena);
    free(filter);
}

static bool is_logic(const ls_syntax *syntax) {
    return syntax->kind >= LS_SYNTAX_AND && syntax->kind <= LS_SYNTAX_IS_TRUE;
}

static void measure(lakescan_filter *filter, const ls_syntax *syntax, size_t depth) {
    filter->size++;
    filter->depth = LS_MAX(filter->depth, depth + is_logic(syntax));
    for (size_t i = 0; is_logic(syntax) && i < syntax->count; i++) {
        measure(filter, syntax->children[i], depth + 1);
    }
}

void ls_built_measure(lakescan_filter *filter) {
    measure(filter, &filter->syntax, 0);
}

/* A chain that is built one link at a time stays flat. */
static bool dissolves(const lakescan_filter *part, ls_syntax_kind kind) {
    return part->parts && part->syntax.kind == kind &&
           (kind == LS_SYNTAX_AND || kind == LS_SYNTAX_OR);
}

static void adopt(lakescan_filter *filter, const lakescan_filter *part) {
    filter->parts[filter->syntax.count] = ls_built_retain(part);
    filter->syntax.children[filter->syntax.count++] = &part->syntax;
}

ls_status ls_built_combine(lakescan_filter *filter, ls_syntax_kind kind,
                           const lakescan_filter *const *parts, size_t count, ls_error *error) {
    size_t children = 0;
    filter->size = 1;
    filter->depth = 1;
    for (size_t i = 0; i < count; i++) {
        const bool flat = dissolves(parts[i], kind);
        children += flat ? parts[i]->syntax.count : 1;
        filter->size += parts[i]->size - flat;
        filter->depth = LS_MAX(filter->depth, parts[i]->depth + !flat);
    }
    if (filter->depth >= LS_MOST_FILTER_NESTING) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED, "the filter nests conditions %d deep",
                       LS_MOST_FILTER_NESTING);
    }
    if (filter->size > MOST_CONDITIONS) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "the filter is over the limit of %d conditions", MOST_CONDITIONS);
    }
    filter->syntax.kind = kind;
    filter->syntax.children = LS_ARENA_NEW(&filter->arena, const ls_syntax *, children);
    filter->parts = LS_ARENA_NEW(&filter->arena, lakescan_filter *, children);
    LS_TRY_ALLOCATE(filter->syntax.children && filter->parts, error);
    for (size_t i = 0; i < count; i++) {
        if (!dissolves(parts[i], kind)) {
            adopt(filter, parts[i]);
            continue;
        }
        for (size_t j = 0; j < parts[i]->syntax.count; j++) {
            adopt(filter, parts[i]->parts[j]);
        }
    }
    return LAKESCAN_OK;
}

/* ---- As SQL ---- */

static void format(const ls_syntax *syntax, ls_text *out);

static void format_child(const char *before, const ls_syntax *parent, size_t index, ls_text *out) {
    const ls_syntax *child = parent->children[index];
    const bool enclosed = is_logic(child) || parent->kind == LS_SYNTAX_IS_TRUE;
    ls_text_add(out, before);
    ls_text_add(out, enclosed ? "(" : "");
    format(child, out);
    ls_text_add(out, enclosed ? ")" : "");
}

static void format_junction(const ls_syntax *syntax, ls_text *out) {
    const bool all = syntax->kind == LS_SYNTAX_AND;
    ls_text_add(out, syntax->count > 0 ? "" : all ? "TRUE" : "FALSE");
    for (size_t i = 0; i < syntax->count; i++) {
        format_child(i == 0 ? "" : all ? " AND " : " OR ", syntax, i, out);
    }
}

static void format_keys(const ls_syntax *syntax, ls_text *out) {
    const ls_keys *keys = syntax->keys;
    /* SQL has no empty list. The column is still named, so that an unknown one is refused. */
    if (keys->count == 0 && !keys->has_null) {
        format_child("(FALSE AND ", syntax, 0, out);
        ls_text_add(out, " IS NULL)");
        return;
    }
    format_child("", syntax, 0, out);
    ls_text_add(out, keys->has_null ? " IN (NULL" : " IN (");
    for (size_t i = 0; i < keys->count; i++) {
        ls_text_add(out, i > 0 || keys->has_null ? "," : "");
        ls_typed_format_exactly(keys->type, keys->values[i], out);
    }
    ls_text_add(out, ")");
}

static void format_test(const ls_syntax *syntax, ls_text *out) {
    format_child("", syntax, 0, out);
    switch (syntax->kind) {
    case LS_SYNTAX_IS_TRUE: ls_text_add(out, " IS TRUE"); break;
    case LS_SYNTAX_IS_NULL: ls_text_add(out, " IS NULL"); break;
    case LS_SYNTAX_COMPARE: format_child(ls_orders_symbol(syntax->orders), syntax, 1, out); break;
    case LS_SYNTAX_LIKE:
        for (size_t i = 1; i < syntax->count; i++) {
            format_child(i == 1 ? " LIKE " : " ESCAPE ", syntax, i, out);
        }
        break;
    default:
        assert(syntax->kind == LS_SYNTAX_IN);
        for (size_t i = 1; i < syntax->count; i++) {
            format_child(i == 1 ? " IN (" : ", ", syntax, i, out);
        }
        ls_text_add(out, ")");
    }
}

static void format(const ls_syntax *syntax, ls_text *out) {
    if (syntax->kind <= LS_SYNTAX_COLUMN) {
        ls_text_append(out, syntax->written.data, syntax->written.length);
    } else if (syntax->kind == LS_SYNTAX_AND || syntax->kind == LS_SYNTAX_OR) {
        format_junction(syntax, out);
    } else if (syntax->kind == LS_SYNTAX_NOT) {
        format_child("NOT ", syntax, 0, out);
    } else if (syntax->kind == LS_SYNTAX_IN_KEYS) {
        format_keys(syntax, out);
    } else {
        format_test(syntax, out);
    }
}

void ls_built_format(const lakescan_filter *filter, ls_text *out) {
    format(&filter->syntax, out);
}
