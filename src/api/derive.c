/* Deriving a scan from another, as an engine does for each query on a table that it was given. */
#include "api/handles.h"
#include "expr/built.h"
#include "expr/projection.h"
#include "store/address.h"

int lakescan_scan_takes_filters(const lakescan_scan *scan) {
    return scan && scan->query.exact && scan->query.limit < 0;
}

static bool is_local(const char *location) {
    return ls_address_of(location).kind == LS_STORE_LOCAL;
}

int lakescan_scan_is_local(const lakescan_scan *scan) {
    bool local =
        scan && !scan->settings.io.open && (!scan->table || is_local(scan->table->location));
    for (size_t i = 0; local && i < scan->split_count; i++) {
        local = is_local(scan->splits[i]->path);
    }
    return local;
}

/* The choice is made among the parent's columns, and then said in the table's terms. */
static ls_status take_columns(lakescan_scan *scan, const char *columns, ls_error *error) {
    const ls_query *parent = &scan->parent->query;
    if (!columns || !scan->parent->settings.values[LS_SETTING_COLUMNS]) {
        return LAKESCAN_OK;
    }
    ls_field chosen;
    LS_TRY(ls_projection_bind(columns, &parent->output, &scan->arena, &chosen, error));
    ls_text text = {0};
    ls_projection_format(&chosen, &parent->shape.schema, &text);
    ls_status status = ls_text_check(&text, error);
    if (status == LAKESCAN_OK) {
        status = ls_settings_set(&scan->settings, "columns", ls_text_string(&text), error);
    }
    ls_text_free(&text);
    return status;
}

/* The parent's text stays as it is, and all else becomes one built filter. */
static ls_status take_filters(lakescan_scan *scan, const ls_settings *own, ls_error *error) {
    const char *where = own->values[LS_SETTING_WHERE];
    if (!where && !own->filter) {
        return LAKESCAN_OK;
    }
    if (!lakescan_scan_takes_filters(scan->parent)) {
        return LS_INVALID(error, "a scan with a limit or filter_mode=prune takes no more filters");
    }
    lakescan_filter *parsed = NULL, *all = NULL;
    if (where) {
        LS_TRY(lakescan_filter_parse(where, &parsed, error));
    }
    const lakescan_filter *parts[] = {scan->parent->settings.filter, parsed, own->filter};
    size_t count = 0;
    for (size_t i = 0; i < LS_COUNT(parts); i++) {
        if (parts[i]) {
            parts[count++] = parts[i];
        }
    }
    const ls_status status = lakescan_filter_and(parts, count, &all, error);
    ls_settings_set_filter(&scan->settings, all);
    ls_built_release(all);
    ls_built_release(parsed);
    return status;
}

static ls_status take_options(lakescan_scan *scan, const lakescan_options *options,
                              ls_error *error) {
    const lakescan_scan *parent = scan->parent;
    LS_TRY(ls_context_inherit(scan->context, &parent->settings, options, &scan->settings, error));
    if (!options) {
        return LAKESCAN_OK;
    }
    const char *settled = ls_settings_name_of_rows(&options->settings);
    if (settled || options->settings.values[LS_SETTING_FILTER_MODE]) {
        return LS_INVALID(error, "'%s' cannot be set on a derived scan",
                          settled ? settled : ls_setting_name(LS_SETTING_FILTER_MODE));
    }
    const char *const *own = (const char *const *)options->settings.values;
    if (!own[LS_SETTING_HIGHEST_FIRST] != !own[LS_SETTING_LOWEST_FIRST]) {
        const char *inherited = own[LS_SETTING_HIGHEST_FIRST] ? "lowest_first" : "highest_first";
        LS_TRY(ls_settings_set(&scan->settings, inherited, NULL, error));
    }
    if (parent->query.limit >= 0 &&
        parent->query.limit < ls_settings_number(&scan->settings, LS_SETTING_LIMIT, 0)) {
        LS_TRY(ls_settings_set(&scan->settings, "limit", parent->settings.values[LS_SETTING_LIMIT],
                               error));
    }
    LS_TRY(take_columns(scan, options->settings.values[LS_SETTING_COLUMNS], error));
    return take_filters(scan, &options->settings, error);
}

static ls_status bind(lakescan_scan *scan, const lakescan_options *options, ls_error *error) {
    const lakescan_scan *parent = scan->parent;
    LS_TRY(take_options(scan, options, error));
    scan->where = parent->where;
    if (parent->table) {
        LS_TRY(ls_table_reopen(parent->table, &scan->settings, &scan->table, error));
        LS_TRY(ls_scan_choose_engine(scan, error));
    } else {
        scan->splits = parent->splits;
        scan->split_count = parent->split_count;
        LS_TRY(ls_scan_bind(scan, &parent->query.shape, &scan->where, 1, error));
        scan->query.splits_apart = true;
        LS_TRY(ls_scan_check_splittable(scan, error));
    }
    return ls_scan_find_dictionaries(scan, error);
}

lakescan_status lakescan_scan_derive(lakescan_scan *scan, const lakescan_options *options,
                                     lakescan_scan **derived, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(scan && derived, error);
    ls_status status = ls_scan_allocate(scan->context, derived, error);
    if (status == LAKESCAN_OK) {
        (*derived)->parent = lakescan_scan_retain(scan);
        status = bind(*derived, options, error);
    }
    if (status != LAKESCAN_OK) {
        lakescan_scan_release(*derived);
        *derived = NULL;
    }
    return ls_leave(status, LAKESCAN_PHASE_BIND, error);
}
