#include "base/slab.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "os/pages.h"

struct ls_slab {
    atomic_long references; /* its owner, and one for each piece */
    ls_mapping mapping;
    uint8_t *next; /* where the next piece starts */
    size_t left;   /* bytes from there on */
};

ls_slab *ls_slab_create(size_t size) {
    ls_mapping mapping;
    uint8_t *start = ls_pages_map_huge(size, &mapping);
    if (!start) {
        return NULL;
    }
    ls_slab *slab = malloc(sizeof *slab);
    if (!slab) {
        ls_pages_unmap(mapping);
        return NULL;
    }
    *slab = (ls_slab){1, mapping, start, size};
    return slab;
}

void ls_slab_release(ls_slab *slab) {
    if (slab && atomic_fetch_sub(&slab->references, 1) == 1) {
        ls_pages_unmap(slab->mapping);
        free(slab);
    }
}

void *ls_slab_cut(ls_slab *slab, size_t size) {
    if (!slab || slab->left < size) {
        return NULL;
    }
    atomic_fetch_add_explicit(&slab->references, 1, memory_order_relaxed);
    slab->left -= size;
    slab->next += size;
    return slab->next - size;
}

void ls_slab_give_back(ls_slab *slab, void *piece, size_t size) {
    /* The pages at its two ends stay, being shared with its neighbours. */
    ls_pages_discard(piece, size);
    ls_slab_release(slab);
}
