/* Choosing a scan's engine. It happens while the scan is bound, so before any row is read. */
#include "api/handles.h"

#if LS_WITH_DELTA
#include "table/delta/delta.h"
#include "table/delta/kernel/kernel.h"
#endif

/* An engine has taken the parent's schema, so that must hold whatever is learnt later. */
static ls_status find_shape(lakescan_scan *scan, ls_error *error) {
    if (scan->parent && scan->parent->table == scan->table && scan->parent->shape.format) {
        scan->shape = scan->parent->shape;
        return LAKESCAN_OK;
    }
    ls_session session;
    LS_TRY(ls_session_start_scan(scan, &session, error));
    return ls_table_find_shape(&session.runtime, scan->table->table, &scan->settings, &scan->arena,
                               &scan->shape, error);
}

static ls_status bind_native(lakescan_scan *scan, ls_error *error) {
    LS_TRY(ls_table_check_readable(scan->table->table, error));
    LS_TRY(ls_error_in_phase(find_shape(scan, error), LAKESCAN_PHASE_OPEN, error));
    return ls_scan_bind(scan, &scan->shape, &scan->where, 1, error);
}

/* `*candidate` tells whether the engine is installed and meant for tables of this format. */
static ls_status bind_kernel(lakescan_scan *scan, bool *candidate, ls_error *error) {
    *candidate = false;
#if LS_WITH_DELTA
    const ls_table *table = scan->table->table;
    if (table->shape.format == &ls_delta_format) {
        ls_session session;
        LS_TRY(ls_session_start_scan(scan, &session, error));
        LS_TRY(ls_kernel_open(&session.runtime, table, &scan->settings, candidate, &scan->engine,
                              error));
        return ls_scan_bind(scan, &scan->engine->shape, &scan->where, 1, error);
    }
#endif
    return LS_UNSUPPORTED(error, "it reads only Delta tables, and this is %s",
                          lakescan_table_format(scan->table));
}

static ls_status force_kernel(lakescan_scan *scan, ls_error *error) {
    bool candidate;
    const ls_status status = bind_kernel(scan, &candidate, error);
    if (status == LAKESCAN_OK || status == LAKESCAN_INVALID_ARGUMENT) {
        return status;
    }
    ls_error_prefix(error, "the kernel engine declines %s", scan->table->location);
    const ls_error *native = &scan->table->table->refusal;
    if (native->code != LAKESCAN_OK) {
        ls_error_set(error, status, "%.1000s; native declines too: %s", error->message,
                     native->message);
    }
    error->code = candidate ? status : LAKESCAN_UNSUPPORTED;
    return error->code;
}

/* `error` holds the native reader's refusal. */
static ls_status fall_back(lakescan_scan *scan, ls_error *error) {
    const ls_error native = *error;
    ls_error kernel;
    bool candidate;
    const ls_status status = bind_kernel(scan, &candidate, &kernel);
    if (status == LAKESCAN_OK) {
        scan->declined = ls_arena_copy(&scan->arena, ls_slice_of(native.message));
        LS_TRY_ALLOCATE(scan->declined, error);
    } else if (status == LAKESCAN_INVALID_ARGUMENT) {
        *error = kernel; /* the kernel would read the table, but the query is wrong */
    } else if (candidate && !strstr(native.message, kernel.message)) {
        ls_error_set(error, LAKESCAN_UNSUPPORTED, "%.1000s; the kernel engine declines too: %s",
                     native.message, kernel.message);
        error->phase = native.phase;
    }
    return status == LAKESCAN_OK ? status : error->code;
}

static bool is_automatic(const lakescan_scan *scan) {
    return !scan->settings.values[LS_SETTING_ENGINE] ||
           ls_settings_is(&scan->settings, LS_SETTING_ENGINE, "auto");
}

ls_status ls_scan_choose_engine(lakescan_scan *scan, ls_error *error) {
    if (ls_settings_is(&scan->settings, LS_SETTING_ENGINE, "kernel")) {
        return force_kernel(scan, error);
    }
    const ls_status status = bind_native(scan, error);
    return status == LAKESCAN_UNSUPPORTED && is_automatic(scan) ? fall_back(scan, error) : status;
}

ls_status ls_scan_check_splittable(const lakescan_scan *scan, ls_error *error) {
    if (scan->declined) {
        return LS_UNSUPPORTED(error, "%s; the kernel engine reads it, but not in splits",
                              scan->declined);
    }
    return scan->engine || ls_settings_is(&scan->settings, LS_SETTING_ENGINE, "kernel")
               ? LS_UNSUPPORTED(error, "the kernel engine gives one stream, and has no splits")
               : LAKESCAN_OK;
}

void ls_scan_explain_engine(const lakescan_scan *scan, ls_report *report) {
    const char *reason = "auto tries native first, and native reads all that the table uses";
    if (scan->declined) {
        reason = "native declines, and the kernel reads all that the table uses";
    } else if (!is_automatic(scan)) {
        reason = "it was asked for";
    }
    ls_report_property(report, "engine", "%s", lakescan_scan_engine(scan));
    ls_report_property(report, "engine reason", "%s", reason);
    if (scan->declined) {
        ls_report_property(report, "native declines", "%s", scan->declined);
    }
}

const char *lakescan_scan_engine(const lakescan_scan *scan) {
    if (scan->engine) {
        return "kernel";
    }
    return ls_settings_is(&scan->settings, LS_SETTING_ENGINE, "reference") ? "reference" : "native";
}
