/* Simplifies ANDs and ORs. An AND of ranges is their intersection, and an OR of negated ranges is
 * the negated intersection; a range with one end can be written either way. */
#include "expr/junction.h"

static bool can_have_sign(const ls_expr *expr, bool negated) {
    return expr->kind == LS_EXPR_RANGE &&
           (expr->negated == negated || !expr->range.low.present || !expr->range.high.present);
}

/* The range that means the same as `expr` when it is negated or not, as asked. */
static ls_range range_with_sign(const ls_expr *expr, bool negated) {
    if (expr->negated == negated) {
        return expr->range;
    }
    ls_range opposite = {.low = expr->range.high, .high = expr->range.low};
    opposite.low.strict = !opposite.low.strict;
    opposite.high.strict = !opposite.high.strict;
    return opposite;
}

bool ls_ranges_merge(ls_expr *into, const ls_expr *other, bool negated) {
    if (!can_have_sign(into, negated) || !can_have_sign(other, negated) ||
        into->slot != other->slot) {
        return false;
    }
    const ls_domain domain = ls_type_domain(into->type);
    const ls_range added = range_with_sign(other, negated);
    ls_range range = range_with_sign(into, negated);
    if (added.low.present && ls_limit_admits_above(&range.low, domain, added.low.value)) {
        range.low = added.low;
    }
    if (added.high.present && ls_limit_admits_below(&range.high, domain, added.high.value)) {
        range.high = added.high;
    }
    into->range = range;
    into->negated = negated;
    return true;
}

ls_status ls_junction_add(ls_junction *junction, ls_expr *operand, ls_arena *arena,
                          ls_error *error) {
    if (operand->kind == junction->kind) {
        for (size_t i = 0; i < operand->count; i++) {
            LS_TRY(ls_junction_add(junction, operand->operands[i], arena, error));
        }
    } else if (ls_expr_is_junction(operand) && operand->count == 0) {
        junction->decisive = operand;
    } else if (junction->count == 0 || !ls_ranges_merge(junction->operands[junction->count - 1],
                                                        operand, junction->kind == LS_EXPR_OR)) {
        junction->operands =
            ls_arena_grow(arena, junction->operands, junction->count, sizeof operand);
        LS_TRY_ALLOCATE(junction->operands, error);
        junction->operands[junction->count++] = operand;
    }
    return LAKESCAN_OK;
}

ls_status ls_junction_finish(const ls_junction *junction, ls_arena *arena, ls_expr **out,
                             ls_error *error) {
    if (junction->decisive || junction->count == 1) {
        *out = junction->decisive ? junction->decisive : junction->operands[0];
        return LAKESCAN_OK;
    }
    *out = LS_ARENA_NEW(arena, ls_expr, 1);
    LS_TRY_ALLOCATE(*out, error);
    **out = (ls_expr){.kind = junction->kind,
                      .slot = LS_NO_SLOT,
                      .operands = junction->operands,
                      .count = junction->count};
    return LAKESCAN_OK;
}
