/* Many small objects that die together. Start from {0}. Not for sharing between threads. */
#ifndef LS_BASE_ARENA_H
#define LS_BASE_ARENA_H

#include "base/text.h"

typedef struct ls_arena {
    struct ls_arena_block *block; /* the newest block, which links to the older ones */
    size_t used;                  /* bytes taken from the newest block */
} ls_arena;

/* Zeroed room for `count` objects, aligned for any type. NULL only when memory is out. */
void *ls_arena_allocate(ls_arena *arena, size_t count, size_t size);

#define LS_ARENA_NEW(arena, type, count) ((type *)ls_arena_allocate((arena), (count), sizeof(type)))

/* A copy that ends with a zero. */
char *ls_arena_copy(ls_arena *arena, ls_slice slice);

/* A copy of the text, or NULL if it had failed. Frees the text either way. */
char *ls_arena_adopt(ls_arena *arena, ls_text *text);

char *ls_arena_format(ls_arena *arena, const char *format, ...) LS_PRINTF(2);

/* Makes room for one more in an array of `count` items that only this function has allocated.
 * Returns the array, which may have moved. */
void *ls_arena_grow(ls_arena *arena, void *items, size_t count, size_t size);

/* Forgets every object and keeps the newest block for the next ones. */
void ls_arena_reset(ls_arena *arena);
void ls_arena_free(ls_arena *arena);

/* The memory that it holds. */
size_t ls_arena_bytes(const ls_arena *arena);

#endif
