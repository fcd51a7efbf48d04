#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, FIRST_BLOCK = 1024 - 32, LARGEST_BLOCK = 1 << 20 };

struct ls_arena_block {
    struct ls_arena_block *older; /* the block before this one */
    size_t capacity;              /* bytes in `data` */
    alignas(ALIGNMENT) char data[];
};

static void *take(ls_arena *arena, size_t bytes) {
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->block || arena->block->capacity - arena->used < bytes) {
        const size_t usual =
            arena->block ? LS_MIN(arena->block->capacity * 2, LARGEST_BLOCK) : FIRST_BLOCK;
        const size_t capacity = LS_MAX(bytes, usual);
        struct ls_arena_block *block = malloc(sizeof *block + capacity);
        if (!block) {
            return NULL;
        }
        block->older = arena->block;
        block->capacity = capacity;
        *arena = (ls_arena){.block = block};
    }
    void *memory = arena->block->data + arena->used;
    arena->used += bytes;
    return memory;
}

void *ls_arena_allocate(ls_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        return NULL;
    }
    void *memory = take(arena, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

size_t ls_arena_bytes(const ls_arena *arena) {
    size_t bytes = 0;
    for (const struct ls_arena_block *block = arena->block; block; block = block->older) {
        bytes += sizeof *block + block->capacity;
    }
    return bytes;
}

char *ls_arena_copy(ls_arena *arena, ls_slice slice) {
    char *copy = take(arena, slice.length + 1);
    if (copy) {
        if (slice.length > 0) {
            memcpy(copy, slice.data, slice.length);
        }
        copy[slice.length] = '\0';
    }
    return copy;
}

char *ls_arena_adopt(ls_arena *arena, ls_text *text) {
    char *copy = text->failed ? NULL : ls_arena_copy(arena, ls_text_slice(text));
    ls_text_free(text);
    return copy;
}

char *ls_arena_format(ls_arena *arena, const char *format, ...) {
    ls_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    ls_text_format_list(&text, format, arguments);
    va_end(arguments);
    return ls_arena_adopt(arena, &text);
}

void *ls_arena_grow(ls_arena *arena, void *items, size_t count, size_t size) {
    /* The capacity is implied: the next power of two. */
    if ((count & (count - 1)) != 0) {
        return items;
    }
    void *larger = ls_arena_allocate(arena, count ? count * 2 : 1, size);
    return larger && count ? memcpy(larger, items, count * size) : larger;
}

static void free_blocks(struct ls_arena_block *block) {
    while (block) {
        struct ls_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void ls_arena_reset(ls_arena *arena) {
    if (arena->block) {
        free_blocks(arena->block->older);
        arena->block->older = NULL;
    }
    arena->used = 0;
}

void ls_arena_free(ls_arena *arena) {
    free_blocks(arena->block);
    *arena = (ls_arena){0};
}
