/* Binds a list of columns. Each path marks the scopes that it passes with the count of paths so
 * far, which gives the order; then the marked part of the schema is copied. */
#include "expr/projection.h"

#include <stdlib.h>

#include "expr/lexer.h"
#include "expr/names.h"

typedef struct projector_state {
    const char *source; /* the whole text */
    ls_scope root;      /* the schema; a scope is `named` if it is wanted whole */
    size_t paths;       /* how many were chosen so far */
    ls_arena scratch;   /* holds scopes and names */
    ls_arena *arena;    /* holds the result */
    ls_error *error;    /* the caller's */
} projector_state;

#define EXPECTED(projector, at, what)                                                              \
    LS_SYNTAX_ERROR((projector)->error, "column list", (projector)->source, (at), (what))

static bool is_quote(char letter) {
    return letter == '"' || letter == '`';
}

static const char *skip_blanks(const char *at) {
    while (ls_is_blank(*at)) {
        at++;
    }
    return at;
}

/* From `*at` to the first of `stops`, less trailing blanks. */
static ls_slice read_until(const char **at, const char *stops) {
    ls_slice text = {*at, strcspn(*at, stops)};
    *at += text.length;
    while (text.length > 0 && ls_is_blank(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* A quote opens only at the start of a name. Stops at a dot, a comma or the end. */
static ls_status read_name(projector_state *projector, const char **at, ls_slice *name) {
    const char *start = *at = skip_blanks(*at);
    if (!is_quote(*start)) {
        *name = read_until(at, ".,");
        return name->length > 0 ? LAKESCAN_OK : EXPECTED(projector, start, "a name");
    }
    const ls_slice quoted = {start, ls_quoted_length(start)};
    if (quoted.length == 0) {
        return EXPECTED(projector, start, "a closing quote for this one");
    }
    LS_TRY_ALLOCATE(ls_unquote(quoted, &projector->scratch, name), projector->error);
    *at = skip_blanks(start + quoted.length);
    return strchr(".,", **at) ? LAKESCAN_OK : EXPECTED(projector, *at, "',' or '.'");
}

/* Keeps the whole field, and as much of what it lies in as that takes. */
static ls_status keep(projector_state *projector, ls_scope *scope) {
    LS_TRY(ls_scope_check_readable(scope, projector->error));
    scope->named = true;
    projector->paths++;
    for (; scope && !scope->mark; scope = scope->parent) {
        scope->mark = projector->paths;
    }
    return LAKESCAN_OK;
}

/* Goes into a list's elements and a map's values, to any depth, and keeps the map's keys. */
static ls_status enter_collections(projector_state *projector, ls_scope **scope) {
    for (ls_kind kind; (kind = (*scope)->field->type.kind) == LS_LIST || kind == LS_MAP;) {
        LS_TRY(ls_scope_open(*scope, &projector->scratch, projector->error));
        *scope = &(*scope)->children[0];
        if (kind == LS_MAP) {
            LS_TRY(ls_scope_open(*scope, &projector->scratch, projector->error));
            LS_TRY(keep(projector, &(*scope)->children[0]));
            *scope = &(*scope)->children[1];
        }
    }
    return LAKESCAN_OK;
}

static ls_status read_path(projector_state *projector, const char **at, ls_scope **scope) {
    for (*scope = &projector->root;; ++*at) {
        ls_slice name;
        LS_TRY(read_name(projector, at, &name));
        LS_TRY(ls_scope_find(*scope, name, &projector->scratch, scope, projector->error));
        if (**at != '.') {
            return LAKESCAN_OK;
        }
        LS_TRY(enter_collections(projector, scope));
    }
}

/* Shells strip quotes, so an unquoted item is first tried whole, dots and all. */
static ls_status read_item(projector_state *projector, const char **at, ls_scope **scope) {
    const char *end = skip_blanks(*at);
    const ls_slice whole = read_until(&end, ",");
    if (whole.length > 0 && !is_quote(whole.data[0])) {
        LS_TRY(
            ls_scope_search(&projector->root, whole, &projector->scratch, scope, projector->error));
        if (*scope) {
            *at = end;
            return LAKESCAN_OK;
        }
    }
    return read_path(projector, at, scope);
}

static ls_status keep_listed(projector_state *projector) {
    const char *at = skip_blanks(projector->source);
    for (bool more = *at != '\0'; more; at += more) {
        ls_scope *scope;
        LS_TRY(read_item(projector, &at, &scope));
        if (scope->named) {
            return LS_INVALID(projector->error, "column \"%s\" is named twice",
                              ls_scope_path(scope).text);
        }
        LS_TRY(keep(projector, scope));
        more = *at == ',';
    }
    return LAKESCAN_OK;
}

static ls_status keep_visible(projector_state *projector) {
    ls_scope *root = &projector->root;
    for (size_t i = 0; i < root->field->child_count; i++) {
        if (!root->field->children[i].hidden) {
            LS_TRY(keep(projector, &root->children[i]));
        }
    }
    return LAKESCAN_OK;
}

static int compare_marks(const void *a, const void *b) {
    const size_t left = (*(const ls_scope *const *)a)->mark;
    const size_t right = (*(const ls_scope *const *)b)->mark;
    return (left > right) - (left < right);
}

static ls_status copy_kept(projector_state *projector, const ls_scope *scope, ls_field *copy) {
    *copy = *scope->field;
    if (scope->named) {
        return LAKESCAN_OK;
    }
    const ls_scope **kept = LS_ARENA_NEW(&projector->scratch, const ls_scope *, copy->child_count);
    LS_TRY_ALLOCATE(kept, projector->error);
    size_t count = 0;
    for (size_t i = 0; i < copy->child_count; i++) {
        if (scope->children[i].mark) {
            kept[count++] = &scope->children[i];
        }
    }
    qsort(kept, count, sizeof *kept, compare_marks);
    LS_TRY_ALLOCATE(ls_field_allocate_children(copy, count, projector->arena), projector->error);
    for (size_t i = 0; i < count; i++) {
        LS_TRY(copy_kept(projector, kept[i], &copy->children[i]));
    }
    return LAKESCAN_OK;
}

static ls_status project(projector_state *projector, ls_field *projected) {
    LS_TRY(ls_scope_open(&projector->root, &projector->scratch, projector->error));
    LS_TRY(projector->source ? keep_listed(projector) : keep_visible(projector));
    return copy_kept(projector, &projector->root, projected);
}

ls_status ls_projection_bind(const char *text, const ls_field *schema, ls_arena *arena,
                             ls_field *projected, ls_error *error) {
    projector_state projector = {
        .source = text, .root.field = schema, .arena = arena, .error = error};
    const ls_status status = project(&projector, projected);
    ls_arena_free(&projector.scratch);
    return status;
}

/* The names that lead to a field, the last first. */
typedef struct path {
    const char *name;
    const struct path *before;
} path;

static void format_path(const path *at, ls_text *out) {
    if (at->before) {
        format_path(at->before, out);
        ls_text_add(out, ".");
    }
    ls_text_add_quoted(out, ls_slice_of(at->name), '"');
}

/* A field that was kept whole still has the children of the `whole` one. */
static void format_kept(const ls_field *kept, const ls_field *whole, const path *at, ls_text *out) {
    if (at && kept->children == whole->children) {
        ls_text_add(out, out->length > 0 ? "," : "");
        format_path(at, out);
    } else if (kept->type.kind == LS_LIST) {
        format_kept(&kept->children[0], &whole->children[0], at, out);
    } else if (kept->type.kind == LS_MAP) {
        format_kept(&kept->children[0].children[1], &whole->children[0].children[1], at, out);
    } else {
        for (size_t i = 0; i < kept->child_count; i++) {
            const path next = {kept->children[i].name, at};
            format_kept(&kept->children[i], ls_field_child(whole, next.name), &next, out);
        }
    }
}

void ls_projection_format(const ls_field *projected, const ls_field *schema, ls_text *out) {
    format_kept(projected, schema, NULL, out);
}
