/* Buffers, the pool that recycles them, and the accounts that they are charged to.
 *
 * A fresh page costs more than decoding into it, so buffers are recycled unzeroed. Each is aligned
 * to 64 bytes and followed by LS_PADDING bytes that kernels may read and overwrite. A buffer keeps
 * its pool alive, so an exported batch can outlive everything else. */
#ifndef LS_BASE_MEMORY_H
#define LS_BASE_MEMORY_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"
#include "base/gauge.h"

enum { LS_PADDING = 128 };

typedef struct ls_pool ls_pool;

/* `limit` is the budget of all accounts together. It is advice to those who can wait; the pool
 * itself refuses nothing. NULL when memory is out. */
ls_pool *ls_pool_create(int64_t limit, int64_t most_cached);
void ls_pool_release(ls_pool *pool);
int64_t ls_pool_limit(const ls_pool *pool);
int64_t ls_pool_charged_exactly(const ls_pool *pool);

/* These two are quick, but lag by up to LS_GAUGE_STEP for each processor. */
int64_t ls_pool_charged(const ls_pool *pool);
bool ls_pool_over_limit(const ls_pool *pool);

/* What one scan holds. It must outlive every buffer that is still charged to it, and its pool
 * must outlive it. */
typedef struct ls_account {
    ls_pool *pool;         /* where its buffers come from */
    ls_gauge held;         /* bytes charged now */
    _Atomic int64_t *peak; /* raised to the most ever charged; may be NULL */
} ls_account;

/* Adds memory that is in no buffer; a negative amount takes it off again. */
void ls_account_charge(ls_account *account, int64_t bytes);

typedef struct ls_buffer {
    uint8_t *data;                 /* `capacity` bytes, then the padding */
    size_t capacity;               /* at least what was asked for */
    atomic_int references;         /* only a sole owner may write */
    _Atomic(ls_account *) account; /* NULL once it has left the budget */
    ls_pool *pool;                 /* where it returns to; retained once it has left the budget */
    struct ls_slab *slab;          /* what it is a piece of; NULL if it is from malloc */
    struct ls_buffer *next;        /* links the pool's idle buffers */
} ls_buffer;

ls_status ls_buffer_create(ls_account *account, size_t size, ls_buffer **buffer, ls_error *error);

/* Makes `*buffer`, which may be NULL, hold at least `size` bytes, keeping its first `kept`. */
ls_status ls_buffer_grow(ls_account *account, ls_buffer **buffer, size_t size, size_t kept,
                         ls_error *error);

static inline ls_status ls_buffer_reserve(ls_account *account, ls_buffer **buffer, size_t size,
                                          size_t kept, ls_error *error) {
    return *buffer && (*buffer)->capacity >= size
               ? LAKESCAN_OK
               : ls_buffer_grow(account, buffer, size, kept, error);
}

/* These accept NULL. */
ls_buffer *ls_buffer_retain(ls_buffer *buffer);
void ls_buffer_release(ls_buffer *buffer);
void ls_buffer_leave_budget(ls_buffer *buffer);

/* Releases `*buffer` and forgets it. */
static inline void ls_buffer_drop(ls_buffer **buffer) {
    ls_buffer_release(*buffer);
    *buffer = NULL;
}

/* The buffer's bytes as an array of `type`. */
#define LS_BUFFER_AS(buffer, type) ((type *)(void *)(buffer)->data)

#endif
