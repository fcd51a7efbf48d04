/* The settings that lakescan.h lists. Values are checked when they are set, so reading one cannot
 * fail. Start from {0}. */
#ifndef LS_SCAN_SETTINGS_H
#define LS_SCAN_SETTINGS_H

#include "store/options.h"

enum { LS_MOST_THREADS = 1024 };

typedef enum ls_setting {
    LS_SETTING_THREADS,
    LS_SETTING_MEMORY_LIMIT,
    LS_SETTING_SIMD,
    LS_SETTING_TABLE_FORMAT,
    LS_SETTING_AT,
    LS_SETTING_AS_OF,
    LS_SETTING_TIME_ZONE,
    LS_SETTING_COLUMNS,
    LS_SETTING_WHERE,
    LS_SETTING_FILTER_MODE,
    LS_SETTING_LIMIT,
    LS_SETTING_ENGINE,
    LS_SETTING_STRINGS,
    LS_SETTING_DICTIONARIES,
    LS_SETTING_DECIMAL_BITS,
    LS_SETTING_BATCH_ROWS,
    LS_SETTING_ORDERED,
    LS_SETTING_HIGHEST_FIRST,
    LS_SETTING_LOWEST_FIRST,
    LS_SETTING_FROM,
    LS_SETTING_AFTER,
    LS_SETTING_TO,
    LS_SETTING_CHANGES,
    LS_SETTING_SKIP_CHANGES,
    LS_SETTING_VERBOSE,
    LS_SETTING_CACHE,
    LS_SETTING_COUNT
} ls_setting;

/* A setting that one table format declares, which is true or false. It can be set before any
 * table's format is known. A table of them ends with a NULL name. */
typedef struct ls_format_setting {
    const char *name;
    bool usual;           /* its value where it is unset */
    bool reopens;         /* a scan that changes it opens its table again */
    bool in_splits;       /* planning settles it, so a scan of splits cannot set it */
    const char *variable; /* of the environment, which overrides `usual`; may be NULL */
    /* If other formats refuse to have it true: what it is for. They ignore it if this is NULL. */
    const char *only_for;
} ls_format_setting;

typedef struct ls_format_value {
    const ls_format_setting *setting;
    bool value;
} ls_format_value;

enum { LS_MOST_FORMAT_SETTINGS = 16 }; /* of all formats together */

typedef struct ls_settings {
    char *values[LS_SETTING_COUNT];    /* from malloc; NULL where unset */
    int64_t numbers[LS_SETTING_COUNT]; /* what a number, size or boolean among them says */
    lakescan_filter *filter;           /* retained; NULL where unset */
    lakescan_io io;                    /* `open` is NULL where unset */
    lakescan_warning_handler warn;     /* NULL where unset */
    void *warn_state;                  /* its first argument */
    const volatile int *cancel_flag;   /* NULL where unset */
    ls_format_value format_values[LS_MOST_FORMAT_SETTINGS]; /* those that are set */
    size_t format_value_count;
    ls_store_options storage;
    const struct ls_catalog_entry *entry; /* NULL without a catalog; `storage.vended` holds it */
    /* Made from `storage` when it is first used, and shared by settings that have the same. */
    _Atomic(struct ls_stores *) stores;
} ls_settings;

const char *ls_setting_name(ls_setting setting);

ls_status ls_settings_set(ls_settings *settings, const char *key, const char *value,
                          ls_error *error);

/* The same, but `key` may also be in one of the formats' `tables`, a list that ends with NULL. */
ls_status ls_settings_set_among(ls_settings *settings, const ls_format_setting *const *tables,
                                const char *key, const char *value, ls_error *error);

void ls_settings_set_format_value(ls_settings *settings, ls_format_value value);
bool ls_settings_format_value(const ls_settings *settings, const ls_format_setting *setting);

/* The setting of this name in a format's table, which may be NULL; else NULL. */
const ls_format_setting *ls_format_setting_find(const ls_format_setting *table, const char *name);

/* `filter` may be NULL. */
void ls_settings_set_filter(ls_settings *settings, const lakescan_filter *filter);

/* Copies in whatever `other`, which may be NULL, has set. */
ls_status ls_settings_overlay(ls_settings *settings, const ls_settings *other, ls_error *error);

/* The name of one that is set and chooses a table's rows, such as the version; else NULL. */
const char *ls_settings_name_of_rows(const ls_settings *settings);

/* Lets go of `stores`, so that nothing that they have fetched is used again. */
void ls_settings_forget_stores(ls_settings *settings);
void ls_settings_free(ls_settings *settings);

static inline int64_t ls_settings_number(const ls_settings *settings, ls_setting setting,
                                         int64_t otherwise) {
    return settings->values[setting] ? settings->numbers[setting] : otherwise;
}

static inline bool ls_settings_is(const ls_settings *settings, ls_setting setting,
                                  const char *value) {
    return settings->values[setting] && strcmp(settings->values[setting], value) == 0;
}

/* Whether they ask for a range of commits in place of one version. */
static inline bool ls_settings_have_commit_range(const ls_settings *settings) {
    return settings->values[LS_SETTING_FROM] || settings->values[LS_SETTING_AFTER] ||
           settings->values[LS_SETTING_TO] || ls_settings_number(settings, LS_SETTING_CHANGES, 0);
}

#endif
