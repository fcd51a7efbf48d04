#include "table/folder/guard.h"

#include "base/location.h"
#include "os/disk.h"
#include "store/address.h"
#include "table/folder/folder.h"

#define WHY_NOT "whose files may hold deleted rows"
#define WAY_OUT "or name the files by a glob to read them as they are"

static const struct {
    const char *folder;
    const char *format;
    bool common; /* other folders have this name too, so it counts only with Iceberg's files */
} MARKERS[] = {
    {"_delta_log", "Delta", false}, {".hoodie", "Hudi", false}, {"metadata", "Iceberg", true}};

static bool is_iceberg_file(const char *name) {
    const ls_slice text = ls_slice_of(name);
    return strstr(name, ".metadata.json") || ls_slice_is(text, "version-hint.text") ||
           (ls_slice_starts_with(text, "snap-") && ls_slice_ends_with(text, ".avro"));
}

/* LAKESCAN_NOT_FOUND unless the folder has the marker. */
static ls_status find_marker(const ls_runtime *runtime, const char *folder, size_t marker,
                             ls_arena *arena, ls_error *error) {
    const char *location = ls_arena_format(arena, "%s/%s", folder, MARKERS[marker].folder);
    LS_TRY_ALLOCATE(location, error);
    if (!MARKERS[marker].common) {
        return ls_store_check_folder(runtime, location, error);
    }
    ls_listing listing;
    LS_TRY(ls_store_list(runtime, location, "", false, arena, &listing, error));
    for (size_t i = 0; i < listing.count; i++) {
        if (is_iceberg_file(listing.entries[i].name)) {
            return LAKESCAN_OK;
        }
    }
    return LAKESCAN_NOT_FOUND;
}

static ls_status refuse_folder(const ls_folder_table *table, const char *folder, const char *format,
                               ls_error *error) {
    const char *location = table->base.location;
    if (strcmp(folder, location) == 0) {
        return LS_FAIL(error, LAKESCAN_NOT_A_TABLE,
                       "%s is not a table of plain files: its format is %s, " WHY_NOT
                       ". Read it with a build and a table_format for that, " WAY_OUT,
                       location, format);
    }
    return LS_FAIL(error, LAKESCAN_NOT_A_TABLE,
                   "%s is not a table; there is a table at %s, in the format of %s, " WHY_NOT
                   ". Read that table, " WAY_OUT,
                   location, folder, format);
}

/* Hive pads the numbers of its transactions to seven digits. Not every release leaves a marker. */
static bool is_transactional(const ls_entry *entry) {
    for (const char *starts = "base_ delta_ delete_delta_"; entry->folder && *starts;) {
        const ls_slice start = ls_next_word(&starts, " ");
        if (strncmp(entry->name, start.data, start.length) == 0 &&
            strspn(entry->name + start.length, "0123456789") == 7) {
            return true;
        }
    }
    return strcmp(entry->name, "_orc_acid_version") == 0;
}

static ls_status guard_entry(const ls_runtime *runtime, const ls_folder_table *table,
                             const char *folder, const ls_entry *entry, ls_error *error) {
    if (is_transactional(entry)) {
        return LS_UNSUPPORTED(
            error, "%s is part of a transactional Hive table, " WHY_NOT "; it is not supported",
            folder);
    }
    for (size_t i = 0; entry->folder && i < LS_COUNT(MARKERS); i++) {
        if (strcmp(entry->name, MARKERS[i].folder) == 0) {
            ls_arena arena = {0};
            const ls_status status =
                MARKERS[i].common ? find_marker(runtime, folder, i, &arena, error) : LAKESCAN_OK;
            ls_arena_free(&arena);
            if (status != LAKESCAN_NOT_FOUND) {
                LS_TRY(status);
                return refuse_folder(table, folder, MARKERS[i].format, error);
            }
        }
    }
    return LAKESCAN_OK;
}

ls_status ls_folder_guard_listing(const ls_runtime *runtime, const ls_folder_table *table,
                                  const char *folder, ls_listing listing, ls_error *error) {
    for (size_t i = 0; i < listing.count; i++) {
        LS_TRY(guard_entry(runtime, table, folder, &listing.entries[i], error));
    }
    return LAKESCAN_OK;
}

/* Cuts the last name off the location. False at the top of its bucket or disk. */
static bool go_up(ls_text *location) {
    const char *key = ls_address_of(location->data).key;
    const char *slash = strrchr(key, '/');
    const bool in_bucket = key != location->data;
    if (!*key || (!in_bucket && (!slash || slash == key || slash[-1] == '/'))) {
        return false;
    }
    ls_text_commit(location, location->data + ((slash ? slash : key - 1) - location->data));
    return true;
}

static bool is_checked(const ls_folder_table *table, ls_slice folder) {
    ls_probe probe = ls_hash_table_probe(&table->checked, ls_hash(folder));
    for (size_t i; ls_probe_next(&probe, &i);) {
        if (ls_slice_is(folder, table->checked_folders[i])) {
            return true;
        }
    }
    return false;
}

static bool note_checked(ls_folder_table *table, ls_slice folder) {
    const size_t count = table->checked.count;
    const char *copy = ls_arena_copy(&table->base.arena, folder);
    const char **folders =
        ls_arena_grow(&table->base.arena, table->checked_folders, count, sizeof copy);
    if (!copy || !folders) {
        return false;
    }
    folders[count] = copy;
    table->checked_folders = folders;
    return ls_hash_table_add(&table->checked, ls_hash(folder), count);
}

/* `table` and `held` may be NULL while the table is being opened. */
static void prefetch_markers(const ls_runtime *runtime, const ls_folder_table *table,
                             const char *folder, bool itself, ls_prefetch *held) {
    ls_text above = {0};
    ls_text marker = {0};
    ls_text_add(&above, folder);
    for (bool more = !above.failed && (itself || go_up(&above));
         more && !(table && is_checked(table, ls_text_slice(&above))); more = go_up(&above)) {
        for (size_t i = 0; i < LS_COUNT(MARKERS); i++) {
            ls_text_clear(&marker);
            ls_text_format(&marker, "%s/%s", above.data, MARKERS[i].folder);
            ls_prefetch_add(held, runtime, marker.failed ? NULL : marker.data, -1, LS_NEED_PROBE);
        }
    }
    ls_text_free(&marker);
    ls_text_free(&above);
}

void ls_folder_prefetch(const ls_runtime *runtime, const char *location) {
    if (ls_store_is_remote(runtime, location) && strlen(location) < LS_PATH_BYTES) {
        ls_prefetch_add(NULL, runtime, location, -1, LS_NEED_LISTING);
        prefetch_markers(runtime, NULL, location, false, NULL);
    }
}

static ls_status guard_ancestor(const ls_runtime *runtime, const ls_folder_table *table,
                                const char *folder, const char *ancestor, ls_error *error) {
    for (size_t i = 0; i < LS_COUNT(MARKERS); i++) {
        ls_arena arena = {0};
        const ls_status status = find_marker(runtime, ancestor, i, &arena, error);
        ls_arena_free(&arena);
        if (status == LAKESCAN_OK && strcmp(folder, ancestor) == 0) {
            return refuse_folder(table, folder, MARKERS[i].format, error);
        }
        if (status == LAKESCAN_OK) {
            return LS_FAIL(error, LAKESCAN_NOT_A_TABLE,
                           "%s is not a table; it lies inside the table %s, in the format of "
                           "%s, " WHY_NOT ". Read that table, " WAY_OUT,
                           folder, ancestor, MARKERS[i].format);
        }
        if (status != LAKESCAN_NOT_FOUND) {
            /* A store whose top folders are not the user's to name may call the request bad. */
            return status == LAKESCAN_IO && ls_store_replied(error, 400) ? LAKESCAN_DENIED : status;
        }
    }
    return LAKESCAN_OK;
}

/* They are noted only once all have passed, since a noted one stands for those above it too. */
static ls_status guard_ancestors(const ls_runtime *runtime, ls_folder_table *table,
                                 const char *folder, bool itself, ls_text *above, ls_error *error) {
    LS_TRY(ls_text_check(above, error));
    if (!itself && !go_up(above)) {
        return LAKESCAN_OK;
    }
    const ls_slice whole = ls_text_slice(above);
    if (is_checked(table, whole)) {
        return LAKESCAN_OK;
    }
    ls_status status = guard_ancestor(runtime, table, folder, above->data, error);
    if (status == LAKESCAN_OK) {
        ls_text next = {0};
        ls_text_add(&next, above->data);
        status = guard_ancestors(runtime, table, folder, false, &next, error);
        ls_text_free(&next);
    }
    /* A denial ends the search, since each one may cost a renewal of credentials. */
    if (status != LAKESCAN_DENIED) {
        LS_TRY(status);
    }
    LS_TRY_ALLOCATE(note_checked(table, whole), error);
    return LAKESCAN_OK;
}

static const char *path_on_disk(const ls_runtime *runtime, const char *folder) {
    return runtime->io ? NULL : ls_location_local_path(folder);
}

bool ls_folder_is_link(const ls_runtime *runtime, const char *folder) {
    const char *path = path_on_disk(runtime, folder);
    return path && ls_disk_is_link(path);
}

ls_status ls_folder_guard_above(const ls_runtime *runtime, ls_folder_table *table,
                                const char *folder, bool itself, ls_error *error) {
    ls_prefetch held = {0};
    ls_text above = {0};
    char real[LS_PATH_BYTES];
    if (strlen(folder) >= sizeof real) {
        return LS_FAIL(error, LAKESCAN_LIMIT_EXCEEDED,
                       "a location is longer than the limit of %d bytes: %.300s", LS_PATH_BYTES,
                       folder);
    }
    if (ls_store_is_remote(runtime, folder)) {
        prefetch_markers(runtime, table, folder, itself, &held);
    }
    /* A link or a .. can lead into a table, or out of one. */
    const char *path = path_on_disk(runtime, folder);
    ls_text_add(&above, path && ls_disk_real_path(path, real) ? real : folder);
    const ls_status status = guard_ancestors(runtime, table, folder, itself, &above, error);
    ls_text_free(&above);
    ls_prefetch_free(&held);
    return status;
}
