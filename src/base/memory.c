/* The buffer pool. Sizes round up to one of four classes per power of two, so at most a fifth of a
 * buffer is slack. A buffer is charged to an account, then perhaps out of the budget, then idle.
 *
 * Invariants. An idle buffer has no references and no account, and is on a stack of its own class,
 * the warmest on top. `cached` is the capacity of them all. They take no more than the limit has
 * room for, beyond a small share.
 *
 * No thread ever waits here: the holder of a lock may have lost its processor, or be gone after a
 * fork. So each class has several stacks, and a thread that finds one locked goes on to the next.
 * It starts with its own processor's, so that cores seldom touch the same memory.
 */
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/slab.h"
#include "os/thread.h"

#if defined(__SANITIZE_ADDRESS__)
/* Recycling and rounding would hide overruns and stale pointers from the sanitizer. */
enum { RECYCLING = 0 };
#else
enum { RECYCLING = 1 };
#endif

enum { ALIGNMENT = 64, SMALLEST = 256, LARGEST_CACHED = 64 << 20, CLASSES = 4 * 24, STACKS = 16 };
enum { SLAB_BYTES = 8 << 20, SMALLEST_PIECE = 32 << 10, LARGEST_SHARED_PIECE = SLAB_BYTES / 4 };

/* What a buffer takes beside its capacity: itself, in a cache line of its own, and the padding. */
enum { OVERHEAD = ALIGNMENT + LS_PADDING };
_Static_assert(sizeof(ls_buffer) <= ALIGNMENT, "a buffer's header must fit before its data");

typedef struct stack {
    atomic_bool locked;
    _Atomic(ls_buffer *) top; /* may be looked at without the lock */
} stack;

struct ls_pool {
    int64_t limit;          /* the budget for `charged` */
    int64_t most_cached;    /* the cap on `cached` */
    atomic_long references; /* its owner, and each buffer in use that has left the budget */
    atomic_bool cutting;    /* guards `slab` */
    ls_slab *slab;          /* the one that is being cut */
    ls_gauge charged;       /* the sum over all accounts */
    ls_gauge cached;        /* bytes in idle buffers */
    stack idle[STACKS][CLASSES];
};

static bool try_lock(atomic_bool *locked) {
    return !atomic_load_explicit(locked, memory_order_relaxed) &&
           !atomic_exchange_explicit(locked, true, memory_order_acquire);
}

static void unlock(atomic_bool *locked) {
    atomic_store_explicit(locked, false, memory_order_release);
}

/* Rounds `*size` up to its class and returns the class. */
static size_t classify(size_t *size) {
    const size_t last = LS_MAX(*size, SMALLEST) - 1;
    const size_t shift = 61 - (size_t)__builtin_clzll(last);
    *size = ((last >> shift) + 1) << shift;
    const size_t size_class = shift * 4 + (last >> shift & 3);
    assert(size_class < CLASSES);
    return size_class;
}

ls_pool *ls_pool_create(int64_t limit, int64_t most_cached) {
    ls_pool *pool = calloc(1, sizeof *pool);
    if (pool) {
        pool->references = 1;
        pool->limit = limit;
        pool->most_cached = most_cached;
    }
    return pool;
}

/* With `all`, the rest of their slabs is going too, and unmapping those whole is quicker. */
static void free_buffers(ls_buffer *buffer, bool all) {
    while (buffer) {
        ls_buffer *next = buffer->next;
        if (!buffer->slab) {
            free(buffer);
        } else if (all) {
            ls_slab_release(buffer->slab);
        } else {
            ls_slab_give_back(buffer->slab, buffer, buffer->capacity + OVERHEAD);
        }
        buffer = next;
    }
}

void ls_pool_release(ls_pool *pool) {
    if (!pool || atomic_fetch_sub(&pool->references, 1) != 1) {
        return;
    }
    for (size_t i = 0; i < CLASSES * STACKS; i++) {
        free_buffers(pool->idle[i % STACKS][i / STACKS].top, true);
    }
    ls_slab_release(pool->slab);
    free(pool);
}

int64_t ls_pool_limit(const ls_pool *pool) {
    return pool->limit;
}

int64_t ls_pool_charged(const ls_pool *pool) {
    return atomic_load_explicit(&pool->charged.settled, memory_order_relaxed);
}

int64_t ls_pool_charged_exactly(const ls_pool *pool) {
    return ls_gauge_sum(&pool->charged);
}

bool ls_pool_over_limit(const ls_pool *pool) {
    return ls_pool_charged(pool) >= pool->limit;
}

void ls_account_charge(ls_account *account, int64_t bytes) {
    const unsigned processor = ls_thread_processor();
    ls_gauge_add(&account->pool->charged, processor, bytes);
    const int64_t held = ls_gauge_add(&account->held, processor, bytes);
    int64_t peak = account->peak ? atomic_load_explicit(account->peak, memory_order_relaxed) : held;
    while (held > peak && !atomic_compare_exchange_weak(account->peak, &peak, held)) {
    }
}

static bool push(ls_pool *pool, size_t size_class, ls_buffer *buffer) {
    const unsigned processor = ls_thread_processor();
    assert(buffer->references == 0 && !buffer->account);
    for (unsigned i = 0; i < STACKS; i++) {
        stack *one = &pool->idle[(processor + i) % STACKS][size_class];
        if (try_lock(&one->locked)) {
            ls_gauge_add(&pool->cached, processor, (int64_t)buffer->capacity);
            buffer->next = atomic_load_explicit(&one->top, memory_order_relaxed);
            atomic_store_explicit(&one->top, buffer, memory_order_relaxed);
            unlock(&one->locked);
            return true;
        }
    }
    return false;
}

static ls_buffer *pop(ls_pool *pool, size_t size_class) {
    const unsigned processor = ls_thread_processor();
    ls_buffer *buffer = NULL;
    for (unsigned i = 0; !buffer && i < STACKS; i++) {
        stack *one = &pool->idle[(processor + i) % STACKS][size_class];
        if (atomic_load_explicit(&one->top, memory_order_relaxed) && try_lock(&one->locked)) {
            buffer = atomic_load_explicit(&one->top, memory_order_relaxed);
            atomic_store_explicit(&one->top, buffer ? buffer->next : NULL, memory_order_relaxed);
            unlock(&one->locked);
        }
    }
    if (buffer) {
        assert(buffer->references == 0 && !buffer->account);
        ls_gauge_add(&pool->cached, processor, -(int64_t)buffer->capacity);
    }
    return buffer;
}

/* A buffer that is a little too large beats a fresh one. */
static ls_buffer *reuse(ls_pool *pool, size_t size_class) {
    ls_buffer *buffer = NULL;
    for (size_t i = size_class; !buffer && i < LS_MIN(size_class + 3, CLASSES); i++) {
        buffer = pop(pool, i);
    }
    return buffer;
}

/* A fresh piece of `size` bytes, and in `*slab` where it is from; NULL if none is to be had. */
static ls_buffer *cut(ls_pool *pool, size_t size, ls_slab **slab) {
    const bool shared = size <= LARGEST_SHARED_PIECE;
    ls_buffer *piece = NULL;
    if (shared) {
        if (!try_lock(&pool->cutting)) {
            return NULL;
        }
        *slab = pool->slab;
        piece = ls_slab_cut(*slab, size);
        unlock(&pool->cutting);
    }
    if (piece) {
        return piece;
    }
    ls_slab *spent = *slab = ls_slab_create(shared ? SLAB_BYTES : size);
    piece = ls_slab_cut(*slab, size);
    if (piece && shared && try_lock(&pool->cutting)) {
        spent = pool->slab;
        pool->slab = *slab;
        unlock(&pool->cutting);
    }
    ls_slab_release(spent);
    return piece;
}

static ls_buffer *allocate(ls_pool *pool, size_t size) {
    ls_slab *slab = NULL;
    ls_buffer *made = RECYCLING && size >= SMALLEST_PIECE && size <= LARGEST_CACHED
                          ? cut(pool, size + OVERHEAD, &slab)
                          : NULL;
    if (!made) {
        slab = NULL;
        made = size < SIZE_MAX / 2 ? malloc(sizeof *made + size + OVERHEAD) : NULL;
    }
    if (made) {
        uint8_t *after = (uint8_t *)(made + 1);
        made->data = after + (0 - (uintptr_t)after) % ALIGNMENT;
        made->capacity = size;
        made->slab = slab;
    }
    return made;
}

ls_status ls_buffer_create(ls_account *account, size_t size, ls_buffer **buffer, ls_error *error) {
    ls_buffer *made = NULL;
    if (RECYCLING && size <= LARGEST_CACHED) {
        made = reuse(account->pool, classify(&size));
    }
    made = made ? made : allocate(account->pool, size);
    if (!made) {
        return LS_FAIL(error, LAKESCAN_OUT_OF_MEMORY, "out of memory (%zu bytes)", size);
    }
    atomic_init(&made->references, 1);
    atomic_init(&made->account, account);
    made->pool = account->pool;
    ls_account_charge(account, (int64_t)made->capacity);
    *buffer = made;
    return LAKESCAN_OK;
}

ls_status ls_buffer_grow(ls_account *account, ls_buffer **buffer, size_t size, size_t kept,
                         ls_error *error) {
    if (!*buffer || kept == 0) {
        ls_buffer_drop(buffer);
        return ls_buffer_create(account, size, buffer, error);
    }
    ls_buffer *larger = NULL;
    assert(kept <= (*buffer)->capacity);
    LS_TRY(ls_buffer_create(account, LS_MAX(size, (*buffer)->capacity / 2 * 3), &larger, error));
    memcpy(larger->data, (*buffer)->data, kept);
    ls_buffer_release(*buffer);
    *buffer = larger;
    return LAKESCAN_OK;
}

ls_buffer *ls_buffer_retain(ls_buffer *buffer) {
    if (buffer) {
        assert(buffer->references > 0);
        atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    }
    return buffer;
}

/* Whether it was charged until now. */
static bool discharge(ls_buffer *buffer) {
    ls_account *account = atomic_exchange(&buffer->account, NULL);
    if (account) {
        ls_account_charge(account, -(int64_t)buffer->capacity);
    }
    return account != NULL;
}

/* Until now its account has kept the pool alive. */
void ls_buffer_leave_budget(ls_buffer *buffer) {
    if (buffer && discharge(buffer)) {
        atomic_fetch_add_explicit(&buffer->pool->references, 1, memory_order_relaxed);
    }
}

static bool is_overfull(const ls_pool *pool) {
    const int64_t room = LS_MAX(pool->limit - ls_pool_charged(pool), pool->limit / 16);
    return atomic_load_explicit(&pool->cached.settled, memory_order_relaxed) >
           LS_MIN(pool->most_cached, room);
}

/* Returns the buffers to free. A full pool evicts other sizes, or those of an earlier scan would
 * sit in it for ever. */
static ls_buffer *recycle(ls_pool *pool, ls_buffer *buffer) {
    size_t size = buffer->capacity;
    buffer->next = NULL;
    if (!RECYCLING || size > LARGEST_CACHED) {
        return buffer;
    }
    const size_t own = classify(&size);
    assert(size == buffer->capacity);
    ls_buffer *evicted = push(pool, own, buffer) ? NULL : buffer;
    for (size_t left = CLASSES; left > 0 && is_overfull(pool);) {
        ls_buffer *victim = pop(pool, (own + left - 1) % CLASSES);
        if (victim) {
            victim->next = evicted;
            evicted = victim;
        } else {
            left--;
        }
    }
    return evicted;
}

void ls_buffer_release(ls_buffer *buffer) {
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) != 1) {
        return;
    }
    ls_pool *pool = buffer->pool;
    const bool charged = discharge(buffer);
    free_buffers(recycle(pool, buffer), false);
    if (!charged) {
        ls_pool_release(pool);
    }
}
