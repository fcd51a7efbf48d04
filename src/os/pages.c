#include "os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef MADV_HUGEPAGE
enum { ADVICE = MADV_HUGEPAGE };
#else
enum { ADVICE = -1 };
#endif

enum { HUGE_PAGE = 2 << 20 };

static size_t distance_to_multiple(const void *address, size_t unit) {
    return (0 - (uintptr_t)address) % unit;
}

void *ls_pages_map_huge(size_t size, ls_mapping *mapping) {
    if (ADVICE < 0) {
        return NULL;
    }
    /* A huge page more makes room for aligning. */
    const size_t mapped = size + HUGE_PAGE;
    char *start = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    *mapping = (ls_mapping){start, mapped};
    start += distance_to_multiple(start, HUGE_PAGE);
    /* If the advice is refused, small pages serve. */
    (void)madvise(start, size, ADVICE);
    return start;
}

void ls_pages_unmap(ls_mapping mapping) {
    munmap(mapping.start, mapping.size);
}

void ls_pages_discard(void *start, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = distance_to_multiple(start, page);
    if (size >= skipped + page) {
        (void)madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
    }
}
