/* A value in the context's cache (exec/context_cache.h), and how the layers below that reach it. */
#ifndef LS_BASE_CONTEXT_CACHE_INTERFACE_H
#define LS_BASE_CONTEXT_CACHE_INTERFACE_H

#include "base/int128.h"
#include "base/runtime.h"

/* The seed of a key's fingerprint, which keeps values of different types apart. */
typedef enum ls_cached_kind {
    LS_CACHED_FILE_LIST = 1,
    LS_CACHED_FOOTER,
    LS_CACHED_EQUALITY_DELETES,
    LS_CACHED_POSITION_DELETES,
    LS_CACHED_HUDI_MERGE
} ls_cached_kind;

/* The value is immutable, and outlives the scan and the table that made it. So it points to no
 * runtime, account or metrics, and its buffers have left the budget (ls_buffer_leave_budget). */
typedef struct ls_cached {
    void *value;
    void (*free)(void *value);
    size_t bytes;   /* all that it holds, its buffers included */
    bool transient; /* it is shared while it is in use, but not kept after that */
} ls_cached;

/* Fills `made`, which starts from {0}. After a failure, a value that was set is freed. It must not
 * wait for work that asks for the same key. */
typedef ls_status (*ls_cached_load)(void *state, ls_cached *made, ls_error *error);

/* The first member of the context's cache. exec/context_cache.h describes these. */
typedef struct ls_context_cache_interface {
    ls_status (*get)(const ls_runtime *runtime, ls_uint128 key, ls_cached_load load, void *state,
                     const ls_cached **cached, ls_error *error);
    const ls_cached *(*find)(const ls_runtime *runtime, ls_uint128 key);
    void (*release)(const ls_cached *cached);
} ls_context_cache_interface;

#endif
