/* Opening a table again under other settings. It stays at its version unless they name another. */
#include "api/handles.h"

static bool names_other(const ls_settings *settings, const lakescan_table *table,
                        ls_setting setting) {
    const char *value = settings->values[setting];
    return value && !ls_settings_is(&table->settings, setting, value);
}

static bool names_other_version(const ls_settings *settings, const lakescan_table *table) {
    const char *format = settings->values[LS_SETTING_TABLE_FORMAT];
    return (format && strcmp(format, lakescan_table_format(table)) != 0) ||
           names_other(settings, table, LS_SETTING_AT) ||
           names_other(settings, table, LS_SETTING_AS_OF) ||
           names_other(settings, table, LS_SETTING_TO);
}

static bool names_other_rows(const ls_settings *settings, const lakescan_table *table) {
    static const ls_setting SWITCHES[] = {LS_SETTING_CHANGES, LS_SETTING_SKIP_CHANGES};
    bool other = names_other(settings, table, LS_SETTING_FROM) ||
                 names_other(settings, table, LS_SETTING_AFTER);
    for (size_t i = 0; i < LS_COUNT(SWITCHES); i++) {
        other |= ls_settings_number(settings, SWITCHES[i], false) !=
                 ls_settings_number(&table->settings, SWITCHES[i], false);
    }
    /* `settings` have inherited the table's, so none is set there alone. */
    for (size_t i = 0; i < settings->format_value_count; i++) {
        const ls_format_value set = settings->format_values[i];
        other |= set.setting->reopens &&
                 set.value != ls_settings_format_value(&table->settings, set.setting);
    }
    return other;
}

static ls_status open_again(const lakescan_table *table, const ls_settings *settings,
                            lakescan_table **other, ls_error *error) {
    const ls_table_format *format = table->table->shape.format;
    if (table->list) {
        return ls_table_open_list(table->context, table->list, table->list_count, settings, NULL,
                                  other, error);
    }
    if (!format->pin || names_other_version(settings, table)) {
        return ls_table_open(table->context, table->location, settings, NULL, other, error);
    }
    const char *location = table->location;
    lakescan_options pinned = {0};
    ls_status status = ls_settings_set(&pinned.settings, "table_format", format->name, error);
    if (status == LAKESCAN_OK) {
        status = format->pin(table->table, ls_settings_have_commit_range(settings), &location,
                             &pinned.settings, error);
    }
    if (status == LAKESCAN_OK) {
        status = ls_table_open(table->context, location, settings, &pinned, other, error);
    }
    ls_settings_free(&pinned.settings);
    return status;
}

ls_status ls_table_reopen(const lakescan_table *table, const ls_settings *settings,
                          lakescan_table **other, ls_error *error) {
    if (names_other_version(settings, table) || names_other_rows(settings, table)) {
        return open_again(table, settings, other, error);
    }
    *other = ls_table_retain(table);
    return LAKESCAN_OK;
}

lakescan_status lakescan_table_reopen(const lakescan_table *table, const lakescan_options *options,
                                      lakescan_table **other, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(table && other, error);
    ls_settings settings = {0};
    *other = NULL;
    ls_status status =
        ls_context_inherit(table->context, &table->settings, options, &settings, error);
    if (status == LAKESCAN_OK) {
        status = open_again(table, &settings, other, error);
    }
    ls_settings_free(&settings);
    return ls_leave(status, LAKESCAN_PHASE_OPEN, error);
}
