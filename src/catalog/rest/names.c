#include "catalog/rest/names.h"

#include "store/net/url.h"
#include "store/paging.h"

enum { DEEPEST = 32, FORBIDDEN = 403 };

typedef struct name {
    ls_slice levels[DEEPEST];
    size_t depth;
} name;

static ls_slice take_quoted(const char **text, ls_arena *arena) {
    const char quote = *(*text)++;
    ls_text level = {0};
    for (; **text && (**text != quote || (*text)[1] == quote); *text += 1 + (**text == quote)) {
        ls_text_append(&level, *text, 1);
    }
    const size_t length = **text ? level.length : 0;
    *text += **text != '\0';
    return (ls_slice){ls_arena_adopt(arena, &level), length};
}

static ls_status parse_name(const char *text, ls_arena *arena, name *parsed, ls_error *error) {
    *parsed = (name){.depth = 0};
    for (const char *at = text; parsed->depth < DEEPEST; at++) {
        ls_slice level = {at, strcspn(at, ".")};
        if (*at == '"' || *at == '`') {
            level = take_quoted(&at, arena);
            LS_TRY_ALLOCATE(level.data, error);
        } else {
            at += level.length;
        }
        if (level.length == 0 || (*at && *at != '.')) {
            break;
        }
        parsed->levels[parsed->depth++] = level;
        if (!*at) {
            return LAKESCAN_OK;
        }
    }
    return LS_INVALID(error, "'%s' is not a name such as sales.orders or sales.\"v1.2\"", text);
}

static void format_name(const name *whole, size_t depth, ls_text *out) {
    for (size_t i = 0; i < depth; i++) {
        const ls_slice level = whole->levels[i];
        ls_text_add(out, i ? "." : "");
        if (memchr(level.data, '.', level.length) || ls_slice_starts_with(level, "\"") ||
            ls_slice_starts_with(level, "`")) {
            ls_text_add_quoted(out, level, '"');
        } else {
            ls_text_append(out, level.data, level.length);
        }
    }
}

static void encode_name(const ls_rest *rest, const name *whole, size_t depth, ls_text *out) {
    for (size_t i = 0; i < depth; i++) {
        ls_text_add(out, i ? rest->separator : "");
        ls_url_encode(whole->levels[i], "", out);
    }
}

ls_status ls_rest_table_url(const ls_rest *rest, const char *identifier, ls_text *out,
                            ls_error *error) {
    ls_arena arena = {0};
    name table;
    ls_status status = parse_name(identifier, &arena, &table, error);
    if (status == LAKESCAN_OK && table.depth < 2) {
        status = LS_INVALID(error, "'%s' has no namespace: a table's name is like sales.orders",
                            identifier);
    }
    if (status == LAKESCAN_OK) {
        ls_text_format(out, "%s/namespaces/", rest->routes);
        encode_name(rest, &table, table.depth - 1, out);
        ls_text_add(out, "/tables/");
        ls_url_encode(table.levels[table.depth - 1], "", out);
    }
    ls_arena_free(&arena);
    return status;
}

typedef struct lister {
    ls_rest *rest;
    const ls_runtime *runtime;
    bool all_tables; /* each namespace is gone into, not reported */
    ls_report *report;
    ls_error *error;
} lister;

/* The listing of one namespace's tables, or of the namespaces in it. */
typedef struct listing {
    const name *parent;
    bool tables;
    bool has_top;    /* it has the parent's top level, as where the server ignores the parent */
    bool has_others; /* it has a namespace that is not under the parent */
    bool forbidden;  /* these two are about `parent` itself, not what is under it */
    bool unanswerable;
} listing;

static ls_status list_under(const lister *list, listing *of);

static void report_name(const lister *list, const name *whole, size_t depth) {
    ls_text text = {0};
    format_name(whole, depth, &text);
    ls_report_adopt(list->report, &text);
}

static ls_status take_table(const lister *list, const name *parent, const ls_json *identifier) {
    name table = *parent;
    const ls_slice last = ls_json_get_string(identifier, "name");
    if (last.length == 0 || table.depth == DEEPEST) {
        return LS_FAIL(list->error, LAKESCAN_IO, "it lists a table without a usable name");
    }
    table.levels[table.depth++] = last;
    report_name(list, &table, table.depth - 1);
    ls_report_text(list->report, last);
    report_name(list, &table, table.depth);
    return LAKESCAN_OK;
}

/* Nobody asked for this namespace by name, so a denial leaves out only its content. */
static ls_status descend(const lister *list, const name *child, bool tables) {
    listing of = {child, .tables = tables};
    const ls_status status = list_under(list, &of);
    if (status == LAKESCAN_OK || of.unanswerable) {
        return LAKESCAN_OK;
    }
    if (!of.forbidden) {
        return status;
    }
    ls_text text = {0};
    format_name(child, child->depth, &text);
    ls_runtime_warn(list->runtime, "the %s in the namespace %s are left out: %s",
                    tables ? "tables" : "namespaces", ls_text_string(&text), list->error->message);
    ls_text_free(&text);
    return LAKESCAN_OK;
}

static ls_status take_namespace(const lister *list, listing *of, const ls_json *levels) {
    const name *parent = of->parent;
    name child = {.depth = 0};
    bool below = true;
    for (const ls_json *level = ls_json_members(levels, LS_JSON_ARRAY); level;
         level = level->next) {
        if (child.depth == DEEPEST || ls_json_string(level).length == 0) {
            return LS_FAIL(list->error, LAKESCAN_IO, "it lists a namespace without a usable name");
        }
        below &= child.depth >= parent->depth ||
                 ls_slice_equal(level->text, parent->levels[child.depth]);
        child.levels[child.depth++] = level->text;
    }
    if (child.depth == 0) {
        return LS_FAIL(list->error, LAKESCAN_IO, "it lists a namespace without a usable name");
    }
    if (!below || child.depth <= parent->depth) {
        of->has_top |= below;
        of->has_others |= !below;
        return LAKESCAN_OK;
    }
    if (!list->all_tables) {
        report_name(list, &child, child.depth);
        return LAKESCAN_OK;
    }
    LS_TRY(descend(list, &child, true));
    return descend(list, &child, false);
}

/* `*next` is the following page's token, or empty. */
static ls_status take_page(const lister *list, listing *of, const ls_json *root, bool *empty,
                           ls_slice *next) {
    const ls_json *items = ls_json_get(root, of->tables ? "identifiers" : "namespaces");
    const ls_json *token = ls_json_get(root, "next-page-token");
    token = token ? token : ls_json_get(root, "nextPageToken"); /* as S3 Tables has it */
    if ((items && items->kind != LS_JSON_ARRAY) || (token && token->kind != LS_JSON_STRING) ||
        ls_json_get(root, "error")) {
        return LS_FAIL(list->error, LAKESCAN_IO, "the reply is not a page of a listing");
    }
    *empty = !items || items->count == 0;
    *next = ls_json_string(token);
    for (const ls_json *item = ls_json_members(items, LS_JSON_ARRAY); item; item = item->next) {
        LS_TRY(of->tables ? take_table(list, of->parent, item) : take_namespace(list, of, item));
    }
    return LAKESCAN_OK;
}

static ls_status fetch_page(const lister *list, listing *of, const ls_text *token,
                            ls_rest_reply *reply) {
    ls_text url = {.failed = token->failed};
    ls_text_format(&url, "%s/namespaces%s", list->rest->routes,
                   of->tables          ? "/"
                   : of->parent->depth ? "?parent="
                                       : "?");
    encode_name(list->rest, of->parent, of->parent->depth, &url);
    ls_text_add(&url, of->tables ? "/tables?" : "");
    ls_url_add_parameter(&url, "pageToken", ls_text_string(token));
    const ls_status status =
        ls_rest_get(list->rest, list->runtime, &url, false, reply, list->error);
    ls_text_free(&url);
    of->forbidden = status == LAKESCAN_DENIED && reply->code == FORBIDDEN;
    /* A server without nested namespaces may refuse the question, but not only its later pages. */
    of->unanswerable = reply->bad_request && !of->tables && token->length == 0;
    return status;
}

static ls_status list_under(const lister *list, listing *of) {
    ls_rest_reply reply = {0};
    ls_text token = {0};
    ls_status status = LAKESCAN_OK;
    for (ls_paging paging = {0}; status == LAKESCAN_OK;) {
        bool empty = true;
        ls_slice next = {0};
        status = fetch_page(list, of, &token, &reply);
        if (status == LAKESCAN_OK) {
            status = take_page(list, of, reply.root, &empty, &next);
        }
        if (status != LAKESCAN_OK || next.length == 0) {
            break;
        }
        status = ls_paging_follow(&paging, next, empty, list->error);
        ls_text_clear(&token);
        ls_text_append(&token, next.data, next.length);
    }
    ls_rest_reply_free(&reply);
    ls_text_free(&token);
    /* One without nested namespaces may also list them all again. Any other stray name is lost. */
    if (status == LAKESCAN_OK && of->has_others && !of->has_top) {
        return LS_FAIL(list->error, LAKESCAN_IO,
                       "it lists a namespace under %.*s whose name does not start with that",
                       LS_SLICE_SHOWN(of->parent->levels[of->parent->depth - 1]));
    }
    return status;
}

ls_status ls_rest_list(ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                       bool tables, ls_report *report, ls_error *error) {
    const lister list = {(ls_rest *)catalog, runtime, tables && !parent, report, error};
    ls_arena arena = {0};
    name start = {.depth = 0};
    ls_status status = parent ? parse_name(parent, &arena, &start, error) : LAKESCAN_OK;
    if (status == LAKESCAN_OK) {
        status = list_under(&list, &(listing){&start, .tables = tables && parent});
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "the catalog at %s", list.rest->base.url);
    }
    ls_arena_free(&arena);
    return status;
}
