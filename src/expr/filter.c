/* Binds a filter's texts, splits their AND into conjuncts, and gives slots to the columns that are
 * still read once constants have been folded. */
#include "expr/filter.h"

#include "expr/bind.h"
#include "expr/junction.h"

/* What has become of one of the binder's columns. */
typedef struct column_use {
    size_t slot;           /* its slot, once `listed_by` is set */
    const void *listed_by; /* the last conjunct that read it, or NULL */
} column_use;

typedef struct layout_state {
    ls_binder *binder;         /* has the columns, arenas and error */
    column_use *uses;          /* one for each of the binder's columns */
    ls_filter_column *columns; /* the filter's, in scratch memory with room for all */
    size_t column_count;       /* entries in `columns` */
    size_t earlier_count;      /* those of them that an earlier filter had */
    bool changed;              /* they are no longer just that filter's */
    size_t node_count;         /* nodes numbered so far */
    ls_conjunct *conjunct;     /* the one being walked */
    size_t *slots;             /* its slots */
} layout_state;

static ls_status add_column(layout_state *layout, const ls_scope *scope, size_t *slot) {
    for (*slot = 0; *slot < layout->earlier_count; ++*slot) {
        if (layout->columns[*slot].field == scope->field) {
            return LAKESCAN_OK;
        }
    }
    *slot = layout->column_count;
    layout->changed = true;
    size_t depth = 0;
    for (const ls_scope *above = scope; above->parent; above = above->parent) {
        depth++;
    }
    const ls_field **path = LS_ARENA_NEW(layout->binder->arena, const ls_field *, depth);
    LS_TRY_ALLOCATE(path, layout->binder->error);
    layout->columns[layout->column_count++] =
        (ls_filter_column){.path = path, .depth = depth, .field = scope->field};
    for (; scope->parent; scope = scope->parent) {
        path[--depth] = scope->field;
    }
    return LAKESCAN_OK;
}

/* Turns a place among the binder's columns into a slot, which the conjunct then lists. */
static ls_status assign_slot(layout_state *layout, size_t *slot) {
    ls_binder *binder = layout->binder;
    ls_conjunct *conjunct = layout->conjunct;
    column_use *use = &layout->uses[*slot];
    if (!use->listed_by) {
        LS_TRY(add_column(layout, binder->columns[*slot], &use->slot));
    }
    if (use->listed_by != conjunct) {
        use->listed_by = conjunct;
        layout->slots =
            ls_arena_grow(binder->arena, layout->slots, conjunct->slot_count, sizeof(size_t));
        LS_TRY_ALLOCATE(layout->slots, binder->error);
        layout->slots[conjunct->slot_count++] = use->slot;
    }
    *slot = use->slot;
    return LAKESCAN_OK;
}

static ls_status walk(layout_state *layout, ls_expr *expr) {
    expr->number = layout->node_count++;
    if (!ls_expr_is_junction(expr)) {
        LS_TRY(assign_slot(layout, &expr->slot));
        ls_filter_column *column = &layout->columns[expr->slot];
        if (expr->kind == LS_EXPR_IN && !expr->negated &&
            expr->set.count <= LS_MOST_PROBED_VALUES) {
            layout->changed |= !column->wants_probe;
            column->wants_probe = true;
        }
        return expr->kind == LS_EXPR_COLUMNS ? assign_slot(layout, &expr->pairing.slot)
                                             : LAKESCAN_OK;
    }
    for (size_t i = 0; i < expr->count; i++) {
        ls_expr *operand = expr->operands[i];
        LS_TRY(walk(layout, operand));
        const bool same =
            ls_expr_has_one_column(operand) && (i == 0 || operand->slot == expr->slot);
        expr->slot = same ? operand->slot : LS_NO_SLOT;
        expr->type = operand->type;
    }
    return LAKESCAN_OK;
}

static ls_filter_column *copy_columns(const ls_filter_column *columns, size_t count, size_t room,
                                      ls_arena *arena) {
    ls_filter_column *copy = LS_ARENA_NEW(arena, ls_filter_column, room);
    return copy && count > 0 ? memcpy(copy, columns, count * sizeof *copy) : copy;
}

static ls_status lay_out(ls_binder *binder, const ls_filter *earlier, ls_expr *const *operands,
                         size_t count, ls_filter *filter) {
    ls_conjunct *conjuncts = LS_ARENA_NEW(binder->arena, ls_conjunct, count);
    layout_state layout = {
        .binder = binder,
        .uses = LS_ARENA_NEW(&binder->scratch, column_use, binder->column_count),
        .columns = copy_columns(earlier->columns, earlier->column_count,
                                earlier->column_count + binder->column_count, &binder->scratch),
        .column_count = earlier->column_count,
        .earlier_count = earlier->column_count,
        .changed = !earlier->columns,
    };
    LS_TRY_ALLOCATE(conjuncts && layout.uses && layout.columns, binder->error);
    for (size_t i = 0; i < count; i++) {
        layout.conjunct = &conjuncts[i];
        layout.slots = NULL;
        LS_TRY(walk(&layout, operands[i]));
        conjuncts[i].expr = operands[i];
        conjuncts[i].slots = layout.slots;
    }
    const ls_filter_column *columns =
        layout.changed
            ? copy_columns(layout.columns, layout.column_count, layout.column_count, binder->arena)
            : earlier->columns;
    LS_TRY_ALLOCATE(columns, binder->error);
    *filter = (ls_filter){columns, layout.column_count, conjuncts, count};
    return LAKESCAN_OK;
}

static ls_status add_condition(ls_binder *binder, const ls_syntax *condition, ls_junction *all) {
    ls_expr *expr;
    LS_TRY(ls_bind(binder, condition, &expr));
    return ls_junction_add(all, expr, &binder->scratch, binder->error);
}

static ls_status bind_source(ls_binder *binder, const ls_filter_source *source, ls_filter *filter) {
    static const ls_filter NONE = {0};
    const ls_filter *earlier = source->earlier ? source->earlier : &NONE;
    ls_junction all = {.kind = LS_EXPR_AND};
    for (size_t i = 0; i < source->text_count; i++) {
        if (source->texts[i]) {
            const ls_syntax *syntax;
            LS_TRY(ls_syntax_parse(source->texts[i], &binder->scratch, &syntax, binder->error));
            LS_TRY(add_condition(binder, syntax, &all));
        }
    }
    if (source->condition) {
        LS_TRY(add_condition(binder, source->condition, &all));
    }
    return all.decisive ? lay_out(binder, earlier, &all.decisive, 1, filter)
                        : lay_out(binder, earlier, all.operands, all.count, filter);
}

ls_status ls_filter_bind(const ls_filter_source *source, const ls_field *schema, ls_arena *arena,
                         ls_filter *filter, ls_error *error) {
    ls_binder binder = {
        .root.field = schema, .arena = arena, .provisional = source->provisional, .error = error};
    *filter = (ls_filter){0};
    const ls_status status = bind_source(&binder, source, filter);
    ls_arena_free(&binder.scratch);
    return status;
}
