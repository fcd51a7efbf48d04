/* An amount of bytes that many threads change, many times a microsecond.
 *
 * One shared counter would pass its cache line from core to core with every change, which on small
 * files takes longer than decoding them. So small changes gather in a stripe of their processor. */
#ifndef LS_BASE_GAUGE_H
#define LS_BASE_GAUGE_H

#include <stdatomic.h>
#include <stdint.h>

enum { LS_GAUGE_STRIPES = 32, LS_GAUGE_STEP = 64 << 10 };

/* Start from {0}. */
typedef struct ls_gauge {
    struct {
        char gap[56];            /* keeps it off its neighbours' cache lines */
        _Atomic int64_t pending; /* less than a step either way */
    } stripes[LS_GAUGE_STRIPES];
    char gap[56];
    _Atomic int64_t settled; /* the amount, but for what is pending */
} ls_gauge;

/* Returns the amount, as far as this stripe knows it. */
static inline int64_t ls_gauge_add(ls_gauge *gauge, unsigned processor, int64_t bytes) {
    _Atomic int64_t *stripe = &gauge->stripes[processor % LS_GAUGE_STRIPES].pending;
    const int64_t pending = atomic_fetch_add_explicit(stripe, bytes, memory_order_relaxed) + bytes;
    if (pending > -LS_GAUGE_STEP && pending < LS_GAUGE_STEP) {
        return atomic_load_explicit(&gauge->settled, memory_order_relaxed) + pending;
    }
    atomic_fetch_sub_explicit(stripe, pending, memory_order_relaxed);
    return atomic_fetch_add_explicit(&gauge->settled, pending, memory_order_relaxed) + pending;
}

/* Exact while no thread changes it, but it reads every stripe. */
static inline int64_t ls_gauge_sum(const ls_gauge *gauge) {
    int64_t sum = gauge->settled;
    for (int i = 0; i < LS_GAUGE_STRIPES; i++) {
        sum += gauge->stripes[i].pending;
    }
    return sum;
}

#endif
