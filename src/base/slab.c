#include "base/slab.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef MADV_HUGEPAGE
enum { ADVICE = MADV_HUGEPAGE };
#else
enum { ADVICE = -1 };
#endif

enum { HUGE_PAGE = 2 << 20 };

struct ls_slab {
    atomic_long references; /* its owner, and one for each piece */
    uint8_t *mapping;       /* a huge page longer than asked for, to make room for aligning */
    size_t mapped;          /* its length */
    uint8_t *next;          /* where the next piece starts */
    size_t left;            /* bytes from there on */
};

static uint8_t *aligned_up(uint8_t *address, size_t unit) {
    return address + (0 - (uintptr_t)address) % unit;
}

ls_slab *ls_slab_create(size_t size) {
    const size_t mapped = size + HUGE_PAGE;
    ls_slab *slab = ADVICE >= 0 ? malloc(sizeof *slab) : NULL;
    void *mapping =
        slab ? mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
             : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        free(slab);
        return NULL;
    }
    *slab = (ls_slab){1, mapping, mapped, aligned_up(mapping, HUGE_PAGE), size};
    /* If the advice is refused, small pages serve. */
    (void)madvise(slab->next, size, ADVICE);
    return slab;
}

void ls_slab_release(ls_slab *slab) {
    if (slab && atomic_fetch_sub(&slab->references, 1) == 1) {
        munmap(slab->mapping, slab->mapped);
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
    /* The pages at its two ends are shared with its neighbours. */
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *first = aligned_up(piece, page);
    const size_t skipped = (size_t)(first - (uint8_t *)piece);
    if (size >= skipped + page) {
        (void)madvise(first, (size - skipped) / page * page, MADV_DONTNEED);
    }
    ls_slab_release(slab);
}
