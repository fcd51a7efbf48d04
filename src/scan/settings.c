#include "scan/settings.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/calendar.h"
#include "base/zone.h"
#include "column/value_text.h"
#include "expr/built.h"
#include "store/remote/stores.h"

typedef enum form { TEXT, NUMBER, SIZE, BOOLEAN, CHOICE, TIME, ZONE } form;

static const struct {
    const char *name;
    form form;
    int64_t least; /* of a number or size */
    int64_t greatest;
    const char *choices[6];
} SETTINGS[LS_SETTING_COUNT] = {
    [LS_SETTING_THREADS] = {"threads", NUMBER, 1, .greatest = LS_MOST_THREADS},
    [LS_SETTING_MEMORY_LIMIT] = {"memory_limit", SIZE, 1, .greatest = INT64_MAX},
    [LS_SETTING_SIMD] = {"simd", CHOICE, .choices = {"auto", "none", "neon", "avx2", "avx512"}},
    [LS_SETTING_TABLE_FORMAT] = {"table_format", .form = TEXT},
    [LS_SETTING_AT] = {"at", .form = TEXT},
    [LS_SETTING_AS_OF] = {"as_of", .form = TIME},
    [LS_SETTING_TIME_ZONE] = {"time_zone", .form = ZONE},
    [LS_SETTING_COLUMNS] = {"columns", .form = TEXT},
    [LS_SETTING_WHERE] = {"where", .form = TEXT},
    [LS_SETTING_FILTER_MODE] = {"filter_mode", CHOICE, .choices = {"exact", "prune"}},
    [LS_SETTING_LIMIT] = {"limit", NUMBER, 0, .greatest = INT64_MAX},
    [LS_SETTING_ENGINE] = {"engine", CHOICE, .choices = {"auto", "native", "reference", "kernel"}},
    [LS_SETTING_STRINGS] = {"strings", CHOICE, .choices = {"plain", "view", "dictionary"}},
    [LS_SETTING_DICTIONARIES] = {"dictionaries", CHOICE, .choices = {"none", "stored"}},
    [LS_SETTING_DECIMAL_BITS] = {"decimal_bits", CHOICE, .choices = {"32", "64", "128"}},
    [LS_SETTING_BATCH_ROWS] = {"batch_rows", NUMBER, 1, .greatest = 1 << 24},
    [LS_SETTING_ORDERED] = {"ordered", .form = BOOLEAN},
    [LS_SETTING_HIGHEST_FIRST] = {"highest_first", .form = TEXT},
    [LS_SETTING_LOWEST_FIRST] = {"lowest_first", .form = TEXT},
    [LS_SETTING_FROM] = {"from", .form = TEXT},
    [LS_SETTING_AFTER] = {"after", .form = TEXT},
    [LS_SETTING_TO] = {"to", .form = TEXT},
    [LS_SETTING_CHANGES] = {"changes", .form = BOOLEAN},
    [LS_SETTING_SKIP_CHANGES] = {"skip_changes", .form = BOOLEAN},
    [LS_SETTING_CACHE] = {"cache", .form = BOOLEAN},
    [LS_SETTING_VERBOSE] = {"verbose", .form = BOOLEAN},
};

const char *ls_setting_name(ls_setting setting) {
    return SETTINGS[setting].name;
}

/* A number, perhaps with a fraction, then B, or K, M, G or T alone, with B (by thousands) or with
 * iB. A letter alone counts by 1024, as it does for the JVM and for Docker. */
static bool parse_size(const char *text, int64_t *size) {
    const size_t digits = strspn(text, "0123456789.");
    const char *unit = text + digits + strspn(text + digits, " ");
    const char *letters = "kmgt";
    const char *letter = *unit ? strchr(letters, *unit | 0x20) : NULL;
    const ls_slice rest = ls_slice_of(unit + (letter != NULL));
    const bool thousands = ls_slice_equal_ignoring_case(rest, ls_slice_of("b"));
    ls_value thousandths;
    if (ls_value_parse((ls_type){LS_DECIMAL, 22, 3}, (ls_slice){text, digits}, NULL, &thousandths) >
            LS_PARSED_ROUNDED ||
        !(thousands || rest.length == 0 ||
          (letter && ls_slice_equal_ignoring_case(rest, ls_slice_of("ib"))))) {
        return false;
    }
    for (const char *at = letters; letter && at <= letter; at++) {
        thousandths.integer *= thousands ? 1000 : 1024;
    }
    *size = (int64_t)LS_MIN(thousandths.integer / 1000, INT64_MAX);
    return true;
}

static ls_status check_choice(ls_setting setting, const char *value, ls_error *error) {
    ls_nearest nearest = {.typed = ls_slice_of(value)};
    ls_text list = {0};
    for (const char *const *choice = SETTINGS[setting].choices; *choice; choice++) {
        if (strcmp(*choice, value) == 0) {
            ls_text_free(&list);
            return LAKESCAN_OK;
        }
        ls_nearest_offer(&nearest, *choice);
        ls_text_format(&list, "%s%s", list.length == 0 ? "" : choice[1] ? ", " : " or ", *choice);
    }
    if (nearest.best) {
        ls_text_format(&list, "; did you mean '%s'?", nearest.best);
    }
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT, "%s cannot be '%s': it is %s",
                 SETTINGS[setting].name, value, ls_text_string(&list));
    ls_text_free(&list);
    return LAKESCAN_INVALID_ARGUMENT;
}

static ls_status check_zone(const char *value, ls_error *error) {
    ls_arena arena = {0};
    const ls_zone *zone = NULL;
    const ls_status status = ls_zone_load(value, &arena, &zone, error);
    ls_arena_free(&arena);
    if (status == LAKESCAN_OK || status == LAKESCAN_OUT_OF_MEMORY) {
        return status;
    }
    return LS_INVALID(error, "time_zone: %s", error->message);
}

static ls_status check_boolean(const char *name, const char *value, int64_t *number,
                               ls_error *error) {
    const ls_slice text = ls_slice_of(value);
    *number = ls_slice_equal_ignoring_case(text, ls_slice_of("true"));
    if (*number || ls_slice_equal_ignoring_case(text, ls_slice_of("false"))) {
        return LAKESCAN_OK;
    }
    return LS_INVALID(error, "%s cannot be '%s': it is true or false", name, value);
}

static ls_status check(ls_setting setting, const char *value, int64_t *number, ls_error *error) {
    const char *name = SETTINGS[setting].name;
    const ls_slice text = ls_slice_of(value);
    const int64_t least = SETTINGS[setting].least;
    const int64_t greatest = SETTINGS[setting].greatest;
    ls_moment moment;
    switch (SETTINGS[setting].form) {
    case NUMBER:
        if (ls_slice_to_int64(text, number) && *number >= least && *number <= greatest) {
            return LAKESCAN_OK;
        }
        return LS_INVALID(error,
                          "%s cannot be '%s': it is a whole number from %" PRId64 " to %" PRId64,
                          name, value, least, greatest);
    case SIZE:
        if (parse_size(value, number) && *number >= least) {
            return LAKESCAN_OK;
        }
        return LS_INVALID(error, "%s cannot be '%s': it is a size such as 512MB or 2GiB", name,
                          value);
    case BOOLEAN: return check_boolean(name, value, number, error);
    case TIME:
        if (ls_moment_parse(text, &moment)) {
            return LAKESCAN_OK;
        }
        return LS_INVALID(error, "%s cannot be '%s': it is a time such as 2024-01-31T12:00:00Z",
                          name, value);
    case CHOICE: return check_choice(setting, value, error);
    case ZONE: return check_zone(value, error);
    default: return LAKESCAN_OK;
    }
}

static ls_status store(ls_settings *settings, ls_setting setting, const char *value, int64_t number,
                       ls_error *error) {
    char *copy = value ? strdup(value) : NULL;
    LS_TRY_ALLOCATE(copy || !value, error);
    free(settings->values[setting]);
    settings->values[setting] = copy;
    settings->numbers[setting] = number;
    return LAKESCAN_OK;
}

const ls_format_setting *ls_format_setting_find(const ls_format_setting *table, const char *name) {
    for (; table && table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}

/* Its index, or the count if it is unset. Each source file has its own copy of a format's table, so
 * a setting is known by its name. */
static size_t find_format_value(const ls_settings *settings, const ls_format_setting *setting) {
    size_t i = 0;
    while (i < settings->format_value_count &&
           strcmp(settings->format_values[i].setting->name, setting->name) != 0) {
        i++;
    }
    return i;
}

void ls_settings_set_format_value(ls_settings *settings, ls_format_value value) {
    const size_t i = find_format_value(settings, value.setting);
    assert(i < LS_MOST_FORMAT_SETTINGS);
    settings->format_values[i] = value;
    settings->format_value_count += i == settings->format_value_count;
}

bool ls_settings_format_value(const ls_settings *settings, const ls_format_setting *setting) {
    const size_t i = find_format_value(settings, setting);
    if (i < settings->format_value_count) {
        return settings->format_values[i].value;
    }
    return ls_option_boolean(setting->variable ? getenv(setting->variable) : NULL, setting->usual);
}

static ls_status set_for_format(ls_settings *settings, const ls_format_setting *setting,
                                const char *value, ls_error *error) {
    if (value) {
        int64_t number = 0;
        LS_TRY(check_boolean(setting->name, value, &number, error));
        ls_settings_set_format_value(settings, (ls_format_value){setting, number});
        return LAKESCAN_OK;
    }
    const size_t i = find_format_value(settings, setting);
    if (i < settings->format_value_count) {
        settings->format_values[i] = settings->format_values[--settings->format_value_count];
    }
    return LAKESCAN_OK;
}

static ls_status fail_as_unknown(const ls_format_setting *const *tables, const char *key,
                                 ls_error *error) {
    ls_nearest nearest = {.typed = ls_slice_of(key)};
    ls_text names = {0};
    for (ls_setting setting = 0; setting < LS_SETTING_COUNT; setting++) {
        ls_nearest_offer(&nearest, SETTINGS[setting].name);
    }
    for (; *tables; tables++) {
        for (const ls_format_setting *setting = *tables; setting->name; setting++) {
            ls_nearest_offer(&nearest, setting->name);
        }
    }
    ls_option_offer_names(&nearest, &names);
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT, "unknown setting '%s'%s%s%s", key,
                 nearest.best ? "; did you mean '" : "", nearest.best ? nearest.best : "",
                 nearest.best ? "'?" : "");
    ls_text_free(&names);
    return LAKESCAN_INVALID_ARGUMENT;
}

ls_status ls_settings_set(ls_settings *settings, const char *key, const char *value,
                          ls_error *error) {
    return ls_settings_set_among(settings, (const ls_format_setting *[]){NULL}, key, value, error);
}

ls_status ls_settings_set_among(ls_settings *settings, const ls_format_setting *const *tables,
                                const char *key, const char *value, ls_error *error) {
    for (ls_setting setting = 0; setting < LS_SETTING_COUNT; setting++) {
        int64_t number = 0;
        if (strcmp(key, SETTINGS[setting].name) == 0) {
            if (value) {
                LS_TRY(check(setting, value, &number, error));
            }
            return store(settings, setting, value, number, error);
        }
    }
    for (const ls_format_setting *const *table = tables; *table; table++) {
        const ls_format_setting *setting = ls_format_setting_find(*table, key);
        if (setting) {
            return set_for_format(settings, setting, value, error);
        }
    }
    const ls_option option = ls_option_find(key);
    return option < LS_OPTION_COUNT
               ? ls_store_options_set(&settings->storage, option, key, value, error)
               : fail_as_unknown(tables, key, error);
}

void ls_settings_set_filter(ls_settings *settings, const lakescan_filter *filter) {
    lakescan_filter *earlier = settings->filter;
    settings->filter = ls_built_retain(filter);
    ls_built_release(earlier);
}

void ls_settings_forget_stores(ls_settings *settings) {
    ls_stores_release(atomic_exchange(&settings->stores, NULL));
}

static ls_status overlay_storage(ls_settings *settings, const ls_settings *other, ls_error *error) {
    ls_store_options before = {0};
    ls_status status = settings->stores
                           ? ls_store_options_overlay(&before, &settings->storage, error)
                           : LAKESCAN_OK;
    if (status == LAKESCAN_OK) {
        status = ls_store_options_overlay(&settings->storage, &other->storage, error);
    }
    if (!ls_store_options_equal(&before, &settings->storage)) {
        ls_settings_forget_stores(settings);
    }
    ls_store_options_free(&before);
    ls_stores *shared = other->stores;
    if (shared && !settings->stores &&
        ls_store_options_equal(&settings->storage, &other->storage)) {
        shared->references++;
        settings->stores = shared;
    }
    return status;
}

ls_status ls_settings_overlay(ls_settings *settings, const ls_settings *other, ls_error *error) {
    if (!other) {
        return LAKESCAN_OK;
    }
    /* Any way of naming the version, or a commit range's start, replaces the others. */
    if (other->values[LS_SETTING_AT] || other->values[LS_SETTING_AS_OF] ||
        other->values[LS_SETTING_TO]) {
        LS_TRY(store(settings, LS_SETTING_AT, NULL, 0, error));
        LS_TRY(store(settings, LS_SETTING_AS_OF, NULL, 0, error));
        LS_TRY(store(settings, LS_SETTING_TO, NULL, 0, error));
    }
    if (other->values[LS_SETTING_FROM] || other->values[LS_SETTING_AFTER]) {
        LS_TRY(store(settings, LS_SETTING_FROM, NULL, 0, error));
        LS_TRY(store(settings, LS_SETTING_AFTER, NULL, 0, error));
    }
    for (ls_setting setting = 0; setting < LS_SETTING_COUNT; setting++) {
        if (other->values[setting]) {
            LS_TRY(
                store(settings, setting, other->values[setting], other->numbers[setting], error));
        }
    }
    for (size_t i = 0; i < other->format_value_count; i++) {
        ls_settings_set_format_value(settings, other->format_values[i]);
    }
    if (other->filter) {
        ls_settings_set_filter(settings, other->filter);
    }
    if (other->io.open) {
        settings->io = other->io;
    }
    if (other->warn) {
        settings->warn = other->warn;
        settings->warn_state = other->warn_state;
    }
    if (other->entry) {
        settings->entry = other->entry;
    }
    if (other->cancel_flag) {
        settings->cancel_flag = other->cancel_flag;
    }
    return overlay_storage(settings, other, error);
}

const char *ls_settings_name_of_rows(const ls_settings *settings) {
    static const ls_setting CHOOSING[] = {
        LS_SETTING_AT, LS_SETTING_AS_OF,   LS_SETTING_FROM,        LS_SETTING_AFTER,
        LS_SETTING_TO, LS_SETTING_CHANGES, LS_SETTING_SKIP_CHANGES};
    for (size_t i = 0; i < LS_COUNT(CHOOSING); i++) {
        if (settings->values[CHOOSING[i]]) {
            return ls_setting_name(CHOOSING[i]);
        }
    }
    for (size_t i = 0; i < settings->format_value_count; i++) {
        if (settings->format_values[i].setting->in_splits) {
            return settings->format_values[i].setting->name;
        }
    }
    return NULL;
}

void ls_settings_free(ls_settings *settings) {
    for (size_t i = 0; i < LS_SETTING_COUNT; i++) {
        free(settings->values[i]);
    }
    ls_built_release(settings->filter);
    ls_settings_forget_stores(settings);
    ls_store_options_free(&settings->storage);
    *settings = (ls_settings){0};
}
