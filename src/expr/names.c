/* Name resolution, and the errors that help with a wrong name. */
#include "expr/names.h"

#include <stdio.h>

enum { MOST_LISTED = 20 };

/* Where the children with this name are chained, or would be. Each name takes one place, however
 * often a file repeats it, so that filling the table stays linear. */
static ls_scope **place_of(const ls_scope *scope, ls_slice name) {
    size_t at = ls_slice_hash_ignoring_case(name) & scope->mask;
    while (scope->table[at] &&
           !ls_slice_equal_ignoring_case(name, ls_slice_of(scope->table[at]->field->name))) {
        at = (at + 1) & scope->mask;
    }
    return &scope->table[at];
}

ls_status ls_scope_open(ls_scope *scope, ls_arena *arena, ls_error *error) {
    if (scope->children) {
        return LAKESCAN_OK;
    }
    const size_t count = scope->field->child_count;
    size_t size = 1;
    while (size < count * 2) {
        size *= 2;
    }
    ls_scope *children = LS_ARENA_NEW(arena, ls_scope, count);
    scope->table = LS_ARENA_NEW(arena, ls_scope *, size);
    LS_TRY_ALLOCATE(children && scope->table, error);
    scope->children = children;
    scope->mask = size - 1;
    for (size_t i = 0; i < count; i++) {
        const ls_field *field = &scope->field->children[i];
        ls_scope **place = place_of(scope, ls_slice_of(field->name));
        children[i] = (ls_scope){.field = field, .parent = scope, .namesake = *place};
        *place = &children[i];
    }
    return LAKESCAN_OK;
}

/* Turns the text into a label, cut between characters, and frees it. */
static ls_label to_label(ls_text *text) {
    ls_label label;
    const char *whole = ls_text_string(text);
    size_t length = LS_MIN(text->length, sizeof label.text - sizeof "...");
    while (length > 0 && (whole[length] & 0xC0) == 0x80) {
        length--;
    }
    snprintf(label.text, sizeof label.text, "%.*s%s", (int)length, whole,
             length < text->length ? "..." : "");
    ls_text_free(text);
    return label;
}

static void append_path(const ls_scope *scope, ls_text *out) {
    if (scope->parent && scope->parent->parent) {
        append_path(scope->parent, out);
        ls_text_add(out, ".");
    }
    ls_text_add(out, scope->parent ? scope->field->name : "");
}

ls_label ls_scope_path(const ls_scope *scope) {
    ls_text text = {0};
    append_path(scope, &text);
    return to_label(&text);
}

ls_label ls_scope_type(const ls_scope *scope) {
    ls_text text = {0};
    ls_field_describe(scope->field, &text);
    return to_label(&text);
}

/* How well a name fits, 0 for not at all. A stored column shadows a hidden one. */
static int fit_of(const ls_field *field, ls_slice name) {
    if (!ls_slice_equal_ignoring_case(name, ls_slice_of(field->name))) {
        return 0;
    }
    return (ls_slice_is(name, field->name) ? 3 : 1) + !field->hidden;
}

/* Lists the visible fields, or, if `name` is given, those that it fits. */
static void list_fields(const ls_field *parent, const ls_slice *name, ls_text *out) {
    size_t listed = 0;
    for (size_t i = 0; i < parent->child_count; i++) {
        const ls_field *field = &parent->children[i];
        if ((name ? fit_of(field, *name) > 0 : !field->hidden) && listed++ < MOST_LISTED) {
            ls_text_format(out, "%s\"%s\"", listed > 1 ? ", " : "", field->name);
        }
    }
    if (listed > MOST_LISTED) {
        ls_text_format(out, " and %zu more", listed - MOST_LISTED);
    }
    ls_text_add(out, listed ? "" : "none");
}

static void report(const ls_scope *scope, ls_slice name, bool ambiguous, ls_error *error) {
    const char *noun = scope->parent ? "field" : "column";
    ls_text text = {0};
    ls_text_format(&text, "%s %s \"%.*s\"", ambiguous ? "ambiguous" : "unknown", noun,
                   LS_SLICE_SHOWN(name));
    if (scope->parent) {
        ls_text_format(&text, " in \"%s\"", ls_scope_path(scope).text);
    }
    ls_nearest nearest = {.typed = name};
    for (size_t i = 0; i < scope->field->child_count; i++) {
        ls_nearest_offer(&nearest, scope->field->children[i].name);
    }
    if (ambiguous) {
        ls_text_add(&text, "; it matches ");
        list_fields(scope->field, &name, &text);
    } else if (nearest.best) {
        ls_text_format(&text, "; did you mean \"%s\"?", nearest.best);
    } else {
        ls_text_format(&text, "; the %ss are: ", noun);
        list_fields(scope->field, NULL, &text);
    }
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT, "%s",
                 text.failed ? "a name is unknown or ambiguous" : ls_text_string(&text));
    ls_text_free(&text);
}

ls_status ls_scope_search(ls_scope *scope, ls_slice name, ls_arena *arena, ls_scope **child,
                          ls_error *error) {
    LS_TRY(ls_scope_open(scope, arena, error));
    *child = NULL;
    int best = 0;
    bool tied = false;
    for (ls_scope *next = *place_of(scope, name); next; next = next->namesake) {
        const int fit = fit_of(next->field, name);
        if (fit >= best) {
            tied = fit == best;
            best = fit;
            *child = next;
        }
    }
    if (tied) {
        report(scope, name, true, error);
        return LAKESCAN_INVALID_ARGUMENT;
    }
    return LAKESCAN_OK;
}

static ls_status check_not_refused(const ls_scope *scope, ls_error *error) {
    return scope->field->refusal ? LS_UNSUPPORTED(error, "column \"%s\" cannot be read: %s",
                                                  ls_scope_path(scope).text, scope->field->refusal)
                                 : LAKESCAN_OK;
}

static ls_status check_upwards(const ls_scope *scope, ls_error *error) {
    for (; scope; scope = scope->parent) {
        LS_TRY(check_not_refused(scope, error));
    }
    return LAKESCAN_OK;
}

static ls_status check_inside(const ls_scope *scope, ls_error *error) {
    ls_scope parent = *scope;
    for (size_t i = 0; i < scope->field->child_count; i++) {
        const ls_scope child = {.field = &scope->field->children[i], .parent = &parent};
        LS_TRY(check_not_refused(&child, error));
        LS_TRY(check_inside(&child, error));
    }
    return LAKESCAN_OK;
}

ls_status ls_scope_check_readable(const ls_scope *scope, ls_error *error) {
    LS_TRY(check_upwards(scope, error));
    return check_inside(scope, error);
}

ls_status ls_scope_find(ls_scope *scope, ls_slice name, ls_arena *arena, ls_scope **child,
                        ls_error *error) {
    LS_TRY(check_upwards(scope, error));
    if (scope->field->type.kind != LS_STRUCT || scope->field->extension != LS_EXTENSION_NONE) {
        return LS_INVALID(error, "cannot reach \"%.*s\" inside \"%s\", which is %s, not a struct",
                          LS_SLICE_SHOWN(name), ls_scope_path(scope).text,
                          ls_scope_type(scope).text);
    }
    LS_TRY(ls_scope_search(scope, name, arena, child, error));
    if (!*child) {
        report(scope, name, false, error);
        return LAKESCAN_INVALID_ARGUMENT;
    }
    return LAKESCAN_OK;
}
