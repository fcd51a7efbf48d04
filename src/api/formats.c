#include "api/formats.h"

#include "base/location.h"
#include "store/address.h"
#include "table/hudi/settings.h"
#include "table/iceberg/settings.h"

#if LS_WITH_DELTA
#include "table/delta/delta.h"
#endif
#if LS_WITH_HUDI
#include "table/hudi/hudi.h"
#endif
#if LS_WITH_ICEBERG
#include "table/iceberg/iceberg.h"
#endif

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
const ls_format_setting *const ls_format_settings[] = {LS_HUDI_SETTINGS, LS_ICEBERG_SETTINGS, NULL};

enum { MOST_FOLDERS_SEARCHED = 200, MOST_REMOTE_FOLDERS_SEARCHED = 10, MOST_TABLES_NAMED = 5 };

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
    ls_text names = {0};
    list_formats(false, &names);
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
    if (!format->claims_file || !format->claims_file(location)) {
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

/* A hint must not hide the error that it adds to, so any failure is a no. */
static bool is_table(const ls_runtime *runtime, const char *folder, ls_arena *arena) {
    format_list marked;
    ls_error ignored;
    return folder && find_markers(runtime, folder, arena, &marked, &ignored) == LAKESCAN_OK &&
           marked.count > 0;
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

static void hint_at_tables(const ls_runtime *runtime, const char *location, ls_listing listing,
                           ls_arena *arena, ls_text *out) {
    char *above = ls_arena_copy(arena, ls_slice_of(location));
    for (char *slash;
         above && (slash = strrchr(above, '/')) && slash > above && slash[-1] != '/';) {
        *slash = '\0';
        if (is_table(runtime, above, arena)) {
            ls_text_format(out, "; it lies inside the table %s", above);
            return;
        }
    }
    const size_t most = ls_store_is_remote(runtime, location) ? MOST_REMOTE_FOLDERS_SEARCHED
                                                              : MOST_FOLDERS_SEARCHED;
    size_t searched = 0;
    size_t named = 0;
    for (size_t i = 0; i < listing.count && searched < most && named < MOST_TABLES_NAMED; i++) {
        if (listing.entries[i].folder) {
            const char *below = ls_arena_format(arena, "%s/%s", location, listing.entries[i].name);
            searched++;
            if (is_table(runtime, below, arena)) {
                ls_text_format(out, "%s %s", named++ ? "," : "; there is a table at", below);
            }
        }
    }
}

static ls_status fail_as_no_table(const ls_runtime *runtime, const char *location,
                                  ls_listing listing, ls_arena *arena, ls_error *error) {
    ls_text reason = {0};
    list_formats(true, &reason);
    ls_text_add(&reason, reason.length ? " folder" : "table of a format that this build reads");
    hint_at_tables(runtime, location, listing, arena, &reason);
    ls_error_set(error, LAKESCAN_NOT_A_TABLE, "%s is not a table: it has no %s", location,
                 ls_text_string(&reason));
    ls_text_free(&reason);
    return LAKESCAN_NOT_A_TABLE;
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
    const ls_slice name = ls_slice_of(location);
    const bool web = ls_address_of(location).kind == LS_STORE_WEB;
    const bool likely = ls_slice_ends_with(name, ".parquet") || ls_slice_ends_with(name, ".orc") ||
                        ls_slice_ends_with(name, ".avro");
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

static ls_status detect(const ls_runtime *runtime, const char *location, ls_arena *arena,
                        const ls_table_format **format, ls_error *error) {
    for (const ls_table_format *const *known = FORMATS; *known; known++) {
        if ((*known)->claims_file && (*known)->claims_file(location)) {
            *format = *known;
            return LAKESCAN_OK;
        }
    }
    bool is_file = false;
    if (ls_store_is_remote(runtime, location)) {
        LS_TRY(try_as_remote_file(runtime, location, &is_file, error));
    }
    if (!is_file && (!runtime->io || runtime->io->list)) {
        ls_listing listing;
        for (const ls_table_format *const *known = FORMATS; *known; known++) {
            prefetch_marker(runtime, *known, location, true);
        }
        format_list marked;
        const ls_status found = find_markers(runtime, location, arena, &marked, error);
        if (found == LAKESCAN_DENIED && is_remote_file(runtime, location)) {
            *format = &ls_single_file_format;
            return LAKESCAN_OK;
        }
        LS_TRY(found);
        if (marked.count > 0) {
            *format = marked.items[0];
            return marked.count > 1 ? settle(runtime, location, marked, format, error)
                                    : LAKESCAN_OK;
        }
        const ls_status status =
            ls_store_list(runtime, location, "", false, arena, &listing, error);
        /* A caller's store may list a file as an empty folder. */
        if (status == LAKESCAN_OK && (listing.count > 0 || !runtime->io)) {
            return fail_as_no_table(runtime, location, listing, arena, error);
        }
        if (status != LAKESCAN_OK && status != LAKESCAN_NOT_FOUND) {
            return status;
        }
    }
    *format = &ls_single_file_format;
    return LAKESCAN_OK;
}

ls_status ls_format_detect(const ls_runtime *runtime, const char *location,
                           const ls_table_format **format, ls_error *error) {
    ls_arena arena = {0};
    const ls_status status = detect(runtime, location, &arena, format, error);
    ls_arena_free(&arena);
    return status;
}
