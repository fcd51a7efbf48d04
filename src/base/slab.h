/* Memory in huge pages, handed out in pieces.
 *
 * One huge page is mapped and cleared in the time of about fifty small ones, and spares the TLB.
 * A slab is only ever cut further: the pool above it does the reusing. A piece that is given back
 * returns to the system at once, so a survivor pins address space but no memory. */
#ifndef LS_BASE_SLAB_H
#define LS_BASE_SLAB_H

#include <stddef.h>

typedef struct ls_slab ls_slab;

/* NULL when memory is out, or where the system has no huge pages to ask for. */
ls_slab *ls_slab_create(size_t size);

/* Accepts NULL. The owner and each piece hold a reference. */
void ls_slab_release(ls_slab *slab);

/* One thread at a time. NULL if the slab is NULL or has too little left. `size` is a multiple of
 * 64, and so is the address. */
void *ls_slab_cut(ls_slab *slab, size_t size);

/* Frees the piece's memory and drops its reference, from any thread. */
void ls_slab_give_back(ls_slab *slab, void *piece, size_t size);

#endif
