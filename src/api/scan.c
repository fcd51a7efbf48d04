/* Scans: binding them, and planning their splits. */
#include <stdlib.h>

#include "api/handles.h"
#include "column/export.h"
#include "exec/file_list.h"
#include "scan/read_order.h"

ls_status ls_scan_allocate(lakescan_context *context, lakescan_scan **scan, ls_error *error) {
    *scan = calloc(1, sizeof **scan);
    LS_TRY_ALLOCATE(*scan, error);
    (*scan)->references = 1;
    (*scan)->context = ls_context_retain(context);
    ls_tightening_start(&(*scan)->tightened, true);
    ls_tightening_start(&(*scan)->narrowed, false);
    return LAKESCAN_OK;
}

lakescan_scan *lakescan_scan_retain(lakescan_scan *scan) {
    if (scan) {
        scan->references++;
    }
    return scan;
}

void lakescan_scan_release(lakescan_scan *scan) {
    if (!scan || atomic_fetch_sub(&scan->references, 1) != 1) {
        return;
    }
    ls_tightening_free(&scan->tightened);
    ls_tightening_free(&scan->narrowed);
    for (size_t i = 0; !scan->parent && i < scan->split_count; i++) {
        ls_split_free(scan->splits[i]);
    }
    if (scan->engine) {
        scan->engine->free(scan->engine);
    }
    ls_arena_free(&scan->arena);
    ls_settings_free(&scan->settings);
    lakescan_table_release(scan->table);
    lakescan_scan_release(scan->parent);
    lakescan_context_release(scan->context);
    free(scan);
}

ls_status ls_scan_bind(lakescan_scan *scan, const ls_shape *shape, const char *const *where,
                       size_t where_count, ls_error *error) {
    const ls_settings *settings = &scan->settings;
    LS_TRY(ls_query_bind(shape, settings->values[LS_SETTING_COLUMNS], where, where_count, settings,
                         &scan->arena, &scan->query, error));
    const size_t columns = scan->query.shape.schema.child_count;
    const lakescan_scan *parent = scan->parent;
    scan->dictionaries = parent && parent->query.shape.schema.child_count == columns
                             ? parent->dictionaries
                             : LS_ARENA_NEW(&scan->arena, ls_known_dictionary, columns);
    LS_TRY_ALLOCATE(scan->dictionaries, error);
    /* Under a limit, other rows would take the place of those that were dropped. */
    if (!scan->engine && !ls_settings_is(settings, LS_SETTING_ENGINE, "reference") &&
        scan->query.limit < 0) {
        scan->query.tightened = &scan->tightened.latest;
    }
    return LAKESCAN_OK;
}

ls_status ls_scan_find_dictionaries(lakescan_scan *scan, ls_error *error) {
    if (!ls_query_may_have_dictionaries(&scan->query) || scan->engine ||
        ls_query_recall_dictionaries(&scan->query, scan->dictionaries)) {
        return LAKESCAN_OK;
    }
    /* The reading will count the first file, and give any warnings. */
    ls_session session;
    ls_planner *planner = NULL;
    ls_split *first = NULL;
    LS_TRY(ls_session_start(scan->context, &scan->settings, &session, error));
    session.runtime.warn = NULL;
    /* Otherwise the reading would pass for the table's second plan, which keeps the file list. */
    if (scan->table && !ls_file_list_is_due(scan->table->table, &scan->query)) {
        session.runtime.context_cache = NULL;
    }
    /* As for any look-up that stops early, the list is then made whole for the reading. */
    ls_query query = scan->query;
    query.limit = query.filter.conjunct_count > 0 ? 1 : query.limit;
    query.read_order.column = NULL;
    LS_TRY(ls_scan_plan(scan, &session.runtime, &query, &planner, error));
    const ls_status status = planner->next(planner, &first, error);
    planner->free(planner);
    LS_TRY(ls_error_in_phase(status, LAKESCAN_PHASE_PLAN, error));
    const bool has_file = first != NULL;
    LS_TRY(ls_query_find_dictionaries(&session.runtime, &scan->query, first, error));
    if (has_file) {
        ls_query_remember_dictionaries(&scan->query, scan->dictionaries);
    }
    return LAKESCAN_OK;
}

static ls_status bind(lakescan_scan *scan, const lakescan_table *table,
                      const lakescan_options *options, ls_error *error) {
    const ls_settings *settings = &scan->settings;
    LS_TRY(ls_context_inherit(scan->context, &table->settings, options, &scan->settings, error));
    LS_TRY(ls_table_reopen(table, settings, &scan->table, error));
    ls_metrics_add_reads(&scan->metrics, &scan->table->opening);
    scan->where = settings->values[LS_SETTING_WHERE];
    LS_TRY(ls_scan_choose_engine(scan, error));
    return ls_scan_find_dictionaries(scan, error);
}

lakescan_status lakescan_scan_create(const lakescan_table *table, const lakescan_options *options,
                                     lakescan_scan **scan, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(table && scan, error);
    ls_status status = ls_scan_allocate(table->context, scan, error);
    if (status == LAKESCAN_OK) {
        status = bind(*scan, table, options, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_scan_release(*scan);
        *scan = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_BIND, error);
}

lakescan_status lakescan_scan_schema(const lakescan_scan *scan, struct ArrowSchema *schema,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && schema, error);
    return ls_leave(ls_export_schema(&scan->query.output, scan->query.layouts, true, schema, error),
                    LAKESCAN_PHASE_BIND, error);
}

ls_status ls_scan_plan(const lakescan_scan *scan, const ls_runtime *runtime, const ls_query *query,
                       ls_planner **planner, ls_error *error) {
    if (scan->engine) {
        return ls_error_in_phase(scan->engine->plan(scan->engine, runtime, query, planner, error),
                                 LAKESCAN_PHASE_PLAN, error);
    }
    ls_status status =
        scan->table ? query->shape.format->plan(runtime, scan->table->table, query, planner, error)
                    : ls_planner_of_splits(runtime->metrics, scan->splits, scan->split_count,
                                           planner, error);
    if (status == LAKESCAN_OK) {
        status = ls_planner_follow_read_order(query, planner, error);
    }
    return ls_error_in_phase(status, LAKESCAN_PHASE_PLAN, error);
}
