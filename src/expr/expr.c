/* What each predicate means for single values. The fast paths and pruning must agree with this. */
#include "expr/expr.h"

#include "column/padding.h"
#include "column/value_text.h"

const char *ls_orders_symbol(unsigned orders) {
    static const char *const SYMBOLS[] = {
        [LS_LESS] = " < ",    [LS_LESS | LS_EQUAL] = " <= ",
        [LS_EQUAL] = " = ",   [LS_LESS | LS_GREATER] = " <> ",
        [LS_GREATER] = " > ", [LS_GREATER | LS_EQUAL] = " >= ",
    };
    assert(orders > 0 && orders < LS_ANY_ORDER);
    return SYMBOLS[orders];
}

bool ls_limit_admits_above(const ls_limit *low, ls_domain domain, ls_value value) {
    return !low->present || ls_value_compare(domain, value, low->value) >= (int)low->strict;
}

bool ls_limit_admits_below(const ls_limit *high, ls_domain domain, ls_value value) {
    return !high->present || ls_value_compare(domain, high->value, value) >= (int)high->strict;
}

bool ls_expr_test(const ls_expr *expr, ls_value value) {
    if (expr->kind == LS_EXPR_LIKE) {
        return ls_like_matches(&expr->like, value.bytes, NULL);
    }
    if (expr->kind == LS_EXPR_IN) {
        const size_t at = ls_set_rank(&expr->set, value);
        return at < expr->set.count &&
               ls_value_compare(expr->set.domain, expr->set.values[at], value) == 0;
    }
    const ls_domain domain = ls_type_domain(expr->type);
    return ls_limit_admits_above(&expr->range.low, domain, value) &&
           ls_limit_admits_below(&expr->range.high, domain, value);
}

static ls_value to_real(ls_type type, ls_value value) {
    return ls_type_domain(type) == LS_DOMAIN_REAL
               ? value
               : (ls_value){.real = ls_decimal_to_double(value.integer, type.scale)};
}

int ls_expr_compare(const ls_expr *expr, ls_value left, ls_value right) {
    const ls_pairing *pairing = &expr->pairing;
    if (pairing->padded) {
        return ls_char_compare(left.bytes, right.bytes);
    }
    if (pairing->domain == LS_DOMAIN_REAL) {
        left = to_real(expr->type, left);
        right = to_real(pairing->type, right);
    } else if (pairing->domain == LS_DOMAIN_INTEGER &&
               pairing->left_factor != pairing->right_factor) {
        /* A product that overflows is beyond the other side, so its sign decides. */
        const int left_sign = left.integer < 0 ? -1 : 1;
        const int right_sign = right.integer < 0 ? -1 : 1;
        if (__builtin_mul_overflow(left.integer, pairing->left_factor, &left.integer)) {
            return left_sign;
        }
        if (__builtin_mul_overflow(right.integer, pairing->right_factor, &right.integer)) {
            return -right_sign;
        }
    }
    return ls_value_compare(pairing->domain, left, right);
}
