/* LIKE patterns. Matching takes at most the text's length times the pattern's. */
#ifndef LS_EXPR_LIKE_H
#define LS_EXPR_LIKE_H

#include "base/arena.h"
#include "simd/kernels.h"

/* A run of wildcards, whose order does not matter, and the text after it. */
typedef struct ls_like_piece {
    size_t skipped;   /* how many are _ */
    bool floating;    /* one of them is % */
    ls_slice literal; /* without escapes; only the last piece's can be empty */
} ls_like_piece;

typedef enum ls_like_shape {
    LS_LIKE_EXACT,    /* abc */
    LS_LIKE_PREFIX,   /* abc% */
    LS_LIKE_SUFFIX,   /* %abc, and a lone % */
    LS_LIKE_CONTAINS, /* %abc% */
    LS_LIKE_GENERAL
} ls_like_shape;

typedef struct ls_like {
    const ls_like_piece *pieces; /* unless the shape is general, the first has all the text */
    size_t count;                /* entries in `pieces`; at least one */
    ls_like_shape shape;         /* which fast path applies */
    bool characters;             /* _ is a UTF-8 character, not a byte */
} ls_like;

/* `escape` is one character, or empty for none. The result lives in `arena`. */
ls_status ls_like_compile(ls_slice pattern, ls_slice escape, bool characters, ls_arena *arena,
                          ls_like *like, ls_error *error);

/* `kernels` make it faster, but need padding after the text. They may be NULL. */
bool ls_like_matches(const ls_like *like, ls_slice text, const ls_kernels *kernels);

#define LS_LIKE_ESCAPE "!"

/* Appends a pattern that matches just `literal`, given that escape character. */
void ls_like_escape(ls_slice literal, ls_text *out);

/* What every match starts with; it may be empty. */
static inline ls_slice ls_like_prefix(const ls_like *like) {
    const ls_like_piece *first = &like->pieces[0];
    return first->floating || first->skipped ? (ls_slice){"", 0} : first->literal;
}

#endif
