#include "store/paging.h"

#include "base/hash_table.h"

enum { MOST_EMPTY_PAGES = 10000 };

ls_status ls_paging_follow(ls_paging *paging, ls_slice token, bool empty, ls_error *error) {
    const uint64_t hash = ls_hash(token);
    if (paging->pages > 0 && hash == paging->mark) {
        return LS_FAIL(error, LAKESCAN_IO, "the listing repeats a page");
    }
    /* Brent's method: the mark moves at each power of two, so it outlasts any cycle. */
    paging->pages++;
    if ((paging->pages & (paging->pages - 1)) == 0) {
        paging->mark = hash;
    }
    paging->empty_pages = empty ? paging->empty_pages + 1 : 0;
    return paging->empty_pages > MOST_EMPTY_PAGES
               ? LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                         "the listing has more than the limit of %d empty pages in a row",
                         MOST_EMPTY_PAGES)
               : LAKESCAN_OK;
}
