/* What every layer needs while it works for one scan or one table: memory, kernels, threads, file
 * access, counters and the cancel flag. Safe to share between threads. */
#ifndef LS_BASE_RUNTIME_H
#define LS_BASE_RUNTIME_H

#include "base/memory.h"

typedef enum ls_metric {
    LS_FILES_KEPT,
    LS_FILES_PRUNED,
    LS_FILES_OPENED,
    LS_ROW_GROUPS_KEPT,
    LS_ROW_GROUPS_PRUNED,
    LS_PAGES_KEPT,
    LS_PAGES_PRUNED,
    LS_BYTES_READ,
    LS_REQUESTS,
    LS_ROWS,
    LS_ROWS_DELETED,
    LS_BATCHES,
    LS_BYTES_PLANNED,
    LS_BYTES_FINISHED,
    LS_PLANS_FINISHED,
    LS_CORRUPT_BLOCKS,
    LS_CACHE_HITS,
    LS_TASKS,
    LS_METRIC_COUNT
} ls_metric;

typedef struct ls_metrics {
    _Atomic int64_t values[LS_METRIC_COUNT]; /* indexed by ls_metric */
} ls_metrics;

struct ls_workers;

/* One turn of a loop whose turns may run on several threads. */
typedef ls_status (*ls_turn)(void *state, size_t index, ls_error *error);

typedef struct ls_runtime {
    ls_account *account;              /* what buffers are charged to */
    const struct ls_kernels *kernels; /* the hot loops */
    struct ls_workers *workers;       /* NULL: the calling thread does everything */
    size_t threads; /* that can decode at once, the caller's included; at most the cores */
    /* With `workers`: runs turns that wait for no other thread, helped by whoever is idle. */
    ls_status (*parallel_for)(struct ls_workers *workers, size_t count, ls_turn turn, void *state,
                              ls_error *error);
    struct ls_decompressor *decompressor;             /* the codecs' contexts */
    struct ls_context_cache_interface *context_cache; /* NULL: nothing is kept */
    struct ls_budget *budget;             /* holds all streams within the memory limit */
    struct ls_stream_cache *stream_cache; /* NULL outside streams */
    const lakescan_io *io;         /* the caller's file access; NULL for the built-in stores */
    struct ls_stores *stores;      /* their settings and credentials; NULL: only local files */
    _Atomic int64_t *fetched;      /* with `stores`: the account's bytes that requests hold */
    ls_metrics *metrics;           /* NULL: nothing is counted */
    ls_metrics *decode_metrics;    /* the same, or NULL while reading a table's metadata */
    const atomic_bool *cancelled;  /* the caller has cancelled the scan; may be NULL */
    const atomic_bool *stopped;    /* this stream is no longer wanted; may be NULL */
    const volatile int *flag;      /* the caller's own way to cancel; may be NULL */
    bool reference;                /* every shortcut is off */
    bool unchecked_pages;          /* Parquet's checksums are ignored */
    bool unchecked_strings;        /* strings may hold any bytes */
    lakescan_warning_handler warn; /* may be NULL */
    void *warn_state;              /* its first argument */
} ls_runtime;

static inline void ls_metrics_add(ls_metrics *metrics, ls_metric metric, int64_t amount) {
    if (metrics) {
        atomic_fetch_add_explicit(&metrics->values[metric], amount, memory_order_relaxed);
    }
}

/* Takes over only the requests and bytes of work that was counted apart. */
static inline void ls_metrics_add_reads(ls_metrics *metrics, const ls_metrics *apart) {
    ls_metrics_add(metrics, LS_BYTES_READ, apart->values[LS_BYTES_READ]);
    ls_metrics_add(metrics, LS_REQUESTS, apart->values[LS_REQUESTS]);
}

/* Fails once the work is no longer wanted. Long loops call it. */
static inline ls_status ls_runtime_check(const ls_runtime *runtime, ls_error *error) {
    if ((runtime->cancelled && atomic_load_explicit(runtime->cancelled, memory_order_relaxed)) ||
        (runtime->flag && __atomic_load_n(runtime->flag, __ATOMIC_RELAXED)) ||
        (runtime->stopped && atomic_load_explicit(runtime->stopped, memory_order_relaxed))) {
        return LS_FAIL(error, LAKESCAN_CANCELLED, "the scan was cancelled");
    }
    return LAKESCAN_OK;
}

void ls_runtime_warn(const ls_runtime *runtime, const char *format, ...) LS_PRINTF(2);

#endif
