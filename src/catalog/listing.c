#include "catalog/listing.h"

/* A suggestion is not worth more pages than these names fill. */
enum { MOST_NAMES_COMPARED = 2000 };

ls_status ls_catalog_listing_add(ls_catalog_listing *listing, ls_slice level, ls_error *error) {
    ls_name name = *listing->parent;
    if (level.length == 0 || name.depth == LS_DEEPEST_NAME) {
        return LS_FAIL(error, LAKESCAN_IO, "it lists a %s without a usable name",
                       listing->tables ? "table" : "namespace");
    }
    name.levels[name.depth++] = level;
    return listing->take(listing, &name, error);
}

/* A kind with a fixed depth is not asked for what cannot be there. */
static ls_status list(ls_catalog *catalog, const ls_runtime *runtime, ls_catalog_listing *listing,
                      ls_error *error) {
    const size_t depth = catalog->kind->depth;
    const size_t level = listing->parent->depth;
    if (depth && level > depth) {
        return LS_FAIL(error, LAKESCAN_NOT_FOUND, "a namespace there has no more than %zu level%s",
                       depth, depth > 1 ? "s" : "");
    }
    return depth && listing->tables != (level == depth)
               ? LAKESCAN_OK
               : catalog->kind->list(catalog, runtime, listing, error);
}

typedef struct walk {
    ls_catalog_listing base;
    ls_catalog *catalog;
    const ls_runtime *runtime;
    ls_report *report;
} walk;

static void report_name(ls_report *report, const ls_name *name, size_t depth) {
    ls_text text = {0};
    ls_name_format(name, depth, &text);
    ls_report_adopt(report, &text);
}

static ls_status report_row(ls_catalog_listing *listing, const ls_name *name, ls_error *error) {
    ls_report *report = ((walk *)listing)->report;
    if (listing->tables) {
        report_name(report, name, name->depth - 1);
        ls_report_text(report, name->levels[name->depth - 1]);
    }
    report_name(report, name, name->depth);
    return ls_runtime_check(((walk *)listing)->runtime, error);
}

static ls_status enter_namespace(ls_catalog_listing *listing, const ls_name *name, ls_error *error);

/* Nobody asked for this namespace by name, so a denial leaves out only its content. */
static ls_status descend(const walk *above, const ls_name *name, bool tables, ls_error *error) {
    walk below = *above;
    below.base = (ls_catalog_listing){name, tables, .take = tables ? report_row : enter_namespace};
    const ls_status status = list(below.catalog, below.runtime, &below.base, error);
    if (status == LAKESCAN_OK || below.base.unanswerable) {
        return LAKESCAN_OK;
    }
    if (!below.base.forbidden) {
        return status;
    }
    ls_text text = {0};
    ls_name_format(name, name->depth, &text);
    ls_runtime_warn(below.runtime, "the %s in the namespace %s are left out: %s",
                    tables ? "tables" : "namespaces", ls_text_string(&text), error->message);
    ls_text_free(&text);
    return LAKESCAN_OK;
}

static ls_status enter_namespace(ls_catalog_listing *listing, const ls_name *name,
                                 ls_error *error) {
    LS_TRY(descend((walk *)listing, name, true, error));
    return descend((walk *)listing, name, false, error);
}

ls_status ls_catalog_list(ls_catalog *catalog, const ls_runtime *runtime, const char *parent,
                          bool tables, ls_report *report, ls_error *error) {
    ls_arena arena = {0};
    ls_name start = {.depth = 0};
    ls_status status = parent ? ls_name_parse(parent, &arena, &start, error) : LAKESCAN_OK;
    /* A namespace that can hold only other namespaces stands for all that is in it. */
    const bool all = tables && (start.depth == 0 || start.depth < catalog->kind->depth);
    walk top = {{&start, tables && !all, .take = all ? enter_namespace : report_row},
                catalog,
                runtime,
                report};
    if (status == LAKESCAN_OK) {
        status = list(catalog, runtime, &top.base, error);
    }
    if (status == LAKESCAN_NOT_FOUND && parent) {
        ls_catalog_suggest(catalog, runtime, &start, false, error);
    }
    if (status != LAKESCAN_OK) {
        ls_error_prefix(error, "the catalog at %s", catalog->url);
    }
    ls_arena_free(&arena);
    return status;
}

typedef struct search {
    ls_catalog_listing base;
    ls_arena *arena;
    ls_nearest nearest;
    bool exact; /* the typed level is there */
    size_t compared;
} search;

static ls_status compare_name(ls_catalog_listing *listing, const ls_name *name, ls_error *error) {
    search *self = (search *)listing;
    const ls_slice level = name->levels[listing->parent->depth];
    const char *copy = ls_arena_copy(self->arena, level);
    LS_TRY_ALLOCATE(copy, error);
    ls_nearest_offer(&self->nearest, copy);
    self->exact = ls_slice_equal(level, self->nearest.typed);
    return self->exact || ++self->compared == MOST_NAMES_COMPARED
               ? LS_FAIL(error, LAKESCAN_CANCELLED, "enough")
               : LAKESCAN_OK;
}

/* Mends the name level by level. A level that cannot be listed stays as it is. */
void ls_catalog_suggest(ls_catalog *catalog, const ls_runtime *runtime, const ls_name *name,
                        bool table, ls_error *error) {
    ls_arena arena = {0};
    ls_name mended = {.depth = 0};
    bool changed = false;
    while (mended.depth < name->depth) {
        const ls_slice typed = name->levels[mended.depth];
        const bool last = mended.depth + 1 == name->depth;
        search near = {
            {&mended, table && last, .take = compare_name}, &arena, .nearest = {.typed = typed}};
        ls_error ignored;
        const bool complete = list(catalog, runtime, &near.base, &ignored) == LAKESCAN_OK;
        const bool replaced = !near.exact && near.nearest.best;
        if (complete && !replaced) {
            break;
        }
        mended.levels[mended.depth++] = replaced ? ls_slice_of(near.nearest.best) : typed;
        changed |= replaced;
    }
    if (changed && mended.depth == name->depth) {
        ls_text text = {0};
        ls_name_format(&mended, mended.depth, &text);
        ls_error_set(error, error->code, "%s; did you mean '%s'?", error->message,
                     ls_text_string(&text));
        ls_text_free(&text);
    }
    ls_arena_free(&arena);
}
