#include "expr/tightening.h"

#include "expr/junction.h"

/* How far back a conjunct looks for one to replace, so that adding many stays linear. */
enum { MOST_SEARCHED = 256 };

/* The next version, before it is published. */
typedef struct draft {
    ls_tightening *tightening;
    ls_filter filter;
    ls_conjunct *conjuncts; /* the filter's, with the room that ls_arena_grow expects; or NULL */
    size_t published;       /* so many of them may be in use, and must not change */
    size_t fixed;           /* so many are the base's */
} draft;

void ls_tightening_start(ls_tightening *tightening, bool forgetful) {
    *tightening = (ls_tightening){.forgetful = forgetful};
    ls_mutex_start(&tightening->mutex);
}

void ls_tightening_free(ls_tightening *tightening) {
    for (ls_row_probe *probe = tightening->probes; probe; probe = probe->next) {
        ls_row_probe_close(probe);
    }
    ls_arena_free(&tightening->arena);
    ls_mutex_free(&tightening->mutex);
}

static bool copy_conjuncts(draft *next) {
    const size_t count = next->filter.conjunct_count;
    size_t room = 1;
    while (room < count) {
        room *= 2;
    }
    next->conjuncts = LS_ARENA_NEW(&next->tightening->arena, ls_conjunct, room);
    if (next->conjuncts && count > 0) {
        memcpy(next->conjuncts, next->filter.conjuncts, count * sizeof(ls_conjunct));
    }
    next->filter.conjuncts = next->conjuncts;
    next->published = 0;
    return next->conjuncts != NULL;
}

/* Whether the two differ at most in their values. */
static bool resembles(const ls_expr *a, const ls_expr *b, bool *has_range) {
    bool same = a->kind == b->kind && a->negated == b->negated && a->slot == b->slot &&
                a->count == b->count;
    if (same && a->kind == LS_EXPR_RANGE) {
        *has_range = true;
        return a->range.low.present == b->range.low.present &&
               a->range.high.present == b->range.high.present;
    }
    for (size_t i = 0; same && i < a->count; i++) {
        same = resembles(a->operands[i], b->operands[i], has_range);
    }
    return same;
}

/* Whether `later` can take the place of `earlier`, which it may take in. A top-N on several
 * columns, or with its nulls first, sends an OR that implies the one before. */
static bool supersedes(const draft *next, ls_expr *later, const ls_expr *earlier) {
    bool has_range = false;
    return ls_ranges_merge(later, earlier, false) ||
           (next->tightening->forgetful && later->kind == LS_EXPR_OR &&
            resembles(later, earlier, &has_range) && has_range);
}

/* Gives the number after the last. */
static size_t renumber(ls_expr *expr, size_t number) {
    expr->number = number++;
    for (size_t i = 0; i < expr->count; i++) {
        number = renumber(expr->operands[i], number);
    }
    return number;
}

/* The binder numbers nodes in the order in which they are written. */
static size_t count_nodes(const ls_filter *filter) {
    if (filter->conjunct_count == 0) {
        return 0;
    }
    const ls_expr *last = filter->conjuncts[filter->conjunct_count - 1].expr;
    while (last->count > 0) {
        last = last->operands[last->count - 1];
    }
    return last->number + 1;
}

static bool place(draft *next, ls_conjunct conjunct) {
    ls_filter *filter = &next->filter;
    ls_expr *expr = (ls_expr *)conjunct.expr; /* no reader has seen it yet */
    const size_t count = filter->conjunct_count;
    for (size_t i = count; i-- > next->fixed && count - i <= MOST_SEARCHED;) {
        if (supersedes(next, expr, filter->conjuncts[i].expr)) {
            renumber(expr, filter->conjuncts[i].expr->number);
            if (i < next->published && !copy_conjuncts(next)) {
                return false;
            }
            next->conjuncts[i] = conjunct;
            return true;
        }
    }
    if (!next->conjuncts && !copy_conjuncts(next)) {
        return false;
    }
    next->conjuncts =
        ls_arena_grow(&next->tightening->arena, next->conjuncts, count, sizeof conjunct);
    if (!next->conjuncts) {
        return false;
    }
    next->tightening->node_count = renumber(expr, next->tightening->node_count);
    filter->conjuncts = next->conjuncts;
    next->conjuncts[filter->conjunct_count++] = conjunct;
    return true;
}

static ls_status add(ls_tightening *tightening, const ls_filter *base, const ls_field *schema,
                     const ls_syntax *condition, ls_row_probe *probe, ls_error *error) {
    const ls_filter *latest = tightening->latest;
    draft next = {tightening, latest ? *latest : *base, .fixed = base->conjunct_count};
    next.conjuncts = latest ? (ls_conjunct *)latest->conjuncts : NULL;
    next.published = next.filter.conjunct_count;
    if (!latest) {
        tightening->node_count = count_nodes(base);
    }
    ls_filter added;
    const ls_filter_source source = {.condition = condition, .earlier = &next.filter};
    LS_TRY(ls_filter_bind(&source, schema, &tightening->arena, &added, error));
    if (added.conjunct_count == 0) {
        return LAKESCAN_OK;
    }
    next.filter.columns = added.columns;
    next.filter.column_count = added.column_count;
    for (size_t i = 0; i < added.conjunct_count; i++) {
        LS_TRY_ALLOCATE(place(&next, added.conjuncts[i]), error);
    }
    ls_filter *version = LS_ARENA_NEW(&tightening->arena, ls_filter, 1);
    LS_TRY_ALLOCATE(version, error);
    if (probe) {
        LS_TRY(
            ls_row_probe_set_column(probe, added.columns[added.conjuncts->slots[0]].field, error));
    }
    *version = next.filter;
    tightening->latest = version;
    return LAKESCAN_OK;
}

ls_status ls_tightening_add(ls_tightening *tightening, const ls_filter *base,
                            const ls_field *schema, const ls_syntax *condition, ls_error *error) {
    ls_mutex_lock(&tightening->mutex);
    const ls_status status = add(tightening, base, schema, condition, NULL, error);
    ls_mutex_unlock(&tightening->mutex);
    return status;
}

static ls_status add_probe(ls_tightening *tightening, const ls_filter *base, const ls_field *schema,
                           const ls_syntax *column, const lakescan_probe *callbacks,
                           ls_error *error) {
    ls_row_probe *probe = LS_ARENA_NEW(&tightening->arena, ls_row_probe, 1);
    LS_TRY_ALLOCATE(probe, error);
    *probe = (ls_row_probe){.callbacks = *callbacks, .next = tightening->probes};
    const ls_syntax condition = {LS_SYNTAX_PROBE, .probe = probe, .children = &column, .count = 1};
    LS_TRY(add(tightening, base, schema, &condition, probe, error));
    tightening->probes = probe;
    return LAKESCAN_OK;
}

ls_status ls_tightening_add_probe(ls_tightening *tightening, const ls_filter *base,
                                  const ls_field *schema, const ls_syntax *column,
                                  const lakescan_probe *callbacks, ls_error *error) {
    ls_mutex_lock(&tightening->mutex);
    const ls_status status = add_probe(tightening, base, schema, column, callbacks, error);
    ls_mutex_unlock(&tightening->mutex);
    return status;
}
