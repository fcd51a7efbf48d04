#include "api/formats.h"

#include "base/location.h"
#include "store/address.h"
#include "table/folder/settings.h"
#include "table/hudi/settings.h"
#include "table/iceberg/settings.h"

#if LS_WITH_DELTA
#include "table/delta/delta.h"
#endif
#if LS_WITH_FOLDER
#include "table/folder/folder.h"
#endif
#if LS_WITH_HUDI
#include "table/hudi/hudi.h"
#endif
#if LS_WITH_ICEBERG
#include "table/iceberg/iceberg.h"
#endif

/* Those that have a marker. */
static const ls_table_format *const FORMATS[] = {
#if LS_WITH_DELTA
    &ls_delta_format,
#endif
#if LS_WITH_HUDI
    &ls_hudi_format,
#endif
#if LS_WITH_ICEBERG
    &ls_iceberg_format,
#endif
    NULL};

/* Every build takes the same settings, whichever formats it reads. */
const ls_format_setting *const ls_format_settings[] = {LS_HUDI_SETTINGS, LS_ICEBERG_SETTINGS,
                                                       LS_FOLDER_SETTINGS, NULL};

const ls_table_format *ls_format_of_plain_files(void) {
#if LS_WITH_FOLDER
    return &ls_folder_format;
#else
    return NULL;
#endif
}

static void list_formats(bool markers, ls_text *out) {
    for (const ls_table_format *const *format = FORMATS; *format; format++) {
        ls_text_format(out, "%s%s", out->length ? " or " : "",
                       markers ? (*format)->marker : (*format)->name);
    }
}

ls_status ls_format_find(const char *name, const ls_table_format **format, ls_error *error) {
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        if (strcmp((*known)->name, name) == 0) {
            *format = *known;
            return LAKESCAN_OK;
        }
    }
    const ls_table_format *plain = ls_format_of_plain_files();
    if (plain && strcmp(plain->name, name) == 0) {
        *format = plain;
        return LAKESCAN_OK;
    }
    ls_text names = {0};
    list_formats(false, &names);
    if (plain) {
        ls_text_format(&names, "%s%s", names.length ? " or " : "", plain->name);
    }
    ls_error_set(error, LAKESCAN_INVALID_ARGUMENT,
                 "table_format cannot be '%s': this build reads %s", name,
                 names.length ? names.data : "only single files");
    ls_text_free(&names);
    return LAKESCAN_INVALID_ARGUMENT;
}

static void prefetch_marker(const ls_runtime *runtime, const ls_table_format *format,
                            const char *folder, bool with_file) {
    ls_text location = {0};
    if (!ls_store_is_remote(runtime, folder) || ls_address_of(folder).kind == LS_STORE_WEB) {
        return;
    }
    ls_text_format(&location, "%s/%s", folder, format->marker);
    ls_prefetch_add(NULL, runtime, location.data, -1, LS_NEED_PROBE);
    if (with_file && format->first_file) {
        ls_text_format(&location, "/%s", format->first_file);
        ls_prefetch_add(NULL, runtime, location.data, -1, LS_NEED_ALL);
    }
    ls_text_free(&location);
}

void ls_format_prefetch(const ls_runtime *runtime, const ls_table_format *format,
                        const char *location) {
    if (format->marker && !(format->claims_file && format->claims_file(location))) {
        prefetch_marker(runtime, format, location, true);
    }
}

typedef struct format_list {
    const ls_table_format *items[LS_COUNT(FORMATS)];
    size_t count;
} format_list;

static ls_status find_markers(const ls_runtime *runtime, const char *folder, ls_arena *arena,
                              format_list *marked, ls_error *error) {
    marked->count = 0;
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        prefetch_marker(runtime, *known, folder, false);
    }
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        const char *marker = ls_arena_format(arena, "%s/%s", folder, (*known)->marker);
        LS_TRY_ALLOCATE(marker, error);
        const ls_status status = ls_store_check_folder(runtime, marker, error);
        if (status == LAKESCAN_OK) {
            marked->items[marked->count++] = *known;
        } else if (status != LAKESCAN_NOT_FOUND) {
            return status;
        }
    }
    return LAKESCAN_OK;
}

/* Opens the latest version, and takes the formats that it leads out of those after `index`. */
static ls_status try_format(const ls_runtime *runtime, const char *location, bool last_resort,
                            format_list *list, size_t index, ls_error *error) {
    const ls_table_format *format = list->items[index];
    ls_runtime quiet = *runtime;
    ls_settings settings = {0};
    ls_table *table = NULL;
    quiet.warn = NULL;
    if (last_resort) {
        ls_settings_set_format_value(&settings, (ls_format_value){format->last_resort, true});
    }
    const ls_status status = format->open(&quiet, location, &settings, &table, error);
    if (status == LAKESCAN_OK) {
        size_t kept = index + 1;
        for (size_t i = kept; i < list->count; i++) {
            if (!format->leads || !format->leads(table, list->items[i]->name)) {
                list->items[kept++] = list->items[i];
            }
        }
        list->count = kept;
        format->close(table);
    }
    ls_settings_free(&settings);
    return status;
}

/* Whether a failure to open says nothing about the table. */
static bool is_accident(ls_status status) {
    return status == LAKESCAN_IO || status == LAKESCAN_DENIED || status == LAKESCAN_OUT_OF_MEMORY ||
           status == LAKESCAN_CANCELLED;
}

static ls_status add_choice(const ls_runtime *runtime, const char *location, format_list only,
                            bool refused, ls_text *commands, ls_error *error) {
    const ls_table_format *format = only.items[0];
    const ls_status retried = refused && format->last_resort
                                  ? try_format(runtime, location, true, &only, 0, error)
                                  : LAKESCAN_UNSUPPORTED;
    ls_location_add_command(location, " --table-format ", commands);
    ls_text_add(commands, format->name);
    if (retried == LAKESCAN_OK) {
        ls_text_add(commands, " --");
        for (const char *at = format->last_resort->name; *at; at++) {
            ls_text_append(commands, *at == '_' ? "-" : at, 1);
        }
    }
    return is_accident(retried) ? retried : ls_text_check(commands, error);
}

/* A marker may be a leftover, a folder of data, or a copy that the leading format keeps. */
static ls_status settle(const ls_runtime *runtime, const char *location, format_list marked,
                        const ls_table_format **format, ls_error *error) {
    ls_text commands = {0};
    ls_status status = LAKESCAN_OK;
    size_t tables = 0;
    for (size_t i = 0; status == LAKESCAN_OK && i < marked.count; i++) {
        const ls_status opened = try_format(runtime, location, false, &marked, i, error);
        if (is_accident(opened)) {
            status = opened;
        } else if (opened != LAKESCAN_NOT_A_TABLE) {
            *format = marked.items[i];
            tables++;
            status = add_choice(runtime, location, (format_list){{*format}, 1},
                                opened == LAKESCAN_UNSUPPORTED, &commands, error);
        }
    }
    if (status == LAKESCAN_OK && tables > 1) {
        status = LS_UNSUPPORTED(error,
                                "%s holds tables of several formats, of which one may be stale. "
                                "Choose one (the setting table_format):%s",
                                location, commands.data);
    }
    ls_text_free(&commands);
    return status;
}

static ls_status find_size(const ls_runtime *runtime, const char *location, int64_t *size,
                           ls_error *error) {
    ls_source source;
    const ls_status status = ls_source_open(runtime, location, &source, error);
    *size = status == LAKESCAN_OK ? source.size : 0;
    ls_source_close(&source);
    return status;
}

/* Reading a remote file must not need the right to list, which plain HTTP never gives. */
static ls_status try_as_remote_file(const ls_runtime *runtime, const char *location, bool *is_file,
                                    ls_error *error) {
    const bool web = ls_address_of(location).kind == LS_STORE_WEB;
    const bool likely = ls_file_format_by_extension(location) != NULL;
    int64_t size = 0;
    if (!web && !likely) {
        return LAKESCAN_OK;
    }
    const ls_status status = find_size(runtime, location, &size, error);
    *is_file = status == LAKESCAN_OK && (web || size > 0);
    if (status == LAKESCAN_NOT_FOUND && !likely) {
        ls_error_set(
            error, status,
            "%s; plain HTTP cannot list a table's folder, so name a data file or a metadata file",
            error->message);
    }
    return status == LAKESCAN_NOT_FOUND && !web ? LAKESCAN_OK : status;
}

/* For a name without an extension, where listing is denied. */
static bool is_remote_file(const ls_runtime *runtime, const char *location) {
    int64_t size = 0;
    ls_error ignored;
    return ls_store_is_remote(runtime, location) &&
           find_size(runtime, location, &size, &ignored) == LAKESCAN_OK && size > 0;
}

/* For a location without a marker. `*format` is left alone unless it is a folder. */
static ls_status try_as_folder(const ls_runtime *runtime, const char *location,
                               const ls_table_format **format, ls_error *error) {
#if LS_WITH_FOLDER
    ls_folder_prefetch(runtime, location);
#endif
    const ls_status status = ls_store_check_folder(runtime, location, error);
    if (status != LAKESCAN_OK) {
        return status == LAKESCAN_NOT_FOUND ? LAKESCAN_OK : status;
    }
    *format = ls_format_of_plain_files();
    if (*format) {
        return LAKESCAN_OK;
    }
    ls_text markers = {0};
    list_formats(true, &markers);
    ls_error_set(error, LAKESCAN_NOT_A_TABLE,
                 "%s is not a table: it has no %s folder, and plain files need a build with "
                 "LAKESCAN_FOLDER",
                 location, markers.length ? markers.data : "known");
    ls_text_free(&markers);
    return LAKESCAN_NOT_A_TABLE;
}

static ls_status detect(const ls_runtime *runtime, const char *location, ls_arena *arena,
                        const ls_table_format **format, ls_error *error) {
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        if ((*known)->claims_file && (*known)->claims_file(location)) {
            *format = *known;
            return LAKESCAN_OK;
        }
    }
#if LS_WITH_FOLDER
    bool is_glob = false;
    LS_TRY(ls_folder_is_glob(runtime, location, &is_glob, error));
    if (is_glob) {
        *format = &ls_folder_format;
        return LAKESCAN_OK;
    }
#endif
    bool is_file = false;
    *format = &ls_single_file_format;
    if (ls_store_is_remote(runtime, location)) {
        LS_TRY(try_as_remote_file(runtime, location, &is_file, error));
    }
    if (is_file || (runtime->io && !runtime->io->list)) {
        return LAKESCAN_OK;
    }
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        prefetch_marker(runtime, *known, location, true);
    }
    format_list marked;
    ls_status status = find_markers(runtime, location, arena, &marked, error);
    if (status == LAKESCAN_OK && marked.count > 0) {
        *format = marked.items[0];
        return marked.count > 1 ? settle(runtime, location, marked, format, error) : LAKESCAN_OK;
    }
    if (status == LAKESCAN_OK) {
        status = try_as_folder(runtime, location, format, error);
    }
    return status == LAKESCAN_DENIED && is_remote_file(runtime, location) ? LAKESCAN_OK : status;
}

ls_status ls_format_detect(const ls_runtime *runtime, const char *location,
                           const ls_table_format **format, ls_error *error) {
    ls_arena arena = {0};
    const ls_status status = detect(runtime, location, &arena, format, error);
    ls_arena_free(&arena);
    return status;
}
