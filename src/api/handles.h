/* The structs behind the public handles, and what the files of this folder share. */
#ifndef LS_API_HANDLES_H
#define LS_API_HANDLES_H

#include "catalog/catalog.h"
#include "expr/tightening.h"
#include "scan/dictionaries.h"
#include "scan/engine.h"
#include "scan/statistics.h"
#include "simd/kernels.h"

struct lakescan_options {
    ls_settings settings;
};

struct lakescan_context {
    atomic_long references;
    ls_settings settings;
    size_t threads;
    size_t cores; /* that those can keep busy */
    int64_t memory_limit;
    ls_kernels kernels;
    ls_kernels plain_kernels; /* for the reference engine */
    _Atomic(struct ls_resources *) resources;
};

struct lakescan_catalog {
    atomic_long references;
    lakescan_context *context;
    ls_settings settings;
    ls_catalog *catalog;
};

struct lakescan_table {
    atomic_long references;
    lakescan_context *context;
    ls_settings settings;
    ls_arena arena; /* holds the locations */
    const char *location;
    const char **list; /* the locations, if it was opened from a list of them */
    size_t list_count;
    ls_table *table;
    ls_metrics opening; /* what it cost to open */
};

struct lakescan_scan {
    atomic_long references;
    lakescan_context *context;
    lakescan_table *table; /* NULL in a scan of splits */
    lakescan_scan *parent; /* what it was derived from, or NULL */
    ls_split **splits;     /* of a scan of splits; the parent's, if it has one */
    size_t split_count;
    ls_settings settings;
    ls_arena arena; /* holds the query */
    ls_shape shape; /* the table's, as it was found for this scan or its parent */
    ls_query query;
    ls_known_dictionary *dictionaries; /* shared with the scans that are derived from it */
    const char *where;                 /* all of its filter but the built one, as text; or NULL */
    ls_engine *engine;    /* NULL unless it reads the table in place of the native reader */
    const char *declined; /* the native reader's reason, if `auto` fell back */
    ls_metrics metrics;
    _Atomic int64_t peak_memory;
    atomic_bool cancelled;
    ls_tightening tightened; /* the query's filter, and what lakescan_scan_tighten has added */
    ls_tightening narrowed;  /* only what lakescan_scan_narrow has added */
};

struct lakescan_statistics {
    lakescan_scan *scan;
    ls_summary summary;
};

/* A runtime, with the account that it charges. It must not move while it is in use. */
typedef struct ls_session {
    ls_runtime runtime;
    ls_account account;
    _Atomic int64_t fetched;
} ls_session;

lakescan_context *ls_context_retain(lakescan_context *context);

/* Fills `settings` with `inherited` and then `options`. */
ls_status ls_context_inherit(const lakescan_context *context, const ls_settings *inherited,
                             const lakescan_options *options, ls_settings *settings,
                             ls_error *error);

/* `settings` must outlive the session, which needs no freeing. It has no metrics. */
ls_status ls_session_start(lakescan_context *context, const ls_settings *settings,
                           ls_session *session, ls_error *error);

/* The same, counting for and cancelled by the scan. */
ls_status ls_session_start_scan(lakescan_scan *scan, ls_session *session, ls_error *error);

lakescan_catalog *ls_catalog_retain(const lakescan_catalog *catalog);

/* If `inherited` has an origin, `location` is in the library's form already. */
ls_status ls_table_open(lakescan_context *context, const char *location,
                        const ls_settings *inherited, const lakescan_options *options,
                        lakescan_table **table, ls_error *error);

/* The same for plain files at several locations. */
ls_status ls_table_open_list(lakescan_context *context, const char *const *locations, size_t count,
                             const ls_settings *inherited, const lakescan_options *options,
                             lakescan_table **table, ls_error *error);

/* With all of the table's columns. Fails with its refusal if it has no schema. */
ls_status ls_table_whole_shape(const lakescan_table *table, ls_shape *shape, ls_error *error);

/* The table as `settings` would have it, which is `table` itself unless they differ from its own.
 */
ls_status ls_table_reopen(const lakescan_table *table, const ls_settings *settings,
                          lakescan_table **other, ls_error *error);
lakescan_table *ls_table_retain(const lakescan_table *table);

/* Copies the table's refusal, if it has one, to `error`. */
ls_status ls_table_check_readable(const ls_table *table, ls_error *error);

/* An empty scan with one reference. */
ls_status ls_scan_allocate(lakescan_context *context, lakescan_scan **scan, ls_error *error);

/* Binds the query, with the texts in `where`, and lets it be tightened. */
ls_status ls_scan_bind(lakescan_scan *scan, const ls_shape *shape, const char *const *where,
                       size_t where_count, ls_error *error);

/* Settles which columns of a bound query are dictionaries, if it asks for the stored ones. */
ls_status ls_scan_find_dictionaries(lakescan_scan *scan, ls_error *error);

/* Binds the query to the table as the chosen engine sees it. */
ls_status ls_scan_choose_engine(lakescan_scan *scan, ls_error *error);
ls_status ls_scan_check_splittable(const lakescan_scan *scan, ls_error *error);
void ls_scan_explain_engine(const lakescan_scan *scan, ls_report *report);

/* `*planner` is NULL if the scan's engine cannot tell its files. */
ls_status ls_scan_plan(const lakescan_scan *scan, const ls_runtime *runtime, const ls_query *query,
                       ls_planner **planner, ls_error *error);

/* False for a split that narrowing rules out, which it then counts as pruned. */
bool ls_scan_wants(void *scan, const ls_split *split);

/* The same for tightening too, which the scheduler sees to by itself. */
bool ls_scan_wants_planned(lakescan_scan *scan, const ls_split *split);

/* Starts a public function: callers need not pass an error, and inside there always is one. */
#define LS_ENTER(error)                                                                            \
    ls_error unseen_error_;                                                                        \
    (error) = (error) ? (error) : &unseen_error_

/* Ends one: stamps a failure's phase, or clears the error. */
static inline ls_status ls_leave(ls_status status, lakescan_phase phase, ls_error *error) {
    if (status == LAKESCAN_OK) {
        error->code = LAKESCAN_OK;
        error->phase = LAKESCAN_PHASE_NONE;
        error->message[0] = '\0';
    }
    return ls_error_in_phase(status, phase, error);
}

/* Returns from a public function unless its arguments are all there. */
#define LS_REQUIRE(condition, error)                                                               \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return ls_leave(LS_INVALID(error, "%s: an argument is missing", __func__),             \
                            LAKESCAN_PHASE_CONFIGURE, error);                                      \
        }                                                                                          \
    } while (0)

#endif
