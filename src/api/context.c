/* Contexts, and the runtimes that they lend to tables and scans. */
#include <stdlib.h>

#include "api/handles.h"
#include "exec/budget.h"
#include "exec/context_cache.h"
#include "exec/workers.h"
#include "file/codec.h"
#include "os/process.h"
#include "os/quota.h"
#include "store/remote/stores.h"

enum { MEMORY_PER_THREAD = 128 << 20, LEAST_MEMORY = 512 << 20, CACHE_PER_THREAD = 24 << 20 };

/* The parts of a context that cannot cross a fork. A child makes its own and abandons these. */
typedef struct ls_resources {
    int process;         /* that made them */
    ls_workers *workers; /* NULL with one thread */
    ls_pool *pool;
    struct ls_decompressor *decompressor;
    struct ls_http *http;
    ls_context_cache_interface *cache;
    ls_budget *budget;
} ls_resources;

static void free_resources(ls_resources *resources) {
    if (resources) {
        ls_workers_free(resources->workers);
        ls_context_cache_free(resources->cache);
        ls_budget_free(resources->budget);
        ls_http_free(resources->http);
        ls_decompressor_free(resources->decompressor);
        ls_pool_release(resources->pool);
        free(resources);
    }
}

static ls_status resources_of(lakescan_context *context, ls_resources **resources,
                              ls_error *error) {
    ls_resources *current = context->resources;
    const int process = ls_process_id();
    if (current && current->process == process) {
        *resources = current;
        return LAKESCAN_OK;
    }
    ls_resources *made = malloc(sizeof *made);
    LS_TRY_ALLOCATE(made, error);
    const int64_t idle_buffers =
        LS_MIN((int64_t)(context->cores + 1) * CACHE_PER_THREAD, context->memory_limit / 4);
    ls_pool *pool = ls_pool_create(context->memory_limit, idle_buffers);
    *made = (ls_resources){
        process,
        context->threads > 1 ? ls_workers_create(context->threads - 1, context->cores) : NULL,
        pool,
        ls_decompressor_create(),
        ls_http_create(),
        ls_context_cache_create(pool, context->memory_limit / 4),
        ls_budget_create()};
    if ((context->threads > 1 && !made->workers) || !made->pool || !made->decompressor ||
        !made->http || !made->cache || !made->budget) {
        free_resources(made);
        return LS_OUT_OF_MEMORY(error);
    }
    if (!atomic_compare_exchange_strong(&context->resources, &current, made)) {
        free_resources(made); /* another thread was first */
    }
    *resources = context->resources;
    return LAKESCAN_OK;
}

static ls_status configure(lakescan_context *context, const lakescan_options *options,
                           ls_error *error) {
    const ls_settings *settings = &context->settings;
    LS_TRY(ls_settings_overlay(&context->settings, options ? &options->settings : NULL, error));
    const ls_quota quota = ls_quota_of_process();
    const int64_t threads =
        ls_settings_number(settings, LS_SETTING_THREADS, LS_MIN(quota.cores, LS_MOST_THREADS));
    const int64_t cores = LS_MIN(threads, quota.cores);
    /* The other half is for the program, and for the batches that it keeps. */
    const int64_t usual_limit =
        LS_MIN(LS_MAX(cores * MEMORY_PER_THREAD, LEAST_MEMORY), quota.memory / 2);
    context->threads = (size_t)threads;
    context->cores = (size_t)cores;
    context->memory_limit = ls_settings_number(settings, LS_SETTING_MEMORY_LIMIT, usual_limit);
    ls_simd widest = LS_SIMD_AVX512;
    if (ls_settings_is(settings, LS_SETTING_SIMD, "none")) {
        widest = LS_SIMD_NONE;
    } else if (ls_settings_is(settings, LS_SETTING_SIMD, "neon")) {
        widest = LS_SIMD_NEON;
    } else if (ls_settings_is(settings, LS_SETTING_SIMD, "avx2")) {
        widest = LS_SIMD_AVX2;
    }
    ls_kernels_select(widest, &context->kernels);
    ls_kernels_select(LS_SIMD_NONE, &context->plain_kernels);
    return LAKESCAN_OK;
}

lakescan_status lakescan_context_create(const lakescan_options *options, lakescan_context **context,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(context, error);
    *context = calloc(1, sizeof **context);
    ls_status status = *context ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error);
    if (*context) {
        (*context)->references = 1;
        status = configure(*context, options, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_context_release(*context);
        *context = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_CONFIGURE, error);
}

lakescan_context *ls_context_retain(lakescan_context *context) {
    context->references++;
    return context;
}

void lakescan_context_release(lakescan_context *context) {
    if (context && atomic_fetch_sub(&context->references, 1) == 1) {
        ls_resources *resources = context->resources;
        free_resources(resources && resources->process == ls_process_id() ? resources : NULL);
        ls_settings_free(&context->settings);
        free(context);
    }
}

ls_status ls_context_inherit(const lakescan_context *context, const ls_settings *inherited,
                             const lakescan_options *options, ls_settings *settings,
                             ls_error *error) {
    for (ls_setting setting = 0; options && setting <= LS_SETTING_SIMD; setting++) {
        const char *value = options->settings.values[setting];
        if (value && !ls_settings_is(&context->settings, setting, value)) {
            return ls_error_in_phase(
                LS_INVALID(error, "%s can only be set on the context", ls_setting_name(setting)),
                LAKESCAN_PHASE_CONFIGURE, error);
        }
    }
    LS_TRY(ls_settings_overlay(settings, inherited, error));
    return ls_settings_overlay(settings, options ? &options->settings : NULL, error);
}

static ls_status stores_of(const ls_settings *settings, ls_http *http, ls_stores **stores,
                           ls_error *error) {
    _Atomic(ls_stores *) *slot = &((ls_settings *)settings)->stores; /* a cache, so not constant */
    ls_stores *current = *slot;
    ls_stores *made = NULL;
    if (!current || current->http != http) {
        LS_TRY(ls_stores_create(http, &settings->storage, &made, error));
        if (!atomic_compare_exchange_strong(slot, &current, made)) {
            ls_stores_release(made); /* another thread was first */
        }
    }
    *stores = *slot;
    return LAKESCAN_OK;
}

ls_status ls_session_start(lakescan_context *context, const ls_settings *settings,
                           ls_session *session, ls_error *error) {
    ls_resources *resources = NULL;
    ls_stores *stores = NULL;
    LS_TRY(resources_of(context, &resources, error));
    LS_TRY(stores_of(settings, resources->http, &stores, error));
    const bool reference = ls_settings_is(settings, LS_SETTING_ENGINE, "reference");
    const bool cached = !reference && ls_settings_number(settings, LS_SETTING_CACHE, true);
    const lakescan_io *io = settings->io.open ? &settings->io : NULL;
    session->account = (ls_account){.pool = resources->pool};
    session->fetched = 0;
    session->runtime = (ls_runtime){
        .account = &session->account,
        .kernels = reference ? &context->plain_kernels : &context->kernels,
        .workers = reference || io ? NULL : resources->workers,
        .threads = reference || io ? 1 : context->cores,
        .parallel_for = ls_workers_leaf_loop,
        .budget = resources->budget,
        .decompressor = resources->decompressor,
        .context_cache = cached ? resources->cache : NULL,
        .io = io,
        .stores = stores,
        .fetched = &session->fetched,
        .flag = settings->cancel_flag,
        .reference = reference,
        .warn = settings->warn,
        .warn_state = settings->warn_state,
    };
    return LAKESCAN_OK;
}

ls_status ls_session_start_scan(lakescan_scan *scan, ls_session *session, ls_error *error) {
    LS_TRY(ls_session_start(scan->context, &scan->settings, session, error));
    session->account.peak = &scan->peak_memory;
    session->runtime.metrics = &scan->metrics;
    session->runtime.decode_metrics = &scan->metrics;
    session->runtime.cancelled = &scan->cancelled;
    session->runtime.unchecked_pages = scan->query.shape.unchecked_pages;
    session->runtime.unchecked_strings = scan->query.shape.unchecked_strings;
    /* Other scans would take deletes and merges from the cache for checked. */
    if (session->runtime.unchecked_pages || session->runtime.unchecked_strings) {
        session->runtime.context_cache = NULL;
    }
    return LAKESCAN_OK;
}
