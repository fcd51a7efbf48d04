/* The version, names of codes, and options. */
#include <stdlib.h>

#include "api/formats.h"
#include "api/handles.h"

const char *lakescan_version(void) {
    return LAKESCAN_VERSION;
}

const char *lakescan_status_name(lakescan_status status) {
    static const char *const NAMES[] = {"ok",
                                        "invalid_argument",
                                        "not_found",
                                        "not_a_table",
                                        "no_such_version",
                                        "unsupported",
                                        "corrupt",
                                        "io",
                                        "denied",
                                        "out_of_memory",
                                        "limit_exceeded",
                                        "cancelled"};
    return (size_t)status < LS_COUNT(NAMES) ? NAMES[status] : "unknown";
}

const char *lakescan_phase_name(lakescan_phase phase) {
    static const char *const NAMES[] = {"none", "configure", "open", "bind", "plan", "read"};
    return (size_t)phase < LS_COUNT(NAMES) ? NAMES[phase] : "unknown";
}

void lakescan_free(void *memory) {
    free(memory);
}

lakescan_status lakescan_options_create(lakescan_options **options, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(options, error);
    *options = calloc(1, sizeof **options);
    return ls_leave(*options ? LAKESCAN_OK : LS_OUT_OF_MEMORY(error), LAKESCAN_PHASE_CONFIGURE,
                    error);
}

void lakescan_options_release(lakescan_options *options) {
    if (options) {
        ls_settings_free(&options->settings);
        free(options);
    }
}

lakescan_status lakescan_options_set(lakescan_options *options, const char *key, const char *value,
                                     lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(options && key, error);
    return ls_leave(
        ls_settings_set_among(&options->settings, ls_format_settings, key, value, error),
        LAKESCAN_PHASE_CONFIGURE, error);
}

int lakescan_options_has(const lakescan_options *options, const char *key) {
    const ls_option option = options && key ? ls_option_find(key) : LS_OPTION_COUNT;
    return option < LS_OPTION_COUNT && ls_store_options_has(&options->settings.storage, option);
}

lakescan_status lakescan_options_add_column(lakescan_options *options, const char *const *path,
                                            size_t depth, lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(options && path && depth > 0, error);
    for (size_t i = 0; i < depth; i++) {
        LS_REQUIRE(path[i], error);
    }
    const char *before = options->settings.values[LS_SETTING_COLUMNS];
    ls_text text = {0};
    if (before && *before) {
        ls_text_add(&text, before);
        ls_text_add(&text, ",");
    }
    for (size_t i = 0; i < depth; i++) {
        ls_text_add(&text, i ? "." : "");
        ls_text_add_quoted(&text, ls_slice_of(path[i]), '"');
    }
    ls_status status = ls_text_check(&text, error);
    if (status == LAKESCAN_OK) {
        status = ls_settings_set(&options->settings, "columns", text.data, error);
    }
    ls_text_free(&text);
    return ls_leave(status, LAKESCAN_PHASE_CONFIGURE, error);
}

void lakescan_options_set_warning_handler(lakescan_options *options,
                                          lakescan_warning_handler handler, void *state) {
    if (options) {
        options->settings.warn = handler;
        options->settings.warn_state = state;
    }
}

static ls_status call_provider(const ls_provider *provider, const ls_runtime *runtime,
                               const char *scope, ls_store_options *out, int64_t *expires,
                               ls_error *error) {
    lakescan_options credentials = {0};
    ls_error said = {0};
    (void)runtime;
    ls_status status = provider->callback(provider->state, scope, &credentials, expires, &said);
    if (status == LAKESCAN_OK) {
        status = ls_store_options_overlay(out, &credentials.settings.storage, error);
    } else {
        ls_error_set(error, status, "%.2000s", *said.message ? said.message : "it failed");
    }
    ls_settings_free(&credentials.settings);
    return status;
}

void lakescan_options_set_credential_provider(lakescan_options *options,
                                              lakescan_credential_provider provider, void *state) {
    if (options) {
        options->settings.storage.provider =
            (ls_provider){provider ? call_provider : NULL, provider, state};
    }
}

void lakescan_options_set_cancel_flag(lakescan_options *options, const volatile int *flag) {
    if (options) {
        options->settings.cancel_flag = flag;
    }
}

lakescan_status lakescan_options_set_io(lakescan_options *options, const lakescan_io *io,
                                        lakescan_error *error) {
    LS_ENTER(error);
    LS_REQUIRE(options && io, error);
    lakescan_io copy = {0};
    memcpy(&copy, io, LS_MIN(io->struct_size, sizeof copy));
    if (!copy.open || !copy.size || !copy.read_at || !copy.close) {
        return ls_leave(
            LS_INVALID(error, "lakescan_io needs struct_size, open, size, read_at and close"),
            LAKESCAN_PHASE_CONFIGURE, error);
    }
    options->settings.io = copy;
    return ls_leave(LAKESCAN_OK, LAKESCAN_PHASE_NONE, error);
}
