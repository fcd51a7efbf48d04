/* Compiles and matches LIKE patterns. The earliest place for the text after a % leaves the most
 * room for the rest, so the matcher only ever goes back to the last % that it passed. */
#include "expr/like.h"

static bool stands_at(ls_slice text, size_t at, ls_slice part) {
    return text.length - at >= part.length &&
           (part.length == 0 || memcmp(text.data + at, part.data, part.length) == 0);
}

static ls_like_shape shape_of(const ls_like_piece *pieces, size_t count) {
    if (pieces[0].skipped || count > 2) {
        return LS_LIKE_GENERAL;
    }
    if (count == 1) {
        return pieces[0].floating ? LS_LIKE_SUFFIX : LS_LIKE_EXACT;
    }
    if (pieces[1].skipped || pieces[1].literal.length > 0) {
        return LS_LIKE_GENERAL;
    }
    return pieces[0].floating ? LS_LIKE_CONTAINS : LS_LIKE_PREFIX;
}

ls_status ls_like_compile(ls_slice pattern, ls_slice escape, bool characters, ls_arena *arena,
                          ls_like *like, ls_error *error) {
    char *literals = LS_ARENA_NEW(arena, char, pattern.length);
    ls_like_piece *pieces = LS_ARENA_NEW(arena, ls_like_piece, 1);
    LS_TRY_ALLOCATE(literals && pieces, error);
    size_t count = 1;
    pieces[0].literal.data = literals;
    for (size_t at = 0; at < pattern.length;) {
        size_t length = 1;
        if (escape.length > 0 && stands_at(pattern, at, escape)) {
            at += escape.length;
            if (stands_at(pattern, at, escape)) {
                length = escape.length;
            } else if (at == pattern.length ||
                       (pattern.data[at] != '%' && pattern.data[at] != '_')) {
                return LS_INVALID(error,
                                  "in the pattern '%.*s', the escape character must come before "
                                  "%%, _ or itself",
                                  LS_SLICE_SHOWN(pattern));
            }
        } else if (pattern.data[at] == '%' || pattern.data[at] == '_') {
            if (pieces[count - 1].literal.length > 0) {
                pieces = ls_arena_grow(arena, pieces, count, sizeof *pieces);
                LS_TRY_ALLOCATE(pieces, error);
                pieces[count++] = (ls_like_piece){.literal.data = literals};
            }
            pieces[count - 1].floating |= pattern.data[at] == '%';
            pieces[count - 1].skipped += pattern.data[at] == '_';
            at++;
            continue;
        }
        memcpy(literals, pattern.data + at, length);
        pieces[count - 1].literal.length += length;
        literals += length;
        at += length;
    }
    *like = (ls_like){pieces, count, shape_of(pieces, count), characters};
    return LAKESCAN_OK;
}

void ls_like_escape(ls_slice literal, ls_text *out) {
    for (size_t i = 0; i < literal.length; i++) {
        const char letter = literal.data[i];
        ls_text_add(out, letter && strchr("%_" LS_LIKE_ESCAPE, letter) ? LS_LIKE_ESCAPE : "");
        ls_text_append(out, &letter, 1);
    }
}

static bool skip(const ls_like *like, ls_slice text, size_t count, size_t *at) {
    for (; count > 0 && *at < text.length; count--) {
        do {
            ++*at;
        } while (like->characters && *at < text.length && (text.data[*at] & 0xC0) == 0x80);
    }
    return count == 0;
}

/* Matches from piece `*index` up to the next floating one, or else to the end of the text. */
static bool match_anchored(const ls_like *like, ls_slice text, size_t *index, size_t *at) {
    for (; *index < like->count && !like->pieces[*index].floating; ++*index) {
        const ls_like_piece *piece = &like->pieces[*index];
        if (!skip(like, text, piece->skipped, at) || !stands_at(text, *at, piece->literal)) {
            return false;
        }
        *at += piece->literal.length;
    }
    return *index < like->count || *at == text.length;
}

static const char *find(const ls_kernels *kernels, const char *text, size_t length, ls_slice part) {
    if (!kernels) {
        return memmem(text, length, part.data, part.length);
    }
    const size_t at =
        kernels->find((const uint8_t *)text, length, (const uint8_t *)part.data, part.length);
    return at < length ? text + at : NULL;
}

/* Places the floating piece `*index`, and the anchored ones after it, as early as they fit. */
static bool match_floating(const ls_like *like, ls_slice text, const ls_kernels *kernels,
                           size_t *index, size_t *at) {
    const size_t after = *index + 1;
    const ls_slice literal = like->pieces[*index].literal;
    if (!skip(like, text, like->pieces[*index].skipped, at) || text.length - *at < literal.length) {
        return false;
    }
    if (after == like->count) {
        *index = after;
        return stands_at(text, text.length - literal.length, literal);
    }
    for (size_t from = *at;; from++) {
        const char *found = find(kernels, text.data + from, text.length - from, literal);
        if (!found) {
            return false;
        }
        from = (size_t)(found - text.data);
        *index = after;
        *at = from + literal.length;
        if (match_anchored(like, text, index, at)) {
            return true;
        }
    }
}

bool ls_like_matches(const ls_like *like, ls_slice text, const ls_kernels *kernels) {
    size_t index = 0;
    size_t at = 0;
    bool matched = match_anchored(like, text, &index, &at);
    while (matched && index < like->count) {
        matched = match_floating(like, text, kernels, &index, &at);
    }
    return matched;
}
