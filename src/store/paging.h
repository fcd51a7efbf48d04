/* Notices a server whose pages never end. */
#ifndef LS_STORE_PAGING_H
#define LS_STORE_PAGING_H

#include "base/text.h"

/* Start from zero. */
typedef struct ls_paging {
    size_t pages;
    size_t empty_pages; /* in a row */
    uint64_t mark;      /* the hash of an earlier token, which a cycle comes back to */
} ls_paging;

/* Call before following `token`, with whether the page that gave it was empty. */
ls_status ls_paging_follow(ls_paging *paging, ls_slice token, bool empty, ls_error *error);

#endif
