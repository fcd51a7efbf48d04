/* Memory straight from the system. */
#ifndef LS_OS_PAGES_H
#define LS_OS_PAGES_H

#include <stddef.h>

typedef struct ls_mapping {
    void *start;
    size_t size;
} ls_mapping;

/* Gives `size` bytes within a new mapping, which start at a huge page and ask to be made of them.
 * NULL when memory is out, or where the system has no huge pages to ask for. */
void *ls_pages_map_huge(size_t size, ls_mapping *mapping);
void ls_pages_unmap(ls_mapping mapping);

/* Frees the memory of the pages that lie wholly in a range. Their addresses stay valid. */
void ls_pages_discard(void *start, size_t size);

#endif
