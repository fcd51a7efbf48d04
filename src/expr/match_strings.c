/* Fast paths for strings and binaries. Lengths and the first eight bytes, which the padding lets
 * us load at once, settle most rows without a call. */
#include "expr/match.h"

#include "simd/kernels.h"

/* Up to here, comparing with each value beats hashing. */
enum { MOST_COMPARED = 4 };

/* A literal, prepared for comparing. */
typedef struct probe {
    ls_slice bytes; /* the literal */
    uint64_t head;  /* its first eight bytes, with zeros past its end */
    uint64_t mask;  /* the bits of `head` that it fills */
} probe;

static inline uint64_t head_mask(size_t length) {
    return length >= 8 ? ~0ULL : (1ULL << (8 * length)) - 1;
}

static inline uint64_t load_head(const char *padded) {
    uint64_t head;
    memcpy(&head, padded, sizeof head);
    return head;
}

static probe probe_of(ls_slice bytes) {
    probe made = {.bytes = bytes, .mask = head_mask(bytes.length)};
    if (bytes.length > 0) {
        memcpy(&made.head, bytes.data, LS_MIN(bytes.length, sizeof made.head));
    }
    return made;
}

/* Whether the literal stands at `at`; its bytes there are looked at only if it `fits`. */
static inline bool stands_at(const probe *literal, const char *at, bool fits) {
    const bool head = fits & ((load_head(at) & literal->mask) == literal->head);
    if (literal->bytes.length <= 8) {
        return head;
    }
    return head && memcmp(at + 8, literal->bytes.data + 8, literal->bytes.length - 8) == 0;
}

static inline bool equals(ls_slice text, const probe *literal) {
    return stands_at(literal, text.data, text.length == literal->bytes.length);
}

static inline bool starts_with(ls_slice text, const probe *literal) {
    return stands_at(literal, text.data, text.length >= literal->bytes.length);
}

static inline bool ends_with(ls_slice text, const probe *literal) {
    const bool fits = text.length >= literal->bytes.length;
    return stands_at(literal, text.data + (fits ? text.length - literal->bytes.length : 0), fits);
}

static inline bool equals_any(ls_slice text, const probe *literals, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= equals(text, &literals[i]);
    }
    return found;
}

static inline int compare(ls_slice text, const probe *literal) {
    const uint64_t head = load_head(text.data) & head_mask(text.length);
    if (head == literal->head) {
        return ls_slice_compare(text, literal->bytes);
    }
    return __builtin_bswap64(head) < __builtin_bswap64(literal->head) ? -1 : 1;
}

static inline bool is_within(ls_slice text, const ls_range *range, const probe *low,
                             const probe *high) {
    const bool above = !range->low.present || compare(text, low) >= (int)range->low.strict;
    const bool below = !range->high.present || compare(text, high) <= -(int)range->high.strict;
    return above && below;
}

static ls_slice longest_literal(const ls_like *like) {
    ls_slice longest = ls_slice_of("");
    for (size_t i = 0; i < like->count; i++) {
        const ls_slice literal = like->pieces[i].literal;
        longest = literal.length > longest.length ? literal : longest;
    }
    return longest;
}

/* One search runs across all rows, so rows without the literal cost no call of their own. */
static void match_by_search(const ls_kernels *kernels, const ls_like *like, ls_slice literal,
                            const ls_array *array, size_t rows, uint64_t *out) {
    enum { STRIDE = 16 };
    const int32_t *offsets = ls_array_offsets(array);
    const size_t end = (size_t)offsets[rows];
    ls_bits_fill(out, rows, false);
    for (size_t row = 0; row < rows; row++) {
        const size_t from = (size_t)offsets[row];
        const size_t found = from + kernels->find(array->values->data + from, end - from,
                                                  (const uint8_t *)literal.data, literal.length);
        if (found == end) {
            return;
        }
        while (row + STRIDE < rows && (size_t)offsets[row + STRIDE] <= found) {
            row += STRIDE;
        }
        while ((size_t)offsets[row + 1] <= found) {
            row++;
        }
        if (found + literal.length <= (size_t)offsets[row + 1] &&
            (like->shape == LS_LIKE_CONTAINS ||
             ls_like_matches(like, ls_array_bytes(array, row), kernels))) {
            ls_bits_set(out, row);
        }
    }
}

static void match_like(const ls_kernels *kernels, const ls_like *like, const ls_array *array,
                       size_t rows, uint64_t *out) {
    const probe literal = probe_of(longest_literal(like));
    if (like->shape == LS_LIKE_PREFIX) {
        LS_FILL_BITS(out, rows, starts_with(ls_array_bytes(array, row), &literal))
    } else if (like->shape == LS_LIKE_SUFFIX) {
        LS_FILL_BITS(out, rows, ends_with(ls_array_bytes(array, row), &literal))
    } else if (literal.bytes.length > 0) {
        match_by_search(kernels, like, literal.bytes, array, rows, out);
    } else {
        LS_FILL_BITS(out, rows, ls_like_matches(like, ls_array_bytes(array, row), kernels))
    }
}

static void match_set(const ls_set *set, const ls_array *array, size_t rows, uint64_t *out) {
    if (set->count > MOST_COMPARED) {
        ls_set_match(set, array, rows, out);
        return;
    }
    probe literals[MOST_COMPARED];
    for (size_t i = 0; i < set->count; i++) {
        literals[i] = probe_of(set->values[i].bytes);
    }
    if (set->count == 1) {
        LS_FILL_BITS(out, rows, equals(ls_array_bytes(array, row), &literals[0]))
    } else {
        LS_FILL_BITS(out, rows, equals_any(ls_array_bytes(array, row), literals, set->count))
    }
}

static probe probe_of_limit(const ls_limit *limit) {
    return probe_of(limit->present ? limit->value.bytes : ls_slice_of(""));
}

void ls_match_strings(const ls_runtime *runtime, const ls_expr *expr, const ls_array *array,
                      size_t rows, uint64_t *out) {
    if (expr->kind == LS_EXPR_LIKE) {
        match_like(runtime->kernels, &expr->like, array, rows, out);
    } else if (expr->kind == LS_EXPR_IN) {
        match_set(&expr->set, array, rows, out);
    } else {
        const probe low = probe_of_limit(&expr->range.low);
        const probe high = probe_of_limit(&expr->range.high);
        LS_FILL_BITS(out, rows, is_within(ls_array_bytes(array, row), &expr->range, &low, &high))
    }
}

/* ---- One column against another ---- */

/* The values of a plain or dictionary array. */
typedef struct strings {
    const uint32_t *codes;  /* NULL for a plain array */
    const int32_t *offsets; /* NULL for fixeds */
    const char *bytes;
    size_t width; /* of a fixed */
} strings;

static strings strings_of(const ls_array *array) {
    const ls_array *plain = array->dictionary ? array->dictionary : array;
    return (strings){array->dictionary ? ls_array_codes(array) : NULL,
                     plain->offsets ? ls_array_offsets(plain) : NULL,
                     (const char *)plain->values->data, ls_type_width(array->type)};
}

static inline ls_slice string_at(const strings *from, size_t row) {
    const size_t at = from->codes ? from->codes[row] : row;
    return from->offsets ? (ls_slice){from->bytes + from->offsets[at],
                                      (size_t)(from->offsets[at + 1] - from->offsets[at])}
                         : (ls_slice){from->bytes + at * from->width, from->width};
}

static inline bool are_equal(ls_slice a, ls_slice b) {
    const uint64_t difference = (load_head(a.data) ^ load_head(b.data)) & head_mask(a.length);
    const bool alike = (a.length == b.length) & (difference == 0);
    return (alike & (a.length > 8)) ? memcmp(a.data, b.data, a.length) == 0 : alike;
}

static inline bool is_below(ls_slice a, ls_slice b) {
    const uint64_t left = __builtin_bswap64(load_head(a.data) & head_mask(a.length));
    const uint64_t right = __builtin_bswap64(load_head(b.data) & head_mask(b.length));
    if ((left == right) & (LS_MIN(a.length, b.length) > 8)) {
        return ls_slice_compare(a, b) < 0;
    }
    return (left < right) | ((left == right) & (a.length < b.length));
}

void ls_match_string_columns(ls_order order, const ls_array *left, const ls_array *right,
                             size_t rows, uint64_t *out) {
    const strings a = strings_of(order == LS_GREATER ? right : left);
    const strings b = strings_of(order == LS_GREATER ? left : right);
    if (order == LS_EQUAL) {
        LS_FILL_BITS(out, rows, are_equal(string_at(&a, row), string_at(&b, row)))
    } else {
        LS_FILL_BITS(out, rows, is_below(string_at(&a, row), string_at(&b, row)))
    }
}
